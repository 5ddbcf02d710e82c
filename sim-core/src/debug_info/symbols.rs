//! Names for addresses, and what each part of memory is for.

use super::{AddressRange, DebugInfo, covering};
use crate::Address;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// As the source spells it, with its scopes: `main`, `sound::play`. Names may repeat.
    pub name: String,
    pub address: Address,
    /// In cells, or 0 if unknown.
    pub size: u32,
    pub kind: SymbolKind,
}

/// What a symbol names. Of several names for one address, the earliest kind is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    /// The start of a routine.
    Function,
    /// A variable or a table.
    Object,
    /// An address of which no more is known.
    Label,
    /// A label inside a routine or a table, such as `@loop`.
    Local,
    /// A number that may or may not be an address, as in `WIDTH = 40`. It is found by name alone.
    Constant,
}

/// A run of memory that is put to one use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub range: AddressRange,
    pub kind: SectionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Code,
    Constant,
    /// Writable, with its first values in the image.
    Data,
    /// Writable, and not in the image.
    Zeroed,
    /// Room for a stack, not in the image.
    Stack,
}

impl SectionKind {
    /// Whether an image holds its cells.
    pub fn is_stored(self) -> bool {
        !matches!(self, Self::Zeroed | Self::Stack)
    }
}

impl DebugInfo {
    /// The symbols that a user may mean by `name`: those spelled so, or else those that are once
    /// their scopes or a C compiler's leading underscore are left out.
    pub fn symbols_named(&self, name: &str) -> Vec<&Symbol> {
        let mut found: Vec<_> = self.symbols_spelled(name).collect();
        if found.is_empty() && name.starts_with('@') {
            found.extend(self.symbols_ending(name));
        } else if found.is_empty() {
            found.extend(self.symbols_spelled(&format!("_{name}")));
            found.extend(self.symbols_ending(&format!("::{name}")));
        }
        found.sort_by_key(|symbol| (symbol.kind, symbol.address));
        found
    }

    fn symbols_spelled<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Symbol> {
        self.symbols_ending(name)
            .take_while(move |it| it.name == name)
    }

    /// Any that is no more than `end` comes first.
    fn symbols_ending<'a>(&'a self, end: &str) -> impl Iterator<Item = &'a Symbol> {
        let backwards = |a: &str, b: &str| a.bytes().rev().cmp(b.bytes().rev());
        let compare = move |a: &Symbol, b: &Symbol| backwards(&a.name, &b.name);
        let is_too_early = move |it: &Symbol| backwards(&it.name, end).is_lt();
        let symbols = self
            .index
            .symbols
            .from(&self.symbols, compare, is_too_early);
        symbols.take_while(move |it| it.name.ends_with(end))
    }

    /// The best of [`Self::symbols_named`].
    pub fn symbol_named(&self, name: &str) -> Option<&Symbol> {
        self.symbols_named(name).first().copied()
    }

    /// The best name for exactly this address.
    pub fn symbol_at(&self, address: Address) -> Option<&Symbol> {
        let first = self.symbols.partition_point(|s| s.address < address);
        self.symbols[first..]
            .iter()
            .take_while(|symbol| symbol.address == address)
            .filter(|symbol| symbol.kind != SymbolKind::Constant)
            .min_by_key(|symbol| (symbol.kind, symbol.size == 0))
    }

    /// The routine, object or label that `address` lies in, and how far in, as for `table+3`. A
    /// symbol of unknown size reaches to the next one.
    pub fn symbol_containing(&self, address: Address) -> Option<(&Symbol, u32)> {
        let after = self.symbols.partition_point(|s| s.address <= address);
        let mut before = self.symbols[..after].iter().rev();
        let nearest = before.find(|symbol| symbol.kind < SymbolKind::Local)?;
        let symbol = self.symbol_at(nearest.address)?;
        let offset = address - symbol.address;
        (symbol.size == 0 || offset < symbol.size).then_some((symbol, offset))
    }

    pub fn section_at(&self, address: Address) -> Option<&Section> {
        covering(&self.sections, address, |section| &section.range)
    }
}
