//! A whole program: its functions and global objects.

use std::path::PathBuf;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use sim_core::debug_info::{Type, TypeId};

use super::{Base, Body, FileId, Position, SourceFile, Value, Width, index};
use crate::{DataLayout, Excerpt};

index!(FunctionId, "function");
index!(GlobalId, "global");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// `static`, or made by the compiler. Its name need not be unique.
    Internal,
    /// Known to all sources by its name.
    External,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Width>,
    pub result: Option<Width>,
}

impl Signature {
    /// Whether a call may pass these arguments, and take a result of this width or none.
    pub fn suits(&self, body: &Body, arguments: &[Value], result: Option<Width>) -> bool {
        let widths = arguments.iter().map(|&argument| body.width(argument));
        widths.eq(self.parameters.iter().copied()) && (result.is_none() || result == self.result)
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// Its unique name in the assembly. Given just before code is generated.
    pub label: String,
    pub linkage: Linkage,
    pub signature: Signature,
    /// `None` if it is only declared, is written in assembly, or has been dropped.
    pub body: Option<Body>,
    /// An assembly source defines it.
    pub in_assembly: bool,
    /// Assembly or a command names it, so it stays, and has the documented calling convention.
    pub kept: bool,
    /// It is entered by an interrupt, and so is always kept.
    pub interrupt: bool,
    pub never_inline: bool,
    /// It is part of the compiler's own library.
    pub built_in: bool,
    /// What a pointer to it holds, on a machine that cannot jump to an address in a value.
    pub number: Option<u32>,
    /// The source type of its result.
    pub result_type: Option<TypeId>,
    /// Its definition, or else its declaration.
    pub position: Position,
}

impl Function {
    /// A declaration.
    pub fn new(name: impl Into<String>, linkage: Linkage, signature: Signature) -> Self {
        Self {
            name: name.into(),
            label: String::new(),
            linkage,
            signature,
            body: None,
            in_assembly: false,
            kept: false,
            interrupt: false,
            never_inline: false,
            built_in: false,
            number: None,
            result_type: None,
            position: Position::NONE,
        }
    }
}

/// A pointer in an initialiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// The pointer's first cell within the object.
    pub at: u32,
    pub symbol: Symbol,
    pub offset: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Initialiser {
    /// Every cell of the object; 0 under a relocation.
    pub cells: Vec<u32>,
    /// In ascending order of place.
    pub relocations: Vec<Relocation>,
}

impl Initialiser {
    /// The number whose first cell is at `at`.
    pub fn read(&self, layout: DataLayout, at: u32, width: Width) -> u32 {
        let cells = &self.cells[at as usize..][..layout.cells(width) as usize];
        let append = |high: u32, &cell: &u32| high.unbounded_shl(layout.cell.bits()) | cell;
        cells.iter().rev().fold(0, append)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It is only declared, or has been dropped.
    Absent,
    /// An assembly source defines it.
    Assembly,
    Zeroed,
    Initialised(Initialiser),
    /// `@ address`: it takes no room in the image, and nothing else may lie there.
    Placed(u32),
    /// The built-in `heap`: last in memory, and open-ended.
    Heap,
}

/// A pointer that is kept as the number of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub array: GlobalId,
    /// The cell of the array that the number 0 stands for.
    pub offset: i32,
    /// Whether 0 is the null pointer instead.
    pub has_null: bool,
    /// If it is a byte in memory, how far it lies into how large an element of its holder.
    pub field: Option<(u32, u32)>,
}

impl Handle {
    /// A value that counts elements from some cell of an array.
    pub fn from_zero((array, offset): (GlobalId, i32)) -> Self {
        Self {
            array,
            offset,
            has_null: false,
            field: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a string or another literal.
    pub name: String,
    /// Its unique name in the assembly. Given just before code is generated.
    pub label: String,
    pub linkage: Linkage,
    /// Its size, or 0 if that is not known.
    pub cells: u32,
    pub storage: Storage,
    /// Nothing changes it: it is a literal, or `const` and not `volatile`.
    pub read_only: bool,
    /// Assembly or a command names it, so it stays, as declared.
    pub kept: bool,
    /// It is part of the compiler's own library.
    pub built_in: bool,
    /// It is no variable of the file: it is a `static` local, or part of another object.
    pub local: bool,
    /// If it has been split by the byte of its element, the objects that hold it instead.
    pub planes: Vec<GlobalId>,
    /// If it is an array, the cells from one element to the next in each dimension, outermost first.
    pub strides: Vec<u32>,
    /// The pointers in it that have become numbers.
    pub handles: Vec<Handle>,
    /// The value that each of its cells is known to have throughout.
    pub always: Option<u32>,
    /// It was defined, but nothing uses it.
    pub dropped: bool,
    /// The lines during which it may be out of date in memory, as a store was left out.
    pub stale_lines: FxHashSet<(FileId, u32)>,
    pub ty: Option<TypeId>,
    pub position: Position,
}

impl Global {
    /// The name of its cells, which is not the variable's if they would be misread under that.
    pub fn stored_name(&self) -> String {
        match self.name.as_str() {
            "" => "literal".to_owned(),
            name if !self.handles.is_empty() => format!("{name}_handle"),
            name => name.to_owned(),
        }
    }

    pub fn new(name: impl Into<String>, linkage: Linkage, cells: u32, storage: Storage) -> Self {
        Self {
            name: name.into(),
            label: String::new(),
            linkage,
            cells,
            storage,
            read_only: false,
            kept: false,
            built_in: false,
            local: false,
            planes: Vec::new(),
            strides: Vec::new(),
            handles: Vec::new(),
            always: None,
            dropped: false,
            stale_lines: FxHashSet::default(),
            ty: None,
            position: Position::NONE,
        }
    }

    /// Whether the compiler lays it out, so that it overlaps no other object.
    pub fn has_own_storage(&self) -> bool {
        matches!(self.storage, Storage::Zeroed | Storage::Initialised(_))
    }

    /// Whether a user may look at it after the run, so that its layout and final value must stay.
    pub fn is_observable(&self) -> bool {
        self.kept
            || (self.linkage == Linkage::External && !self.built_in)
            || matches!(self.storage, Storage::Placed(_) | Storage::Assembly)
    }
}

/// Every source of a program is lowered into the same module, which joins external names.
#[derive(Clone, Debug)]
pub struct Module {
    pub layout: DataLayout,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub files: PrimaryMap<FileId, SourceFile>,
    /// Source types, for debug information. Indexed by [`TypeId`].
    pub types: Vec<Type>,
    /// The headers that were read from the host.
    pub headers: Vec<PathBuf>,
    /// The cells that the sources seem to reach by their addresses.
    pub fixed_memory: Vec<std::ops::Range<u32>>,
    externals: FxHashMap<String, Symbol>,
}

impl Module {
    pub fn new(layout: DataLayout) -> Self {
        Self {
            layout,
            functions: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            files: PrimaryMap::new(),
            types: Vec::new(),
            headers: Vec::new(),
            fixed_memory: Vec::new(),
            externals: FxHashMap::default(),
        }
    }

    /// What an external name stands for, if any source has declared it.
    pub fn external(&self, name: &str) -> Option<Symbol> {
        self.externals.get(name).copied()
    }

    /// Adds a function. Ask [`Module::external`] first if it is external.
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        if function.linkage == Linkage::External {
            let symbol = Symbol::Function(self.functions.next_key());
            self.externals.insert(function.name.clone(), symbol);
        }
        self.functions.push(function)
    }

    /// Adds an object. Ask [`Module::external`] first if it is external.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        if global.linkage == Linkage::External {
            let symbol = Symbol::Global(self.globals.next_key());
            self.externals.insert(global.name.clone(), symbol);
        }
        self.globals.push(global)
    }

