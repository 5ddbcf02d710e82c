//! Decides, before any code is made, which objects lie in zero page or at the start of a page, and
//! where each function keeps the variables that stay in memory.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::convention::cell;
use super::objects::{Object, ObjectData, Objects};
use crate::analysis::{AddressParts, CallGraph, Cfg, Dominators, Frequencies, Loops};
use crate::backend::Listing;
use crate::ir::{
    Base, Block, Body, FunctionId, Global, GlobalId, Linkage, Module, Op, Slot, Storage, Symbol,
    Value,
};
use crate::{Level, Options};

/// Zero page that is left for a program's own assembly sources.
const ASSEMBLY_ZERO_PAGE: u32 = 64;
/// The largest array that is moved to zero page.
const LARGEST_IN_ZERO_PAGE: u32 = 32;
/// A program with more data than this cannot spare the gaps that alignment leaves.
const MOST_DATA_TO_ALIGN: u64 = 40 * 1024;

#[derive(Clone, Copy, Debug, Default)]
pub enum SlotHome {
    #[default]
    Unused,
    Static(Object),
    /// This far above the software stack's pointer.
    Stack(u32),
}

#[derive(Clone, Default)]
pub struct Frame {
    pub slots: SecondaryMap<Slot, SlotHome>,
    pub stack_bytes: u32,
}

/// Memory that static frames share.
#[derive(Default)]
pub struct Pool {
    pub size: u32,
    /// Each with its offset.
    pub objects: Vec<(Object, u32)>,
}

#[derive(Default)]
pub struct Placement {
    pub globals: SecondaryMap<GlobalId, Object>,
    pub functions: SecondaryMap<FunctionId, Object>,
    pub frames: SecondaryMap<FunctionId, Frame>,
    pub frequencies: Frequencies,
    pub zero_page_frames: Pool,
    pub memory_frames: Pool,
    /// The bytes of zero page that are left for cells, past those with fixed roles.
    pub free_zero_page: u32,
}

/// How objects are used, weighted by how often.
#[derive(Default)]
struct Usage {
    globals: SecondaryMap<GlobalId, f32>,
    slots: SecondaryMap<FunctionId, SecondaryMap<Slot, f32>>,
    /// Objects to which a pointer may exist.
    exposed_globals: EntitySet<GlobalId>,
    exposed_slots: SecondaryMap<FunctionId, EntitySet<Slot>>,
}

/// By function, its static slots with their sizes, the hottest first.
type Statics = SecondaryMap<FunctionId, Vec<(Object, u32)>>;

impl Placement {
    pub fn new(
        module: &Module,
        options: &Options,
        graph: &CallGraph,
        objects: &mut Objects,
        listing: &mut Listing,
    ) -> Self {
        let level = options.level;
        let mut placement = Self {
            free_zero_page: free_zero_page(module).saturating_sub(missing_zero_page(options)),
            frequencies: Frequencies::new(module, graph),
            ..Self::default()
        };
        let usage = placement.survey(module, level);
        for (id, function) in module
            .functions
            .iter()
            .filter(|(id, _)| module.is_defined(Symbol::Function(*id)))
        {
            placement.functions[id] = objects.add(ObjectData {
                label: function.label.clone(),
                read_only: true,
                ..ObjectData::default()
            });
        }
        placement.place_globals(module, level, &usage, objects);
        let statics = placement.house_slots(module, graph, &usage, objects, listing);
        placement.place_frames(module, graph, &statics, objects);
        placement
    }

    fn survey(&self, module: &Module, level: Level) -> Usage {
        let mut usage = Usage::default();
        for global in module.globals.values() {
            let Storage::Initialised(initialiser) = &global.storage else {
                continue;
            };
            for pointer in &initialiser.relocations {
                if let Symbol::Global(id) = pointer.symbol {
                    usage.exposed_globals.insert(id);
                }
            }
        }
        for (id, body) in module.bodies() {
            let cfg = Cfg::new(body);
            let loops = Loops::new(&cfg, &Dominators::new(&cfg));
            for &block in &body.order {
                let runs = match level {
                    Level::Speed => self.frequencies.within(id, loops.depth(block)),
                    _ => 1.0,
                };
                usage.note_block(id, body, block, runs);
            }
        }
        usage
    }

