//! Which routine an address belongs to, as far as that can be told before a run.

use super::Routine;
use rustc_hash::{FxHashMap, FxHashSet};
use sim_core::debug_info::{AddressRange, SymbolKind};
use sim_core::{Address, DebugInfo, Flow, System};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An index into [`Map::routines`].
pub(super) type RoutineId = usize;

/// What an address lies in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Context {
    /// The routine that starts last at or before it.
    pub owner: Option<RoutineId>,
    /// Whether debug information says that the owner reaches this far.
    pub is_certain: bool,
    /// Outermost first.
    pub inlined: Vec<RoutineId>,
    pub is_library: bool,
}

pub(super) struct Map {
    debug: Arc<DebugInfo>,
    /// It is returned to without having called.
    spiller: AddressRange,
    digits: usize,
    has_users_lines: bool,
    pub routines: Vec<Routine>,
    /// The routines that were known before the run, by their first instruction.
    entries: BTreeMap<Address, RoutineId>,
    /// Those, and any others that have been called.
    callees: FxHashMap<Address, RoutineId>,
    by_name: FxHashMap<String, RoutineId>,
    pub contexts: Vec<Context>,
    context_numbers: FxHashMap<Context, u32>,
}

impl Map {
    /// `wanted` are addresses at which routines start, whether or not anything calls them.
    pub fn new(system: &System, debug: Arc<DebugInfo>, wanted: &[Address]) -> Self {
        let functions = debug.functions.iter().map(|it| it.range.start);
        let symbols = debug
            .symbols
            .iter()
            .filter(|it| it.kind == SymbolKind::Function);
        let mut starts: Vec<_> = functions.chain(symbols.map(|it| it.address)).collect();
        starts.extend(wanted.iter().chain([&system.pc()]));
        let spiller = targets::stack_spiller(&debug);
        starts.extend(spiller.clone().next());
        // Data after a call can look like another call, which a label makes unlikely.
        let is_likely = |&at: &Address| debug.symbols.is_empty() || debug.symbol_at(at).is_some();
        starts.extend(
            call_targets(system, starts.clone())
                .into_iter()
                .filter(is_likely),
        );

        let mut map = Self {
            digits: system.memory().shape().address_digits(),
            has_users_lines: debug
                .lines
                .iter()
                .any(|it| !debug.file(it.position.file).is_library),
            debug,
            spiller,
            routines: Vec::new(),
            entries: BTreeMap::new(),
            callees: FxHashMap::default(),
            by_name: FxHashMap::default(),
            contexts: Vec::new(),
            context_numbers: FxHashMap::default(),
        };
        for start in starts {
            let first = system.first_instruction(start);
            if !map.entries.contains_key(&first) {
                let id = map.called_at(start);
                map.entries.insert(first, id);
                map.callees.insert(first, id);
            }
        }
        map
    }

    pub fn add(&mut self, name: String, entry: Option<Address>) -> RoutineId {
        self.by_name
            .entry(name.clone())
            .or_insert(self.routines.len());
        self.routines.push(Routine {
            name,
            entry,
            ..Routine::default()
        });
        self.routines.len() - 1
    }

    #[inline]
    pub fn called_at(&mut self, address: Address) -> RoutineId {
        match self.callees.get(&address) {
            Some(&id) => id,
            None => self.add_callee(address),
        }
    }

    #[cold]
    fn add_callee(&mut self, address: Address) -> RoutineId {
        let function = self
            .debug
            .function_at(address)
            .filter(|it| it.range.start == address);
        let symbol = || Some(self.debug.symbol_at(address)?.name.clone());
        let name = function.map(|it| it.name.clone()).or_else(symbol);
        let name = name.unwrap_or_else(|| format!("${address:00$X}", self.digits));
        // A function's first instruction may be that of another, inlined.
        let line = || Some(self.debug.line_at(address)?.position);
        let position = function.and_then(|it| it.declared).or_else(line);
        let file = position.map(|it| self.debug.file(it.file));
        let is_library = file.map_or(self.has_users_lines, |it| it.is_library);
        let id = self.add(name, Some(address));
        self.routines[id].is_library = is_library;
        self.callees.insert(address, id);
        id
    }

    pub fn starts_at(&self, address: Address) -> bool {
        self.entries.contains_key(&address)
    }

    /// An index into `contexts`.
    pub fn context_at(&mut self, address: Address) -> u32 {
        let debug = self.debug.clone();
        let owner = self
            .entries
            .range(..=address)
            .next_back()
            .map(|(_, &id)| id);
        let start = debug.function_at(address).map(|it| it.range.start);
        let frames = debug.frames_at(address);
        let inlined = frames.iter().rev().filter(|it| it.is_inlined).map(|frame| {
            let known = self.by_name.get(frame.name).copied();
            let id = known.unwrap_or_else(|| self.add(frame.name.into(), None));
            self.routines[id].is_inlined = true;
            self.routines[id].is_library = frame
                .position
                .is_some_and(|it| debug.file(it.file).is_library);
            id
        });
        let inlined = inlined.collect();
        let file = debug
            .line_at(address)
            .map(|it| debug.file(it.position.file));
        let context = Context {
            owner,
            is_certain: self.spiller.contains(&address)
                || (start.is_some() && owner.is_some_and(|id| self.routines[id].entry == start)),
            inlined,
            is_library: file.map_or(self.has_users_lines, |it| it.is_library),
        };
        *self
            .context_numbers
            .entry(context)
            .or_insert_with_key(|context| {
                self.contexts.push(context.clone());
                self.contexts.len() as u32 - 1
            })
    }
}

/// What the code that can be reached from `pending` calls.
fn call_targets(system: &System, mut pending: Vec<Address>) -> Vec<Address> {
    let (mut targets, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(at) = pending.pop() {
        if at >= system.memory().shape().cells || system.memory().is_blank(at) || !seen.insert(at) {
            continue;
        }
        let Some(decoded) = system.cpu().decode(at, system.instruction_cells(at)) else {
            continue;
        };
        if matches!(decoded.flow, Flow::Next | Flow::Branch | Flow::Call) {
            pending.push(at + decoded.length);
        }
        if matches!(decoded.flow, Flow::Jump | Flow::Branch | Flow::Call) {
            pending.extend(decoded.reference);
        }
        if decoded.flow == Flow::Call {
            targets.extend(
                decoded
                    .reference
                    .filter(|&it| it < system.memory().shape().cells),
            );
        }
    }
    targets
}
