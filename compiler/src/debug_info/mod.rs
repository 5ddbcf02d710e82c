//! Turns the notes of a listing, now that they have addresses, into debug information.

mod bounds;
mod function;
mod pointers;

use rustc_hash::FxHashMap;
use sim_core::debug_info::{self as out, AddressRange, Location, Plane, SymbolKind};
use sim_core::{Address, DebugInfo};

use crate::assemble::GENERATED;
use crate::backend::{Home, Listing, Note};
use crate::ir::{GlobalId, Handle, Linkage, Module, Position, Storage, Symbol, VariableData};
use function::Code;

/// Adds what C knows to what the assembler found. `marks` has the address of each note.
pub fn complete(
    mut debug: DebugInfo,
    module: &Module,
    listing: &Listing,
    marks: &[(u32, Address)],
) -> DebugInfo {
    forget_generated_text(&mut debug);
    let mut translator = Translator::new(module, &mut debug);
    debug.types = module.types.clone();

    let notes: Vec<_> = marks
        .iter()
        .filter_map(|&(number, address)| Some((address, listing.note_numbered(number)?)))
        .collect();
    let functions = notes.split_inclusive(|(_, note)| matches!(note, Note::EndFunction));
    let functions: Vec<_> = functions.filter_map(Code::new).collect();
    translator.find_stale_code(&functions);
    let mut symbols = Vec::new();
    for code in &functions {
        let function = code.describe(&translator);
        let (start, size) = (function.range.start, function.range.len() as u32);
        let entry = symbol(&function.name, start, size, SymbolKind::Function);
        symbols.push((module.label(Symbol::Function(code.function)), entry));
        debug.lines.extend(code.lines(&translator));
        debug.functions.push(function);
    }
    debug.bounds = bounds::describe(&translator, &functions);
    symbols.extend(global_symbols(&translator));
    debug.globals.extend(global_variables(&translator));
    name_as_in_c(&mut debug, symbols);
    debug.sort();
    debug
}

/// The symbol of each global that has an address, with its label.
fn global_symbols<'a>(translator: &Translator<'a>) -> Vec<(&'a str, out::Symbol)> {
    let module = translator.module;
    let mut namesakes = FxHashMap::<&str, u32>::default();
    for global in module.globals.values() {
        *namesakes.entry(&global.name).or_default() += 1;
    }
    let named = module.globals.iter().filter(|g| !g.1.name.is_empty());
    let symbols = named.filter_map(|(id, global)| {
        let address = translator.address_of(id)?;
        let needs_scope = global.local && namesakes[&*global.name] > 1;
        let scoped = needs_scope.then(|| scoped_name(module, global)).flatten();
        let name = scoped.unwrap_or_else(|| global.stored_name());
        let entry = symbol(&name, address, global.cells, SymbolKind::Object);
        Some((&*global.label, entry))
    });
    symbols.collect()
}

fn global_variables(translator: &Translator) -> Vec<out::Variable> {
    let globals = translator.module.globals.iter().filter(|(_, global)| {
        // One that was only declared is no variable; one that was dropped is, optimised away.
        let is_variable = global.storage != Storage::Absent || global.dropped && !global.built_in;
        is_variable && !global.local && !global.name.is_empty()
    });
    let variables = globals.map(|(id, global)| out::Variable {
        name: global.name.clone(),
        ty: global.ty,
        declared: translator.position(global.position),
        is_parameter: false,
        is_private: global.linkage == Linkage::Internal,
        storage: translator.global_storage(id),
    });
    variables.collect()
}

/// `function::name`, for a `static` local.
fn scoped_name(module: &Module, global: &crate::ir::Global) -> Option<String> {
    let at = global.position;
    let functions = module.functions.values();
    let above = functions.filter(|it| it.position.file == at.file && it.position.line <= at.line);
    let function = above.max_by_key(|it| it.position.line)?;
    Some(format!("{}::{}", function.name, global.stored_name()))
}

fn symbol(name: &str, address: Address, size: u32, kind: SymbolKind) -> out::Symbol {
    out::Symbol {
        name: name.to_owned(),
        address,
        size,
        kind,
    }
}

