//! The record of a run, from which any moment of it can be had again.
//!
//! Nothing from outside reaches the machine unlogged: the [`Journal`] holds what the host answered,
//! and the edits hold what the user changed. So a moment is a checkpoint before it and a replay.
//! Moments are named by the cycle at which a step begins, and include the edits made at it.

mod auditor;
mod journal;
mod player;
mod scout;

pub(crate) use auditor::Auditor;
pub(crate) use journal::{Chunk, Cursor, Journal, Outside};
pub(crate) use player::{Hit, Marks, Player};
pub(crate) use scout::{Probe, Scout, Search};

use crate::view::Extent;
use sim_core::{Address, Core, Limits, Line, Snapshot, System};
use std::ops::Range;

/// The most cycles in one slice of a run: a few milliseconds on the slowest engine.
pub(crate) const SLICE_CYCLES: u64 = 1 << 20;

/// A checkpoint reads all of memory, so the cycles between two grow with it.
const INTERVAL_PER_CELL: u64 = 32;
const SHORTEST_INTERVAL: u64 = 1 << 22;

/// A replay pauses for each edit, so a checkpoint also comes after this many.
const EDITS_PER_INTERVAL: usize = 256;

/// How many checkpoints on each side of the present are the last to be thinned.
const NEAR_CHECKPOINTS: usize = 8;

/// A change that the user made.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Register(usize, u32),
    Memory(Address, Vec<u32>),
    /// The line, its level, and the cycle from which it has it.
    Line(Line, bool, u64),
}

