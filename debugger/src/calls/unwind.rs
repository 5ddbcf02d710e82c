//! Finding the calls that led to a moment, without watching every step since the start.
//!
//! Watching a short window before the moment gives the calls that were made in it. The frame under
//! those is older. It was last seen to be made when the stack cell that is on top of it was last
//! written. Where the CPU has no stack, it was when its function was last entered or, for one that
//! can recurse, when that function's prologue last wrote to the frame. A replay at full speed finds
//! that moment, and the next window ends there.

use super::stack_frame::{ENTRY_CYCLES, first_write, outermost_frame};
use super::{Call, CallTracker};
use crate::Result;
use crate::expression::{Saved, Scope};
use crate::history::{Probe, Search};
use sim_core::Address;
use std::rc::Rc;

const WINDOW_CYCLES: u64 = 1 << 15;

/// The calls that are open at a moment, outermost first.
#[derive(Clone, Default)]
pub(crate) struct Stack {
    pub cycle: u64,
    pub calls: Vec<Call>,
    /// Each caller's variables at its call, if it has any. After an interrupted search, the
    /// innermost may be missing.
    pub saved: Vec<Option<Rc<Saved>>>,
}

impl Stack {
    /// Forgets what an edit at `cycle` may have changed.
    pub fn forget_from(&mut self, cycle: u64) {
        if self.cycle > cycle {
            let (cycle, count) = self.last_known_by(cycle);
            self.cycle = cycle;
            self.truncate(count);
        }
    }

    pub fn contains(&self, call: &Call) -> bool {
        self.position(call)
            .is_some_and(|it| self.calls[it] == *call)
    }

    /// Becomes the stack at `cycle`. Calls that are open at both moments cost nothing.
    pub fn move_to(
        &mut self,
        search: &mut Search,
        tracker: &CallTracker,
        cycle: u64,
    ) -> Result<()> {
        let is_far = cycle - self.last_known_by(cycle).0 > WINDOW_CYCLES;
        if is_far && let Some(unwound) = unwind(search, tracker, self, cycle, usize::MAX)? {
            self.take_in(unwound, cycle);
        } else {
            self.follow(search, tracker, cycle)?;
        }
        for call in &self.calls[self.saved.len()..] {
            let mut saved = None;
            if tracker.debug.function_at(call.site).is_some() {
                search.go_to(call.cycle)?;
                saved = Some(Rc::new(Scope::new(search.system(), &tracker.debug).save()));
            }
            self.saved.push(saved);
        }
        Ok(())
    }

    fn take_in(&mut self, Unwound { outer, inner }: Unwound, cycle: u64) {
        let pairs = self.calls[outer..].iter().zip(&inner);
        let shared = pairs.take_while(|(old, new)| old == new).count();
        self.truncate(outer + shared);
        self.calls.extend(&inner[shared..]);
        self.cycle = cycle;
    }

    /// Watches each step up to `cycle`. If it is interrupted, it is the stack of where it got to.
    fn follow(&mut self, search: &mut Search, tracker: &CallTracker, cycle: u64) -> Result<()> {
        let (since, open) = self.last_known_by(cycle);
        if since == cycle {
            self.forget_from(cycle);
            return Ok(());
        }
        search.go_to(since)?;
        // Whatever began by then and is still open afterwards was known already.
        let newest = self
            .calls
            .iter()
            .take(open + 1)
            .map(|it| it.cycle)
            .rfind(|&it| it <= cycle);
        self.calls.truncate(open);
        let mut tracker = tracker.within(std::mem::take(&mut self.calls));
        let outcome = search.observe(cycle, |step| _ = tracker.follow(step));
        self.calls = tracker.calls;
        self.cycle = outcome
            .as_ref()
            .map_or(search.system().cycles(), |()| cycle);
        let known = self.calls.partition_point(|it| Some(it.cycle) <= newest);
        self.saved.truncate(known);
        outcome
    }

    fn truncate(&mut self, count: usize) {
        self.calls.truncate(count);
        self.saved.truncate(count);
    }

