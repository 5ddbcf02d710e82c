//! Scopes and their variables. Each has an expression, by which it is opened, set and watched.

use super::adapter::Adapter;
use super::stack::FrameId;
use anyhow::{Context, Result, ensure};
use debugger::view::{self, Register};
use debugger::{Command, Expression};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// How many elements of an array one response holds.
const MOST_ELEMENTS: u32 = 1 << 16;

/// Something that has variables in it, as a frame sees it.
#[derive(Clone)]
pub struct Container {
    pub frame: usize,
    pub contents: Contents,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Contents {
    Locals,
    Globals,
    Registers,
    /// Of a register, by their letters.
    Flags(&'static str),
    Parts(Expression),
}

struct Variable {
    name: String,
    /// Its own `name` is the expression, or is empty if none reaches it.
    value: view::Value,
    flags: Option<&'static str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scopes {
    frame_id: FrameId,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variables {
    variables_reference: usize,
    filter: Option<String>,
    start: Option<u32>,
    count: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetVariable {
    variables_reference: usize,
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetExpression {
    expression: String,
    value: String,
    #[serde(default)]
    frame_id: FrameId,
}

impl Adapter<'_> {
    pub fn scopes(&mut self, Scopes { frame_id }: Scopes) -> Result<Value> {
        self.select(frame_id.number())?;
        let scopes = [
            ("Locals", Some("locals"), Contents::Locals),
            ("Globals", None, Contents::Globals),
            ("Registers", Some("registers"), Contents::Registers),
        ];
        let scopes = scopes.map(|(name, hint, contents)| {
            json!({
                "name": name,
                "presentationHint": hint,
                "variablesReference": self.reference_for(contents),
                "expensive": false,
            })
        });
        Ok(json!({"scopes": scopes}))
    }

    pub fn variables(&mut self, asked: Variables) -> Result<Value> {
        let contents = self.open(asked.variables_reference)?;
        let start = asked.start.unwrap_or(0);
        let count = asked.count.filter(|&it| it > 0).unwrap_or(u32::MAX);
        let is_array = self.is_array(&contents);
        let page = match asked.filter.as_deref() {
            Some(filter) if (filter == "indexed") != is_array => Vec::new(),
            _ if is_array => {
                let end = start.saturating_add(count.min(MOST_ELEMENTS));
                self.variables_in(&contents, start..end)
            }
            _ => {
                let all = self.variables_in(&contents, 0..0).into_iter();
                all.skip(start as usize).take(count as usize).collect()
            }
        };
        let page = page.into_iter().map(|Variable { name, value, flags }| {
            let mut variable = self.describe(&value, "value");
            variable["name"] = name.into();
            variable["evaluateName"] = Some(value.name).filter(|it| !it.is_empty()).into();
            if let Some(flags) = flags {
                variable["variablesReference"] = self.reference_for(Contents::Flags(flags)).into();
            }
            variable
        });
        Ok(json!({"variables": page.collect::<Value>()}))
    }

    pub fn set_variable(&mut self, asked: SetVariable) -> Result<Value> {
        let contents = self.open(asked.variables_reference)?;
        let place = self.expression_in(&contents, &asked.name)?;
        self.assign(place, &asked.value)
    }

    pub fn set_expression(&mut self, asked: SetExpression) -> Result<Value> {
        self.select(asked.frame_id.number())?;
        self.assign(asked.expression.parse()?, &asked.value)
    }

    fn assign(&mut self, place: Expression, value: &str) -> Result<Value> {
        self.execute(&Command::Set(place.clone(), value.parse()?))?;
        self.client.invalidate();
        let value = self.session.evaluate(&place)?;
        Ok(self.describe(&value, "value"))
    }

    /// The fields that a variable and a result share. The text goes under `key`.
    pub fn describe(&mut self, value: &view::Value, key: &str) -> Value {
        let whole = value.has_members.then(|| value.name.parse().ok()).flatten();
        let abilities = &self.client.abilities;
        let takes_types = abilities.supports_variable_type == Some(true);
        let takes_addresses = abilities.supports_memory_references == Some(true);
        let address = value.address.filter(|_| takes_addresses);
        json!({
            key: value.text,
            "type": takes_types.then_some(&value.type_name),
            "indexedVariables": value.elements.filter(|_| whole.is_some()),
            "variablesReference": whole.map_or(0, |it| self.reference_for(Contents::Parts(it))),
            "memoryReference": address.map(|it| self.reference_to(it)),
        })
    }

    fn reference_for(&mut self, contents: Contents) -> usize {
        let frame = self.session.selected_frame();
        self.containers.push(Container { frame, contents });
        self.containers.len()
    }

    /// Selects the frame that a reference was made in.
    pub fn open(&mut self, reference: usize) -> Result<Contents> {
        let container = self.containers.get(reference.wrapping_sub(1)).cloned();
        let Container { frame, contents } = container.context("the reference is out of date")?;
        self.select(frame)?;
        Ok(contents)
    }

    /// The expression for the variable that the editor calls `name`.
    pub fn expression_in(&self, contents: &Contents, name: &str) -> Result<Expression> {
        let index = name.trim_matches(['[', ']']).parse().unwrap_or(0_u32);
        let mut named = self.variables_in(contents, index..index.saturating_add(1));
        named.retain(|it| it.name == name);
        ensure!(named.len() < 2, "several files have a `{name}`");
        let variable = named
            .first()
            .with_context(|| format!("there is no `{name}` here"))?;
        Ok(variable.value.name.parse()?)
    }

    fn is_array(&self, contents: &Contents) -> bool {
        let Contents::Parts(whole) = contents else {
            return false;
        };
        let value = self.session.evaluate(whole);
        value.is_ok_and(|it| it.elements.is_some())
    }

    /// All of them or, in an array, those with these `indices`.
    fn variables_in(&self, contents: &Contents, indices: Range<u32>) -> Vec<Variable> {
        let session = &self.session;
        let special = |name: String| {
            let expression = format!("@{}", name.to_lowercase()).parse().ok()?;
            Some(Variable::new(name, session.evaluate(&expression).ok()?))
        };
        match contents {
            Contents::Locals => session.locals().into_iter().map(Variable::from).collect(),
            Contents::Globals => self.globals(),
            Contents::Registers => {
                let registers = session.registers().into_iter().map(Variable::from);
                let counters = ["cycles", "time"].map(String::from).map(special);
                registers.chain(counters.into_iter().flatten()).collect()
            }
            Contents::Flags(letters) => letters
                .chars()
                .map(String::from)
                .filter_map(special)
                .collect(),
            Contents::Parts(whole) => {
                let parts = session.some_members(whole, indices).into_iter();
                parts
                    .map(|it| Variable::new(last_part(&it.name), it))
                    .collect()
            }
        }
    }

    /// A name may mean a local here, or another file's `static`.
    fn globals(&self) -> Vec<Variable> {
        let locals: HashSet<_> = self
            .session
            .locals()
            .into_iter()
            .map(|it| it.name)
            .collect();
        let globals = self.session.globals();
        let mut counts = HashMap::new();
        for global in &globals {
            *counts.entry(global.name.clone()).or_insert(0) += 1;
        }
        let mut variables: Vec<_> = globals.into_iter().map(Variable::from).collect();
        for Variable { name, value, .. } in &mut variables {
            if locals.contains(name) {
                value.name.insert_str(0, "::");
            }
            let meant = || self.session.evaluate(&value.name.parse()?);
            if counts[name] > 1 && meant().as_ref() != Ok(value) {
                value.name.clear();
            }
        }
        variables
    }
}

impl Variable {
    fn new(name: String, value: view::Value) -> Self {
        Self {
            name,
            value,
            flags: None,
        }
    }
}

impl From<view::Value> for Variable {
    fn from(value: view::Value) -> Self {
        Self::new(value.name.clone(), value)
    }
}

impl From<Register> for Variable {
    fn from(register: Register) -> Self {
        let value = view::Value {
            name: format!("@{}", register.name.to_lowercase()),
            text: register
                .to_string()
                .replacen(&format!("{}=", register.name), "$", 1),
            ..Default::default()
        };
        Self {
            flags: register.flags,
            ..Self::new(register.name.into(), value)
        }
    }
}

/// `[3]` of `game.scores[3]`, and `lives` of `game.lives`. What a pointer points to stays whole.
fn last_part(expression: &str) -> String {
    let start = match expression.rfind(['.', '[']) {
        _ if expression.starts_with('*') => 0,
        found => found.unwrap_or(0),
    };
    expression[start..].trim_start_matches('.').into()
}
