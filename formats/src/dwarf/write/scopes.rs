//! The entries for functions, scopes and variables.

use gimli::DwAt;
use gimli::write::{self, AttributeValue, Expression, LocationList, UnitEntryId};
use sim_core::debug_info::{AddressRange, Base, Location, Position, Scope, Storage, Variable};

use super::{Writer, address, merged};
use crate::dwarf::layouts::{self, HANDLES, PLANES, STORED};
use crate::dwarf::{CALLED, DECLARED, POINTER_VALUE};

impl<'a> Writer<'a> {
    pub(super) fn write_functions_and_globals(&mut self) {
        let (root, debug) = (self.dwarf.unit.root(), self.debug);
        self.add_variables(root, &debug.globals);
        for function in &debug.functions {
            let entry = self.add(root, gimli::DW_TAG_subprogram, &function.name);
            let ranges = std::slice::from_ref(&function.range);
            self.set_ranges(entry, ranges);
            self.set_position(entry, DECLARED, function.declared);
            self.set_type(entry, function.returns);
            if !function.is_private {
                self.set(entry, gimli::DW_AT_external, AttributeValue::FlagPresent);
            }
            if let Some(number) = function.number {
                self.set_number(entry, POINTER_VALUE, number);
            }
            self.add_variables(entry, &function.variables);
            self.add_scopes(entry, &function.scopes, ranges);
        }
    }

    fn set_position(&mut self, entry: UnitEntryId, attributes: [DwAt; 3], at: Option<Position>) {
        let ([file, line, column], Some(at)) = (attributes, at) else {
            return;
        };
        let id = self.files[at.file.0 as usize];
        self.set(entry, file, AttributeValue::FileIndex(Some(id)));
        self.set_number(entry, line, at.line);
        if at.column != 0 {
            self.set_number(entry, column, at.column);
        }
    }

    fn add_scopes(&mut self, parent: UnitEntryId, scopes: &'a [Scope], outer: &[AddressRange]) {
        for scope in scopes {
            let clipped = scope.ranges.iter().flat_map(|range| {
                let outer = outer.iter();
                outer.map(|outer| range.start.max(outer.start)..range.end.min(outer.end))
            });
            let ranges = merged(clipped);
            if ranges.is_empty() {
                continue;
            }
            let entry = match &scope.inlined {
                None => self.add(parent, gimli::DW_TAG_lexical_block, ""),
                Some(call) => {
                    let origin = AttributeValue::UnitRef(self.origin(&call.name));
                    let entry = self.add(parent, gimli::DW_TAG_inlined_subroutine, "");
                    self.set(entry, gimli::DW_AT_abstract_origin, origin);
                    self.set_position(entry, CALLED, Some(call.call_site));
                    entry
                }
            };
            self.set_ranges(entry, &ranges);
            self.add_variables(entry, &scope.variables);
            self.add_scopes(entry, &scope.scopes, &ranges);
        }
    }

    fn origin(&mut self, name: &'a str) -> UnitEntryId {
        if let Some(&entry) = self.origins.get(name) {
            return entry;
        }
        let entry = self.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram, name);
        self.set(
            entry,
            gimli::DW_AT_inline,
            AttributeValue::Inline(gimli::DW_INL_inlined),
        );
        self.origins.insert(name, entry);
        entry
    }

    fn add_variables(&mut self, parent: UnitEntryId, variables: &[Variable]) {
        for variable in variables {
            let tag = match variable.is_parameter {
                true => gimli::DW_TAG_formal_parameter,
                false => gimli::DW_TAG_variable,
            };
            let entry = self.add(parent, tag, &variable.name);
            self.set_type(entry, variable.ty);
            if parent == self.dwarf.unit.root() && !variable.is_private {
                self.set(entry, gimli::DW_AT_external, AttributeValue::FlagPresent);
            }
            self.set_position(entry, DECLARED, variable.declared);
            if let Some(value) = self.storage(&variable.storage) {
                let attribute = self.set_layout(entry, &variable.storage);
                self.set(entry, attribute, value);
            }
        }
    }

    /// Tells of planes and handles, which are the same wherever a variable is. Gives the attribute
    /// for its place.
    fn set_layout(&mut self, entry: UnitEntryId, storage: &Storage) -> DwAt {
        let location = match storage {
            Storage::Fixed(location) => Some(location),
            Storage::Ranged(places) => places.first().map(|place| &place.1),
        };
        let mut attribute = gimli::DW_AT_location;
        let mut set = |name, block: Vec<u8>| {
            self.set(entry, name, AttributeValue::Block(block));
            attribute = STORED;
        };
        if let Some(planes) = location.and_then(Location::planes) {
            set(PLANES, layouts::write_planes(planes));
        }
        if let Some(Location::Handles(_, handles)) = location {
            set(HANDLES, layouts::write_handles(handles));
        }
        attribute
    }

    fn storage(&mut self, storage: &Storage) -> Option<AttributeValue> {
        Some(match storage {
            Storage::Fixed(location) => AttributeValue::Exprloc(self.expression(location)?),
            Storage::Ranged(places) => {
                let places = places.iter().filter(|(range, _)| !range.is_empty());
                let list = places.filter_map(|(range, location)| {
                    Some(write::Location::StartEnd {
                        begin: address(range.start),
                        end: address(range.end),
                        data: self.expression(location)?,
                    })
                });
                let list = Some(list.collect::<Vec<_>>()).filter(|list| !list.is_empty())?;
                AttributeValue::LocationListRef(self.dwarf.unit.locations.add(LocationList(list)))
            }
        })
    }

    fn expression(&self, location: &Location) -> Option<Expression> {
        let (mut expression, location) = (Expression::new(), location.stored());
        let Location::Pieces(pieces) = location else {
            return self.append(location, &mut expression).map(|()| expression);
        };
        for piece in pieces {
            // A piece with nothing before it is one that is optimised away.
            if let Some(location) = &piece.location {
                self.append(location, &mut expression);
            }
            expression.op_piece(piece.cells.into());
        }
        Some(expression)
    }

    /// Adds the operations for a place in one part, or none if DWARF cannot tell it.
    fn append(&self, location: &Location, expression: &mut Expression) -> Option<()> {
        match location {
            Location::Memory(at) => expression.op_addr(address(*at)),
            Location::Register(name) => expression.op_reg(self.registers.number(name)?),
            Location::Constant(value) => {
                expression.op_consts(*value);
                expression.op(gimli::DW_OP_stack_value);
            }
            Location::Relative { base, offset } => match base {
                Base::Register(name) => {
                    expression.op_breg(self.registers.number(name)?, (*offset).into());
                }
                Base::Pointer { address: at, cells } => {
                    expression.op_addr(address(*at));
                    expression.op_deref_size(*cells as u8);
                    expression.op_consts((*offset).into());
                    expression.op(gimli::DW_OP_plus);
                }
            },
            Location::Planes(_) => {}
            Location::Pieces(_) | Location::Handles(..) => return None,
        }
        Some(())
    }
}
