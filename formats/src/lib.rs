//! Program images and their debug information, in files.
//!
//! A reader takes the whole file or refuses it with an [`Error`] that gives the place, the cause
//! and the way out.

mod allowance;
mod combine;
mod dwarf;
mod elf;
mod error;
mod file;
mod format;
mod hex;
mod ines;
mod llvm_mos;
mod prg;
mod raw;
mod sim65;
mod symbols;

pub use combine::combine;
pub use elf::write_elf;
pub use error::{Error, Place, Problem};
pub use file::{ImageFile, Loaded, ReadOptions, read_file};
pub use format::Format;
pub use hex::{HexAddressing, write_hex};
pub use prg::write_prg;
pub use raw::write_raw;
pub use symbols::{parse_symbols, read_symbols, write_labels};
