//! When to compile, and when to leave well alone.
//!
//! Work is done once going without it has cost about as much as doing it would. The interpreter
//! counts nothing: hot code is found by looking where it is every few thousand cycles.

use crate::account::{Account, BANK_SWITCH, QUESTION, ROUND_TRIP, UNSETTLED_INSTRUCTION};
use crate::cache::{Cache, Departure, Planted};
use crate::ir::Cause;
use crate::recording::{Lore, Reach, Recording, Surroundings};
use rustc_hash::FxHashMap;
use sim_core::{Accelerator, Address, Progress, Stretch, mark};
use std::collections::hash_map::Entry;
use std::io;

/// How soon code is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// When it is likely to pay.
    Usual,
    /// At once, however slow that is: for testing the compiler.
    None,
}

/// The JIT, if this host can run its code.
pub fn accelerator(patience: Patience) -> Option<Box<dyn Accelerator>> {
    let engine = Engine {
        patience,
        cache: None,
        is_refused: false,
        heat: FxHashMap::default(),
        lore: Lore::default(),
        sample_due: 0,
        account: Account::default(),
    };
    cfg!(target_arch = "x86_64").then(|| Box::new(engine) as _)
}

const SAMPLE_CYCLES: u64 = 4096;
/// Whenever the interpreter hands over at an address, that gains 1 of this heat.
const HOT: i32 = 120;
const SAMPLE_HEAT: i32 = HOT / 3;
/// For where compiled code would go on, if there were a tree.
const ARRIVAL_HEAT: i32 = HOT / 10;
/// For where a tree was found not to pay.
const DEAD_END_HEAT: i32 = -8 * HOT;
/// An exit gets a branch after being taken this often, and more often in a large tree.
const FREQUENT_EXIT: u32 = 8;
/// The counters have 32 bits each.
const LONGEST_RUN: u64 = 1 << 30;

struct Engine {
    patience: Patience,
    /// Made when it is first needed, so that short runs pay nothing.
    cache: Option<Cache>,
    /// The host gives no executable memory.
    is_refused: bool,
    heat: FxHashMap<Address, i32>,
    lore: Lore,
    /// The interpreter coming back at or after this cycle is a sample.
    sample_due: u64,
    account: Account,
}

/// One instruction, and then ask again.
const STEP: Progress = Progress {
    interpret_for: 0,
    resume_at_entry: true,
};
const UNTIL_ENTRY: Progress = Progress {
    interpret_for: SAMPLE_CYCLES,
    resume_at_entry: true,
};
const UNTIL_DEADLINE: Progress = Progress {
    interpret_for: u64::MAX,
    resume_at_entry: false,
};

impl Accelerator for Engine {
    fn advance(&mut self, mut stretch: Stretch) -> Progress {
        if self.is_refused {
            return UNTIL_DEADLINE;
        }
        if let Some(rest) = self.rest(stretch.core.cycles) {
            return rest;
        }
        self.account.spend(QUESTION);
        let progress = self.try_to_advance(&mut stretch).unwrap_or_else(|_| {
            self.forget_code(&mut stretch);
            self.is_refused = true;
            UNTIL_DEADLINE
        });
        // A deadline that cuts the interpreter's turn short still counts, or runs in short slices
        // would never be compiled.
        let now = stretch.core.cycles;
        if !(now..=now + SAMPLE_CYCLES).contains(&self.sample_due) {
            self.sample_due = now + SAMPLE_CYCLES;
        }
        progress
    }
}

impl Engine {
    fn try_to_advance(&mut self, stretch: &mut Stretch) -> io::Result<Progress> {
        if let Some(cache) = &mut self.cache {
            if cache.follow_banks(stretch.memory) {
                self.account.spend(BANK_SWITCH);
            }
            cache.catch_up(stretch.memory);
        }
        let mut heat = if stretch.core.cycles >= self.sample_due {
            SAMPLE_HEAT
        } else {
            1
        };
        loop {
            let (pc, start) = (stretch.core.pc, stretch.core.cycles);
            if let Some(rest) = self.rest(start) {
                return Ok(rest);
            }
            let entry = self.cache.as_ref().and_then(|cache| cache.entry(pc));
            let (Some(entry), Some(cache)) = (entry, &mut self.cache) else {
                if !self.warm(pc, heat) || pc >= stretch.memory.shape().cells {
                    return Ok(UNTIL_ENTRY);
                }
                self.plant(stretch)?;
                continue;
            };

            let time = stretch.deadline - start;
            let departure = cache.run(entry, stretch, time.min(LONGEST_RUN) as u32);
            self.account.spend(ROUND_TRIP);
            self.account.earn(stretch.core.cycles - start);
            self.sample_due = stretch.core.cycles + SAMPLE_CYCLES;
            match departure {
                Departure::NoTree => heat = ARRIVAL_HEAT,
                Departure::OutOfTime if time > LONGEST_RUN => heat = 1,
                Departure::OutOfTime => return Ok(UNTIL_DEADLINE),
                Departure::Marked(address) => {
                    if stretch.memory.is_marked(address, mark::UNALIASED) {
                        cache.note_alias(address, stretch.memory);
                    }
                    return Ok(STEP);
                }
                Departure::Exit {
                    cause: Cause::Interpret,
                    ..
                } => return Ok(STEP),
                Departure::Exit {
                    root,
                    cause,
                    times_taken,
                } => {
                    let cause = cause.clone();
                    self.learn(root, cause, times_taken, stretch)?;
                    return Ok(UNTIL_ENTRY);
                }
            }
        }
    }

