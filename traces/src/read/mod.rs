//! Reading a trace in any form. Its first bytes tell which, and never its name.

mod afterwards;
mod ahead;
mod conventions;
mod input;
mod jsonl;
mod lines;
mod text;
mod vcd;

pub use afterwards::Afterwards;
pub use input::Input;
pub use text::Template;
pub use vcd::Signal;

use crate::write::{TITLE, VERSION};
use crate::{Error, Form, Layout, Result, Source, rtrace};
use lines::Lines;
use std::path::Path;

/// What to tell a user of a trace whose [radix is guessed](Layout::is_radix_guessed).
pub const GUESSED_RADIX: &str =
    "its numbers may be hex, and were read as decimal; --radix 10 or 16 settles it";

/// What a user may have to say about another program's trace.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The shape of a log's lines, where it cannot be inferred.
    pub template: Option<Template>,
    /// Of a log's unmarked numbers, other than cycle counts.
    pub radix: Option<u8>,
    /// A line that holds one of these is no row.
    pub skip: Vec<String>,
    /// What the signals of a VCD file mean.
    pub signals: Vec<Signal>,
}

pub fn open(mut input: Input, options: &ReadOptions) -> Result<Box<dyn Source>> {
    if input.starts_with(rtrace::SIGNATURE)? {
        return Ok(Box::new(rtrace::Reader::new(input)?));
    }
    // Rows from a pipe are wanted as soon as they come.
    let is_stored = input.is_stored();
    let lines = Lines::new(input)?;
    let start = lines.ahead().trim_ascii_start();
    let source: Box<dyn Source> = if start.is_empty() {
        return Err(Error::at(
            lines.name(),
            "the file is empty",
            "check what wrote it",
        ));
    } else if vcd::is_dump(start) {
        Box::new(vcd::Reader::new(lines, &options.signals)?)
    } else if start.starts_with(b"{") && options.template.is_none() {
        Box::new(jsonl::Reader::new(lines)?)
    } else if is_stored {
        Box::new(ahead::ReadAhead::new(text::Reader::new(lines, options)?)?)
    } else {
        Box::new(text::Reader::new(lines, options)?)
    };
    if !source.layout().is_sound() {
        let help = "name those to compare in a --template";
        return Err(Error::new(
            "a register's name is not up to 32 ASCII characters",
            help,
        ));
    }
    Ok(source)
}

/// Whether a file that may be a program is a trace, going by its extension or else its first bytes.
pub fn is_trace(path: &Path) -> bool {
    let is_text = |bytes: &[u8]| !files::text_bytes(bytes).contains(&0);
    let starts_like_one = || {
        let start = Input::open(path)
            .and_then(|mut it| it.take(512))
            .unwrap_or_default();
        start.starts_with(rtrace::SIGNATURE) || is_text(&start)
    };
    // A pipe cannot be looked into without losing what is seen.
    Form::of(path).is_some() || !path.is_file() || starts_like_one()
}

/// If `title` is that of one of our text forms, notes what it says.
fn read_title(title: &str, name: &str, layout: &mut Layout) -> Result<bool> {
    let Some(rest) = title.trim().strip_prefix(TITLE) else {
        return Ok(false);
    };
    let mut words = rest.split_whitespace();
    match words.next() {
        Some(version) if version.parse() == Ok(VERSION) => {}
        Some(version) if version.parse::<u64>().is_ok() => {
            return Err(Error::version(name, version));
        }
        _ => return Ok(false),
    }
    for word in words {
        match word.to_owned().try_into() {
            Ok(filter) => layout.filters.push(filter),
            Err(_) => _ = layout.target.get_or_insert(word.to_owned()),
        }
    }
    layout.counts_from_start = layout.target.is_some();
    Ok(true)
}
