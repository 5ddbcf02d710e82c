//! What the rows of a trace hold.

use crate::Selection;
use serde::{Deserialize, Serialize};
use sim_core::{Architecture, Role};

/// An `.rtrace` file stores this as JSON, so the names here are part of that format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// As `--target` spells it, if the trace says.
    pub target: Option<String>,
    pub has_pc: bool,
    pub has_cells: bool,
    pub has_text: bool,
    pub has_cycles: bool,
    /// Whether indices count from the program's start, and not from the trace's.
    pub counts_from_start: bool,
    pub bus: BusDetail,
    pub registers: Vec<Register>,
    pub address_digits: u8,
    pub cell_digits: u8,
    /// What chose the rows, if not all were kept. Each row has passed every one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Selection>,
    /// Whether its numbers might be hex, and were read as decimal.
    #[serde(skip)]
    pub is_radix_guessed: bool,
    /// What the file holds besides, which is never compared.
    #[serde(skip)]
    pub extras: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BusDetail {
    #[default]
    Absent,
    /// An idle cycle looks like a read.
    WithoutIdle,
    Whole,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    /// No value is wider. It is 32 where a log does not say.
    pub bits: u8,
    /// The fewest hex digits to show.
    pub digits: u8,
    /// A letter for each bit from the highest down; `-` is no flag, and is never compared.
    pub flags: Option<String>,
    /// Whether a log gives negative values, whose high bits mean nothing.
    pub is_signed: bool,
    /// Whether programs cannot read it.
    pub is_internal: bool,
}

impl Layout {
    /// That of a run on `cpu`.
    pub fn of(cpu: &dyn Architecture, has_bus: bool) -> Self {
        let registers = cpu.registers()[1..].iter().map(|it| Register {
            name: it.name.to_owned(),
            bits: it.bits as u8,
            digits: it.bits.div_ceil(4) as u8,
            flags: it.flags.map(str::to_owned),
            is_signed: false,
            is_internal: it.role == Role::Internal,
        });
        Self {
            target: Some(cpu.name()),
            has_pc: true,
            has_cells: true,
            has_text: false,
            has_cycles: true,
            counts_from_start: true,
            bus: if has_bus {
                BusDetail::Whole
            } else {
                BusDetail::Absent
            },
            registers: registers.collect(),
            address_digits: cpu.memory().address_digits() as u8,
            cell_digits: cpu.memory().cell_digits() as u8,
            ..Self::default()
        }
    }

    /// That of the rows which `selection` keeps.
    pub fn filtered(mut self, selection: &Selection) -> Self {
        // The last rows of a trace end where it does.
        let filter = Selection {
            last: None,
            ..selection.clone()
        };
        self.filters
            .extend((filter != Selection::ALL).then_some(filter));
        self
    }

    /// Takes from `cpu` how things are shown, which text does not always tell.
    pub fn show_as(&mut self, cpu: &dyn Architecture) {
        let own = Self::of(cpu, false);
        (self.address_digits, self.cell_digits) = (own.address_digits, own.cell_digits);
        for register in &mut self.registers {
            if let Some(known) = own.registers.iter().find(|it| it.name == register.name) {
                (register.digits, register.is_internal) = (known.digits, known.is_internal);
            }
        }
    }

    pub fn has_bus(&self) -> bool {
        self.bus != BusDetail::Absent
    }

    /// Whether each row is one bus cycle, of no known instruction.
    pub fn is_per_cycle(&self) -> bool {
        self.has_bus() && !self.has_pc
    }

    pub(crate) fn register_index(&self, name: &str) -> Option<usize> {
        self.registers.iter().position(|it| it.name == name)
    }

    /// Whether it is within what rows and displays can hold.
    pub(crate) fn is_sound(&self) -> bool {
        let is_word = |text: &str| text.len() <= 32 && text.bytes().all(|it| it.is_ascii_graphic());
        let is_sound = |it: &Register| {
            let has_words = is_word(&it.name) && it.flags.as_deref().is_none_or(is_word);
            (1..=32).contains(&it.bits) && it.digits <= 8 && has_words
        };
        self.registers.len() <= crate::MOST_REGISTERS
            && self.registers.iter().all(is_sound)
            && self.address_digits.max(self.cell_digits) <= 8
    }
}

impl Register {
    /// Makes the others no flags, so that they are not compared.
    pub(crate) fn keep_flags(&mut self, is_kept: impl Fn(char) -> bool) {
        self.flags = self
            .flags
            .take()
            .map(|it| it.replace(|letter| !is_kept(letter), "-"));
    }

    /// Each flag's letter and bit.
    pub(crate) fn flag_bits(&self) -> impl Iterator<Item = (char, u32)> {
        let letters = self.flags.as_deref().unwrap_or_default();
        let bits = (0..letters.len()).rev().map(|place| 1 << place);
        letters
            .chars()
            .zip(bits)
            .filter(|&(letter, _)| letter != '-')
    }

    pub(crate) fn width_mask(&self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// The bits that mean something.
    pub(crate) fn mask(&self) -> u32 {
        match self.flags {
            Some(_) => self.flag_bits().map(|(_, bit)| bit).sum(),
            None => u32::MAX,
        }
    }
}
