//! A shadow call stack.
//!
//! Where the CPU has a stack pointer, it decides when a call is over, so return addresses that are
//! pushed or pulled by hand do no harm. Where calls are plain jumps, a call is a jump to a
//! function's start, or one that leaves the next address in a register.

use sim_core::debug_info::{AddressRange, Function};
use sim_core::{
    Access, Address, BusCycle, Core, Cpu, DebugInfo, Flow, Role, Step, StepKind, System,
};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Deeper calls are taken for jumps.
const DEEPEST: usize = 1 << 18;

/// A call or an interrupt that has not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// When it began.
    pub cycle: u64,
    /// The calling instruction, or the one that the interrupt came before.
    pub site: Address,
    /// Where it returns to.
    pub resume: Address,
    pub entry: Address,
    pub is_interrupt: bool,
    /// The stack's depth before it.
    pub(crate) level: i64,
    /// And after it, with the return address on top.
    pub(crate) link_level: i64,
    /// Whether its return address has been moved off the stack. Its levels moved with it.
    pub(crate) is_spilled: bool,
}

/// What a step did to the call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Stayed,
    Called,
    /// From one of the tracker's calls, or several.
    Returned,
    /// Returned from a call that began before the tracker did.
    Escaped,
}

/// All that the tracker needs to know of a step.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub cycle: u64,
    pub from: Address,
    pub to: Address,
    /// The address after the instruction.
    pub next: Address,
    pub flow: Flow,
    pub depth_before: i64,
    pub depth: i64,
    pub is_interrupt: bool,
    /// It matters only if the stack has shrunk.
    pub reads_data: bool,
    /// Whether a register holds `next`. It matters only for a jump with no stack.
    pub links: bool,
}

#[derive(Clone)]
pub struct CallTracker {
    cpu: Arc<dyn Cpu>,
    pub(super) debug: Arc<DebugInfo>,
    /// The stack pointer's index and role.
    stack: Option<(usize, Role)>,
    /// Without a stack: the addresses that follow a function's calls of itself.
    self_landings: Arc<BTreeSet<Address>>,
    /// See [`targets::stack_spiller`].
    pub(crate) spiller: AddressRange,
    /// Whether a step has been in that.
    pub(super) has_met_spiller: bool,
    pub(super) calls: Vec<Call>,
    /// The least depth that the stack has had.
    pub(super) shallowest: i64,
    /// Whether the outermost call's return address has been off the stack.
    pub(crate) is_outermost_pulled: bool,
}

impl CallTracker {
    /// A tracker that knows of no call yet.
    pub fn new(system: &System, debug: Arc<DebugInfo>) -> Self {
        let cpu = system.cpu().clone();
        let mut roles = cpu.registers().iter().map(|it| it.role).enumerate();
        let is_stack = |role| matches!(role, Role::FallingStack { .. } | Role::RisingStack);
        let stack = roles.find(|&(_, role)| is_stack(role));
        let functions = debug.functions.iter().filter(|_| stack.is_none());
        let self_landings = functions.flat_map(|it| self_landings(it, system)).collect();
        Self {
            spiller: targets::stack_spiller(&debug),
            has_met_spiller: false,
            cpu,
            debug,
            stack,
            self_landings: Arc::new(self_landings),
            calls: Vec::new(),
            shallowest: i64::MAX,
            is_outermost_pulled: false,
        }
    }

    /// Outermost first.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// A fresh tracker that is inside these calls.
    pub fn within(&self, calls: Vec<Call>) -> Self {
        let mut tracker = self.clone();
        (tracker.calls, tracker.shallowest) = (calls, i64::MAX);
        tracker
    }

    pub(crate) fn has_stack(&self) -> bool {
        self.stack.is_some()
    }

    /// A number that grows by one with each cell pushed.
    pub(crate) fn depth(&self, core: &Core) -> i64 {
        let pointer = self
            .stack
            .map(|(index, _)| core.register(&*self.cpu, index));
        self.depth_at(pointer.unwrap_or(0))
    }

