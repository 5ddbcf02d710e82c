//! Reads and writes: guarding them, and remembering what cells hold.
//!
//! Every store goes to memory at once, but its value is also kept for later reads. That needs to
//! know which accesses may meet. Those with a narrow range of addresses (variables, the stack,
//! tables) are told apart by range. A store through a pointer could go anywhere, so its guard also
//! checks for [`mark::UNALIASED`], which is put on the narrow ranges that must survive it.

use super::{Detour, Translator};
use crate::assumptions::marks_in;
use crate::graph::{Node, Value};
use crate::ir::{Cause, Place, Statement};
use crate::range::Range;
use crate::recording::Visit;
use sim_core::{Access, Address, Op, mark};

/// The most addresses in a narrow range.
pub(super) const NARROW: i64 = 256;
/// Older values are forgotten, as they would only be spilled.
const MOST_REMEMBERED: usize = 48;

impl Translator<'_> {
    pub(super) fn read(
        &mut self,
        visit: Visit,
        address: Value,
        access: Access,
    ) -> Result<Value, Detour> {
        self.bet_on_plain_read(visit, address);
        let place = self.place(visit, address);
        self.guard_read(
            place,
            if access == Access::Data {
                mark::SLOW_READ
            } else {
                mark::DEVICE
            },
        )?;
        if let (Access::Opcode | Access::Operand, None) = (access, place.index)
            && let Some(constant) = self.code_at(place.offset as Address)
        {
            return Ok(constant);
        }

        // This instruction's stores have not happened yet.
        for index in (0..self.held.len()).rev() {
            match self.held[index] {
                Statement::Store { value, to } if to == place => return Ok(value),
                Statement::Store { to, .. } => self.require_apart(to, place)?,
                _ => {}
            }
        }
        if let Some(&(_, value)) = self.path.cells.iter().find(|(at, _)| *at == place) {
            return Ok(self.graph.refresh(value));
        }
        let value = self
            .graph
            .add(Node::Loaded, Range::up_to(self.memory.shape().cell_mask()));
        self.emit(Statement::Load { value, from: place });
        self.remember(place, Value::Node(value));
        Ok(Value::Node(value))
    }

    pub(super) fn dummy_read(&mut self, visit: Visit, address: Value) -> Result<(), Detour> {
        self.bet_on_plain_read(visit, address);
        let wrapped = self.wrap_to_memory(address);
        if self.habits.read_marks(self.graph.range(wrapped)) & mark::DEVICE == 0 {
            return Ok(());
        }
        let place = self.place(visit, address);
        self.guard_read(place, mark::DEVICE)
    }

    /// Compiled code runs only while the pipeline holds what memory does.
    pub(super) fn read_pipeline(&mut self, visit: Visit, stage: usize) -> Result<Value, Detour> {
        let address = Value::Constant(self.recording[visit].pc + stage as Address);
        self.read(visit, address, Access::Operand)
    }

    /// A restored snapshot can make a cell blank again. Unless the instruction is compiled in,
    /// whether its 0 is a program is for the interpreter to tell.
    pub(super) fn require_program(&mut self, visit: Visit) -> Result<(), Detour> {
        if self.code_at(self.recording[visit].pc).is_some() {
            return Ok(());
        }
        self.unsettled += 1;
        let first_cell = self.read_pipeline(visit, 0)?;
        let is_zero = self.graph.is_zero(first_cell);
        self.require_or_interpret(!is_zero)
    }

    pub(super) fn write(
        &mut self,
        visit: Visit,
        address: Value,
        value: Value,
    ) -> Result<(), Detour> {
        let to = self.place(visit, address);
        for stage in 1..=self.pipeline.len() as Address {
            // A store to a cell that has been fetched would leave the pipeline stale.
            let fetched = (self.recording[visit].pc + stage) & (self.memory.shape().cells - 1);
            if self.code_at(fetched).is_none() {
                self.require_apart(
                    to,
                    Place {
                        index: None,
                        offset: fetched as i32,
                    },
                )?;
            }
        }
        let value = self
            .graph
            .compute_with(Op::And, value, self.memory.shape().cell_mask());
        self.guard_write(to, value)?;
        self.held
            .retain(|held| !matches!(held, Statement::Store { to: earlier, .. } if *earlier == to));
        self.held.push(Statement::Store { value, to });
        Ok(())
    }

    pub(super) fn commit_store(&mut self, value: Value, to: Place) {
        self.emit(Statement::Store { value, to });
        let mut cells = std::mem::take(&mut self.path.cells);
        cells.retain(|&(at, _)| {
            self.are_apart(at, to) || self.keep_apart(at, to) || self.keep_apart(to, at)
        });
        self.path.cells = cells;
        self.remember(to, value);
    }

    fn remember(&mut self, place: Place, value: Value) {
        if self.path.cells.len() == MOST_REMEMBERED {
            self.path.cells.remove(0);
        }
        self.path.cells.push((place, value));
    }

    /// A cell of code as a constant, unless the program keeps changing it.
    fn code_at(&mut self, address: Address) -> Option<Value> {
        self.assumptions.note_bank(address, self.memory);
        if self.habits.is_volatile(address) || self.memory.is_blank(address) {
            return None;
        }
        let value = self.memory.get(address);
        self.assumptions.code.push((address, value));
        Some(Value::Constant(value))
    }

    fn place(&mut self, visit: Visit, address: Value) -> Place {
        let mut address = self.graph.refresh(address);
        if self.graph.known(address).is_none() {
            self.bet_on_no_wrap(visit, address);
            address = self.graph.refresh(address);
        }
        let address = self.wrap_to_memory(address);
        if let Some(address) = self.graph.known(address) {
            return Place {
                index: None,
                offset: address as i32,
            };
        }
        if let (index @ Value::Node(_), offset) = self.graph.split_offset(address)
            && self.graph.range(index).is_natural()
            && offset.abs() <= self.memory.shape().cells.into()
        {
            return Place {
                index: index.id(),
                offset: offset as i32,
            };
        }
        Place {
            index: address.id(),
            offset: 0,
        }
    }

    fn addresses(&self, place: Place) -> Range {
        let index = place.index.map_or(Range::exactly(0), |index| {
            self.graph.range(Value::Node(index))
        });
        let memory = Range::up_to(self.memory.shape().cells - 1);
        memory.meet(index.shifted(place.offset.into()).unwrap_or(memory))
    }

    fn guard_read(&mut self, place: Place, mask: u8) -> Result<(), Detour> {
        match self.habits.read_marks(self.addresses(place)) & mask {
            0 => {}
            _ if place.index.is_none() => return Err(Detour::Exit(Cause::Interpret)),
            met => self.require_unmarked(place, met),
        }
        Ok(())
    }

    fn guard_write(&mut self, place: Place, value: Value) -> Result<(), Detour> {
        let range = self.addresses(place);
        if range.len() > NARROW {
            self.require_unmarked(place, mark::SLOW_WRITE | mark::UNALIASED);
            return Ok(());
        }
        // A cell that is not 0 is not blank, whatever its mark says.
        let may_be_zero = self.graph.range(value).overlaps(Range::exactly(0));
        let mask = if may_be_zero {
            mark::SLOW_WRITE
        } else {
            mark::SLOW_WRITE & !mark::BLANK
        };
        // Another bank has other marks.
        let is_banked = |at| self.memory.window_at(at as Address).is_some();
        if !self.memory.banks().is_empty() && range.indices().any(is_banked) {
            self.require_unmarked(place, mark::SLOW_WRITE);
            return Ok(());
        }
        match (marks_in(self.memory, range) & mask, place.index) {
            (0, _) => self.assumptions.unmarked.push((range, mask)),
            (mark::BLANK, _) | (_, Some(_)) => self.require_unmarked(place, mark::SLOW_WRITE),
            (met, None) => {
                if met & mark::CODE != 0 {
                    self.patched.push(place.offset as Address);
                }
                let trap = (place.offset as Address, mark::WRITE_TRAP);
                if self.memory.is_marked(trap.0, trap.1) {
                    self.assumptions.stops.push(trap);
                }
                return Err(Detour::Exit(Cause::Interpret));
            }
        }
        Ok(())
    }

    fn require_unmarked(&mut self, place: Place, mask: u8) {
        if !self.is_checked(place, mask) {
            let exit = self.exit(Cause::Marked(place));
            self.emit(Statement::RequireUnmarked { place, mask, exit });
            self.path.checked.push((place, mask));
        }
    }

    fn is_checked(&self, place: Place, mask: u8) -> bool {
        self.path
            .checked
            .iter()
            .any(|&(at, checked)| at == place && checked & mask == mask)
    }

    fn are_apart(&self, a: Place, b: Place) -> bool {
        match a.index == b.index {
            true => a.offset != b.offset,
            false => !self.addresses(a).overlaps(self.addresses(b)),
        }
    }

    /// Makes sure, if it can, that `pointer` never reaches `narrow`.
    fn keep_apart(&mut self, narrow: Place, pointer: Place) -> bool {
        let range = self.addresses(narrow);
        let can = narrow != pointer
            && range.len() <= NARROW
            && self.is_checked(pointer, mark::UNALIASED)
            && !self.is_checked(narrow, mark::UNALIASED)
            && !self.habits.is_aliased(range);
        if can
            && !self
                .assumptions
                .unaliased
                .iter()
                .rev()
                .take(16)
                .any(|&it| it == range)
        {
            self.assumptions.unaliased.push(range);
        }
        can
    }

    fn require_apart(&mut self, a: Place, b: Place) -> Result<(), Detour> {
        if self.are_apart(a, b) {
            return Ok(());
        }
        let [a, b] = [a, b].map(|Place { index, offset }| match index {
            Some(index) => self
                .graph
                .compute_with(Op::Add, Value::Node(index), offset as u32),
            None => Value::Constant(offset as u32),
        });
        let differ = !self.graph.equals(a, b);
        self.require_or_interpret(differ)
    }
}
