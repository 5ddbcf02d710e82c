//! Who last wrote some cells.

use super::{Monitor, Session};
use crate::command::Range;
use crate::history::{Marks, Player, Probe};
use crate::reply::{Write, Writer};
use crate::{Reply, Result};
use sim_core::{StepKind, Watch};
use std::collections::BTreeMap;

/// Writes to the cells of one variable count as one if they are this close.
pub(super) const WIDE_WRITE_CYCLES: u64 = 32;

impl Session {
    pub(super) fn who(&self, range: &Range, monitor: &mut dyn Monitor) -> Result<Reply> {
        let (cells, now) = (self.cells_of(range)?, self.system().cycles());
        let edited = self
            .history
            .last_edit_of(|at| cells.iter().any(|it| it.contains(&at)), now);
        let marks = Marks {
            watches: cells.iter().map(|it| (it.clone(), Watch::Writes)).collect(),
            fields: self.field_of(range),
            ..Marks::default()
        };
        let memory = self.system().memory();
        let is_banked = |at| memory.window_at(at).is_some();
        let is_to_shown_bank = |then: &Player| {
            let banks = then.system.memory().banks();
            let hits = then.hits().filter(|&it| marks.see(it));
            let mut windows = hits.map(|it| memory.window_at(it.access.address));
            windows.any(|window| window.is_none_or(|it| banks[it] == memory.banks()[it]))
        };
        let written = self.search(monitor, |search| {
            if marks.fields.is_empty() && !cells.iter().cloned().flatten().any(is_banked) {
                return search.last_time(Probe::Write(cells.clone()), now);
            }
            let found = search.find_last((0, now), &marks, |it| is_to_shown_bank(it).then_some(()));
            Ok(found?.map(|(cycle, ())| cycle))
        })?;
        let write = match (written, edited) {
            (_, Some(cycle)) if edited >= written => Write::Debugger { cycle },
            (Some(end), _) => self.write_ending_at(end, &marks, monitor)?,
            (None, _) => Write::Nobody {
                since: self.history.start().cycles,
            },
        };
        Ok(Reply::Writer(Box::new(Writer {
            what: range.to_string(),
            write,
        })))
    }

    fn write_ending_at(&self, end: u64, marks: &Marks, monitor: &mut dyn Monitor) -> Result<Write> {
        let (kind, before) = self.search(monitor, |search| search.step_before(end))?;
        let stack = self.stack_at(before.cycles, monitor)?;
        self.search(monitor, |search| {
            let mut hits = BTreeMap::new();
            let start = search.approach(before.cycles, WIDE_WRITE_CYCLES)?;
            search.find_last((start, end), marks, |player| {
                hits.extend(player.hits().map(|hit| (hit.access.address, hit)));
                None::<()>
            })?;
            search.go_to(before.cycles)?;
            let (system, hits) = (search.system(), hits.into_values());
            Ok(Write::Program {
                cycle: before.cycles,
                accesses: hits
                    .map(|hit| self.access(hit, system, before.pc))
                    .collect(),
                instruction: (kind == StepKind::Instruction)
                    .then(|| self.instruction_in(system, before.pc)),
                frames: self.frames_of(system, &stack),
            })
        })
    }
}
