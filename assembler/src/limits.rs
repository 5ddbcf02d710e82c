//! The limits that keep runaway sources from hanging the assembler. docs/limits.md lists them.

/// Includes, macro calls and repeats that are open at once.
pub const INPUT_DEPTH: usize = 1_000;
/// Parentheses, unary operators and pseudo-functions that are open at once.
pub const EXPRESSION_DEPTH: u32 = 200;
/// Operators and symbols that a value is worked out through, one after the other.
pub const EVALUATION_DEPTH: u32 = 2_000;
pub const SCOPE_DEPTH: usize = 200;
/// Segments, and likewise a configuration's memory areas.
pub const SEGMENTS: usize = 1_000;
/// Tokens that are read, or that come from macros and repeats.
pub const TOKENS: u64 = 10_000_000;
/// Symbols, scopes and assertions together.
pub const DECLARATIONS: usize = 500_000;
/// In the names of all symbols, each with its scopes.
pub const NAME_BYTES: usize = 64 << 20;
/// Instructions and data items.
pub const ITEMS: usize = 2_000_000;
/// Cells in one segment, or in a linked file.
pub const CELLS: u32 = 1 << 24;
pub const STRING_BYTES: usize = 1 << 16;
/// Rounds of placing the program and lengthening its branches.
pub const LAYOUT_ROUNDS: u32 = 500;
/// Errors that one run reports, and likewise warnings.
pub const DIAGNOSTICS: usize = 50;
