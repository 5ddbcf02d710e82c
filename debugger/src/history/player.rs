//! A machine at some moment of a history.

use super::journal::{Recording, Replay};
use super::{Checkpoint, Cursor, Edit, History, Outside, SLICE_CYCLES, leads_to};
use sim_core::{
    Access, Address, BusCycle, Host, Limits, Next, Observer, Step, Stop, System, Watch, WatchHit,
};
use std::ops::{ControlFlow, RangeInclusive};
use std::rc::Rc;

/// What makes a run pause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub breakpoints: Vec<Address>,
    pub watches: Vec<(RangeInclusive<Address>, Watch)>,
    /// These need the per-cycle engine.
    pub dummy_watches: Vec<(RangeInclusive<Address>, Watch)>,
    /// A write to one of these cells is seen only if it changes one of these bits.
    pub fields: Vec<(Address, u32)>,
}

impl Marks {
    pub fn add(&mut self, other: &Self) {
        self.breakpoints.extend(&other.breakpoints);
        self.watches.extend_from_slice(&other.watches);
        self.dummy_watches.extend_from_slice(&other.dummy_watches);
    }

    /// Whether the last run of `player` ended on one of these.
    pub fn are_hit(&self, player: &Player) -> bool {
        let system = &player.system;
        (system.at_breakpoint() && self.breakpoints.contains(&system.pc()))
            || player.hits().any(|hit| self.see(hit))
    }

    pub fn see(&self, Hit { access, is_dummy }: Hit) -> bool {
        let (watches, blind) = match (is_dummy, access.new) {
            (true, Some(_)) => (&self.dummy_watches, Watch::Reads),
            (true, None) => (&self.dummy_watches, Watch::Writes),
            (false, Some(_)) => (&self.watches, Watch::Reads),
            (false, None) => (&self.watches, Watch::Writes),
        };
        let is_missed = |&(at, bits): &(Address, u32)| {
            at == access.address && access.new.is_some_and(|new| (new ^ access.old) & bits == 0)
        };
        let mut watches = watches.iter();
        watches.any(|(range, watch)| *watch != blind && range.contains(&access.address))
            && !self.fields.iter().any(is_missed)
    }

    fn set(&self, system: &mut System, on: bool) {
        for &address in &self.breakpoints {
            system.set_breakpoint(address, on);
        }
        for (range, watch) in &self.watches {
            system.set_watch(range.clone(), *watch, on);
        }
    }

    fn dummy_hits(&self, step: &Step) -> impl Iterator<Item = Hit> {
        let cycles = step.bus.iter().zip(step.before.cycles..);
        let dummies = cycles.filter_map(|(&bus, cycle)| {
            let (address, old, new) = match bus {
                BusCycle::Read {
                    address,
                    value,
                    access: Access::Dummy,
                } => (address, value, None),
                BusCycle::Write {
                    address,
                    value,
                    access: Access::Dummy,
                } => (address, value, Some(value)),
                _ => return None,
            };
            let access = WatchHit {
                cycle,
                address,
                old,
                new,
            };
            Some(Hit {
                access,
                is_dummy: true,
            })
        });
        dummies.filter(|&hit| self.see(hit))
    }
}

/// An access to a watched cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub access: WatchHit,
    pub is_dummy: bool,
}

pub(crate) struct Player {
    pub system: System,
    pub cursor: Cursor,
    marks: Rc<Marks>,
    dummy_hits: Vec<Hit>,
    /// Whether its state is no moment of the history, so that it must start from a checkpoint.
    pub(super) is_astray: bool,
}

impl Player {
    pub fn new(system: System) -> Self {
        Self {
            system,
            cursor: Cursor::default(),
            marks: Rc::default(),
            dummy_hits: Vec::new(),
            is_astray: false,
        }
    }

