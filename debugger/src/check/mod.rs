//! The memory checker's rules. The engine in `sim_core::shadow` follows undefined bits and watches
//! guarded cells; this decides what is undefined or guarded, and which incidents are errors.

mod bounds;
mod finding;
mod heap;
mod layout;
mod locals;
mod stack;

pub use layout::Declarations;

use crate::calls::Passage;
use crate::{Call, CallTracker, Transfer};
use bounds::Bounds;
use finding::{Causes, Problem, Scene};
use heap::Heap;
use locals::Locals;
use sim_core::shadow::{Incident, Shadow, Suspicion, Use, guard};
use sim_core::{
    Address, BusCycle, Cpu, DebugInfo, Fault, Flow, Host, Image, Limits, Observer, Step, StepKind,
    Stop, System,
};
use stack::Stacks;
use std::ops::ControlFlow;
use std::sync::Arc;

/// An error in a program.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// When the instruction that made it began.
    pub cycle: u64,
    /// What, where, the backtrace, and where a bad value came from.
    pub message: String,
}

/// It has to see a run from the first instruction on.
#[derive(Clone)]
pub struct Checker {
    cpu: Arc<dyn Cpu>,
    debug: Arc<DebugInfo>,
    shadow: Shadow,
    causes: Causes,
    tracker: CallTracker,
    stacks: Stacks,
    locals: Locals,
    bounds: Bounds,
    heap: Option<Heap>,
    /// Assembly may end with anything in its result register.
    has_result: bool,
    finding: Option<Finding>,
}

impl Checker {
    /// `system` has just been booted with `image`.
    pub fn new(
        system: &System,
        image: &Image,
        debug: Arc<DebugInfo>,
        declarations: &Declarations,
    ) -> Self {
        let cpu = system.cpu().clone();
        let mut shadow = layout::first_shadow(system, image, &debug, declarations);
        let mut causes = Causes::default();
        let tracker = CallTracker::new(system, debug.clone());
        Self {
            locals: Locals::new(&*cpu, &debug, &mut shadow, &mut causes),
            bounds: Bounds::new(system, &debug, &mut shadow),
            stacks: Stacks::new(system, image, &debug, &tracker),
            heap: Heap::new(&cpu, &debug),
            has_result: layout::is_compiled(&debug),
            finding: None,
            cpu,
            debug,
            shadow,
            causes,
            tracker,
        }
    }

    /// As [`System::run`] does, but a finding ends the run, after its instruction.
    pub fn run(&mut self, system: &mut System, limits: Limits, host: &mut dyn Host) -> Stop {
        let stop = system.run_observed(limits, host, self);
        match self.finding {
            Some(_) => Fault::Finding.into(),
            None => stop,
        }
    }

    /// The finding that ended the last run.
    pub(crate) fn take_finding(&mut self) -> Option<Finding> {
        self.finding.take()
    }

    /// Why the run ended at `pc`: the finding, or else the machine's own `message` and a backtrace.
    pub fn explain(&mut self, message: Option<String>, pc: Address) -> Option<String> {
        let finding = self.take_finding().map(|it| it.message);
        let scene = self.scene(self.tracker.calls());
        finding.or_else(|| Some(format!("{}\n{}", message?, scene.backtrace(pc))))
    }

    /// Takes note that the user has set these cells.
    pub(crate) fn define(&mut self, cells: impl IntoIterator<Item = Address>) {
        self.shadow.define(cells);
    }

    /// Takes note that the user has set a register. Moving the program counter to a routine's
    /// start is how the debugger calls it.
    pub(crate) fn note_register(&mut self, index: usize, system: &System) {
        self.shadow.define_registers();
        if index == 0 {
            self.locals.enter_by_edit(system, &mut self.shadow);
        }
    }

    /// For a run that it joins midway, and so must take on trust.
    pub(crate) fn trust_the_past(&mut self) {
        self.shadow.define(0..self.cpu.memory().cells);
        self.heap = None;
    }

    fn scene<'a>(&'a self, calls: &'a [Call]) -> Scene<'a> {
        Scene {
            cpu: &*self.cpu,
            debug: &self.debug,
            causes: &self.causes,
            calls,
        }
    }

    fn passage(&self, it: &Incident) -> Passage {
        let decoded = self.cpu.decode(it.from, it.cells);
        let (flow, length) = decoded.map_or((Flow::End, 1), |it| (it.flow, it.length));
        let next = it.from.wrapping_add(length);
        let may_link = !self.tracker.has_stack() && matches!(flow, Flow::Jump | Flow::IndirectJump);
        let holds_next = |index| self.cpu.read_register(it.file, index) == next;
        let [depth_before, depth] = it.stack.map(|pointer| self.tracker.depth_at(pointer));
        Passage {
            cycle: it.cycle,
            from: it.from,
            to: it.to,
            next,
            flow,
            depth_before,
            depth,
            is_interrupt: false,
            reads_data: it.reads_data,
            links: may_link && (1..self.cpu.registers().len()).any(holds_next),
        }
    }

