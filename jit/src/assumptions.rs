//! What compiled code takes for granted about memory, and what it has learnt not to.

use crate::range::Range;
use crate::recording::Bet;
use rustc_hash::{FxHashMap, FxHashSet};
use sim_core::{Address, Memory, mark};

/// What one tree's code depends on.
#[derive(Default)]
pub(crate) struct Assumptions {
    /// Cells that were compiled in as constants. They carry [`mark::CODE`].
    pub code: Vec<(Address, u32)>,
    /// Cells that have none of these marks.
    pub unmarked: Vec<(Range, u8)>,
    /// Cells at whose breakpoint or write trap the code leaves. Without it, better can be made.
    pub stops: Vec<(Address, u8)>,
    /// Cells that stores through pointers miss. They carry [`mark::UNALIASED`].
    pub unaliased: Vec<Range>,
    /// The windows that its code lies in, and the bank that each shows.
    pub banks: Vec<(usize, u32)>,
}

impl Assumptions {
    /// Notes that the cell at `address` is code, whether or not it is compiled in.
    pub fn note_bank(&mut self, address: Address, memory: &Memory) {
        let bank = memory.window_at(address).map(|it| (it, memory.banks()[it]));
        self.banks
            .extend(bank.filter(|it| !self.banks.contains(it)));
    }

    /// Drops the repeats that paths through the same code leave.
    pub fn tidy(&mut self) {
        self.code.sort_unstable();
        self.code.dedup();
        self.unmarked
            .sort_unstable_by_key(|&(range, mask)| (mask, range.low));
        self.unmarked
            .dedup_by(|later, earlier| later.1 == earlier.1 && absorb(&mut earlier.0, later.0));
        self.unaliased.sort_unstable_by_key(|range| range.low);
        self.unaliased
            .dedup_by(|later, earlier| earlier.overlaps(*later) && absorb(earlier, *later));
    }

    pub fn hold(&self, memory: &Memory) -> bool {
        let is_intact = |&(address, value): &(Address, u32)| {
            memory.get(address) == value
                && memory.is_marked(address, mark::CODE)
                && !memory.is_blank(address)
        };
        let is_unaliased = |range: &Range| {
            memory.marks()[range.indices()]
                .iter()
                .all(|marks| marks & mark::UNALIASED != 0)
        };
        self.code.iter().all(is_intact)
            && self
                .unmarked
                .iter()
                .all(|&(range, mask)| marks_in(memory, range) & mask == 0)
            && self.unaliased.iter().all(is_unaliased)
            && self
                .stops
                .iter()
                .all(|&(address, mask)| memory.is_marked(address, mask))
    }
}

/// Extends `range` over one that starts no earlier, if they touch.
fn absorb(range: &mut Range, later: Range) -> bool {
    let touches = later.low <= range.high + 1;
    if touches {
        range.high = range.high.max(later.high);
    }
    touches
}

/// Every mark that any cell in the range has.
pub(crate) fn marks_in(memory: &Memory, range: Range) -> u8 {
    union(&memory.marks()[range.indices()])
}

fn union(marks: &[u8]) -> u8 {
    marks.iter().fold(0, |all, marks| all | marks)
}

/// How the program treats its memory. Each lesson is learnt once, so recompiling comes to an end.
#[derive(Default)]
pub(crate) struct Habits {
    rewrites: FxHashMap<Address, u8>,
    /// Blocks of cells that pointers have been seen to reach.
    aliased: FxHashSet<i64>,
    /// The runs of cells that cannot simply be read, in order, and their marks.
    slow_reads: Vec<(Range, u8)>,
    /// A pointer that loses a bet in one instruction would lose it in hundreds.
    lost_bets: FxHashSet<Bet>,
}

impl Habits {
    /// Code that is replaced once may just have been loaded. Twice is a habit.
    const HABIT: u8 = 2;
    const BLOCK: i64 = 8;

    /// Whether a cell of code must be read each time that it runs.
    pub fn is_volatile(&self, address: Address) -> bool {
        self.rewrites
            .get(&address)
            .is_some_and(|&count| count >= Self::HABIT)
    }

    pub fn note_rewrite(&mut self, address: Address) {
        let count = self.rewrites.entry(address).or_default();
        *count = count.saturating_add(1);
    }

    pub fn note_volatile(&mut self, address: Address) {
        self.rewrites.insert(address, Self::HABIT);
    }

    pub fn is_aliased(&self, range: Range) -> bool {
        !self.aliased.is_empty() && Self::blocks(range).any(|block| self.aliased.contains(&block))
    }

    pub fn note_alias(&mut self, range: Range) {
        self.aliased.extend(Self::blocks(range));
    }

    pub fn note_lost(&mut self, bet: Bet) {
        self.lost_bets.insert(bet);
    }

    /// The boldest that has not been lost anywhere.
    pub fn bet_on_pointers(&self) -> Option<Bet> {
        let mut bets = [Bet::FarBelow, Bet::JustBelow].into_iter();
        bets.find(|bet| !self.lost_bets.contains(bet))
    }

    fn blocks(range: Range) -> impl Iterator<Item = i64> {
        range.low / Self::BLOCK..=range.high / Self::BLOCK
    }

    /// The marks that a read somewhere in the range could meet.
    pub fn read_marks(&self, range: Range) -> u8 {
        let runs = self.slow_reads_in(range);
        runs.fold(0, |all, (_, marks)| all | marks)
    }

    /// Where the first run starts that a read in the range could meet.
    pub fn first_slow_read(&self, range: Range) -> Option<i64> {
        self.slow_reads_in(range).next().map(|(run, _)| run.low)
    }

    fn slow_reads_in(&self, range: Range) -> impl Iterator<Item = &(Range, u8)> {
        let first = self
            .slow_reads
            .partition_point(|(run, _)| run.high < range.low);
        self.slow_reads[first..]
            .iter()
            .take_while(move |(run, _)| run.low <= range.high)
    }

    /// Finds the devices and read watchpoints again, and tells whether they have changed.
    pub fn survey(&mut self, memory: &Memory) -> bool {
        const STRIDE: usize = 256;
        let mut runs: Vec<(Range, u8)> = Vec::new();
        for (chunk, start) in memory.marks().chunks(STRIDE).zip((0..).step_by(STRIDE)) {
            if union(chunk) & mark::SLOW_READ != 0 {
                let cells = chunk
                    .iter()
                    .zip(start..)
                    .map(|(marks, at)| (Range::new(at, at), marks & mark::SLOW_READ));
                runs.extend(cells.filter(|&(_, marks)| marks != 0));
            }
        }
        runs.dedup_by(|later, earlier| later.1 == earlier.1 && absorb(&mut earlier.0, later.0));
        let changed = runs != self.slow_reads;
        self.slow_reads = runs;
        self.lost_bets.retain(|_| !changed);
        changed
    }
}
