//! A program's globals, as numbers that any CPU would agree on.

use crate::listing::printable;
use sim_core::debug_info::{Cell, Encoding, Storage, SymbolKind, Type, TypeId};
use sim_core::{Address, DebugInfo, MemoryShape, System};
use std::collections::{BTreeMap, BTreeSet};

/// A damaged debug file may hold a loop of types, or an array larger than memory.
const DEEPEST_TYPE: usize = 32;
const MOST_SCALARS: usize = 1 << 18;
const LONGEST_SCALAR: u32 = 4;

/// A variable that is one number, or such a part of one.
#[derive(Clone, Copy)]
pub struct Scalar {
    /// From the least significant.
    addresses: [Address; LONGEST_SCALAR as usize],
    cells: u32,
    shift: u32,
    pub bits: u32,
    pub is_signed: bool,
}

/// Each global's scalars, by its name. Theirs are what follows that, as in `[3].x`.
pub type Globals = BTreeMap<String, Vec<(Box<str>, Scalar)>>;

impl Scalar {
    pub fn addresses(&self) -> &[Address] {
        &self.addresses[..self.cells as usize]
    }

    /// Its low `bits`.
    pub fn value(&self, system: &System) -> u32 {
        let cell_bits = system.memory().shape().cell_bits;
        let cells = self
            .addresses()
            .iter()
            .map(|&address| u64::from(system.memory().get(address)));
        let whole = cells.rfold(0, |high, cell| high << cell_bits | cell);
        (whole >> self.shift) as u32 & u32::MAX >> (32 - self.bits)
    }
}

/// The program's own globals, or in assembly its labelled data. Pointers and unions are left out,
/// since they differ with the layout. What is left out is listed, with no scalars.
pub fn globals(debug: &DebugInfo, shape: MemoryShape) -> Globals {
    let (mut globals, mut room) = (Globals::new(), MOST_SCALARS);
    for global in &debug.globals {
        let is_library = global
            .declared
            .is_some_and(|it| debug.file(it.file).is_library);
        if let (Storage::Fixed(location), Some(ty), false) =
            (&global.storage, global.ty, is_library)
        {
            let address = |cell| match location.cell(cell, shape)? {
                Cell::Memory(address) => (address < shape.cells).then_some(address),
                _ => None,
            };
            let mut walk = Walk {
                debug,
                shape,
                address: &address,
                room: &mut room,
                scalars: Vec::new(),
                omitted: BTreeSet::new(),
            };
            walk.visit(ty, 0, String::new(), 0);
            let name = printable(&global.name);
            for part in walk.omitted.iter().filter(|_| !walk.scalars.is_empty()) {
                globals.entry(format!("{name}{part}")).or_default();
            }
            globals.entry(name).or_insert(walk.scalars);
        }
    }
    for symbol in debug.symbols.iter().filter(|it| {
        it.kind == SymbolKind::Object && debug.globals.is_empty() && debug.types.is_empty()
    }) {
        let cells = (symbol.address..shape.cells).take(room.min(symbol.size.max(1) as usize));
        let scalars = cells.map(|address| {
            let name = if symbol.size > 1 {
                format!("+{}", address - symbol.address)
            } else {
                String::new()
            };
            (
                name.into(),
                Scalar {
                    addresses: [address; _],
                    cells: 1,
                    shift: 0,
                    bits: shape.cell_bits,
                    is_signed: false,
                },
            )
        });
        room -= globals
            .entry(printable(&symbol.name))
            .or_insert(scalars.collect())
            .len()
            .min(room);
    }
    globals
}

/// `[].next`, for `[3].next`.
fn without_indices(path: &str) -> String {
    let parts = path.split_inclusive('[');
    let parts = parts.map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    parts.collect()
}

struct Walk<'a> {
    debug: &'a DebugInfo,
    shape: MemoryShape,
    /// Where each cell of the variable is.
    address: &'a dyn Fn(u32) -> Option<Address>,
    room: &'a mut usize,
    scalars: Vec<(Box<str>, Scalar)>,
    /// The parts that are no scalars, without their indices.
    omitted: BTreeSet<String>,
}

impl Walk<'_> {
    /// `None` once there is no more room.
    fn visit(&mut self, ty: TypeId, offset: u32, name: String, depth: usize) -> Option<()> {
        *self.room = self.room.checked_sub(1).filter(|_| depth < DEEPEST_TYPE)?;
        match self.debug.underlying_type(ty) {
            &Type::Array { element, count } => {
                let size = self.debug.size_of(element);
                for index in 0..count.unwrap_or(0) {
                    self.visit(
                        element,
                        offset.checked_add(index.checked_mul(size)?)?,
                        format!("{name}[{index}]"),
                        depth + 1,
                    )?;
                }
            }
            Type::Record {
                is_union: false,
                members,
                ..
            } => {
                for member in members {
                    let (offset, name) = (
                        offset.checked_add(member.offset)?,
                        format!("{name}.{}", printable(&member.name)),
                    );
                    match member.bit_field {
                        Some(field) => _ = self.add(name, offset, field.shift, field.width, false),
                        None => self.visit(member.ty, offset, name, depth + 1)?,
                    }
                }
            }
            &Type::Scalar { bits, encoding, .. } => {
                self.add(
                    name,
                    offset,
                    0,
                    bits,
                    matches!(encoding, Encoding::Signed | Encoding::SignedChar),
                );
            }
            &Type::Enum { cells, .. } => {
                _ = self.add(
                    name,
                    offset,
                    0,
                    cells.saturating_mul(self.shape.cell_bits),
                    true,
                )
            }
            _ => _ = self.omitted.insert(without_indices(&name)),
        }
        Some(())
    }

    /// `None` if it is too wide, or not all in memory.
    fn add(
        &mut self,
        name: String,
        offset: u32,
        shift: u32,
        bits: u32,
        is_signed: bool,
    ) -> Option<()> {
        let end = shift
            .checked_add(bits)
            .filter(|&end| end <= 32 && bits > 0)?;
        let (cells, mut addresses) = (end.div_ceil(self.shape.cell_bits), [0; _]);
        for cell in 0..cells {
            addresses[cell as usize] = (self.address)(offset.checked_add(cell)?)?;
        }
        self.scalars.push((
            name.into(),
            Scalar {
                addresses,
                cells,
                shift,
                bits,
                is_signed,
            },
        ));
        Some(())
    }
}
