//! Questions about the past, answered by replaying it on a second machine.

use super::{Checkpoint, History, Marks, Player, leads_to};
use crate::Result;
use sim_core::{Address, Core, Limits, Observer, Step, StepKind, System, Watch};
use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};
use std::rc::Rc;

/// A long replay leaves a bookmark this far before its goal, as the next goal is often near.
const BOOKMARK_LEAD: u64 = 1 << 18;
/// A search backwards starts with a window this long, and widens it to a few checkpoints.
const FIRST_WINDOW: u64 = 1 << 12;
const WIDEST_WINDOW_IN_INTERVALS: u64 = 8;
const MANY_FINDS: u32 = 64;
const MOST_MEMOS: usize = 1 << 12;

/// An event whose last time is often asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Probe {
    Write(Vec<RangeInclusive<Address>>),
    Arrival(Address),
}

/// When a probe was last hit, as of every cycle from then `through` this one.
#[derive(Clone, Copy)]
struct Memo {
    last: Option<u64>,
    through: u64,
}

pub(crate) struct Scout {
    player: Player,
    bookmark: Option<Checkpoint>,
    memos: HashMap<Probe, Memo>,
}

impl Scout {
    pub fn new(system: System) -> Self {
        let mut scout = Self {
            player: Player::new(system),
            bookmark: None,
            memos: HashMap::new(),
        };
        scout.forget_from(0);
        scout
    }

    /// Forgets what it knows of `cycle` and later, which an edit has changed.
    pub fn forget_from(&mut self, cycle: u64) {
        self.player.is_astray = true;
        self.bookmark.take_if(|bookmark| bookmark.cycle() >= cycle);
        self.memos.retain(|_, memo| {
            memo.through = memo.through.min(cycle.saturating_sub(1));
            memo.last.unwrap_or(0) < cycle
        });
    }

    /// Shows what `player` will do next, even past the history's end, and with no effect.
    pub fn preview(&mut self, history: &History, player: &Player, observer: &mut dyn Observer) {
        let now = player.system.cycles();
        let earlier = history.checkpoint_for(Limits::cycles(now));
        self.player.restore(&Checkpoint::of(player, Some(earlier)));
        (self.player).replay(history, Limits::cycles(now + 1), Some(observer));
        self.player.is_astray = true;
    }
}

/// The scout at work. No cycle that it is given may lie past the history's end.
pub(crate) struct Search<'a> {
    pub scout: &'a mut Scout,
    pub history: &'a History,
    /// Told the cycle after each slice. It may end the search.
    pub pulse: &'a mut dyn FnMut(u64) -> Result<()>,
}

