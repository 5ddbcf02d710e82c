//! `retrosim sim65`

use crate::host::HostArguments;
use crate::program::ProgramArguments;
use crate::runner::{Ending, Runner};
use crate::{messages, notation, status};
use anyhow::{Context, Result};
use debugger::Report;
use formats::Format;
use sim_core::Limits;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, version, args_override_self = true)]
pub struct Arguments {
    /// Print the cycles at the end
    #[arg(short, long)]
    cycles: bool,

    /// Give up after this many cycles; 0 never does
    #[arg(short = 'x', value_name = "N", default_value_t = 0, value_parser = notation::number::<u64>)]
    max_cycles: u64,

    /// Accepted for sim65's sake; it changes nothing
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,

    /// Let the program use the files under this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    allow_dir: Vec<PathBuf>,

    /// What cl65 built for sim6502 or sim65c02, and its arguments
    #[arg(value_name = "FILE", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const AFTER_HELP: &str = "\
Exit status: the program's own; 125 if nothing ran; 126 at the limit, or if it faulted or got stuck.

Examples:
  retrosim sim65 -c -x 1000000 tests/ring
  retrosim sim65 --allow-dir . wordcount -l notes.txt";

pub fn main(arguments: &Arguments) -> Result<u8> {
    let (file, rest) = arguments.command.split_first().context("name a file")?;
    let image = ProgramArguments {
        files: vec![file.into()],
        format: Some(Format::Sim65),
        ..ProgramArguments::default()
    };
    let host = HostArguments {
        allow_dir: arguments.allow_dir.clone(),
        arguments: rest.to_vec(),
    };
    let program = image.load()?;
    let (mut system, mut runner) = (program.boot()?, Runner::new(image.name(), &host)?);
    runner.shows_progress = false;
    let limits = match arguments.max_cycles {
        0 => Limits::NONE,
        cycles => Limits::cycles(cycles),
    };
    let ending = runner.run(&mut system, limits, |system, slice, host| {
        system.run(slice, host)
    })?;

    let trouble = match ending {
        Ending::Exit => {
            if arguments.cycles {
                messages::print(format!("{} cycles\n", system.cycles()))?;
            }
            return Ok(system.result() as u8);
        }
        Ending::Interrupted => return Ok(status::INTERRUPTED),
        _ => Report::new(&system, &program.debug, ending, &[]).message,
    };
    let at_limit = || format!("the program still runs after {} cycles", system.cycles());
    messages::say(format_args!("error: {}", trouble.unwrap_or_else(at_limit)));
    Ok(status::FAULT)
}
