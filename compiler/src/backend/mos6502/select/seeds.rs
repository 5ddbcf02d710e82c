//! Guesses at what a loop or a function would like to start with, for the search to try.

use rustc_hash::FxHashMap;

use super::state::State;
use crate::analysis::LoopData;
use crate::backend::mos6502::bytes::{
    Byte, Code, Compute, Flow, Kind, Mode, Operand, Operation, Var,
};
use crate::backend::mos6502::convention::{InRegisters, Register};

/// What a loop gains, in cycles, by holding a byte in X or in Y, and whether it changes that byte.
#[derive(Clone, Copy, Default)]
struct Interest {
    in_x: f32,
    in_y: f32,
    changes: bool,
}

pub fn for_loop(code: &Code, flow: &Flow, data: &LoopData, live: &[Var]) -> Vec<State> {
    let interests = interests(code, flow, data, live);
    let best = |gain: fn(&Interest) -> f32, but: Option<Byte>| {
        let candidates = interests
            .iter()
            .filter(|(byte, interest)| Some(**byte) != but && gain(interest) > 0.0);
        candidates
            .max_by(|a, b| gain(a.1).total_cmp(&gain(b.1)))
            .map(|(&byte, _)| byte)
    };
    let (x, y) = (
        best(|interest| interest.in_x, None),
        best(|interest| interest.in_y, None),
    );
    let (x_after_y, y_after_x) = (
        best(|interest| interest.in_x, y),
        best(|interest| interest.in_y, x),
    );
    let a = first_in_accumulator(code, data, live);
    let mut layouts = vec![
        [None, x_after_y, y],
        [None, x, y_after_x],
        [None, x, None],
        [None, None, y],
    ];
    if let Some(a) = a.filter(|a| interests.get(a).is_some_and(|interest| interest.changes)) {
        let counter = best(|interest| interest.in_x, Some(a));
        layouts.push([Some(a), counter, None]);
        layouts.push([Some(a), None, best(|interest| interest.in_y, Some(a))]);
    }
    let state = |layout: [Option<Byte>; 3]| {
        let mut state = State::default();
        for (register, byte) in Register::ALL.into_iter().zip(layout) {
            state.set(
                register,
                byte,
                byte.is_some_and(|byte| interests[&byte].changes),
            );
        }
        state
    };
    layouts.into_iter().map(state).collect()
}

fn interests(code: &Code, flow: &Flow, data: &LoopData, live: &[Var]) -> FxHashMap<Byte, Interest> {
    let mut interests: FxHashMap<Byte, Interest> = FxHashMap::default();
    for &block in &data.blocks {
        let mut note = |byte: Option<Byte>, in_x: f32, in_y: f32| {
            if let Some(byte) =
                byte.filter(|byte| byte.as_var().is_none_or(|var| live.contains(&var)))
            {
                let interest = interests.entry(byte).or_default();
                interest.in_x += in_x * flow.frequency[block];
                interest.in_y += in_y * flow.frequency[block];
            }
        };

        let computes = code.blocks[block]
            .operations
            .iter()
            .filter_map(Operation::as_compute);
        for operand in code.blocks[block].operands() {
            match operand.mode() {
                Some(Mode::Indexed(_, index)) => note(Some(index), 3.0, 3.0),
                Some(Mode::Indirect { index, .. }) => note(Some(index), 0.0, 3.0),
                _ => note(operand.as_var().map(Byte::Var), 0.5, 0.5),
            }
        }
        let is_step = |compute: &&Compute| {
            matches!(compute.kind, Kind::Add | Kind::Subtract)
                && compute.right.as_constant().is_some()
                && !compute.takes_carry()
        };
        computes
            .filter(is_step)
            .for_each(|step| note(step.left.as_var().map(Byte::Var), 3.0, 3.0));
        for var in code.blocks[block]
            .operations
            .iter()
            .flat_map(Operation::results)
        {
            interests
                .entry(Byte::Var(var))
                .and_modify(|interest| interest.changes = true);
        }
    }
    interests
}

/// The live cell that the loop's first arithmetic works on.
fn first_in_accumulator(code: &Code, data: &LoopData, live: &[Var]) -> Option<Byte> {
    let header = &code.blocks[data.header];
    let computes = header.operations.iter().filter_map(Operation::as_compute);

    let mut operands = computes
        .flat_map(|compute| [compute.left, compute.right])
        .chain(header.exit.operands());
    operands
        .find_map(Operand::as_var)
        .filter(|var| live.contains(var))
        .map(Byte::Var)
}

/// The ways in which a function might take its first parameters in registers.
pub fn for_parameters(cells: &[Var]) -> Vec<InRegisters> {
    let [p, q, r] = [0, 1, 2].map(|number| cells.get(number).copied());
    let last = cells.last().copied().filter(|&last| Some(last) != p);
    let mut layouts = vec![[None; 3]];
    for layout in [
        [p, q, r],
        [p, q, None],
        [q, p, None],
        [p, None, q],
        [None, p, q],
        [p, None, None],
        [last, None, p],
        [last, None, None],
    ] {
        if !layouts.contains(&layout) {
            layouts.push(layout);
        }
    }
    layouts
}
