//! `retrosim trace diff`

use super::inspect::InspectArguments;
use super::shared_input::SharedInput;
use super::sides::{Side, SideArguments};
use crate::limits::LimitArguments;
use crate::notation::Location;
use crate::program::{Needs, Program};
use crate::{messages, status};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Read};
use std::path::PathBuf;
use traces::diff::{self, Comparison, Options, Subject};
use traces::{Run, Source};

const DIFFERENT: u8 = 1;
pub const TROUBLE: u8 = 2;

/// The most differences that `--keep-going` shows, unless it is told.
const USUAL_DIFFERENCES: usize = 20;
/// How many rows must agree for a log to be read as having the state after each instruction.
const CONVINCING_ROWS: u64 = 3;
/// How far `--tui` scrolls from a difference, in rows.
const TUI_CONTEXT: usize = 250;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// What to compare: all that both have, where they are by symbol, or what they do
    #[arg(long, value_enum, default_value_t)]
    by: By,

    /// Leave out fields (PC, bytes, cycles, bus, flags), registers, single flags or globals
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Start each side where it first reaches this address
    #[arg(long, value_name = "ADDR")]
    align: Option<Location>,

    /// Let one side end before the other
    #[arg(long)]
    prefix: bool,

    /// Realign after a difference, and go on
    #[arg(short, long)]
    keep_going: bool,

    /// The same, up to this many differences [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    max_differences: Option<u16>,

    /// Show this many rows before a difference
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    context: u8,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// End a program on reaching this address (repeatable)
    #[arg(long, value_name = "ADDR")]
    until: Vec<Location>,

    #[command(flatten)]
    limits: LimitArguments,

    /// What the programs read [default: standard input, unless it is a terminal]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    #[command(flatten)]
    sides: SideArguments,

    #[command(flatten)]
    inspection: InspectArguments,

    /// Arguments for a sim65 program
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum By {
    #[default]
    Rows,
    Symbol,
    Effects,
}

const AFTER_HELP: &str = "\
Exit status: 0 if they agree, 1 if they differ, 2 on trouble.

Examples:
  retrosim trace diff mine.log nestest.log
  retrosim trace diff mine.log nestest.nes --entry 0xC000 --prefix
  retrosim trace diff cpu.vcd sum.jack --clock clk --signal address=addr,data=d,write=we
  retrosim trace diff old.elf new.elf --by symbol
  retrosim trace diff sum.c sum.c --by effects --with-a -O0 --with-b '-t jackal'";

pub fn main(arguments: &Arguments) -> u8 {
    arguments.run().unwrap_or_else(|error| {
        messages::failure(&error);
        TROUBLE
    })
}

impl Arguments {
    fn run(&self) -> Result<u8> {
        let needs = Needs::naming(self.align.iter().chain(&self.until));
        let mut sides = self.sides.open(&needs, self.by == By::Effects)?;
        self.share_backgrounds(&mut sides)?;
        let runs = sides.iter().position(|it| it.trace.is_none());
        self.inspection.check(runs.is_some())?;
        let host = self.host()?;
        let comparison = self.compare_best(&mut sides, &host)?;
        self.print(&comparison)?;
        self.inspection
            .run(&comparison, runs.map(|side| (side, &sides[side])), host)?;
        Ok(if comparison.is_same() {
            status::SUCCESS
        } else {
            DIFFERENT
        })
    }

    /// The other side tells which reading of a log is right.
    fn compare_best(&self, sides: &mut [Side; 2], host: &SharedInput) -> Result<Comparison> {
        let merit = |it: &Result<Comparison>| {
            let comparison = it.as_ref().ok()?;
            let first = comparison.differences.first();
            Some((comparison.is_same(), first.map(|it| it.index)))
        };
        let guesses = self.sides.guesses(sides);
        let mut best = self.compare(sides, host);
        for guess in guesses {
            if matches!(merit(&best), Some((true, _))) {
                break;
            }
            let reopened = self.sides.reopen(sides, guess);
            let other = reopened.and_then(|mut it| self.compare(&mut it, host));
            // This reading leaves out a row at each end, which may be where the two differ.
            let is_slight = guess.iter().any(|it| it.is_state_after)
                && !other.as_ref().is_ok_and(|it| it.agreed >= CONVINCING_ROWS);
            if merit(&other) > merit(&best) && !is_slight {
                best = other;
            }
        }
        best
    }

