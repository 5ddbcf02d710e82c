//! What all moves share: being repeated, and the reply that tells where they ended.

use super::{Activity, Monitor, Session};
use crate::command::Stride;
use crate::reply::Stopped;
use crate::view::Reason;
use crate::{Error, Reply, Result};

impl Session {
    /// Makes a move, and tells where it ended.
    pub(super) fn travel(
        &mut self,
        stride: Stride,
        monitor: &mut dyn Monitor,
        movement: impl FnOnce(&mut Self, &mut dyn Monitor) -> Result<Reason>,
    ) -> Result<Reply> {
        let here = (self.system().core().clone(), self.cycles());
        let previous = std::mem::replace(&mut self.previous, here);
        self.reason = match movement(self, monitor) {
            Ok(reason) => reason,
            Err(Error::Interrupted) => Reason::Interrupted,
            Err(error) if self.cycles() == self.previous.1 => {
                self.previous = previous;
                return Err(error);
            }
            Err(error) => {
                self.note = Some(error.to_string());
                Reason::Step
            }
        };
        let is_unforeseen = matches!(
            self.reason,
            Reason::Watchpoint { .. } | Reason::Fault { .. } | Reason::Stuck
        );
        if is_unforeseen && !self.debug.lines.is_empty() && !self.is_users_code(self.system().pc())
        {
            // If this is interrupted, the reply only lacks the caller.
            let _ = self.survey_stack(monitor);
        }
        Ok(self.stopped(stride))
    }

    /// Makes a move `count` times, unless something else ends one.
    pub(super) fn repeat(
        &mut self,
        (stride, count): (Stride, u64),
        monitor: &mut dyn Monitor,
        mut movement: impl FnMut(&mut Self, &mut dyn Monitor) -> Result<Reason>,
    ) -> Result<Reason> {
        let mut reason = Reason::Step;
        for done in 0..count {
            // A pulse after the last would let an interruption hide why that one ended.
            if done > 0 {
                self.pulse(monitor, Activity::Running)?;
            }
            reason = movement(self, monitor)?;
            let is_usual = match reason {
                Reason::Breakpoint { .. } | Reason::Watchpoint { .. } => stride == Stride::Continue,
                _ => reason == Reason::Step,
            };
            if !is_usual {
                break;
            }
        }
        Ok(reason)
    }

    pub(super) fn stopped(&mut self, stride: Stride) -> Reply {
        let mut tick = None;
        if self.scene.ticks > 0 {
            tick = self.bus().iter().rfind(|it| it.is_done).cloned();
        }
        let is_by_line = !matches!(
            stride,
            Stride::Instruction | Stride::InstructionOverCalls | Stride::Cycle
        );
        let is_trouble = matches!(self.reason, Reason::Fault { .. } | Reason::Stuck);
        Reply::Stopped(Box::new(Stopped {
            reason: self.reason.clone(),
            cycles: self.cycles(),
            time: self.system().instructions(),
            place: self.place_at(self.system().pc()),
            instruction: self.instruction_at(self.system().pc()),
            is_at_source_level: is_by_line && tick.is_none() && !is_trouble,
            caller: self.users_call(),
            tick,
            returned: self.scene.returned.take(),
            displays: self.displays().into_iter().map(|(_, it)| it).collect(),
            note: self.note.take(),
        }))
    }
}