    fn judge(&self, suspicion: Suspicion, it: &Incident) -> Option<Problem> {
        match suspicion {
            Suspicion::Undefined(Use::Result, _) if !self.has_result => None,
            Suspicion::Undefined(purpose, origin) => Some(Problem::Undefined(purpose, origin)),
            Suspicion::Access {
                address: 0,
                is_write,
            } => {
                let file = self.debug.line_at(it.from)?.position.file;
                layout::is_compiled_file(&self.debug, file).then_some(Problem::Null { is_write })
            }
            Suspicion::Access { address, is_write } => {
                self.heap.as_ref()?.judge(it.from, address, is_write)
            }
            Suspicion::Write(address) => Some(Problem::Write(address)),
            Suspicion::IgnoredWrite { address, is_rom } => {
                Some(Problem::IgnoredWrite { address, is_rom })
            }
            Suspicion::HiddenWrite(address) => {
                let next = it.from + 1;
                let cells = std::array::from_fn(|offset| it.cells.get(offset + 1).copied());
                let decoded = self.cpu.decode(next, cells.map(Option::unwrap_or_default));
                let is_passed_over = decoded.is_some_and(|it| {
                    matches!(it.flow, Flow::Jump | Flow::IndirectJump | Flow::End)
                        && address >= next + it.length
                });
                (!is_passed_over).then_some(Problem::HiddenWrite(address))
            }
        }
    }

    /// The rules that concern the instruction itself, and not where it led.
    fn check_instruction(&mut self, it: &Incident, passage: &Passage) -> Option<Problem> {
        let of_stack = self.stacks.follow(it, passage, &self.tracker, &self.shadow);
        let has_no_caller = passage.flow == Flow::Return
            && self.tracker.calls().is_empty()
            && matches!(it.suspicion, Some(Suspicion::Undefined(Use::Jump, _)));
        let is_data = self.shadow.is_guarded(it.to, guard::NO_EXECUTE)
            && !self.shadow.is_guarded(it.from, guard::NO_EXECUTE)
            && (passage.flow, it.to) != (Flow::Trap, targets::NO_HANDLER);
        of_stack
            .or(has_no_caller.then_some(Problem::StackUnderflow))
            .or_else(|| self.check_bounds(it))
            .or_else(|| self.judge(it.suspicion?, it))
            .or(is_data.then_some(Problem::Execute(it.to)))
    }

    /// An undefined index is the cause, and not that it leads outside.
    fn check_bounds(&self, it: &Incident) -> Option<Problem> {
        let is_probed = self.shadow.is_guarded(it.to, guard::PROBE);
        let is_defined = !matches!(it.suspicion, Some(Suspicion::Undefined(Use::Address, _)));
        (is_probed && is_defined).then(|| self.bounds.judge(&*self.cpu, it))?
    }

    fn check_arrival(&mut self, it: &Incident, transfer: Transfer) -> Option<Problem> {
        if transfer == Transfer::Called {
            self.locals.enter(it.to, &mut self.shadow);
        }
        if self.shadow.is_guarded(it.to, guard::PROBE) {
            self.locals
                .probe(&*self.cpu, (it.to, it.file, it.memory), &mut self.shadow);
        }
        let heap = self.heap.as_mut()?;
        heap.follow(it, self.tracker.calls(), &mut self.shadow, &mut self.causes)
    }

    #[cold]
    fn describe(&self, problem: &Problem, it: &Incident, calls: &[Call]) -> Finding {
        Finding {
            cycle: it.cycle,
            message: self.scene(calls).message(problem, it.from, Some(it.cells)),
        }
    }

    /// A hook stands for the operating system, so whatever it reads is output.
    fn check_hook(&self, step: &Step) -> Option<Finding> {
        let (call, outer) = self.tracker.calls().split_last()?;
        let site = call.site;
        let origin = step.bus.iter().find_map(|cycle| match *cycle {
            BusCycle::Read { address, .. } => self.shadow.origin(address, site),
            _ => None,
        })?;
        let problem = Problem::Undefined(Use::Output, origin);
        Some(Finding {
            cycle: call.cycle,
            message: self.scene(outer).message(&problem, site, None),
        })
    }
}

impl Observer for Checker {
    fn shadow(&mut self) -> Option<&mut Shadow> {
        Some(&mut self.shadow)
    }

    fn inspect(&mut self, it: &Incident) -> ControlFlow<()> {
        let passage = self.passage(it);
        // Most incidents are branches, which concern no rule where calls use a stack.
        if passage.flow == Flow::Branch
            && self.tracker.has_stack()
            && it.suspicion.is_none()
            && !self
                .shadow
                .is_guarded(it.to, guard::PROBE | guard::NO_EXECUTE)
        {
            return ControlFlow::Continue(());
        }
        let problem = self.check_instruction(it, &passage);
        let mut finding = problem.map(|problem| self.describe(&problem, it, self.tracker.calls()));
        let transfer = self.tracker.pass(&passage);
        if let Some(problem) = self.check_arrival(it, transfer) {
            let calls = self.tracker.calls();
            let outer = calls.len() - usize::from(transfer == Transfer::Called);
            finding = finding.or(Some(self.describe(&problem, it, &calls[..outer])));
        }
        self.finding = finding;
        match self.finding {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }

    /// Breaks with a finding, as a hook can make one.
    fn observe(&mut self, step: &Step) -> ControlFlow<()> {
        if step.kind == StepKind::Hook {
            self.finding = self.check_hook(step);
            self.shadow.define_registers();
        }
        self.shadow
            .define(step.bus.iter().filter_map(|cycle| match *cycle {
                BusCycle::Write { address, .. } => Some(address),
                _ => None,
            }));
        self.stacks.note_depth(self.tracker.depth(step.after));
        self.tracker.follow(step);
        match self.finding {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }
}
