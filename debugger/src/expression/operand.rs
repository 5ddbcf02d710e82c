//! Values, and the places that they are read from.

use super::Scope;
use super::five_bytes::{self, is_five_bytes};
use super::numbers::{Number, float_bits};
use crate::error::refuse;
use crate::history::Edit;
use crate::{Error, Result};
use sim_core::Address;
use sim_core::debug_info::{Base, BitField, Cell, Encoding, Location, Type, TypeId};

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub ty: Ty,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    /// A number, or unsigned cells.
    Plain,
    Of(TypeId),
    /// The debug information need not have this type.
    PointerTo(TypeId),
    /// An array of any rank, whose object has the sizes.
    ArrayOf(TypeId),
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Number(i64),
    Real(f64),
    /// Its value is its address. A `size` of 0 is unknown.
    Label {
        address: Address,
        size: u32,
    },
    Text(Vec<u8>),
    Object(Object),
    Register {
        index: usize,
        bit: Option<u32>,
    },
    /// It has no value, for this reason.
    Missing(&'static str),
}

/// All or part of a variable.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub location: Location,
    pub offset: i64,
    pub cells: u32,
    pub bit_field: Option<BitField>,
    /// Whether it is read as it was when its frame made a call.
    pub is_frozen: bool,
    /// For an array that was given them at run time, outermost first.
    pub sizes: Vec<u32>,
}

/// Where one cell of an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    Memory(Address),
    Register(usize),
    Constant(u32),
}

impl Spot {
    pub fn address(self) -> Option<Address> {
        match self {
            Self::Memory(address) => Some(address),
            _ => None,
        }
    }
}

impl Object {
    pub fn new(location: Location, cells: u32) -> Self {
        Self {
            location,
            offset: 0,
            cells,
            bit_field: None,
            is_frozen: false,
            sizes: Vec::new(),
        }
    }
}

impl Operand {
    pub fn missing(why: &'static str) -> Self {
        Self {
            ty: Ty::Plain,
            source: Source::Missing(why),
        }
    }

    pub fn label(address: Address, size: u32) -> Self {
        Self {
            ty: Ty::Plain,
            source: Source::Label { address, size },
        }
    }
}

impl From<i64> for Operand {
    fn from(number: i64) -> Self {
        Self {
            ty: Ty::Plain,
            source: Source::Number(number),
        }
    }
}

pub(super) fn optimised_away() -> Error {
    Error::new("optimised away")
}

/// The low `bits` of `value`, as a signed or unsigned number.
fn narrow(value: i64, bits: u32, is_signed: bool) -> i64 {
    let unused = i64::BITS - bits.clamp(1, i64::BITS);
    match is_signed {
        true => value << unused >> unused,
        false => ((value as u64) << unused >> unused) as i64,
    }
}