impl Edit {
    pub fn apply(&self, system: &mut System) {
        match *self {
            Self::Register(index, value) => system.set_register(index, value),
            Self::Memory(start, ref cells) => {
                for (&value, address) in cells.iter().zip(start..) {
                    system.poke(address, value);
                }
            }
            Self::Line(line, asserted, cycle) => system.drive(line, asserted, cycle),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Checkpoint {
    snapshot: Snapshot,
    cursor: Cursor,
}

impl Checkpoint {
    fn of(player: &Player, earlier: Option<&Self>) -> Self {
        Self {
            snapshot: player.system.snapshot(earlier.map(|it| &it.snapshot)),
            cursor: player.cursor,
        }
    }

    fn cycle(&self) -> u64 {
        self.snapshot.core().cycles
    }

    fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        self.snapshot.bytes_beyond(other.map(|it| &it.snapshot))
    }
}

/// Whether a run to `limits` stops at `core`, or later.
fn leads_to(core: &Core, limits: Limits) -> bool {
    core.cycles <= limits.cycles && core.instructions < limits.instructions
}

pub(crate) struct History {
    pub journal: Journal,
    /// In order of time. The first is the start, and is never dropped.
    checkpoints: Vec<Checkpoint>,
    edits: Vec<(u64, Edit)>,
    /// The furthest cycle reached.
    end: u64,
    /// The earliest cycle from which it has been replaced since the auditor last looked.
    cut: Option<u64>,
    interval: u64,
    /// What the checkpoints take.
    bytes: usize,
    budget: usize,
}

impl History {
    /// A history that starts where `player` is.
    pub fn new(player: &Player, journal: Journal, budget: usize) -> Self {
        let start = Checkpoint::of(player, None);
        let cells = u64::from(player.system.memory().shape().cells);
        Self {
            journal,
            edits: Vec::new(),
            end: start.cycle(),
            cut: Some(0),
            interval: SHORTEST_INTERVAL.max(cells * INTERVAL_PER_CELL),
            bytes: start.bytes_beyond(None),
            checkpoints: vec![start],
            budget,
        }
    }

    pub fn first_checkpoint(&self) -> &Checkpoint {
        &self.checkpoints[0]
    }

    /// Forgets everything, and puts `player` at a new start, which had no input or output.
    pub fn restart(&mut self, player: &mut Player, start: &Checkpoint, journal: Journal) {
        player.restore(start);
        self.journal = journal;
        self.edits.clear();
        self.end = start.cycle();
        self.cut = Some(0);
        self.checkpoints = vec![start.clone()];
        self.count_bytes();
    }

    pub fn start(&self) -> &Core {
        self.checkpoints[0].snapshot.core()
    }

    pub fn extent(&self) -> Extent {
        Extent {
            first_cycle: self.start().cycles,
            last_cycle: self.end,
            snapshots: self.checkpoints.len(),
            bytes: self.bytes + self.journal.bytes(),
            budget: self.budget,
        }
    }

    /// Makes `edits` where `player` is, in place of all that came after.
    pub fn edit(&mut self, player: &mut Player, edits: Vec<Edit>) {
        let now = player.system.cycles();
        self.discard_future(player);
        if edits.is_empty() {
            return;
        }
        for edit in edits {
            edit.apply(&mut player.system);
            self.edits.push((now, edit));
        }
        if let Some(last) = self.checkpoints.last().filter(|it| it.cycle() == now) {
            let (index, edited) = (
                self.checkpoints.len() - 1,
                Checkpoint::of(player, Some(last)),
            );
            self.splice(index..index + 1, Some(edited));
        }
    }

    pub fn discard_future(&mut self, player: &Player) {
        let now = player.system.cycles();
        self.journal.truncate(&player.cursor, now);
        if now < self.end {
            self.end = now;
            self.cut = Some(self.cut.map_or(now, |cut| cut.min(now)));
            self.edits.truncate(self.edits_through(now));
            let kept = self.checkpoints.partition_point(|it| it.cycle() <= now);
            self.splice(kept..self.checkpoints.len(), None);
        }
    }

    /// The cycle of the last edit, up to `cycle`, of any of these cells.
    pub fn last_edit_of(&self, cells: impl Fn(Address) -> bool, cycle: u64) -> Option<u64> {
        let mut edits = self.edits[..self.edits_through(cycle)].iter();
        let last = edits.rfind(|(_, edit)| match edit {
            Edit::Memory(start, values) => (*start..).take(values.len()).any(&cells),
            _ => false,
        });
        last.map(|&(cycle, _)| cycle)
    }

    fn edits_through(&self, cycle: u64) -> usize {
        self.edits.partition_point(|&(at, _)| at <= cycle)
    }

    /// The index of the last checkpoint from which a run gets to `limits`.
    fn index_for(&self, limits: Limits) -> usize {
        let leads_there = |it: &Checkpoint| leads_to(it.snapshot.core(), limits);
        self.checkpoints.partition_point(leads_there).max(1) - 1
    }

    fn checkpoint_for(&self, limits: Limits) -> &Checkpoint {
        &self.checkpoints[self.index_for(limits)]
    }

    /// Notes that `player` has run to where it is.
    fn extend_to(&mut self, player: &Player) {
        let now = player.system.cycles();
        self.end = self.end.max(now);
        let index = self.index_for(Limits::cycles(now));
        let earlier = &self.checkpoints[index];
        let edits = self.edits_through(now) - self.edits_through(earlier.cycle());
        if now - earlier.cycle() >= self.interval || edits >= EDITS_PER_INTERVAL {
            let checkpoint = Checkpoint::of(player, Some(earlier));
            self.splice(index + 1..index + 1, Some(checkpoint));
            if self.extent().bytes > self.budget {
                self.thin(now);
            }
        }
    }

    /// Spaces the checkpoints out evenly until a quarter of the budget is free.
    fn thin(&mut self, now: u64) {
        let (mut spacing, mut near) = (self.interval, NEAR_CHECKPOINTS);
        while self.extent().bytes > self.budget / 4 * 3 && self.checkpoints.len() > 1 {
            spacing = spacing.saturating_add(spacing / 2);
            if spacing > self.end {
                near /= 2;
            }
            let reach = near as u64 * self.interval;
            let mut last_kept = None;
            self.checkpoints.retain(|checkpoint| {
                let cycle = checkpoint.cycle();
                let is_spaced = last_kept.is_none_or(|last| cycle - last >= spacing);
                last_kept = if is_spaced { Some(cycle) } else { last_kept };
                is_spaced || cycle.abs_diff(now) < reach
            });
            self.count_bytes();
        }
    }

    /// Replaces some checkpoints. The one after them is counted again, as it shares other pages
    /// now.
    fn splice(&mut self, old: Range<usize>, new: Option<Checkpoint>) {
        let (start, count) = (old.start, usize::from(new.is_some()));
        self.bytes -= self.bytes_of(start..old.end + 1);
        self.checkpoints.splice(old, new);
        self.bytes += self.bytes_of(start..start + count + 1);
    }

    fn count_bytes(&mut self) {
        self.bytes = self.bytes_of(0..self.checkpoints.len());
    }

    /// What those of these checkpoints that exist take, each beyond the one before it.
    fn bytes_of(&self, indices: Range<usize>) -> usize {
        let own = |index: usize| {
            let earlier = self.checkpoints.get(index.wrapping_sub(1));
            Some(self.checkpoints.get(index)?.bytes_beyond(earlier))
        };
        indices.filter_map(own).sum()
    }
}
