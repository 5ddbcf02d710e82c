//! An optimising C compiler for the 6502, Jackal and u-code.
//!
//! [`front`] turns all of a program's C into one [`ir::Module`], and a `backend` turns that into
//! assembly text. `docs/compiler-internals.md` is the tour.

pub mod analysis;
mod assemble;
mod backend;
mod data_layout;
mod debug_info;
mod define;
pub mod front;
pub mod ir;
pub mod legalise;
mod link;
mod options;
mod passes;
mod pipeline;
mod source;
mod views;

pub use assemble::Program;
pub use assembler::Target;
pub use data_layout::DataLayout;
pub use define::Define;
pub use diagnostics::{Diagnostic, Diagnostics, Excerpt, Severity};
pub use options::{
    Arrays, Board, Dialect, JackalOptions, Level, Optimisation, Optimisations, Options,
    ReturnStyle, UcodeVersion,
};
pub use pipeline::{Compiled, build, compile, lower};
pub use source::{Language, Source};
pub use views::{View, show};