/// Nobody has the generated text to look at, so its lines are of no use.
fn forget_generated_text(debug: &mut DebugInfo) {
    let Some(index) = debug.files.iter().position(|file| file.path == GENERATED) else {
        return;
    };
    debug.files.remove(index);
    let generated = out::FileId(index as u32);
    let renumber =
        |position: &mut out::Position| position.file.0 -= u32::from(position.file > generated);
    debug.lines.retain(|line| line.position.file != generated);
    for line in &mut debug.lines {
        renumber(&mut line.position);
    }
    for function in &mut debug.functions {
        function.declared.take_if(|at| at.file == generated);
        function.declared.iter_mut().for_each(renumber);
    }
}

/// Adds the C names. Their labels stay as second names, and the labels inside functions as local.
fn name_as_in_c(debug: &mut DebugInfo, named: Vec<(&str, out::Symbol)>) {
    let code = named.iter().filter(|(_, s)| s.kind == SymbolKind::Function);
    let mut code: Vec<AddressRange> = code.map(|(_, s)| s.address..s.address + s.size).collect();
    code.sort_by_key(|range| range.start);
    let in_code = |address| {
        let after = code.partition_point(|range| range.start <= address);
        after > 0 && code[after - 1].contains(&address)
    };
    let names: FxHashMap<_, _> = named.iter().map(|(label, s)| (*label, s)).collect();
    debug.symbols.retain_mut(|symbol| {
        let c = names
            .get(symbol.name.as_str())
            .filter(|c| c.address == symbol.address);
        if c.is_some() || symbol.kind != SymbolKind::Constant && in_code(symbol.address) {
            symbol.kind = SymbolKind::Local;
        }
        c.is_none_or(|c| c.name != symbol.name)
    });
    debug
        .symbols
        .extend(named.iter().map(|entry| entry.1.clone()));
}

/// Gives the compiler's names for things their addresses.
struct Translator<'a> {
    module: &'a Module,
    /// By the module's number for the file.
    files: Vec<out::FileId>,
    labels: FxHashMap<String, Address>,
    /// The code during which a global may be out of date in memory.
    stale: FxHashMap<GlobalId, Vec<AddressRange>>,
    /// The array that each plane is a part of.
    arrays: FxHashMap<GlobalId, GlobalId>,
}

impl<'a> Translator<'a> {
    /// Adds the module's files to `debug`.
    fn new(module: &'a Module, debug: &mut DebugInfo) -> Self {
        let files = module.files.values().map(|file| {
            let text = (!file.lines.is_empty()).then(|| (file.lines.join("\n") + "\n").into());
            debug.add_file(out::SourceFile {
                path: file.name.clone(),
                text,
                is_library: file.built_in,
            })
        });
        let files = files.collect();
        let labels = debug.symbols.iter().map(|s| (s.name.clone(), s.address));
        let mut translator = Self {
            module,
            files,
            labels: FxHashMap::default(),
            stale: FxHashMap::default(),
            arrays: FxHashMap::default(),
        };
        for (array, global) in &module.globals {
            let planes = global.planes.iter().map(|&plane| (plane, array));
            translator.arrays.extend(planes);
        }
        for (label, address) in labels {
            translator.labels.entry(label).or_insert(address);
        }
        translator
    }

    fn position(&self, position: Position) -> Option<out::Position> {
        Some(out::Position {
            file: *self.files.get(position.file.as_u32() as usize)?,
            line: position.line,
            column: position.column + 1,
        })
        .filter(|_| position.is_known())
    }

    fn address_of(&self, id: GlobalId) -> Option<Address> {
        match self.module.globals[id].storage {
            Storage::Absent => None,
            Storage::Placed(address) => Some(address),
            _ => self
                .labels
                .get(self.module.label(Symbol::Global(id)))
                .copied(),
        }
    }

