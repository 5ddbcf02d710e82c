//! Turns `x ^ (c ? k : 0)` and its kin into `c ? x ^ k : x`, which does nothing on one path.

use crate::backend::mos6502::bytes::{
    Byte, CarryOut, Code, Compute, Edge, Exit, Flow, Kind, Operation, Var,
};
use crate::ir::Block;

/// An operation on a block's only parameter, which one of its two edges gives as zero.
struct Choice {
    block: Block,
    parameter: Var,
    /// The operation's place in the block.
    index: usize,
    compute: Compute,
    /// Its other operand.
    other: Var,
    /// Each with the block that it leaves, and its number there.
    edges: Vec<(Block, usize, Edge)>,
}

/// Says whether it changed anything.
pub fn apply_choices_early(code: &mut Code, flow: &Flow) -> bool {
    let (uses, homes) = (code.use_counts(flow), code.homes(flow));
    let mut changed = false;
    for &block in flow.order() {
        let is_ready = |var: Var| {
            homes
                .get(var.number())
                .is_some_and(|&home| home != block && flow.dominators.dominates(home, block))
        };
        if let Some(choice) = Choice::find(code, flow, block)
            && uses[choice.parameter.number()] == 1
            && is_ready(choice.other)
        {
            choice.apply_on_edges(code);
            changed = true;
        }
    }
    changed
}

impl Choice {
    fn find(code: &Code, flow: &Flow, block: Block) -> Option<Self> {
        let (from, data) = (flow.cfg.predecessors(block), &code.blocks[block]);
        let (&[_, _], &[parameter]) = (from, &data.parameters[..]) else {
            return None;
        };
        let mut operations = data.operations.iter();
        let index = operations.position(|operation| operation.reads(Byte::Var(parameter)))?;
        let &compute = data.operations[index]
            .as_compute()
            .filter(|compute| !compute.is_in_chain() && compute.result().is_some())?;
        let other = match compute.left == parameter.into() {
            true => compute.right,
            false => compute.left,
        };
        let edges: Vec<_> = from
            .iter()
            .flat_map(|&from| {
                (0..)
                    .zip(&code.blocks[from].edges)
                    .map(move |(number, edge)| (from, number, edge.clone()))
            })
            .filter(|edge| edge.2.to == block)
            .collect();
        let pays = matches!(compute.kind, Kind::Xor | Kind::Or | Kind::Add)
            && compute.carry_in == Compute::new(compute.kind, other, other).carry_in
            && edges.len() == 2
            && edges.iter().any(|edge| edge.2.arguments == [Byte::ZERO])
            && from.iter().all(|&from| !flow.is_back_edge(from, block));
        pays.then_some(Self {
            block,
            parameter,
            index,
            compute,
            other: other.as_var()?,
            edges,
        })
    }

    /// The parameter becomes the operation's result.
    fn apply_on_edges(self, code: &mut Code) {
        let operation = &mut code.blocks[self.block].operations[self.index];
        let position = operation.position;
        let copy = Compute {
            to: self.compute.to,
            ..Compute::new(Kind::Move, self.parameter, Byte::ZERO)
        };
        *operation = Operation::new(copy, position);
        for (from, number, edge) in self.edges {
            let early = Compute {
                left: self.other.into(),
                right: edge.arguments[0].into(),
                carry_out: CarryOut::Unused,
                ..self.compute
            };
            code.blocks[from].edges[number] = match edge.arguments[0] {
                Byte::ZERO => Edge {
                    arguments: vec![Byte::Var(self.other)],
                    ..edge
                },
                _ => {
                    let early = Operation::new(early, position);
                    Edge::to(compute_on_edge(code, from, early, self.block)).weighted(edge.weight)
                }
            };
        }
        code.successors.insert(self.parameter, None);
    }
}

/// A new block that passes an operation's result to `to`.
fn compute_on_edge(code: &mut Code, from: Block, mut operation: Operation, to: Block) -> Block {
    let (result, between) = (
        code.new_var(),
        code.new_block(operation.position, code.blocks[from].rank),
    );
    operation
        .as_compute_mut()
        .into_iter()
        .for_each(|compute| *compute = compute.giving(result));
    let data = &mut code.blocks[between];
    (data.operations, data.exit) = (vec![operation], Exit::Jump);
    data.edges = vec![Edge {
        arguments: vec![Byte::Var(result)],
        ..Edge::to(to)
    }];
    between
}
