//! The paths that a program has taken from one hot address.
//!
//! A path is found by looking ahead: instructions are described one after another on a copy of the
//! registers, with their writes kept aside. It runs through calls and returns, and ends at a
//! loop's head, where another tree takes over.

use rustc_hash::{FxHashMap, FxHashSet};
use sim_core::description::{Action, Cells};
use sim_core::{Address, Core, Cpu, Flow, Memory, mark};
use std::collections::VecDeque;
use std::sync::Arc;

/// Past this many instructions, a path ends at the first root that it meets outside a call.
const LONG_PATH: usize = 12;

/// How far a tree goes, in instructions.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// Past this a path ends anywhere outside a call, and at twice this anywhere at all.
    longest_path: usize,
    /// A tree of this size grows only links to other trees.
    full_tree: usize,
}

impl Reach {
    /// Trees copy the routines that they call, and each other's tails. Among a few, that is free
    /// speed; among many, it is time spent compiling and code that misses the host's caches.
    pub fn among(trees: usize) -> Self {
        let (longest_path, full_tree) = if trees < 128 { (64, 256) } else { (32, 128) };
        Self {
            longest_path,
            full_tree,
        }
    }
}

/// One instruction on one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Visit(usize);

/// Something that is usually true, and that makes faster code while it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bet {
    /// A small offset does not take an address round the end of its space.
    NoWrap,
    /// A small offset costs no extra cycle.
    NoExtraCycle,
    /// A pointer stays far below the first device or read watchpoint.
    FarBelow,
    /// It stays below, at least, as a stack does that starts there.
    JustBelow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Successor {
    Visit(Visit),
    /// Another tree, or this one again.
    Link,
    /// An instruction for the interpreter.
    Interpret,
}

pub(crate) struct Recorded {
    pub pc: Address,
    pub flow: Flow,
    pub actions: Arc<[Action]>,
    pub next: Successor,
    /// This instruction again, for when the guard at an action fails.
    pub alternatives: Vec<(usize, Successor)>,
    pub lost_bets: Vec<Bet>,
    previous: Option<Visit>,
}

pub(crate) struct Recording {
    pub root: Address,
    pub first: Successor,
    visits: Vec<Recorded>,
}

/// What recording needs to know of the machine and of other trees.
pub(crate) struct Surroundings<'a> {
    pub cpu: &'a dyn Cpu,
    pub core: &'a Core,
    pub memory: &'a Memory,
    pub lore: &'a mut Lore,
    pub reach: Reach,
}

/// What all recordings share.
#[derive(Default)]
pub(crate) struct Lore {
    loop_heads: FxHashSet<Address>,
    /// Recent descriptions, by their instructions' first cells. An opcode has only a few, and a
    /// copy for each visit would fill megabytes.
    descriptions: FxHashMap<u32, VecDeque<Arc<[Action]>>>,
}

impl Lore {
    const BUCKETS: u32 = 1021;
    const BUCKET_SIZE: usize = 4;

    fn share(&mut self, first_cell: u32, actions: &[Action]) -> Arc<[Action]> {
        let recent = self
            .descriptions
            .entry(first_cell % Self::BUCKETS)
            .or_default();
        if let Some(same) = recent.iter().find(|it| ***it == *actions) {
            return same.clone();
        }
        recent.truncate(Self::BUCKET_SIZE - 1);
        recent.push_front(actions.into());
        recent[0].clone()
    }
}

impl std::ops::Index<Visit> for Recording {
    type Output = Recorded;

    fn index(&self, visit: Visit) -> &Recorded {
        &self.visits[visit.0]
    }
}

impl Recording {
    /// Records the path ahead of the CPU.
    pub fn new(surroundings: Surroundings) -> Self {
        let mut recording = Self {
            root: surroundings.core.pc,
            first: Successor::Interpret,
            visits: Vec::new(),
        };
        recording.first = recording.look_ahead(None, surroundings);
        recording
    }

    pub fn len(&self) -> usize {
        self.visits.len()
    }

    /// Whether the path so soon needs the interpreter that running it would save nothing, as at
    /// the start of an interrupt handler.
    pub fn is_dead_end(&self) -> bool {
        let end = self.visits.last().map_or(self.first, |last| last.next);
        end == Successor::Interpret && self.len() < LONG_PATH
    }

    /// Adds the path ahead of the CPU, which is about to repeat `visit` with another outcome.
    pub fn branch(&mut self, visit: Visit, action: usize, surroundings: Surroundings) {
        let successor = match (
            self[visit].previous,
            self.len() / surroundings.reach.full_tree,
        ) {
            (Some(_), 1..) => Successor::Link,
            // A link from the root would lead straight back here.
            (None, 8..) => Successor::Interpret,
            (previous, _) => self.look_ahead(previous, surroundings),
        };
        self.visits[visit.0].alternatives.push((action, successor));
    }

    pub fn lose_bet(&mut self, visit: Visit, bet: Bet) {
        self.visits[visit.0].lost_bets.push(bet);
    }

