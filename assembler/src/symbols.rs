//! Symbols and the scopes that hold them.

use std::cell::Cell;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::evaluate::Estimate;
use crate::expr::Expr;
use crate::names::{Name, Names};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

/// What a symbol's name is unique within.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Scope(ScopeId),
    /// A cheap local label belongs to the ordinary symbol before it.
    Symbol(SymbolId),
    /// An unnamed label, or a symbol of the linker's.
    Nothing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Not defined here: it stands for an outer or an imported symbol, or for nothing yet.
    #[default]
    Reference,
    Label,
    /// `name := value`
    Address,
    /// `name = value`
    Constant,
    /// `name .set value`
    Variable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Private,
    Export,
    Import,
    /// Exported if the module defines it, and imported otherwise.
    Global,
}

pub struct Symbol {
    pub name: Name,
    pub owner: Owner,
    /// Its definition or, until it has one, its first mention.
    pub span: Span,
    pub value: Option<Expr>,
    pub role: Role,
    pub visibility: Visibility,
    pub declared_zero_page: bool,
    pub is_referenced: bool,
    /// Whether an instruction uses it as an address, which tells it from a plain number.
    pub is_accessed: bool,
    /// What `.sizeof` gives.
    pub size: Option<Expr>,
    /// The evaluation that last needed it, and its value there.
    pub memo: Cell<Option<(u32, Estimate)>>,
}

impl Symbol {
    /// Whether a name in an inner scope can mean it.
    pub fn is_declared(&self) -> bool {
        self.role != Role::Reference
            || matches!(self.visibility, Visibility::Import | Visibility::Global)
    }
}

pub struct Scope {
    /// `None` for a module's outermost scope.
    pub parent: Option<ScopeId>,
    pub name: Option<Name>,
    /// What `.sizeof` gives, once the scope is closed.
    pub size: Option<Expr>,
    /// The label of a `.proc`.
    pub label: Option<SymbolId>,
}

#[derive(Default)]
pub struct Symbols {
    symbols: Vec<Symbol>,
    pub scopes: Vec<Scope>,
    by_name: FxHashMap<(Owner, Name), SymbolId>,
    scopes_by_name: FxHashMap<(ScopeId, Name), ScopeId>,
}

impl Symbols {
    pub fn count(&self) -> usize {
        self.symbols.len()
    }

    /// The symbols that were added once there were `count`.
    pub fn since(&self, count: usize) -> impl Iterator<Item = SymbolId> + Clone + use<> {
        (count as u32..self.symbols.len() as u32).map(SymbolId)
    }

    pub fn find(&self, owner: Owner, name: Name) -> Option<SymbolId> {
        self.by_name.get(&(owner, name)).copied()
    }

    pub fn find_or_add(&mut self, owner: Owner, name: Name, span: Span) -> SymbolId {
        self.find(owner, name).unwrap_or_else(|| {
            let id = self.add(owner, name, span);
            self.by_name.insert((owner, name), id);
            id
        })
    }

    /// Adds a symbol that no look-up by name finds.
    pub fn add(&mut self, owner: Owner, name: Name, span: Span) -> SymbolId {
        self.symbols.push(Symbol {
            name,
            owner,
            span,
            value: None,
            role: Role::default(),
            visibility: Visibility::default(),
            declared_zero_page: false,
            is_referenced: false,
            is_accessed: false,
            size: None,
            memo: Cell::new(None),
        });
        SymbolId(self.symbols.len() as u32 - 1)
    }

    /// `scope`, then each scope around it.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The symbols called `name` in `scope` and around it, innermost first.
    pub fn visible(&self, scope: ScopeId, name: Name) -> impl Iterator<Item = SymbolId> {
        let scopes = self.outwards(scope);
        scopes.filter_map(move |scope| self.find(Owner::Scope(scope), name))
    }

    /// The symbol of an outer scope that `id` means, unless its own scope goes on to define it.
    pub fn outer_namesake(&self, id: SymbolId) -> Option<SymbolId> {
        let Owner::Scope(scope) = self[id].owner else {
            return None;
        };
        if self[id].is_declared() {
            return None;
        }
        let mut namesakes = self.visible(self[scope].parent?, self[id].name);
        namesakes.find(|&outer| self[outer].is_declared())
    }

    pub fn add_scope(&mut self, parent: Option<ScopeId>, name: Option<Name>) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        self.scopes.push(Scope {
            parent,
            name,
            size: None,
            label: None,
        });
        if let Some(key) = parent.zip(name) {
            self.scopes_by_name.insert(key, id);
        }
        id
    }

    pub fn inner_scope(&self, parent: ScopeId, name: Name) -> Option<ScopeId> {
        self.scopes_by_name.get(&(parent, name)).copied()
    }

    /// The scope called `name`, as seen from `from`.
    pub fn visible_scope(&self, from: ScopeId, name: Name) -> Option<ScopeId> {
        self.outwards(from)
            .find_map(|scope| self.inner_scope(scope, name))
    }

    /// A symbol's name with its scopes, as in `sound::play@loop`.
    pub fn qualified_name(&self, id: SymbolId, names: &Names) -> String {
        let name = names.text(self[id].name);
        match self[id].owner {
            Owner::Scope(scope) => {
                let scopes = self.outwards(scope).filter_map(|scope| self[scope].name);
                let mut parts: Vec<_> = scopes.map(|name| names.text(name)).collect();
                parts.reverse();
                parts.push(name);
                parts.join("::")
            }
            Owner::Symbol(owner) => self.qualified_name(owner, names) + name,
            Owner::Nothing => name.to_owned(),
        }
    }

    /// The symbol with which the qualified names come to more than so many bytes.
    pub fn first_past(&self, most_bytes: usize, names: &Names) -> Option<&Symbol> {
        let mut prefixes = Vec::<usize>::new();
        for scope in &self.scopes {
            let outer = scope.parent.map_or(0, |parent| prefixes[parent.0 as usize]);
            prefixes.push(
                outer
                    + scope
                        .name
                        .map_or(0, |name| names.text(name).len() + "::".len()),
            );
        }
        let (mut lengths, mut total) = (Vec::<usize>::new(), 0);
        self.symbols.iter().find(|symbol| {
            let prefix = match symbol.owner {
                Owner::Scope(scope) => prefixes[scope.0 as usize],
                Owner::Symbol(owner) => lengths[owner.0 as usize],
                Owner::Nothing => 0,
            };
            let length = prefix + names.text(symbol.name).len();
            lengths.push(length);
            total += length;
            total > most_bytes
        })
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}

impl Index<ScopeId> for Symbols {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }
}

impl IndexMut<ScopeId> for Symbols {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.0 as usize]
    }
}
