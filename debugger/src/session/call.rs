//! Running one routine to its return. The machine is then as the routine left it, except for what
//! the interrupted code needs to go on.

use super::forward::Pursuit;
use super::leg::Leg;
use super::{Monitor, Session};
use crate::calls::Statements;
use crate::command::{Radix, Stride};
use crate::error::refuse;
use crate::expression::{Kind, Node, Operand, Ty};
use crate::history::Edit;
use crate::reply::Called;
use crate::view::{Reason, Value};
use crate::{Call, Error, Expression, Reply, Result};
use sim_core::debug_info::{AddressRange, Function, Location, Storage, Type, TypeId};
use sim_core::{Address, Caller, DebugInfo, Limits, Next, Step, System};
use targets::{Argument, Convention};

/// What a call came to: its result, or the reply for whatever stopped it before its return.
type Outcome<T> = std::result::Result<T, Reply>;

/// A machine whose changes are only noted.
struct Draft<'a> {
    system: &'a System,
    edits: Vec<Edit>,
}

impl Caller for Draft<'_> {
    fn register(&self, index: usize) -> u32 {
        self.system.register(index)
    }

    fn set_register(&mut self, index: usize, value: u32) {
        self.edits.push(Edit::Register(index, value));
    }

    fn read(&mut self, address: Address) -> u32 {
        self.system.peek(address)
    }

    fn write(&mut self, address: Address, value: u32) {
        self.edits.push(Edit::Memory(address, vec![value]));
    }
}

/// Whether a function of the user's has a variable that is not always in memory.
pub(super) fn looks_optimised(debug: &DebugInfo) -> bool {
    let is_users = |it: &&Function| {
        it.declared
            .is_some_and(|at| !debug.file(at.file).is_library)
    };
    let mut variables = debug
        .functions
        .iter()
        .filter(is_users)
        .flat_map(|it| &it.variables);
    variables.any(|variable| match &variable.storage {
        Storage::Fixed(_) => false,
        Storage::Ranged(places) => places
            .iter()
            .any(|(_, it)| !matches!(it, Location::Relative { .. })),
    })
}

impl Session {
    pub(super) fn call(
        &mut self,
        expression: &Expression,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let root = &expression.root;
        let operands = match root.kind {
            Kind::Call => &root.operands[..],
            _ if root.nodes().any(|it| self.is_call(it)) => {
                refuse!(
                    "`call` takes one routine and its arguments\n  help: `expect` and `print` take any expression"
                )
            }
            _ => std::slice::from_ref(root),
        };
        let mut operands = operands.to_vec();
        for operand in &mut operands {
            if let Err(stopped) = self.replace_calls(operand, monitor)? {
                return Ok(stopped);
            }
        }
        Ok(match self.call_routine(&operands, monitor)? {
            Ok((result, cycles)) => {
                let result = self
                    .scope()
                    .value(expression.to_string(), &result, Radix::Natural);
                Reply::Called(Called { result, cycles })
            }
            Err(stopped) => stopped,
        })
    }

    /// The expression, with each call that it gets to made and replaced by its result.
    pub(super) fn make_calls(
        &mut self,
        root: &Node,
        monitor: &mut dyn Monitor,
    ) -> Result<Outcome<Node>> {
        let mut root = root.clone();
        Ok(self.replace_calls(&mut root, monitor)?.map(|()| root))
    }

    pub(super) fn is_call(&self, node: &Node) -> bool {
        node.kind == Kind::Call && self.scope().array_of(node).is_none()
    }

    fn replace_calls(&mut self, node: &mut Node, monitor: &mut dyn Monitor) -> Result<Outcome<()>> {
        match node.kind {
            Kind::Unary("sizeof") if node.nodes().any(|it| self.is_call(it)) => {
                refuse!("`sizeof` makes no call\n  help: give it the type of the result")
            }
            Kind::Binary("&&" | "||") | Kind::Conditional => {
                return self.replace_conditional_calls(node, monitor);
            }
            _ => {}
        }
        for operand in &mut node.operands {
            if let Err(stopped) = self.replace_calls(operand, monitor)? {
                return Ok(Err(stopped));
            }
        }
        if self.is_call(node) {
            match self.call_routine(&node.operands, monitor)? {
                Ok((result, _)) => node.kind = Kind::Result(result.ty, self.scope().read(&result)?),
                Err(stopped) => return Ok(Err(stopped)),
            }
        }
        Ok(Ok(()))
    }

    /// As in C, the condition is settled before what follows it, and what it rules out is not run.
    fn replace_conditional_calls(
        &mut self,
        node: &mut Node,
        monitor: &mut dyn Monitor,
    ) -> Result<Outcome<()>> {
        let condition = &mut node.operands[0];
        if let Err(stopped) = self.replace_calls(condition, monitor)? {
            return Ok(Err(stopped));
        }
        let holds = self.scope().is_true(condition)?;
        condition.kind = Kind::Number(holds.into());
        condition.operands.clear();
        let chosen = match (&node.kind, holds) {
            (Kind::Conditional, false) => 2,
            (Kind::Binary("&&"), false) | (Kind::Binary("||"), true) => return Ok(Ok(())),
            _ => 1,
        };
        self.replace_calls(&mut node.operands[chosen], monitor)
    }

