//! Tests of a byte's top or bottom bit. If the byte is about to be shifted that way, as in a CRC or
//! a bit stream, the shift comes first and the branch tests its carry.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{feeds_exit, units};
use crate::backend::mos6502::bytes::{
    Byte, CarryOut, Code, Compute, Exit, Flow, Kind, Operand, Operation, Test, Var,
};
use crate::ir::Block;

/// Says whether it changed anything.
pub fn simplify_bit_tests(code: &mut Code, flow: &Flow) -> bool {
    let mut masks = FxHashMap::default();
    for compute in flow
        .order()
        .iter()
        .flat_map(|&block| &code.blocks[block].operations)
        .filter_map(Operation::as_compute)
    {
        if let (Kind::And, Some(to), Some(var), Some(mask @ (1 | 0x80))) = (
            compute.kind,
            compute.result(),
            compute.left.as_var(),
            compute.right.as_constant(),
        ) {
            masks.insert(to, (var, mask));
        }
    }
    let (mut users, mut homes) = (code.users(flow), code.homes(flow));
    let mut changed = false;
    for &block in flow.order() {
        let data = &mut code.blocks[block];
        let (var, kind, set_first) = match data.exit {
            Exit::Branch(Test::Negative(Operand::Byte(Byte::Var(var)))) => {
                (var, Kind::ShiftLeft, true)
            }
            Exit::Branch(Test::Equal(left, Operand::ZERO)) => {
                match left.as_var().and_then(|masked| masks.get(&masked)) {
                    Some(&(var, 1)) => (var, Kind::ShiftRight, false),
                    Some(&(var, _)) => (var, Kind::ShiftLeft, false),
                    None => continue,
                }
            }
            _ => continue,
        };
        let shifted = Shifts {
            flow,
            block,
            var,
            kind,
        }
        .take_first(code, &mut users, &mut homes);
        if shifted || (kind == Kind::ShiftLeft && !set_first) {
            let data = &mut code.blocks[block];
            data.exit = Exit::Branch(if shifted {
                Test::Carry
            } else {
                Test::Negative(var.into())
            });
            users[var.number()].push(block);
            if !set_first {
                data.edges.reverse();
            }
            changed = true;
        }
    }
    changed
}

/// The operations of a block that shift one value.
type Chain = (Block, Range<usize>);

/// The shifts that push out the bit of `var` which `block` tests.
struct Shifts<'a> {
    flow: &'a Flow,
    block: Block,
    var: Var,
    kind: Kind,
}

impl Shifts<'_> {
    /// Does them once at the end of the block, if they are all alike and all that still needs `var`.
    fn take_first(&self, code: &mut Code, users: &mut [Vec<Block>], homes: &mut [Block]) -> bool {
        let chains = self.chains(code, users);
        let Some(chains) = chains.filter(|it| self.can_be_one(it, code, homes)) else {
            return false;
        };
        self.merge(&chains, code, users, homes);
        true
    }

    /// Where they are, unless something else needs `var` after the test.
    fn chains(&self, code: &Code, users: &[Vec<Block>]) -> Option<Vec<Chain>> {
        let mut found = Vec::new();
        let mut later: Vec<_> = users[self.var.number()]
            .iter()
            .copied()
            .filter(|&user| self.flow.dominators.dominates(self.block, user))
            .collect();
        later.sort_unstable();
        later.dedup();
        for user in later {
            let data = &code.blocks[user];
            let chain = units(&data.operations)
                .into_iter()
                .find(|unit| self.matches(&data.operations[unit.clone()]));
            let mut reads = 0;
            data.for_each_read(|byte| reads += usize::from(byte == Byte::Var(self.var)));
            let is_movable =
                |chain: &Range<usize>| user != self.block || !is_read_after(code, user, chain);
            match chain.filter(is_movable) {
                _ if user != self.block
                    && (reads > 1
                        || self.flow.loops.innermost(user)
                            != self.flow.loops.innermost(self.block)) =>
                {
                    return None;
                }
                Some(chain) => found.push((user, chain)),
                None if user != self.block && reads > 0 => return None,
                None => {}
            }
        }
        Some(found)
    }

    /// Whether there are some, and all take the same inputs, which the block has by its end.
    fn can_be_one(&self, chains: &[Chain], code: &Code, homes: &[Block]) -> bool {
        let inputs = |(user, chain): &Chain| {
            code.blocks[*user].operations[chain.clone()]
                .iter()
                .filter_map(Operation::as_compute)
                .map(|shift| (shift.left, shift.carry_in))
                .collect::<Vec<_>>()
        };
        let is_ready = |operand: Operand| {
            operand.as_var().is_none_or(|var| {
                self.flow
                    .dominators
                    .dominates(homes[var.number()], self.block)
            })
        };
        chains.first().map(inputs).is_some_and(|model| {
            model.iter().all(|input| is_ready(input.0))
                && chains.iter().all(|other| inputs(other) == model)
        })
    }

    /// The first chain moves, and the others become copies of its results.
    fn merge(
        &self,
        chains: &[Chain],
        code: &mut Code,
        users: &mut [Vec<Block>],
        homes: &mut [Block],
    ) {
        let (home, first) = chains[0].clone();
        let mut model: Vec<_> = code.blocks[home].operations.drain(first).collect();
        for (user, chain) in &chains[1..] {
            let shifts = code.blocks[*user].operations[chain.clone()]
                .iter_mut()
                .filter_map(Operation::as_compute_mut);
            for (shift, result) in shifts.zip(model.iter().flat_map(Operation::results)) {
                *shift = Compute {
                    to: shift.to,
                    ..Compute::new(Kind::Move, result, Byte::ZERO)
                };
                users[result.number()].push(*user);
            }
        }
        model
            .iter()
            .flat_map(Operation::results)
            .for_each(|var| homes[var.number()] = self.block);
        model
            .last_mut()
            .and_then(Operation::as_compute_mut)
            .into_iter()
            .for_each(|last| last.carry_out = CarryOut::Chained);
        code.blocks[self.block].operations.extend(model);
    }

    fn matches(&self, unit: &[Operation]) -> bool {
        let is_shift = |operation: &Operation| {
            operation
                .as_compute()
                .is_some_and(|shift| shift.kind == self.kind && shift.result().is_some())
        };
        unit.iter().all(is_shift)
            && !feeds_exit(unit)
            && unit
                .last()
                .is_some_and(|last| last.reads(Byte::Var(self.var)))
    }
}

fn is_read_after(code: &Code, block: Block, chain: &Range<usize>) -> bool {
    let operations = &code.blocks[block].operations;
    let mut results = operations[chain.clone()]
        .iter()
        .flat_map(Operation::results);
    results.any(|var| {
        operations[chain.end..]
            .iter()
            .any(|operation| operation.reads(Byte::Var(var)))
    })
}