    /// The depth when the stack pointer has this value.
    pub(crate) fn depth_at(&self, pointer: u32) -> i64 {
        match self.stack {
            Some((_, Role::RisingStack)) => pointer.into(),
            _ => -i64::from(pointer),
        }
    }

    /// The cell on top of a stack of this depth, unless there can be none.
    pub(crate) fn top_cell(&self, depth: i64) -> Option<Address> {
        let address = match self.stack? {
            (index, Role::FallingStack { base }) => {
                let is_empty = -depth >= self.cpu.registers()[index].mask().into();
                (!is_empty).then_some(i64::from(base) - depth + 1)?
            }
            _ => depth,
        };
        let address = Address::try_from(address).ok();
        address.filter(|&it| it < self.cpu.memory().cells)
    }

    pub fn follow(&mut self, step: &Step) -> Transfer {
        let from = step.before.pc;
        let (flow, length) = match step.kind {
            StepKind::Instruction => match self.cpu.decode(from, step.cells) {
                Some(decoded) => (decoded.flow, decoded.length),
                None => return Transfer::Stayed,
            },
            StepKind::Interrupt => (Flow::Trap, 0),
            StepKind::Hook => (Flow::Return, 0),
            StepKind::Reset | StepKind::Wait => return Transfer::Stayed,
        };
        let (depth_before, depth) = (self.depth(step.before), self.depth(step.after));
        let next = from.wrapping_add(length);
        let may_link = !self.has_stack() && matches!(flow, Flow::Jump | Flow::IndirectJump);
        let holds_next = |index| step.before.register(&*self.cpu, index) == next;
        self.pass(&Passage {
            cycle: step.before.cycles,
            from,
            to: step.after.pc,
            next,
            flow,
            depth_before,
            depth,
            is_interrupt: step.kind == StepKind::Interrupt,
            reads_data: depth < depth_before && reads_data(step),
            links: may_link && (1..self.cpu.registers().len()).any(holds_next),
        })
    }

    /// Steps that neither jump nor move the stack pointer may be left out.
    #[inline]
    pub(crate) fn pass(&mut self, step: &Passage) -> Transfer {
        match self.has_stack() {
            true => self.follow_stack(step),
            false => self.follow_jumps(step),
        }
    }

    #[inline]
    fn follow_stack(&mut self, step: &Passage) -> Transfer {
        if self.shallowest == i64::MAX {
            self.shallowest = step.depth_before;
        }
        let meets_spiller = self.spiller.contains(&step.from) || self.spiller.contains(&step.to);
        if meets_spiller && self.follow_spill(step) {
            return Transfer::Stayed;
        }
        let depth = step.depth;
        let is_shallowest = depth < self.shallowest;
        self.shallowest = self.shallowest.min(depth);

        self.is_outermost_pulled |= self.calls.first().is_some_and(|it| depth < it.link_level);

        let is_return = matches!(step.flow, Flow::Return | Flow::ReturnFromInterrupt);
        let count = self.calls.len();
        match step.flow {
            Flow::Call | Flow::Trap => {
                // Its return address was thrown away if the same call is made at the same level.
                let this = (step.from, step.depth_before);
                self.calls.pop_if(|top| (top.site, top.level) == this);
                return self.push(step);
            }
            // A routine may pull return addresses and put them back, as one that reads inline data
            // does, so a pull ends no call. Setting the stack pointer does.
            Flow::Next
                if self.calls.last().is_some_and(|top| top.level >= depth)
                    && !step.reads_data
                    && step.depth_before > depth =>
            {
                self.drop_deeper_than(depth - 1);
            }
            Flow::Next | Flow::Branch | Flow::End => return Transfer::Stayed,
            _ if self
                .calls
                .pop_if(|top| top.level >= depth && top.resume == step.to)
                .is_some() => {}
            _ => {
                self.drop_deeper_than(depth);
                let top = self.calls.last().filter(|top| top.level == depth);
                if top.is_some_and(|top| step.flow != Flow::Jump || self.jumps_home(step, top)) {
                    self.calls.pop();
                }
            }
        }
        match self.calls.len() {
            left if left < count => Transfer::Returned,
            0 if is_return && is_shallowest => Transfer::Escaped,
            _ => Transfer::Stayed,
        }
    }