    /// Calls the first operand with the others. Gives its result and its cycles.
    fn call_routine(
        &mut self,
        operands: &[Node],
        monitor: &mut dyn Monitor,
    ) -> Result<Outcome<(Operand, u64)>> {
        let routine = self.scope().routine(&operands[0])?;
        let mut operands = operands[1..].to_vec();
        let strings = self.place_strings(&mut operands)?;
        let arguments = self.arguments(routine, &operands)?;
        let lent = self.lent_to(&operands);
        let selected = self.selected_frame();
        (self.result, self.elapsed) = (None, None);
        let (mut start, mut context, mut stack) = (0, Vec::new(), None);
        let reply = self.travel(Stride::Continue, monitor, |session, monitor| {
            match session.prepare_for(routine, monitor)? {
                Reason::Step => start = session.cycles(),
                other => return Ok(other),
            }
            if !strings.is_empty() {
                session.edit(strings, monitor)?;
            }
            context = session.context(routine, &lent);
            stack = session.argument_stack(routine);
            session.run_routine(routine, &arguments, monitor)
        })?;
        if self.reason != Reason::Step {
            return Ok(Err(reply));
        }
        if self.argument_stack(routine) != stack {
            refuse!(
                "the function's parameters have other sizes, which its debug file does not tell\n  help: `rewind`, and cast the arguments that are no ints, as in f((char)1, (long)2, 3)"
            );
        }
        let result = self.result_of(routine);
        self.result = self.scope().read(&result).ok();
        self.elapsed = Some(self.cycles() - start);
        if !context.is_empty() {
            self.edit(context, monitor)?;
        }
        if selected > 0 {
            self.select_frame(selected, monitor)?;
        }
        Ok(Ok((result, self.cycles() - start)))
    }

    fn argument_stack(&self, routine: Address) -> Option<u32> {
        self.convention_of(routine)?
            .argument_stack(|at| self.system().peek(at))
    }

    /// The cells of the locals that these arguments point into, which a call is meant to change.
    fn lent_to(&self, arguments: &[Node]) -> Vec<AddressRange> {
        let scope = self.scope();
        let arguments = arguments.iter().filter_map(|it| scope.evaluate(it).ok());
        let pointers = arguments.filter(|it| scope.pointee(it.ty).is_some());
        let targets: Vec<_> = pointers
            .filter_map(|it| scope.in_memory(scope.read(&it).ok()?).ok())
            .collect();
        let locals = scope.locals().into_iter().map(|it| scope.local(it));
        locals
            .filter_map(|it| {
                scope
                    .address_of(&it)
                    .ok()
                    .map(|start| start..start + scope.size_of(&it))
            })
            .filter(|cells| targets.iter().any(|it| cells.contains(it)))
            .collect()
    }

    /// The edits that give the interrupted code back its registers and working cells, once a
    /// compiled function has run. An assembly routine leaves its results in those.
    fn context(&self, routine: Address, lent: &[AddressRange]) -> Vec<Edit> {
        let system = self.system();
        let is_compiled = self
            .debug
            .function_at(routine)
            .is_some_and(|it| self.is_typed(it))
            || matches!(self.convention_of(routine), Some(Convention::Cc65 { .. }));
        let main = self.debug.function_named("main");
        let is_under_way = system.instructions() > 0
            && !matches!(system.core().next, Next::Ended(_))
            && main.is_none_or(|it| system.first_instruction(it.range.start) != system.pc());
        if !is_compiled || !is_under_way {
            return Vec::new();
        }

        let cells = self
            .convention_of(routine)
            .into_iter()
            .flat_map(|it| it.working_cells(&self.debug));
        let cells = cells.filter(|at| !lent.iter().any(|it| it.contains(at)));
        let registers = 1..system.cpu().registers().len();
        registers
            .map(|index| Edit::Register(index, system.register(index)))
            .chain(cells.map(|at| Edit::Memory(at, vec![system.peek(at)])))
            .collect()
    }

