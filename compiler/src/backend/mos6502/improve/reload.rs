//! Loads a byte again in the branch that needs it, so that the test before can read it in place.
//!
//! In `if (a[i] > a[j]) swap`, the usual path then keeps nothing for the rare one.

use super::disturbs;
use super::motion::is_updated_by;
use crate::backend::mos6502::bytes::{
    Byte, Code, Compute, Flow, Kind, Mode, Operand, Operation, Var,
};
use crate::backend::mos6502::objects::Objects;
use crate::ir::{Block, Position};

/// How far back from a branch loads are looked for.
const WINDOW: usize = 12;

pub fn reload_in_branches(code: &mut Code, flow: &Flow, objects: &Objects) {
    let mut users = code.users(flow);
    for &block in flow.order() {
        let data = &code.blocks[block];
        let branches: Vec<_> = data
            .edges
            .iter()
            .map(|edge| edge.to)
            .filter(|&to| data.edges.len() == 2 && flow.has_one_predecessor(to))
            .collect();
        if branches.is_empty() {
            continue;
        }
        let count = data.operations.len();
        for index in (count.saturating_sub(WINDOW)..count).rev() {
            let operations = &code.blocks[block].operations;
            let (load, later) = (&operations[index], &operations[index + 1..]);
            let Some((var, source)) = repeatable_load(load) else {
                continue;
            };
            let mut readers = users[var.number()].clone();
            readers.retain(|&user| user != block);
            let is_spoiled = |other| disturbs(other, source, objects) || is_updated_by(load, other);
            if let Some(branch) = branch_for(&readers, &branches, code, flow)
                && !later.iter().any(is_spoiled)
            {
                users[var.number()].retain(|&user| user == block);
                reload(code, &mut users, (var, source), branch, readers);
            }
        }
    }
}

/// The variable that an operation loads, and from where, if it may be loaded twice.
fn repeatable_load(operation: &Operation) -> Option<(Var, Operand)> {
    let load = operation.as_compute().filter(|it| it.kind == Kind::Move)?;
    let (var, source) = (load.to?.as_var()?, load.left);
    let is_simple = matches!(source.mode(), Some(Mode::Direct(_) | Mode::Indexed(..)));
    (is_simple && !source.is_volatile()).then_some((var, source))
}

/// The branch that leads to all of a byte's readers, if it gains by loading that.
fn branch_for(readers: &[Block], branches: &[Block], code: &Code, flow: &Flow) -> Option<Block> {
    let leads_to = |to, user| flow.dominators.dominates(to, user) && is_near(flow, to, user);
    let serves = |&to: &Block| !readers.is_empty() && readers.iter().all(|&it| leads_to(to, it));
    let branch = branches.iter().copied().find(serves)?;
    // A second test of the same byte finds it still in its register.
    let data = &code.blocks[branch];
    let is_tested_again =
        data.operations.len() <= 1 && readers.contains(&branch) && data.edges.len() > 1;
    (!is_tested_again).then_some(branch)
}

/// Has `branch` start by loading a fresh variable, which `readers` take in place of `var`.
fn reload(
    code: &mut Code,
    users: &mut Vec<Vec<Block>>,
    (var, source): (Var, Operand),
    branch: Block,
    mut readers: Vec<Block>,
) {
    let fresh = code.new_var();
    users.resize(code.vars, Vec::new());
    users[fresh.number()].clone_from(&readers);
    readers.dedup();
    for reader in readers {
        code.blocks[reader].map_reads(|byte| match byte == Byte::Var(var) {
            true => Byte::Var(fresh),
            false => byte,
        });
    }
    source.for_each_address_byte(|byte| {
        if let Some(index) = byte.as_var() {
            users[index.number()].push(branch);
        }
    });
    let load = Operation::new(Compute::copy(fresh, source), Position::NONE);
    code.blocks[branch].operations.insert(0, load);
}

/// Whether a block is reached from another by branches alone, so that the load can follow it there.
fn is_near(flow: &Flow, from: Block, to: Block) -> bool {
    let path = std::iter::successors(Some(to), |&block| {
        flow.dominators
            .parent(block)
            .filter(|_| flow.has_one_predecessor(block))
    });
    path.take(8).any(|block| block == from)
}
