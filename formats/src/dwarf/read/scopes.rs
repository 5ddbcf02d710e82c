//! The entries for functions, scopes and variables.

use sim_core::debug_info::{AddressRange, Function, InlinedCall, Location, Scope, Variable};

use super::Reader;
use super::tree::Entry;
use crate::dwarf::{CALLED, DECLARED, POINTER_VALUE};

/// Scopes that are nested deeper are left out.
const DEEPEST_SCOPE: usize = 256;

impl Reader<'_> {
    pub(super) fn read_functions_and_globals(&mut self) -> gimli::Result<()> {
        for entry in self.tree.entries() {
            match entry.tag() {
                gimli::DW_TAG_subprogram => self.read_function(entry)?,
                gimli::DW_TAG_compile_unit | gimli::DW_TAG_namespace => {
                    let globals = self.variables(entry, None)?;
                    self.debug.globals.extend(globals);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn ranges(&self, entry: Entry) -> gimli::Result<Vec<AddressRange>> {
        let (mut found, mut ranges) = (entry.unit().die_ranges(entry.raw())?, Vec::new());
        while let Some(range) = found.next()?
            && self.input.allowance.admits_item(0)
        {
            if !self.is_discarded(range.begin) {
                ranges.extend(self.range(range.begin, range.end));
            }
        }
        Ok(ranges)
    }

    fn read_function(&mut self, entry: Entry) -> gimli::Result<()> {
        let Some((name, range)) = entry.name().zip(self.ranges(entry)?.into_iter().next()) else {
            return Ok(());
        };
        let frame = self.frame_base(entry);
        let first = self.prologue_ends.partition_point(|&at| at < range.start);
        let prologue_end = self.prologue_ends.get(first).copied();
        let function = Function {
            name,
            prologue_end: prologue_end.filter(|at| range.contains(at)),
            range,
            declared: self.position(entry, DECLARED),
            is_private: is_private(entry),
            number: entry.number(POINTER_VALUE),
            returns: self.type_of(entry),
            variables: self.variables(entry, frame.as_ref())?,
            scopes: self.scopes(entry, frame.as_ref(), 0)?,
        };
        self.debug.functions.push(function);
        Ok(())
    }

    fn scopes(
        &mut self,
        parent: Entry,
        frame: Option<&Location>,
        depth: usize,
    ) -> gimli::Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        for entry in parent.children().filter(|_| depth < DEEPEST_SCOPE) {
            let inlined = match entry.tag() {
                gimli::DW_TAG_lexical_block => None,
                gimli::DW_TAG_inlined_subroutine => {
                    let call = entry.name().zip(self.position(entry, CALLED));
                    call.map(|(name, call_site)| InlinedCall { name, call_site })
                }
                _ => continue,
            };
            scopes.push(Scope {
                ranges: self.ranges(entry)?,
                inlined,
                variables: self.variables(entry, frame)?,
                scopes: self.scopes(entry, frame, depth + 1)?,
            });
        }
        Ok(scopes)
    }

    fn variables(
        &mut self,
        parent: Entry,
        frame: Option<&Location>,
    ) -> gimli::Result<Vec<Variable>> {
        let mut variables = Vec::new();
        for entry in parent.children() {
            let is_parameter = entry.tag() == gimli::DW_TAG_formal_parameter;
            let is_variable = is_parameter || entry.tag() == gimli::DW_TAG_variable;
            let is_definition = is_variable && !entry.raw().has_attr(gimli::DW_AT_declaration);
            if let Some(name) = entry.name().filter(|_| is_definition) {
                variables.push(Variable {
                    name,
                    ty: self.type_of(entry),
                    declared: self.position(entry, DECLARED),
                    is_parameter,
                    is_private: parent.tag() == gimli::DW_TAG_compile_unit && is_private(entry),
                    storage: self.storage(entry, frame)?,
                });
            }
        }
        Ok(variables)
    }
}

fn is_private(entry: Entry) -> bool {
    entry.find(gimli::DW_AT_external).is_none()
}
