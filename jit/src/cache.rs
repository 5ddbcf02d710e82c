//! The recorded trees and their code, kept for as long as its assumptions hold.

mod banks;

use crate::assumptions::{Assumptions, Habits};
use crate::graph::{Node, Value};
use crate::ir::{Cause, Exit, IRQ_ASSERTED, kept_registers};
use crate::range::Range;
use crate::recording::Recording;
use crate::schedule::{Recipe, schedule};
use crate::translate::{Translation, translate};
use crate::x64::{Entry, Frame, Location, Runtime, emit};
use rustc_hash::FxHashMap;
use sim_core::{Address, Core, Cpu, Memory, Stretch, mark};
use std::io;

/// With more machine code than this, or more recorded instructions, the cache starts afresh.
const MOST_CODE_BYTES: usize = 16 << 20;
const MOST_RECORDED: usize = 100_000;

pub(crate) struct Cache {
    runtime: Runtime,
    pub trees: FxHashMap<Address, Planted>,
    compiled: FxHashMap<Address, Compiled>,
    shelf: banks::Shelf,
    pub habits: Habits,
    /// Cells that some code stores to, taking it that they are not code.
    assumed_plain: Vec<bool>,
    revision: u64,
    /// The places in the register file that code keeps, and their masks.
    registers: Vec<(usize, u32)>,
    /// Room for the values of a recipe.
    values: Vec<u32>,
}

/// A recording, and how it has fared since it was last compiled.
pub(crate) struct Planted {
    pub recording: Recording,
    pub compiled_length: u32,
    pub exits_taken: u32,
    pub has_changed: bool,
}

impl Planted {
    pub fn new(recording: Recording) -> Self {
        Self {
            compiled_length: recording.len() as u32,
            recording,
            exits_taken: 0,
            has_changed: false,
        }
    }
}

struct Compiled {
    nodes: Vec<Node>,
    exits: Vec<CompiledExit>,
    assumptions: Assumptions,
}

struct CompiledExit {
    exit: Exit,
    recipe: Recipe,
    locations: Vec<Location>,
    times_taken: u32,
}

/// Why generated code gave control back.
pub(crate) enum Departure<'a> {
    NoTree,
    OutOfTime,
    /// The cell at this address needs care.
    Marked(Address),
    Exit {
        root: Address,
        cause: &'a Cause,
        times_taken: u32,
    },
}

impl Cache {
    pub fn new(cpu: &dyn Cpu, memory: &Memory) -> io::Result<Self> {
        let mut habits = Habits::default();
        habits.survey(memory);
        Ok(Self {
            runtime: Runtime::new(memory.shape().cells)?,
            trees: FxHashMap::default(),
            compiled: FxHashMap::default(),
            shelf: banks::Shelf::new(memory),
            habits,
            assumed_plain: vec![false; memory.cells().len()],
            revision: memory.revision(),
            registers: kept_registers(cpu),
            values: Vec::new(),
        })
    }

    pub fn is_full(&self) -> bool {
        self.runtime.bytes() > MOST_CODE_BYTES
            || self
                .trees
                .values()
                .chain(self.shelf.recordings())
                .map(|tree| tree.recording.len())
                .sum::<usize>()
                > MOST_RECORDED
    }

    pub fn entry(&self, address: Address) -> Option<Entry> {
        self.runtime.entry(address)
    }

    /// Drops the code that the interpreter's writes, or a debugger, have made wrong.
    pub fn catch_up(&mut self, memory: &mut Memory) {
        let rewritten = memory.take_rewritten();
        let is_revised =
            std::mem::replace(&mut self.revision, memory.revision()) != memory.revision();
        rewritten
            .iter()
            .for_each(|&address| self.habits.note_rewrite(address));
        if is_revised && self.habits.survey(memory) {
            self.shelf.clear();
            self.discard(memory, |_, _| true);
        } else if is_revised || !rewritten.is_empty() {
            self.discard_wrong(memory);
        }
    }

    /// Compiles the recording at `root`, in place of any code that it had. Gives the number of
    /// its instructions whose opcodes keep changing.
    pub fn compile(
        &mut self,
        root: Address,
        cpu: &dyn Cpu,
        memory: &mut Memory,
    ) -> io::Result<u32> {
        // A tree's own marks can upset what it assumed. They only ever grow, so this ends.
        let Translation {
            tree,
            assumptions,
            unsettled,
            ..
        } = loop {
            let translation = translate(&self.trees[&root].recording, cpu, memory, &self.habits);
            self.mark(&translation, memory);
            if translation.patched.is_empty() && translation.assumptions.hold(memory) {
                break translation;
            }
        };
        if let Some(planted) = self.trees.remove(&root) {
            self.trees.insert(root, Planted::new(planted.recording));
        }
        let schedule = schedule(&tree);
        let code = emit(&tree, &schedule, memory.shape().cells)?;
        self.runtime.install(root, &code)?;
        memory.parts_mut().1[root as usize] |= mark::ENTRY;

        self.values
            .resize(self.values.len().max(tree.nodes.len()), 0);
        let exits = tree
            .exits
            .into_iter()
            .zip(schedule.recipes)
            .zip(code.locations);
        let exits = exits.map(|((exit, recipe), locations)| CompiledExit {
            exit,
            recipe,
            locations,
            times_taken: 0,
        });
        self.compiled.insert(
            root,
            Compiled {
                nodes: tree.nodes,
                exits: exits.collect(),
                assumptions,
            },
        );
        Ok(unsettled)
    }