    /// A trace of no known program takes the other side's names and CPU.
    fn share_backgrounds(&self, sides: &mut [Side; 2]) -> Result<()> {
        for side in 0..2 {
            let Side {
                name, background, ..
            } = &sides[side];
            let has_names = !background.program.debug.symbols.is_empty();
            ensure!(
                has_names || self.by != By::Symbol,
                "{name}: it has no symbols\n  help: compare sources or ELF files, or name each trace's own with --program"
            );
            let other = &sides[1 - side].background;
            let is_alike = !background.knows_cpu
                || background.program.cpu.memory() == other.program.cpu.memory();
            if sides[side].trace.is_some() && !has_names && other.knows_cpu && is_alike {
                sides[side].background = other.clone();
            }
        }
        Ok(())
    }

    fn host(&self) -> Result<SharedInput> {
        let is_taken = self.sides.paths().iter().any(|it| it == "-") || io::stdin().is_terminal();
        let input: Box<dyn Read> = match &self.input {
            Some(path) => {
                Box::new(BufReader::new(File::open(path).with_context(|| {
                    format!("{}: cannot read it", path.display())
                })?))
            }
            None if is_taken => Box::new(io::empty()),
            None => Box::new(io::stdin()),
        };
        // Both get one name, since its length moves a program's stack.
        let mut programs = self.sides.paths().iter().filter(|it| !traces::is_trace(it));
        let name = programs.next().map(|it| it.as_os_str()).unwrap_or_default();
        let arguments = std::iter::once(name).chain(self.arguments.iter().map(OsString::as_os_str));
        Ok(SharedInput::new(
            input,
            arguments.map(|it| it.as_encoded_bytes().to_vec()).collect(),
        ))
    }

    fn options(&self, sides: &[Side; 2]) -> Result<Options> {
        let start = |at: &Location| -> Result<_> {
            let [a, b] = sides
                .each_ref()
                .map(|it| at.resolve_code(&it.background.program).context("--align"));
            Ok([a?, b?])
        };
        let usual = if self.keep_going || self.inspection.tui {
            USUAL_DIFFERENCES
        } else {
            1
        };
        Ok(Options {
            by_symbol: self.by == By::Symbol,
            ignore: self.ignore.clone(),
            start: self.align.as_ref().map(start).transpose()?,
            prefix: self.prefix,
            most_differences: self.max_differences.map_or(usual, usize::from),
            context: if self.inspection.tui {
                TUI_CONTEXT
            } else {
                self.context.into()
            },
        })
    }

    fn start(&self, program: &Program, host: &SharedInput) -> Result<Run> {
        let limits = self.limits.get();
        Ok(Run::new(
            program.boot_until(&self.until)?,
            Box::new(host.clone()),
            limits,
        ))
    }

    fn compare(&self, sides: &mut [Side; 2], host: &SharedInput) -> Result<Comparison> {
        let options = self.options(sides)?;
        if self.by == By::Effects {
            ensure!(
                self.align.is_none(),
                "--by effects compares whole runs\n  help: leave out --align"
            );
            let [a, b] = sides.each_ref().map(|side| {
                let name = &side.name;
                ensure!(
                    side.trace.is_none(),
                    "{name}: a trace does not hold its program's output\n  \
                     help: --by effects takes two programs"
                );
                Ok(subject(side, self.start(&side.background.program, host)?))
            });
            return Ok(diff::compare_effects([a?, b?], &options)?);
        }
        let [a, b] = sides.each_mut().map(|side| -> Result<_> {
            let source: Box<dyn Source> = match side.trace.take() {
                Some(trace) => trace,
                None => Box::new(self.start(&side.background.program, host)?),
            };
            Ok(subject(side, source))
        });
        Ok(diff::compare([a?, b?], &options)?)
    }

    fn print(&self, comparison: &Comparison) -> Result<()> {
        let report = if self.json {
            format!("{}\n", comparison.to_json())
        } else {
            comparison.to_string()
        };
        messages::print_report(report)
    }
}

fn subject<T>(side: &Side, trace: T) -> Subject<T> {
    Subject {
        name: side.name.clone(),
        listing: side.background.listing(),
        trace,
    }
}
