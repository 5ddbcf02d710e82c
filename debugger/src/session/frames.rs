//! The backtrace, and the frame that expressions are evaluated in.

use super::{Monitor, Session};
use crate::calls::Stack;
use crate::command::Radix;
use crate::error::refuse;
use crate::expression::Scope;
use crate::view::{Frame, Place, Value};
use crate::{Call, Expression, Reply, Result};
use sim_core::debug_info::Function;
use sim_core::{Address, System};
use std::ops::Range;
use std::rc::Rc;

/// A backtrace shows this many frames, the innermost.
const MOST_FRAMES: usize = 1000;
/// How many elements of an array a pane can open.
const MOST_ELEMENTS: u32 = 1 << 12;

/// A row of a backtrace.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub pc: Address,
    /// How many calls are open under it.
    pub depth: usize,
    /// Which of the frames at `pc`, counting inlined calls from the innermost.
    pub inlined: usize,
}

impl Row {
    pub fn place(self, session: &Session) -> Place {
        let mut place = session.place_at(self.pc);
        if let Some(frame) = session.debug.frames_at(self.pc).get(self.inlined) {
            place.routine = Some(frame.name.into());
            place.source = frame.position.map(|it| session.source_line(it));
        }
        place
    }
}

impl Session {
    /// The backtrace, innermost first. Without a survey it has only the innermost function.
    pub fn frames(&self) -> Vec<Frame> {
        let unknown = Stack::default();
        self.frames_of(
            self.system(),
            self.scene.stack.as_deref().unwrap_or(&unknown),
        )
    }

    /// An index into [`frames`](Self::frames).
    pub fn selected_frame(&self) -> usize {
        self.scene.selected.map_or(0, |(number, _)| number)
    }

    /// The selected frame's variables, parameters first.
    pub fn locals(&self) -> Vec<Value> {
        let scope = self.scope();
        let locals = scope.locals().into_iter();
        locals
            .map(|it| scope.value(&it.name, &scope.local(it), Radix::Natural))
            .collect()
    }

    /// The globals that are not a library's.
    pub fn globals(&self) -> Vec<Value> {
        let scope = self.scope();
        let globals = self.debug.globals.iter();
        globals
            .filter(|it| {
                it.declared
                    .is_none_or(|at| !self.debug.file(at.file).is_library)
            })
            .map(|it| scope.value(&it.name, &scope.global(it), Radix::Natural))
            .collect()
    }

    /// The expressions that `display` added, by number.
    pub fn displays(&self) -> Vec<(u32, Value)> {
        let value = |expression: &Expression| {
            self.evaluate(expression).unwrap_or_else(|error| Value {
                name: expression.to_string(),
                text: format!("<{}>", error.to_string().lines().next().unwrap_or_default()),
                ..Value::default()
            })
        };
        self.displays
            .iter()
            .map(|(&number, it)| (number, value(it)))
            .collect()
    }

    /// An expression's value in the selected frame.
    pub fn evaluate(&self, expression: &Expression) -> Result<Value> {
        let scope = self.scope();
        Ok(scope.value(
            expression.to_string(),
            &scope.evaluate(&expression.root)?,
            Radix::Natural,
        ))
    }

    /// The elements of an array, the members of a struct, or what a pointer points to.
    pub fn members(&self, expression: &Expression) -> Vec<Value> {
        self.some_members(expression, 0..MOST_ELEMENTS)
    }

    /// The same, but of an array only the elements with these indices.
    pub fn some_members(&self, expression: &Expression, indices: Range<u32>) -> Vec<Value> {
        let scope = self.scope();
        let whole = scope.evaluate(&expression.root).into_iter();
        let parts = whole.flat_map(|it| scope.parts(&expression.to_string(), &it, indices.clone()));
        parts
            .map(|(name, it)| scope.value(name, &it, Radix::Natural))
            .collect()
    }

