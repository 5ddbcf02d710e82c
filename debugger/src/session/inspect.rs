//! The commands that only look.

use super::{Monitor, Session};
use crate::command::{Item, Location, Radix, Range};
use crate::error::refuse;
use crate::expression::{Kind, Node, Scope, Source, comparison};
use crate::reply::Expectation;
use crate::view::Reason;
use crate::{Dump, Ending, Expression, Reply, Report, Result};
use sim_core::debug_info::Position;

const LISTED_LINES: u32 = 11;
const MOST_FOUND: usize = 32;

impl Session {
    /// What `retrosim run` would report if it ended here.
    pub fn report(&self) -> Report {
        let ending = match self.reason {
            Reason::Fault { fault } => Ending::Fault(fault),
            Reason::Stuck => Ending::Stuck,
            _ => Ending::Until,
        };
        Report::new(self.system(), &self.debug, ending, &[])
            .with_output(self.console())
            .paused((&self.reason).into(), self.cycles())
    }

    pub(super) fn print(
        &mut self,
        expression: &Expression,
        radix: Radix,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        if !expression.root.nodes().any(|it| self.is_call(it)) {
            return self.show_value(expression, &expression.root, radix);
        }
        self.aside(
            |session| match session.make_calls(&expression.root, monitor)? {
                Ok(root) => session.show_value(expression, &root, radix),
                Err(Reply::Stopped(mut stopped)) => {
                    stopped.note = Some("the call did not return, and is undone".into());
                    Ok(Reply::Stopped(stopped))
                }
                Err(other) => Ok(other),
            },
        )
    }

    /// `root` is `expression` with its calls made.
    fn show_value(&self, expression: &Expression, root: &Node, radix: Radix) -> Result<Reply> {
        let scope = self.scope();
        let operand = scope.evaluate(root)?;
        let mut value = scope.value(expression.to_string(), &operand, radix);
        if let Source::Label { address, .. } = operand.source
            && root.operands.is_empty()
            && self.debug.function_at(address).is_none()
        {
            value.text = format!(
                "{}, where the cell is {}",
                self.address(address),
                self.cell(self.peek(address))
            );
        }
        Ok(Reply::Value(value))
    }

    pub(super) fn display(&mut self, expression: Option<&Expression>) -> Result<Reply> {
        if let Some(expression) = expression {
            self.scope().check_names(expression)?;
            let number = self.displays.keys().next_back().map_or(1, |last| last + 1);
            self.displays.insert(number, expression.clone());
        }
        Ok(Reply::Displays {
            displays: self.displays(),
        })
    }

    pub(super) fn expect(
        &mut self,
        expression: &Expression,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let mut expectation = Expectation::failed(expression);
        for part in expression.root.conjuncts() {
            expectation = match self.make_calls(part, monitor)? {
                Ok(part) => judge(&self.scope(), expression, &part)?,
                Err(Reply::Stopped(stopped)) => Expectation {
                    stopped: Some(stopped),
                    ..Expectation::failed(expression)
                },
                Err(other) => return Ok(other),
            };
            if !expectation.passed {
                break;
            }
        }
        Ok(Reply::Expectation(expectation))
    }

    pub(super) fn dump(&self, range: &Range) -> Result<Reply> {
        let scope = self.scope();
        let (shape, peek) = (scope.shape(), |address| scope.peek(address));
        if let Range::Whole(whole) = range
            && let Source::Object(object) = scope.evaluate(&whole.root)?.source
            && let Ok(first) = u32::try_from(object.offset)
            && object.cells > 1
            && object.location.planes().is_some()
        {
            let cells = first..=first.saturating_add(object.cells - 1);
            return Ok(Reply::Dump {
                dump: vec![Dump::of(&object.location, &cells, shape, peek)],
                note: Some(Dump::note_on_planes(whole)),
            });
        }
        let runs = self.cells_of(range)?.into_iter();
        Ok(Reply::Dump {
            dump: runs.map(|run| Dump::new(&run, shape, peek)).collect(),
            note: None,
        })
    }

    pub(super) fn find(&self, range: Option<&Range>, pattern: &[Item]) -> Result<Reply> {
        let (scope, pattern) = (self.scope(), self.pattern(pattern)?);
        let everywhere = vec![0..=scope.shape().cells - 1];
        let mut starts = Vec::new();
        for run in range.map_or(Ok(everywhere), |it| self.cells_of(it))? {
            let cells: Vec<_> = run.clone().map(|it| scope.peek(it)).collect();
            let windows = cells.windows(pattern.len()).zip(run);
            starts.extend(
                windows
                    .filter(|(cells, _)| **cells == pattern)
                    .map(|(_, start)| start),
            );
        }
        let shown = starts.iter().take(MOST_FOUND);
        Ok(Reply::Found {
            count: starts.len(),
            addresses: shown
                .map(|&it| (self.address(it), self.name_of(it)))
                .collect(),
        })
    }

    pub(super) fn list_source(&self, location: Option<&Location>) -> Result<Reply> {
        let middle = match location {
            None => self.current_position()?,
            Some(location) if let Some(line) = self.line_meant_by(location)? => Position {
                line,
                ..self.current_position()?
            },
            Some(Location::Line { file, line }) => Position {
                file: self.file_named(file)?,
                line: *line,
                column: 0,
            },
            Some(location) => match self.debug.line_at(self.addresses_of(location)?[0]) {
                Some(span) => span.position,
                None => refuse!("`{location}` has no source line\n  help: try `disasm {location}`"),
            },
        };
        let path = &self.debug.file(middle.file).path;
        let Some(text) = self.source_text(middle.file) else {
            refuse!("cannot read {path}");
        };
        let numbers = text
            .numbers_around(middle.line, LISTED_LINES as usize)
            .into_iter();
        let lines: Vec<_> = numbers
            .map(|line| self.source_line(Position { line, ..middle }))
            .collect();
        if lines.is_empty() {
            refuse!("{path} has no line {}", middle.line);
        }
        let here = self
            .place()
            .source
            .filter(|it| it.position.file == middle.file);
        Ok(Reply::Source {
            lines,
            current: here.map(|it| it.line),
        })
    }
}

/// Whether `root`, which is `expression` with its calls made, is true, and what decides that.
pub(super) fn judge(scope: &Scope, expression: &Expression, root: &Node) -> Result<Expectation> {
    let mut expectation = Expectation {
        passed: scope.is_true(root)?,
        ..Expectation::failed(expression)
    };
    let mut decider = root;
    while decider.kind == Kind::Binary("&&") {
        decider = &decider.operands[usize::from(scope.is_true(&decider.operands[0])?)];
    }
    let sides = match decider.kind {
        Kind::Binary(operator) if comparison(operator).is_some() => &decider.operands[..],
        _ => std::slice::from_ref(decider),
    };
    for side in sides {
        let value = scope.value(
            expression.text_of(side),
            &scope.evaluate(side)?,
            Radix::Natural,
        );
        expectation.sides.push(value);
    }
    Ok(expectation)
}
