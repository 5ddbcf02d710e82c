//! What a program's addresses mean: its source lines, symbols, functions, variables and types.
//!
//! These are plain values, filled in by a compiler, an assembler or a reader of debug files. Any
//! part may be empty. Addresses and sizes count cells, and ranges leave out their end.

mod index;
mod lines;
mod location;
mod planes;
mod scopes;
mod symbols;
mod types;

pub use index::Index;
pub use lines::{FileId, LineSpan, Position, SourceFile};
pub use location::{Base, Bounds, Cell, Extent, Location, Piece};
pub use planes::{Handle, Plane};
pub use scopes::{Frame, Function, InlinedCall, Scope, Storage, Variable};
pub use symbols::{Section, SectionKind, Symbol, SymbolKind};
pub use types::{BitField, Encoding, Member, Type, TypeId};

/// The addresses from `start` up to, but not including, `end`.
pub type AddressRange = std::ops::Range<crate::Address>;

/// Everything known about a program beyond its cells.
///
/// Look-ups are binary searches: whoever fills in the lists calls [`Self::sort`] last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugInfo {
    /// Indexed by [`FileId`].
    pub files: Vec<SourceFile>,
    /// They do not overlap.
    pub lines: Vec<LineSpan>,
    pub symbols: Vec<Symbol>,
    /// They do not overlap. Several may share a name.
    pub sections: Vec<Section>,
    /// They do not overlap.
    pub functions: Vec<Function>,
    /// Variables at file scope, `static` ones included.
    pub globals: Vec<Variable>,
    /// Indexed by [`TypeId`].
    pub types: Vec<Type>,
    /// For the instructions whose object the compiler knows.
    pub bounds: Vec<Bounds>,
    pub index: Index,
}

impl DebugInfo {
    /// Puts the lists in address order. Drops the entries that cover no address, and those that
    /// start inside an earlier one.
    pub fn sort(&mut self) {
        sort_apart(&mut self.lines, |line| &line.range);
        sort_apart(&mut self.sections, |section| &section.range);
        sort_apart(&mut self.functions, |function| &function.range);
        self.symbols.sort_by_key(|symbol| symbol.address);
        self.index = Index::default();
    }
}

fn sort_apart<T>(items: &mut Vec<T>, range: impl Fn(&T) -> &AddressRange) {
    items.retain(|item| !range(item).is_empty());
    items.sort_by_key(|item| range(item).start);
    items.dedup_by(|later, earlier| range(later).start < range(earlier).end);
}

/// The item that covers `address`, among items in address order that do not overlap.
fn covering<T>(
    items: &[T],
    address: crate::Address,
    range: impl Fn(&T) -> &AddressRange,
) -> Option<&T> {
    let after = items.partition_point(|item| range(item).start <= address);
    let item = items[..after].last()?;
    range(item).contains(&address).then_some(item)
}

#[cfg(test)]
mod tests;