    /// Tells whether the address has become hot.
    fn warm(&mut self, address: Address, heat: i32) -> bool {
        let total = self.heat.entry(address).or_default();
        *total += heat;
        let is_hot = *total >= HOT || self.patience == Patience::None;
        if is_hot {
            *total = 0;
        }
        is_hot
    }

    /// Makes a tree at the program counter, if one would pay.
    fn plant(&mut self, stretch: &mut Stretch) -> io::Result<()> {
        if self.cache.as_ref().is_some_and(Cache::is_full) {
            self.forget_code(stretch);
        }
        let Stretch {
            cpu, core, memory, ..
        } = stretch;
        let cache = match &mut self.cache {
            Some(cache) => cache,
            none => none.insert(Cache::new(*cpu, memory)?),
        };
        let surroundings = Surroundings {
            cpu: *cpu,
            core,
            memory,
            lore: &mut self.lore,
            reach: Reach::among(cache.trees.len()),
        };
        if let Entry::Vacant(place) = cache.trees.entry(core.pc) {
            let recording = Recording::new(surroundings);
            if recording.is_dead_end() && self.patience == Patience::Usual {
                self.heat.insert(core.pc, DEAD_END_HEAT);
                return Ok(());
            }
            place.insert(Planted::new(recording));
        }
        let unsettled = cache.compile(core.pc, *cpu, memory)?;
        self.charge(unsettled);
        Ok(())
    }

    /// Changes the tree at `root` so that it need not take an exit that it often takes.
    fn learn(
        &mut self,
        root: Address,
        cause: Cause,
        times_taken: u32,
        stretch: &mut Stretch,
    ) -> io::Result<()> {
        let Stretch {
            cpu, core, memory, ..
        } = stretch;
        let cache = self.cache.as_mut().expect("only compiled code exits");
        let reach = Reach::among(cache.trees.len());
        let tree = cache
            .trees
            .get_mut(&root)
            .expect("compiled code has a tree");
        let is_patient = self.patience == Patience::Usual;
        let frequent = if is_patient {
            FREQUENT_EXIT + tree.compiled_length / 16
        } else {
            1
        };
        if times_taken == frequent {
            match cause {
                Cause::Diverged { visit, action } => {
                    let surroundings = Surroundings {
                        cpu: *cpu,
                        core,
                        memory,
                        lore: &mut self.lore,
                        reach,
                    };
                    tree.recording.branch(visit, action, surroundings);
                }
                Cause::LostBets(bets) => {
                    for (visit, bet) in bets {
                        tree.recording.lose_bet(visit, bet);
                        cache.habits.note_lost(bet);
                    }
                }
                Cause::Marked(_) | Cause::Interpret | Cause::OutOfTime => {}
            }
            tree.has_changed = true;
        }

        // All of a tree is compiled again, which costs about an exit for each instruction.
        // So its changes wait for each other.
        tree.exits_taken = tree.exits_taken.saturating_add(1);
        if !tree.has_changed || (is_patient && tree.exits_taken < tree.recording.len() as u32) {
            return Ok(());
        }
        if cache.is_full() {
            self.forget_code(stretch);
            return Ok(());
        }
        let unsettled = cache.compile(root, *cpu, memory)?;
        self.charge(unsettled);
        Ok(())
    }

    fn charge(&mut self, unsettled: u32) {
        self.account
            .spend(i64::from(unsettled) * UNSETTLED_INSTRUCTION);
    }

    fn rest(&mut self, now: u64) -> Option<Progress> {
        let rest = self.account.rest(now);
        Some(Progress {
            interpret_for: rest.filter(|_| self.patience == Patience::Usual)?,
            resume_at_entry: false,
        })
    }

    fn forget_code(&mut self, stretch: &mut Stretch) {
        self.cache = None;
        self.lore = Lore::default();
        let (_, marks) = stretch.memory.parts_mut();
        marks
            .iter_mut()
            .for_each(|marks| *marks &= !(mark::ENTRY | mark::CODE | mark::UNALIASED));
    }
}
