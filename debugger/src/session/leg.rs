//! The one loop that runs the player: a slice at a time, until something ends the leg.

use super::gathering::Gathering;
use super::{Activity, Monitor, Scene, Session, Unattended};
use crate::history::{Marks, Outside};
use crate::view::Reason;
use crate::{Pacer, Result};
use sim_core::{Fault, Limits, Observer, Step, Stop};
use std::ops::ControlFlow;
use std::rc::Rc;

/// One part of a move. It ends with [`Reason::Step`] at its limits, its goal or its judge's word.
pub(super) struct Leg<'a> {
    pub limits: Limits,
    pub goal: Marks,
    /// Sees each step, and tells whether the leg ends there.
    pub judge: Option<&'a mut dyn FnMut(&Step) -> bool>,
    pub heeds_breakpoints: bool,
    pub heeds_findings: bool,
}

impl Leg<'_> {
    pub fn to(limits: Limits) -> Self {
        Self {
            limits,
            goal: Marks::default(),
            judge: None,
            heeds_breakpoints: true,
            heeds_findings: true,
        }
    }

    pub fn quietly_to(limits: Limits) -> Self {
        Self {
            heeds_breakpoints: false,
            heeds_findings: false,
            ..Self::to(limits)
        }
    }
}

/// How one run of the player went.
struct Slice {
    /// The cycle at which it began.
    start: u64,
    stop: Stop,
    is_judged_over: bool,
}

impl Session {
    pub(super) fn advance(&mut self, mut leg: Leg, monitor: &mut dyn Monitor) -> Result<Reason> {
        self.scene = Scene::default();
        let marks = self.marks_of(&leg);
        let (mut pacer, mut gatherings) = (None, Vec::new());
        self.player.arm(&marks);
        loop {
            if leg.limits == Limits::NONE && !self.bide(&mut pacer, monitor)? {
                return Ok(Reason::Input);
            }
            let length = match gatherings.is_empty() {
                true => pacer.as_ref().map_or(u64::MAX, Pacer::slice),
                false => 1,
            };
            let mut slice = self.run_slice(&mut leg, length, monitor);
            // The judge has seen the instruction that wanted input, so it does not see it again.
            while slice.stop == Stop::AwaitingInput {
                self.undo_step()?;
                if !self.await_input(monitor)? {
                    return Ok(Reason::Input);
                }
                self.player.arm(&marks);
                let one_step = Limits::cycles(self.system().cycles() + 1);
                slice.stop = self.record(one_step, monitor, None);
            }
            if let Some(reason) = self.reason_to_end(&leg, &slice, &mut gatherings, monitor)? {
                return Ok(reason);
            }
            self.pulse(monitor, Activity::Running)?;
        }
    }

    fn marks_of(&self, leg: &Leg) -> Rc<Marks> {
        let mut marks = match leg.heeds_breakpoints {
            true => self.breakpoints.marks(),
            false => Rc::default(),
        };
        if leg.goal != Marks::default() {
            Rc::make_mut(&mut marks).add(&leg.goal);
        }
        marks
    }

    /// Runs for at most about `length` cycles, within the leg's limits and the session's.
    fn run_slice(&mut self, leg: &mut Leg, length: u64, monitor: &dyn Monitor) -> Slice {
        let (start, outer) = (self.system().cycles(), self.settings.limits);
        let end = start.saturating_add(length);
        let limits = Limits {
            cycles: leg.limits.cycles.min(outer.cycles).min(end),
            instructions: leg.limits.instructions.min(outer.instructions),
        };
        let mut is_judged_over = false;
        let mut observer = leg.judge.as_mut().map(|judge| {
            |step: &Step| {
                is_judged_over = judge(step);
                match is_judged_over {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            }
        });
        let stop = self.record(limits, monitor, observer.as_mut().map(|it| it as _));
        Slice {
            start,
            stop,
            is_judged_over,
        }
    }

    fn record(
        &mut self,
        limits: Limits,
        monitor: &dyn Monitor,
        observer: Option<&mut dyn Observer>,
    ) -> Stop {
        let outside = Outside {
            host: &mut *self.settings.host,
            gives_input: self.settings.reads_host_input,
            is_attended: monitor.is_attended(),
        };
        (self.player).record(&mut self.history, outside, limits, observer)
    }

    /// Where several reasons hold after a slice, the first that is asked for here is given.
    fn reason_to_end(
        &mut self,
        leg: &Leg,
        slice: &Slice,
        gatherings: &mut Vec<Gathering>,
        monitor: &mut dyn Monitor,
    ) -> Result<Option<Reason>> {
        if leg.heeds_findings && self.returns_to_finding(slice.start)? {
            let fault = Fault::Finding;
            return Ok(Some(Reason::Fault { fault }));
        }
        let has_moved = self.system().cycles() > slice.start;
        let has_arrived = slice.is_judged_over
            || self.system().has_reached(leg.limits)
            || (has_moved && leg.goal.are_hit(&self.player));
        let is_at_limit = self.system().has_reached(self.settings.limits);
        let has_ended = matches!(slice.stop, Stop::Exit(_) | Stop::Fault(_) | Stop::Stuck);
        let is_last = has_arrived || has_ended || is_at_limit;

        let mut reason = None;
        if leg.heeds_breakpoints && (has_moved || !gatherings.is_empty()) {
            reason = self.gather(gatherings, is_last, monitor)?;
        }
        reason = reason.or_else(|| self.machines_reason(leg, slice.stop, has_moved));
        if reason.is_none() && leg.heeds_breakpoints && has_moved {
            reason = self.triggered(monitor)?;
        }
        Ok(reason
            .or(has_arrived.then_some(Reason::Step))
            .or(is_at_limit.then_some(Reason::Limit)))
    }

    /// Why the machine itself can go no further.
    fn machines_reason(&self, leg: &Leg, stop: Stop, has_moved: bool) -> Option<Reason> {
        let is_in_past = || self.system().cycles() < self.extent().last_cycle;
        match stop {
            Stop::Exit(r0) => Some(Reason::Exit { r0 }),
            // A device's fault is behind a run that has come through it before.
            Stop::Fault(_) if !leg.heeds_breakpoints && has_moved && is_in_past() => None,
            Stop::Fault(fault) => Some(Reason::Fault { fault }),
            Stop::Stuck => Some(Reason::Stuck),
            Stop::InputEnded if leg.heeds_breakpoints && !self.system().may_interrupt() => {
                Some(Reason::Input)
            }
            _ => None,
        }
    }

    /// If the checker finds an error since cycle `start`, goes back to just before it.
    fn returns_to_finding(&mut self, start: u64) -> Result<bool> {
        // A move that starts at a finding passes it.
        let fault = Fault::Finding;
        let is_told = self.reason == Reason::Fault { fault } && self.finding_cycle == start;
        let cycles = start + u64::from(is_told)..self.system().cycles();
        let auditor = self.auditor.as_mut();
        let finding = auditor.and_then(|it| it.first_finding(&mut self.history, cycles));
        let Some(finding) = finding.cloned() else {
            return Ok(false);
        };
        self.go_to(Limits::cycles(finding.cycle), &mut Unattended)?;
        (self.finding_cycle, self.note) = (finding.cycle, Some(finding.message));
        Ok(true)
    }
}
