//! Breakpoints and watchpoints, from setting one to the reason that it gives for a stop.

use super::gathering::Gathering;
use super::{Monitor, Session, Unattended};
use crate::breakpoints::{Arrival, Breakpoint, Subject, Tally};
use crate::command::{Location, Radix, Range, Trigger};
use crate::expression::Scope;
use crate::history::{Hit, Marks};
use crate::view::{self, Access, BreakpointKind, Reason};
use crate::{Expression, Reply, Result};
use rustc_hash::FxHashMap;
use sim_core::{Address, System, Watch};
use std::rc::Rc;

impl Session {
    pub fn breakpoints(&self) -> Vec<view::Breakpoint> {
        let numbers = self.breakpoints.by_number().keys();
        numbers.map(|&number| self.breakpoint(number)).collect()
    }

    fn breakpoint(&self, number: u32) -> view::Breakpoint {
        let Breakpoint {
            subject,
            trigger,
            marks,
            tally,
            is_enabled,
            ..
        } = &self.breakpoints.by_number()[&number];
        let (kind, what) = match subject {
            Subject::Code(location) => (BreakpointKind::Break, location.to_string()),
            Subject::Data { range, watch, .. } => {
                let kind = match watch {
                    Watch::Writes => BreakpointKind::Watch,
                    Watch::Reads => BreakpointKind::Rwatch,
                    Watch::Both => BreakpointKind::Awatch,
                };
                (kind, range.to_string())
            }
        };
        let ranges = marks.watches.iter().map(|(range, _)| range);
        view::Breakpoint {
            number,
            kind,
            what,
            places: marks
                .breakpoints
                .iter()
                .map(|&it| self.place_at(it))
                .collect(),
            ranges: ranges
                .map(|it| (self.address(*it.start()), self.address(*it.end())))
                .collect(),
            condition: trigger.condition.as_ref().map(Expression::to_string),
            from_hit: trigger.from_hit.max(1),
            hits: tally.hits,
            once: trigger.once,
            sees_dummies: !marks.dummy_watches.is_empty(),
            is_enabled: *is_enabled,
        }
    }

    pub(super) fn add_breakpoint(
        &mut self,
        location: Option<&Location>,
        trigger: &Trigger,
    ) -> Result<Reply> {
        let here = format!("{}", self.place().address)
            .parse()
            .map(Location::At)?;
        self.add(
            Subject::Code(location.cloned().unwrap_or(here)),
            trigger,
            None,
        )
    }

    pub(super) fn add_watchpoint(
        &mut self,
        range: &Range,
        watch: Watch,
        sees_dummies: bool,
        trigger: &Trigger,
        monitor: &mut dyn Monitor,
    ) -> Result<Reply> {
        let mut owner = None;
        if self.is_local(range) {
            self.survey_stack(monitor)?;
            owner = self.entering_call().ok().map(|(_, call)| call);
        }
        self.add(
            Subject::Data {
                range: range.clone(),
                watch,
                sees_dummies,
            },
            trigger,
            owner,
        )
    }

    fn add(
        &mut self,
        subject: Subject,
        trigger: &Trigger,
        owner: Option<crate::Call>,
    ) -> Result<Reply> {
        let marks = self.marks_for(&subject)?;
        if let Some(condition) = &trigger.condition {
            let pc = marks
                .breakpoints
                .first()
                .copied()
                .unwrap_or(self.scope().pc);
            Scope {
                pc,
                ..Scope::new(self.system(), &self.debug)
            }
            .check_names(condition)?;
        }
        let trigger = trigger.clone();
        let number = self.breakpoints.add(Breakpoint {
            wide_values: self.wide_values_of(&subject),
            subject,
            trigger,
            marks,
            owner,
            ended_by: u64::MAX,
            tally: Tally::default(),
            is_enabled: true,
        });
        Ok(Reply::Breakpoints {
            breakpoints: vec![self.breakpoint(number)],
        })
    }

    /// Empty unless a whole variable is watched, and not mere cells.
    pub(super) fn wide_values_of(&self, subject: &Subject) -> FxHashMap<Address, Rc<[Address]>> {
        let mut by_cell = FxHashMap::default();
        if let Subject::Data {
            range: Range::Whole(whole),
            sees_dummies: false,
            ..
        } = subject
            && let Ok(operand) = self.scope().evaluate(&whole.root)
        {
            for cells in self
                .scope()
                .wide_values(&operand)
                .into_iter()
                .map(Rc::<[_]>::from)
            {
                by_cell.extend(cells.iter().map(|&at| (at, cells.clone())));
            }
        }
        by_cell
    }

