//! `jackcc` and `jackas`: Jackal's two original commands, as filters with their original flags.

mod assemble;
mod compile;
mod flags;

pub use assemble::jackas;
pub use compile::jackcc;

use self::flags::Flags;
use crate::{messages, status};
use anyhow::{Context, Result};
use std::io;
use std::process::ExitCode;

const STANDARD_INPUT: &str = "<stdin>";

/// Each command's name, and what its `-help` prints.
pub(crate) fn helps() -> [(&'static str, String); 2] {
    [("jackcc", compile::help()), ("jackas", assemble::help())]
}

pub fn main(command: fn(Flags) -> Result<u8>) -> ExitCode {
    messages::outlive_size_limit();
    let status = command(Flags::of_this_process());
    status
        .unwrap_or_else(|error| messages::failure(&error))
        .into()
}

fn print(text: &str) -> Result<u8> {
    messages::print(text)?;
    Ok(status::SUCCESS)
}

fn read_standard_input() -> Result<Vec<u8>> {
    files::read_all(io::stdin()).context("cannot read standard input")
}
