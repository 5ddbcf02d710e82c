//! Calling a routine for every value of some inputs, each time from the same state.

mod inputs;
mod rig;

pub use inputs::Input;

use super::inspect::judge;
use super::{Session, Unattended};
use crate::error::refuse;
use crate::expression::{Scope, Ty};
use crate::history::Edit;
use crate::profile::Durations;
use crate::view::Reason;
use crate::{Call, CallTracker, Error, Expression, Result};
use inputs::{Axis, Condition, Place};
use rig::Rig;
use serde::Serialize;
use sim_core::debug_info::TypeId;
use sim_core::{Address, Caller, DebugInfo, Limits, Step, Stop};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use targets::{Argument, Convention};

const MOST_CASES: u128 = 1 << 32;
/// More take minutes, which nobody expects of two `char`s on a target where they are words.
const MOST_UNASKED_CASES: u128 = 1 << 24;
/// How many of the slowest cases, and of the failures, are kept.
const EXAMPLES: usize = 5;

pub struct Sweep {
    pub routine: Expression,
    pub inputs: Vec<Input>,
    pub expect: Option<Expression>,
    /// For each call.
    pub most_cycles: u64,
}

#[derive(Debug, Default)]
pub struct Swept {
    pub names: Vec<String>,
    pub durations: Durations,
    /// How many cases took each number of cycles.
    pub histogram: BTreeMap<u64, u64>,
    pub fastest: Option<Case>,
    /// The very slowest first.
    pub slowest: Vec<Case>,
    pub failed: u64,
    /// The first few, each with both sides of its comparison.
    pub failures: Vec<(Case, String)>,
    /// The case that did not return, which ended the sweep.
    pub lost: Option<(Case, Stop)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Case {
    pub inputs: Vec<i64>,
    pub cycles: u64,
}

impl Sweep {
    /// What a build should keep.
    pub fn names(&self) -> Vec<&str> {
        let own = [&self.routine]
            .into_iter()
            .chain(&self.expect)
            .flat_map(Expression::names);
        own.chain(self.inputs.iter().flat_map(Input::names))
            .collect()
    }
}

impl Swept {
    fn add(&mut self, inputs: &[i64], cycles: u64) {
        let case = || Case {
            inputs: inputs.to_vec(),
            cycles,
        };
        self.durations.add(cycles);
        *self.histogram.entry(cycles).or_default() += 1;
        if self.fastest.as_ref().is_none_or(|it| cycles < it.cycles) {
            self.fastest = Some(case());
        }
        let rank = self.slowest.partition_point(|it| it.cycles >= cycles);
        if rank < EXAMPLES {
            self.slowest.insert(rank, case());
            self.slowest.truncate(EXAMPLES);
        }
    }
}

struct Sweeper {
    rig: Rig,
    debug: Arc<DebugInfo>,
    routine: Address,
    convention: Convention,
    arguments: Vec<Argument>,
    returns: Option<TypeId>,
    axes: Vec<Axis>,
    /// With no stack, a routine may return only to the places that its program calls it from. This
    /// follows the first call to find which.
    pathfinder: Option<CallTracker>,
}

impl Session {
    /// It leaves no history, and so ends the session.
    pub fn sweep(self, sweep: &Sweep) -> Result<Swept> {
        let mut sweeper = self.into_sweeper(sweep)?;
        let scope = Scope::new(&sweeper.rig.system, &sweeper.debug);
        let prepare =
            |it| Condition::new(it, &sweeper.axes, &scope).map(|condition| (it, condition));
        let mut condition = sweep.expect.as_ref().map(prepare).transpose()?;
        let names = sweeper.axes.iter().map(|it| it.name.clone()).collect();
        let mut swept = Swept {
            names,
            ..Swept::default()
        };
        let mut values: Vec<_> = sweeper.axes.iter().map(|it| *it.values.start()).collect();
        loop {
            let (cycles, stop) = sweeper.call(&values, sweep.most_cycles)?;
            let case = || Case {
                inputs: values.clone(),
                cycles,
            };
            if stop != Stop::Breakpoint {
                swept.lost = Some((case(), stop));
                return Ok(swept);
            }
            swept.add(&values, cycles);
            if let Some((expression, condition)) = &mut condition {
                condition.fill(&values);
                let scope = sweeper.scope_after(cycles);
                let at_case =
                    |error| Error::new(format_args!("with the inputs {values:?}: {error}"));
                if !scope.is_true(&condition.root).map_err(at_case)? {
                    swept.failed += 1;
                    if swept.failures.len() < EXAMPLES {
                        let why = judge(&scope, expression, &condition.root)?;
                        swept.failures.push((case(), why.to_string()));
                    }
                }
            }
            if !advance(&mut values, &sweeper.axes) {
                return Ok(swept);
            }
        }
    }

