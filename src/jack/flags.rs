//! Flags that are words after one dash and take effect in order, which clap does not offer.

use crate::notation;
use anyhow::{Context, Result};
use jackal::Variant;
use std::ffi::OsString;
use std::iter::Skip;
use std::path::PathBuf;

pub const CPU_HELP: &str = "\
The CPU:
  -r N       it has N general registers, 4 to 16 (default 12)
  -mul       it has MUL
  -jreg      it has JR
  -zero N    register N is wired to 0
  -one N     register N is wired to 1
";

pub struct Flags {
    words: Skip<std::env::ArgsOs>,
    /// The CPU as far as the flags have described it.
    cpu: Variant,
    pub(super) describe_cpu: bool,
}

pub enum Word {
    /// Without its dash.
    Flag(String),
    File(PathBuf),
}

impl Flags {
    pub(super) fn of_this_process() -> Self {
        Self {
            words: std::env::args_os().skip(1),
            cpu: Variant::default(),
            describe_cpu: false,
        }
    }

    /// The next word that is not about the CPU.
    pub(super) fn next(&mut self) -> Result<Option<Word>> {
        while let Some(word) = self.words.next() {
            let Some(flag) = word.to_str().and_then(|word| word.strip_prefix('-')) else {
                return Ok(Some(Word::File(word.into())));
            };
            match flag.strip_prefix('-').unwrap_or(flag) {
                "mul" => self.cpu.multiply = true,
                "jreg" => self.cpu.jump_register = true,
                "r" => self.cpu.registers = self.number("r")?,
                "zero" => self.cpu.zero = Some(self.number("zero")?),
                "one" => self.cpu.one = Some(self.number("one")?),
                other => return Ok(Some(Word::Flag(other.into()))),
            }
            self.describe_cpu = true;
        }
        Ok(None)
    }

    pub(super) fn value(&mut self, flag: &str) -> Result<OsString> {
        self.words
            .next()
            .with_context(|| format!("-{flag} needs a value after it"))
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self, flag: &str) -> Result<T> {
        let word = self.value(flag)?;
        let word = word.to_string_lossy();
        let number = notation::number(word.trim_start_matches(['r', 'R']));
        number.with_context(|| format!("-{flag}"))
    }

    /// The CPU, and how many of its registers are for general use. A wired register may be one of
    /// those, or lie beyond them.
    pub(super) fn cpu(&self) -> Result<(Variant, u8)> {
        let general = self.cpu.registers;
        let unwired = Variant {
            zero: None,
            one: None,
            ..self.cpu
        };
        unwired.checked()?;
        let last_wired = self.cpu.zero.max(self.cpu.one).unwrap_or(0);
        let registers = general.max(last_wired.saturating_add(1));
        let registers = registers.min(*Variant::REGISTER_COUNTS.end());
        Ok((
            Variant {
                registers,
                ..self.cpu
            }
            .checked()?,
            general,
        ))
    }
}
