//! A file's lines, entered as if they were typed: a later line replaces an earlier one of its
//! number, and a number alone deletes it.

use crate::message::Messages;
use std::collections::BTreeMap;

const HIGHEST_NUMBER: u16 = 63999;
/// An Apple II takes 239 characters, to which `LIST` adds spaces.
const LONGEST_LINE: usize = 1024;
/// Several times the listing of a program that fills an Apple II.
const LARGEST_FILE: usize = 256 << 10;

pub(crate) struct Line<'a> {
    pub number: u16,
    /// The line of the file, from 1.
    pub row: usize,
    /// What follows the number.
    pub text: &'a str,
}

pub(crate) fn lines<'a>(file: &'a str, messages: &mut Messages) -> Vec<Line<'a>> {
    if file.len() > LARGEST_FILE {
        let cause = format!("a listing has at most {} KiB", LARGEST_FILE >> 10);
        messages.error(None, cause, "check the file's name");
        return Vec::new();
    }
    let mut lines = BTreeMap::new();
    for (row, text) in (1..).zip(file.lines()) {
        // A captured session has prompts, and an old file may end in Ctrl-Z or NULs.
        let text =
            text.trim_matches(|it: char| it.is_whitespace() || it.is_control() || it == '\u{FEFF}');
        if text.contains('\0') {
            let cause =
                "the file has a zero byte: it is not text, or is UTF-16 with no byte order mark";
            messages.error(None, cause.into(), "save the listing as text, in UTF-8");
            return Vec::new();
        }
        let text = text.trim_start_matches(']').trim_start();
        let rest = text.trim_start_matches(|it: char| it.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        match digits.parse() {
            _ if digits.is_empty() && (lines.is_empty() || is_aside(text)) => {}
            _ if digits.is_empty() => {
                let help = "give it a number, or join it to the line before if that was wrapped";
                messages.error(row, "the line has no number".into(), help);
            }
            _ if text.len() > LONGEST_LINE => {
                messages.error(
                    row,
                    format!("the line is over {LONGEST_LINE} characters"),
                    "split it",
                );
            }
            Ok(number @ ..=HIGHEST_NUMBER) if rest.is_empty() => _ = lines.remove(&number),
            Ok(number @ ..=HIGHEST_NUMBER) => {
                _ = lines.insert(
                    number,
                    Line {
                        number,
                        row,
                        text: rest,
                    },
                )
            }
            _ => messages.error(
                row,
                format!("line numbers end at {HIGHEST_NUMBER}"),
                "renumber the line",
            ),
        }
    }
    if lines.is_empty() && messages.list.is_empty() {
        let help = "a listing is text, with lines such as `10 PRINT \"HELLO\"`";
        messages.error(None, "there are no numbered lines".into(), help);
    }
    lines.into_values().collect()
}

/// Each line's row in the file, from 1, by its number.
pub fn rows(file: &[u8]) -> BTreeMap<u32, u32> {
    let text = files::text(file);
    let lines = lines(&text, &mut Messages::default()).into_iter();
    lines.map(|it| (it.number.into(), it.row as u32)).collect()
}

/// Whether a line without a number is one that people leave around a listing.
fn is_aside(text: &str) -> bool {
    let starts_with = |word: &str| {
        text.get(..word.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    text.is_empty()
        || ["REM", "RUN", "LIST", "SAVE", "#", ";", "'"]
            .into_iter()
            .any(starts_with)
}
