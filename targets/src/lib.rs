//! From a target's name and an image to a machine that is ready to run.
//!
//! ```
//! use sim_core::{BufferHost, Image, Limits, Stop};
//!
//! // LDA #42; BRK
//! let image = Image::at(0x200, [0xA9_u8, 42, 0x00]);
//! let mut system = targets::boot(targets::cpu("6502")?, &image)?;
//! let stop = system.run(Limits::NONE, &mut BufferHost::default());
//! assert_eq!((stop, system.cycles()), (Stop::Exit(42), 2 + 7));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/library.md` goes on to devices of your own, and to going back in time.

mod boot;
mod convention;
mod engine;
mod ports;
mod registry;
mod sim65;
mod stray_break;

pub use boot::{BootError, boot, expects_ports};
pub use convention::{Argument, CannotCall, Convention, stack_spiller};
pub use engine::{EngineChoice, NoJit, fastest_engine};
pub use registry::{BadTarget, cpu, names, register};
pub use stray_break::{NO_HANDLER, catch_stray_breaks};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct ManualExample;