    pub(super) fn marks_for(&self, subject: &Subject) -> Result<Marks> {
        let mut marks = Marks::default();
        match subject {
            Subject::Code(location) => marks.breakpoints = self.addresses_of(location)?,
            Subject::Data {
                range,
                watch,
                sees_dummies,
            } => {
                marks.watches = self
                    .cells_of(range)?
                    .into_iter()
                    .map(|it| (it, *watch))
                    .collect();
                marks.fields = self.field_of(range);
                if *sees_dummies {
                    marks.dummy_watches = marks.watches.clone();
                }
            }
        }
        Ok(marks)
    }

    /// If the range is a bit-field, its bits in each of its cells.
    pub(super) fn field_of(&self, range: &Range) -> Vec<(Address, u32)> {
        let (scope, Range::Whole(whole)) = (self.scope(), range) else {
            return Vec::new();
        };
        scope
            .evaluate(&whole.root)
            .map_or(Vec::new(), |it| scope.bits_of_field(&it))
    }

    /// Counts the hits of the step that has just ended, and gives the reason if one stops the run.
    pub(super) fn triggered(&mut self, monitor: &mut dyn Monitor) -> Result<Option<Reason>> {
        let mut first = None;
        for arrival in self.breakpoints.arrivals(&self.player, &self.debug) {
            if !self.gathers(arrival.number)
                && self.is_in_scope(arrival.number, self.system().cycles(), monitor)?
                && self
                    .breakpoints
                    .count_hit(arrival.number, self.system().cycles())
            {
                first = first.or(Some(arrival));
            }
        }
        first.map(|arrival| self.reason_for(arrival)).transpose()
    }

    /// Whether the call that a watched local lives in is open at `cycle`.
    pub(super) fn is_in_scope(
        &mut self,
        number: u32,
        cycle: u64,
        monitor: &mut dyn Monitor,
    ) -> Result<bool> {
        let breakpoint = &self.breakpoints.by_number()[&number];
        let Some(owner) = breakpoint.owner else {
            return Ok(true);
        };
        if !breakpoint.may_be_in_scope(cycle) {
            return Ok(false);
        }
        let is_open = self.stack_at(cycle, monitor)?.contains(&owner);
        if !is_open {
            self.breakpoints.end_scope(number, cycle);
        }
        Ok(is_open)
    }

    /// For an arrival at the present moment.
    pub(super) fn reason_for(
        &mut self,
        Arrival {
            number,
            hits,
            trouble,
        }: Arrival,
    ) -> Result<Reason> {
        self.note = trouble;
        self.breakpoints.delete_if_once(number);
        match hits.is_empty() {
            true => Ok(Reason::Breakpoint { number }),
            false => self.describe(&Gathering::new(number, hits, self.system().cycles())),
        }
    }

    pub(super) fn describe(&self, gathering: &Gathering) -> Result<Reason> {
        let (number, hits) = (gathering.number, &gathering.hits);
        let moments = match self.gathers(number) {
            true => self.basic_moments_around(gathering)?,
            false => None,
        };
        self.search(&mut Unattended, |search| {
            let (_, before) = search.step_before(gathering.first)?;
            let (start, end) = moments.unwrap_or((before.cycles, gathering.last));
            search.go_to(end)?;
            let written = hits.iter().find(|it| it.access.new.is_some());
            let show = |system: &System| {
                let scope = Scope {
                    pc: before.pc,
                    ..Scope::new(system, &self.debug)
                };
                let (name, operand) = scope.variable_at(written?.access.address)?;
                Some(scope.value(name, &operand, Radix::Natural).text)
            };
            let new = show(search.system());
            search.go_to(start)?;
            let access = |&hit| self.access(hit, search.system(), before.pc);
            Ok(Reason::Watchpoint {
                number,
                accesses: hits.iter().map(access).collect(),
                by: Box::new(self.place_at(before.pc)),
                change: show(search.system()).zip(new),
            })
        })
    }

    /// An access by the instruction at `pc`.
    pub(super) fn access(
        &self,
        Hit { access, is_dummy }: Hit,
        system: &System,
        pc: Address,
    ) -> Access {
        let scope = Scope {
            pc,
            ..Scope::new(system, &self.debug)
        };
        let variable = scope.variable_at(access.address).map(|(name, _)| name);
        Access {
            cycle: access.cycle,
            address: self.address(access.address),
            name: variable.or_else(|| self.name_of(access.address)),
            old: self.cell(access.old),
            new: access.new.map(|it| self.cell(it)),
            is_dummy,
        }
    }
}