    pub(super) fn arguments(&self, routine: Address, operands: &[Node]) -> Result<Vec<Argument>> {
        let scope = self.scope();
        let function = self
            .debug
            .function_at(routine)
            .filter(|it| it.range.start == routine);
        let variables = function.iter().flat_map(|it| &it.variables);
        let types: Vec<_> = variables
            .filter(|it| it.is_parameter)
            .map(|it| it.ty)
            .collect();
        if let Some(function) = function.filter(|it| self.is_typed(it)) {
            if self
                .kept
                .as_ref()
                .is_some_and(|kept| !kept.contains(&function.name))
            {
                refuse!(
                    "the optimiser has fitted `{0}` to the program's own calls\n  help: debug the sources at -O0, or with --keep {0}",
                    function.name
                );
            }
            if types.len() != operands.len() {
                let plural = if types.len() == 1 { "" } else { "s" };
                refuse!(
                    "`{}` takes {} argument{plural}, not {}",
                    function.name,
                    types.len(),
                    operands.len()
                );
            }
            let is_struct =
                |&ty: &TypeId| matches!(self.debug.underlying_type(ty), Type::Record { .. });
            if types
                .iter()
                .flatten()
                .chain(&function.returns)
                .any(is_struct)
            {
                refuse!("`call` cannot pass or return a struct");
            }
        }
        let argument = |(index, operand): (usize, &Node)| {
            let cast = match (&operand.kind, scope.evaluate(operand)?.ty) {
                (Kind::Cast(..), Ty::Of(ty)) => Some(ty),
                _ => None,
            };
            let ty = types.get(index).copied().flatten().or(cast);
            let value = scope.convert(scope.number_of(operand)?, ty.map_or(Ty::Plain, Ty::Of));
            Ok(Argument {
                value: scope.as_stored(value, ty.map_or(Ty::Plain, Ty::Of))?,
                cells: ty.map(|it| self.debug.size_of(it)),
            })
        };
        operands.iter().enumerate().map(argument).collect()
    }

    /// A compiled function needs the start-up code to have run.
    pub(super) fn prepare_for(
        &mut self,
        routine: Address,
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        self.finish_instruction(monitor)?;
        let main = self.debug.function_named("main").map(|it| it.range.start);
        let is_fresh = self.system().instructions() == 0
            && self
                .debug
                .function_at(self.system().pc())
                .is_none_or(|it| it.name != "main");
        let mut leg = Leg::quietly_to(Limits::NONE);
        leg.heeds_findings = true;
        match main.filter(|_| is_fresh && self.debug.function_at(routine).is_some()) {
            Some(main) => leg.goal.breakpoints = vec![self.system().first_instruction(main)],
            None if self.system().core().next == Next::Interrupt => {
                leg.limits.cycles = self.cycles() + 1
            }
            None => return Ok(Reason::Step),
        }
        self.advance(leg, monitor)
    }

    fn run_routine(
        &mut self,
        routine: Address,
        arguments: &[Argument],
        monitor: &mut dyn Monitor,
    ) -> Result<Reason> {
        let Some(convention) = self.convention_of(routine) else {
            refuse!("this CPU has no calling convention");
        };
        let (home, level) = (self.system().pc(), self.tracker.depth(self.system().core()));
        let mut draft = Draft {
            system: self.system(),
            edits: Vec::new(),
        };
        convention
            .enter(&mut draft, routine, arguments)
            .map_err(Error::new)?;
        self.edit(draft.edits, monitor)?;

        let core = self.system().core();
        let call = Call {
            cycle: core.cycles,
            site: home,
            resume: home,
            entry: core.pc,
            is_interrupt: false,
            level,
            link_level: self.tracker.depth(core),
            is_spilled: false,
        };
        let statements = self.statements(vec![call]);
        let has_arrived = |it: &Statements, _: &Step| it.tracker.calls().is_empty();
        let pursuit = Pursuit {
            has_arrived: &has_arrived,
            skips_calls: true,
            heeds_breakpoints: false,
        };
        let reason = self.pursue(statements, pursuit, monitor)?;
        if reason == Reason::Step && self.system().pc() != home {
            self.edit(vec![Edit::Register(0, home)], monitor)?;
        }
        Ok(reason)
    }

    pub(super) fn convention_of(&self, routine: Address) -> Option<Convention> {
        Convention::of(&**self.system().cpu(), &self.debug, routine)
    }

    /// What the routine at `pc` has just returned.
    fn result_of(&self, pc: Address) -> Operand {
        let function = self.debug.function_at(pc);
        let returns = function.and_then(|it| it.returns);
        let cells = returns.map(|it| self.debug.size_of(it));
        let is_void =
            cells == Some(0) || (cells.is_none() && function.is_some_and(|it| self.is_typed(it)));
        let mut draft = Draft {
            system: self.system(),
            edits: Vec::new(),
        };
        let routine = function.map_or(pc, |it| it.range.start);
        let convention = self.convention_of(routine).filter(|_| !is_void);
        let Some(value) = convention.and_then(|it| it.result(&mut draft, cells)) else {
            return Operand::missing("no value");
        };
        let ty = returns.map_or(Ty::Plain, Ty::Of);
        Operand {
            ty,
            ..self.scope().as_meant(value, ty).into()
        }
    }

    /// After `finish`. The optimiser gives each function a convention of its own.
    pub(super) fn note_result_of(&mut self, pc: Address) {
        let is_typed = self
            .debug
            .function_at(pc)
            .is_some_and(|it| it.returns.is_some());
        let result = Some(self.result_of(pc)).filter(|_| is_typed && self.kept.is_none());
        let value = result.map(|it| self.scope().value("@result", &it, Radix::Natural));
        self.scene.returned = value.filter(|it: &Value| it.number.is_some());
        self.result = self.scene.returned.as_ref().and_then(|it| it.number);
    }
}
