//! Telling that a program waits for input, for a plain run and for a session alike.
//!
//! A device sees only how often it is asked, and a BASIC `GET` loop asks no more often than a
//! calculation that looks for Ctrl-C. But only the first brings the machine back to the same state.

use sim_core::{Descriptor, Host, HostError, Limits, Poll, Polled, Step, Stop, System};
use std::ops::ControlFlow;

/// The cycles of the longest waiting loop that is recognised.
const LONGEST_LOOP: u64 = 20_000;
/// A program that waits for input looks at least this often, even with an interrupt between.
const LONGEST_ABSENCE: u64 = 2000;

/// A poll that got no byte, though none was being held back.
#[derive(Clone, Copy)]
pub struct VainPoll {
    pub poll: Poll,
    pub has_ended: bool,
    cycle: u64,
    /// The cycle of the first of the polls that have waited in a row.
    since: u64,
}

impl VainPoll {
    fn waits(&self) -> bool {
        self.poll.is_waiting && !self.has_ended
    }
}

/// Follows a host's polls, and has it stop holding input back from a program that waits.
#[derive(Clone, Copy, Default)]
pub struct Lookout {
    /// The cycle of the last poll, if it got no byte, and whether the input had ended.
    last_empty: Option<(u64, bool)>,
    vain: Option<VainPoll>,
    is_awaited: bool,
}

impl Lookout {
    /// The cycles from one [`finds_starved`](Self::finds_starved) to the next.
    pub const PERIOD: u64 = 1 << 23;

    /// The poll as the host should take it.
    pub fn adjust(&self, poll: Poll) -> Poll {
        let busy_since = poll.busy_since.filter(|_| !self.is_awaited);
        Poll { busy_since, ..poll }
    }

    /// Takes in a poll's answer. `is_held` tells that there is input, which is not yet to be had.
    pub fn note(&mut self, poll: Poll, polled: Polled, is_held: bool, cycle: u64) {
        if let Polled::Byte(_) = polled {
            *self = Self::default();
            return;
        }
        let has_ended = polled == Polled::Ended;
        let waiting = self.vain.filter(VainPoll::waits);
        self.last_empty = Some((cycle, has_ended));
        self.vain = (has_ended || !is_held).then_some(VainPoll {
            poll,
            has_ended,
            cycle,
            since: waiting.map_or(cycle, |it| it.since),
        });
    }

    /// The last poll, if it was in vain.
    pub fn vain_poll(&self) -> Option<VainPoll> {
        self.vain
    }

    /// How long the program has seemed to do nothing but poll for input that somebody may yet
    /// give, if it does so at cycle `now`.
    pub fn time_waited(&self, now: u64) -> Option<u64> {
        let last = self.vain.filter(VainPoll::waits)?;
        (now.checked_sub(last.cycle)? < LONGEST_ABSENCE).then(|| now - last.since)
    }

    /// Looks whether the program waits, and tells whether it does so for input that has ended.
    pub fn finds_starved(&mut self, system: &mut System) -> bool {
        let Some((cycle, has_ended)) = self.last_empty.take() else {
            return false;
        };
        let is_recent = (cycle..cycle + LONGEST_LOOP).contains(&system.cycles());
        self.is_awaited = is_recent && only_polls(system);
        self.is_awaited && has_ended
    }
}

/// Whether the program would go round for ever without input, changing nothing and using no other
/// device. It runs ahead to find out, and is then put back.
pub fn only_polls(system: &mut System) -> bool {
    if system.may_interrupt() {
        return false;
    }
    let (start, accesses) = (system.snapshot(None), system.device_accesses());
    let cells = system.memory().cells().to_vec();
    let limits = Limits::cycles(system.cycles() + LONGEST_LOOP);
    let first = start.core();
    let mut come_round = |step: &Step| match (step.after.pc, step.after.file) {
        state if state == (first.pc, first.file) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    // Pages that are shared with the start are the same, those of hidden banks too.
    let is_unchanged = |system: &System| {
        let beyond = |it: &sim_core::Snapshot| it.bytes_beyond(Some(&start));
        system.memory().cells() == cells && beyond(&system.snapshot(Some(&start))) == beyond(&start)
    };
    let (mut host, mut repeats) = (Silence::default(), false);
    while !repeats && system.run_observed(limits, &mut host, &mut come_round) == Stop::Observer {
        repeats = is_unchanged(system);
    }
    let accesses = system.device_accesses() - accesses;
    system.restore(&start);
    repeats && host.polls > 0 && host.polls == accesses
}

/// A host at which nobody types.
#[derive(Default)]
struct Silence {
    polls: u64,
}

impl Host for Silence {
    fn read(&mut self, _: Descriptor, _: &mut [u8], _: u64) -> Result<usize, HostError> {
        Err(HostError::NotYet)
    }

    fn write(&mut self, _: Descriptor, _: &[u8], _: u64) -> Result<(), HostError> {
        Err(HostError::Closed)
    }

    fn poll(&mut self, _: Poll, _: u64) -> Result<Polled, HostError> {
        self.polls += 1;
        Ok(Polled::Nothing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_lasts_while_polls_come_often_and_find_nothing_to_come() {
        let poll = Poll {
            is_waiting: true,
            interrupts: false,
            busy_since: None,
        };
        let mut waiting = Lookout::default();
        waiting.note(poll, Polled::Nothing, false, 100);
        waiting.note(poll, Polled::Nothing, false, 150);
        let waited = [149, 160, 150 + LONGEST_ABSENCE].map(|now| waiting.time_waited(now));
        assert_eq!(waited, [None, Some(60), None]);

        let ends = [
            (Polled::Byte(0), false),
            (Polled::Ended, false),
            (Polled::Nothing, true),
        ];
        for (polled, is_held) in ends {
            let mut lookout = waiting;
            lookout.note(poll, polled, is_held, 200);
            assert_eq!(lookout.time_waited(200), None);
            lookout.note(poll, Polled::Nothing, false, 250);
            assert_eq!(lookout.time_waited(260), Some(10));
        }
    }
}