    fn look_ahead(&mut self, mut previous: Option<Visit>, surroundings: Surroundings) -> Successor {
        let Surroundings {
            cpu,
            core,
            memory,
            lore,
            reach,
        } = surroundings;
        let mut trail = self.trail_through(previous, core.pc);
        let (first, known_length) = (self.len(), trail.visited.len());
        let mut core = core.clone();
        let mut future = Future {
            memory,
            written: FxHashMap::default(),
        };

        let end = loop {
            let Some(recorded) = future.step(cpu, &mut core, previous, lore) else {
                break Successor::Interpret;
            };
            let (from, flow) = (recorded.pc, recorded.flow);
            previous = Some(Visit(self.len()));
            self.visits.push(recorded);

            let is_recursive = flow == Flow::Call && trail.calls.contains(&core.pc);
            let is_beyond_sight = !trail.follow(from, flow, core.pc);
            if let Some(position) = trail.loop_head(from, flow, core.pc) {
                lore.loop_heads.insert(core.pc);
                if position > known_length {
                    // The loop is a tree of its own, so keep only the way into it.
                    self.visits.truncate(first + position - known_length);
                }
                break Successor::Link;
            }
            let is_long = match (trail.visited.len(), trail.calls.is_empty()) {
                (length, false) => length >= 2 * reach.longest_path,
                (..LONG_PATH, true) => false,
                (length, true) => {
                    length >= reach.longest_path || memory.is_marked(core.pc, mark::ENTRY)
                }
            };
            if is_recursive || is_beyond_sight || is_long || lore.loop_heads.contains(&core.pc) {
                break Successor::Link;
            }
        };

        (first..self.len()).rev().fold(end, |next, index| {
            self.visits[index].next = next;
            Successor::Visit(Visit(index))
        })
    }

    /// The trail from the root through `last`, arriving at `pc`.
    fn trail_through(&self, last: Option<Visit>, pc: Address) -> Trail {
        let backward = std::iter::successors(last, |&visit| self[visit].previous);
        let path: Vec<_> = backward.map(|visit| &self[visit]).collect();
        let mut trail = Trail::default();
        for (index, recorded) in path.iter().enumerate().rev() {
            let to = index.checked_sub(1).map_or(pc, |later| path[later].pc);
            trail.follow(recorded.pc, recorded.flow, to);
        }
        trail
    }
}

/// Where a path has been, and in which call.
#[derive(Default)]
struct Trail {
    /// The routines that it is inside, outermost first.
    calls: Vec<Address>,
    /// For each of those, where in `visited` the call began.
    call_starts: Vec<usize>,
    /// Each instruction's address, and how many calls deep it was.
    visited: Vec<(Address, usize)>,
}

impl Trail {
    /// Adds an instruction. `false` if it returns from a call that the path did not make.
    fn follow(&mut self, from: Address, flow: Flow, to: Address) -> bool {
        self.visited.push((from, self.calls.len()));
        match flow {
            Flow::Call => {
                self.calls.push(to);
                self.call_starts.push(self.visited.len());
                true
            }
            Flow::Return | Flow::ReturnFromInterrupt => {
                self.calls.pop().and(self.call_starts.pop()).is_some()
            }
            _ => true,
        }
    }

    /// Where the path was before, if it has just jumped back to a place in the same call.
    fn loop_head(&self, from: Address, flow: Flow, to: Address) -> Option<usize> {
        if to > from || !matches!(flow, Flow::Branch | Flow::Jump | Flow::IndirectJump) {
            return None;
        }
        let start = self.call_starts.last().copied().unwrap_or(0);
        let offset = self.visited[start..]
            .iter()
            .position(|&visit| visit == (to, self.calls.len()))?;
        Some(start + offset)
    }
}

/// Memory as it will be.
struct Future<'a> {
    memory: &'a Memory,
    written: FxHashMap<Address, u32>,
}

impl Future<'_> {
    /// Describes the next instruction and moves past it, unless it is for the interpreter.
    fn step(
        &mut self,
        cpu: &dyn Cpu,
        core: &mut Core,
        previous: Option<Visit>,
        lore: &mut Lore,
    ) -> Option<Recorded> {
        let pc = core.pc;
        let cells = std::array::from_fn(|offset| self.get(pc.wrapping_add(offset as Address)));
        for (register, cell) in cpu.pipeline().iter().zip(cells) {
            core.file[register.index()] = cell;
        }
        let flow = cpu.decode(pc, cells)?.flow;
        let description = cpu.describe(core, self);
        let written = description.writes.iter().map(|&(address, _)| address);
        let mut touched = description.reads.iter().copied().chain(written);
        if description.incomplete
            || touched.any(|address| self.memory.is_marked(address, mark::DEVICE))
        {
            return None;
        }
        self.written.extend(description.writes);
        Some(Recorded {
            pc,
            flow,
            actions: lore.share(cells[0], &description.actions),
            next: Successor::Link,
            alternatives: Vec::new(),
            lost_bets: Vec::new(),
            previous,
        })
    }
}

impl Cells for Future<'_> {
    fn get(&self, address: Address) -> u32 {
        self.written
            .get(&address)
            .copied()
            .unwrap_or_else(|| self.memory.get(address))
    }

    /// As it is now, since the recorded path may not be the one that runs.
    fn is_blank(&self, address: Address) -> bool {
        self.memory.is_blank(address)
    }
}