impl<'a> Scope<'a> {
    pub fn underlying(&self, ty: Ty) -> Option<&'a Type> {
        match ty {
            Ty::Of(id) => Some(self.debug.underlying_type(id)),
            _ => None,
        }
    }

    /// What a pointer points to, or an array holds.
    pub fn pointee(&self, ty: Ty) -> Option<TypeId> {
        match (ty, self.underlying(ty)) {
            (Ty::PointerTo(to) | Ty::ArrayOf(to), _) => Some(to),
            (_, Some(&(Type::Pointer { to, .. } | Type::Array { element: to, .. }))) => Some(to),
            _ => None,
        }
    }

    /// How many elements an array has, if that is known.
    pub fn count_of(&self, array: &Operand) -> Option<u32> {
        match (self.underlying(array.ty), &array.source) {
            (Some(&Type::Array { count, .. }), _) => count,
            (_, Source::Object(object)) => object.sizes.first().copied(),
            _ => None,
        }
    }

    /// `value`, as a variable of the type would hold it.
    pub fn convert(&self, value: i64, ty: Ty) -> i64 {
        match self.is_boolean(ty) {
            true => (value != 0).into(),
            false => self.narrowed(value, ty),
        }
    }

    /// What the bits of a value mean. A pointer to a function is always its address here.
    pub fn as_meant(&self, stored: i64, ty: Ty) -> i64 {
        let mut numbered = self.numbered_functions(ty);
        let function = numbered.find(|&(number, _)| number == stored);
        function.map_or_else(|| self.narrowed(stored, ty), |(_, address)| address)
    }

    /// The reverse of [`Self::as_meant`].
    pub fn as_stored(&self, value: i64, ty: Ty) -> Result<i64> {
        let mut numbered = self.numbered_functions(ty).peekable();
        if value == 0 || numbered.peek().is_none() {
            return Ok(value);
        }
        match numbered.find(|&(_, address)| address == value) {
            Some((number, _)) => Ok(number),
            None => refuse!(
                "on this CPU, a pointer leads only to a function whose address the program takes"
            ),
        }
    }

    /// If the type points to functions, the number and the address of each that has both.
    fn numbered_functions(&self, ty: Ty) -> impl Iterator<Item = (i64, i64)> {
        let pointee = self.pointee(ty).map(|it| self.debug.underlying_type(it));
        let functions = match pointee {
            Some(Type::Function { .. }) => &self.debug.functions[..],
            _ => &[],
        };
        functions
            .iter()
            .filter_map(|it| Some((it.number?.into(), it.range.start.into())))
    }

    pub(super) fn is_boolean(&self, ty: Ty) -> bool {
        matches!(
            self.underlying(ty),
            Some(Type::Scalar {
                encoding: Encoding::Boolean,
                ..
            })
        )
    }

    fn narrowed(&self, value: i64, ty: Ty) -> i64 {
        let cell_bits = self.shape().cell_bits;
        match self.underlying(ty) {
            Some(&Type::Scalar { bits, .. }) => narrow(value, bits, self.is_signed(ty)),
            Some(&(Type::Enum { cells, .. } | Type::Pointer { cells, .. })) => {
                narrow(value, cells.saturating_mul(cell_bits), self.is_signed(ty))
            }
            _ => value,
        }
    }

    fn is_signed(&self, ty: Ty) -> bool {
        matches!(
            self.underlying(ty),
            Some(
                Type::Enum { .. }
                    | Type::Scalar {
                        encoding: Encoding::Signed | Encoding::SignedChar,
                        ..
                    }
            )
        )
    }

    pub fn in_memory(&self, address: i64) -> Result<Address> {
        let last = self.shape().cells - 1;
        let inside = Address::try_from(address).ok().filter(|&it| it <= last);
        inside.ok_or_else(|| match address < 0 {
            _ if let Some((array, ..)) = self.in_planes(address) => Error::new(format_args!(
                "`{}` has no one address: the optimiser has split it into planes",
                array.name
            )),
            true => Error::new(format_args!("{address} is no address")),
            false => Error::new(format_args!(
                "${address:X} is outside memory, which ends at ${last:X}"
            )),
        })
    }

    pub(super) fn cells_of(base: &Base) -> impl DoubleEndedIterator<Item = Address> {
        match *base {
            Base::Pointer { address, cells } => address..address.saturating_add(cells.min(4)),
            Base::Register(_) => 0..0,
        }
    }

    fn register_named(&self, name: &str) -> Result<usize> {
        self.system.register_index(name).ok_or_else(optimised_away)
    }

    fn read_spot(&self, spot: Spot, is_frozen: bool) -> Result<u32> {
        match (spot, self.saved) {
            (Spot::Constant(value), _) => Ok(value),
            (Spot::Register(index), Some(saved)) => Ok(saved.registers[index]),
            (Spot::Register(index), None) => Ok(self.system.register(index)),
            (Spot::Memory(address), Some(saved)) if is_frozen => {
                let value = saved.cells.get(&address).copied();
                value.ok_or_else(|| Error::new("put aside for a call"))
            }
            (Spot::Memory(address), _) => Ok(self.peek(address)),
        }
    }

    pub(super) fn spot(&self, location: &Location, index: u32) -> Result<Spot> {
        let address = match location
            .cell(index, self.shape())
            .ok_or_else(optimised_away)?
        {
            Cell::Register(name) => return self.register_named(name).map(Spot::Register),
            Cell::Constant(value) => return Ok(Spot::Constant(value)),
            Cell::Memory(address) => address.into(),
            Cell::Relative {
                base: Base::Register(name),
                offset,
            } => {
                let register = Spot::Register(self.register_named(name)?);
                i64::from(self.read_spot(register, true)?) + offset
            }
            Cell::Relative { base, offset } => self
                .join(Self::cells_of(base).map(|it| Ok(Spot::Memory(it))), true)?
                .wrapping_add(offset),
        };
        self.in_memory(address).map(Spot::Memory)
    }

    /// The object's cells, least significant first.
    pub fn spots(&self, object: &Object) -> impl DoubleEndedIterator<Item = Result<Spot>> {
        (0..object.cells).map(move |index| {
            let index = object.offset.saturating_add(index.into());
            if let Ok(index) = u32::try_from(index) {
                return self.spot(&object.location, index);
            }
            let is_whole = matches!(
                object.location.stored(),
                Location::Memory(_) | Location::Relative { .. }
            );
            let start = self
                .spot(&object.location, 0)?
                .address()
                .filter(|_| is_whole);
            let start = start.ok_or_else(optimised_away)?;
            self.in_memory(index.saturating_add(start.into()))
                .map(Spot::Memory)
        })
    }

    /// A bit-field's bits in each of its cells. Other objects have none.
    pub fn bits_of_field(&self, operand: &Operand) -> Vec<(Address, u32)> {
        let Source::Object(
            object @ Object {
                bit_field: Some(field),
                ..
            },
        ) = &operand.source
        else {
            return Vec::new();
        };
        let (shape, bits) = (
            self.shape(),
            narrow(-1, field.width, false).wrapping_shl(field.shift),
        );
        let shifts = (0..i64::BITS).step_by(shape.cell_bits as usize);
        let cells = self.spots(object).zip(shifts);
        let masks = cells.filter_map(|(spot, shift)| {
            Some((
                spot.ok()?.address()?,
                (bits >> shift) as u32 & shape.cell_mask(),
            ))
        });
        masks.collect()
    }

    fn join(
        &self,
        spots: impl DoubleEndedIterator<Item = Result<Spot>>,
        is_frozen: bool,
    ) -> Result<i64> {
        spots.rev().try_fold(0, |high: i64, spot| {
            Ok(high << self.shape().cell_bits | i64::from(self.read_spot(spot?, is_frozen)?))
        })
    }

    /// The address of an object whose cells lie in a row.
    pub fn address_of(&self, operand: &Operand) -> Result<Address> {
        let object = match &operand.source {
            Source::Object(object) => object,
            Source::Label { address, .. } => return Ok(*address),
            Source::Missing(why) => refuse!("{why}"),
            _ => refuse!("only a variable has an address"),
        };
        let cells = object.cells.clamp(1, 8);
        let object = Object {
            cells,
            ..object.clone()
        };
        let spots: Vec<_> = self.spots(&object).collect::<Result<_>>()?;
        let is_row = |&first: &Address| {
            spots
                .iter()
                .zip(first..)
                .all(|(it, at)| *it == Spot::Memory(at))
        };
        spots[0].address().filter(is_row).ok_or_else(|| {
            Error::new("it has no one address: the optimiser has split it or keeps it in registers")
        })
    }

    /// Whether it is more than one number: an array, a struct, or many cells of no known type.
    pub fn is_aggregate(&self, operand: &Operand) -> bool {
        match (self.underlying(operand.ty), &operand.source) {
            (Some(Type::Array { .. } | Type::Record { .. }), _) => true,
            _ if matches!(operand.ty, Ty::ArrayOf(_)) => true,
            (None, Source::Object(it)) => {
                it.cells as usize * self.shape().cell_bytes() > size_of::<u32>()
            }
            _ => false,
        }
    }

    /// Its value as a number. An array gives its address.
    pub fn read(&self, operand: &Operand) -> Result<i64> {
        let object = match &operand.source {
            Source::Number(number) => return Ok(*number),
            &Source::Real(number) => return Number::Real(number).whole(),
            Source::Label { address, .. } => return Ok((*address).into()),
            Source::Text(_) => refuse!("text is no number"),
            Source::Missing(why) => refuse!("{why}"),
            &Source::Register { index, bit } => {
                let value = self.system.register(index);
                return Ok(bit.map_or(value, |bit| value >> bit & 1).into());
            }
            Source::Object(object) => object,
        };
        match self.underlying(operand.ty) {
            Some(Type::Record { .. }) => refuse!("a struct is no number; name one of its members"),
            Some(Type::Void) => refuse!("void has no value; cast the pointer first"),
            Some(Type::Function { .. }) => return self.address_of(operand).map(i64::from),
            Some(Type::Pointer { .. }) => {
                return match object.handle() {
                    Some(handle) => self.follow_handle(object, handle),
                    None => Ok(self.follow_address(self.as_meant(self.raw(object)?, operand.ty))),
                };
            }
            _ if self.is_aggregate(operand) => return self.pointer_to(operand),
            _ => {}
        }
        let raw = self.raw(object)?;
        Ok(match object.bit_field {
            Some(it) => narrow(
                raw.wrapping_shr(it.shift),
                it.width,
                self.is_signed(operand.ty),
            ),
            None => self.narrowed(raw, operand.ty),
        })
    }

    pub(super) fn raw(&self, object: &Object) -> Result<i64> {
        if object.cells > i64::BITS / self.shape().cell_bits {
            refuse!("too wide to read");
        }
        self.join(self.spots(object), object.is_frozen)
    }

    /// The edits that give `place` a value.
    pub fn assignment(&self, place: &Operand, value: impl Into<Number>) -> Result<Vec<Edit>> {
        let (ty, value) = (self.underlying(place.ty), value.into());
        let value = match float_bits(ty) {
            None if self.is_boolean(place.ty) => (value.real() != 0.0).into(),
            None => self.as_stored(value.whole()?, place.ty)?,
            Some(_) if is_five_bytes(ty) => five_bytes::encode(value.real())
                .ok_or_else(|| Error::new("the number is too large"))?,
            Some(32) => (value.real() as f32).to_bits().into(),
            Some(_) => value.real().to_bits() as i64,
        };
        let shape = self.shape();
        let check = |bits: u32| match [true, false]
            .map(|it| narrow(value, bits, it))
            .contains(&value)
        {
            true => Ok(()),
            false => Err(Error::new(format_args!(
                "{value} does not fit in {bits} bits"
            ))),
        };
        let insert = |old: i64, BitField { shift, width }| {
            let mask = narrow(-1, width, false).wrapping_shl(shift);
            check(width).map(|()| old & !mask | value.wrapping_shl(shift) & mask)
        };
        let object = match place.source {
            Source::Register { index, bit } => {
                let whole = self.system.cpu().registers()[index].bits;
                let (shift, width) = bit.map_or((0, whole), |bit| (bit, 1));
                let new = insert(
                    self.system.register(index).into(),
                    BitField { shift, width },
                )?;
                return Ok(vec![Edit::Register(index, new as u32)]);
            }
            Source::Object(_) if self.is_aggregate(place) => {
                refuse!("set one element or member at a time, or use `fill`")
            }
            Source::Object(ref object) if object.handle().is_some() => {
                refuse!("the optimiser keeps the number of an element in this pointer")
            }
            Source::Object(_) if let Some(name) = self.name_in_planes(value) => {
                refuse!("{name} has no one address: the optimiser has split it into planes")
            }
            Source::Object(ref object) => object,
            Source::Label { .. } => refuse!("a label is an address; put it in [ ] for its cell"),
            Source::Missing(why) => refuse!("{why}"),
            _ => refuse!("only a variable, an @register or a [cell] can be set"),
        };
        let old = self.raw(object)?;
        let new = match (object.bit_field, ty) {
            (Some(field), _) => insert(old, field)?,

            (_, Some(&Type::Scalar { bits, .. })) => {
                check(bits).map(|()| self.convert(value, place.ty))?
            }
            _ => check(object.cells * shape.cell_bits).map(|()| value)?,
        };
        let edits = self.spots(object).zip(0..).map(|(spot, index)| {
            let cell = (new >> (index * shape.cell_bits)) as u32 & shape.cell_mask();
            match spot? {
                Spot::Memory(address) if !object.is_frozen => Ok(Edit::Memory(address, vec![cell])),
                Spot::Register(index) if self.saved.is_none() => Ok(Edit::Register(index, cell)),
                Spot::Constant(_) => refuse!("the optimiser has made it a constant"),
                _ => refuse!("it is put aside until the call returns"),
            }
        });
        edits.collect()
    }
}