impl Search<'_> {
    pub fn system(&self) -> &System {
        &self.scout.player.system
    }

    pub fn first_cycle(&self) -> u64 {
        self.history.start().cycles
    }

    pub fn last_cycle(&self) -> u64 {
        self.history.end
    }

    /// Goes to the first moment at or after `cycle`.
    pub fn go_to(&mut self, cycle: u64) -> Result<()> {
        let limits = Limits::cycles(cycle);
        let checkpoint = self.history.checkpoint_for(limits);
        let Scout {
            player, bookmark, ..
        } = &mut *self.scout;
        let is_nearer = |it: &&Checkpoint| {
            it.cycle() > checkpoint.cycle() && leads_to(it.snapshot.core(), limits)
        };
        player.head_from(
            bookmark.as_ref().filter(is_nearer).unwrap_or(checkpoint),
            limits,
        );

        if self.system().cycles() + 2 * BOOKMARK_LEAD < cycle {
            self.replay(cycle - BOOKMARK_LEAD, &Marks::default(), None, |_| true)?;
            self.scout.bookmark = Some(Checkpoint::of(&self.scout.player, Some(checkpoint)));
        }
        self.replay(cycle, &Marks::default(), None, |_| true)
    }

    /// Goes to a moment about `lead` cycles before `cycle`, or else to the start, and gives it.
    pub fn approach(&mut self, cycle: u64, mut lead: u64) -> Result<u64> {
        loop {
            self.go_to(cycle.saturating_sub(lead))?;
            let now = self.system().cycles();
            if now < cycle || now == self.first_cycle() {
                return Ok(now);
            }
            lead *= 16;
        }
    }

    /// Goes on to the first moment at or after `cycle`, showing each step.
    pub fn observe(&mut self, cycle: u64, mut see: impl FnMut(&Step)) -> Result<()> {
        let mut observer = |step: &Step| {
            see(step);
            ControlFlow::Continue(())
        };
        self.show(cycle, &mut observer)
    }

    /// The same, for any observer.
    pub fn show(&mut self, cycle: u64, observer: &mut dyn Observer) -> Result<()> {
        self.replay(cycle, &Marks::default(), Some(observer), |_| true)
    }

    /// The step that ends at `cycle`, and the CPU before it. A hook is part of the step that
    /// reached it.
    pub fn step_before(&mut self, cycle: u64) -> Result<(StepKind, Core)> {
        let mut last = (StepKind::Reset, self.history.start().clone());
        self.approach(cycle, 64)?;
        self.observe(cycle, |step| {
            if step.kind != StepKind::Hook {
                last = (step.kind, step.before.clone());
            }
        })?;
        Ok(last)
    }

    /// The last moment after `after` and up to `through` at which a run pauses for `marks` and
    /// `judge` finds something.
    pub fn find_last<T>(
        &mut self,
        (after, mut through): (u64, u64),
        marks: &Marks,
        mut judge: impl FnMut(&Player) -> Option<T>,
    ) -> Result<Option<(u64, T)>> {
        let after = after.max(self.first_cycle());
        let mut window = FIRST_WINDOW;
        while through > after {
            let mut start = through.saturating_sub(window);
            if window > BOOKMARK_LEAD {
                start = self.history.checkpoint_for(Limits::cycles(start)).cycle();
            }
            let start = self.approach(through, through - start.max(after))?;
            let found = self.last_between((after, through), marks, &mut judge)?;
            if found.is_some() {
                return Ok(found);
            }
            through = start;
            window = (window * 16).min(WIDEST_WINDOW_IN_INTERVALS * self.history.interval);
        }
        Ok(None)
    }

    /// The same, from where the scout is. Each pause is slow, so where finds are many it tries the
    /// later half of what is left first.
    fn last_between<T>(
        &mut self,
        (after, through): (u64, u64),
        marks: &Marks,
        judge: &mut dyn FnMut(&Player) -> Option<T>,
    ) -> Result<Option<(u64, T)>> {
        let (mut found, mut count) = (None, 0);
        self.replay(through, marks, None, |player| {
            let now = player.system.cycles();
            if now > after
                && player.is_at_mark()
                && let Some(it) = judge(player)
            {
                (found, count) = (Some((now, it)), count + 1);
            }
            count < MANY_FINDS || through.saturating_sub(now) < FIRST_WINDOW
        })?;
        let now = self.system().cycles();
        if count < MANY_FINDS || now >= through {
            return Ok(found);
        }
        let middle = self.approach(through, (through - now) / 2)?;
        if middle > now
            && let Some(later) = self.last_between((middle, through), marks, judge)?
        {
            return Ok(Some(later));
        }
        self.go_to(now)?;
        let end = if middle > now { middle } else { through };
        Ok(self.last_between((now, end), marks, judge)?.or(found))
    }

    /// The last moment up to `through` that came straight after the event.
    pub fn last_time(&mut self, probe: Probe, through: u64) -> Result<Option<u64>> {
        let known = self.scout.memos.get(&probe).copied();
        let known = known.filter(|memo| memo.last.is_none_or(|last| last <= through));
        let after = known.map_or(0, |memo| memo.through);
        let mut marks = Marks::default();
        match &probe {
            Probe::Write(ranges) => {
                marks.watches = ranges
                    .iter()
                    .map(|it| (it.clone(), Watch::Writes))
                    .collect();
            }
            Probe::Arrival(address) => marks.breakpoints.push(*address),
        }
        let found = self.find_last((after, through), &marks, |_| Some(()))?;
        let last = found.map(|(cycle, ())| cycle);
        let last = last.or(known.and_then(|memo| memo.last));
        if self.scout.memos.len() >= MOST_MEMOS {
            self.scout.memos.clear();
        }
        let through = through.max(after);
        self.scout.memos.insert(probe, Memo { last, through });
        Ok(last)
    }

    /// Goes on to `cycle`, asking `goes_on` after each slice.
    fn replay(
        &mut self,
        cycle: u64,
        marks: &Marks,
        mut observer: Option<&mut dyn Observer>,
        mut goes_on: impl FnMut(&Player) -> bool,
    ) -> Result<()> {
        let (player, marks) = (&mut self.scout.player, Rc::new(marks.clone()));
        while player.system.cycles() < cycle {
            let before = player.system.cycles();
            let observer = observer.as_deref_mut().map(|it| it as _);
            player.arm(&marks);
            player.replay(self.history, Limits::cycles(cycle), observer);
            if player.system.cycles() == before || !goes_on(player) {
                break;
            }
            (self.pulse)(player.system.cycles())?;
        }
        Ok(())
    }
}
