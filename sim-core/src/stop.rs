//! Why a run ends or pauses.

use crate::Address;

/// Why [`System::run`](crate::System::run) returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program ended itself with this result. The instruction that ended it counts.
    Exit(i32),
    /// The next instruction has a breakpoint.
    Breakpoint,
    /// The last instruction made the accesses in [`watch_hits`](crate::System::watch_hits).
    Watchpoint,
    /// A cycle or instruction limit was reached.
    Limit,
    /// The next instruction would repeat for ever. It does not count.
    Stuck,
    /// The next instruction cannot execute and does not count, or a device reported a failure.
    Fault(Fault),
    /// The [`Observer`](crate::Observer) asked to stop.
    Observer,
    /// The last instruction wanted input that the host does not have yet, and saw the end of
    /// input instead. To go on properly, return to a state before it.
    AwaitingInput,
    /// The program does nothing but look for input, which has ended.
    InputEnded,
    /// Nobody reads the program's output any more.
    OutputClosed,
}

/// What a program did wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("illegal instruction")]
    IllegalInstruction,
    #[error("the instruction jams the CPU")]
    Jam,
    #[error("no program here: the cell was never loaded or written")]
    NoProgram,
    #[error("a break instruction, with no handler to go to")]
    NoHandler,
    #[error("${0:X} is outside memory")]
    OutsideMemory(Address),
    #[error("a call to something that is not a function")]
    NotAFunction,
    #[error("unknown host call")]
    UnknownHostCall,
    #[error("division by zero")]
    DivisionByZero,
    #[error("stack overflow")]
    StackOverflow,
    #[error("the program aborted")]
    Abort,
    #[error("the memory checker found an error")]
    Finding,
}

impl Fault {
    /// The fault that a compiled program's runtime reports with `code`, on any target.
    pub fn from_runtime_code(code: u32) -> Option<Fault> {
        let faults = [
            Fault::Abort,
            Fault::StackOverflow,
            Fault::DivisionByZero,
            Fault::NotAFunction,
        ];
        faults.get(code as usize).copied()
    }
}

impl From<Fault> for Stop {
    #[inline(always)]
    fn from(fault: Fault) -> Self {
        Stop::Fault(fault)
    }
}
