//! The user's breakpoints and watchpoints.

use crate::command::{Location, Range, Trigger};
use crate::error::refuse;
use crate::expression::Scope;
use crate::history::{Hit, Marks, Player};
use crate::range_index::RangeIndex;
use crate::{Call, Result};
use rustc_hash::FxHashMap;
use sim_core::{Address, DebugInfo, Watch};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What the user asked to stop at. After a reload it is looked up again.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Code(Location),
    Data {
        range: Range,
        watch: Watch,
        sees_dummies: bool,
    },
}

pub(crate) struct Breakpoint {
    pub subject: Subject,
    pub trigger: Trigger,
    pub marks: Marks,
    /// For a local variable, the call that it lives in. Its cells mean something else outside.
    pub owner: Option<Call>,
    /// A cycle by which that call is known to have returned.
    pub ended_by: u64,
    /// For each watched cell that is part of a number, pointer or string, all the cells of that.
    pub wide_values: FxHashMap<Address, Rc<[Address]>>,
    pub tally: Tally,
    pub is_enabled: bool,
}

/// How often a breakpoint was hit. A replay does not count a hit again.
#[derive(Default)]
pub(crate) struct Tally {
    pub hits: u64,
    /// The cycle of the last.
    last: u64,
    /// The cycle of the one from which on it stops the run.
    armed: Option<u64>,
}

impl Breakpoint {
    fn hits_of(&self, player: &Player) -> Vec<Hit> {
        let mut hits: Vec<_> = player.hits().filter(|&it| self.marks.see(it)).collect();
        hits.sort_by_key(|hit| hit.access.cycle);
        hits
    }

    pub fn may_be_in_scope(&self, cycle: u64) -> bool {
        self.owner
            .is_none_or(|call| (call.cycle + 1..self.ended_by).contains(&cycle))
    }
}

/// A breakpoint that a run has come to, with its condition true.
pub(crate) struct Arrival {
    pub number: u32,
    /// Empty but for a watchpoint.
    pub hits: Vec<Hit>,
    /// Why the condition has no value, in which case it counts as true.
    pub trouble: Option<String>,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    by_number: BTreeMap<u32, Breakpoint>,
    /// The numbers again, so that a pause looks only at those that it may be for.
    by_address: BTreeSet<(Address, u32)>,
    by_cell: RangeIndex,
    /// Those of all that are enabled, collected when a move first needs them.
    marks: OnceCell<Rc<Marks>>,
    last_number: u32,
}

impl Breakpoints {
    pub fn add(&mut self, breakpoint: Breakpoint) -> u32 {
        self.last_number += 1;
        self.insert(self.last_number, breakpoint);
        self.last_number
    }

    /// Also puts back one that was removed.
    pub fn insert(&mut self, number: u32, breakpoint: Breakpoint) {
        let addresses = breakpoint.marks.breakpoints.iter();
        self.by_address.extend(addresses.map(|&at| (at, number)));
        for (range, _) in &breakpoint.marks.watches {
            self.by_cell.insert(range, number);
        }
        self.by_number.insert(number, breakpoint);
        self.marks.take();
    }

    pub fn remove(&mut self, number: u32) -> Option<Breakpoint> {
        let breakpoint = self.by_number.remove(&number)?;
        for &address in &breakpoint.marks.breakpoints {
            self.by_address.remove(&(address, number));
        }
        for (range, _) in &breakpoint.marks.watches {
            self.by_cell.remove(range, number);
        }
        self.marks.take();
        Some(breakpoint)
    }

    pub fn enable(&mut self, number: u32, is_enabled: bool) {
        let breakpoint = self.by_number.entry(number);
        breakpoint.and_modify(|it| it.is_enabled = is_enabled);
        self.marks.take();
    }

    /// Notes that the call that a watched local lives in has returned by `cycle`.
    pub fn end_scope(&mut self, number: u32, cycle: u64) {
        let breakpoint = self.by_number.entry(number);
        breakpoint.and_modify(|it| it.ended_by = cycle);
    }

    pub fn by_number(&self) -> &BTreeMap<u32, Breakpoint> {
        &self.by_number
    }

