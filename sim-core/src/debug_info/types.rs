//! The types of variables, as C has them.

use super::DebugInfo;

/// An index into [`DebugInfo::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// A type. Qualifiers are left out, and sizes count cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar {
        name: String,
        cells: u32,
        /// The width of the value, which for `int8_t` in a 16-bit cell is less than its cells'.
        bits: u32,
        encoding: Encoding,
    },
    Pointer {
        to: TypeId,
        cells: u32,
    },
    /// An array of arrays has the outermost rank first.
    Array {
        element: TypeId,
        /// `None` for `[]`.
        count: Option<u32>,
    },
    /// A struct or a union.
    Record {
        is_union: bool,
        tag: Option<String>,
        cells: u32,
        members: Vec<Member>,
    },
    Enum {
        tag: Option<String>,
        cells: u32,
        values: Vec<(String, i64)>,
    },
    Function {
        returns: TypeId,
        parameters: Vec<TypeId>,
    },
    Typedef {
        name: String,
        of: TypeId,
    },
}

/// How a scalar's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Boolean,
    Float,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub ty: TypeId,
    /// In cells from the record's start.
    pub offset: u32,
    pub bit_field: Option<BitField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitField {
    /// Its lowest bit, counted up from bit 0 of the cell at the member's offset.
    pub shift: u32,
    pub width: u32,
}

/// How many types are followed from one: a damaged debug file may hold a loop of them.
const DEEPEST_TYPE: usize = 64;

impl DebugInfo {
    pub fn enumerators(&self) -> impl DoubleEndedIterator<Item = &(String, i64)> {
        self.types.iter().flat_map(|ty| match ty {
            Type::Enum { values, .. } => &values[..],
            _ => &[],
        })
    }

    /// Of several with one name, the first.
    pub fn enumerator_named(&self, name: &str) -> Option<i64> {
        let collect = || self.enumerators().rev().cloned().collect();
        self.index
            .enumerators
            .get_or_init(collect)
            .get(name)
            .copied()
    }

    pub fn add_type(&mut self, ty: Type) -> TypeId {
        self.types.push(ty);
        TypeId(self.types.len() as u32 - 1)
    }

    pub fn ty(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize]
    }

    /// The type behind any typedefs.
    pub fn underlying_type(&self, mut id: TypeId) -> &Type {
        for _ in 0..DEEPEST_TYPE {
            match self.ty(id) {
                Type::Typedef { of, .. } => id = *of,
                other => return other,
            }
        }
        &Type::Void
    }

    /// `sizeof`, in cells; 0 for a type that has no size.
    pub fn size_of(&self, mut id: TypeId) -> u32 {
        let mut elements = 1u32;
        for _ in 0..DEEPEST_TYPE {
            match self.underlying_type(id) {
                Type::Array { element, count } => {
                    elements = elements.saturating_mul(count.unwrap_or(0));
                    id = *element;
                }
                Type::Scalar { cells, .. }
                | Type::Pointer { cells, .. }
                | Type::Record { cells, .. }
                | Type::Enum { cells, .. } => return elements.saturating_mul(*cells),
                Type::Void | Type::Function { .. } | Type::Typedef { .. } => break,
            }
        }
        0
    }

    /// The type as a cast spells it, such as `struct point *[4]`.
    pub fn type_name(&self, id: TypeId) -> String {
        let mut budget = DEEPEST_TYPE;
        self.declaration(id, String::new(), &mut budget)
    }

    fn declaration(&self, id: TypeId, inner: String, budget: &mut usize) -> String {
        let Some(left) = budget.checked_sub(1) else {
            return "...".into();
        };
        *budget = left;
        let grouped = |inner: String| {
            if inner.starts_with('*') {
                format!("({inner})")
            } else {
                inner
            }
        };
        let tagged = |keyword: &str, tag: &Option<String>| {
            format!("{keyword} {}", tag.as_deref().unwrap_or("{...}"))
        };
        let specifier = match self.ty(id) {
            Type::Void => "void".into(),
            Type::Scalar { name, .. } | Type::Typedef { name, .. } => name.clone(),
            Type::Record { is_union, tag, .. } => {
                tagged(if *is_union { "union" } else { "struct" }, tag)
            }
            Type::Enum { tag, .. } => tagged("enum", tag),
            Type::Pointer { to, .. } => return self.declaration(*to, format!("*{inner}"), budget),
            Type::Array { element, count } => {
                let count = count.map(|count| count.to_string()).unwrap_or_default();
                return self.declaration(*element, format!("{}[{count}]", grouped(inner)), budget);
            }
            Type::Function {
                returns,
                parameters,
            } => {
                let name = |&parameter| self.declaration(parameter, String::new(), budget);
                let names: Vec<_> = parameters.iter().map(name).collect();
                let inner = format!("{}({})", grouped(inner), names.join(", "));
                return self.declaration(*returns, inner, budget);
            }
        };
        format!("{specifier} {inner}").trim_end().into()
    }
}
