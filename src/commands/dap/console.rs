//! Expressions in hovers and watches, and the prompt's commands in the editor's console.

use super::adapter::Adapter;
use super::client::THREAD;
use super::moves::Sequel;
use super::stack::FrameId;
use anyhow::{Result, bail};
use debugger::command::{COMMANDS, Radix};
use debugger::{Command, Expression, Reply};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    expression: String,
    #[serde(default)]
    frame_id: FrameId,
    context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    text: String,
    line: Option<u32>,
    column: usize,
    #[serde(default)]
    frame_id: FrameId,
}

/// Helix gives no context for what its user types.
pub fn is_console(context: Option<&str>) -> bool {
    matches!(context, None | Some("repl"))
}

impl Adapter<'_> {
    pub fn evaluate(&mut self, asked: Evaluate) -> Result<Value> {
        let frame = asked.frame_id.number();
        self.select(frame)?;
        if !is_console(asked.context.as_deref()) {
            // This calls no routine, so a hover cannot change the machine.
            let value = self.session.evaluate(&asked.expression.parse()?)?;
            return Ok(self.describe(&value, "result"));
        }
        match self.command_on(asked.expression.trim())? {
            None => Ok(result("")),
            Some(
                command @ (Command::Move(..)
                | Command::Until(_)
                | Command::Seek(_)
                | Command::Rewind),
            ) => {
                let body = json!({"threadId": THREAD});
                self.client.event_after_response("continued", body);
                self.sequel = Some(Sequel::Move {
                    command: command.into(),
                    frame,
                });
                Ok(result(""))
            }
            Some(command) => self.run_in_console(&command),
        }
    }

    /// A bare expression is printed. Where a line reads both ways, as `n` may, a command's full
    /// name wins over a variable, and a variable over a short form.
    fn command_on(&self, line: &str) -> Result<Option<Command>> {
        let first_word = line.split_whitespace().next();
        let is_full_name = COMMANDS.iter().any(|it| Some(it.name) == first_word);
        let has_value = |it| self.session.evaluate(it).is_ok();
        match (Command::from_line(line), &line.parse::<Expression>()) {
            (Ok(command), Ok(it)) if is_full_name || !has_value(it) => Ok(command),
            (Err(error), Ok(it)) if is_full_name && !has_value(it) => Err(error.into()),
            (_, Ok(it)) => Ok(Some(Command::Print(it.clone(), Radix::Natural))),
            (command, Err(_)) => Ok(command?),
        }
    }

    fn run_in_console(&mut self, command: &Command) -> Result<Value> {
        let cycles = self.session.cycles();
        let reply = self.execute(command);
        if self.session.cycles() != cycles {
            self.sequel = Some(Sequel::Rest);
        }
        let reply = reply?;
        match command {
            Command::Set(..) | Command::Fill(..) | Command::Assemble(..) => {
                self.client.invalidate()
            }
            Command::Delete(_) => self.tell_of_deleted_breakpoints(),
            Command::Reload => self.sources.forget(),
            _ => {}
        }
        let text = reply.to_string();
        match reply {
            Reply::Value(value) => return Ok(self.describe(&value, "result")),
            Reply::Expectation(it) if !it.passed => bail!("{text}"),
            Reply::Stopped(stopped) => self.sequel = Some(Sequel::Stop(stopped)),
            Reply::Quit => self.sequel = Some(Sequel::End),
            _ => {}
        }
        Ok(result(&text))
    }

    pub fn completions(&mut self, asked: Completions) -> Result<Value> {
        self.select(asked.frame_id.number())?;
        let first_column = self.client.abilities.first_column() as usize;
        let first_line = self.client.abilities.first_line();
        let row = asked.line.map_or(0, |it| it.saturating_sub(first_line));
        let units = asked
            .text
            .lines()
            .nth(row as usize)
            .unwrap_or_default()
            .encode_utf16();
        let typed: Vec<_> = units
            .take(asked.column.saturating_sub(first_column))
            .collect();
        let line = String::from_utf16_lossy(&typed);

        let mut readings = vec![line.clone()];
        if !line.trim_start().contains(char::is_whitespace) {
            readings.push(format!("print {line}"));
        }
        // Editors disagree on where `start` counts from, but all replace the name before the
        // cursor.
        let mut targets = BTreeSet::new();
        for reading in readings {
            let found = self.session.complete(&reading);
            let word = &reading[found.start..];
            let name = word.rfind('.').map_or(0, |dot| dot + 1);
            let length = word[name..].encode_utf16().count();
            targets.extend(
                found
                    .candidates
                    .iter()
                    .map(|it| (it[name..].to_owned(), length)),
            );
        }
        let targets = targets
            .into_iter()
            .map(|(label, length)| json!({"label": label, "length": length}));
        Ok(json!({"targets": targets.collect::<Value>()}))
    }
}

fn result(text: &str) -> Value {
    json!({"result": files::printable(text), "variablesReference": 0})
}
