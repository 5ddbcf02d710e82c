//! The operators.

use super::numbers::{Number, arithmetic, comparison, float_bits};
use super::operand::{Object, Operand, Source, Ty};
use super::types::type_named;
use super::{Expression, Kind, Node, Scope};
use crate::error::refuse;
use crate::view::Reason;
use crate::{Error, Result};
use sim_core::Address;
use sim_core::debug_info::{Member, SymbolKind, Type, TypeId};
use strum::VariantNames;

/// How deep anonymous structs may lie in each other.
const DEEPEST_MEMBER: usize = 8;
/// How many cells outside its array an element may lie.
const FURTHEST_OVERRUN: u64 = 256;

impl Scope<'_> {
    pub fn number(&self, expression: &Expression) -> Result<i64> {
        self.number_of(&expression.root)
    }

    pub fn number_of(&self, node: &Node) -> Result<i64> {
        self.quantity_of(node)?.whole()
    }

    pub fn is_true(&self, node: &Node) -> Result<bool> {
        Ok(self.quantity_of(node)?.real() != 0.0)
    }

    pub fn evaluate(&self, node: &Node) -> Result<Operand> {
        let operand = |index: usize| self.evaluate(&node.operands[index]);
        let number = |index: usize| self.number_of(&node.operands[index]);
        let is_true = |index: usize| self.is_true(&node.operands[index]);
        Ok(match &node.kind {
            Kind::Number(number) => (*number).into(),
            &Kind::Real(bits) => Number::Real(f64::from_bits(bits)).into(),
            &Kind::Result(ty, number) => Operand {
                ty,
                ..number.into()
            },
            Kind::Text(bytes) => Operand {
                ty: Ty::Plain,
                source: Source::Text(bytes.clone()),
            },
            Kind::Name(name) => self.name(name)?,
            Kind::Register(name) => self.register(name)?,
            Kind::Cell => self.object_at(number(0)?, None)?,
            Kind::Unary("*") => self.element(&operand(0)?, 0)?,
            Kind::Unary("&") => {
                let object = operand(0)?;
                match object.ty {
                    Ty::Of(id) => Operand {
                        ty: Ty::PointerTo(id),
                        ..self.pointer_to(&object)?.into()
                    },
                    _ => Operand::label(self.address_of(&object)?, 0),
                }
            }
            Kind::Unary("sizeof") => match self.size_of(&operand(0)?) {
                0 => refuse!("its size is not known\n  help: give a variable, a cast or a type"),
                size => i64::from(size).into(),
            },
            Kind::Unary(sign @ ("-" | "+")) => {
                arithmetic(sign, Number::Whole(0), self.quantity_of(&node.operands[0])?)?.into()
            }
            Kind::Unary("~") => (!number(0)?).into(),
            Kind::Unary(_) => i64::from(!is_true(0)?).into(),
            Kind::Binary("&&") => i64::from(is_true(0)? && is_true(1)?).into(),
            Kind::Binary("||") => i64::from(is_true(0)? || is_true(1)?).into(),
            Kind::Binary(operator) => {
                self.binary(operator, &node.operands[0], &node.operands[1])?
            }
            Kind::Conditional => operand(if is_true(0)? { 1 } else { 2 })?,
            Kind::Index => {
                let mut sides = [operand(0)?, operand(1)?];
                sides.sort_by_key(|it| self.pointee(it.ty).is_none());
                self.element(
                    &sides[0],
                    self.quantity_at(&node.operands[1], &sides[1])?.whole()?,
                )?
            }
            Kind::Member(name) => self.member_named(operand(0)?, name)?,
            Kind::Cast(name, stars) => {
                self.cast(name, *stars, self.quantity_of(&node.operands[0])?)?
            }
            Kind::Call => self.subscript(node)?,
        })
    }

    /// The BASIC array that a node is an element of, if it only looks like a call.
    pub fn array_of(&self, call: &Node) -> Option<Operand> {
        match &call.operands[0].kind {
            Kind::Name(name) => self.basic_array(name),
            _ => None,
        }
    }

    fn subscript(&self, call: &Node) -> Result<Operand> {
        let Some(array) = self.array_of(call) else {
            self.routine(&call.operands[0])?;
            refuse!("only `call`, `print` and `expect` can call a routine");
        };
        let subscripts = &call.operands[1..];
        if let Source::Object(Object { sizes, .. }) = &array.source
            && sizes.len() != subscripts.len()
        {
            refuse!(
                "the array takes {} subscripts, not {}",
                sizes.len(),
                subscripts.len()
            );
        }
        subscripts.iter().try_fold(array, |array, it| {
            self.element(&array, self.quantity_of(it)?.real().floor() as i64)
        })
    }

    /// Where a call of `node` goes. Data is refused.
    pub fn routine(&self, node: &Node) -> Result<Address> {
        let operand = self.evaluate(node)?;
        let is_function = |ty| matches!(self.debug.underlying_type(ty), Type::Function { .. });
        let is_code = match (&operand.source, self.pointee(operand.ty), operand.ty) {
            (_, Some(ty), _) | (_, _, Ty::Of(ty)) => {
                is_function(ty) && self.count_of(&operand).is_none()
            }
            (&Source::Label { address, .. }, ..) => !self.is_data(address),
            (source, ..) => matches!(source, Source::Number(_) | Source::Register { .. }),
        };
        if !is_code {
            let name = if let Kind::Name(name) = &node.kind {
                format!("`{name}`")
            } else {
                "it".into()
            };
            match self.is_basic() {
                true => refuse!("{name} is neither an array nor a routine"),
                false => refuse!(
                    "{name} is data, and cannot be called\n  help: [ ] gives an element of an array"
                ),
            }
        }
        self.in_memory(self.read(&operand)?)
    }

    fn is_data(&self, address: Address) -> bool {
        let is_object = self
            .debug
            .symbol_at(address)
            .is_some_and(|it| it.kind == SymbolKind::Object);
        is_object
            && self
                .debug
                .line_at(address)
                .is_none_or(|it| !it.is_statement)
    }

    /// In cells; 0 if unknown.
    pub fn size_of(&self, operand: &Operand) -> u32 {
        match (&operand.source, operand.ty) {
            (_, Ty::Of(id)) => self.debug.size_of(id),
            (_, Ty::PointerTo(_)) => self.pointer_cells(),
            (Source::Object(object), _) => object.cells,
            (Source::Label { size, .. }, _) => *size,
            (Source::Text(bytes), _) => bytes.len() as u32 + 1,
            _ => 0,
        }
    }

    fn object_at(&self, address: i64, ty: Option<TypeId>) -> Result<Operand> {
        let cells = ty.map_or(1, |ty| self.debug.size_of(ty));
        let source = Source::Object(self.pointed_at(address, cells)?);
        Ok(Operand {
            ty: ty.map_or(Ty::Plain, Ty::Of),
            source,
        })
    }

    fn stride(&self, pointee: Option<TypeId>) -> i64 {
        pointee.map_or(1, |ty| self.debug.size_of(ty).max(1)).into()
    }

    /// `base[index]`. A label or a number points to cells.
    pub fn element(&self, base: &Operand, index: i64) -> Result<Operand> {
        let pointee = self.pointee(base.ty);
        let offset = index.saturating_mul(self.stride(pointee));
        match (self.underlying(base.ty), &base.source) {
            (_, Source::Missing(why)) if matches!(base.ty, Ty::ArrayOf(_)) => {
                refuse!("the array is {why}\n  help: run past its DIM, or its first use")
            }
            (_, Source::Object(array)) if let Ty::ArrayOf(element) = base.ty => {
                row(array, element, index)
            }
            (Some(&Type::Array { element, count }), _) => {
                let is_inside = count.is_some_and(|count| (0..count.into()).contains(&index));
                // Programs reach a little past their arrays by mistake, and users then want to look there.
                if !is_inside && let Source::Object(object) = &base.source {
                    if object.location.planes().is_some() {
                        return self
                            .object_at(self.pointer_to(base)?.saturating_add(offset), pointee);
                    }
                    let address = offset.saturating_add(self.address_of(base)?.into());
                    if let Some(count) = count
                        && (offset.unsigned_abs()
                            > u64::from(self.size_of(base)) + FURTHEST_OVERRUN
                            || self.in_memory(address).is_err())
                    {
                        refuse!("index {index} is outside the array, which has {count} elements");
                    }
                    self.in_memory(address)?;
                }
                Ok(self.part(base, element, offset))
            }
            (Some(_), _) if pointee.is_none() => refuse!("it is neither a pointer nor an array"),
            (None, Source::Object(object)) if object.cells > 1 && pointee.is_none() => {
                refuse!("the debug file gives it no type\n  help: cast it, as in ((int *)table)[2]")
            }
            _ => self.object_at(self.read(base)?.saturating_add(offset), pointee),
        }
    }

    fn part(&self, whole: &Operand, ty: TypeId, offset: i64) -> Operand {
        let source = match &whole.source {
            Source::Object(object) => Source::Object(Object {
                offset: object.offset.saturating_add(offset),
                cells: self.debug.size_of(ty),
                ..object.clone()
            }),
            Source::Missing(why) => Source::Missing(why),
            _ => Source::Missing("not in memory"),
        };
        Operand {
            ty: Ty::Of(ty),
            source,
        }
    }

    /// A struct's members, with those of its anonymous members in their place.
    pub fn members(&self, record: &Operand) -> Vec<(&str, Operand)> {
        let mut members = Vec::new();
        self.add_members(record, DEEPEST_MEMBER, &mut members);
        members
    }

    fn add_members<'s>(
        &'s self,
        record: &Operand,
        depth: usize,
        list: &mut Vec<(&'s str, Operand)>,
    ) {
        let Some(Type::Record { members, .. }) = self.underlying(record.ty) else {
            return;
        };
        for Member {
            name,
            ty,
            offset,
            bit_field,
        } in members
        {
            let mut member = self.part(record, *ty, (*offset).into());
            if let (Source::Object(object), Some(field)) = (&mut member.source, bit_field) {
                object.bit_field = *bit_field;
                object.cells = field
                    .shift
                    .saturating_add(field.width)
                    .div_ceil(self.shape().cell_bits);
            }
            match name.is_empty() {
                true if depth > 0 => self.add_members(&member, depth - 1, list),
                true => {}
                false => list.push((name, member)),
            }
        }
    }

    fn member_named(&self, mut record: Operand, name: &str) -> Result<Operand> {
        if self.pointee(record.ty).is_some() {
            record = self.element(&record, 0)?;
        }
        let members = self.members(&record);
        match members.iter().find(|(other, _)| *other == name) {
            Some((_, member)) => Ok(member.clone()),
            None => {
                let error = Error::new(format_args!("there is no member `{name}`"));
                Err(error.suggest(name, members.iter().map(|(name, _)| *name)))
            }
        }
    }

    fn cast(&self, name: &str, stars: usize, value: Number) -> Result<Operand> {
        let Some(mut id) = type_named(self.debug, name) else {
            refuse!("the program has no type `{name}`");
        };
        for _ in 1..stars {
            let name = self.debug.type_name(id);
            let space = if name.ends_with('*') { "" } else { " " };
            let pointer = type_named(self.debug, &format!("{name}{space}*"));
            id = pointer.ok_or_else(|| {
                Error::new(format_args!("the program has no pointer to `{name}`"))
            })?;
        }
        let ty = if stars > 0 {
            Ty::PointerTo(id)
        } else {
            Ty::Of(id)
        };
        let value = match value {
            _ if float_bits(self.underlying(ty)).is_some() => {
                return Ok(Number::Real(value.real()).into());
            }
            Number::Real(real) if !self.is_boolean(ty) => real as i64,
            Number::Real(real) => (real != 0.0).into(),
            Number::Whole(whole) => whole,
        };
        Ok(Operand {
            ty,
            ..self.convert(value, ty).into()
        })
    }

    fn binary(&self, operator: &str, left_node: &Node, right_node: &Node) -> Result<Operand> {
        let (left, right) = (self.evaluate(left_node)?, self.evaluate(right_node)?);
        self.check_operator(operator)?;
        let is_text =
            |it: &Operand| matches!(it.source, Source::Text(_)) || self.string_parts(it).is_some();
        let has_text = is_text(&left) || is_text(&right);
        if has_text && operator == "+" && self.is_basic() {
            let source = Source::Text([self.text(&left)?, self.text(&right)?].concat());
            return Ok(Operand {
                ty: Ty::Plain,
                source,
            });
        }
        if has_text && let Some(holds) = comparison(operator) {
            let texts = [self.text(&left)?, self.text(&right)?];
            if left_node.kind == Kind::Register("stop".into())
                && !Reason::VARIANTS.iter().any(|it| it.as_bytes() == texts[1])
            {
                refuse!("@stop is one of \"{}\"", Reason::VARIANTS.join("\", \""));
            }
            return Ok(i64::from(holds(texts[0].cmp(&texts[1]))).into());
        }
        let (a, b) = (
            self.quantity_at(left_node, &left)?,
            self.quantity_at(right_node, &right)?,
        );
        if let Some(holds) = comparison(operator) {
            return Ok(i64::from(self.order([(&left, a), (&right, b)]).is_some_and(holds)).into());
        }
        let pointer = |to, address: i64, count: i64| {
            let address = address.wrapping_add(count.wrapping_mul(self.stride(Some(to))));
            Operand {
                ty: Ty::PointerTo(to),
                ..address.into()
            }
        };
        Ok(
            match (operator, self.pointee(left.ty), self.pointee(right.ty)) {
                ("+", Some(to), None) => pointer(to, a.whole()?, b.whole()?),
                ("+", None, Some(to)) => pointer(to, b.whole()?, a.whole()?),
                ("-", Some(to), None) => pointer(to, a.whole()?, b.whole()?.wrapping_neg()),
                ("-", to @ Some(_), Some(_)) => {
                    (a.whole()?.wrapping_sub(b.whole()?) / self.stride(to)).into()
                }
                ("/", ..) if self.is_basic() => {
                    arithmetic(operator, Number::Real(a.real()), b)?.into()
                }
                ("^", ..) if self.is_basic() => Number::Real(libm::pow(a.real(), b.real())).into(),
                _ => arithmetic(operator, a, b)?.into(),
            },
        )
    }

    pub(super) fn check_operator(&self, operator: &str) -> Result<()> {
        if operator == "=" && !self.is_basic() {
            refuse!("`==` compares, and the command `set` assigns");
        }
        Ok(())
    }

    /// Quoted text, or the string that an array, a pointer or a label leads to.
    pub(super) fn text(&self, operand: &Operand) -> Result<Vec<u8>> {
        if let Source::Text(bytes) = &operand.source {
            return Ok(bytes.clone());
        }
        if let Some(bytes) = self.counted_string(operand) {
            return Ok(bytes);
        }
        if self.is_basic() && !matches!(operand.source, Source::Label { .. }) {
            refuse!("text and a number do not go together");
        }
        let count = self.count_of(operand).unwrap_or(self.shape().cells);
        let cells = (0..count).map(|index| self.read(&self.element(operand, index.into())?));
        let cells = cells.take_while(|cell| *cell != Ok(0));
        cells.map(|cell| Ok(cell? as u8)).collect()
    }
}

/// An element or a row of an array that was given its sizes at run time.
fn row(array: &Object, element: TypeId, index: i64) -> Result<Operand> {
    let (&count, sizes) = array.sizes.split_first().unwrap_or((&1, &[]));
    if !(0..count.into()).contains(&index) {
        refuse!(
            "subscript {index} is outside the array, which goes from 0 to {}",
            count - 1
        );
    }
    let cells = array.cells / count;
    Ok(Operand {
        ty: if sizes.is_empty() {
            Ty::Of(element)
        } else {
            Ty::ArrayOf(element)
        },
        source: Source::Object(Object {
            offset: array.offset + index * i64::from(cells),
            cells,
            sizes: sizes.to_vec(),
            ..array.clone()
        }),
    })
}
