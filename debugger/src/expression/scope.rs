//! What names mean, and where values are read from: a machine, seen from one frame.

use super::Kind;
use super::operand::{Object, Operand, Source, Ty};
use crate::view::Cycle;
use crate::{Error, Expression, Result};
use sim_core::debug_info::{Cell, Function, Location, Storage, SymbolKind, Variable};
use sim_core::{Address, DebugInfo, MemoryShape, System};
use std::collections::HashMap;

/// What `@` names besides registers and flags.
pub(crate) const COUNTERS: [&str; 7] = [
    "cycles", "time", "r0", "result", "elapsed", "stop", "output",
];

/// Of a larger variable, a caller keeps only so many cells.
const MOST_SAVED_CELLS: u32 = 256;

/// A frame's registers and variables at the moment that it made a call.
#[derive(Debug, Default)]
pub(crate) struct Saved {
    pub(super) registers: Vec<u32>,
    pub(super) cells: HashMap<Address, u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub system: &'a System,
    pub debug: &'a DebugInfo,
    pub pc: Address,
    /// Which of the frames at `pc`, counting inlined calls from the innermost.
    pub inlined: usize,
    /// For a frame that has called another.
    pub saved: Option<&'a Saved>,
    /// Whether a later call of the same function has taken over its static variables.
    pub is_reentered: bool,
    /// The cycles of the current instruction that have passed.
    pub passed: &'a [Cycle],
    pub cycles: u64,
    pub stop: &'a str,
    pub output: &'a [u8],
    pub result: Option<i64>,
    pub elapsed: Option<u64>,
}

impl<'a> Scope<'a> {
    /// The innermost frame.
    pub fn new(system: &'a System, debug: &'a DebugInfo) -> Self {
        Self {
            system,
            debug,
            pc: system.pc(),
            inlined: 0,
            saved: None,
            is_reentered: false,
            passed: &[],
            cycles: system.cycles(),
            stop: "",
            output: &[],
            result: None,
            elapsed: None,
        }
    }

    pub fn shape(&self) -> MemoryShape {
        self.system.memory().shape()
    }

    pub fn peek(&self, address: Address) -> u32 {
        let is_write =
            |it: &&Cycle| it.action == "write" && it.address.is_some_and(|at| at.value == address);
        let written = self.passed.iter().rfind(is_write).and_then(|it| it.value);
        written.map_or_else(|| self.system.peek(address), |it| it.value)
    }

