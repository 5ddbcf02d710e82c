//! What a session is made from: a program, and settings.

use super::call;
use crate::check::Checker;
use crate::history::Auditor;
use sim_core::{BufferHost, DebugInfo, Host, Limits, System};
use std::path::PathBuf;

/// A program at its first instruction.
pub struct Program {
    pub(super) debug: DebugInfo,
    pub(super) systems: [System; 2],
    pub(super) kept: Option<Vec<String>>,
    pub(super) auditor: Option<Auditor>,
    pub(super) board: String,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) build: Option<Box<dyn Build>>,
}

/// A program that was made from sources. Other options, or a later compiler, make another of them,
/// so a snapshot has to bring its own.
pub trait Build {
    fn sources(&self) -> Vec<&str>;
    fn pack(&self) -> Result<Vec<u8>, String>;
    /// Takes what another build of the same sources has packed.
    fn unpack(&self, packed: Vec<u8>) -> Result<Program, String>;
}

impl Program {
    /// `boot` is called more than once, and must give the same machine each time.
    pub fn new<E>(debug: DebugInfo, boot: impl Fn() -> Result<System, E>) -> Result<Self, E> {
        let systems = [boot()?, boot()?];
        let kept = call::looks_optimised(&debug).then(Vec::new);
        Ok(Self {
            debug,
            systems,
            kept,
            auditor: None,
            board: String::new(),
            inputs: Vec::new(),
            build: None,
        })
    }

    /// Gives a text that tells its board from any other, whose snapshots it then refuses.
    pub fn on_board(self, board: String) -> Self {
        Self { board, ..self }
    }

    /// Names the files that it came from, which no command may write over.
    pub fn read_from(self, inputs: Vec<PathBuf>) -> Self {
        Self { inputs, ..self }
    }

    pub fn built(self, build: Box<dyn Build>) -> Self {
        Self {
            build: Some(build),
            ..self
        }
    }

    /// Puts it under the memory checker, which needs one more machine like the others.
    pub fn checked(self, system: System, checker: Checker) -> Self {
        Self {
            auditor: Some(Auditor::new(system, checker)),
            ..self
        }
    }

    /// Says that it was optimised, so that `call` is safe only for the functions that were `kept`.
    pub fn optimised(self, kept: Vec<String>) -> Self {
        Self {
            kept: Some(kept),
            ..self
        }
    }
}

/// Builds and loads the program again, with any warnings, or says why it cannot.
pub type Rebuild = Box<dyn FnMut() -> Result<(Program, Option<String>), String>>;

pub struct Settings {
    /// The most memory that the history's snapshots take.
    pub history_bytes: usize,
    /// No move goes past these.
    pub limits: Limits,
    /// Serves the program's files, clock and arguments. Its output goes to the console.
    pub host: Box<dyn Host>,
    /// Whether `host` gives the input that commands have not. If not, the
    /// [`Monitor`](super::Monitor) is asked.
    pub reads_host_input: bool,
    /// In hertz, for moves with no set end to keep to.
    pub clock: Option<u64>,
    pub rebuild: Option<Rebuild>,
    /// The files that its commands come from, which none may write over.
    pub scripts: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            history_bytes: 256_000_000,
            limits: Limits::NONE,
            host: Box::new(BufferHost::default()),
            reads_host_input: false,
            clock: None,
            rebuild: None,
            scripts: Vec::new(),
        }
    }
}
