//! `retrosim run`

use crate::check::CheckArguments;
use crate::host::HostArguments;
use crate::limits::LimitArguments;
use crate::notation::{Location, Range, one_of};
use crate::program::{Needs, Pace, Program, ProgramArguments};
use crate::runner::{Ending, Runner};
use crate::tracing::{Recording, TraceArguments};
use crate::{messages, status};
use anyhow::{Context, Result};
use debugger::Report;
use sim_core::{Limits, Platform, System};
use targets::EngineChoice;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[command(group = clap::ArgGroup::new("engine_use").args(["check", "trace"]))]
pub struct Arguments {
    /// Stop on reaching this address, before it executes (repeatable)
    #[arg(long, value_name = "ADDR")]
    until: Vec<Location>,

    #[command(flatten)]
    limits: LimitArguments,

    /// Show memory at the end: FIRST..LAST, FIRST,LENGTH or a symbol (repeatable)
    #[arg(long, value_name = "RANGE")]
    dump: Vec<Range>,

    /// Print the program's output alone
    #[arg(short, long)]
    quiet: bool,

    /// Print one JSON object, with the program's output in it
    #[arg(long)]
    json: bool,

    /// auto, jit, interpreter or cycle; results never depend on it
    #[arg(long, default_value_t, value_parser = one_of::<EngineChoice>)]
    engine: EngineChoice,

    /// Keep to real time at this rate, such as 1MHz; `--clock=machine` takes the machine's
    #[arg(long, value_name = "RATE")]
    clock: Option<Pace>,

    #[command(flatten)]
    tracing: TraceArguments,

    #[command(flatten)]
    program: ProgramArguments,

    #[command(flatten)]
    host: HostArguments,

    #[command(flatten)]
    check: CheckArguments,
}

const AFTER_HELP: &str = "\
Exit status: the program's result if it is 0 to 123, else 1; a sim65 program's own; 124 at a
limit; 125 if nothing ran; 126 if it faulted or got stuck.

Examples:
  retrosim run fibonacci.hex -t 6502 --dump 0x300,12
  retrosim run test.bin -t 6502 --entry 0x400 --until 0x3469
  retrosim run --machine breadboard --clock 1MHz rom.bin
  retrosim run --quiet --allow-dir . wordcount -- notes.txt";

pub fn main(arguments: &Arguments) -> Result<u8> {
    let program = arguments.program.load_for(&arguments.needs())?;
    let dumps = arguments
        .dump
        .iter()
        .map(|range| range.resolve_cells(&program));
    let dumps: Vec<_> = dumps.collect::<Result<_>>().context("--dump")?;
    let mut system = arguments.boot(&program)?;
    let mut runner = arguments.runner(&program)?;

    let limits = arguments.limits.get();
    let mut recording = arguments.tracing.start(&program, &system)?;
    let mut checker = arguments.check.checker(&program, &system)?;
    let ending = runner.run(&mut system, limits, |system, slice, host| {
        match (&mut recording, &mut checker) {
            (Some(recording), _) => recording.run(system, slice, host),
            (None, Some(checker)) => checker.run(system, slice, host),
            (None, None) => system.run(slice, host),
        }
    })?;
    recording.map_or(Ok(()), Recording::finish)?;

    let mut report = Report::new(&system, &program.debug, ending, &[]);
    let (shape, peek) = (system.memory().shape(), |address| system.peek(address));
    let dump = |(place, cells): &(_, _)| debugger::Dump::of(place, cells, shape, peek);
    report.dump = dumps.iter().map(dump).collect();
    if let Some(checker) = &mut checker {
        report.message = checker.explain(report.message, system.pc());
    }
    arguments.print(report, &runner)?;
    arguments.note_doubts(ending, &mut system, &runner);
    Ok(arguments.exit_status(ending, &program, &system))
}

fn is_for_sim65(program: &Program) -> bool {
    matches!(program.image.platform, Platform::Sim65 { .. })
}

impl Arguments {
    fn needs(&self) -> Needs {
        let dumped = self.dump.iter().flat_map(Range::locations);
        let mut needs = Needs::naming(dumped.chain(&self.until));
        needs.uses_standard_streams = !self.json;
        // A run that may be stopped early has to show a variable's values on the way, too.
        if self.until.is_empty() && self.limits.get() == Limits::NONE {
            needs.dumped = std::mem::take(&mut needs.names);
        }
        needs.names.extend(self.tracing.filters().names());
        needs
    }

    fn boot(&self, program: &Program) -> Result<System> {
        let mut system = program.boot_until(&self.until)?;
        if self.engine != EngineChoice::Auto {
            system.set_engine(self.engine.engine()?);
        }
        Ok(system)
    }

    fn runner(&self, program: &Program) -> Result<Runner> {
        if !self.host.arguments.is_empty() && !is_for_sim65(program) {
            messages::note("only a sim65 program can read the arguments after --");
        }
        let mut runner = Runner::new(self.program.name(), &self.host)?;
        runner.shows_progress = !self.quiet;
        runner.pace = self
            .clock
            .map(|it| it.of(program.board.as_ref()))
            .transpose()?;
        runner.idle_pace = program
            .board
            .as_ref()
            .map_or(runner.idle_pace, |it| it.clock);
        if self.json {
            runner.host.capture();
        }
        Ok(runner)
    }

    fn print(&self, mut report: Report, runner: &Runner) -> Result<()> {
        if self.json {
            report = report.with_output(runner.host.captured());
            messages::print_report(serde_json::to_string(&report)? + "\n")?;
        } else if !self.quiet {
            let fresh_line = if runner.host.is_in_line() { "\n" } else { "" };
            messages::print_report(format!("{fresh_line}{report}"))?;
        }
        if report.is_for_lack_of_input() && !self.json && !self.quiet {
            messages::note("the program waits for more input, and there is none");
        }
        if let Some(message) = report.message.filter(|_| !self.json) {
            messages::say(format_args!("error: {message}"));
        }
        Ok(())
    }

    /// Tells why the output may not be all that the program meant, even if the run is quiet.
    fn note_doubts(&self, ending: Ending, system: &mut System, runner: &Runner) {
        let vain_poll = runner.host.lookout.vain_poll();
        let has_polled = vain_poll.is_some_and(|it| it.poll.is_waiting);
        if ending == Ending::Input && has_polled && !debugger::only_polls(system) {
            messages::note(
                "the input ended, but the program may do more than wait; --patience 0 lets it go on",
            );
        }
        if ending == Ending::Stuck && self.until.is_empty() && !self.json {
            let pc = system.pc();
            messages::say(format_args!(
                "  help: if the program is meant to end there, say --until {pc:#X}"
            ));
        }
        if let lost @ 1.. = boards::lost_display_writes(system) {
            messages::note(format_args!(
                "the display lost {lost} of the writes to it, which came while it was busy"
            ));
        }
    }

    fn exit_status(&self, ending: Ending, program: &Program, system: &System) -> u8 {
        let result = match ending {
            Ending::Exit => system.result(),
            Ending::Input => 0,
            _ => return status::of_ending(ending),
        };
        let own = u8::try_from(result).ok();
        let own = own.filter(|&it| it <= status::HIGHEST_RESULT || is_for_sim65(program));
        let own = own.unwrap_or(status::FAILURE);
        if self.until.is_empty() {
            return own;
        }
        messages::note("the program ended without reaching --until");
        own.max(status::FAILURE)
    }
}
