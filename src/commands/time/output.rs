//! What `time` has found, and the forms in which it goes out.

use super::measure::Measurement;
use super::subjects::Budget;
use super::{Arguments, coverage, stacks};
use crate::table::Table;
use crate::{messages, status};
use anyhow::{Context, Result, bail};
use files::printable;
use serde_json::{Map, Value, json};
use std::path::PathBuf;

#[derive(Default)]
pub struct Findings {
    tables: Vec<(&'static str, Table)>,
    /// Lines of text that follow the tables.
    pub remarks: Vec<String>,
    /// What JSON has besides the tables.
    pub fields: Map<String, Value>,
    /// Each with its exit status. The first decides.
    pub troubles: Vec<(u8, String)>,
    /// The files that no output may overwrite.
    pub inputs: Vec<PathBuf>,
    /// Whether the program's output ended inside a line.
    pub starts_in_line: bool,
}

#[derive(Clone, Copy)]
pub enum Form {
    Text,
    Json,
    Csv,
    Folded,
    Flames,
    Lcov,
}

pub fn forms(paths: &[PathBuf]) -> Result<Vec<Form>> {
    let form = |path: &PathBuf| {
        Ok(
            match path
                .extension()
                .unwrap_or_default()
                .to_ascii_lowercase()
                .to_str()
            {
                Some("txt") => Form::Text,
                Some("json") => Form::Json,
                Some("csv") => Form::Csv,
                Some("folded") => Form::Folded,
                Some("svg") => Form::Flames,
                Some("lcov" | "info") => Form::Lcov,
                _ => bail!(
                    "{}: its extension names no report\n  help: use .txt, .json, .csv, .folded, .svg, or .lcov or .info",
                    path.display()
                ),
            },
        )
    };
    paths.iter().map(form).collect()
}

impl Findings {
    pub fn add(&mut self, key: &'static str, table: Table) {
        self.tables.push((key, table));
    }

    /// What `run` would report.
    pub fn add_report(&mut self, run: &Measurement) -> Result<()> {
        if let Value::Object(mut fields) = serde_json::to_value(&run.report)? {
            fields.shift_remove("dump");
            fields.append(&mut self.fields);
            self.fields = fields;
        }
        self.remarks
            .extend(run.report.to_string().lines().map(String::from));
        Ok(())
    }

    /// A budget that was passed matters more than the limit which ended the run.
    pub fn check_budget(&mut self, budget: &Budget, longest: u64) {
        let Budget { name, cycles, .. } = budget;
        if let Value::Array(budgets) = self.fields.entry("budgets").or_insert(json!([])) {
            let met = longest <= *cycles;
            budgets.push(json!({"name": name, "budget": cycles, "longest": longest, "met": met}));
        }
        if longest > *cycles {
            let text = format!(
                "{name} took {longest} cycles, {} over its budget of {cycles}",
                longest - cycles
            );
            self.troubles.push((status::FAILURE, text));
            self.troubles.sort_by_key(|it| it.0 == status::LIMIT);
        }
    }

    fn render(&self, form: Form, run: Option<&Measurement>) -> Result<Vec<u8>> {
        let run = || run.context("stacks and coverage come from one run, not a ranking or a sweep");
        let text = match form {
            Form::Text => {
                let tables = self.tables.iter().map(|(_, table)| table.to_string());
                let remarks = self.remarks.iter().map(|it| printable(it) + "\n").collect();
                let parts: Vec<String> = tables
                    .chain([remarks])
                    .filter(|it| !it.is_empty())
                    .collect();
                parts.join("\n")
            }
            Form::Json => {
                let mut fields = self.fields.clone();
                fields.extend(
                    self.tables
                        .iter()
                        .map(|(key, table)| (key.to_string(), table.json())),
                );
                format!("{}\n", Value::Object(fields))
            }
            Form::Csv => self.tables.last().context("there is no table")?.1.csv(),
            Form::Folded => stacks::folded(&run()?.profile),
            Form::Flames => stacks::flame_graph(&run()?.profile)?,
            Form::Lcov => coverage::lcov(run()?)?,
        };
        Ok(text.into_bytes())
    }

    pub fn write_files(
        &self,
        paths: &[PathBuf],
        forms: &[Form],
        run: Option<&Measurement>,
    ) -> Result<()> {
        let contents = paths.iter().zip(forms).map(|(path, &form)| {
            let bytes = self
                .render(form, run)
                .with_context(|| path.display().to_string())?;
            Ok((&**path, bytes))
        });
        let contents: Vec<_> = contents.collect::<Result<_>>()?;
        Ok(files::write_all(&contents, &self.inputs)?)
    }

    pub fn print(&self, arguments: &Arguments) -> Result<()> {
        let mut bytes = match (arguments.json, arguments.csv) {
            (true, _) => self.render(Form::Json, None)?,
            (_, true) => self.render(Form::Csv, None)?,
            _ => self.render(Form::Text, None)?,
        };
        if self.starts_in_line && !arguments.json {
            bytes.insert(0, b'\n');
        }
        messages::print_report(bytes)
    }
}
