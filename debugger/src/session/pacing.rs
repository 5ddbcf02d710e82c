//! Letting the host rest while a program keeps to a clock, or polls for input.

use super::{Activity, Monitor, Session};
use crate::history::SLICE_CYCLES;
use crate::{Error, Lookout, Pacer, Result};

/// A program that has polled in vain for so many cycles is waiting for the user.
const WAITING_CYCLES: u64 = 500_000;
/// The rate of one that waits, but also has interrupts to serve.
const WAITING_HERTZ: u64 = 1_000_000;

impl Session {
    /// Comes before each slice of a move with no set end. Tells whether the move can go on, which
    /// it cannot if the program waits for input and gets none.
    pub(super) fn bide(
        &mut self,
        pacer: &mut Option<Pacer>,
        monitor: &mut dyn Monitor,
    ) -> Result<bool> {
        let now = self.system().cycles();
        let lookout = &mut self.history.journal.lookout;
        if now % Lookout::PERIOD < SLICE_CYCLES && lookout.finds_starved(&mut self.player.system) {
            return Ok(false);
        }
        let waited = lookout.time_waited(now);
        let is_waiting = waited.is_some_and(|it| it >= WAITING_CYCLES);
        if is_waiting && monitor.is_attended() && !self.system().may_interrupt() {
            *pacer = None;
            if !self.await_input(monitor)? {
                return Ok(false);
            }
        }
        let idle_rate = (is_waiting && self.system().may_interrupt()).then_some(WAITING_HERTZ);
        let Some(hertz) = self.settings.clock.or(idle_rate) else {
            *pacer = None;
            return Ok(true);
        };
        let pacer = pacer.get_or_insert_with(|| Pacer::new(hertz, now));
        while pacer.nap(now) {
            self.pulse(monitor, Activity::Running)?;
        }
        Ok(true)
    }

    /// Asks for input, and tells whether there is some now.
    pub(super) fn await_input(&mut self, monitor: &mut dyn Monitor) -> Result<bool> {
        match monitor.input(self) {
            None if self.settings.reads_host_input => return Err(Error::Interrupted),
            None => return Ok(false),
            Some(bytes) if bytes.is_empty() => self.give_input(None),
            Some(bytes) => self.give_input(Some((bytes, 0))),
        }
        Ok(true)
    }
}
