//! Replies as text.

use super::{Expectation, Reply, Stopped, Write, Writer};
use crate::command::Entry;
use crate::view::text::{joined, named, some_accesses};
use crate::view::{Cycle, Frame, Instruction, Reason, SourceLine, Value};
use std::fmt::{Display, Formatter, Result};

/// One item a line, or else `none`.
fn lines(f: &mut Formatter, items: impl IntoIterator<Item = impl Display>, none: &str) -> Result {
    let text = joined(items, "\n");
    f.write_str(if text.is_empty() { none } else { &text })
}

fn numbered(frames: &[Frame]) -> impl Iterator<Item = String> {
    frames
        .iter()
        .zip(0..)
        .map(|(frame, number)| format!("#{number} {frame}"))
}

/// The line for the items that a list leaves out.
fn and(more: usize) -> Option<String> {
    (more > 0).then(|| format!("and {more} more"))
}

fn labelled(instructions: &[Instruction]) -> impl Iterator<Item = String> {
    instructions.iter().flat_map(|it| {
        let label = it.label.iter().map(|label| format!("{label}:"));
        label.chain([it.to_string()])
    })
}

fn marked(source: &[SourceLine], current: Option<u32>) -> impl Iterator<Item = String> {
    source.iter().map(move |it| match current == Some(it.line) {
        true => format!("=>{it}"),
        false => format!("  {it}"),
    })
}

impl Display for Reply {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Done { note } => lines(f, note, ""),
            Self::Stopped(stopped) => stopped.fmt(f),
            Self::Breakpoints { breakpoints } => lines(f, breakpoints, "no breakpoints"),
            Self::Value(value) => value.fmt(f),
            Self::Values { values } => lines(f, values, "no variables"),
            Self::Displays { displays } => lines(
                f,
                displays
                    .iter()
                    .map(|(number, it)| format!("{number}: {it}")),
                "no displays",
            ),
            Self::Expectation(expectation) => expectation.fmt(f),
            Self::Writer(writer) => writer.fmt(f),
            Self::Frames { frames, more } => lines(f, numbered(frames).chain(and(*more)), ""),
            Self::Frame { number, frame } => {
                write!(f, "#{number} {frame}")?;
                let mut source = frame.place.source.iter().filter(|it| it.text.is_some());
                source.try_for_each(|it| write!(f, "\n{it}"))
            }
            Self::Registers { registers } => f.write_str(&joined(registers, " ")),
            Self::Devices { devices } => lines(f, devices, "no devices"),
            Self::Dump { dump, note } => {
                lines(f, dump, "")?;
                note.iter().try_for_each(|it| write!(f, "\nnote: {it}"))
            }
            Self::Found { count, addresses } => {
                let found = addresses
                    .iter()
                    .map(|(address, name)| named(*address, name.as_deref()));
                lines(f, found.chain(and(count - addresses.len())), "not found")
            }
            Self::Instructions { instructions } => lines(f, labelled(instructions), ""),
            Self::Source {
                lines: source,
                current,
            } => lines(f, marked(source, *current), ""),
            Self::Bus { bus } => lines(f, bus, "no instruction comes next"),
            Self::Called(called) => match called.result.number {
                Some(_) => write!(f, "{}, in {} cycles", called.result, called.cycles),
                None => write!(
                    f,
                    "{} returned in {} cycles",
                    called.result.name, called.cycles
                ),
            },
            Self::Report(report) => f.write_str(report.to_string().trim_end()),
            Self::History(extent) => extent.fmt(f),
            Self::Help { commands } => help(f, commands),
            Self::Quit => Ok(()),
        }
    }
}