    /// It takes no time to arm the same `Rc` again.
    pub fn arm(&mut self, marks: &Rc<Marks>) {
        if self.marks != *marks {
            self.marks.set(&mut self.system, false);
            marks.set(&mut self.system, true);
        }
        self.marks = marks.clone();
    }

    /// The watched accesses of the step with which the last run ended.
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        let is_dummy = false;
        let real = self.system.watch_hits().iter();
        let real = real.map(move |&access| Hit { access, is_dummy });
        self.dummy_hits.iter().copied().chain(real)
    }

    /// Whether the last run ended on one of the marks that it is armed with.
    pub fn is_at_mark(&self) -> bool {
        self.system.at_breakpoint() || self.hits().next().is_some()
    }

    /// Goes to the last checkpoint on the way to `limits`, unless it is nearer to them already.
    pub fn head_for(&mut self, history: &History, limits: Limits) {
        self.head_from(history.checkpoint_for(limits), limits);
    }

    pub(super) fn head_from(&mut self, checkpoint: &Checkpoint, limits: Limits) {
        let core = self.system.core();
        if self.is_astray || core.cycles < checkpoint.cycle() || !leads_to(core, limits) {
            self.restore(checkpoint);
        }
    }

    pub(super) fn restore(&mut self, checkpoint: &Checkpoint) {
        self.system.restore(&checkpoint.snapshot);
        self.cursor = checkpoint.cursor;
        self.dummy_hits.clear();
        self.is_astray = false;
    }

    /// Runs a slice of the history again. [`Stop::Limit`] may come before `limits`.
    pub(super) fn replay(
        &mut self,
        history: &History,
        limits: Limits,
        observer: Option<&mut dyn Observer>,
    ) -> Stop {
        let mut cursor = self.cursor;
        let mut host = Replay {
            journal: &history.journal,
            cursor: &mut cursor,
        };
        let stop = self.run(&history.edits, &mut host, limits, observer);
        self.cursor = cursor;
        stop
    }

    /// The same, but at the history's end it goes on and adds to it.
    pub fn record(
        &mut self,
        history: &mut History,
        outside: Outside,
        limits: Limits,
        observer: Option<&mut dyn Observer>,
    ) -> Stop {
        let mut cursor = self.cursor;
        let mut host = Recording {
            journal: &mut history.journal,
            cursor: &mut cursor,
            outside,
        };
        let stop = self.run(&history.edits, &mut host, limits, observer);
        self.cursor = cursor;
        if !self.is_astray {
            history.extend_to(self);
        }
        stop
    }

    fn run(
        &mut self,
        edits: &[(u64, Edit)],
        host: &mut dyn Host,
        limits: Limits,
        mut observer: Option<&mut dyn Observer>,
    ) -> Stop {
        let start = self.system.cycles();
        let edits = &edits[edits.partition_point(|&(cycle, _)| cycle <= start)..];
        let next_edit = edits.first().map_or(u64::MAX, |&(cycle, _)| cycle);
        let cycles = limits.cycles.min(next_edit).min(start + SLICE_CYCLES);
        let limits = Limits { cycles, ..limits };

        self.dummy_hits.clear();
        let mut stop = match (&mut observer, self.marks.dummy_watches.is_empty()) {
            (None, true) => self.system.run(limits, host),
            (Some(observer), true) => self.system.run_observed(limits, host, *observer),
            (observer, false) => self.system.run_observed(limits, host, &mut |step: &Step| {
                self.dummy_hits.extend(self.marks.dummy_hits(step));
                if let Some(observer) = observer {
                    observer.observe(step)?;
                }
                match self.dummy_hits.is_empty() {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                }
            }),
        };
        self.is_astray = stop == Stop::AwaitingInput;

        let now = self.system.cycles();
        for (_, edit) in edits.iter().take_while(|&&(cycle, _)| cycle == now) {
            edit.apply(&mut self.system);
            if matches!(stop, Stop::Exit(_)) && self.system.core().next == Next::Instruction {
                stop = Stop::Limit;
            }
        }
        stop
    }
}
