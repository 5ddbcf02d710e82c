//! The run loop: it cuts time into slices in which nothing is due, and gives each to an engine.

use super::System;
use crate::observer::nobody;
use crate::{
    Core, Cpu, Host, InstructionCells, Line, Memory, Next, Observer, Sequence, Step, StepKind,
    Stop, mark,
};

/// How instructions are executed. Results never depend on it.
pub enum Engine {
    Interpreter,
    /// Lists every bus cycle, as it does for an [`Observer`].
    PerCycle,
    /// The interpreter, helped by compiled code.
    Accelerated(Box<dyn Accelerator>),
}

/// Executes what it can faster than the interpreter, and leaves the rest to it.
pub trait Accelerator: Send {
    /// Runs whole instructions, or none. It must leave alone any that has a [`mark::PAUSE`] or
    /// makes a slow access, and it need not keep the CPU's pipeline filled.
    fn advance(&mut self, stretch: Stretch) -> Progress;
}

/// What an [`Accelerator`] works on. No interrupt is due in it.
pub struct Stretch<'a> {
    pub cpu: &'a dyn Cpu,
    pub core: &'a mut Core,
    pub memory: &'a mut Memory,
    /// The cycle count must not pass this.
    pub deadline: u64,
    /// An IRQ is asserted, but masked.
    pub irq_asserted: bool,
}

/// When an [`Accelerator`] wants to be asked again.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// After the interpreter has run for this many cycles, and at least one instruction.
    pub interpret_for: u64,
    /// Or sooner, at a [`mark::ENTRY`].
    pub resume_at_entry: bool,
}

/// A run stops at the first instruction boundary at which a count has reached its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub cycles: u64,
    pub instructions: u64,
}

impl Limits {
    pub const NONE: Self = Self {
        cycles: u64::MAX,
        instructions: u64::MAX,
    };

    pub const fn cycles(cycles: u64) -> Self {
        Self {
            cycles,
            ..Self::NONE
        }
    }

    pub const fn instructions(instructions: u64) -> Self {
        Self {
            instructions,
            ..Self::NONE
        }
    }
}

impl System {
    /// Runs until something stops it. A breakpoint where it starts does not, and one that falls
    /// on a limit is reported as a breakpoint, so that a run in slices misses none.
    pub fn run(&mut self, limits: Limits, host: &mut dyn Host) -> Stop {
        match self.engine {
            Engine::PerCycle => self.run_with(limits, host, Some(&mut nobody)),
            _ => self.run_with(limits, host, None),
        }
    }

    /// Runs without compiled code, showing each step to `observer`.
    pub fn run_observed(
        &mut self,
        limits: Limits,
        host: &mut dyn Host,
        observer: &mut dyn Observer,
    ) -> Stop {
        self.run_with(limits, host, Some(observer))
    }

    fn run_with(
        &mut self,
        limits: Limits,
        host: &mut dyn Host,
        mut observer: Option<&mut dyn Observer>,
    ) -> Stop {
        let cpu = self.cpu.clone();
        let start = self.core.cycles;
        self.bus.watch_hits.clear();
        let mut stop = None;
        loop {
            let nobody: &mut dyn Observer = &mut nobody;
            let is_observed = observer.is_some();
            let observer = observer
                .as_deref_mut()
                .map_or(nobody, |observer| observer as _);
            stop = self.finish_step(stop, host, observer);
            if let Some(stop) = stop.or_else(|| self.boundary_stop(limits, start)) {
                return stop;
            }

            let deadline = self.deadline(limits);
            stop = match self.core.next {
                Next::Ended(result) => Some(Stop::Exit(result)),
                Next::Interrupt => {
                    cpu.perform(Sequence::Interrupt, self.slice(host, 0, 0), observer)
                }
                Next::Wait => self.wait(limits, host, observer),
                Next::Instruction if is_observed => {
                    cpu.observe(self.slice(host, deadline, mark::PAUSE), observer)
                }
                Next::Instruction => self.hurry(&*cpu, deadline, host),
            };
        }
    }

