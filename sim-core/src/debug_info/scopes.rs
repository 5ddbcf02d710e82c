//! Functions, the blocks and inlined calls inside them, and their variables.

use super::{AddressRange, DebugInfo, Location, Position, TypeId, covering};
use crate::Address;
use std::collections::HashMap;

/// A function that exists out of line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// It is entered at the start.
    pub range: AddressRange,
    /// Where a breakpoint on it belongs, if that is not its start: the first address at which the
    /// parameters are in their places.
    pub prologue_end: Option<Address>,
    pub declared: Option<Position>,
    /// Whether only its own file can name it.
    pub is_private: bool,
    /// What a pointer to it holds, where that is not its address.
    pub number: Option<u32>,
    /// `None` if it returns nothing, or if nothing is known.
    pub returns: Option<TypeId>,
    /// The parameters in order, then the locals of the outermost block.
    pub variables: Vec<Variable>,
    pub scopes: Vec<Scope>,
}

/// A block, or the body of an inlined call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Inside those of the enclosing scope, and apart from those of its other scopes.
    pub ranges: Vec<AddressRange>,
    pub inlined: Option<InlinedCall>,
    pub variables: Vec<Variable>,
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The function that was called.
    pub name: String,
    pub call_site: Position,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// `None` where the debug file has no types.
    pub ty: Option<TypeId>,
    pub declared: Option<Position>,
    pub is_parameter: bool,
    /// Whether it is a global that only its own file can name.
    pub is_private: bool,
    pub storage: Storage,
}

/// Where a variable is, as the program runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In one place wherever it is in scope.
    Fixed(Location),
    /// By the address of the next instruction. Outside these ranges it is optimised away.
    Ranged(Vec<(AddressRange, Location)>),
}

/// One row of a backtrace. An address in inlined code has several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub name: &'a str,
    /// The current line or, in an outer frame, the call that was inlined.
    pub position: Option<Position>,
    pub is_inlined: bool,
    /// Those in scope, outermost first: a later one hides an earlier one of its name.
    pub variables: Vec<&'a Variable>,
}

impl Variable {
    /// Where it is when the next instruction is at `pc`, or `None` if it is optimised away.
    pub fn location_at(&self, pc: Address) -> Option<&Location> {
        match &self.storage {
            Storage::Fixed(location) => Some(location),
            Storage::Ranged(ranges) => {
                let found = ranges.iter().find(|(range, _)| range.contains(&pc));
                found.map(|(_, location)| location)
            }
        }
    }
}

impl Function {
    /// The name that each calls, and its scope, at any depth.
    fn inlined_calls(&self) -> impl Iterator<Item = (&str, &Scope)> {
        let mut pending: Vec<&Scope> = self.scopes.iter().collect();
        let scopes =
            std::iter::from_fn(move || pending.pop().inspect(|it| pending.extend(&it.scopes)));
        scopes.filter_map(|scope| Some((&*scope.inlined.as_ref()?.name, scope)))
    }
}

impl Scope {
    pub fn contains(&self, address: Address) -> bool {
        self.ranges.iter().any(|range| range.contains(&address))
    }
}

impl DebugInfo {
    pub fn function_at(&self, address: Address) -> Option<&Function> {
        covering(&self.functions, address, |function| &function.range)
    }

    /// Of several, one that is not private.
    pub fn function_named(&self, name: &str) -> Option<&Function> {
        self.function_seen_from(name, Address::MAX)
    }

    /// The same, but first one of the file that `pc` lies in.
    pub fn function_seen_from(&self, name: &str, pc: Address) -> Option<&Function> {
        let named = self
            .index
            .functions
            .named(&self.functions, |it| &it.name, name);
        named.min_by_key(|it| self.remoteness(it.declared, it.is_private, pc))
    }

    /// Of namesakes, the least remote is meant: one in the file that `pc` lies in, then a public one.
    pub fn remoteness(
        &self,
        declared: Option<Position>,
        is_private: bool,
        pc: Address,
    ) -> (bool, bool) {
        let both = declared.zip(self.line_at(pc));
        let is_here = both.is_some_and(|(declared, line)| declared.file == line.position.file);
        (!is_here, is_private)
    }

    /// The calls of `name` that were inlined.
    pub fn inlined_calls_of(&self, name: &str) -> Vec<&Scope> {
        let inliners = self.index.inliners.get_or_init(|| {
            let mut inliners = HashMap::<_, Vec<_>>::new();
            for (position, function) in self.functions.iter().enumerate() {
                for (callee, _) in function.inlined_calls() {
                    inliners
                        .entry(callee.to_owned())
                        .or_default()
                        .push(position);
                }
            }
            inliners.values_mut().for_each(Vec::dedup);
            inliners
        });
        let positions = inliners.get(name).into_iter().flatten().rev();
        let functions = positions.filter_map(|&position| self.functions.get(position));
        let calls = functions.flat_map(Function::inlined_calls);
        calls
            .filter_map(|(callee, scope)| (callee == name).then_some(scope))
            .collect()
    }

    /// The inlined calls that `address` lies in, innermost first, and last its function. Empty
    /// outside every function.
    pub fn frames_at(&self, address: Address) -> Vec<Frame<'_>> {
        let Some(function) = self.function_at(address) else {
            return Vec::new();
        };
        let mut frames = Vec::new();
        let mut frame = Frame {
            name: &function.name,
            position: None,
            is_inlined: false,
            variables: function.variables.iter().collect(),
        };
        let mut scopes = &function.scopes;
        while let Some(scope) = scopes.iter().find(|scope| scope.contains(address)) {
            if let Some(call) = &scope.inlined {
                frame.position = Some(call.call_site);
                frames.push(frame);
                frame = Frame {
                    name: &call.name,
                    position: None,
                    is_inlined: true,
                    variables: Vec::new(),
                };
            }
            frame.variables.extend(&scope.variables);
            scopes = &scope.scopes;
        }
        frame.position = self.line_at(address).map(|line| line.position);
        frames.push(frame);
        frames.reverse();
        frames
    }

    /// Of several, that of the file which `pc` lies in, or else one that is not private.
    pub fn global_named(&self, name: &str, pc: Address) -> Option<&Variable> {
        let named = self.index.globals.named(&self.globals, |it| &it.name, name);
        named.min_by_key(|it| self.remoteness(it.declared, it.is_private, pc))
    }

    /// What `name` means in the source at `pc`.
    pub fn variable_named(&self, name: &str, pc: Address) -> Option<&Variable> {
        let innermost = self.frames_at(pc).into_iter().take(1);
        let mut locals = innermost.flat_map(|frame| frame.variables);
        let local = locals.rfind(|variable| variable.name == name);
        local.or_else(|| self.global_named(name, pc))
    }
}
