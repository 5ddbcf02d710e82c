//! Debug information in BASIC's terms. A position's line is the BASIC line number.

use crate::generate::storage::{Home, SLOTS, Storage};
use crate::listing;
use crate::syntax::{Line, Statement, Variable};
use sim_core::debug_info::{
    self, Encoding, FileId, LineSpan, Location, Member, Piece, Position, SourceFile, SymbolKind,
    Type, TypeId,
};
use sim_core::{Address, DebugInfo};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

/// `debug` is the assembler's, which knows the runtime's lines and every label.
pub(crate) fn describe(
    path: &str,
    typed: &[listing::Line],
    lines: &[Line],
    storage: &Storage,
    mut debug: DebugInfo,
) -> DebugInfo {
    let labels = debug
        .symbols
        .iter()
        .map(|it| (it.name.clone(), it.address))
        .collect();
    let mut describer = Describer {
        labels,
        debug: &mut debug,
    };
    let file = describer.file(path, typed);
    describer.lines(file, lines);
    describer.routines(lines);
    describer.variables(lines, storage);
    debug.sort();
    debug
}

struct Describer<'a> {
    labels: HashMap<String, Address>,
    debug: &'a mut DebugInfo,
}

impl Describer<'_> {
    fn program(&self) -> Range<Address> {
        self.labels["program"]..self.labels["program_end"]
    }

    /// Adds the listing, as the only file that is the user's.
    fn file(&mut self, path: &str, typed: &[listing::Line]) -> FileId {
        self.debug
            .files
            .iter_mut()
            .for_each(|file| file.is_library = true);
        // Each line stands at its own number, where a viewer will look for it.
        let mut text = String::new();
        let mut next = 1;
        for line in typed.iter().filter(|line| line.number > 0) {
            let gap = "\n".repeat((line.number - next).into());
            text += &format!("{gap}{} {}\n", line.number, line.text.trim_start());
            next = line.number + 1;
        }
        let file = SourceFile {
            path: path.to_owned(),
            text: Some(text.into()),
            is_library: false,
        };
        self.debug.add_file(file)
    }

    fn lines(&mut self, file: FileId, lines: &[Line]) {
        let program = self.program();
        self.debug
            .lines
            .retain(|span| !program.contains(&span.range.start));
        let starts: Vec<_> = lines
            .iter()
            .map(|line| self.labels[&format!("line_{}", line.number)])
            .collect();
        let statements = self
            .labels
            .iter()
            .filter(|(name, _)| name.starts_with("statement_"));
        let statements: BTreeSet<_> = statements.map(|(_, &address)| address).collect();
        let ends = starts.iter().skip(1).chain([&program.end]);
        for ((line, &start), &end) in lines.iter().zip(&starts).zip(ends) {
            let position = Position {
                file,
                line: line.number.into(),
                column: 0,
            };
            let inner = statements.range(start..end).copied();
            let bounds: Vec<_> = [start].into_iter().chain(inner).chain([end]).collect();
            self.debug
                .lines
                .extend(bounds.windows(2).map(|pair| LineSpan {
                    range: pair[0]..pair[1],
                    position,
                    is_statement: true,
                }));
        }

        self.debug
            .symbols
            .retain(|it| !it.name.starts_with("statement_"));
    }

    /// Only a subroutine's line names a routine: the others are places in one.
    fn routines(&mut self, lines: &[Line]) {
        let program = self.program();
        let statements = lines.iter().flat_map(|line| &line.statements);
        let called = statements.flat_map(|statement| match statement {
            Statement::Gosub(line) => std::slice::from_ref(line),
            Statement::On {
                calls: true, lines, ..
            } => lines,
            _ => &[],
        });
        let routines: BTreeSet<_> = called
            .map(|line| format!("line_{line}"))
            .chain(["program".into()])
            .collect();
        for symbol in self
            .debug
            .symbols
            .iter_mut()
            .filter(|it| program.contains(&it.address))
        {
            symbol.kind = if routines.contains(&symbol.name) {
                SymbolKind::Function
            } else {
                SymbolKind::Local
            };
        }
    }

    fn variables(&mut self, lines: &[Line], storage: &Storage) {
        let types = self.types();
        // Of the spellings that mean one variable, each is listed.
        let mut spellings: BTreeMap<&Variable, BTreeSet<&str>> = BTreeMap::new();
        for (spelling, variable) in lines.iter().flat_map(|line| &line.spellings) {
            spellings.entry(variable).or_default().insert(spelling);
        }
        let names = |variable: &Variable, tail: &str| -> Vec<String> {
            let suffix = variable.kind.suffix();
            spellings[variable]
                .iter()
                .map(|spelling| format!("{spelling}{tail}{suffix}"))
                .collect()
        };

        for (variable, home) in &storage.scalars {
            let location = match home {
                Home::Slot(slot) => scattered(
                    (0..5).map(|plane| self.labels["slot_e"] + (plane * SLOTS + slot) as Address),
                ),
                Home::Memory(label) => Location::Memory(self.labels[label]),
            };
            self.add_global(names(variable, ""), types[variable.kind as usize], location);
        }
        for ((variable, rank), first) in &storage.arrays {
            let ty = self.array_type(types[variable.kind as usize], *rank as u32);
            let (first, last) = (*first as Address, (first + rank - 1) as Address);
            let word = |table: &str, index| {
                ["low", "high"].map(|half| self.labels[&format!("{table}_{half}")] + index)
            };
            let sizes = (first..=last).flat_map(|index| word("size", index));
            let location = scattered(word("array", last).into_iter().chain(sizes));
            let tail = if storage.scalars.contains_key(variable) {
                "_ARRAY"
            } else {
                ""
            };
            self.add_global(names(variable, tail), ty, location);
        }
    }

    /// An array is known by where its elements are, and the size of each dimension.
    fn array_type(&mut self, element: TypeId, rank: u32) -> TypeId {
        let size = self.debug.add_type(Type::Scalar {
            name: "size".into(),
            cells: 2,
            bits: 16,
            encoding: Encoding::Unsigned,
        });
        let elements = self.debug.add_type(Type::Pointer {
            to: element,
            cells: 2,
        });
        let sizes = self.debug.add_type(Type::Array {
            element: size,
            count: Some(rank),
        });
        self.debug.add_type(Type::Record {
            is_union: false,
            tag: None,
            cells: 2 + 2 * rank,
            members: vec![member("elements", elements, 0), member("sizes", sizes, 2)],
        })
    }

    /// One for each kind of variable.
    fn types(&mut self) -> [TypeId; 3] {
        let mut scalar = |name: &str, cells: u32, encoding| {
            self.debug.add_type(Type::Scalar {
                name: name.into(),
                cells,
                bits: cells * 8,
                encoding,
            })
        };
        let (number, integer) = (
            scalar("number", 5, Encoding::Float),
            scalar("integer", 2, Encoding::Signed),
        );
        let (byte, character) = (
            scalar("byte", 1, Encoding::Unsigned),
            scalar("char", 1, Encoding::UnsignedChar),
        );
        let characters = self.debug.add_type(Type::Pointer {
            to: character,
            cells: 2,
        });

        let members = vec![
            member("length", byte, 0),
            member("characters", characters, 1),
        ];
        let record = self.debug.add_type(Type::Record {
            is_union: false,
            tag: None,
            cells: 3,
            members,
        });
        let string = self.debug.add_type(Type::Typedef {
            name: "string".into(),
            of: record,
        });
        [number, integer, string]
    }

    fn add_global(&mut self, names: Vec<String>, ty: TypeId, location: Location) {
        self.debug
            .globals
            .extend(names.into_iter().map(|name| debug_info::Variable {
                name,
                ty: Some(ty),
                declared: None,
                is_parameter: false,
                is_private: false,
                storage: debug_info::Storage::Fixed(location.clone()),
            }));
    }
}

fn scattered(addresses: impl Iterator<Item = Address>) -> Location {
    Location::Pieces(
        addresses
            .map(|at| Piece {
                cells: 1,
                location: Some(Location::Memory(at)),
            })
            .collect(),
    )
}

fn member(name: &str, ty: TypeId, offset: u32) -> Member {
    Member {
        name: name.into(),
        ty,
        offset,
        bit_field: None,
    }
}