    /// The last moment up to `cycle` whose calls it can tell, and how many of its own those are.
    fn last_known_by(&self, cycle: u64) -> (u64, usize) {
        if self.cycle <= cycle {
            return (self.cycle, self.calls.len());
        }
        match self.calls.partition_point(|call| call.cycle <= cycle) {
            0 => (0, 0),
            begun => (self.calls[begun - 1].cycle, begun - 1),
        }
    }

    fn position(&self, call: &Call) -> Option<usize> {
        self.calls
            .binary_search_by_key(&call.cycle, |it| it.cycle)
            .ok()
    }
}

/// The first `outer` calls of a known stack, and then the `inner` ones.
struct Unwound {
    outer: usize,
    inner: Vec<Call>,
}

/// The last of the calls that are open at `cycle`, which is mostly much quicker to find than all.
pub(crate) fn innermost_call(
    search: &mut Search,
    tracker: &CallTracker,
    known: &Stack,
    cycle: u64,
) -> Result<Option<Call>> {
    match unwind(search, tracker, known, cycle, 1)? {
        Some(mut unwound) => Ok(unwound.inner.pop()),
        None => {
            let mut stack = known.clone();
            stack.follow(search, tracker, cycle)?;
            Ok(stack.calls.pop())
        }
    }
}

/// At least the innermost `wanted` calls. `None` if only watching every step can tell, as with
/// assembly that recurses by plain jumps, or a stack that has been moved aside.
fn unwind(
    search: &mut Search,
    tracker: &CallTracker,
    known: &Stack,
    mut end: u64,
    wanted: usize,
) -> Result<Option<Unwound>> {
    let mut innermost_first = Vec::new();
    let mut shallowest = i64::MAX;
    let mut entries_sought: Vec<Address> = Vec::new();
    let outer = loop {
        let mut window = tracker.within(Vec::new());
        let start = search.approach(end, WINDOW_CYCLES)?;
        search.observe(end, |step| _ = window.follow(step))?;
        if window.has_met_spiller {
            return Ok(None);
        }
        let mut calls = window.calls;
        if tracker.has_stack() {
            calls.retain(|call| call.level < shallowest);
            shallowest = shallowest.min(window.shallowest);
        }
        let site = calls.first().map_or(search.system().pc(), |call| call.site);
        let older = &calls[..calls.len().saturating_sub(1)];
        if older.iter().any(|it| entries_sought.contains(&it.entry)) {
            return Ok(None);
        }
        let outer = calls.first().and_then(|call| known.position(call));
        innermost_first.extend(calls.iter().rev());
        if let Some(count) = outer.filter(|_| entries_sought.is_empty()) {
            break count;
        }
        if innermost_first.len() >= wanted && entries_sought.is_empty() {
            break 0;
        }

        let function = tracker.debug.function_at(site);
        if let Some(function) =
            function.filter(|_| !tracker.has_stack() && start > search.first_cycle())
            && let Some(write) = first_write(search, tracker, function, start)?
        {
            let cell =
                outermost_frame(search, tracker, (start, end), write.pointer)? + write.offset;
            let through = end.min(start + ENTRY_CYCLES);
            match search.last_time(Probe::Write(vec![cell..=cell]), through)? {
                Some(cycle) if cycle < end && search.step_before(cycle)?.1.pc == write.pc => {
                    end = cycle
                }
                _ => return Ok(None),
            }
            continue;
        }
        let probe = match function.map(|it| it.range.start) {
            _ if start == search.first_cycle() => None,
            _ if tracker.has_stack() => {
                let top = tracker.top_cell(shallowest);
                top.map(|cell| Probe::Write(vec![cell..=cell]))
            }
            Some(entry) if entries_sought.contains(&entry) => return Ok(None),
            Some(entry) => {
                entries_sought.push(entry);
                Some(Probe::Arrival(entry))
            }
            None => None,
        };
        match probe
            .map(|probe| search.last_time(probe, start))
            .transpose()?
        {
            Some(Some(cycle)) => end = cycle,
            _ => break 0,
        }
    };
    let inner = innermost_first.into_iter().rev().collect();
    Ok(Some(Unwound { outer, inner }))
}
