//! C's expressions, over variables, labels, registers and memory. One evaluator serves `print`,
//! conditions, displays and `expect`. It computes with 64-bit signed numbers, or floats.

mod basic;
mod evaluate;
mod five_bytes;
mod lexer;
mod numbers;
mod operand;
mod parser;
mod planes;
mod scope;
mod show;
mod types;

pub use basic::is_basic;
pub(crate) use basic::is_listing;
pub(crate) use lexer::{number, quoted};
pub(crate) use numbers::comparison;
pub(crate) use operand::{Object, Operand, Source, Spot, Ty};
pub(crate) use scope::{COUNTERS, Saved, Scope};
pub(crate) use types::add_standard_types;

use crate::{Error, Result};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A parsed expression. It displays as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    text: String,
    pub(crate) root: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub kind: Kind,
    pub operands: Vec<Node>,
    /// Its part of the expression's text.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number(i64),
    /// The bits of an `f64`.
    Real(u64),
    /// What a call gave.
    Result(Ty, i64),
    Text(Vec<u8>),
    Name(String),
    /// `@name`
    Register(String),
    /// `[address]`
    Cell,
    Unary(&'static str),
    Binary(&'static str),
    Conditional,
    Index,
    Member(String),
    /// To the named type, with so many stars after it.
    Cast(String, usize),
    /// The routine and then its arguments, or a BASIC array and its subscripts.
    Call,
}

impl Expression {
    pub(crate) fn text_of(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }

    /// Whether it asks about `@stop`, and so expects any fault or limit.
    pub fn is_about_stop(&self) -> bool {
        let is_stop = |node: &Node| matches!(&node.kind, Kind::Register(it) if it.eq_ignore_ascii_case("stop"));
        self.root.nodes().any(is_stop)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let names = self.root.nodes().filter_map(|node| match &node.kind {
            Kind::Name(name) => Some(name.trim_start_matches("::")),
            _ => None,
        });
        names.collect()
    }
}

impl Node {
    /// The parts that `&&` joins, in order, or else itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self.kind {
            Kind::Binary("&&") => self.operands.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Itself and all below it.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(&node.operands);
            Some(node)
        })
    }
}

impl FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_owned();
        parser::parse(&text).map(|root| Self { text, root })
    }
}

impl From<i64> for Expression {
    fn from(number: i64) -> Self {
        let text = number.to_string();
        let root = Node {
            kind: Kind::Number(number),
            operands: Vec::new(),
            span: 0..text.len(),
        };
        Self { text, root }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