    fn place_globals(
        &mut self,
        module: &Module,
        level: Level,
        usage: &Usage,
        objects: &mut Objects,
    ) {
        let defined = || {
            module
                .globals
                .iter()
                .filter(|(_, global)| global.storage != Storage::Absent)
        };
        let total: u64 = defined()
            .map(|(_, global)| {
                u64::from(global.cells).next_multiple_of(if global.cells < 256 { 1 } else { 256 })
            })
            .sum();
        let align = level == Level::Speed && total <= MOST_DATA_TO_ALIGN;
        for (id, global) in defined() {
            let foreign = matches!(
                global.storage,
                Storage::Placed(_) | Storage::Assembly | Storage::Heap
            );
            let (zero_page, page_aligned) = match global.storage {
                Storage::Placed(at) => (
                    global.cells > 0 && at.saturating_add(global.cells) <= 256,
                    at % 256 == 0,
                ),
                _ => (false, align && !foreign && global.cells >= 256),
            };
            self.globals[id] = objects.add(ObjectData {
                label: global.label.clone(),
                size: if matches!(global.storage, Storage::Assembly | Storage::Heap) {
                    0
                } else {
                    global.cells
                },
                zero_page,
                page_aligned,
                read_only: global.read_only,
                foreign,
                private: !foreign && !global.kept && !usage.exposed_globals.contains(id),
                base: Some(Base::Global(id)),
            });
        }
        if level == Level::Debug {
            return;
        }
        let heat = |id: GlobalId| usage.globals[id] / module.globals[id].cells as f32;
        let mut wanted: Vec<_> = defined()
            .filter(|&(id, global)| suits_zero_page(global, usage.globals[id]))
            .collect();
        wanted.sort_by(|a, b| heat(b.0).total_cmp(&heat(a.0)));
        let mut budget = self.free_zero_page * 2 / 5;
        for (id, global) in wanted {
            if let Some(rest) = budget.checked_sub(global.cells) {
                budget = rest;
                self.free_zero_page -= global.cells;
                objects[self.globals[id]].zero_page = true;
            }
        }
    }

    /// Gives each slot a place on the stack, or an object of its own.
    fn house_slots(
        &mut self,
        module: &Module,
        graph: &CallGraph,
        usage: &Usage,
        objects: &mut Objects,
        listing: &mut Listing,
    ) -> Statics {
        let mut statics = Statics::new();
        for (id, body) in module.bodies() {
            let mut slots: Vec<_> = body
                .slots
                .iter()
                .filter(|(_, data)| data.cells > 0)
                .collect();
            let heat = |slot: Slot| usage.slots[id][slot] / body.slots[slot].cells as f32;
            slots.sort_by(|a, b| heat(b.0).total_cmp(&heat(a.0)));
            let frame = &mut self.frames[id];
            for (slot, data) in slots {
                if graph.needs_stack(id) {
                    frame.slots[slot] = SlotHome::Stack(frame.stack_bytes);
                    frame.stack_bytes = frame.stack_bytes.saturating_add(data.cells);
                    continue;
                }
                let object = objects.add(ObjectData {
                    label: listing.slot_label(module, id, slot),
                    size: data.cells,
                    private: !usage.exposed_slots[id].contains(slot),
                    base: Some(Base::Slot(slot)),
                    ..ObjectData::default()
                });
                frame.slots[slot] = SlotHome::Static(object);
                statics[id].push((object, data.cells));
            }
        }
        statics
    }

