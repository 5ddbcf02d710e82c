//! Results as text, as a table, as JSON and as JUnit XML.

use super::Suite;
use super::case::{Failure, Outcome};
use crate::table::{Cell, Table, row};
use files::printable;
use serde_json::{Value, json};
use std::fmt::{self, Write};

/// How many cases there are, and how many failed.
fn totals(suites: &[Suite]) -> (usize, usize) {
    (
        suites.iter().map(|it| it.outcomes.len()).sum(),
        suites.iter().map(Suite::failed).sum(),
    )
}

fn explain(suite: &Suite, outcome: &Outcome) -> String {
    let describe = |Failure {
                        line,
                        command,
                        message,
                        ..
                    }: &Failure| {
        format!(
            "{}:{line}: {command}\n  {}\n",
            suite.file,
            message.replace('\n', "\n  ")
        )
    };
    outcome.failures.iter().map(describe).collect()
}

pub fn text(suites: &[Suite]) -> String {
    let mut text = String::new();
    for suite in suites {
        text += &format!("{}\n", suite.name);
        for outcome in &suite.outcomes {
            let verdict = if outcome.passed { "ok" } else { "FAIL" };
            let cycles = if suite.error.is_some() {
                "not run".into()
            } else {
                format!("{} cycles", outcome.cycles)
            };
            text += &format!("  {verdict:4}  {} ({cycles})\n", outcome.name);
            text.extend(
                explain(suite, outcome)
                    .lines()
                    .map(|line| format!("        {line}\n")),
            );
        }
    }
    let (all, failed) = totals(suites);
    text + &format!("{} passed, {failed} failed\n", all - failed)
}

/// The first error among a build's messages, with its file and line.
fn first_error(messages: &str) -> Option<String> {
    let mut lines = messages.lines().skip_while(|it| !it.starts_with("error"));
    let error = lines.next()?;
    let place = lines.next().and_then(|it| it.trim().strip_prefix("--> "));
    let place = place.and_then(|it| it.rsplit_once(':'));
    Some(
        match place.and_then(|(it, _column)| it.rsplit(['/', '\\']).next()) {
            Some(place) => format!("{error} ({place})"),
            None => error.into(),
        },
    )
}

pub fn table(suites: &[Suite]) -> Table {
    let has_one_file = suites.iter().all(|it| it.file == suites[0].file);
    let rows = suites.iter().map(|suite| {
        let (all, failed) = (suite.outcomes.len() as u64, suite.failed() as u64);
        let first = suite.outcomes.iter().find_map(|it| {
            let lines = it.failures.first()?.message.lines().take(2).map(str::trim);
            Some(format!(
                "{}: {}",
                it.name,
                lines.collect::<Vec<_>>().join("; ")
            ))
        });
        let error = suite.error.as_deref().and_then(first_error);
        let name = match has_one_file || suite.name == suite.file {
            true => suite.name.clone(),
            false => format!("{} ({})", suite.name, suite.file),
        };
        let cycles = (failed == 0).then(|| suite.outcomes.iter().map(|it| it.cycles).sum::<u64>());
        row![
            name,
            all - failed,
            failed,
            Cell::share(all - failed, all),
            cycles,
            error.or(first).unwrap_or_default()
        ]
    });
    Table::new(
        &[
            "program",
            "passed",
            "failed",
            "score",
            "cycles",
            "first_failure",
        ],
        rows,
    )
}

pub fn json(suites: &[Suite]) -> Value {
    let describe = |it: &Suite| {
        json!({"name": it.name, "file": it.file, "passed": it.outcomes.len() - it.failed(),
            "failed": it.failed(), "error": it.error, "cases": it.outcomes})
    };
    let (all, failed) = totals(suites);
    let suites: Vec<_> = suites.iter().map(describe).collect();
    json!({"passed": all - failed, "failed": failed, "suites": suites})
}

fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&printable(text)).into_owned()
}

pub fn junit(suites: &[Suite]) -> Result<String, fmt::Error> {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for suite in suites {
        let (name, file, tests) = (
            escaped(&suite.name),
            escaped(&suite.file),
            suite.outcomes.len(),
        );
        let (failures, errors) = if suite.error.is_some() {
            (0, tests)
        } else {
            (suite.failed(), 0)
        };
        writeln!(
            xml,
            r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="{errors}">"#
        )?;
        for outcome in &suite.outcomes {
            let (case, line) = (escaped(&outcome.name), outcome.line);
            write!(
                xml,
                r#"    <testcase name="{case}" classname="{name}" file="{file}" line="{line}">"#
            )?;
            if let Some(error) = &suite.error {
                write!(
                    xml,
                    r#"<error message="the program did not load">{}</error>"#,
                    escaped(error)
                )?;
            } else if let Some(first) = outcome.failures.first() {
                let (message, text) = (escaped(&first.command), escaped(&explain(suite, outcome)));
                write!(xml, r#"<failure message="{message}">{text}</failure>"#)?;
            }
            writeln!(xml, "</testcase>")?;
        }
        writeln!(xml, "  </testsuite>")?;
    }
    Ok(xml + "</testsuites>\n")
}