fn help(f: &mut Formatter, commands: &[&Entry]) -> Result {
    if let [entry] = commands {
        write!(f, "{}\n  {}", entry.usage(), entry.summary)?;
        return match entry.aliases {
            [] => Ok(()),
            aliases => write!(f, "\n  also: {}", aliases.join(", ")),
        };
    }
    for group in commands.chunk_by(|a, b| a.group == b.group) {
        writeln!(f, "{}", group[0].group)?;
        for entry in group {
            let names = std::iter::once(&entry.name).chain(entry.aliases.first());
            writeln!(f, "  {:22}{}", joined(names, ", "), entry.summary)?;
        }
    }
    write!(
        f,
        "`help COMMAND` gives its arguments. LOC is an address, a symbol or FILE:LINE.\n\
         RANGE is a variable, FIRST..LAST or FIRST,LENGTH. Expressions are C's, with\n\
         @a, @pc, @cycles and @time for registers and counters, and [ADDR] for a cell."
    )
}

impl Display for Stopped {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self {
            reason,
            place,
            cycles,
            ..
        } = self;
        match reason {
            Reason::Exit { .. } => write!(f, "{reason}, cycle {cycles}")?,
            Reason::Watchpoint { by, .. } => {
                write!(f, "{reason}\n  by {by}\nat {place}, cycle {cycles}")?
            }
            Reason::Step => write!(f, "at {place}, cycle {cycles}")?,
            _ => write!(f, "{reason} at {place}, cycle {cycles}")?,
        }
        let mut details = Vec::new();
        if !matches!(reason, Reason::Exit { .. }) {
            let source = place.source.as_ref().filter(|it| it.text.is_some());
            details.extend(source.map(SourceLine::to_string));
            if source.is_none() || !self.is_at_source_level {
                details.push(self.instruction.to_string());
            }
        }
        if let Some(caller) = &self.caller {
            details.push(format!("called from {caller}"));
            details.extend(
                caller
                    .source
                    .iter()
                    .filter(|it| it.text.is_some())
                    .map(SourceLine::to_string),
            );
        }
        details.extend(self.tick.iter().map(Cycle::to_string));
        details.extend(
            self.returned
                .iter()
                .map(|it| format!("returned {}", it.text)),
        );
        details.extend(self.displays.iter().map(Value::to_string));
        details.extend(self.note.iter().map(|it| format!("note: {it}")));
        details.iter().try_for_each(|it| write!(f, "\n{it}"))
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.passed {
            return write!(f, "ok: {}", self.expression);
        }
        write!(f, "failed: {}", self.expression)?;
        if let Some(stopped) = &self.stopped {
            return write!(f, "\n  the call did not return: {stopped}");
        }
        let labels: &[&str] = if self.sides.len() == 2 {
            &["left: ", "right:"]
        } else {
            &["value:"]
        };
        self.sides.iter().zip(labels).try_for_each(|(side, label)| {
            match side.text.starts_with(&side.name) {
                true => write!(f, "\n  {label} {}", side.text),
                false => write!(f, "\n  {label} {side}"),
            }
        })
    }
}

impl Display for Writer {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let what = &self.what;
        match &self.write {
            Write::Nobody { since } => write!(
                f,
                "nothing has written {what} since the start, at cycle {since}"
            ),
            Write::Debugger { cycle } => {
                write!(f, "{what} was last set by a command, at cycle {cycle}")
            }
            Write::Program {
                cycle,
                accesses,
                instruction,
                frames,
            } => {
                let by = if instruction.is_some() {
                    "instruction"
                } else {
                    "interrupt"
                };
                writeln!(f, "{what} was last written by the {by} at cycle {cycle}")?;
                writeln!(f, "  {}", some_accesses(accesses))?;
                let sources = || frames.iter().filter_map(|it| it.place.source.as_ref());
                let source = sources().find(|it| !it.is_library).or(sources().next());
                let source = source
                    .filter(|it| it.text.is_some())
                    .map(SourceLine::to_string);
                let instruction = instruction.iter().map(Instruction::to_string);
                lines(
                    f,
                    source
                        .into_iter()
                        .chain(instruction)
                        .chain(numbered(frames)),
                    "",
                )
            }
        }
    }
}
