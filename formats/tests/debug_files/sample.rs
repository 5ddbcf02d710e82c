//! A small program whose debug information has one of everything.

use std::path::Path;

use sim_core::debug_info::*;
use sim_core::{Architecture, Image};

fn at(file: u32, line: u32) -> Position {
    Position {
        file: FileId(file),
        line,
        column: line % 2 * 5,
    }
}

fn variable(name: &str, ty: u32, storage: Storage) -> Variable {
    Variable {
        name: name.into(),
        ty: Some(TypeId(ty)),
        declared: Some(at(0, 2)),
        is_private: false,
        is_parameter: name.starts_with('p'),
        storage,
    }
}

fn types(cell_bits: u32) -> Vec<Type> {
    let member = |name: &str, ty, offset, bit_field| Member {
        name: name.into(),
        ty: TypeId(ty),
        offset,
        bit_field,
    };
    let scalar = |name: &str, cells, bits, encoding| Type::Scalar {
        name: name.into(),
        cells,
        bits,
        encoding,
    };
    vec![
        scalar("long", 32 / cell_bits, 32, Encoding::Signed),
        scalar("uint8_t", 1, 8, Encoding::UnsignedChar),
        Type::Pointer {
            to: TypeId(3),
            cells: 2,
        },
        Type::Record {
            is_union: false,
            tag: Some("node".into()),
            cells: 4,
            members: vec![
                member("next", 2, 0, None),
                member("flags", 1, 3, Some(BitField { shift: 2, width: 3 })),
            ],
        },
        Type::Array {
            element: TypeId(0),
            count: Some(8),
        },
        Type::Enum {
            tag: None,
            cells: 1,
            values: vec![("LESS".into(), -1), ("MORE".into(), 200)],
        },
        Type::Function {
            returns: TypeId(8),
            parameters: vec![TypeId(7)],
        },
        Type::Typedef {
            name: "order".into(),
            of: TypeId(5),
        },
        Type::Void,
    ]
}

fn function(register: &str) -> Function {
    let in_register = Location::Register(register.into());
    let pieces = [None, Some(in_register.clone()), Some(Location::Memory(9))];
    let pieces = pieces.map(|location| Piece { cells: 1, location });
    let relative = |base, offset| Storage::Fixed(Location::Relative { base, offset });
    let moving = vec![(0..4, in_register), (6..9, Location::Pieces(pieces.into()))];
    let block = Scope {
        ranges: vec![6..7, 9..10],
        variables: vec![variable("gone", 0, Storage::Ranged(Vec::new()))],
        ..Scope::default()
    };
    Function {
        name: "main".into(),
        range: 0..12,
        prologue_end: Some(2),
        declared: Some(at(0, 1)),
        is_private: true,
        number: Some(3),
        returns: Some(TypeId(0)),
        variables: vec![
            variable("p", 1, Storage::Ranged(moving)),
            variable("framed", 2, relative(Base::Register(register.into()), -3)),
            variable(
                "stacked",
                3,
                relative(
                    Base::Pointer {
                        address: 64,
                        cells: 1,
                    },
                    5,
                ),
            ),
        ],
        scopes: vec![Scope {
            ranges: vec![4..7, 9..11],
            inlined: Some(InlinedCall {
                name: "helper".into(),
                call_site: at(0, 3),
            }),
            variables: vec![variable("known", 0, Storage::Fixed(Location::Constant(-7)))],
            scopes: vec![block],
        }],
    }
}

pub fn debug_info(cpu: &dyn Architecture) -> DebugInfo {
    let file = |path: &str, text: Option<&str>| SourceFile {
        path: path.into(),
        text: text.map(Into::into),
        is_library: text.is_some(),
    };
    let own = Path::new("/work").join("main.c");
    let lines = [
        (0..4, 0, 1, true),
        (4..7, 1, 8, true),
        (7..12, 0, 4, false),
        (0xFFFE..0x1_0000, 0, 9, true),
    ];
    use {SectionKind::*, SymbolKind as Kind};
    let sections = [
        (0..12, Code),
        (12..14, Constant),
        (14..16, Data),
        (64..80, Zeroed),
        (80..90, Stack),
    ];
    let symbols = [
        ("main", 0, 12, Kind::Function),
        ("main@loop", 4, 0, Kind::Local),
        ("table", 12, 2, Kind::Object),
        ("WIDTH", 13, 0, Kind::Constant),
        ("port", 0xD020, 0, Kind::Label),
    ];
    DebugInfo {
        files: vec![
            file(own.to_str().unwrap(), None),
            file("<helper.c>", Some("int x;\n")),
        ],
        lines: (lines.map(|(range, file, line, is_statement)| LineSpan {
            range,
            position: at(file, line),
            is_statement,
        }))
        .into(),
        symbols: (symbols.map(|(name, address, size, kind)| Symbol {
            name: name.into(),
            address,
            size,
            kind,
        }))
        .into(),
        sections: (sections.map(|(range, kind)| Section {
            name: format!("{kind:?}"),
            range,
            kind,
        }))
        .into(),
        functions: vec![function(cpu.registers()[2].name)],
        globals: vec![variable(
            "array",
            4,
            Storage::Fixed(Location::Handles(
                Box::new(Location::Planes(vec![
                    Plane::At(64),
                    Plane::Constant(7),
                    Plane::Gone,
                ])),
                vec![Handle {
                    at: 0,
                    stride: 3,
                    cells: 1,
                    array: 64,
                    element_cells: 3,
                    offset: -3,
                    has_null: true,
                }],
            )),
        )],
        types: types(cpu.memory().cell_bits),
        bounds: vec![bounds(cpu.registers()[2].name)],
        index: Default::default(),
    }
}

fn bounds(register: &str) -> Bounds {
    let relative = |base| Location::Relative { base, offset: -3 };
    let objects = [
        ("", Location::Memory(12)),
        ("row", relative(Base::Register(register.into()))),
        (
            "text",
            relative(Base::Pointer {
                address: 2,
                cells: 2,
            }),
        ),
    ];
    let objects = objects.map(|(name, location)| Extent {
        name: name.into(),
        location,
        cells: 2,
    });
    Bounds {
        instruction: 4,
        objects: objects.into(),
    }
}

pub fn image(cpu: &dyn Architecture) -> Image {
    let mut image = Image::at(
        0,
        (1..=16).map(|cell| 0x0102_0304 * cell % cpu.memory().cell_mask()),
    );
    image.insert(0xFFFE, &[1, 2]).unwrap();
    image.target = Some(cpu.name());
    image
}

pub fn elf(cpu: &dyn Architecture) -> Vec<u8> {
    formats::write_elf(&image(cpu), &debug_info(cpu), cpu, Path::new("/work")).unwrap()
}