    pub(super) fn scope(&self) -> Scope<'_> {
        let innermost = Scope {
            passed: &self.bus()[..self.bus().len().min(self.scene.ticks as usize)],
            cycles: self.cycles(),
            stop: (&self.reason).into(),
            output: self.console(),
            result: self.result,
            elapsed: self.elapsed,
            ..Scope::new(self.system(), &self.debug)
        };
        match &self.scene.stack {
            Some(stack) => self.scope_of(self.selected_row(), stack, innermost),
            None => innermost,
        }
    }

    fn scope_of<'a>(&self, row: Row, stack: &'a Stack, innermost: Scope<'a>) -> Scope<'a> {
        let function = self.debug.function_at(row.pc);
        let mut later = stack.calls[row.depth..].iter();
        Scope {
            pc: row.pc,
            inlined: row.inlined,
            saved: stack.saved.get(row.depth).and_then(Option::as_deref),
            is_reentered: function
                .is_some_and(|it| later.any(|call| it.range.contains(&call.entry))),
            ..innermost
        }
    }

    pub(super) fn selected_row(&self) -> Row {
        let innermost = Row {
            pc: self.system().pc(),
            depth: self.calls().len(),
            inlined: 0,
        };
        self.scene.selected.map_or(innermost, |(_, row)| row)
    }

    /// The open calls, outermost first. Needs a survey.
    pub(super) fn calls(&self) -> &[Call] {
        self.scene.stack.as_ref().map_or(&[], |stack| &stack.calls)
    }

    /// The call that made the selected frame, and its index. Needs a survey.
    pub(super) fn entering_call(&self) -> Result<(usize, Call)> {
        match self.selected_row().depth.checked_sub(1) {
            Some(index) => Ok((index, self.calls()[index])),
            None => refuse!("this is the outermost frame: nothing called it"),
        }
    }

    /// The innermost call from the user's source, if the program is outside it. Needs a survey.
    pub(super) fn users_call(&self) -> Option<Place> {
        let mut sites = self.calls().iter().map(|call| call.site);
        let site = sites.rfind(|&it| self.is_users_code(it));
        site.filter(|_| !self.is_users_code(self.system().pc()))
            .map(|it| self.place_at(it))
    }

    /// The start-up code that called `main` is left out.
    fn rows<'a>(&'a self, pc: Address, stack: &'a Stack) -> impl Iterator<Item = Row> + 'a {
        let is_in_main = |at| {
            self.debug
                .function_at(at)
                .is_some_and(|it| it.name == "main")
        };
        let mut places = stack.calls.iter().map(|call| call.site).chain([pc]);
        let outermost = places.position(is_in_main).unwrap_or(0);
        (outermost..=stack.calls.len())
            .rev()
            .flat_map(move |depth| {
                let pc = stack.calls.get(depth).map_or(pc, |call| call.site);
                (0..self.debug.frames_at(pc).len().max(1)).map(move |inlined| Row {
                    pc,
                    depth,
                    inlined,
                })
            })
    }

    pub(super) fn frames_of(&self, system: &System, stack: &Stack) -> Vec<Frame> {
        let rows = self.rows(system.pc(), stack).take(MOST_FRAMES);
        rows.map(|row| self.frame_of(row, system, stack)).collect()
    }

    fn frame_of(&self, row: Row, system: &System, stack: &Stack) -> Frame {
        let scope = self.scope_of(row, stack, Scope::new(system, &self.debug));
        let frame = self.debug.frames_at(row.pc).into_iter().nth(row.inlined);
        let is_compiled = self
            .debug
            .function_at(row.pc)
            .is_some_and(|it| self.is_typed(it));
        let arguments = frame.as_ref().filter(|_| is_compiled).map(|frame| {
            let parameters = frame.variables.iter().filter(|it| it.is_parameter);
            parameters
                .map(|it| scope.value(&it.name, &scope.local(it), Radix::Natural))
                .collect()
        });
        Frame {
            place: row.place(self),
            arguments,
            is_inlined: frame.is_some_and(|it| it.is_inlined),
            is_interrupted: row.inlined == 0
                && stack.calls.get(row.depth).is_some_and(|it| it.is_interrupt),
        }
    }

    /// Whether the debug information tells a function's parameters and result. It does not for
    /// assembly, or for a compiler that writes no types.
    pub(super) fn is_typed(&self, function: &Function) -> bool {
        let is_in_c = function
            .declared
            .is_some_and(|it| self.debug.file(it.file).path.ends_with(".c"));
        let has_types = || self.debug.functions.iter().any(|it| it.returns.is_some());
        function.returns.is_some() || !function.variables.is_empty() || (is_in_c && has_types())
    }

    pub(super) fn stack_at(&self, cycle: u64, monitor: &mut dyn Monitor) -> Result<Rc<Stack>> {
        // A move has dropped the scene's share of it, so it is seldom copied.
        let mut stack = self.known_stack.take();
        let outcome = self.search(monitor, |search| {
            Rc::make_mut(&mut stack).move_to(search, &self.tracker, cycle)
        });
        self.known_stack.replace(stack.clone());
        outcome.map(|()| stack)
    }

    pub(super) fn survey_stack(&mut self, monitor: &mut dyn Monitor) -> Result<()> {
        if self.scene.stack.is_none() {
            self.scene.stack = Some(self.stack_at(self.system().cycles(), monitor)?);
        }
        Ok(())
    }

    pub(super) fn backtrace(&mut self, monitor: &mut dyn Monitor) -> Result<Reply> {
        self.survey_stack(monitor)?;
        let frames = self.frames();
        let all = self
            .scene
            .stack
            .iter()
            .flat_map(|it| self.rows(self.system().pc(), it));
        Ok(Reply::Frames {
            more: all.count() - frames.len(),
            frames,
        })
    }

    pub(super) fn select_frame(
        &mut self,
        number: usize,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        self.survey_stack(monitor)?;
        let stack = self.scene.stack.clone().unwrap_or_default();
        let rows = || self.rows(self.system().pc(), &stack);
        let Some(row) = rows().nth(number) else {
            refuse!("frame {} is the outermost", rows().count() - 1);
        };
        self.scene.selected = Some((number, row));
        Ok(Reply::Frame {
            number,
            frame: self.frame_of(row, self.system(), &stack),
        })
    }
}
