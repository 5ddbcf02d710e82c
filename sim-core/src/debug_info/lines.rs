//! Source lines, from addresses and back.

use std::path::Path;
use std::sync::Arc;

use super::{AddressRange, DebugInfo, covering};
use crate::Address;

/// An index into [`DebugInfo::files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    pub path: String,
    /// The text as it was built. Without it, a viewer reads `path`.
    pub text: Option<Arc<str>>,
    /// Whether it is part of a toolchain's library, and not the user's own.
    pub is_library: bool,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub file: FileId,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 for the whole line.
    pub column: u32,
}

/// A run of cells that came from one place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineSpan {
    pub range: AddressRange,
    pub position: Position,
    /// Whether a breakpoint or a step may stop at its start. Data and stray pieces of a statement
    /// are no place to stop.
    pub is_statement: bool,
}

impl DebugInfo {
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// Adds a file, unless one with its path is there already.
    pub fn add_file(&mut self, file: SourceFile) -> FileId {
        let known = self.files.iter().position(|old| old.path == file.path);
        let index = known.unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        FileId(index as u32)
    }

    /// The files that a user may mean by `name`: the one with that very path, or else all whose
    /// path ends with it or is its end.
    pub fn files_named(&self, name: &str) -> Vec<FileId> {
        let matching = |accept: &dyn Fn(&Path) -> bool| -> Vec<FileId> {
            let files = (0..).map(FileId).zip(&self.files);
            files
                .filter(|(_, file)| accept(Path::new(&file.path)))
                .map(|(id, _)| id)
                .collect()
        };
        let name = Path::new(name);
        let name = name.strip_prefix(".").unwrap_or(name);
        let exact = matching(&|path| path == name);
        if !exact.is_empty() {
            return exact;
        }
        matching(&|path| path.ends_with(name) || name.ends_with(path))
    }

    pub fn line_at(&self, address: Address) -> Option<&LineSpan> {
        covering(&self.lines, address, |line| &line.range)
    }

    /// The first line at or after `line` that has a statement, and where a breakpoint on it
    /// belongs: the start of each separate run of its code, in address order.
    pub fn addresses_of_line(&self, file: FileId, line: u32) -> Option<(u32, Vec<Address>)> {
        let key = |span: &LineSpan| (span.is_statement, span.position.file, span.position.line);
        let compare = |a: &LineSpan, b: &LineSpan| key(a).cmp(&key(b));
        let is_too_early = |span: &LineSpan| key(span) < (true, file, line);
        let spans = self.index.lines.from(&self.lines, compare, is_too_early);
        let mut spans = spans.peekable();
        let line = spans
            .peek()
            .filter(|it| it.position.file == file)?
            .position
            .line;
        let mut starts = Vec::new();
        let mut end_of_run = None;
        for span in spans.take_while(|span| key(span) == (true, file, line)) {
            if end_of_run != Some(span.range.start) {
                starts.push(span.range.start);
            }
            end_of_run = Some(span.range.end);
        }
        Some((line, starts))
    }
}
