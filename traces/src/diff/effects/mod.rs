//! Comparing two programs by what they do: their output, their result, and the values that their
//! globals take.
//!
//! An optimiser may drop a store, and may reorder stores to different variables. So each scalar is
//! compared alone: one side's values must come in order among the other's, and end the same.

mod variables;
mod watch;

use super::outcome::counted;
use super::{Comparison, Difference, Field, Options, Party, Subject};
use crate::{BusDetail, Error, Layout, Result, Run, Source};
use sim_core::Stop;
use variables::{Globals, Scalar};
use watch::{Change, MOST_CHANGES, Moment, Watch};

const OUTPUT: &str = "output";
const RESULT: &str = "result";

/// A field, and where each side gave it its value.
type Finding = (Field, [Moment; 2]);

/// What the two programs have in common.
#[derive(Default)]
struct Pairing {
    variables: Vec<String>,
    /// For each scalar, its variable and the rest of its name.
    names: Vec<(usize, Box<str>)>,
    scalars: [Vec<Scalar>; 2],
    unshared: [Vec<String>; 2],
}

pub fn compare_effects(subjects: [Subject<Run>; 2], options: &Options) -> Result<Comparison> {
    let globals = subjects
        .each_ref()
        .map(|it| variables::globals(it.listing.debug(), it.trace.system.memory().shape()));
    check_ignored(&options.ignore, &globals)?;
    let wants = |name: &str| !options.ignore.iter().any(|it| it == name);
    let mut pairing = pair(globals, wants);
    let mut compared: Vec<_> = [OUTPUT, RESULT]
        .into_iter()
        .filter(|it| wants(it))
        .map(str::to_owned)
        .collect();
    compared.extend(pairing.variables.iter().cloned());
    if compared.is_empty() {
        return Err(Error::new("nothing is left to compare", "ignore less"));
    }

    let parties = [0, 1].map(|side| party(&subjects[side], pairing.unshared[side].clone()));
    let ([a, b], [first, second]) = (subjects, std::mem::take(&mut pairing.scalars));
    let mut watches = [(a, first), (b, second)]
        .map(|(it, scalars)| Watch::new(it.trace, it.listing.debug(), scalars));
    let (printed, mut findings) = compare_output(&mut watches, wants(OUTPUT), options.prefix);
    let is_cut = |watch: &Watch| matches!(watch.run.stop, None | Some(Stop::Limit));
    let are_whole = !watches.iter().any(is_cut);
    if watches.iter().any(|it| it.run.stop == Some(Stop::Limit))
        && findings.is_empty()
        && !options.prefix
    {
        return Err(Error::new(
            "a program did not end within the limit",
            "raise it, or accept what they did so far with --prefix",
        ));
    }
    if are_whole && wants(RESULT) {
        findings.extend(compare_results(&watches));
    }

    let (changes, mut notes) = compare_variables(&mut watches, &pairing, are_whole, &mut findings);
    for (party, watch) in parties.iter().zip(&watches) {
        notes.extend(watch.run.ending().map(|it| format!("{}: {it}", party.name)));
    }
    findings.sort_by_key(|(_, moments)| moments[0].index);
    let differences =
        findings
            .into_iter()
            .take(options.most_differences)
            .map(|(field, moments)| Difference {
                index: moments[0].index,
                fields: vec![field],
                excerpts: [0, 1].map(|side| moments[side].excerpt(&watches[side].run)),
                is_own_doing: true,
                realigned: None,
            });
    let differences: Vec<_> = differences.collect();
    let results_agree = are_whole && wants(RESULT) && compare_results(&watches).is_none();
    let agreed = printed + changes + u64::from(results_agree);
    if agreed == 0 && differences.is_empty() {
        return Err(Error::new(
            "the programs had no effect to compare",
            "let them run longer, or ignore less",
        ));
    }
    Ok(Comparison {
        parties,
        compared,
        agreed,
        unit: "effect",
        differences,
        notes,
    })
}

fn check_ignored(ignored: &[String], globals: &[Globals; 2]) -> Result<()> {
    let is_known = |name: &&String| {
        [OUTPUT, RESULT].contains(&name.as_str()) || globals.iter().any(|it| it.contains_key(*name))
    };
    match ignored.iter().find(|name| !is_known(name)) {
        Some(name) => Err(Error::new(
            format_args!("there is no `{name}` to ignore"),
            "name a global, output or result",
        )),
        None => Ok(()),
    }
}

fn party(subject: &Subject<Run>, unshared: Vec<String>) -> Party {
    Party {
        name: subject.name.clone(),
        layout: Layout {
            registers: Vec::new(),
            bus: BusDetail::Absent,
            ..subject.trace.layout().clone()
        },
        registers: Vec::new(),
        listing: subject.listing.clone(),
        skipped: 0,
        unshared,
    }
}

fn pair([first, mut second]: [Globals; 2], wants: impl Fn(&str) -> bool) -> Pairing {
    let mut pairing = Pairing::default();
    second.retain(|name, _| wants(name));
    for (variable, own) in first.into_iter().filter(|(name, _)| wants(name)) {
        let others = second.remove(&variable).unwrap_or_default();
        let alike = own
            .iter()
            .zip(&others)
            .take_while(|(a, b)| a.0 == b.0)
            .count();
        for (unshared, scalars) in pairing.unshared.iter_mut().zip([&own, &others]) {
            let rest = scalars.get(alike).filter(|_| alike > 0);
            unshared.extend(rest.map(|(name, _)| format!("{variable} from {name} on")));
        }
        let shared = own.into_iter().zip(others).take(alike);
        let count = pairing.names.len();
        for ((name, a), (_, b)) in shared {
            // An `int` is wider on one CPU than on another.
            let bits = a.bits.min(b.bits);
            pairing.names.push((pairing.variables.len(), name));
            for (scalars, mut scalar) in pairing.scalars.iter_mut().zip([a, b]) {
                scalar.bits = bits;
                scalars.push(scalar);
            }
        }
        match pairing.names.len() > count {
            true => pairing.variables.push(variable),
            false => pairing.unshared[0].push(variable),
        }
    }
    pairing.unshared[1].extend(second.into_keys());
    pairing
}

