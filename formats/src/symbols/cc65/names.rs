//! The symbols, functions and variables of a cc65 debug file.

use std::collections::{HashMap, HashSet};

use sim_core::DebugInfo;
use sim_core::debug_info::{
    AddressRange, Encoding, Function, Location, SectionKind, Storage, Symbol, SymbolKind, Type,
    TypeId, Variable,
};

use super::records::{Record, Records};
use super::{MEMORY, extent, span_extent};
use crate::error::Problem;
use crate::symbols::labels::is_linker_symbol;

/// How many scopes are followed outwards: a damaged file may hold a loop of them.
const DEEPEST_SCOPE: usize = 64;
/// Of a symbol, with its scopes.
const LONGEST_NAME: usize = 1024;

pub fn read(records: &Records, debug: &mut DebugInfo) -> Result<(), Problem> {
    let routines = routines(records)?;
    let c_names = records.all("csym");
    let c_names: HashMap<u32, &str> = c_names
        .filter_map(|(_, it)| Some((it.number("sym")?, it.name())))
        .collect();
    let mut seen = HashSet::new();
    for (id, record) in records.all("sym") {
        let Some(mut symbol) = symbol(records, record, debug)? else {
            continue;
        };
        if let Some(range) = routines.get(&id).filter(|it| it.start == symbol.address) {
            (symbol.kind, symbol.size) = (SymbolKind::Function, range.len() as u32);
            debug.functions.push(Function {
                name: c_names
                    .get(&id)
                    .map_or(symbol.name.clone(), |name| (*name).to_owned()),
                range: range.clone(),
                ..Function::default()
            });
        }
        if seen.insert((symbol.name.clone(), symbol.address)) {
            debug.symbols.push(symbol);
        }
    }
    debug.sort();
    for index in 0..debug.functions.len() {
        let first_line = debug.line_at(debug.functions[index].range.start);
        debug.functions[index].declared = first_line.map(|line| line.position);
    }
    size_objects(records, debug)?;
    if !c_names.is_empty() {
        add_c_variables(debug);
    }
    Ok(())
}

/// The addresses of each `.proc`, by the id of its label.
fn routines(records: &Records) -> Result<HashMap<u32, AddressRange>, Problem> {
    let mut routines = HashMap::new();
    for (_, scope) in records.all("scope") {
        let Some(label) = records.named(scope, "sym", "sym")? else {
            continue;
        };
        for span in records.listed(scope, "span", "span")? {
            if let Some((range, _)) = span_extent(records, span)?
                && label.number("val") == Some(range.start)
            {
                routines.insert(label.required("id")?, range);
            }
        }
    }
    Ok(routines)
}

fn symbol(
    records: &Records,
    record: &Record,
    debug: &DebugInfo,
) -> Result<Option<Symbol>, Problem> {
    // An import has no value.
    let Some(address) = record.number("val") else {
        return Ok(None);
    };
    if let Some(segment) = records.named(record, "seg", "seg")?
        && extent(segment, 0, 0)?.is_none()
    {
        return Ok(None);
    }
    let owner = records.named(record, "parent", "sym")?;
    let mut name = [owner.map_or("", Record::name), record.name()].concat();
    let mut scope = records.named(owner.unwrap_or(record), "scope", "scope")?;
    let mut in_routine = false;
    for _ in 0..DEEPEST_SCOPE {
        if name.len() > LONGEST_NAME {
            return Err(record.problem(format!("this name is over {LONGEST_NAME} bytes")));
        }
        let Some(outer) = scope else { break };
        if !outer.name().is_empty() {
            name = format!("{}::{name}", outer.name());
        }
        in_routine |= outer.text("sym").is_some();
        scope = records.named(outer, "parent", "scope")?;
    }
    let is_label = record.text("type") == Some("lab") && address < MEMORY;
    let section = debug.section_at(address);
    let is_data = record.text("seg").is_some()
        && section.is_some_and(|section| section.kind != SectionKind::Code);
    let kind = match owner {
        _ if !is_label || is_linker_symbol(&name) => SymbolKind::Constant,
        None if is_data => SymbolKind::Object,
        None if !in_routine => SymbolKind::Label,
        _ => SymbolKind::Local,
    };
    Ok(Some(Symbol {
        name,
        address,
        size: 0,
        kind,
    }))
}

/// An object reaches to the next label, or else to the end of its module's part of the section.
fn size_objects(records: &Records, debug: &mut DebugInfo) -> Result<(), Problem> {
    let mut ends = Vec::new();
    for (_, module) in records
        .all("scope")
        .filter(|(_, it)| it.text("parent").is_none())
    {
        for span in records.listed(module, "span", "span")? {
            ends.extend(span_extent(records, span)?.map(|(range, _)| range.end));
        }
    }
    let labels = debug
        .symbols
        .iter()
        .filter(|it| it.kind < SymbolKind::Local);
    ends.extend(labels.map(|label| label.address));
    ends.extend(debug.sections.iter().map(|section| section.range.end));
    ends.sort_unstable();
    for symbol in debug
        .symbols
        .iter_mut()
        .filter(|it| it.kind == SymbolKind::Object)
    {
        let next = ends.get(ends.partition_point(|&end| end <= symbol.address));
        symbol.size = next.map_or(0, |end| end - symbol.address);
    }
    Ok(())
}

/// cc65 names the storage of `total` `_total`.
fn add_c_variables(debug: &mut DebugInfo) {
    let objects = debug
        .symbols
        .iter()
        .filter(|it| it.kind == SymbolKind::Object);
    let objects = objects.filter(|it| !it.name.contains("::"));
    let named =
        objects.filter_map(|it| Some((it.name.strip_prefix('_')?.to_owned(), it.address, it.size)));
    for (name, address, size) in named.collect::<Vec<_>>() {
        let variable = Variable {
            name,
            ty: Some(type_of_size(debug, size)),
            declared: None,
            is_parameter: false,
            is_private: false,
            storage: Storage::Fixed(Location::Memory(address)),
        };
        debug.globals.push(variable);
    }
}

fn type_of_size(debug: &mut DebugInfo, cells: u32) -> TypeId {
    let name = match cells {
        1 => "byte",
        2 => "word",
        4 => "dword",
        _ => {
            let (element, count) = (type_of_size(debug, 1), Some(cells));
            return debug.add_type(Type::Array { element, count });
        }
    };
    debug.add_type(Type::Scalar {
        name: name.to_owned(),
        cells,
        bits: cells * 8,
        encoding: Encoding::Unsigned,
    })
}
