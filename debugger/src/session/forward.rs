//! Moving forwards, through the history and past its end.

use super::leg::Leg;
use super::{Monitor, Session};
use crate::calls::Statements;
use crate::command::{Location, Stride};
use crate::history::Marks;
use crate::view::Reason;
use crate::{Call, Reply, Result};
use sim_core::debug_info::LineSpan;
use sim_core::{Address, Limits, Next, Step, StepKind, Watch};

/// A call that is stepped over is watched for so many cycles, and then run at full speed.
const PATIENCE_CYCLES: u64 = 1 << 16;

/// Whether a move is over, after the step that was last followed.
type Arrived<'a> = &'a dyn Fn(&Statements, &Step) -> bool;

/// How a move that follows calls and lines goes.
#[derive(Clone, Copy)]
pub(super) struct Pursuit<'a> {
    pub has_arrived: Arrived<'a>,
    /// Whether it cannot arrive inside a call.
    pub skips_calls: bool,
    pub heeds_breakpoints: bool,
}

impl Session {
    pub(super) fn move_forward(
        &mut self,
        stride: Stride,
        count: u64,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        match stride {
            Stride::Cycle => self.seek(self.cycles().saturating_add(count), monitor),
            Stride::Instruction => {
                let goal = self.system().instructions().saturating_add(count);
                self.run_to_instruction(Leg::to(Limits::instructions(goal)), monitor)
            }
            _ => self.repeat((stride, count), monitor, |session, monitor| match stride {
                Stride::Continue => session.advance(Leg::to(Limits::NONE), monitor),
                Stride::OutOfCall => session.finish(monitor),
                _ => session.step(stride, monitor),
            }),
        }
    }

    pub(super) fn until(
        &mut self,
        location: &Location,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let mut leg = Leg::to(Limits::NONE);
        leg.goal.breakpoints = self.addresses_of(location)?;
        self.travel(Stride::Continue, monitor, |session, monitor| {
            session.advance(leg, monitor)
        })
    }

    /// Also takes an interrupt that is due at the end, so that the next instruction shows.
    pub(super) fn run_to_instruction(
        &mut self,
        leg: Leg,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        let heeds_breakpoints = leg.heeds_breakpoints;
        match self.advance(leg, monitor)? {
            Reason::Step if self.system().core().next == Next::Interrupt => {
                let leg = Leg::to(Limits::cycles(self.system().cycles() + 1));
                self.advance(
                    Leg {
                        heeds_breakpoints,
                        ..leg
                    },
                    monitor,
                )
            }
            reason => Ok(reason),
        }
    }

    /// Without source, a step by line is a step by instruction.
    pub(super) fn fitting_stride(&self, stride: Stride) -> Stride {
        let is_users =
            |span: &LineSpan| span.is_statement && !self.debug.file(span.position.file).is_library;
        match stride {
            _ if self.debug.lines.iter().any(is_users) => stride,
            Stride::Line => Stride::Instruction,
            Stride::LineOverCalls => Stride::InstructionOverCalls,
            other => other,
        }
    }

    pub(super) fn is_users_code(&self, address: Address) -> bool {
        let span = self.debug.line_at(address);
        span.is_some_and(|it| !self.debug.file(it.position.file).is_library)
    }

    fn step(&mut self, stride: Stride, monitor: &mut dyn Monitor) -> Result<Reason> {
        let (pc, debug) = (self.system().pc(), self.debug.clone());
        let statements = self.statements(Vec::new());
        let inlined = debug.frames_at(pc).len();
        let is_ours = |it: &Statements, step: &Step| {
            it.tracker.calls().is_empty()
                && (it.escapes > 0 || debug.frames_at(step.after.pc).len() <= inlined)
        };

        let (has_arrived, skips_calls): (Arrived, _) = match self.fitting_stride(stride) {
            Stride::Instruction => return self.move_forward(Stride::Instruction, 1, monitor),
            Stride::InstructionOverCalls => (
                &|it, step| {
                    it.tracker.calls().is_empty()
                        && step.kind != StepKind::Wait
                        && step.after.next != Next::Interrupt
                },
                true,
            ),
            // In start-up code, to step over calls would be to step over `main`.
            Stride::LineOverCalls if self.is_users_code(pc) => {
                (&|it, step| it.is_at_stop && is_ours(it, step), true)
            }
            _ => (&|it, _| it.is_at_stop, false),
        };
        self.pursue(
            statements,
            Pursuit {
                has_arrived,
                skips_calls,
                heeds_breakpoints: true,
            },
            monitor,
        )
    }