/// Runs both to their ends or to the first byte that differs. Gives how many bytes agreed.
fn compare_output(
    watches: &mut [Watch; 2],
    is_wanted: bool,
    is_prefix_enough: bool,
) -> (u64, Vec<Finding>) {
    let mut count = 0;
    loop {
        let next = watches.each_mut().map(Watch::next_output);
        match next.map(|it| it.map(|(byte, _)| byte)) {
            [None, None] => return (count, Vec::new()),
            _ if !is_wanted => {}
            [a, b] if a == b => count += 1,
            [None, _] | [_, None] if is_prefix_enough => return (count, Vec::new()),
            bytes => {
                let show = |byte: Option<u8>| match byte {
                    Some(byte) => format!("byte {count} is '{}'", byte.escape_ascii()),
                    None => format!("ends after {}", counted(count, "byte")),
                };
                let moments =
                    [0, 1].map(|side| next[side].map_or(watches[side].now, |(_, moment)| moment));
                return (count, vec![(Field::new(OUTPUT, bytes.map(show)), moments)]);
            }
        }
    }
}

fn compare_results(watches: &[Watch; 2]) -> Option<Finding> {
    let endings = watches.each_ref().map(Watch::ending);
    let is_mixed = watches[0].run.system.memory().shape() != watches[1].run.system.memory().shape();
    let is_same = match (endings[0].1, endings[1].1) {
        (Some(a), Some(b)) if is_mixed => a as i16 == b as i16,
        _ => endings[0] == endings[1],
    };
    (!is_same).then(|| {
        (
            Field::new(RESULT, endings.map(|(words, _)| words)),
            watches.each_ref().map(|it| it.now),
        )
    })
}

/// Adds a finding for each scalar that differs. Gives how many changes agreed, and any notes.
fn compare_variables(
    watches: &mut [Watch; 2],
    pairing: &Pairing,
    are_whole: bool,
    findings: &mut Vec<Finding>,
) -> (u64, Vec<String>) {
    let mut histories = watches
        .each_mut()
        .map(|watch| std::mem::take(&mut watch.changes));
    let is_summed_up = histories.iter().any(|it| it.len() == MOST_CHANGES);
    histories
        .iter_mut()
        .for_each(|it| it.sort_unstable_by_key(|it| (it.scalar, it.moment.index)));
    let (mut agreed, mut thinned) = (0, 0);
    for (index, (variable, rest)) in pairing.names.iter().enumerate() {
        let counts = watches.each_ref().map(|it| it.summaries[index].count);
        match parting(watches, &histories, index, are_whole) {
            Some(changes) => {
                let values =
                    [0, 1].map(|side| shown(changes[side].value, &watches[side].scalars[index]));
                findings.push((
                    Field::new(&format!("{}{rest}", pairing.variables[*variable]), values),
                    changes.map(|it| it.moment),
                ));
            }
            None => {
                agreed += counts[0].min(counts[1]);
                thinned += counts[0].abs_diff(counts[1]);
            }
        }
    }

    let mut notes = Vec::new();
    if thinned > 0 {
        notes.push(format!(
            "one side has {} that the other does without",
            counted(thinned, "intermediate value")
        ));
    }
    if is_summed_up {
        notes.push(format!("after {MOST_CHANGES} changes, variables are compared by a checksum and their last values"));
    }
    (agreed, notes)
}

/// The changes at which a scalar's values part, if they do. `histories` are sorted by scalar.
fn parting(
    watches: &[Watch; 2],
    histories: &[Vec<Change>; 2],
    index: usize,
    are_whole: bool,
) -> Option<[Change; 2]> {
    let summaries = watches.each_ref().map(|it| it.summaries[index]);
    let kept = histories.each_ref().map(|all| {
        let start = all.partition_point(|it| (it.scalar as usize) < index);
        &all[start..all.partition_point(|it| it.scalar as usize <= index)]
    });
    let is_complete = |side: usize| kept[side].len() as u64 == summaries[side].count;
    let is_among = |some: usize| {
        let mut others = kept[1 - some].iter();
        !is_complete(1 - some)
            || kept[some]
                .iter()
                .all(|own| others.any(|other| other.value == own.value))
    };
    let [a, b] = summaries;
    let differs = (are_whole && a.last.value != b.last.value)
        || (are_whole && a.count == b.count && a.hash != b.hash)
        || !(is_among(0) || is_among(1));
    let last = || {
        [0, 1].map(|side| Change {
            moment: if summaries[side].count == 0 {
                watches[side].now
            } else {
                summaries[side].last.moment
            },
            ..summaries[side].last
        })
    };
    let first_unlike = || {
        kept[0]
            .iter()
            .zip(kept[1])
            .find(|(a, b)| a.value != b.value)
            .map(|(&a, &b)| [a, b])
    };
    differs.then(|| first_unlike().unwrap_or_else(last))
}

fn shown(value: u32, scalar: &Scalar) -> String {
    let spare = 32 - scalar.bits;
    match scalar.is_signed {
        true => ((value << spare) as i32 >> spare).to_string(),
        false => value.to_string(),
    }
}