    fn find_stale_code(&mut self, functions: &[Code]) {
        let mut by_line = FxHashMap::<_, Vec<AddressRange>>::default();
        for (range, position) in functions.iter().flat_map(|code| &code.spans) {
            let ranges = by_line.entry((position.file, position.line)).or_default();
            ranges.push(range.clone());
        }
        for (id, global) in &self.module.globals {
            let planes = global.planes.iter().map(|&id| &self.module.globals[id]);
            let lines = planes.chain([global]).flat_map(|part| &part.stale_lines);
            let ranges = lines.flat_map(|line| by_line.get(line));
            let mut ranges: Vec<_> = ranges.flatten().cloned().collect();
            ranges.sort_by_key(|range| range.start);
            self.stale
                .extend((!ranges.is_empty()).then_some((id, ranges)));
        }
    }

    /// Where a global's cells are, unless none is in memory.
    fn global_location(&self, id: GlobalId) -> Option<Location> {
        let globals = &self.module.globals;
        if globals[id].planes.is_empty() {
            return self.address_of(id).map(Location::Memory);
        }
        let plane = |&plane: &GlobalId| match self.address_of(plane) {
            Some(start) => Plane::At(start + self.module.spare_in_planes(id)),
            None => globals[plane].always.map_or(Plane::Gone, Plane::Constant),
        };
        let planes = Location::Planes(globals[id].planes.iter().map(plane).collect());
        planes.anchor().map(|_| planes)
    }

    /// Adds to a location what its handles mean. `None` if an array that they count in has gone.
    fn with_handles(&self, stored: Location, handles: &[Handle]) -> Option<Location> {
        if handles.is_empty() {
            return Some(stored);
        }
        let layout = self.module.layout;
        let pointer = layout.cells(layout.pointer);
        let described = handles.iter().map(|handle| {
            let (at, stride) = handle.field.unwrap_or((0, pointer));
            Some(out::Handle {
                at,
                stride,
                cells: handle.field.map_or(pointer, |_| 1),
                array: self.global_location(handle.array)?.anchor()?,
                element_cells: self.module.globals[handle.array].planes.len().max(1) as u32,
                offset: handle.offset,
                has_null: handle.has_null,
            })
        });
        let described = described.collect::<Option<_>>()?;
        Some(Location::Handles(Box::new(stored), described))
    }

    fn global_storage(&self, id: GlobalId) -> out::Storage {
        let (stored, handles) = (self.global_location(id), &self.module.globals[id].handles);
        let Some(location) = stored.and_then(|it| self.with_handles(it, handles)) else {
            return out::Storage::Ranged(Vec::new());
        };
        let Some(stale) = self.stale.get(&id) else {
            return out::Storage::Fixed(location);
        };
        let starts = [0].into_iter().chain(stale.iter().map(|range| range.end));
        let ends = stale.iter().map(|range| range.start);
        let gaps = starts.zip(ends.chain([self.module.layout.memory_cells]));
        let gaps = gaps.filter(|(start, end)| start < end);
        out::Storage::Ranged(gaps.map(|(a, b)| (a..b, location.clone())).collect())
    }

    fn variable(&self, variable: &VariableData, storage: out::Storage) -> out::Variable {
        out::Variable {
            name: variable.name.clone(),
            ty: variable.ty,
            declared: self.position(variable.position),
            is_parameter: variable.is_parameter,
            is_private: false,
            storage,
        }
    }

    fn location(&self, home: &Home) -> Option<Location> {
        let layout = self.module.layout;
        let piece = |cells, location| out::Piece { cells, location };
        Some(match home {
            Home::Static { label, offset } => {
                Location::Memory(self.labels.get(label)?.wrapping_add_signed(*offset))
            }
            Home::Register(name) => Location::Register(name.clone()),
            Home::RegisterRelative { register, offset } => Location::Relative {
                base: out::Base::Register(register.clone()),
                offset: *offset,
            },
            Home::PointerRelative { label, offset } => Location::Relative {
                base: out::Base::Pointer {
                    address: *self.labels.get(label)?,
                    cells: layout.cells(layout.pointer),
                },
                offset: *offset,
            },
            Home::Constant(bits) => Location::Constant((*bits).into()),
            Home::AddressByte {
                label,
                offset,
                byte,
            } => {
                let address = self.labels.get(label)?.wrapping_add_signed(*offset);
                Location::Constant(address.to_le_bytes()[*byte].into())
            }
            Home::Cells(cells) => {
                Location::Pieces(cells.iter().map(|c| piece(1, self.location(c))).collect())
            }
        })
    }
}
