//! Location expressions, run on symbols in place of a machine.

use gimli::{AttributeValue, Expression, Operation};
use sim_core::debug_info::{Base, Location, Piece, Storage};

use super::tree::Entry;
use super::{Bytes, Reader};
use crate::dwarf::layouts::{self, HANDLES, PLANES, STORED};

/// A value on DWARF's stack: a number, plus perhaps one that is known only at run time.
struct Term {
    base: Option<Base>,
    offset: i64,
}

impl Term {
    fn number(offset: i64) -> Self {
        Self { base: None, offset }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let offset = self.offset.checked_add(other.offset)?;
        match (self.base, other.base) {
            (Some(_), Some(_)) => None,
            (left, right) => Some(Self {
                base: left.or(right),
                offset,
            }),
        }
    }

    fn constant(self) -> Option<i64> {
        self.base.is_none().then_some(self.offset)
    }
}

impl Reader<'_> {
    /// The place that a function's frame offsets count from.
    pub(super) fn frame_base(&self, function: Entry) -> Option<Location> {
        let expression = function
            .raw()
            .attr_value(gimli::DW_AT_frame_base)?
            .exprloc_value()?;
        match operations(expression, function)?[..] {
            [Operation::Register { register }] => Some(Location::Relative {
                base: self.input.registers.base(register)?,
                offset: 0,
            }),
            ref operations => self.place(operations, function, None),
        }
    }

    pub(super) fn storage(&self, entry: Entry, frame: Option<&Location>) -> gimli::Result<Storage> {
        if let Some(value) = entry.constant(gimli::DW_AT_const_value) {
            return Ok(Storage::Fixed(Location::Constant(value)));
        }
        let mut places = Vec::new();
        let Some((holder, value)) = entry.find(gimli::DW_AT_location).or(entry.find(STORED)) else {
            return Ok(Storage::Ranged(places));
        };
        let block = |attribute| match entry.find(attribute)? {
            (_, AttributeValue::Block(bytes)) => Some(bytes.slice()),
            _ => None,
        };
        let planes = block(PLANES).map(layouts::read_planes);
        let handles = block(HANDLES).map(layouts::read_handles);
        let location = |expression| {
            let planes = planes.clone().map(Location::Planes);
            let stored = planes.or_else(|| self.location(expression, holder, frame))?;
            Some(match &handles {
                Some(handles) => Location::Handles(Box::new(stored), handles.clone()),
                None => stored,
            })
        };
        if let Some(location) = value.exprloc_value().and_then(location) {
            return Ok(Storage::Fixed(location));
        }
        // gimli knows what the offset is for only in a standard attribute.
        let value = match value {
            AttributeValue::SecOffset(at) => {
                AttributeValue::LocationListsRef(gimli::LocationListsOffset(at))
            }
            other => other,
        };
        if let Some(mut list) = holder.unit().attr_locations(value)? {
            while let Some(place) = list.next()?
                && self.input.allowance.admits_item(place.data.0.len())
            {
                let range = self.range(place.range.begin, place.range.end);
                places.extend(range.zip(location(place.data)));
            }
        }
        Ok(Storage::Ranged(places))
    }

    fn location(
        &self,
        expression: Expression<Bytes>,
        entry: Entry,
        frame: Option<&Location>,
    ) -> Option<Location> {
        let operations = operations(expression, entry)?;
        let is_piece = |operation: &Operation<Bytes>| matches!(operation, Operation::Piece { .. });
        if !operations.iter().any(is_piece) {
            return self.place(&operations, entry, frame);
        }
        let piece = |part: &[Operation<Bytes>]| match part {
            // gimli has multiplied the size of a plain piece by 8, whatever a cell holds.
            [
                place @ ..,
                Operation::Piece {
                    size_in_bits,
                    bit_offset: None,
                },
            ] => Some(Piece {
                cells: (size_in_bits / 8).try_into().ok()?,
                location: self.place(place, entry, frame),
            }),
            _ => None,
        };
        let pieces = operations.split_inclusive(is_piece).map(piece);
        pieces.collect::<Option<_>>().map(Location::Pieces)
    }

    /// A place in one part.
    fn place(
        &self,
        operations: &[Operation<Bytes>],
        entry: Entry,
        frame: Option<&Location>,
    ) -> Option<Location> {
        let evaluate = |operations| self.evaluate(operations, entry, frame);
        match operations {
            [Operation::Register { register }] => self.input.registers.location(*register),
            [value @ .., Operation::StackValue] => {
                evaluate(value)?.constant().map(Location::Constant)
            }
            _ => match evaluate(operations)? {
                Term { base: None, offset } => {
                    let address = u32::try_from(offset).ok();
                    address
                        .filter(|&it| it < self.input.shape.cells)
                        .map(Location::Memory)
                }
                Term {
                    base: Some(base),
                    offset,
                } => {
                    let offset = offset.try_into().ok()?;
                    Some(Location::Relative { base, offset })
                }
            },
        }
    }

    fn evaluate(
        &self,
        operations: &[Operation<Bytes>],
        entry: Entry,
        frame: Option<&Location>,
    ) -> Option<Term> {
        let mut stack: Vec<Term> = Vec::new();
        let based = |base, offset| Term {
            base: Some(base),
            offset,
        };
        for operation in operations {
            let term = match *operation {
                Operation::Address { address } => Term::number(address as i64),
                Operation::AddressIndex { index } => {
                    Term::number(entry.unit().address(index).ok()? as i64)
                }
                Operation::UnsignedConstant { value } => Term::number(value as i64),
                Operation::SignedConstant { value } => Term::number(value),
                Operation::RegisterOffset {
                    register, offset, ..
                } => based(self.input.registers.base(register)?, offset),
                Operation::FrameOffset { offset } => Term::number(offset).plus(match frame? {
                    Location::Memory(address) => Term::number((*address).into()),
                    Location::Relative { base, offset } => based(base.clone(), (*offset).into()),
                    _ => return None,
                })?,
                Operation::PlusConstant { value } => {
                    stack.pop()?.plus(Term::number(value as i64))?
                }
                Operation::Plus => stack.pop()?.plus(stack.pop()?)?,
                Operation::Minus => {
                    let subtracted = stack.pop()?.constant()?.checked_neg()?;
                    stack.pop()?.plus(Term::number(subtracted))?
                }
                Operation::Deref { size, .. } => {
                    let address = stack.pop()?.constant()?.try_into().ok()?;
                    let shape = self.input.shape;
                    let cells = shape
                        .cells
                        .ilog2()
                        .div_ceil(shape.cell_bits)
                        .min(size.into());
                    based(Base::Pointer { address, cells }, 0)
                }
                _ => return None,
            };
            stack.push(term);
        }
        stack.pop()
    }
}

fn operations<'a>(
    expression: Expression<Bytes<'a>>,
    entry: Entry,
) -> Option<Vec<Operation<Bytes<'a>>>> {
    let mut operations = expression.operations(entry.unit().encoding());
    let operations = std::iter::from_fn(|| operations.next().transpose());
    operations.collect::<Result<_, _>>().ok()
}