    /// Puts the marks on memory that protect a translation's assumptions.
    fn mark(&mut self, translation: &Translation, memory: &mut Memory) {
        let Translation {
            assumptions,
            patched,
            ..
        } = translation;
        let (_, marks) = memory.parts_mut();
        let mut upsets_others = !patched.is_empty();
        for &(address, _) in &assumptions.code {
            upsets_others |= std::mem::take(&mut self.assumed_plain[address as usize]);
            marks[address as usize] |= mark::CODE;
        }
        for &address in patched {
            self.habits.note_volatile(address);
            marks[address as usize] &= !mark::CODE;
        }
        for range in &assumptions.unaliased {
            marks[range.indices()]
                .iter_mut()
                .for_each(|marks| *marks |= mark::UNALIASED);
        }
        self.assume_plain(assumptions);
        if upsets_others {
            self.discard_wrong(memory);
        }
    }

    fn assume_plain(&mut self, assumptions: &Assumptions) {
        let unmarked = assumptions.unmarked.iter();
        for (range, _) in unmarked.filter(|(_, mask)| mask & mark::CODE != 0) {
            self.assumed_plain[range.indices()].fill(true);
        }
    }

    /// A store through a pointer has reached `address`, which code took it to miss.
    pub fn note_alias(&mut self, address: Address, memory: &mut Memory) {
        let cell = Range::exactly(address);
        let assumed = self
            .compiled
            .values()
            .flat_map(|compiled| &compiled.assumptions.unaliased);
        for &range in assumed.filter(|range| range.overlaps(cell)).chain([&cell]) {
            self.habits.note_alias(range);
            memory.parts_mut().1[range.indices()]
                .iter_mut()
                .for_each(|marks| *marks &= !mark::UNALIASED);
        }
        self.discard_wrong(memory);
    }

    fn discard_wrong(&mut self, memory: &mut Memory) {
        self.discard(memory, |assumptions, memory| !assumptions.hold(memory));
    }

    fn discard(&mut self, memory: &mut Memory, is_wrong: impl Fn(&Assumptions, &Memory) -> bool) {
        self.compiled.retain(|&root, compiled| {
            let is_wrong = is_wrong(&compiled.assumptions, memory);
            if is_wrong {
                self.runtime.remove(root);
                memory.parts_mut().1[root as usize] &= !mark::ENTRY;
            }
            !is_wrong
        });
    }

    /// Runs generated code from `entry` until it gives up, and brings the CPU up to date.
    pub fn run(&mut self, entry: Entry, stretch: &mut Stretch, budget: u32) -> Departure<'_> {
        let core = &mut *stretch.core;
        for &(place, mask) in &self.registers {
            self.runtime
                .frame
                .set(Location::home(place), core.file[place] & mask);
        }
        self.runtime
            .frame
            .set(Location::home(IRQ_ASSERTED), stretch.irq_asserted.into());
        self.runtime.run(entry, stretch.memory, budget);

        let frame = &self.runtime.frame;
        let (cycles_left, instructions) = frame.counters();
        core.cycles += u64::from(budget - cycles_left);
        core.instructions += u64::from(instructions);
        let (root, number) = match frame.exit() {
            Ok(exit) => exit,
            Err(pc) => {
                for &(place, _) in &self.registers {
                    core.file[place] = frame.get(Location::home(place));
                }
                core.pc = pc;
                return if self.entry(pc).is_some() {
                    Departure::OutOfTime
                } else {
                    Departure::NoTree
                };
            }
        };

        let compiled = self
            .compiled
            .get_mut(&root)
            .expect("only installed code runs");
        let exit = &mut compiled.exits[number];
        exit.times_taken = exit.times_taken.saturating_add(1);
        exit.evaluate(&compiled.nodes, frame, &mut self.values);
        exit.restore(&self.registers, &self.values, core);
        match &exit.exit.cause {
            Cause::OutOfTime => Departure::OutOfTime,
            Cause::Marked(place) => {
                let index = place.index.map_or(0, |index| self.values[index.index()]);
                Departure::Marked(index.wrapping_add_signed(place.offset))
            }
            cause => Departure::Exit {
                root,
                cause,
                times_taken: exit.times_taken,
            },
        }
    }
}

impl CompiledExit {
    fn evaluate(&self, nodes: &[Node], frame: &Frame, values: &mut [u32]) {
        for (id, &location) in self.recipe.ingredients.iter().zip(&self.locations) {
            values[id.index()] = frame.get(location);
        }
        for id in &self.recipe.derived {
            values[id.index()] = match nodes[id.index()] {
                Node::Compute(op, left, right) => {
                    op.apply(number(left, values), number(right, values))
                }
                Node::Entry | Node::Loaded => unreachable!("these are always ingredients"),
            };
        }
    }

    fn restore(&self, registers: &[(usize, u32)], values: &[u32], core: &mut Core) {
        let state = &self.exit.state;
        for &(place, _) in registers {
            core.file[place] = number(state.registers[place], values);
        }
        core.pc = number(state.pc, values);
        core.cycles += u64::from(state.cycles);
        core.instructions += u64::from(state.instructions);
    }
}

fn number(value: Value, values: &[u32]) -> u32 {
    match value {
        Value::Constant(number) => number,
        Value::Node(id) => values[id.index()],
    }
}
