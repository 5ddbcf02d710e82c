//! Debug information as DWARF: version 5 written, and versions 2 to 5 read.
//!
//! What DWARF calls a byte is one cell.

mod layouts;
mod read;
mod registers;
mod write;

pub(crate) use read::{Input, read};
pub(crate) use registers::Registers;
pub(crate) use write::write;

use gimli::{DwAt, DwAte};
use sim_core::debug_info::Encoding;

const ENCODINGS: [(Encoding, DwAte); 6] = [
    (Encoding::Signed, gimli::DW_ATE_signed),
    (Encoding::Unsigned, gimli::DW_ATE_unsigned),
    (Encoding::SignedChar, gimli::DW_ATE_signed_char),
    (Encoding::UnsignedChar, gimli::DW_ATE_unsigned_char),
    (Encoding::Boolean, gimli::DW_ATE_boolean),
    (Encoding::Float, gimli::DW_ATE_float),
];

/// The attributes that make up a position.
/// Ours: what a pointer to a function holds, where that is not its address.
const POINTER_VALUE: DwAt = DwAt(0x3F55);

const DECLARED: [DwAt; 3] = [
    gimli::DW_AT_decl_file,
    gimli::DW_AT_decl_line,
    gimli::DW_AT_decl_column,
];
const CALLED: [DwAt; 3] = [
    gimli::DW_AT_call_file,
    gimli::DW_AT_call_line,
    gimli::DW_AT_call_column,
];