    pub fn external_function(&self, name: &str) -> Option<FunctionId> {
        match self.external(name)? {
            Symbol::Function(function) => Some(function),
            Symbol::Global(_) => None,
        }
    }

    pub fn main(&self) -> Option<FunctionId> {
        self.external_function("main")
    }

    /// The functions that have code.
    pub fn bodies(&self) -> impl Iterator<Item = (FunctionId, &Body)> {
        let functions = self.functions.iter();
        functions.filter_map(|(id, function)| Some((id, function.body.as_ref()?)))
    }

    /// Lets `edit` change each body, which is out of the module meanwhile.
    pub fn edit_bodies(&mut self, mut edit: impl FnMut(&mut Module, FunctionId, &mut Body)) {
        for id in self.functions.keys() {
            if let Some(mut body) = self.functions[id].body.take() {
                edit(self, id, &mut body);
                self.functions[id].body = Some(body);
            }
        }
    }

    /// Every function and global, whether defined or not.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        let functions = self.functions.keys().map(Symbol::Function);
        functions.chain(self.globals.keys().map(Symbol::Global))
    }

    pub fn is_defined(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(id) => {
                self.functions[id].body.is_some() || self.functions[id].in_assembly
            }
            Symbol::Global(id) => self.globals[id].storage != Storage::Absent,
        }
    }

    pub fn position(&self, symbol: Symbol) -> Position {
        match symbol {
            Symbol::Function(id) => self.functions[id].position,
            Symbol::Global(id) => self.globals[id].position,
        }
    }

    pub fn keep(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Function(id) => self.functions[id].kept = true,
            Symbol::Global(id) => self.globals[id].kept = true,
        }
    }

    pub fn define_in_assembly(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Function(id) => self.functions[id].in_assembly = true,
            Symbol::Global(id) => self.globals[id].storage = Storage::Assembly,
        }
    }

    /// Makes a function internal. A later declaration of its name is of another function.
    pub fn internalise(&mut self, id: FunctionId) {
        let function = &mut self.functions[id];
        if std::mem::replace(&mut function.linkage, Linkage::Internal) == Linkage::External {
            self.externals.remove(&function.name);
        }
    }

    /// The size of an object that no access may leave. Placed objects and the heap may be left.
    pub fn extent(&self, body: &Body, base: Base) -> Option<u32> {
        let cells = match base {
            Base::Slot(slot) => body.slots[slot].cells,
            Base::Global(id) if self.globals[id].has_own_storage() => self.globals[id].cells,
            _ => 0,
        };
        (cells > 0).then_some(cells)
    }

    /// How many cells come before the first element in each of an array's planes.
    pub fn spare_in_planes(&self, array: GlobalId) -> u32 {
        let Global { cells, planes, .. } = &self.globals[array];
        let spare = |&plane: &GlobalId| self.globals[plane].cells - cells / planes.len() as u32;
        planes.first().map_or(0, spare)
    }

    /// The size that an object was declared with, and its strides if it is an array.
    pub fn shape<'a>(&'a self, body: &'a Body, base: Base) -> (u32, &'a [u32]) {
        match base {
            Base::Global(id) => (self.globals[id].cells, &self.globals[id].strides),
            Base::Slot(slot) => {
                let variable = body.slots[slot].variable;
                let strides = variable.map_or(&[][..], |v| &body.variables[v].strides);
                (body.slots[slot].cells, strides)
            }
            Base::Function(_) => (0, &[]),
        }
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Function(function) => &self.functions[function].name,
            Symbol::Global(global) => &self.globals[global].name,
        }
    }

    pub fn label(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Function(function) => &self.functions[function].label,
            Symbol::Global(global) => &self.globals[global].label,
        }
    }

    /// The source at `position`, for a diagnostic.
    pub fn excerpt(&self, position: Position) -> Option<Excerpt> {
        let file = self
            .files
            .get(position.file)
            .filter(|_| position.is_known())?;
        let text = file.line(position.line).unwrap_or_default();
        let start = text.floor_char_boundary(position.column as usize);
        Some(Excerpt {
            file: file.name.clone(),
            line: position.line,
            text: text.to_owned(),
            span: start..text.ceil_char_boundary(start + 1),
            label: None,
        })
    }
}
