//! Dividing an image into instructions and data.
//!
//! Following the jumps from the start finds what is surely code. Of the rest, long runs of one
//! value and of text are data, and what decodes is listed as code, since a jump table may lead
//! there.

use crate::program::Program;
use sim_core::debug_info::SectionKind;
use sim_core::{Address, Decoded, Flow, InstructionCells};
use std::collections::BTreeSet;

const SHORTEST_FILL: usize = 16;
const SHORTEST_TEXT: usize = 8;
const LONGEST_TEXT: usize = 48;
const DATA_ROW_BYTES: usize = 8;

pub(super) struct Row<'a> {
    pub address: Address,
    pub cells: &'a [u32],
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Instruction(Decoded),
    Data,
    Text,
    Fill,
}

impl Row<'_> {
    pub fn end(&self) -> Address {
        self.address + self.cells.len() as Address
    }
}

pub(super) fn padded(cells: &[u32]) -> InstructionCells {
    std::array::from_fn(|index| cells.get(index).copied().unwrap_or(0))
}

pub(super) fn divide(program: &Program) -> Vec<Row<'_>> {
    let code = reachable(program);
    // No guess at what cells are may run over one of these.
    let mut boundaries = code.clone();
    boundaries.extend(program.debug.symbols.iter().map(|symbol| symbol.address));
    boundaries.extend(program.cpu.reset_vector().map(|vector| *vector.start()));

    let mut rows: Vec<Row> = Vec::new();
    for segment in program.image.segments() {
        let mut address = segment.start;
        while address < segment.end() {
            let offset = (address - segment.start) as usize;
            let rest = &segment.cells[offset..];
            let boundary = boundaries.range(address + 1..).next();
            let room =
                boundary.map_or(rest.len(), |next| rest.len().min((next - address) as usize));
            let known = code
                .contains(&address)
                .then(|| decode(program, address, rest));
            let (kind, length) = match known.flatten() {
                Some(decoded) => (Kind::Instruction(decoded), decoded.length as usize),
                None => guess(program, address, &rest[..room]),
            };
            let joins = |last: &mut Row| {
                let bytes = last.cells.len() * program.cpu.memory().cell_bytes();
                (last.kind, kind, last.end()) == (Kind::Data, Kind::Data, address)
                    && bytes < DATA_ROW_BYTES
                    && !boundaries.contains(&address)
            };
            let earlier = rows.pop_if(joins).map_or(0, |last| last.cells.len());
            rows.push(Row {
                address: address - earlier as Address,
                cells: &segment.cells[offset - earlier..offset + length],
                kind,
            });
            address += length as Address;
        }
    }
    rows
}

/// The instruction that `cells` start with, if they hold all of one.
fn decode(program: &Program, address: Address, cells: &[u32]) -> Option<Decoded> {
    let decoded = program.cpu.decode(address, padded(cells))?;
    (decoded.length as usize <= cells.len()).then_some(decoded)
}

/// What the first of `cells` seem to be, and how many of them.
fn guess(program: &Program, address: Address, cells: &[u32]) -> (Kind, usize) {
    let same = cells.iter().take_while(|&&cell| cell == cells[0]).count();
    let is_text = |&&cell: &&u32| (0x20..0x7F).contains(&cell) && cell != u32::from(b'"');
    let text = cells.iter().take(LONGEST_TEXT).take_while(is_text).count();
    let section = program.debug.section_at(address);
    let is_data = section.is_some_and(|section| section.kind != SectionKind::Code)
        || program
            .cpu
            .reset_vector()
            .is_some_and(|it| it.contains(&address));
    match decode(program, address, cells) {
        _ if same >= SHORTEST_FILL => (Kind::Fill, same),
        _ if text >= SHORTEST_TEXT => (Kind::Text, text),
        Some(decoded) if !is_data => (Kind::Instruction(decoded), decoded.length as usize),
        _ => (Kind::Data, 1),
    }
}

/// Where the program starts, by the same rules as a run.
pub(super) fn entry(program: &Program) -> Option<Address> {
    let mut system = sim_core::System::new(program.cpu.clone());
    system.boot(&program.image);
    program.image.get(system.pc()).map(|_| system.pc())
}

/// The addresses of the instructions that control can be seen to reach.
fn reachable(program: &Program) -> BTreeSet<Address> {
    let mut pending: Vec<Address> = entry(program).into_iter().collect();
    pending.extend(program.debug.functions.iter().map(|it| it.range.start));
    let mut found = BTreeSet::new();
    while let Some(address) = pending.pop() {
        let present = (address..=Address::MAX).map_while(|at| program.image.get(at));
        let cells: Vec<u32> = present.take(SHORTEST_FILL).collect();
        let is_blank = cells == [0; SHORTEST_FILL];
        let Some(decoded) = decode(program, address, &cells).filter(|_| !is_blank) else {
            continue;
        };
        if !found.insert(address) {
            continue;
        }
        if matches!(decoded.flow, Flow::Next | Flow::Branch | Flow::Call) {
            pending.push(address + decoded.length);
        }
        if matches!(decoded.flow, Flow::Branch | Flow::Jump | Flow::Call) {
            pending.extend(decoded.reference);
        }
    }
    found
}
