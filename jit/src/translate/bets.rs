//! Betting that a value stays within bounds.
//!
//! One guard on a pointer saves masking, checking and charging for each small offset from it. A
//! later bet on the same value tightens the earlier guard instead of adding one. A bet that keeps
//! being lost is not made again.

use super::Translator;
use super::memory::NARROW;
use crate::condition::{Condition, Relation};
use crate::graph::{Node, Value};
use crate::ir::{Cause, Otherwise, Statement};
use crate::range::{Range, signed};
use crate::recording::{Bet, Visit};
use crate::rewrite::is_low_mask;
use sim_core::Op;

/// A bet may rule out this many of a value's possibilities.
const SMALL_OFFSET: i64 = 32;
/// With fewer cells than this below a device, the data is elsewhere.
const LEAST_ROOM: i64 = 0x1000;

/// A guard that a bet has placed on the current path.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    value: Value,
    is_upper: bool,
    block: usize,
    statement: usize,
}

impl Translator<'_> {
    /// For an address of the form `((x + small) & mask) + constant`.
    pub(super) fn bet_on_no_wrap(&mut self, visit: Visit, address: Value) {
        let (wrapped, _) = self.graph.split_offset(address);
        if let Some((sum, mask)) = self.graph.with_constant(wrapped, Op::And)
            && let (base, offset) = self.graph.split_offset(sum)
            && is_low_mask(mask)
            && offset.abs() <= SMALL_OFFSET
            && self.graph.range(base).is_within(Range::up_to(mask))
        {
            self.bet_on_sum(visit, base, offset, mask.into());
        }
    }

    /// For an address that could be nearly anywhere. Data mostly lies below the devices.
    pub(super) fn bet_on_plain_read(&mut self, visit: Visit, address: Value) {
        let range = self.graph.range(address);
        if range.len() > NARROW
            && let Some(limit) = self.habits.first_slow_read(range)
            && limit - range.low >= LEAST_ROOM
            && let Some(bet) = self.habits.bet_on_pointers()
        {
            self.bet_on_largest_term(visit, bet, address, limit - 1);
        }
    }

    /// That `value` is `most` or less. The guard goes on the term that it mostly comes from, which
    /// other addresses share.
    fn bet_on_largest_term(&mut self, visit: Visit, bet: Bet, value: Value, most: i64) {
        let range = self.graph.range(value);
        if let Some(Node::Compute(op, left, right)) = self.graph.node(value) {
            let mut terms = [left, right].map(|term| (term, self.graph.range(term)));
            terms.sort_by_key(|(_, range)| range.len());
            let [(_, small), (term, large)] = terms;
            let slack = if bet == Bet::FarBelow { NARROW } else { 1 };
            let most_of_term = match (op, right) {
                (Op::Add, _) if small.len() <= slack => Some(most - small.high),
                (Op::Shl, Value::Constant(count @ ..32)) => Some(most >> count),
                (Op::And, Value::Constant(_)) => {
                    Some(most).filter(|_| large.is_within(Range::new(0, range.high + NARROW)))
                }
                _ => None,
            };
            if let Some(most) = most_of_term {
                self.bet_on_largest_term(visit, bet, term, most);
                let known = Range::of(op, self.graph.range(left), self.graph.range(right));
                return self.graph.narrow(value, known);
            }
        }
        // Upper bounds are unsigned, so one below 0 would pass for tight and let everything by.
        self.bet(visit, bet, value, Range::new(0, most));
    }

    /// For a test that `x + constant` lies in memory.
    pub(super) fn bet_on_address_check(&mut self, visit: Visit, test: Value) {
        let cells = self.memory.shape().cells;
        if let Some((address, limit)) = self.graph.with_constant(test, Op::Below)
            && limit == cells
        {
            let (base, offset) = self.graph.split_offset(address);
            self.bet_on_sum(visit, base, offset, i64::from(cells) - 1);
        }
    }

    /// For a cycle that is taken only by the few highest values of something.
    pub(super) fn bet_on_no_extra_cycle(&mut self, visit: Visit, is_taken: Condition) {
        let Condition {
            relation,
            left,
            right,
            holds,
        } = is_taken;
        let range = self.graph.range(left);
        if let (Relation::Less, false, Value::Constant(limit)) = (relation, holds, right)
            && range.is_natural()
            && range.high - signed(limit) < SMALL_OFFSET
        {
            self.bet(
                visit,
                Bet::NoExtraCycle,
                left,
                Range::new(0, signed(limit) - 1),
            );
        }
    }

    /// That both `base` and `base + offset` lie between 0 and `most`.
    fn bet_on_sum(&mut self, visit: Visit, base: Value, offset: i64, most: i64) {
        self.bet(
            visit,
            Bet::NoWrap,
            base,
            Range::new((-offset).max(0), most - offset.max(0)),
        );
    }

    fn bet(&mut self, visit: Visit, bet: Bet, value: Value, bounds: Range) {
        let is_hopeless = bounds.len() <= 0 || !bounds.overlaps(self.graph.range(value));
        if is_hopeless || self.recording[visit].lost_bets.contains(&bet) {
            return;
        }
        for (is_upper, limit) in [(true, bounds.high + 1), (false, bounds.low)] {
            let limit = Value::Constant(limit as u32);
            let condition = match is_upper {
                true => Condition::new(Relation::Below, value, limit),
                false => !Condition::new(Relation::Less, value, limit),
            };
            if self.graph.decide(condition).is_none() {
                self.place_bound((visit, bet), is_upper, condition);
            }
        }
    }

    fn place_bound(&mut self, bettor: (Visit, Bet), is_upper: bool, condition: Condition) {
        let value = condition.left;
        let mut bounds = self.path.bounds.iter();
        if let Some(bound) = bounds.find(|bound| bound.value == value && bound.is_upper == is_upper)
            && let Statement::Require(old, Otherwise::Exit(exit)) =
                &mut self.blocks[bound.block].statements[bound.statement]
            && let Cause::LostBets(bettors) = &mut self.exits[*exit].cause
        {
            // Another branch may have tightened it further already.
            let limit = |condition: Condition| self.graph.range(condition.right).low;
            if (limit(condition) < limit(*old)) == is_upper {
                *old = condition;
            }
            bettors.push(bettor);
            return self.graph.assume(condition);
        }
        let block = self.path.block;
        let statement = self.blocks[block].statements.len();
        self.path.bounds.push(Bound {
            value,
            is_upper,
            block,
            statement,
        });
        let exit = self.exit(Cause::LostBets(vec![bettor]));
        self.require(condition, Otherwise::Exit(exit));
    }
}
