//! The end of a compiled program on a 6502 board, which has no port to report to.
//!
//! The program stops with `SEI` and a jump to itself, with a signature after it. A real board stays there. The
//! simulator finds the signature and ends the run, with the result in A and X or a fault in Y.

use sim_core::{Address, Caller, Context, Fault, Hook, Stop, System};
use std::sync::Arc;

const SEI: u8 = 0x78;
const JUMP: u8 = 0x4C;
const PC: usize = 0;
/// The one fault that only a board's start-up code reports.
const STRAY_BREAK: u32 = 4;
/// The last byte is a version.
const SIGNATURE: &[u8] = b"halted\x01";

struct Halt {
    registers: [usize; 3],
}

pub(crate) fn install(system: &mut System) {
    let [Some(a), Some(x), Some(y)] = ["A", "X", "Y"].map(|name| system.register_index(name))
    else {
        return;
    };
    let is_halt = |(cells, at): &(&[u32], Address)| {
        let [low, high, ..] = (at + 1).to_le_bytes();
        let expected = [SEI, JUMP, low, high]
            .into_iter()
            .chain(SIGNATURE.iter().copied());
        expected.map(u32::from).eq(cells.iter().copied())
    };
    let mut places = system
        .memory()
        .cells()
        .windows(4 + SIGNATURE.len())
        .zip(0..);
    if let Some((_, at)) = places.find(is_halt) {
        let registers = [a, x, y];
        system.hook(at..=at, Arc::new(Halt { registers }));
        targets::catch_stray_breaks(system);
    }
}

impl Hook for Halt {
    fn call(&self, caller: &mut dyn Caller, context: &mut Context) {
        let [a, x, y] = self.registers.map(|index| caller.register(index));
        // It rests at the jump, where a debugger's calls can return without meeting this hook.
        caller.set_register(PC, caller.register(PC) + 1);
        let result = i16::from_le_bytes([a as u8, x as u8]);
        let fault = Fault::from_runtime_code(y).or((y == STRAY_BREAK).then_some(Fault::NoHandler));
        context.stop(fault.map_or(Stop::Exit(result.into()), Stop::Fault));
    }
}
