//! The line tables.

use std::path::PathBuf;

use gimli::{AttributeValue, ColumnType, DwAt, LineRow};
use sim_core::debug_info::{FileId, LineSpan, Position, SourceFile};

use super::Reader;
use super::tree::Entry;

impl Reader<'_> {
    pub(super) fn read_lines(&mut self, unit: usize) -> gimli::Result<()> {
        let Some(program) = self.tree.unit(unit).line_program.clone() else {
            return Ok(());
        };
        let mut rows = program.rows();
        let mut sequence: Vec<LineRow> = Vec::new();
        while let Some((_, &row)) = rows.next_row()?
            && self.input.allowance.admits_item(0)
        {
            sequence.push(row);
            if !row.end_sequence() {
                continue;
            }
            if !self.is_discarded(sequence[0].address()) {
                for [row, next] in sequence.array_windows() {
                    self.add_row(unit, row, next.address());
                }
            }
            sequence.clear();
        }
        Ok(())
    }

    fn add_row(&mut self, unit: usize, row: &LineRow, end: u64) -> Option<()> {
        if row.prologue_end() {
            self.prologue_ends.push(row.address().try_into().ok()?);
        }
        let range = self.range(row.address(), end)?;
        let position = Position {
            file: self.file(unit, row.file_index())?,
            line: row.line()?.get().try_into().ok()?,
            column: match row.column() {
                ColumnType::LeftEdge => 0,
                ColumnType::Column(column) => column.get().try_into().ok()?,
            },
        };
        // A row may be there only to mark the end of a prologue.
        let is_mark = row.prologue_end() && !row.is_stmt();
        match self.debug.lines.last_mut() {
            Some(last) if is_mark && (last.range.end, last.position) == (range.start, position) => {
                last.range.end = range.end;
            }
            _ => self.debug.lines.push(LineSpan {
                range,
                position,
                is_statement: row.is_stmt(),
            }),
        }
        Some(())
    }

    fn file(&mut self, unit_index: usize, number: u64) -> Option<FileId> {
        if let Some(&id) = self.files.get(&(unit_index, number)) {
            return Some(id);
        }
        let unit = self.tree.unit(unit_index);
        let header = unit.line_program.as_ref()?.header();
        let entry = header.file(number)?;
        let string = |value| self.tree.text(unit_index, value);
        let source = entry.source().and_then(string).filter(|it| !it.is_empty());
        let name = string(entry.path_name())?;
        let folder = entry
            .directory(header)
            .filter(|_| entry.directory_index() != 0);
        let folders = [
            unit.comp_dir.map(AttributeValue::String).and_then(string),
            folder.and_then(string),
        ];
        // A file whose text is here is on no disk, so its name stands alone.
        let folders = folders.into_iter().flatten().filter(|_| source.is_none());
        let path: PathBuf = folders.chain([name]).collect();
        let id = self.debug.add_file(SourceFile {
            path: path.to_string_lossy().into_owned(),
            is_library: source.is_some() && !self.input.is_foreign,
            text: source.map(Into::into),
        });
        self.files.insert((unit_index, number), id);
        Some(id)
    }

    pub(super) fn position(&mut self, entry: Entry, attributes: [DwAt; 3]) -> Option<Position> {
        let [file, line, column] = attributes;
        let (holder, AttributeValue::FileIndex(number)) = entry.find(file)? else {
            return None;
        };
        Some(Position {
            file: self.file(holder.unit_index(), number)?,
            line: entry.number(line)?,
            column: entry.number(column).unwrap_or(0),
        })
    }
}