    /// Lays the static slots out in the two pools that functions share.
    fn place_frames(
        &mut self,
        module: &Module,
        graph: &CallGraph,
        statics: &Statics,
        objects: &mut Objects,
    ) {
        // Every function has the same quota of zero page: the largest that fits.
        let within = |id: FunctionId, mut quota: u32| {
            statics[id].iter().filter(move |&&(_, size)| {
                quota.checked_sub(size).map(|rest| quota = rest).is_some()
            })
        };
        let fits = |&quota: &u32| {
            graph
                .share_frames(|id| within(id, quota).map(|slot| slot.1).sum())
                .1
                <= self.free_zero_page / 2
        };
        let quota = [64, 32, 16, 8, 4, 2].into_iter().find(fits).unwrap_or(0);
        for &(object, _) in module.bodies().flat_map(|(id, _)| within(id, quota)) {
            objects[object].zero_page = true;
        }
        let pool = |zero_page: bool| {
            let members = |id: FunctionId| {
                statics[id]
                    .iter()
                    .filter(|slot| objects[slot.0].zero_page == zero_page)
                    .copied()
            };
            let (offsets, size) = graph
                .share_frames(|id| members(id).fold(0, |sum, slot| slot.1.saturating_add(sum)));
            let mut pool = Pool {
                size,
                objects: Vec::new(),
            };
            for (id, _) in module.bodies() {
                let mut next = offsets[id];
                for (object, size) in members(id) {
                    pool.objects.push((object, next));
                    next = next.saturating_add(size);
                }
            }
            pool
        };
        (self.zero_page_frames, self.memory_frames) = (pool(true), pool(false));
        self.free_zero_page -= self.zero_page_frames.size;
    }
}

impl Usage {
    fn note_block(&mut self, function: FunctionId, body: &Body, block: Block, runs: f32) {
        for &value in &body[block].instructions {
            match body[value].op {
                Op::Load(access) => self.note_access(function, body, access.address, runs),
                Op::Store(access, stored) => {
                    self.note_access(function, body, access.address, runs);
                    self.expose(function, body, stored);
                }
                ref op => op.for_each_operand(|operand| self.expose(function, body, operand)),
            }
        }
        body[block]
            .terminator
            .for_each_operand(|operand| self.expose(function, body, operand));
    }

    fn note_access(&mut self, function: FunctionId, body: &Body, address: Value, runs: f32) {
        let parts = AddressParts::of(body, address);
        // An indexed read takes as long in zero page as elsewhere.
        let gain = if parts.index.is_some() {
            runs / 4.0
        } else {
            runs
        };
        match parts.base {
            Some(Base::Global(global)) => self.globals[global] += gain,
            Some(Base::Slot(slot)) => self.slots[function][slot] += gain,
            _ => {}
        }
    }

    fn expose(&mut self, function: FunctionId, body: &Body, value: Value) {
        match body.as_address(value) {
            Some((Base::Global(global), _)) => _ = self.exposed_globals.insert(global),
            Some((Base::Slot(slot), _)) => _ = self.exposed_slots[function].insert(slot),
            _ => {}
        }
    }
}

/// Start-up code stores an initial value in zero page, which costs more than an image's bytes do.
fn suits_zero_page(global: &Global, heat: f32) -> bool {
    let worthwhile = match global.storage {
        Storage::Zeroed => heat > 0.0,
        Storage::Initialised(_) => {
            global.linkage == Linkage::Internal
                && !global.read_only
                && heat >= 4.0 * global.cells as f32
        }
        _ => false,
    };
    worthwhile && !global.kept && (1..=LARGEST_IN_ZERO_PAGE).contains(&global.cells)
}

/// What a board has no RAM for, with the gap that each hole may leave beside it.
fn missing_zero_page(options: &Options) -> u32 {
    options.board.as_ref().map_or(0, |board| {
        let runs = board.memory.ram.iter().filter(|run| run.start < 256);
        let sizes = runs.map(|run| run.end.min(256) - run.start);
        let gaps = sizes.clone().skip(1).count() as u32 * LARGEST_IN_ZERO_PAGE / 2;
        256 - sizes.sum::<u32>() + gaps
    })
}

fn free_zero_page(module: &Module) -> u32 {
    // Pieces that flow around a placed object may leave a gap beside it.
    let placed = module.globals.values().map(|global| match global.storage {
        Storage::Placed(at @ ..256) => global.cells.min(256 - at) + LARGEST_IN_ZERO_PAGE / 2,
        _ => 0,
    });
    // The stack pointer takes two more, and the null address one.
    let fixed = (cell::ARGUMENTS + cell::SCRATCH_BYTES + 3) as u32;
    let shared_function = module
        .functions
        .values()
        .any(|f| f.in_assembly || (f.kept && !f.interrupt));
    let shared_global = module
        .globals
        .values()
        .any(|g| g.kept || g.storage == Storage::Assembly);
    let assembly = if shared_function || shared_global {
        ASSEMBLY_ZERO_PAGE
    } else {
        0
    };
    256u32.saturating_sub(fixed + assembly + placed.sum::<u32>())
}
