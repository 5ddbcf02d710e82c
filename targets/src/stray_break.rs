//! A `BRK` in a program that has another way to end. It is a wild jump into zeros, or a failed test.

use cpu6502::registers::index::{P, PC, S};
use sim_core::{Address, Caller, Context, Fault, Hook, System};
use std::sync::Arc;

const VECTOR: [Address; 2] = [0xFFFE, 0xFFFF];
/// Where the vector of such a program leads, unless it has a handler.
pub const NO_HANDLER: Address = 0xFFFF;
const STACK_PAGE: Address = 0x100;
const BREAK_FLAG: u32 = 0x10;

/// For a loaded program that has an exit of its own, and perhaps no vector.
pub fn catch_stray_breaks(system: &mut System) {
    if VECTOR.iter().all(|&at| system.memory().is_blank(at)) {
        VECTOR.iter().for_each(|&at| system.poke(at, 0xFF));
    }
    catch(system);
}

/// For one that says so by its vector.
pub(crate) fn catch(system: &mut System) {
    system.hook(NO_HANDLER..=NO_HANDLER, Arc::new(NoHandler));
}

struct NoHandler;

impl Hook for NoHandler {
    /// Takes the `BRK` back, so that the fault is shown there.
    fn call(&self, caller: &mut dyn Caller, context: &mut Context) {
        let stack = caller.register(S);
        let [status, low, high] =
            [1, 2, 3].map(|depth| caller.read(STACK_PAGE + (stack + depth) % 0x100));
        let site = (high << 8 | low).wrapping_sub(2) & 0xFFFF;
        if status & BREAK_FLAG == 0 || caller.read(site) != 0 {
            return context.stop(Fault::NoProgram.into());
        }
        caller.set_register(PC, site);
        caller.set_register(S, stack + 3);
        caller.set_register(P, status & !BREAK_FLAG);
        context.stop(Fault::NoHandler.into());
    }
}
