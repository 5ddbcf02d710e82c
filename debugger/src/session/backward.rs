//! Moving backwards. The scout finds the moment, and then the player goes there.

use super::leg::Leg;
use super::{Monitor, Scene, Session, Unattended};
use crate::Result;
use crate::calls::{Statements, innermost_call};
use crate::command::Stride;
use crate::history::{Marks, Search};
use crate::view::Reason;
use sim_core::{Limits, Next};

/// A step back by line watches windows of the past, from this short to this long.
const WINDOW_CYCLES: (u64, u64) = (1 << 12, 1 << 20);

/// A moment that a step back may stop at.
struct Moment {
    cycle: u64,
    /// Of the call stack, from wherever the window began.
    height: isize,
    /// `None` unless a step forward would stop here; else how many inlined calls it is in.
    stop: Option<usize>,
}

impl Session {
    pub(super) fn move_backward(
        &mut self,
        stride: Stride,
        count: u64,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        match self.fitting_stride(stride) {
            Stride::Cycle => self.seek(self.cycles().saturating_sub(count), monitor),
            Stride::Instruction => {
                let begun = self.system().instructions() + u64::from(self.scene.ticks > 0);
                match begun
                    .checked_sub(count)
                    .filter(|&it| it >= self.history.start().instructions)
                {
                    Some(goal) => self.go_to(Limits::instructions(goal), monitor),
                    None => self.seek(0, monitor),
                }
            }
            stride => self.repeat((stride, count), monitor, |session, monitor| match stride {
                Stride::Continue => session.reverse_continue(monitor),
                Stride::OutOfCall => session.reverse_finish(monitor),
                _ => session.reverse_step(stride, monitor),
            }),
        }
    }

    /// Goes to `cycle`, in either direction and past any breakpoint, even into an instruction.
    pub(super) fn seek(&mut self, cycle: u64, monitor: &mut dyn Monitor) -> Result<Reason> {
        let first = self.history.start().cycles;
        let reason = self.go_to(Limits::cycles(cycle.max(first)), monitor)?;
        if cycle <= first {
            return Ok(Reason::Start);
        }
        if self.system().cycles() > cycle {
            self.undo_step()?;
            self.scene.ticks = cycle - self.system().cycles();
            self.survey_bus();
            return Ok(Reason::Step);
        }
        Ok(reason)
    }

    /// Goes to where a run to `limits` from the start would stop.
    pub(super) fn go_to(&mut self, limits: Limits, monitor: &mut dyn Monitor) -> Result<Reason> {
        self.scene = Scene::default();
        self.player.head_for(&self.history, limits);
        match limits.instructions {
            u64::MAX => self.advance(Leg::quietly_to(limits), monitor),
            _ => self.run_to_instruction(Leg::quietly_to(limits), monitor),
        }
    }

    /// Goes to before the instruction or interrupt that has just ended.
    pub(super) fn undo_step(&mut self) -> Result<()> {
        let now = self.system().cycles();
        let (_, before) = self.search(&mut Unattended, |search| search.step_before(now))?;
        self.go_to(Limits::cycles(before.cycles), &mut Unattended)
            .map(drop)
    }

    /// Stops at a breakpoint as a run forward does, but before a watched access, having undone it.
    fn reverse_continue(&mut self, monitor: &mut dyn Monitor) -> Result<Reason> {
        let (now, marks) = (self.cycles(), self.breakpoints.marks());
        let mut through = self.system().cycles();
        while *marks != Marks::default() {
            let found = self.search(monitor, |search| {
                search.find_last((0, through), &marks, |player| {
                    let cycle = player.system.cycles();
                    let mut arrivals = self.breakpoints.arrivals(player, &self.debug);
                    arrivals.retain(|it| {
                        (cycle < now || !it.hits.is_empty())
                            && self.breakpoints.by_number()[&it.number].may_be_in_scope(cycle)
                    });
                    // The breakpoint after an instruction is met before that instruction's
                    // accesses.
                    arrivals.into_iter().min_by_key(|it| it.hits.len().min(1))
                })
            })?;
            let Some((cycle, arrival)) = found else {
                break;
            };
            if !self.is_in_scope(arrival.number, cycle, monitor)? {
                through = cycle;
                continue;
            }
            if self.gathers(arrival.number) {
                let gathering = self.gathering_at(arrival.number, cycle)?;
                // If it goes on, the condition held only while the value was half written.
                if gathering.last > cycle || !self.is_programs_doing(&gathering)? {
                    through = self
                        .search(monitor, |it| it.step_before(gathering.first))?
                        .1
                        .cycles;
                    continue;
                }
                let reason = self.reason_for_gathering(arrival, &gathering)?;
                let start = match self.basic_statement_of(&gathering)? {
                    Some((start, _)) => start,
                    None => {
                        self.search(monitor, |it| it.step_before(gathering.first))?
                            .1
                            .cycles
                    }
                };
                return self.go_to(Limits::cycles(start), monitor).map(|_| reason);
            }
            self.go_to(Limits::cycles(cycle), monitor)?;
            let reason = self.reason_for(arrival)?;
            if matches!(reason, Reason::Watchpoint { .. }) {
                self.undo_step()?;
            }
            return Ok(reason);
        }
        self.seek(0, monitor)
    }

