//! Tokens, numbers and quoted text.

use crate::error::refuse;
use crate::{Error, Result};
use std::ops::Range;

/// The longer come first.
const PUNCTUATION: [&str; 31] = [
    "->", "<>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "&", "|",
    "^", "~", "!", "<", ">", "?", ":", ".", ",", "(", ")", "[", "]", "=",
];

/// BASIC's operators that are words, and C's for them.
const WORDS: [(&str, &str); 3] = [("AND", "&&"), ("OR", "||"), ("NOT", "!")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Number(i64),
    /// The bits of an `f64`.
    Real(u64),
    Text(Vec<u8>),
    Name(&'a str),
    Register(&'a str),
    Punctuation(&'static str),
}

pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (token, after) = token(rest)?;
        tokens.push((token, text.len() - rest.len()..text.len() - after.len()));
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn token(text: &str) -> Result<(Token<'_>, &str)> {
    let first = text.chars().next().unwrap_or_default();
    let word = || text.split_at(first.len_utf8() + word_length(&text[first.len_utf8()..]));
    Ok(match first {
        '"' => quoted(text).map(|(bytes, rest)| (Token::Text(bytes), rest))?,
        '\'' => match quoted(text)? {
            (bytes, rest) if bytes.len() == 1 => (Token::Number(bytes[0].into()), rest),
            _ => refuse!("single quotes hold one character"),
        },
        '@' => (Token::Register(&word().0[1..]), word().1),
        '.' | '0'..='9' if let Some((value, rest)) = fraction(text) => {
            (Token::Real(value.to_bits()), rest)
        }
        '$' | '0'..='9' => (Token::Number(number(word().0)?), word().1),
        _ if let Some((_, mark)) = WORDS.iter().find(|(it, _)| *it == word().0) => {
            (Token::Punctuation(mark), word().1)
        }
        _ if first.is_alphabetic() || first == '_' || text.starts_with("::") => {
            let length = word_length(text);
            let (name, rest) = text.split_at(length + suffix_length(text.split_at(length)));
            (Token::Name(name), rest)
        }
        _ => match PUNCTUATION.iter().find(|it| text.starts_with(**it)) {
            Some(mark) => (Token::Punctuation(mark), &text[mark.len()..]),

            None => refuse!("`{first}` has no meaning in an expression"),
        },
    })
}

/// A decimal number with a point or an exponent, and the text after it.
fn fraction(text: &str) -> Option<(f64, &str)> {
    let is_past = |&(at, it): &(usize, char)| match it {
        '+' | '-' => !text[..at].ends_with(['e', 'E']),
        _ => !it.is_alphanumeric() && it != '.',
    };
    let end = text
        .char_indices()
        .find(is_past)
        .map_or(text.len(), |(at, _)| at);
    let (digits, rest) = text.split_at(end);
    let value = digits.parse().ok().filter(|it: &f64| it.is_finite())?;
    digits.contains(['.', 'e', 'E']).then_some((value, rest))
}

/// BASIC's names may end in `$` or `%`. A `%` is the operator if an operand follows, unless that
/// starts with a sign or a bracket and the name is in capitals.
fn suffix_length((name, after): (&str, &str)) -> usize {
    let is_in_capitals = !name.contains(char::is_lowercase);
    let ends = |rest: &str| {
        let rest = rest.trim_start();
        rest.is_empty()
            || rest.starts_with(|it| "[])=<>,+*/&|".contains(it))
            || ["!=", "AND ", "OR "].iter().any(|it| rest.starts_with(it))
            || (is_in_capitals && rest.starts_with(['(', '-']))
    };
    (after.starts_with('$') || after.strip_prefix('%').is_some_and(ends)).into()
}

/// Assemblers put `::` between a scope and a name.
fn word_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        match rest.strip_prefix("::") {
            Some(after) => rest = after,
            None => return text.len() - rest.len(),
        }
    }
}

/// `512`, `0x200`, `$200` or `0b101`, with any underscores and C's suffixes.
pub(crate) fn number(text: &str) -> Result<i64> {
    let plain = text.to_lowercase().replace('_', "");
    let plain = plain.trim_end_matches(['u', 'l']);
    let prefixes = [("0x", 16), ("$", 16), ("0b", 2)].into_iter();
    let prefixed = { prefixes }.find_map(|(it, radix)| Some((plain.strip_prefix(it)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((plain, 10));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        refuse!("`{text}` is no number; write one like 512, 0x200 or $200");
    }
    let significant = digits.trim_start_matches('0');
    if radix == 10 && digits.starts_with('0') && significant.len() > 1 {
        refuse!("`{text}` could be decimal, octal or hex; write {significant} or ${significant}");
    }
    i64::from_str_radix(digits, radix).map_err(|_| Error::new(format_args!("{text} is too large")))
}

/// The bytes between the quote that `text` starts with and its partner, and the text after that.
pub(crate) fn quoted(text: &str) -> Result<(Vec<u8>, &str)> {
    let mut characters = text.chars();
    let quote = characters.next();
    let mut bytes = Vec::new();
    loop {
        match characters.next() {
            None => refuse!("the closing quote is missing"),
            end if end == quote => return Ok((bytes, characters.as_str())),
            Some('\\') => {
                let (byte, rest) = escape(characters.as_str())?;
                bytes.push(byte);
                characters = rest.chars();
            }
            Some(other) => bytes.extend(other.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
}

fn escape(text: &str) -> Result<(u8, &str)> {
    let (digits, radix, most) = match text.strip_prefix('x') {
        Some(digits) => (digits, 16, 2),
        None => (text, 8, 3),
    };
    let count = digits
        .chars()
        .take(most)
        .take_while(|it| it.is_digit(radix))
        .count();
    if let Ok(byte) = u8::from_str_radix(&digits[..count], radix) {
        return Ok((byte, &digits[count..]));
    }
    let byte = match text.chars().next().unwrap_or(' ') {
        'n' => b'\n',
        'r' => b'\r',
        't' => b'\t',
        'a' => 0x07,
        'b' => 0x08,
        'f' => 0x0C,
        'e' => 0x1B,
        plain @ ('\\' | '"' | '\'') => plain as u8,
        other => refuse!("`\\{other}` is no escape; write one like \\n, \\\\ or \\x1B"),
    };
    Ok((byte, &text[1..]))
}
