//! One build against another, and several programs ranked.

use super::Arguments;
use super::measure::{Measurement, Stopwatch};
use super::output::Findings;
use super::tables::spread;
use crate::program::ProgramArguments;
use crate::runner::Ending;
use crate::table::{Cell, Table, row};
use crate::{messages, status};
use anyhow::Result;
use debugger::profile::Durations;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
struct Totals {
    calls: u64,
    own: u64,
    inclusive: u64,
}

fn change(ours: u64, theirs: u64) -> i64 {
    ours.wrapping_sub(theirs) as i64
}

/// Routines are matched by name. cc65 puts an underscore before those of C.
pub fn against(ours: &Measurement, theirs: &Measurement, name: &str, findings: &mut Findings) {
    let mut pairs = BTreeMap::<&str, [Option<Totals>; 2]>::new();
    for (side, (run, other)) in [(ours, theirs), (theirs, ours)].into_iter().enumerate() {
        for routine in run.routines() {
            let bare = routine.name.strip_prefix('_');
            let bare = bare.filter(|&bare| other.routines().any(|it| it.name == bare));
            let pair = pairs.entry(bare.unwrap_or(&routine.name)).or_default();
            let totals = pair[side].get_or_insert_default();
            totals.calls += routine.calls.count();
            totals.own += routine.own;
            totals.inclusive += routine.inclusive;
        }
    }
    let gap = |[ours, theirs]: [Option<Totals>; 2]| {
        change(ours.unwrap_or_default().own, theirs.unwrap_or_default().own)
    };
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by_key(|it| Reverse(gap(it.1).abs()));
    let rows = pairs.into_iter().map(|(name, pair)| {
        let [calls, other_calls] = pair.map(|it| it.map(|it| it.calls).filter(|&it| it > 0));
        let [own, other_own] = pair.map(|it| it.map(|it| it.own));
        let [inclusive, other_inclusive] = pair.map(|it| it.map(|it| it.inclusive));
        row![
            name,
            calls,
            other_calls,
            own,
            other_own,
            Cell::Change(gap(pair)),
            inclusive,
            other_inclusive
        ]
    });
    let headings = [
        "routine",
        "calls",
        "other_calls",
        "self",
        "other_self",
        "change",
        "inclusive",
        "other_inclusive",
    ];
    findings.add("routines", Table::new(&headings, rows));

    let (cycles, other_cycles) = (ours.profile.cycles, theirs.profile.cycles);
    let gap = change(cycles, other_cycles);
    let percent = 100.0 * gap as f64 / other_cycles.max(1) as f64;
    findings.remarks.push(format!(
        "{gap:+} cycles ({percent:+.1}%) against the {other_cycles} of {name}"
    ));
    let is_same = agree(ours, theirs);
    if !is_same {
        messages::note("the two builds give different results or output");
    }
    let other =
        json!({"program": name, "cycles": other_cycles, "change": gap, "same_result": is_same});
    findings.fields.insert("against".into(), other);
}

fn agree(one: &Measurement, other: &Measurement) -> bool {
    (one.system.result(), one.output_digest) == (other.system.result(), other.output_digest)
}

/// By all their cycles, or by those of the chosen routines. One that fails costs only its own row.
pub fn rank(
    arguments: &Arguments,
    programs: &[(String, ProgramArguments)],
    findings: &mut Findings,
) -> Result<()> {
    let mut stopwatch = Stopwatch::new(arguments)?;
    let (mut runs, mut failed) = (Vec::new(), Vec::new());
    for (name, files) in programs {
        let run = stopwatch.measure(files, findings);
        match run.and_then(|run| run.check_budgets(arguments, findings).map(|()| run)) {
            Ok(run) if matches!(run.ending, Ending::Exit | Ending::Until) => runs.push((name, run)),
            Ok(run) => failed.push((name, <&str>::from(run.ending))),
            Err(error) => {
                findings
                    .troubles
                    .push((status::TROUBLE, format!("{name}: {error:#}")));
                failed.push((name, "error"));
            }
        }
        if failed
            .last()
            .is_some_and(|it| it.1 == <&str>::from(Ending::Interrupted))
        {
            break;
        }
    }
    if runs.windows(2).any(|pair| !agree(&pair[0].1, &pair[1].1)) {
        messages::note("the programs give different results or output");
    }
    let table = ranking(runs, failed, !arguments.routine.is_empty());
    findings.add("programs", table);
    Ok(())
}

/// Each program comes with its name, and one that `failed` with the cause.
fn ranking(
    mut runs: Vec<(&String, Measurement)>,
    failed: Vec<(&String, &str)>,
    has_routines: bool,
) -> Table {
    let score = |run: &Measurement| match run.is_narrowed() {
        true => run.routines().map(|it| it.inclusive).sum(),
        false => run.profile.cycles,
    };
    runs.sort_by_key(|(_, run)| score(run));
    let scores: Vec<u64> = runs.iter().map(|(_, run)| score(run)).collect();
    let mut headings = vec![
        "rank", "program", "stop", "cycles", "ratio", "time", "size", "r0",
    ];
    if has_routines {
        headings.extend(["calls", "min", "mean", "max"]);
    }
    headings.push("");
    let ranked = runs.iter().zip(&scores).map(|((name, run), &cycles)| {
        let mut cells = row![
            scores.partition_point(|&it| it < cycles) as u64 + 1,
            name.as_str(),
            <&str>::from(run.ending),
            cycles,
            Cell::Real(cycles as f64 / scores[0].max(1) as f64),
            run.system.instructions(),
            run.program
                .products
                .as_ref()
                .map(|it| u64::from(it.stored_cells)),
            Cell::Signed(run.system.result().into()),
        ];
        if run.is_narrowed() {
            let calls = run
                .routines()
                .map(|it| it.calls)
                .fold(Durations::default(), Durations::merge);
            cells.extend([row![calls.count()], spread(&calls)].concat());
        }
        cells.push(Cell::bar(cycles, scores[scores.len() - 1]));
        cells
    });
    let unranked = failed.into_iter().map(|(name, why)| {
        let mut cells = row![Cell::None, name.as_str(), why];
        cells.resize(headings.len(), Cell::Blank);
        cells
    });
    Table::new(&headings, ranked.chain(unranked))
}
