//! Functions, lines and branches in lcov's tracefile format.

use super::listings::line_costs;
use super::measure::Measurement;
use anyhow::Result;
use sim_core::debug_info::FileId;
use sim_core::{Address, Flow};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

pub fn lcov(run: &Measurement) -> Result<String> {
    let lines = line_costs(run)?;
    let mut out = String::new();
    for file in lines.keys().map(|it| it.0).collect::<BTreeSet<_>>() {
        let path = run.program.debug.file(file).path.replace(['\n', '\r'], "?");
        writeln!(out, "TN:\nSF:{path}")?;
        write_functions(&mut out, run, file)?;
        write_branches(&mut out, run, file)?;
        let own = || lines.range((file, 0)..=(file, u32::MAX));
        for ((_, line), cost) in own() {
            writeln!(out, "DA:{line},{}", cost.count)?;
        }
        let hit = own().filter(|it| it.1.count > 0).count();
        writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", own().count())?;
    }
    Ok(out)
}

fn write_functions(out: &mut String, run: &Measurement, file: FileId) -> fmt::Result {
    let debug = &run.program.debug;
    let calls: BTreeMap<_, _> = run
        .profile
        .routines
        .iter()
        .map(|it| (it.entry, it.calls.count()))
        .collect();
    let (mut found, mut hit) = (0, 0);
    for function in debug
        .functions
        .iter()
        .filter(|it| run.includes(it.range.start))
    {
        let start = function.range.start;
        let position = function
            .declared
            .or(debug.line_at(start).map(|it| it.position));
        if let Some(position) = position.filter(|it| it.file == file) {
            let (name, count) = (
                function.name.escape_debug(),
                calls.get(&Some(start)).unwrap_or(&0),
            );
            writeln!(out, "FN:{},{name}\nFNDA:{count},{name}", position.line)?;
            (found, hit) = (found + 1, hit + u32::from(*count > 0));
        }
    }
    writeln!(out, "FNF:{found}\nFNH:{hit}")
}

/// Each conditional branch has two ways: 0 is taken, and 1 is not.
fn write_branches(out: &mut String, run: &Measurement, file: FileId) -> fmt::Result {
    let (mut found, mut hit) = (0, 0);
    for (line, address) in branches(run, file) {
        let ways = run
            .profile
            .site(address)
            .map(|it| [it.taken, it.count - it.taken]);
        for way in 0..2 {
            let count = ways.map(|it| it[way]);
            let text = count.map_or("-".into(), |it| it.to_string());
            writeln!(out, "BRDA:{line},{address},{way},{text}")?;
            (found, hit) = (found + 1, hit + u32::from(count > Some(0)));
        }
    }
    writeln!(out, "BRF:{found}\nBRH:{hit}")
}

/// Those that never ran too. A span that is no statement is code only if it lies in a function or
/// ran.
fn branches(run: &Measurement, file: FileId) -> BTreeSet<(u32, Address)> {
    let (debug, mut branches) = (&run.program.debug, BTreeSet::new());
    for span in debug
        .lines
        .iter()
        .filter(|it| it.position.file == file && run.includes(it.range.start))
    {
        let mut at = span.range.start;
        let is_compiled = debug
            .function_at(at)
            .is_some_and(|it| it.prologue_end.is_some());
        let is_code = span.is_statement || is_compiled || run.profile.site(at).is_some();
        while is_code && at < span.range.end.min(run.program.cpu.memory().cells) {
            let Some(decoded) = run.program.cpu.decode(at, run.system.instruction_cells(at)) else {
                break;
            };
            // A prologue's branches only check the stack.
            let body = debug.function_at(at).and_then(|it| it.prologue_end);
            if decoded.flow == Flow::Branch && at >= body.unwrap_or(0) {
                branches.insert((span.position.line, at));
            }
            at += decoded.length;
        }
    }
    branches
}