    fn into_sweeper(mut self, sweep: &Sweep) -> Result<Sweeper> {
        let routine = self.scope().routine(&sweep.routine.root)?;
        if self.prepare_for(routine, &mut Unattended)? != Reason::Step {
            refuse!("the start-up code did not reach `main`");
        }
        let debug = self.debug.clone();
        let function = debug
            .function_at(routine)
            .filter(|it| it.range.start == routine);
        let variables = function.iter().flat_map(|it| &it.variables);
        let parameters: Vec<_> = variables.filter(|it| it.is_parameter).collect();
        let zeros = vec![Expression::from(0).root; parameters.len()];
        let arguments = self.arguments(routine, &zeros)?;
        let Some(convention) = self.convention_of(routine) else {
            refuse!("this CPU has no calling convention");
        };

        self.player.arm(&Default::default());
        let rig = Rig::new(self.player.system);
        let scope = Scope::new(&rig.system, &debug);
        let axes = sweep
            .inputs
            .iter()
            .map(|it| it.resolve(&scope, &parameters));
        let axes: Vec<_> = axes.collect::<Result<_>>()?;
        let is_repeat = |&index: &usize| axes[..index].iter().any(|it| it.name == axes[index].name);
        if let Some(index) = (0..axes.len()).find(is_repeat) {
            refuse!("`{}` is swept twice", axes[index].name);
        }
        let is_swept = |name: &str| axes.iter().any(|it| it.name == name);
        if let Some(left) = parameters.iter().find(|it| !is_swept(&it.name)) {
            refuse!(
                "the parameter `{0}` has no value\n  help: sweep it, or fix it with {0}=VALUE",
                left.name
            );
        }
        let sizes = axes
            .iter()
            .map(|it| u128::from(it.values.end().abs_diff(*it.values.start())) + 1);
        let cases = sizes.fold(1, u128::saturating_mul);
        if cases > MOST_UNASKED_CASES
            && let Some((_, axis)) = sweep
                .inputs
                .iter()
                .zip(&axes)
                .find(|(it, _)| !it.has_bounds())
        {
            let (name, first, last) = (&axis.name, axis.values.start(), axis.values.end());
            refuse!(
                "that is {cases} cases, as `{name}` goes from {first} to {last}\n  help: give each its values, as in {name}=0..255"
            );
        }
        if cases > MOST_CASES {
            refuse!("a sweep has at most {MOST_CASES} cases\n  help: narrow the ranges");
        }
        Ok(Sweeper {
            returns: function.and_then(|it| it.returns),
            pathfinder: Some(self.tracker).filter(|it| !it.has_stack()),
            debug: self.debug,
            rig,
            routine,
            convention,
            arguments,
            axes,
        })
    }
}

/// Counts on, the last input fastest, and tells whether there is another case.
fn advance(values: &mut [i64], axes: &[Axis]) -> bool {
    values.iter_mut().zip(axes).rev().any(|(value, axis)| {
        let has_more = *value < *axis.values.end();
        *value = if has_more {
            *value + 1
        } else {
            *axis.values.start()
        };
        has_more
    })
}

impl Sweeper {
    /// Gives the call's cycles, and [`Stop::Breakpoint`] if it returned.
    fn call(&mut self, values: &[i64], most_cycles: u64) -> Result<(u64, Stop)> {
        self.rig.put_back();
        for (axis, &value) in self.axes.iter().zip(values) {
            if let Place::Parameter(index) = axis.place {
                self.arguments[index].value = value;
            }
        }
        let home = self.rig.system.pc();
        let entered = self
            .convention
            .enter(&mut self.rig, self.routine, &self.arguments);
        entered.map_err(Error::new)?;
        for (axis, &value) in self.axes.iter().zip(values) {
            let Place::State(place) = &axis.place else {
                continue;
            };
            for edit in Scope::new(&self.rig.system, &self.debug).assignment(place, value)? {
                match edit {
                    Edit::Memory(start, cells) => {
                        cells
                            .iter()
                            .zip(start..)
                            .for_each(|(&cell, at)| self.rig.write(at, cell));
                    }
                    other => other.apply(&mut self.rig.system),
                }
            }
        }
        let start = self.rig.system.cycles();
        let limits = Limits::cycles(start.saturating_add(most_cycles));
        let stop = match self.pathfinder.take() {
            Some(tracker) => self.find_landing(&tracker, home, limits),
            None => self.rig.run(limits, None),
        };
        Ok((self.rig.system.cycles() - start, stop))
    }

    fn find_landing(&mut self, tracker: &CallTracker, home: Address, limits: Limits) -> Stop {
        let mut tracker = tracker.within(vec![Call {
            cycle: self.rig.system.cycles(),
            site: home,
            resume: home,
            entry: self.routine,
            is_interrupt: false,
            level: 0,
            link_level: 0,
            is_spilled: false,
        }]);
        let mut until_return = |step: &Step| {
            tracker.follow(step);
            match tracker.calls() {
                [] => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        };
        match self.rig.run(limits, Some(&mut until_return)) {
            Stop::Observer => {
                self.rig.system.set_breakpoint(self.rig.system.pc(), true);
                Stop::Breakpoint
            }
            other => other,
        }
    }

    fn scope_after(&mut self, cycles: u64) -> Scope<'_> {
        let cells = self.returns.map(|it| self.debug.size_of(it));
        let raw = self.convention.result(&mut self.rig, cells);
        let scope = Scope::new(&self.rig.system, &self.debug);
        Scope {
            result: raw.map(|it| scope.convert(it, self.returns.map_or(Ty::Plain, Ty::Of))),
            elapsed: Some(cycles),
            output: &self.rig.host.output,
            ..scope
        }
    }
}
