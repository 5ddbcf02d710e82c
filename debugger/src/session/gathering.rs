//! A value of several cells is read or written by several instructions, and is nonsense between
//! them. A watchpoint on such a variable gathers these accesses into one stop.
//!
//! In C the stop comes after the last of them. In BASIC they are mostly made by the runtime, so it
//! comes at the end of their statement.

use super::who::WIDE_WRITE_CYCLES;
use super::{Monitor, Session, Unattended};
use crate::Result;
use crate::breakpoints::Arrival;
use crate::expression::is_basic;
use crate::history::{Hit, Player, Search};
use crate::view::Reason;
use sim_core::{Address, Limits, Next, Step};

/// How far around an access the history is searched for the rest of its statement, at first.
const REACH_CYCLES: u64 = 1 << 12;

/// The accesses that make up one stop of a watchpoint.
pub(super) struct Gathering {
    pub number: u32,
    pub hits: Vec<Hit>,
    /// Where the steps with the first and the last of them ended.
    pub first: u64,
    pub last: u64,
    /// `None` if the watchpoint's condition was false after the last.
    verdict: Option<Arrival>,
}

impl Gathering {
    pub fn new(number: u32, hits: Vec<Hit>, cycle: u64) -> Self {
        Self {
            number,
            hits,
            first: cycle,
            last: cycle,
            verdict: None,
        }
    }

    fn writes(&self) -> bool {
        self.hits.iter().any(|it| it.access.new.is_some())
    }

    fn add(&mut self, hits: Vec<Hit>, cycle: u64) {
        self.hits.extend(hits);
        self.last = cycle;
    }
}

/// Its cell, and whether it is a write.
fn cell_and_kind(hit: &Hit) -> (Address, bool) {
    (hit.access.address, hit.access.new.is_some())
}

impl Session {
    /// Whether a watchpoint's accesses are gathered.
    pub(super) fn gathers(&self, number: u32) -> bool {
        let breakpoint = self.breakpoints.by_number().get(&number);
        breakpoint.is_some_and(|it| !it.wide_values.is_empty())
    }

    fn starts_statement(&self, pc: Address) -> bool {
        let span = self.debug.line_at(pc);
        span.is_some_and(|it| it.range.start == pc && it.is_statement) && self.is_users_code(pc)
            // In assembly each instruction is a statement, and only the start-up code has none.
            && (is_basic(&self.debug) || self.debug.function_at(pc).is_some())
    }

    /// Each cell of the value that is still to be read, or written, as another has been.
    fn awaited_accesses(&self, gathering: &Gathering) -> Vec<(Address, bool)> {
        let done: Vec<_> = gathering.hits.iter().map(cell_and_kind).collect();
        let cells = self.cells_beside(gathering);
        let kinds = [false, true]
            .into_iter()
            .filter(|&kind| done.iter().any(|it| it.1 == kind));
        let accesses = kinds.flat_map(|kind| cells.iter().map(move |&at| (at, kind)));
        accesses.filter(|it| !done.contains(it)).collect()
    }

    /// The cells of the value that was last accessed.
    fn cells_beside(&self, gathering: &Gathering) -> &[Address] {
        let values = &self.breakpoints.by_number()[&gathering.number].wide_values;
        let last = gathering.hits.last().map(|it| it.access.address);
        last.and_then(|it| values.get(&it))
            .map_or(&[], |cells| cells)
    }

    /// Whether there are accesses, and all to the gathering's value.
    fn is_about(&self, gathering: &Gathering, hits: &[Hit]) -> bool {
        let cells = self.cells_beside(gathering);
        !hits.is_empty() && hits.iter().all(|it| cells.contains(&it.access.address))
    }