    /// These numbers, which must all exist; or all, for none.
    pub fn choose(&self, numbers: &[u32]) -> Result<Vec<u32>> {
        if let Some(wrong) = numbers.iter().find(|it| !self.by_number.contains_key(it)) {
            refuse!("there is no breakpoint {wrong}\n  help: `breakpoints` lists them");
        }
        Ok(match numbers {
            [] => self.by_number.keys().copied().collect(),
            _ => numbers.to_vec(),
        })
    }

    pub fn marks(&self) -> Rc<Marks> {
        let collect = || {
            let mut marks = Marks::default();
            let enabled = self.by_number.values().filter(|it| it.is_enabled);
            enabled.for_each(|it| marks.add(&it.marks));
            Rc::new(marks)
        };
        self.marks.get_or_init(collect).clone()
    }

    /// Those that the last run of `player` ended on, whatever their conditions, with their
    /// accesses.
    pub fn reached(&self, player: &Player) -> Vec<(u32, Vec<Hit>)> {
        self.hit_by(player)
            .map(|(number, it)| (number, it.hits_of(player)))
            .collect()
    }

    /// Those of them whose conditions hold, watchpoints first.
    pub fn arrivals(&self, player: &Player, debug: &DebugInfo) -> Vec<Arrival> {
        let arrivals = self.hit_by(player).filter_map(|(number, breakpoint)| {
            let scope = Scope::new(&player.system, debug);
            let condition = breakpoint.trigger.condition.as_ref();
            let trouble = match condition.map_or(Ok(true), |it| scope.is_true(&it.root)) {
                Ok(false) => return None,
                Ok(true) => None,
                Err(error) => Some(format!("its condition has no value here: {error}")),
            };
            Some(Arrival {
                number,
                hits: breakpoint.hits_of(player),
                trouble,
            })
        });
        let mut arrivals: Vec<_> = arrivals.collect();
        arrivals.sort_by_key(|it| it.hits.is_empty());
        arrivals
    }

    /// Counts a hit, and tells whether it stops the run.
    pub fn count_hit(&mut self, number: u32, cycle: u64) -> bool {
        self.by_number.get_mut(&number).is_some_and(|breakpoint| {
            let (tally, wanted) = (&mut breakpoint.tally, breakpoint.trigger.from_hit);
            if cycle > tally.last {
                (tally.hits, tally.last) = (tally.hits + 1, cycle);
                tally.armed = tally.armed.or((tally.hits >= wanted).then_some(cycle));
            }
            wanted <= 1 || tally.armed.is_some_and(|it| it <= cycle)
        })
    }

    /// Forgets what an edit at `cycle` may have changed.
    pub fn forget_from(&mut self, cycle: u64) {
        for breakpoint in self.by_number.values_mut() {
            if breakpoint.ended_by > cycle {
                breakpoint.ended_by = u64::MAX;
            }
            let tally = &mut breakpoint.tally;
            if tally.last > cycle && tally.armed.is_none_or(|it| it > cycle) {
                *tally = Tally::default();
            }
            tally.last = tally.last.min(cycle);
        }
    }

    pub fn delete_if_once(&mut self, number: u32) {
        if self
            .by_number
            .get(&number)
            .is_some_and(|it| it.trigger.once)
        {
            self.remove(number);
        }
    }

    /// The enabled ones that the last run of `player` ended on, by number.
    fn hit_by(&self, player: &Player) -> impl Iterator<Item = (u32, &Breakpoint)> {
        let pc = player.system.pc();
        let here = self.by_address.range((pc, 0)..=(pc, u32::MAX));
        let mut numbers: Vec<_> = here.map(|&(_, number)| number).collect();
        numbers.extend(
            player
                .hits()
                .flat_map(|it| self.by_cell.near(it.access.address)),
        );
        numbers.sort_unstable();
        numbers.dedup();
        let candidates = numbers.into_iter().map(|it| (it, &self.by_number[&it]));
        candidates.filter(|(_, it)| it.is_enabled && it.marks.are_hit(player))
    }
}
