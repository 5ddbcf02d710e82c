//! The lines, scopes and variables of one function.

use cranelift_entity::SecondaryMap;
use sim_core::Address;
use sim_core::debug_info::{self as out, AddressRange, Location};

use super::Translator;
use crate::backend::{Home, Note};
use crate::ir::{Base, Body, FunctionId, Linkage, Position, Scope, ScopeData, Variable};

/// The notes on one function's code.
pub(super) struct Code<'a> {
    pub function: FunctionId,
    range: AddressRange,
    pub notes: &'a [(Address, &'a Note)],
    /// Each run of code that has one position.
    pub spans: Vec<(AddressRange, Position)>,
}

impl<'a> Code<'a> {
    /// `notes` end with the function, and may start before it.
    pub fn new(notes: &'a [(Address, &'a Note)]) -> Option<Self> {
        let (first, function) = (0..).zip(notes).find_map(|(index, note)| match note.1 {
            Note::BeginFunction(function) => Some((index, *function)),
            _ => None,
        })?;
        let notes = &notes[first..];
        let range = notes.first()?.0..notes.last()?.0;
        let mut spans: Vec<(AddressRange, Position)> = Vec::new();
        for &(address, note) in notes {
            if let Note::Position(position) = note {
                spans.pop_if(|last| last.0.start == address);
                if let Some(last) = spans.last_mut() {
                    last.0.end = address;
                }
                spans.push((address..range.end, *position));
            }
        }
        Some(Self {
            function,
            range,
            notes,
            spans,
        })
    }

    /// A span for each run of one line. Its parts are no places to stop.
    pub fn lines(&self, translator: &Translator) -> impl Iterator<Item = out::LineSpan> {
        let line = |span: &(AddressRange, Position)| (span.1.file, span.1.line);
        let runs = self.spans.chunk_by(move |a, b| line(a) == line(b));
        runs.filter_map(|run| {
            Some(out::LineSpan {
                range: run.first()?.0.start..run.last()?.0.end,
                position: translator.position(run.first()?.1)?,
                is_statement: true,
            })
        })
    }

    pub fn describe(&self, translator: &Translator) -> out::Function {
        let function = &translator.module.functions[self.function];
        let root = match &function.body {
            Some(body) => self.scopes(translator, body),
            None => out::Scope::default(),
        };
        let mut notes = self.notes.iter();
        let prologue = notes.find(|note| matches!(note.1, Note::EndPrologue));
        let frame_ready = prologue.map_or(self.range.start, |note| note.0);
        // Parameters in memory are put there by code that has the function's own position.
        let mut variables = function
            .body
            .iter()
            .flat_map(|body| body.variables.values());
        let stores_parameters = variables.any(|v| v.is_parameter && v.home.is_some());
        let is_heading = |at: Position| at.scope == Scope::ROOT && at == function.position;
        let first_statement = self.spans.iter().find(|span| !is_heading(span.1));
        let first_statement = first_statement.filter(|_| stores_parameters);
        let ready = first_statement.map_or(frame_ready, |span| span.0.start.max(frame_ready));
        out::Function {
            name: function.name.clone(),
            range: self.range.clone(),
            prologue_end: Some(ready)
                .filter(|at| (self.range.start + 1..self.range.end).contains(at)),
            declared: translator.position(function.position),
            is_private: function.linkage == Linkage::Internal,
            number: function.number,
            returns: function.result_type,
            variables: root.variables,
            scopes: root.scopes,
        }
    }

    fn scopes(&self, translator: &Translator, body: &Body) -> out::Scope {
        let mut scopes = SecondaryMap::<Scope, out::Scope>::new();
        for (range, position) in &self.spans {
            let around = std::iter::successors(Some(position.scope), |&s| body.scopes[s].parent());
            for scope in around {
                match scopes[scope].ranges.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ => scopes[scope].ranges.push(range.clone()),
                }
            }
        }
        let mut histories = self.histories(translator, body);
        for (id, variable) in &body.variables {
            let history = std::mem::take(&mut histories[id]);
            let storage = match (variable.home, &history[..]) {
                (Some(Base::Global(global)), _) => translator.global_storage(global),
                (Some(_), [(_, place @ Location::Memory(_))]) => out::Storage::Fixed(place.clone()),
                _ => out::Storage::Ranged(history),
            };
            let described = translator.variable(variable, storage);
            scopes[variable.position.scope].variables.push(described);
        }
        // A scope comes after the one around it.
        for (id, data) in body.scopes.iter().rev() {
            scopes[id].scopes.reverse();
            let Some(parent) = data.parent() else { break };
            let mut scope = std::mem::take(&mut scopes[id]);
            if let ScopeData::Inlined { callee, call } = *data {
                scope.inlined = Some(out::InlinedCall {
                    name: translator.module.functions[callee].name.clone(),
                    call_site: translator.position(call).unwrap_or_default(),
                });
            }
            if scope.inlined.is_none() && scope.variables.is_empty() {
                scopes[parent].scopes.extend(scope.scopes.into_iter().rev());
            } else if !scope.ranges.is_empty() {
                scopes[parent].scopes.push(scope);
            }
        }
        std::mem::take(&mut scopes[Scope::ROOT])
    }

    /// Where each variable is, by address.
    fn histories(
        &self,
        translator: &Translator,
        body: &Body,
    ) -> SecondaryMap<Variable, Vec<(AddressRange, Location)>> {
        let mut histories = SecondaryMap::<Variable, Vec<(AddressRange, Location)>>::new();
        for &(address, note) in self.notes {
            let (variable, home): (_, &Option<Home>) = match note {
                Note::Variable(variable, home) => (Some(*variable), home),
                Note::Slot(slot, home) => (body.slots[*slot].variable, home),
                _ => continue,
            };
            let Some(variable) = variable else { continue };
            let history = &mut histories[variable];
            history.pop_if(|last| last.0.start == address);
            if let Some(last) = history.last_mut() {
                last.0.end = last.0.end.min(address);
            }
            let stored = home.as_ref().and_then(|home| translator.location(home));
            let handles = &body.variables[variable].handles;
            let location = stored.and_then(|it| translator.with_handles(it, handles));
            match (history.last_mut(), location) {
                (Some(last), Some(same)) if last.0.end == address && last.1 == same => {
                    last.0.end = self.range.end;
                }
                (_, location) => history.extend(location.map(|at| (address..self.range.end, at))),
            }
        }
        histories
    }
}