    /// Whether the accesses of the same statement's step that ended at `cycle` belong with it. A
    /// sum is read and written a cell at a time.
    fn continues(&self, gathering: &Gathering, hits: &[Hit], cycle: u64) -> bool {
        let is_new = |hit: &Hit| {
            gathering
                .hits
                .iter()
                .all(|it| cell_and_kind(it) != cell_and_kind(hit))
        };
        is_basic(&self.debug)
            || (cycle - gathering.last <= WIDE_WRITE_CYCLES
                && !self.awaited_accesses(gathering).is_empty()
                && self.is_about(gathering, hits)
                && hits.iter().all(is_new))
    }

    /// Takes in the step that has just ended, and gives the reason if a gathering that is complete
    /// stops the run. With `is_last`, the move goes no further. While any is `open`, this must see
    /// each step.
    pub(super) fn gather(
        &mut self,
        open: &mut Vec<Gathering>,
        is_last: bool,
        monitor: &mut dyn Monitor,
    ) -> Result<Option<Reason>> {
        if open.is_empty() && self.player.hits().next().is_none() {
            return Ok(None);
        }
        let (now, is_basic) = (self.system().cycles(), is_basic(&self.debug));
        let mut complete = Vec::new();
        let mut arrivals = self.breakpoints.arrivals(&self.player, &self.debug);
        let reached = self.breakpoints.reached(&self.player);
        // Another stop must not overtake one that is being gathered.
        let is_overtaken = |it: &Gathering| {
            let mut others = reached.iter().filter(|(number, _)| *number != it.number);
            others.any(|(_, hits)| !self.is_about(it, hits))
        };
        complete.extend(open.extract_if(.., |it| !is_basic && is_overtaken(it)));
        let is_cut_short = is_last || reached.iter().any(|&(it, _)| !self.gathers(it));
        for (number, hits) in reached.into_iter().filter(|it| self.gathers(it.0)) {
            let is_apart =
                |it: &mut Gathering| it.number == number && !self.continues(it, &hits, now);
            complete.extend(open.extract_if(.., is_apart));
            let index = open
                .iter()
                .position(|it| it.number == number)
                .unwrap_or_else(|| {
                    open.push(Gathering::new(number, Vec::new(), now));
                    open.len() - 1
                });
            open[index].add(hits, now);
            open[index].verdict = arrivals.extract_if(.., |it| it.number == number).next();
        }
        let is_over = is_cut_short || self.starts_statement(self.system().pc());
        // Those that are open are all about one value, or else they would have been overtaken.
        let is_done = |it: &Gathering| {
            now - it.last > WIDE_WRITE_CYCLES || self.awaited_accesses(it).is_empty()
        };
        complete.sort_by_key(|it| it.last);
        if is_over || (!is_basic && open.iter().all(is_done)) {
            open.sort_by_key(|it| (!is_basic && !it.writes(), it.last));
            complete.append(open);
        }
        let mut first = None;
        for mut gathering in complete {
            if let Some(arrival) = gathering.verdict.take()
                && self.is_in_scope(gathering.number, gathering.last, monitor)?
                && self.is_programs_doing(&gathering)?
                && self.breakpoints.count_hit(gathering.number, gathering.last)
            {
                first = first.or(Some((arrival, gathering)));
            }
        }
        let Some((arrival, gathering)) = first else {
            return Ok(None);
        };
        let reason = self.reason_for_gathering(arrival, &gathering)?;
        let has_ended = matches!(self.system().core().next, Next::Ended(_));
        if gathering.last < now && (!is_basic || has_ended) {
            self.go_to(Limits::cycles(gathering.last), &mut Unattended)?;
        }
        Ok(Some(reason))
    }

    pub(super) fn reason_for_gathering(
        &mut self,
        arrival: Arrival,
        gathering: &Gathering,
    ) -> Result<Reason> {
        self.note = arrival.trouble;
        let mut reason = self.describe(gathering)?;
        self.breakpoints.delete_if_once(arrival.number);
        if let Reason::Watchpoint { by, .. } = &mut reason
            && let Some((_, pc)) = self.basic_statement_of(gathering)?
        {
            **by = self.place_at(pc);
        }
        Ok(reason)
    }