    /// Does what takes no cycles after a step, and finds why the run ends there, if it does.
    fn finish_step(
        &mut self,
        mut stop: Option<Stop>,
        host: &mut dyn Host,
        observer: &mut dyn Observer,
    ) -> Option<Stop> {
        self.bus.run_events_before(self.core.cycles, host);
        let mut hooks_called = 0;
        while matches!(stop, None | Some(Stop::Observer))
            && self.bus.stop.is_none()
            && self.core.next == Next::Instruction
            && let Some(hook) = self.hook_at(self.core.pc).cloned()
        {
            // Hooks that return into hooks would let no time pass.
            hooks_called += 1;
            stop = match hooks_called {
                ..256 => self.call_hook(&*hook, host, observer).or(stop),
                _ => Some(Stop::Stuck),
            };
        }
        let watched = (!self.bus.watch_hits.is_empty()).then_some(Stop::Watchpoint);
        let stop = self.bus.stop.take().or(stop).or(watched);
        if let Some(Stop::Exit(result)) = stop {
            self.core.next = Next::Ended(result);
            self.bus.wind_down(self.core.cycles, host);
        }
        stop
    }

    pub fn has_reached(&self, limits: Limits) -> bool {
        self.core.cycles >= limits.cycles || self.core.instructions >= limits.instructions
    }

    fn boundary_stop(&self, limits: Limits, start: u64) -> Option<Stop> {
        let Core { cycles, next, .. } = self.core;
        match next {
            Next::Ended(result) => Some(Stop::Exit(result)),
            _ if cycles != start && self.at_breakpoint() => Some(Stop::Breakpoint),
            _ if self.has_reached(limits) => Some(Stop::Limit),
            _ => None,
        }
    }

    /// The first cycle at which anything but instructions may be due.
    fn deadline(&self, limits: Limits) -> u64 {
        let Core {
            cycles,
            instructions,
            file,
            ..
        } = &self.core;
        if self.bus.lines.request(self.cpu.irq_masked(file)) {
            return *cycles;
        }
        // An instruction takes at least a cycle, so this closes in on the limit without passing it.
        let by_instructions = cycles.saturating_add(limits.instructions - instructions);
        limits
            .cycles
            .min(by_instructions)
            .min(self.bus.next_event())
    }

    /// Runs a slice as fast as the engine can.
    fn hurry(&mut self, cpu: &dyn Cpu, deadline: u64, host: &mut dyn Host) -> Option<Stop> {
        let has_fresh_pipeline = self.has_fresh_pipeline();
        let Engine::Accelerated(accelerator) = &mut self.engine else {
            return cpu.interpret(self.slice(host, deadline, mark::PAUSE));
        };
        let start = self.core.cycles;
        if start >= deadline || !has_fresh_pipeline {
            return cpu.interpret(self.slice(host, start, 0));
        }

        let irq_asserted = self.bus.lines.is_asserted(Line::Irq);
        let (core, memory) = (&mut self.core, &mut self.memory);
        let progress = accelerator.advance(Stretch {
            cpu,
            core,
            memory,
            deadline,
            irq_asserted,
        });
        let now = self.core.cycles;
        if now != start {
            self.refill_pipeline();
            if now >= deadline || self.memory.is_marked(self.core.pc, mark::PAUSE) {
                return None;
            }
        }
        let deadline = deadline.min(now.saturating_add(progress.interpret_for));
        let entry = if progress.resume_at_entry {
            mark::ENTRY
        } else {
            0
        };
        cpu.interpret(self.slice(host, deadline, mark::PAUSE | entry))
    }

    /// Whether the pipeline holds what memory does.
    fn has_fresh_pipeline(&self) -> bool {
        let mut stages = self.cpu.pipeline().iter().zip(self.core.pc..);
        stages.all(|(register, at)| self.core.file[register.index()] == self.memory.get(at))
    }

    /// Sleeps until the next event or the limit. Any asserted line wakes the CPU, masked or not.
    fn wait(
        &mut self,
        limits: Limits,
        host: &mut dyn Host,
        observer: &mut dyn Observer,
    ) -> Option<Stop> {
        let before = self.core.clone();
        loop {
            self.bus.lines.settle(self.core.cycles - 1);
            if self.bus.lines.request(false) {
                let takes = self.bus.lines.request(self.cpu.irq_masked(&self.core.file));
                self.core.next = if takes {
                    Next::Interrupt
                } else {
                    Next::Instruction
                };
                break;
            }
            if self.core.cycles >= limits.cycles
                || self.bus.stop.is_some()
                || !self.bus.may_interrupt(false)
            {
                break;
            }
            self.core.cycles = self.bus.next_event().saturating_add(1).min(limits.cycles);
            self.bus.run_events_before(self.core.cycles, host);
        }
        if self.core == before {
            return Some(Stop::Stuck);
        }
        let (kind, cells) = (StepKind::Wait, InstructionCells::default());
        let step = Step {
            kind,
            before: &before,
            after: &self.core,
            cells,
            bus: &[],
        };
        observer.observe(&step).is_break().then_some(Stop::Observer)
    }
}
