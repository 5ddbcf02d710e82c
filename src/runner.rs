//! Running a program to its end. It goes in slices, and between them output shows, progress is
//! drawn, Ctrl-C is heard, and the host rests if the program keeps to a clock or waits for input.

use crate::host::{HostArguments, ProcessHost};
use anyhow::{Context, Result};
use boards::Clock;
use debugger::{Lookout, Pacer};
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use sim_core::{Limits, Next, Stop, System};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use debugger::Ending;

/// About 30 ms on the slowest engine.
const SLICE_CYCLES: u64 = 1 << 23;
/// Slices grow from this, so that a program which soon waits does not race ahead of real time.
const FIRST_SLICE_CYCLES: u64 = 1 << 16;
/// An idle loop comes round within so many instructions.
const LONGEST_IDLE_LOOP: u64 = 64;

pub struct Runner {
    pub host: ProcessHost,
    pub shows_progress: bool,
    /// The rate to keep to throughout.
    pub pace: Option<Clock>,
    /// The rate to keep to while the program waits for input.
    pub idle_pace: Clock,
    interrupted: Arc<AtomicBool>,
}

impl Runner {
    /// Takes over Ctrl-C, for the program called `name`.
    pub fn new(name: &Path, arguments: &HostArguments) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        flag::register(SIGINT, interrupted.clone())?;
        Ok(Self {
            host: ProcessHost::new(name, arguments, interrupted.clone())?,
            shows_progress: true,
            pace: None,
            idle_pace: Clock::ONE_MEGAHERTZ,
            interrupted,
        })
    }

    /// Runs until the program ends or meets a limit or breakpoint. `advance` runs one slice, as
    /// [`System::run`] does.
    pub fn run(
        &mut self,
        system: &mut System,
        limits: Limits,
        mut advance: impl FnMut(&mut System, Limits, &mut ProcessHost) -> Stop,
    ) -> Result<Ending> {
        if system.at_breakpoint() {
            return Ok(Ending::Until);
        }
        self.host.begin_run(self.pace.is_some());
        // A terminal cannot see that the program which polls it still has interrupts to serve.
        let mut advance = |system: &mut System, limits, host: &mut ProcessHost| match advance(
            system, limits, host,
        ) {
            Stop::InputEnded if system.at_breakpoint() => Stop::Breakpoint,
            Stop::InputEnded if system.may_interrupt() => Stop::Limit,
            stop => stop,
        };
        let ending = self.run_slices(system, limits, &mut advance);
        self.host.end_run();
        ending
    }

    fn run_slices(
        &mut self,
        system: &mut System,
        limits: Limits,
        advance: Advance,
    ) -> Result<Ending> {
        let pacer_from = |clock: Clock, system: &System| Pacer::new(clock.hertz(), system.cycles());
        let mut pacer = self.pace.map(|clock| pacer_from(clock, system));
        let mut slice = FIRST_SLICE_CYCLES;
        loop {
            slice = pacer
                .as_ref()
                .map_or(2 * slice, Pacer::slice)
                .min(SLICE_CYCLES);
            // Looks come at fixed cycles, so that the pace changes no result.
            let next_look = (system.cycles() + 1).next_multiple_of(Lookout::PERIOD);
            let cycles = limits.cycles.min(next_look).min(system.cycles() + slice);
            let stop = advance(system, Limits { cycles, ..limits }, &mut self.host);
            let is_waiting = match stop {
                Stop::Limit => self.is_waiting(system, limits, advance),
                stop => Err(stop),
            };
            let is_due = is_waiting.is_ok() && system.cycles() >= next_look;
            let is_waiting = match is_due && self.host.lookout.finds_starved(system) {
                true => Err(Stop::InputEnded),
                false => is_waiting,
            };
            self.host
                .flush()
                .context("cannot write the program's output")?;
            let is_waiting = match is_waiting {
                Ok(is_waiting) => is_waiting,
                Err(stop) => return Ok(self.ending(stop)),
            };

            if self.pace.is_none() {
                let idle = || pacer.unwrap_or_else(|| pacer_from(self.idle_pace, system));
                pacer = is_waiting.then(idle);
            }
            let is_interrupted = || self.interrupted.load(Ordering::Relaxed);
            while !is_interrupted() && pacer.as_mut().is_some_and(|it| it.nap(system.cycles())) {}
            if system.has_reached(limits) {
                return Ok(Ending::Limit);
            }
            if is_interrupted() {
                return Ok(Ending::Interrupted);
            }
            let display = debugger::display(system);
            if self.shows_progress && (pacer.is_none() || !display.is_empty()) {
                self.host.show_progress(system.cycles(), &display);
            } else {
                self.host.hide_progress();
            }
        }
    }

    fn ending(&self, stop: Stop) -> Ending {
        let vain_poll = self.host.lookout.vain_poll();
        let is_starved = vain_poll.is_some_and(|it| it.has_ended && it.poll.interrupts);
        match stop {
            Stop::Exit(_) => Ending::Exit,
            Stop::Breakpoint | Stop::Watchpoint | Stop::Observer => Ending::Until,
            Stop::Limit => Ending::Limit,
            Stop::Stuck if !is_starved => Ending::Stuck,
            Stop::Stuck | Stop::InputEnded => Ending::Input,
            Stop::Fault(fault) => Ending::Fault(fault),
            Stop::AwaitingInput | Stop::OutputClosed => Ending::Interrupted,
        }
    }

    /// Whether the program does nothing but wait for somebody to type. Finding out may run it a
    /// little further, and to a stop.
    fn is_waiting(
        &mut self,
        system: &mut System,
        limits: Limits,
        advance: Advance,
    ) -> Result<bool, Stop> {
        let Some(vain) = self.host.lookout.vain_poll() else {
            return Ok(false);
        };
        if !vain.poll.interrupts {
            return Ok(self.host.lookout.time_waited(system.cycles()).is_some());
        }
        if vain.has_ended && system.may_interrupt() {
            return Ok(false);
        }
        match self.is_idle(system, limits, advance)? {
            true if vain.has_ended => Err(Stop::InputEnded),
            is_idle => Ok(is_idle),
        }
    }

    /// Whether the CPU sleeps, or goes round a loop that changes nothing and asks no device.
    fn is_idle(
        &mut self,
        system: &mut System,
        limits: Limits,
        advance: Advance,
    ) -> Result<bool, Stop> {
        let state = |it: &System| (it.pc(), it.core().file, it.device_accesses());
        let (start, cells) = (state(system), system.memory().cells().to_vec());
        for _ in 0..LONGEST_IDLE_LOOP {
            if system.core().next == Next::Wait || system.has_reached(limits) {
                return Ok(system.core().next == Next::Wait && system.may_interrupt());
            }
            match advance(system, Limits::cycles(system.cycles() + 1), &mut self.host) {
                Stop::Limit if state(system) == start => {
                    return Ok(system.memory().cells() == cells);
                }
                Stop::Limit => {}
                stop => return Err(stop),
            }
        }
        Ok(false)
    }
}

type Advance<'a> = &'a mut dyn FnMut(&mut System, Limits, &mut ProcessHost) -> Stop;