    fn reverse_finish(&mut self, monitor: &mut dyn Monitor) -> Result<Reason> {
        self.survey_stack(monitor)?;
        let (_, call) = self.entering_call()?;
        self.go_to(Limits::cycles(call.cycle), monitor)
    }

    fn reverse_step(&mut self, stride: Stride, monitor: &mut dyn Monitor) -> Result<Reason> {
        let has_ended = matches!(self.system().core().next, Next::Ended(_));
        let pc = self.system().pc();

        let skips_calls = match stride {
            Stride::LineOverCalls => self.is_users_code(pc) && !has_ended,
            _ => stride == Stride::InstructionOverCalls,
        };
        let mut inlined = if skips_calls {
            self.debug.frames_at(pc).len()
        } else {
            usize::MAX
        };
        let (mut end, mut window) = (self.system().cycles(), WINDOW_CYCLES.0);
        while end > self.history.start().cycles {
            let moments = self.search(monitor, |search| {
                self.moments_before(search, end, window, stride)
            })?;
            let mut ceiling = moments.last().map_or(0, |last| last.height);
            let mut earliest = 0;
            for (index, moment) in moments.iter().enumerate().rev() {
                if skips_calls && moment.height > ceiling {
                    continue;
                }
                if moment.height < ceiling {
                    (ceiling, inlined) = (moment.height, usize::MAX);
                }
                if moment.cycle < self.cycles() && moment.stop.is_some_and(|it| it <= inlined) {
                    return self.go_to(Limits::cycles(moment.cycle), monitor);
                }
                earliest = index;
            }
            // The window began inside a call that is stepped over: go on from before that call.
            end = moments[0].cycle;
            if let Some(inside) = earliest.checked_sub(1) {
                let known = self.known_stack.borrow().clone();
                let call = self.search(monitor, |search| {
                    innermost_call(search, &self.tracker, &known, moments[inside].cycle)
                })?;
                end = call.map_or(end, |call| call.cycle.min(end));
            }
            window = (window * 4).min(WINDOW_CYCLES.1);
        }
        self.seek(0, monitor)
    }

    /// The start of a window that ends at `end`, and the moment after each of its steps.
    fn moments_before(
        &self,
        search: &mut Search,
        end: u64,
        window: u64,
        stride: Stride,
    ) -> Result<Vec<Moment>> {
        let cycle = search.approach(end, window)?;
        let mut statements = Statements::new(self.tracker.within(Vec::new()), search.system().pc());
        let mut moments = vec![Moment {
            cycle,
            height: 0,
            stop: None,
        }];
        search.observe(end, |step| {
            statements.follow(step);
            let stop = match stride {
                Stride::InstructionOverCalls => (step.after.next == Next::Instruction).then_some(0),
                _ => statements
                    .is_at_stop
                    .then(|| self.debug.frames_at(step.after.pc).len()),
            };
            let cycle = step.after.cycles;
            moments.pop_if(|before_hook| before_hook.cycle == cycle);
            let height = statements.tracker.calls().len() as isize - statements.escapes as isize;
            moments.push(Moment {
                cycle,
                height,
                stop,
            });
        })?;
        Ok(moments)
    }
}
