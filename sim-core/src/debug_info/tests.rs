use super::*;
use crate::{ByteOrder, MemoryShape};

fn position(line: u32) -> Position {
    Position {
        line,
        ..Position::default()
    }
}

fn with_lines(spans: &[(AddressRange, u32)]) -> DebugInfo {
    let span = |(range, line): &(AddressRange, u32)| LineSpan {
        range: range.clone(),
        position: position(*line),
        is_statement: true,
    };
    DebugInfo {
        lines: spans.iter().map(span).collect(),
        ..DebugInfo::default()
    }
}

fn variable(name: &str, address: u32) -> Variable {
    Variable {
        name: name.into(),
        ty: None,
        declared: None,
        is_parameter: false,
        is_private: false,
        storage: Storage::Fixed(Location::Memory(address)),
    }
}

#[test]
fn a_line_without_code_breaks_at_each_run_of_the_next() {
    let info = with_lines(&[(0..2, 5), (2..4, 5), (4..6, 7), (6..9, 5)]);
    assert_eq!(info.addresses_of_line(FileId(0), 3), Some((5, vec![0, 6])));
    assert_eq!(info.addresses_of_line(FileId(0), 8), None);
    assert_eq!(info.line_at(5).unwrap().position.line, 7);
    assert_eq!(info.line_at(9), None);
}

#[test]
fn symbols_are_found_by_short_names_and_inner_addresses() {
    let symbols = [
        ("WIDTH", 40, 0, SymbolKind::Constant),
        ("_main", 40, 10, SymbolKind::Function),
        ("_main@loop", 44, 0, SymbolKind::Local),
        ("sound::table", 60, 0, SymbolKind::Label),
    ];
    let symbols = symbols.map(|(name, address, size, kind)| Symbol {
        name: name.into(),
        address,
        size,
        kind,
    });
    let info = DebugInfo {
        symbols: symbols.into(),
        ..DebugInfo::default()
    };
    let found = ["main", "@loop", "table", "able"].map(|name| info.symbol_named(name));
    let addresses = found.map(|symbol| symbol.map(|symbol| symbol.address));
    assert_eq!(addresses, [Some(40), Some(44), Some(60), None]);
    let inside = |at| info.symbol_containing(at).map(|(s, by)| (&*s.name, by));
    assert_eq!(inside(45), Some(("_main", 5)));
    assert_eq!(inside(50), None);
    assert_eq!(inside(99), Some(("sound::table", 39)));
}

#[test]
fn an_inlined_call_is_a_frame_that_hides_its_callers_locals() {
    let mut info = with_lines(&[(0..20, 2)]);
    info.globals.push(variable("n", 100));
    info.functions.push(Function {
        name: "main".into(),
        range: 0..20,
        variables: vec![variable("n", 101)],
        scopes: vec![Scope {
            ranges: vec![4..8, 12..14],
            inlined: Some(InlinedCall {
                name: "square".into(),
                call_site: position(9),
            }),
            ..Scope::default()
        }],
        ..Function::default()
    });
    let frames = info.frames_at(12);
    let rows: Vec<_> = frames.iter().map(|f| (f.name, f.position)).collect();
    let (inner, outer) = (Some(position(2)), Some(position(9)));
    assert_eq!(rows, [("square", inner), ("main", outer)]);
    assert_eq!(info.variable_named("n", 12), Some(&variable("n", 100)));
    assert_eq!(info.variable_named("n", 10), Some(&variable("n", 101)));
}

#[test]
fn cells_are_found_in_planes_and_pieces() {
    let shape = MemoryShape {
        cell_bits: 8,
        cells: 1 << 16,
        byte_order: ByteOrder::Little,
    };
    let planes = Location::Planes(vec![Plane::At(0x300), Plane::At(0x400)]);
    assert_eq!(planes.cell(7, shape), Some(Cell::Memory(0x403)));
    let parts = [(1, None), (2, Some(Location::Constant(0x1234)))];
    let pieces = Location::Pieces(
        parts
            .map(|(cells, location)| Piece { cells, location })
            .into(),
    );
    let cells = [0, 2, 3].map(|index| pieces.cell(index, shape));
    assert_eq!(cells, [None, Some(Cell::Constant(0x12)), None]);
}

#[test]
fn types_are_spelled_and_sized_as_in_c() {
    let mut info = DebugInfo::default();
    let returns = info.add_type(Type::Void);
    let parameters = Vec::new();
    let to = info.add_type(Type::Function {
        returns,
        parameters,
    });
    let element = info.add_type(Type::Pointer { to, cells: 2 });
    let count = Some(4);
    let table = info.add_type(Type::Array { element, count });
    assert_eq!(info.type_name(table), "void (*[4])()");
    assert_eq!(info.size_of(table), 8);
}