    /// The frame's variables that no inner one hides, parameters first.
    pub fn locals(&self) -> Vec<&'a Variable> {
        let frame = self.debug.frames_at(self.pc).into_iter().nth(self.inlined);
        let all = frame.map_or(Vec::new(), |frame| frame.variables);
        let is_visible = |&(index, it): &(usize, &&Variable)| {
            all[index + 1..].iter().all(|later| later.name != it.name)
        };
        all.iter()
            .enumerate()
            .filter(is_visible)
            .map(|(_, it)| *it)
            .collect()
    }

    pub fn local_named(&self, name: &str) -> Option<&'a Variable> {
        self.locals().into_iter().find(|it| it.name == name)
    }

    /// Whether a local is `static`, and so outlives its calls. Such a one has a symbol of its own,
    /// where an automatic one has none or, in a static frame, one that tells its role.
    pub fn is_static(&self, variable: &Variable) -> bool {
        let Some(&Location::Memory(address)) = variable.location_at(self.pc) else {
            return false;
        };
        self.debug.symbol_at(address).is_some_and(|symbol| {
            let is_in_frame = ["local_", "formal_", "temporary_"]
                .iter()
                .any(|it| symbol.name.starts_with(it));
            !variable.is_parameter && !is_in_frame && symbol.name.contains(&variable.name)
        })
    }

    pub fn local(&self, variable: &Variable) -> Operand {
        let function = self.debug.function_at(self.pc);
        let in_prologue = function
            .and_then(|it| it.prologue_end)
            .is_some_and(|end| self.pc < end);
        let is_frozen = match (&variable.storage, variable.location_at(self.pc)) {
            _ if self.is_static(variable) => return self.global(variable),
            (Storage::Fixed(_), _) | (_, None | Some(Location::Relative { .. })) if in_prologue => {
                return Operand::missing("not in place yet");
            }
            (_, Some(Location::Relative { .. })) => false,
            (Storage::Fixed(_), _) => self.is_reentered,
            // Its address is never taken, so no callee changes it, but one may take its place.
            (Storage::Ranged(_), _) => self.saved.is_some(),
        };
        self.variable(variable, is_frozen)
    }

    /// Wherever it is looked at from, the innermost frame decides whether memory holds its value.
    pub fn global(&self, variable: &Variable) -> Operand {
        let pc = self.system.pc();
        let operand = Self { pc, ..*self }.variable(variable, false);
        self.described_array(&operand).unwrap_or(operand)
    }

    /// The local in static memory that holds a cell, such as `count+1`. Functions share such cells.
    pub fn local_name_of(&self, address: Address) -> Option<String> {
        self.locals().into_iter().find_map(|variable| {
            let Storage::Fixed(Location::Memory(start)) = variable.storage else {
                return None;
            };
            match address
                .checked_sub(start)
                .filter(|&it| it < self.debug_size(variable))?
            {
                0 => Some(variable.name.clone()),
                offset => Some(format!("{}+{offset}", variable.name)),
            }
        })
    }

    fn variable(&self, variable: &Variable, is_frozen: bool) -> Operand {
        let ty = variable.ty.map_or(Ty::Plain, Ty::Of);
        let source = match variable.location_at(self.pc) {
            Some(location) => Source::Object(Object {
                is_frozen,
                ..Object::new(location.clone(), self.debug_size(variable))
            }),
            None => Source::Missing("optimised away"),
        };
        Operand { ty, source }
    }

    /// A variable without a type is as large as its symbol, or else as an address.
    pub(super) fn debug_size(&self, variable: &Variable) -> u32 {
        let symbol = match variable.storage {
            Storage::Fixed(Location::Memory(address)) => self.debug.symbol_at(address),
            _ => None,
        };
        let untyped = symbol.map(|it| it.size).filter(|&size| size > 0);
        let size = variable.ty.map(|ty| self.debug.size_of(ty)).or(untyped);
        size.unwrap_or(self.pointer_cells())
    }

    pub(super) fn pointer_cells(&self) -> u32 {
        self.shape().cells.ilog2().div_ceil(self.shape().cell_bits)
    }

    /// A variable, an enumerator, a function or a label.
    pub fn name(&self, name: &str) -> Result<Operand> {
        if let Some(variable) = self.local_named(name) {
            return Ok(self.local(variable));
        }
        let name = name.strip_prefix("::").unwrap_or(name);
        let function = self.debug.function_seen_from(name, self.pc);
        let is_hidden =
            |global: &&Variable| function.is_some_and(|function| self.is_nearer(function, global));
        if let Some(variable) = self
            .debug
            .global_named(name, self.pc)
            .filter(|it| !is_hidden(it))
        {
            return Ok(self.global(variable));
        }
        if let Some(variable) = self.basic_variable(name) {
            return Ok(variable);
        }
        if let Some(function) = function {
            return Ok(Operand::label(
                function.range.start,
                function.range.len() as u32,
            ));
        }
        if let Some(value) = self.debug.enumerator_named(name) {
            return Ok(Operand::from(value));
        }
        self.symbol(name).ok_or_else(|| self.unknown(name))
    }

    fn is_nearer(&self, function: &Function, global: &Variable) -> bool {
        self.debug
            .remoteness(function.declared, function.is_private, self.pc)
            < self
                .debug
                .remoteness(global.declared, global.is_private, self.pc)
    }

    /// Of several with one name, as local labels are, the nearest.
    pub fn symbol(&self, name: &str) -> Option<Operand> {
        let symbols = self.debug.symbols_named(name).into_iter();
        let symbol = symbols.min_by_key(|it| (it.kind, it.address.abs_diff(self.pc)))?;
        Some(match symbol.kind {
            SymbolKind::Constant => Operand::from(i64::from(symbol.address)),
            _ => Operand::label(symbol.address, symbol.size),
        })
    }

    /// Every name that means something here.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let variables = self.locals().into_iter().chain(&self.debug.globals);
        let names = variables.map(|it| &it.name);
        let names = names.chain(self.debug.functions.iter().map(|it| &it.name));
        let names = names.chain(self.debug.enumerators().map(|(name, _)| name));
        let names = names.chain(self.debug.symbols.iter().map(|it| &it.name));
        names.map(String::as_str)
    }

    /// Finds a name that means nothing here, before the expression is needed.
    pub fn check_names(&self, expression: &Expression) -> Result<()> {
        expression
            .root
            .nodes()
            .try_for_each(|node| match &node.kind {
                Kind::Name(name) => self.name(name).map(drop),
                Kind::Register(name) => self.register(name).map(drop),
                Kind::Binary(operator) => self.check_operator(operator),
                _ => Ok(()),
            })
    }

    fn unknown(&self, name: &str) -> Error {
        let error = Error::new(format_args!("there is no `{name}` here"));
        if self.system.register_index(name).is_some() {
            error.help(format_args!("the register is @{name}"))
        } else if name.ends_with('%') && !self.is_basic() {
            error.help("put a space before the operator %")
        } else if name.len() > 1
            && !self.is_basic()
            && name.chars().all(|it| it.is_ascii_hexdigit())
        {
            error.help(format_args!("write a hex number as ${name}"))
        } else {
            error.suggest(name, self.names())
        }
    }

    /// What follows an `@`: a register, a flag, a counter or a local label.
    pub(super) fn register(&self, name: &str) -> Result<Operand> {
        let plain = |source| Operand {
            ty: Ty::Plain,
            source,
        };
        if let Some(index) = self.system.register_index(name) {
            return Ok(plain(Source::Register { index, bit: None }));
        }
        let registers = self.system.cpu().registers();
        let flag = registers.iter().enumerate().find_map(|(index, register)| {
            let is_named = |letter: u8| name.as_bytes().eq_ignore_ascii_case(&[letter]);
            let bit = register.flags?.bytes().rev().position(is_named)?;
            Some(Source::Register {
                index,
                bit: Some(bit as u32),
            })
        });
        Ok(plain(match &*name.to_lowercase() {
            "cycles" => Source::Number(self.cycles as i64),
            "time" => Source::Number(self.system.instructions() as i64),
            "r0" => Source::Number(self.system.result().into()),
            "result" => self.result.map_or(
                Source::Missing("not known before a `call` or `finish`"),
                Source::Number,
            ),
            "elapsed" => self
                .elapsed
                .map_or(Source::Missing("not known before a `call`"), |it| {
                    Source::Number(it as i64)
                }),
            "stop" => Source::Text(self.stop.into()),
            "output" => Source::Text(self.output.into()),
            _ => {
                let found = flag.map(plain).or_else(|| self.symbol(&format!("@{name}")));
                return found.ok_or_else(|| {
                    let names = registers.iter().map(|it| it.name).chain(COUNTERS);
                    let names = names.collect::<Vec<_>>().join(" @").to_lowercase();
                    Error::new(format_args!("there is no @{name}, only @{names}"))
                });
            }
        }))
    }

    /// The symbol that an address lies in, such as `table+3`.
    pub fn name_of(&self, address: Address) -> Option<String> {
        if let Some(symbol) = self.debug.symbol_at(address) {
            return Some(symbol.name.clone());
        }
        let (symbol, offset) = self.debug.symbol_containing(address)?;
        // A label of unknown size is no name for what lies far past it.
        (symbol.size > 0 || offset < 0x100).then(|| format!("{}+{offset}", symbol.name))
    }

    /// What the frames at `pc` will need, to show their variables while a callee runs.
    pub fn save(&self) -> Saved {
        let registers = 0..self.system.cpu().registers().len();
        let mut saved = Saved {
            registers: registers.map(|index| self.system.register(index)).collect(),
            cells: HashMap::new(),
        };
        let frames = self.debug.frames_at(self.pc);
        for variable in frames.iter().flat_map(|frame| &frame.variables) {
            let Some(location) = variable.location_at(self.pc) else {
                continue;
            };
            for index in 0..self.debug_size(variable).min(MOST_SAVED_CELLS) {
                let mut addresses = match location.cell(index, self.shape()) {
                    Some(Cell::Relative { base, .. }) => Self::cells_of(base).collect(),
                    _ => Vec::new(),
                };
                addresses.extend(self.spot(location, index).ok().and_then(|it| it.address()));
                saved
                    .cells
                    .extend(addresses.into_iter().map(|at| (at, self.peek(at))));
            }
        }
        saved
    }
}