    fn finish(&mut self, monitor: &mut dyn Monitor) -> Result<Reason> {
        self.survey_stack(monitor)?;
        let row = self.selected_row();
        let debug = self.debug.clone();
        let frames_left = debug
            .frames_at(row.pc)
            .len()
            .saturating_sub(row.inlined + 1);
        // An inlined call ends within its caller's frame, once that frame's own calls have.
        let outermost = match frames_left {
            0 => self.entering_call()?.0,
            _ => row.depth,
        };
        let calls = self.calls()[outermost..].to_vec();
        let has_arrived = |it: &Statements, step: &Step| {
            let has_left = || it.escapes > 0 || debug.frames_at(step.after.pc).len() <= frames_left;
            it.tracker.calls().is_empty() && (frames_left == 0 || has_left())
        };
        let pursuit = Pursuit {
            has_arrived: &has_arrived,
            skips_calls: true,
            heeds_breakpoints: true,
        };
        let reason = self.pursue(self.statements(calls), pursuit, monitor)?;
        if reason == Reason::Step && frames_left == 0 {
            self.note_result_of(row.pc);
        }
        Ok(reason)
    }

    pub(super) fn statements(&self, calls: Vec<Call>) -> Statements {
        Statements::new(self.tracker.within(calls), self.system().pc())
    }

    pub(super) fn pursue(
        &mut self,
        mut statements: Statements,
        pursuit: Pursuit,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        loop {
            let mut has_arrived = false;
            let mut judge = |step: &Step| {
                statements.follow(step);
                has_arrived = (pursuit.has_arrived)(&statements, step);
                has_arrived
            };
            let leg = Leg {
                judge: Some(&mut judge),
                heeds_breakpoints: pursuit.heeds_breakpoints,
                ..Leg::to(Limits::cycles(self.system().cycles() + PATIENCE_CYCLES))
            };
            let mut reason = self.advance(leg, monitor)?;
            if reason == Reason::Step && !has_arrived && pursuit.skips_calls {
                reason =
                    self.hurry_to_return(&mut statements, pursuit.heeds_breakpoints, monitor)?;
            }
            if reason != Reason::Step || has_arrived {
                return Ok(reason);
            }
        }
    }

    /// Runs at full speed up to the instruction that may end the outermost call: the one that next
    /// touches its return address or may move it aside or, with no stack, that jumps to it.
    fn hurry_to_return(
        &mut self,
        statements: &mut Statements,
        heeds_breakpoints: bool,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        let calls = statements.tracker.calls();
        let Some(&call) = calls
            .first()
            .filter(|_| !calls.iter().any(|it| it.is_spilled))
        else {
            return Ok(Reason::Step);
        };
        let mut goal = Marks::default();
        let mut open = calls.iter().filter(|it| it.site == call.site).count();
        match self.tracker.top_cell(call.link_level) {
            Some(link) if !statements.tracker.is_outermost_pulled => {
                goal.watches.push((link..=link, Watch::Both));
                goal.breakpoints.extend(self.tracker.spiller.clone().next());
            }
            None if !self.tracker.has_stack() && call.resume != call.site => {
                goal.breakpoints = vec![call.site, call.resume]
            }
            _ => return Ok(Reason::Step),
        }
        open += usize::from(self.system().pc() == call.site);

        while open > 0 {
            let leg = Leg {
                goal: goal.clone(),
                heeds_breakpoints,
                ..Leg::to(Limits::NONE)
            };
            match self.advance(leg, monitor)? {
                Reason::Step if self.tracker.has_stack() => open = 0,
                Reason::Step if self.system().pc() == call.site => open += 1,
                Reason::Step => open -= 1,
                other => return Ok(other),
            }
        }
        statements.keep_outermost();
        self.undo_step()?;
        Ok(Reason::Step)
    }
}
