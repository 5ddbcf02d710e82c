//! Reading DWARF. What it says that our values cannot is left out, and so shows as unknown.

mod lines;
mod locations;
mod scopes;
mod tree;
mod types;

use std::collections::HashMap;

use gimli::{DwarfSections, EndianSlice, RunTimeEndian};
use sim_core::debug_info::{AddressRange, FileId, TypeId};
use sim_core::{Address, DebugInfo, MemoryShape};

use super::Registers;
use crate::allowance::Allowance;
use tree::Tree;

type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

pub(crate) struct Input<'a> {
    pub sections: DwarfSections<&'a [u8]>,
    pub is_little_endian: bool,
    /// Whether another toolchain wrote it.
    pub is_foreign: bool,
    pub shape: MemoryShape,
    pub registers: Registers,
    /// Once it is spent, the rest is left out.
    pub allowance: &'a Allowance,
}

struct Reader<'a> {
    input: &'a Input<'a>,
    tree: &'a Tree<'a>,
    debug: &'a mut DebugInfo,
    /// By unit, and the file's number there.
    files: HashMap<(usize, u64), FileId>,
    /// By the index of their entries.
    types: HashMap<usize, TypeId>,
    void: Option<TypeId>,
    /// Where functions' prologues end, in order.
    prologue_ends: Vec<Address>,
}

/// Adds lines, types, functions and variables to `debug`.
pub(crate) fn read(input: &Input, debug: &mut DebugInfo) -> gimli::Result<()> {
    let endian = match input.is_little_endian {
        true => RunTimeEndian::Little,
        false => RunTimeEndian::Big,
    };
    let tree = Tree::load(
        input.sections.borrow(|bytes| Bytes::new(bytes, endian)),
        input.allowance,
    )?;
    let mut reader = Reader {
        input,
        tree: &tree,
        debug,
        files: HashMap::new(),
        types: HashMap::new(),
        void: None,
        prologue_ends: Vec::new(),
    };
    for unit in 0..tree.unit_count() {
        reader.read_lines(unit)?;
    }
    reader.prologue_ends.sort_unstable();
    reader.read_types();
    reader.read_functions_and_globals()
}

impl Reader<'_> {
    /// The range, if it is some of the simulated memory and not a bank.
    fn range(&self, start: u64, end: u64) -> Option<AddressRange> {
        (start < end && end <= self.input.shape.cells.into()).then_some(start as u32..end as u32)
    }

    /// A linker leaves the DWARF of the functions that it drops, with 0 for their address.
    fn is_discarded(&self, start: u64) -> bool {
        start == 0 && self.input.is_foreign
    }
}
