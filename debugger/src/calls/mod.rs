//! Calls and returns: following them forwards, and finding the ones that led to a moment.

mod stack_frame;
mod statements;
mod tracker;
mod unwind;

pub(crate) use statements::Statements;
pub(crate) use tracker::Passage;
pub use tracker::{Call, CallTracker, Transfer};
pub(crate) use unwind::{Stack, innermost_call};
