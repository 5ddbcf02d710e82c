//! The commands that change the machine. A change in the past discards the future.

use super::leg::Leg;
use super::{Monitor, Scene, Session};
use crate::command::{Item, Location, Radix, Range};
use crate::error::refuse;
use crate::history::Edit;
use crate::view::Reason;
use crate::{Error, Expression, Reply, Result};
use sim_core::{Limits, Line, Next};
use std::rc::Rc;

impl Session {
    pub(super) fn set(
        &mut self,
        place: &Expression,
        value: &Expression,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let scope = self.scope();
        let target = scope.evaluate(&place.root)?;
        let edits = scope.assignment(&target, scope.quantity_of(&value.root)?)?;
        self.edit(edits, monitor)?;
        match self.note {
            Some(_) => Ok(self.done()),
            None => Ok(Reply::Value(self.scope().value(
                place.to_string(),
                &target,
                Radix::Natural,
            ))),
        }
    }

    pub(super) fn fill(
        &mut self,
        range: &Range,
        pattern: &[Item],
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let mut cells = self.pattern(pattern)?.into_iter().cycle();
        let runs = self.cells_of(range)?.into_iter();
        let edits =
            runs.map(|run| Edit::Memory(*run.start(), cells.by_ref().take(run.count()).collect()));
        self.edit(edits.collect(), monitor)?;
        Ok(self.done())
    }

    pub(super) fn assemble(
        &mut self,
        location: &Location,
        text: &str,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let (address, scope) = (self.address_of(location)?, self.scope());
        let operands = text
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .skip(1);
        let mut names: Vec<_> = operands
            .filter(|it| self.system().register_index(it).is_none())
            .collect();
        names.sort_unstable();
        names.dedup();
        let define = |name: &str| {
            Some((
                name.to_owned(),
                scope.symbol(name).and_then(|it| scope.read(&it).ok())?,
            ))
        };
        let options = assembler::Options {
            target: Some(self.system().cpu().name()),
            defines: names.into_iter().filter_map(define).collect(),
            ..Default::default()
        };
        let source = assembler::Source::new("assemble", format!(".org {address}\n {text}"));
        let assembly = assembler::assemble(&[source], &options).map_err(|errors| {
            let first = errors
                .0
                .iter()
                .find(|it| it.severity == diagnostics::Severity::Error);
            let error = Error::new(first.map_or("", |it| &it.message));
            first
                .and_then(|it| it.help.as_ref())
                .map_or(error.clone(), |help| error.help(help))
        })?;
        let cells = match assembly.image.segments() {
            [only] if only.start == address => only.cells.clone(),
            _ => refuse!("`{}` is no instruction", text.trim()),
        };
        let end = address + cells.len() as u32;
        self.edit(vec![Edit::Memory(address, cells)], monitor)?;
        let mut instructions = self.disassemble(address, (end - address) as usize);
        instructions.retain(|it| it.address.value < end);
        Ok(Reply::Instructions { instructions })
    }

    pub(super) fn drive(
        &mut self,
        line: Line,
        asserted: bool,
        at: Option<&Expression>,
    ) -> Result<Reply> {
        if !self.system().cpu().has_interrupts() {
            refuse!("{} has no interrupts", self.system().cpu().name());
        }
        let cycle = at.map_or(Ok(self.cycles()), |it| self.future_cycle(it))?;
        let mut edits = vec![Edit::Line(line, asserted, cycle)];
        if line == Line::Nmi {
            edits.push(Edit::Line(line, false, cycle + 1));
        }
        self.apply(edits);
        Ok(self.done())
    }

    pub(super) fn future_cycle(&self, expression: &Expression) -> Result<u64> {
        match self.cycle_of(expression)? {
            cycle if cycle < self.cycles() => {
                refuse!("cycle {cycle} has passed\n  help: `seek {cycle}` goes back there")
            }
            cycle => Ok(cycle),
        }
    }

    /// Adds input that can be read from a cycle on, or ends the input.
    pub(super) fn give_input(&mut self, input: Option<(Vec<u8>, u64)>) {
        let now = self.system().cycles();
        self.apply(Vec::new());
        match input {
            Some((bytes, due)) => self.history.journal.give_input(bytes, now, due),
            None => self.history.journal.end_input(now),
        }
    }

    /// Changes registers or memory, which can be done only between instructions.
    pub(super) fn edit(&mut self, edits: Vec<Edit>, monitor: &mut dyn Monitor) -> Result<()> {
        self.finish_instruction(monitor)?;
        self.apply(edits);
        Ok(())
    }

    pub(super) fn finish_instruction(&mut self, monitor: &mut dyn Monitor) -> Result<()> {
        if self.scene.ticks > 0 {
            self.advance(Leg::quietly_to(Limits::cycles(self.cycles())), monitor)?;
            self.note = Some(format!(
                "the instruction ran to its end first, at cycle {}",
                self.cycles()
            ));
        }
        Ok(())
    }

    fn apply(&mut self, edits: Vec<Edit>) {
        let now = self.system().cycles();
        self.history.edit(&mut self.player, edits);
        self.scout.get_mut().forget_from(now);
        if self.known_stack.get_mut().cycle > now {
            Rc::make_mut(self.known_stack.get_mut()).forget_from(now);
        }
        self.breakpoints.forget_from(now);
        if matches!(self.reason, Reason::Exit { .. })
            && !matches!(self.system().core().next, Next::Ended(_))
        {
            self.reason = Reason::Step;
        }
        let Scene {
            ticks,
            stack,
            selected,
            ..
        } = std::mem::take(&mut self.scene);
        let selected = selected.filter(|&(number, _)| number > 0);
        self.scene = Scene {
            ticks,
            stack,
            selected,
            ..Scene::default()
        };
        if ticks > 0 {
            self.survey_bus();
        }
    }
}
