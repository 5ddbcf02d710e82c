//! A debugging session that runs forwards and backwards, on any CPU.
//!
//! A prompt, a key, a script or an editor builds a [`Command`]; a [`Session`] executes it and gives
//! a [`Reply`], which shows as text or JSON. Panes read the session's [`view`]s.
//!
//! ```
//! use debugger::{Program, Session, Settings};
//! use sim_core::{DebugInfo, Image};
//!
//! // INC $10; INC $10; BRK
//! let image = Image::at(0x200, [0xE6_u8, 0x10, 0xE6, 0x10, 0x00]);
//! let cpu = targets::cpu("6502")?;
//! let program = Program::new(DebugInfo::default(), || targets::boot(cpu.clone(), &image))?;
//! let mut session = Session::new(program, Settings::default());
//! for line in ["continue", "watch $10", "reverse-continue"] {
//!     session.run(line)?;
//! }
//! assert_eq!((session.system().pc(), session.peek(0x10)), (0x202, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod breakpoints;
mod calls;
pub mod check;
pub mod command;
mod error;
mod expression;
mod history;
mod lookout;
mod pacer;
pub mod profile;
mod range_index;
pub mod reply;
mod report;
mod session;
pub mod view;

pub use calls::{Call, CallTracker, Transfer};
pub use command::Command;
pub use error::{Error, Result};
pub use expression::{Expression, is_basic};
pub use lookout::{Lookout, VainPoll, only_polls};
pub use pacer::Pacer;
pub use reply::Reply;
pub use report::{Dump, Ending, Report, display, hex_cells};
pub use session::sweep;
pub use session::{
    Activity, Build, Heat, Monitor, Origin, Program, Rebuild, Session, Settings, SourceText,
    Unattended,
};
