//! Values as text, by their type.

use super::Scope;
use super::basic::subscripted;
use super::five_bytes::{self, is_five_bytes};
use super::numbers::show_real;
use super::operand::{Object, Operand, Source, Spot, Ty};
use crate::Result;
use crate::command::Radix;
use crate::view::{Hex, Value};
use sim_core::Address;
use sim_core::debug_info::{Encoding, Type, TypeId};
use std::ops::Range;

/// How many numbers one value shows before `...`.
const MOST_NUMBERS: u32 = 200;
const LONGEST_STRING: usize = 200;

impl Scope<'_> {
    pub fn value(&self, name: impl Into<String>, operand: &Operand, radix: Radix) -> Value {
        let is_aggregate = self.is_aggregate(operand);
        let pointee = self.pointee(operand.ty);
        let mut budget = MOST_NUMBERS;
        Value {
            name: name.into(),
            text: self.show(operand, radix, &mut budget),
            number: self
                .quantity(operand)
                .and_then(|it| it.whole())
                .ok()
                .filter(|&it| !is_aggregate && self.in_planes(it).is_none()),
            type_name: match operand.ty {
                Ty::Plain => None,
                Ty::Of(id) => Some(self.debug.type_name(id)),
                Ty::PointerTo(id) => Some(format!("{} *", self.debug.type_name(id))),
                Ty::ArrayOf(id) => Some(format!("{} []", self.debug.type_name(id))),
            },
            has_members: !self.is_string(operand)
                && pointee.map_or(!self.members(operand).is_empty(), |it| {
                    self.debug.size_of(it) > 0
                }),
            elements: self.count_of(operand),
            address: match pointee.is_some() && !is_aggregate {
                true => self.read(operand).and_then(|it| self.in_memory(it)).ok(),
                false => self.address_of(operand).ok(),
            },
        }
    }

    /// The elements or members of what `name` gives, or what it points to, each with an expression.
    /// An array gives only those of `indices`.
    pub fn parts(
        &self,
        name: &str,
        operand: &Operand,
        indices: Range<u32>,
    ) -> Vec<(String, Operand)> {
        let is_postfix = name
            .chars()
            .all(|it| it.is_alphanumeric() || "_.[]:$%".contains(it));
        let name = if is_postfix {
            name.to_owned()
        } else {
            format!("({name})")
        };
        let element = |index: u32| self.element(operand, index.into()).ok();
        if self.is_aggregate(operand) && self.pointee(operand.ty).is_some() {
            let indices = indices.start..self.count_of(operand).unwrap_or(0).min(indices.end);
            return indices
                .filter_map(|it| Some((format!("{name}[{it}]"), element(it)?)))
                .collect();
        }
        let pointee = self.pointee(operand.ty).and_then(|_| element(0));
        let members = self
            .members(pointee.as_ref().unwrap_or(operand))
            .into_iter();
        let mut parts: Vec<_> = members
            .map(|(it, member)| (format!("{name}.{it}"), member))
            .collect();
        if parts.is_empty() {
            parts.extend(pointee.map(|it| (format!("*{name}"), it)));
        }
        parts
    }

    /// The global or the frame's local that holds the cell, down to its element or member.
    pub fn variable_at(&self, address: Address) -> Option<(String, Operand)> {
        let locals = self.locals().into_iter().map(|it| (it, self.local(it)));
        let globals = self.debug.globals.iter().map(|it| (it, self.global(it)));
        let index_in = |operand: &Operand| match &operand.source {
            Source::Object(object) if object.cells <= self.shape().cells => self
                .spots(object)
                .position(|it| it == Ok(Spot::Memory(address))),
            _ => None,
        };
        let (variable, mut operand) = locals
            .chain(globals)
            .find(|(_, it)| index_in(it).is_some())?;
        let mut name = variable.name.clone();
        while name.len() < LONGEST_STRING
            && self.is_aggregate(&operand)
            && !self.is_string(&operand)
        {
            if self.pointee(operand.ty).is_some() {
                let stride = self.size_of(&self.element(&operand, 0).ok()?);
                let index = index_in(&operand)? as u32 / stride.max(1);
                name += &format!("[{index}]");
                operand = self.element(&operand, index.into()).ok()?;
            } else {
                let mut members = self.members(&operand).into_iter();
                let (member, part) = members.find(|(_, it)| index_in(it).is_some())?;
                // Bit-fields share their cells.
                if !self.bits_of_field(&part).is_empty() {
                    break;
                }
                name += &format!(".{member}");
                operand = part;
            }
        }
        Some((
            if self.is_basic() {
                subscripted(&name)
            } else {
                name
            },
            operand,
        ))
    }

    /// The cells of each number, pointer or string in an object that takes more than one.
    pub fn wide_values(&self, operand: &Operand) -> Vec<Vec<Address>> {
        let mut values = Vec::new();
        let mut pending = vec![operand.clone()];
        // Members of a union overlap, and a damaged debug file may hold a loop of types.
        let mut budget = 4 * self.shape().cells;
        while let Some(operand) = pending.pop().filter(|_| budget > 0) {
            let Source::Object(object @ Object { cells: 2.., .. }) = &operand.source else {
                continue;
            };
            let known = pending.len();
            if !self.is_aggregate(&operand) || self.is_string(&operand) {
                values.push(
                    self.spots(object)
                        .filter_map(|it| it.ok()?.address())
                        .collect(),
                );
            } else if let Some(count) = self.count_of(&operand) {
                let elements =
                    (0..count.min(budget)).map_while(|it| self.element(&operand, it.into()).ok());
                pending.extend(elements.take_while(|it| self.size_of(it) > 1));
            } else {
                pending.extend(self.members(&operand).into_iter().map(|(_, it)| it));
            }
            budget = budget.saturating_sub((pending.len() - known) as u32);
        }
        values
    }

    fn is_string(&self, operand: &Operand) -> bool {
        self.string_parts(operand).is_some()
    }

    fn show(&self, operand: &Operand, radix: Radix, budget: &mut u32) -> String {
        let shown = self.try_to_show(operand, radix, budget);
        shown.unwrap_or_else(|why| format!("<{why}>"))
    }

    fn try_to_show(&self, operand: &Operand, radix: Radix, budget: &mut u32) -> Result<String> {
        *budget = budget.saturating_sub(1);
        let is_string =
            radix == Radix::Natural && self.pointee(operand.ty).is_some_and(|it| self.is_char(it));
        match (&operand.source, self.underlying(operand.ty)) {
            (Source::Missing(why), _) => Ok(format!("<{why}>")),
            (Source::Text(bytes), _) => Ok(quote(bytes)),
            (&Source::Real(number), _) => Ok(show_real(number)),
            _ if let Some(count) = self.count_of(operand) => {
                let string = is_string
                    .then(|| self.whole_string(operand, count))
                    .flatten();
                let elements =
                    (0..count).map(|index| Ok((None, self.element(operand, index.into())?)));
                string.map_or_else(|| self.list(elements, radix, budget), Ok)
            }
            (_, Some(Type::Record { .. })) if let Some(text) = self.counted_string(operand) => {
                Ok(quote(&text))
            }
            (_, Some(Type::Record { .. })) => {
                let members = self.members(operand).into_iter();
                self.list(
                    members.map(|(name, it)| Ok((Some(name), it))),
                    radix,
                    budget,
                )
            }
            (Source::Object(object), None) if self.is_aggregate(operand) => {
                let cells = (0..object.cells).map(|index| {
                    let offset = object.offset + i64::from(index);
                    let source = Source::Object(Object {
                        offset,
                        cells: 1,
                        ..object.clone()
                    });
                    Ok((
                        None,
                        Operand {
                            ty: Ty::Plain,
                            source,
                        },
                    ))
                });
                self.list(cells, Radix::Hex, budget)
            }
            _ => {
                let mut text = self.scalar(operand, self.read(operand)?, radix);
                if is_string && self.read(operand)? != 0 {
                    text.extend(self.text(operand).map(|it| format!(" {}", quote(&it))));
                }
                Ok(text)
            }
        }
    }

    fn list<'n>(
        &self,
        items: impl Iterator<Item = Result<(Option<&'n str>, Operand)>>,
        radix: Radix,
        budget: &mut u32,
    ) -> Result<String> {
        let mut texts = Vec::new();
        for item in items {
            if *budget == 0 {
                texts.push("...".into());
                break;
            }
            let (name, operand) = item?;
            let text = self.show(&operand, radix, budget);
            texts.push(name.map_or(text.clone(), |name| format!("{name} = {text}")));
        }
        Ok(format!("{{{}}}", texts.join(", ")))
    }

    /// `unsigned char` and its kin mostly hold numbers.
    fn is_char(&self, ty: TypeId) -> bool {
        matches!(self.debug.underlying_type(ty), Type::Scalar { name, .. } if name == "char")
    }

    /// An array of characters in quotes, without the zeros at its end, if each is a byte.
    fn whole_string(&self, array: &Operand, count: u32) -> Option<String> {
        let byte = |index: u32| {
            let value = self.read(&self.element(array, index.into()).ok()?).ok()?;
            (-0x80..=0xFF).contains(&value).then_some(value as u8)
        };
        let mut bytes: Vec<u8> = (0..count).map(byte).collect::<Option<_>>()?;
        while bytes.pop_if(|last| *last == 0).is_some() {}
        Some(quote(&bytes))
    }

    fn scalar(&self, operand: &Operand, number: i64, radix: Radix) -> String {
        let shape = self.shape();
        let bits = match operand.source {
            Source::Register { index, bit: None } => self.system.cpu().registers()[index].bits,
            _ => self.size_of(operand).saturating_mul(shape.cell_bits),
        };
        let bits = if (1..=32).contains(&bits) {
            bits
        } else if number < 0 {
            32
        } else {
            0
        };
        let unsigned = if bits > 0 && number >= i32::MIN.into() {
            number & ((1 << bits) - 1)
        } else {
            number
        };
        let hex = format!("${unsigned:0digits$X}", digits = bits.div_ceil(4) as usize);
        let is_address =
            self.pointee(operand.ty).is_some() || matches!(operand.source, Source::Label { .. });
        match (radix, self.underlying(operand.ty)) {
            _ if let Some(name) = self.name_in_planes(number).filter(|_| is_address) => name,
            (Radix::Natural | Radix::Hex, _) if is_address => self.pointer(number),
            (Radix::Natural | Radix::Decimal, ty) if is_five_bytes(ty) => five_bytes::show(number),
            (Radix::Decimal, _) => number.to_string(),
            (Radix::Hex, _) => hex,
            (Radix::Binary, _) => format!("0b{unsigned:0digits$b}", digits = bits as usize),
            (_, Some(Type::Enum { values, .. })) => {
                let named = values.iter().find(|(_, value)| *value == number);
                named.map_or(number.to_string(), |(name, _)| name.clone())
            }
            (
                _,
                Some(Type::Scalar {
                    encoding: Encoding::Float,
                    bits: 32,
                    ..
                }),
            ) => f32::from_bits(number as u32).to_string(),
            (
                _,
                Some(Type::Scalar {
                    encoding: Encoding::Float,
                    ..
                }),
            ) => f64::from_bits(number as u64).to_string(),
            (_, Some(Type::Scalar { name, .. }))
                if name == "char" && (0x20..0x7F).contains(&number) =>
            {
                format!("{number} {:?}", number as u8 as char)
            }
            (_, None) if number > 9 => format!("{number} ({hex})"),
            _ => number.to_string(),
        }
    }

    fn pointer(&self, number: i64) -> String {
        let Ok(value) = self.in_memory(number) else {
            return format!("${number:X}");
        };
        let address = Hex {
            value,
            digits: self.shape().address_digits(),
        };
        match self.name_of(value).filter(|_| value != 0) {
            Some(name) => format!("{address} <{name}>"),
            None => address.to_string(),
        }
    }
}

fn quote(bytes: &[u8]) -> String {
    let (shown, rest) = bytes.split_at(bytes.len().min(LONGEST_STRING));
    let text = shown.escape_ascii().to_string().replace("\\'", "'");
    format!("\"{text}\"{}", if rest.is_empty() { "" } else { "..." })
}
