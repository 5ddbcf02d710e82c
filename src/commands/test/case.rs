//! Running one case, from a fresh machine.

use super::file::{Case, Step, TestFile};
use crate::commands::debug::batch::trouble;
use debugger::view::Reason;
use debugger::{Activity, Command, Monitor, Origin, Reply, Session};
use serde::Serialize;
use sim_core::{Fault, Limits};
use std::ops::ControlFlow;

#[derive(Serialize)]
pub struct Outcome {
    pub name: String,
    pub line: usize,
    pub passed: bool,
    /// The clock at its end.
    pub cycles: u64,
    pub failures: Vec<Failure>,
}

#[derive(Serialize)]
pub struct Failure {
    pub line: usize,
    /// The line's text.
    pub command: String,
    pub message: String,
    #[serde(skip)]
    pub is_finding: bool,
}

impl Outcome {
    pub fn not_run(case: &Case) -> Self {
        Self {
            name: case.name.clone(),
            line: case.line,
            passed: false,
            cycles: 0,
            failures: Vec::new(),
        }
    }
}

impl Failure {
    fn for_stop(self, reason: &Reason) -> Self {
        let is_finding = matches!(
            reason,
            Reason::Fault {
                fault: Fault::Finding
            }
        );
        Self { is_finding, ..self }
    }
    fn at(step: &Step, message: impl ToString) -> Self {
        Self {
            line: step.line,
            command: step.text.clone(),
            message: message.to_string(),
            is_finding: false,
        }
    }
}

/// A program has only the input that its case gives it.
struct NoMoreInput;

impl Monitor for NoMoreInput {
    fn is_attended(&self) -> bool {
        false
    }

    fn pulse(&mut self, _: &Session, _: Activity) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn input(&mut self, _: &Session) -> Option<Vec<u8>> {
        Some(Vec::new())
    }
}

pub fn run(
    file: &TestFile,
    case: &Case,
    session: &mut Session,
    origin: &Origin,
    usual_limit: u64,
) -> Outcome {
    let limit = case.limit.or(file.set_up.limit).unwrap_or(usual_limit);
    session.restart(origin, Limits::cycles(limit));
    let steps: Vec<_> = file.set_up.steps.iter().chain(&case.steps).collect();
    let mut failures = Vec::new();
    if let Err(failure) = take_steps(&steps, session, &mut failures) {
        failures.push(failure);
    }
    if !case
        .steps
        .iter()
        .any(|it| matches!(it.command, Command::Expect(_)))
    {
        let (command, message) = (
            format!("case {}", case.name),
            "the case expects nothing".into(),
        );
        failures.push(Failure {
            line: case.line,
            command,
            message,
            is_finding: false,
        });
    }
    Outcome {
        passed: failures.is_empty(),
        cycles: session.cycles(),
        failures,
        ..Outcome::not_run(case)
    }
}

/// Goes on after an `expect` that is false, but not after any other failure.
fn take_steps(
    steps: &[&Step],
    session: &mut Session,
    failures: &mut Vec<Failure>,
) -> Result<(), Failure> {
    for (index, step) in steps.iter().enumerate() {
        let reply = session.execute(&step.command, &mut NoMoreInput);
        match reply.map_err(|error| Failure::at(step, error))? {
            Reply::Expectation(expectation) if !expectation.passed => {
                let text = expectation.to_string();
                let sides = text.lines().skip(1).map(str::trim_start);
                let failure = Failure::at(step, sides.collect::<Vec<_>>().join("\n"));
                match expectation.stopped {
                    Some(stopped) => return Err(failure.for_stop(&stopped.reason)),
                    None => failures.push(failure),
                }
            }
            Reply::Stopped(stopped) => {
                let is_fine = match step.command {
                    Command::Print(..) => false,
                    Command::Call(_) => expects_stop(&steps[index + 1..]),
                    Command::Until(_) if matches!(stopped.reason, Reason::Exit { .. }) => {
                        expects_stop(&steps[index + 1..])
                    }
                    _ => trouble(&stopped.reason).is_none() || expects_stop(&steps[index + 1..]),
                };
                if !is_fine {
                    return Err(Failure::at(step, &stopped).for_stop(&stopped.reason));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether one of the `expect`s that come next asks how the machine stopped.
fn expects_stop(steps: &[&Step]) -> bool {
    let mut expectations = steps.iter().map_while(|step| match &step.command {
        Command::Expect(expression) => Some(expression),
        _ => None,
    });
    expectations.any(|it| it.is_about_stop())
}
