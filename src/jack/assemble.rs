//! `jackas`

use super::flags::{CPU_HELP, Flags, Word};
use super::{STANDARD_INPUT, print, read_standard_input};
use crate::host::HostArguments;
use crate::runner::Runner;
use crate::{messages, status};
use anyhow::{Result, bail, ensure};
use assembler::{Assembly, Options, Source, Target};
use debugger::Report;
use formats::HexAddressing;
use sim_core::{Address, Limits, System};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const HELP: &str = "\
Usage: jackas [options] [infile.asm]

Assembles Jackal assembly, from standard input or infile.asm, into Intel Hex on standard output.

  -sim       run it instead, and print its memory (DUMP), its result (R0) and its counts (TIME)
  -limit N   stop a run after N instructions
  -words     let the hex file's addresses count words, as FPGA tools do, not bytes
  -help, -version

A .cpu line, which jackcc writes, makes these needless.
";

const EXAMPLES: &str = "\
Examples:
  jackas program.asm > program.hex
  jackcc < program.c | jackas -sim
";

const WORDS_IN_A_ROW: Address = 8;

pub(super) fn help() -> String {
    format!("{HELP}{CPU_HELP}\n{EXAMPLES}")
}

pub fn jackas(mut flags: Flags) -> Result<u8> {
    let (mut simulates, mut limit, mut addressing) = (false, u64::MAX, HexAddressing::Bytes);
    let mut input: Option<PathBuf> = None;
    while let Some(word) = flags.next()? {
        match word {
            Word::Flag(flag) => match flag.as_str() {
                "sim" => simulates = true,
                "limit" => limit = flags.number(&flag)?,
                "words" => addressing = HexAddressing::Words,
                "help" | "h" => return print(&help()),
                "version" => return print(concat!("jackas ", env!("CARGO_PKG_VERSION"), "\n")),
                _ => bail!("-{flag} is not an option\n  help: `jackas -help` lists them"),
            },
            Word::File(path) => {
                ensure!(input.replace(path).is_none(), "only one file can be named")
            }
        }
    }
    let (name, text) = match &input {
        Some(path) => (path.clone(), formats::read_file(path)?),
        None => (STANDARD_INPUT.into(), read_standard_input()?),
    };
    let (variant, _) = flags.cpu()?;
    let flags_decide = flags.describe_cpu || !names_its_cpu(&text);
    let options = Options {
        target: flags_decide.then(|| variant.to_string()),
        ..Options::default()
    };
    let assembly = match assembler::assemble(&[Source::new(name, text)], &options) {
        Ok(assembly) => assembly,
        Err(errors) => {
            messages::say(errors);
            return Ok(status::TROUBLE);
        }
    };
    if !assembly.warnings.0.is_empty() {
        messages::say(&assembly.warnings);
    }
    ensure!(
        !assembly.image.segments().is_empty(),
        "the input has no code or data"
    );
    let target = assembly.image.target.as_deref().unwrap_or_default();
    let Ok(target @ Target::Jackal(_)) = target.parse() else {
        bail!("this is assembly for the {target}\n  help: `retrosim build` takes it");
    };
    match simulates {
        true => simulate(&assembly, target, limit),
        false => print(&formats::write_hex(
            &assembly.image,
            target.cpu().memory(),
            addressing,
        )),
    }
}

fn names_its_cpu(text: &[u8]) -> bool {
    let text = files::text(text).to_ascii_lowercase();
    text.lines()
        .any(|line| line.trim_start().starts_with(".cpu"))
}

fn simulate(assembly: &Assembly, target: Target, instructions: u64) -> Result<u8> {
    let mut system = targets::boot(target.cpu(), &assembly.image)?;
    let mut runner = Runner::new(Path::new("jackas"), &HostArguments::default())?;
    let limits = Limits {
        cycles: u64::MAX,
        instructions,
    };
    let ending = runner.run(&mut system, limits, |system, slice, host| {
        system.run(slice, host)
    })?;
    let report = Report::new(&system, &assembly.debug, ending, &used_rows(&system));
    let fresh_line = if runner.host.is_in_line() { "\n" } else { "" };
    print(&format!("{fresh_line}{report}"))?;
    if let Some(message) = report.message {
        messages::say(format_args!("error: {message}"));
    }
    Ok(status::of_ending(ending))
}

/// The rows of memory in which a cell was loaded or written.
fn used_rows(system: &System) -> Vec<RangeInclusive<Address>> {
    let memory = system.memory();
    let starts = (0..memory.shape().cells).step_by(WORDS_IN_A_ROW as usize);
    let rows = starts.map(|start| start..=start + WORDS_IN_A_ROW - 1);
    let is_used = |address| address != jackal::CONSOLE && !memory.is_blank(address);
    rows.filter(|row| row.clone().any(is_used)).collect()
}
