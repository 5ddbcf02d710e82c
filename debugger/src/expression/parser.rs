//! Precedence climbing.

use super::lexer::{Token, tokens};
use super::{Kind, Node};
use crate::error::refuse;
use crate::{Error, Result};
use std::ops::Range;

/// This also bounds the nesting, and so the stack that any walk of a tree needs.
const MOST_TOKENS: usize = 256;

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "=", "<>"],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(super) fn parse(text: &str) -> Result<Node> {
    let tokens = tokens(text)?;
    if tokens.len() > MOST_TOKENS {
        refuse!("an expression has at most {MOST_TOKENS} tokens");
    }
    let mut parser = Parser {
        text,
        tokens,
        next: 0,
    };
    let root = parser.conditional()?;
    match parser.peek(0) {
        Some(_) => Err(parser.unexpected("an operator")),
        None => Ok(root),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn conditional(&mut self) -> Result<Node> {
        let start = self.next;
        let condition = self.binary(0)?;
        if self.accept(&["?"]).is_none() {
            return Ok(condition);
        }
        let (then, otherwise) = (self.closed_by(":")?, self.conditional()?);
        Ok(self.node(start, Kind::Conditional, vec![condition, then, otherwise]))
    }

    fn binary(&mut self, loosest: usize) -> Result<Node> {
        let start = self.next;
        let mut left = self.unary()?;
        while let Some((level, operator)) =
            (loosest..BINARY.len()).find_map(|level| Some((level, self.accept(BINARY[level])?)))
        {
            let right = self.binary(level + 1)?;
            left = self.node(start, Kind::Binary(operator), vec![left, right]);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Node> {
        let start = self.next;
        let rest = self
            .tokens
            .get(start)
            .map_or("", |(_, span)| &self.text[span.start..]);
        if rest.starts_with("++") || rest.starts_with("--") {
            refuse!("an expression changes nothing; the command `set` does");
        }
        let kind = if let Some(operator) = self.accept(&["-", "+", "!", "~", "*", "&"]) {
            Kind::Unary(operator)
        } else if self.peek(0) == Some(&Token::Name("sizeof")) {
            self.next += 1;
            if let Some(cast) = self.cast() {
                let zero = self.node(start, Kind::Number(0), Vec::new());
                let typed = self.node(start, cast, vec![zero]);
                return Ok(self.node(start, Kind::Unary("sizeof"), vec![typed]));
            }
            Kind::Unary("sizeof")
        } else if let Some(cast) = self.cast() {
            cast
        } else {
            return self.postfix();
        };
        let operand = self.unary()?;
        Ok(self.node(start, kind, vec![operand]))
    }

    /// Types are not known here, so `(name)` is a cast if only that makes sense of what follows.
    fn cast(&mut self) -> Option<Kind> {
        let is = |ahead, mark| self.peek(ahead) == Some(&Token::Punctuation(mark));
        let name = |ahead| match self.peek(ahead)? {
            Token::Name(name) => Some(*name),
            _ => None,
        };
        let words: Vec<_> = (1..).map_while(name).collect();
        let stars = (1 + words.len()..).take_while(|&it| is(it, "*")).count();
        let close = 1 + words.len() + stars;
        if !is(0, "(") || words.is_empty() || !is(close, ")") {
            return None;
        }
        let is_type = stars > 0
            || words.len() > 1
            || words[0].ends_with("_t")
            || ["char", "short", "int", "long", "signed", "unsigned"].contains(&words[0])
            || !matches!(self.peek(close + 1), None | Some(Token::Punctuation(_)));
        is_type.then(|| {
            self.next += close + 1;
            Kind::Cast(words.join(" "), stars)
        })
    }

    fn postfix(&mut self) -> Result<Node> {
        let start = self.next;
        let mut node = self.primary()?;
        while let Some(mark) = self.accept(&["[", "(", ".", "->"]) {
            if mark == "->" {
                node = self.node(start, Kind::Unary("*"), vec![node]);
            }
            let mut operands = vec![node];
            let kind = match mark {
                "[" => {
                    operands.push(self.closed_by("]")?);
                    Kind::Index
                }
                "(" => {
                    while self.accept(&[")"]).is_none() {
                        if operands.len() > 1 {
                            self.expect(",")?;
                        }
                        operands.push(self.conditional()?);
                    }
                    Kind::Call
                }
                _ => {
                    let Some(&Token::Name(name)) = self.peek(0) else {
                        return Err(self.unexpected("a member's name"));
                    };
                    self.next += 1;
                    Kind::Member(name.into())
                }
            };
            node = self.node(start, kind, operands);
        }
        Ok(node)
    }

    fn primary(&mut self) -> Result<Node> {
        let start = self.next;
        if self.accept(&["("]).is_some() {
            let inner = self.closed_by(")")?;
            return Ok(self.node(start, inner.kind, inner.operands));
        }
        if self.accept(&["["]).is_some() {
            let address = self.closed_by("]")?;
            return Ok(self.node(start, Kind::Cell, vec![address]));
        }
        let kind = match self.peek(0) {
            Some(Token::Number(number)) => Kind::Number(*number),
            Some(Token::Real(bits)) => Kind::Real(*bits),
            Some(Token::Text(bytes)) => Kind::Text(bytes.clone()),
            Some(&Token::Name(name)) => Kind::Name(name.into()),
            Some(&Token::Register(name)) => Kind::Register(name.into()),
            _ => return Err(self.unexpected("a value")),
        };
        self.next += 1;
        Ok(self.node(start, kind, Vec::new()))
    }

    fn closed_by(&mut self, mark: &'static str) -> Result<Node> {
        let inner = self.conditional()?;
        self.expect(mark).map(|()| inner)
    }

    fn expect(&mut self, mark: &'static str) -> Result<()> {
        let found = self.accept(&[mark]).map(drop);
        found.ok_or_else(|| self.unexpected(&format!("`{mark}`")))
    }

    fn accept(&mut self, marks: &[&str]) -> Option<&'static str> {
        let &Token::Punctuation(mark) = self.peek(0)? else {
            return None;
        };
        marks.contains(&mark).then(|| {
            self.next += 1;
            mark
        })
    }

    fn peek(&self, ahead: usize) -> Option<&Token<'a>> {
        self.tokens.get(self.next + ahead).map(|(token, _)| token)
    }

    fn node(&self, first_token: usize, kind: Kind, operands: Vec<Node>) -> Node {
        let span = self.tokens[first_token].1.start..self.tokens[self.next - 1].1.end;
        Node {
            kind,
            operands,
            span,
        }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        Error::new(match self.tokens.get(self.next) {
            Some((_, span)) => format!("expected {wanted} before `{}`", &self.text[span.start..]),
            None if self.text.is_empty() => format!("expected {wanted}"),
            None => format!("expected {wanted} after `{}`", self.text),
        })
    }
}