    /// Takes a step to or in the spiller for a part of the innermost call, and tells whether that is
    /// all there is to it. Calls end from the innermost on, so the others' levels can wait.
    #[cold]
    fn follow_spill(&mut self, step: &Passage) -> bool {
        self.has_met_spiller = true;
        let is_own = match step.flow {
            Flow::Trap | Flow::ReturnFromInterrupt => false,
            Flow::Return => !self.spiller.contains(&step.from),
            _ => true,
        };
        if is_own {
            let moved = if step.flow == Flow::Next {
                step.depth - step.depth_before
            } else {
                0
            };
            self.shallowest = (self.shallowest + moved).min(step.depth);
            if let Some(top) = self.calls.last_mut() {
                top.level += moved;
                top.link_level += moved;
                top.is_spilled = true;
            }
        }
        is_own
    }

    fn drop_deeper_than(&mut self, depth: i64) {
        while self.calls.pop_if(|top| top.level > depth).is_some() {}
    }

    /// Whether a jump leaves a routine for the one that called it.
    fn jumps_home(&self, step: &Passage, call: &Call) -> bool {
        let is_in_caller =
            |at| self.start_of(at).is_some() && self.start_of(at) == self.start_of(call.site);
        is_in_caller(step.to) && !is_in_caller(step.from)
    }

    fn follow_jumps(&mut self, step: &Passage) -> Transfer {
        let (target, next) = (step.to, step.next);
        match step.flow {
            Flow::Next | Flow::End => return Transfer::Stayed,
            Flow::Branch if target == next => return Transfer::Stayed,
            _ if self.calls.pop_if(|top| top.resume == target).is_some() => {
                return Transfer::Returned;
            }
            _ => {}
        }
        let (from, to) = (self.start_of(step.from), self.start_of(target));
        let stays = from == to && to.is_some();
        let is_call = match to == Some(target) {
            true => !stays || self.self_landings.contains(&next) || step.flow == Flow::IndirectJump,
            false => !stays && step.flow != Flow::Branch && to.is_none() && step.links,
        };
        if is_call {
            return self.push(step);
        }
        let has_left = match stays {
            true => self.self_landings.contains(&target),
            false => to.is_some() || (self.calls.is_empty() && step.flow == Flow::IndirectJump),
        };
        if !has_left {
            return Transfer::Stayed;
        }
        let caller = self
            .calls
            .iter()
            .rposition(|it| self.start_of(it.site) == to);
        self.calls.truncate(caller.unwrap_or(0));
        caller.map_or(Transfer::Escaped, |_| Transfer::Returned)
    }

    fn start_of(&self, address: Address) -> Option<Address> {
        Some(self.debug.function_at(address)?.range.start)
    }

    fn push(&mut self, step: &Passage) -> Transfer {
        if self.calls.len() >= DEEPEST {
            return Transfer::Stayed;
        }
        self.is_outermost_pulled &= !self.calls.is_empty();
        self.calls.push(Call {
            cycle: step.cycle,
            site: step.from,
            resume: step.next,
            entry: step.to,
            is_interrupt: step.is_interrupt,
            level: step.depth_before,
            link_level: step.depth,
            is_spilled: false,
        });
        Transfer::Called
    }
}

fn reads_data(step: &Step) -> bool {
    step.bus.iter().any(|it| {
        matches!(
            it,
            BusCycle::Read {
                access: Access::Data,
                ..
            }
        )
    })
}

/// Only a function with a prologue can call itself: in another, a jump to the start is a loop.
fn self_landings(function: &Function, system: &System) -> Vec<Address> {
    let start = function.range.start;
    if function.prologue_end.is_none_or(|end| end == start) {
        return Vec::new();
    }
    let landing = |address: Address| {
        let decoded = system
            .cpu()
            .decode(address, system.instruction_cells(address))?;
        (decoded.flow == Flow::Jump && decoded.reference == Some(start))
            .then_some(address + decoded.length)
    };
    let end = function.range.end.min(system.memory().shape().cells);
    (start..end).filter_map(landing).collect()
}