    /// BASIC's runtime also clears variables at the start, and moves strings about.
    pub(super) fn is_programs_doing(&self, gathering: &Gathering) -> Result<bool> {
        if !is_basic(&self.debug) {
            return Ok(true);
        }
        let is_moved = matches!(
            self.describe(gathering)?,
            Reason::Watchpoint { change: Some((old, new)), .. } if old == new && new.starts_with('"')
        );
        Ok(!is_moved && self.basic_statement_of(gathering)?.is_some())
    }

    /// The cycle and the address at which the BASIC statement that made these accesses began.
    pub(super) fn basic_statement_of(
        &self,
        gathering: &Gathering,
    ) -> Result<Option<(u64, Address)>> {
        if !is_basic(&self.debug) {
            return Ok(None);
        }
        self.search(&mut Unattended, |search| {
            let (mut end, mut reach) = (gathering.first, REACH_CYCLES);
            while end > search.first_cycle() {
                let start = search.approach(end, reach)?;
                if let Some(&last) = self.statements_until(search, end)?.last() {
                    return Ok(Some(last));
                }
                (end, reach) = (start, reach.saturating_mul(4));
            }
            Ok(None)
        })
    }

    /// The moments before and after the accesses at which a BASIC variable makes sense. In between,
    /// the runtime may be moving its string.
    pub(super) fn basic_moments_around(&self, gathering: &Gathering) -> Result<Option<(u64, u64)>> {
        let Some((start, _)) = self.basic_statement_of(gathering)? else {
            return Ok(None);
        };
        self.search(&mut Unattended, |search| {
            search.go_to(gathering.last)?;
            while search.system().cycles() < search.last_cycle() {
                let now = search.system().cycles();
                let end = search.last_cycle().min(now + REACH_CYCLES);
                match self.statements_until(search, end)?.first() {
                    Some(&(next, _)) => return Ok(Some((start, next))),
                    None if search.system().cycles() == now => break,
                    None => {}
                }
            }
            Ok(Some((start, search.system().cycles())))
        })
    }

    /// Goes on to `end`, and lists the statements that begin before it.
    fn statements_until(&self, search: &mut Search, end: u64) -> Result<Vec<(u64, Address)>> {
        let mut starts = Vec::new();
        search.observe(end, |Step { before, .. }| {
            if self.starts_statement(before.pc) {
                starts.push((before.cycles, before.pc));
            }
        })?;
        Ok(starts)
    }

    /// The gathering that the step which ended at `cycle` is part of, as far as it is in the past.
    pub(super) fn gathering_at(&self, number: u32, cycle: u64) -> Result<Gathering> {
        let marks = &self.breakpoints.by_number()[&number].marks;
        let mut gathering = Gathering::new(number, Vec::new(), cycle);
        let earliest = match self.basic_statement_of(&gathering)? {
            Some((start, _)) => start,
            None => cycle.saturating_sub(REACH_CYCLES),
        };
        let end = self.system().cycles().min(cycle + REACH_CYCLES);
        self.search(&mut Unattended, |search| {
            search.go_to(earliest)?;
            let starts = self.statements_until(search, end)?;
            let mut steps = std::collections::BTreeMap::new();
            search.find_last((earliest, end), marks, |player: &Player| {
                steps.insert(player.system.cycles(), player.hits().collect::<Vec<_>>());
                None::<()>
            })?;
            for (at, hits) in steps {
                let is_parted = starts
                    .iter()
                    .any(|(it, _)| (gathering.last..at).contains(it));
                if !gathering.hits.is_empty() && !is_parted && self.continues(&gathering, &hits, at)
                {
                    gathering.add(hits, at);
                } else if at <= cycle {
                    gathering = Gathering::new(number, hits, at);
                } else {
                    break;
                }
            }
            Ok(gathering)
        })
    }
}
