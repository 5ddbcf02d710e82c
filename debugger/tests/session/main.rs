//! Sessions on small programs, driven by command lines.

mod calls;
mod harness;
mod language;
mod source;
mod stopping;
mod time_travel;
