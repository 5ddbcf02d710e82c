//! Everything that a user can choose about a build.

use std::path::PathBuf;

use crate::Define;
use crate::Target;

/// What the code is tuned for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// `-O0`: every variable stays in memory and every statement in its place.
    Debug,
    /// `-O2`
    #[default]
    Speed,
    /// `-Os`
    Size,
}

/// The optimisations that can be switched one by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimisation {
    VariablesToRegisters,
    ConstantsInRegisters,
    Inlining,
    ConstantFolding,
    CommonSubexpressions,
    StrengthReduction,
    DeadCode,
    Peephole,
}

impl Optimisation {
    pub const ALL: [Self; 8] = [
        Self::VariablesToRegisters,
        Self::ConstantsInRegisters,
        Self::Inlining,
        Self::ConstantFolding,
        Self::CommonSubexpressions,
        Self::StrengthReduction,
        Self::DeadCode,
        Self::Peephole,
    ];

    /// Its flag in `jackcc`, without the dash.
    pub fn flag(self) -> &'static str {
        match self {
            Self::VariablesToRegisters => "v2r",
            Self::ConstantsInRegisters => "cr",
            Self::Inlining => "inline",
            Self::ConstantFolding => "cf",
            Self::CommonSubexpressions => "csee",
            Self::StrengthReduction => "ris",
            Self::DeadCode => "dce",
            Self::Peephole => "peep",
        }
    }
}

/// A set of [`Optimisation`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimisations(u8);

impl Optimisations {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    pub fn has(self, optimisation: Optimisation) -> bool {
        self.0 >> optimisation as u8 & 1 != 0
    }

    #[must_use]
    pub fn with(self, optimisation: Optimisation) -> Self {
        Self(self.0 | 1 << optimisation as u8)
    }

    #[must_use]
    pub fn without(self, optimisation: Optimisation) -> Self {
        Self(self.0 & !(1 << optimisation as u8))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Standard,
    /// `>>` is logical, `void` is `int`, and `int *p = {1, 2, 3}` makes an array.
    Jack,
}

/// How a Jackal function returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReturnStyle {
    /// By `JR` if the variant has it, else by a compare chain.
    #[default]
    Automatic,
    CompareChain,
    SelfModifying,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JackalOptions {
    pub returns: ReturnStyle,
    /// `-sasm`: write no pseudo-instructions.
    pub base_instructions_only: bool,
    /// `-recurse`: give stack frames to all functions, not only to those that need them.
    pub stack_frames: bool,
    /// How many registers are for general use, if not all that lie below the wired ones are.
    pub general_registers: Option<u8>,
}

/// The u-code instruction set to keep to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UcodeVersion {
    /// As it was published, with `addi` and `subi`.
    V1,
    /// As the note on version 2 has it, which counts those two among the additions.
    V1WithoutAddi,
    #[default]
    V2,
}

/// A real machine to build for, in place of the simulator's bare one.
#[derive(Clone, Debug, Default)]
pub struct Board {
    pub memory: assembler::Memory,
    /// Macros that describe its devices, to the program and to the library.
    pub defines: Vec<Define>,
}

/// How the 6502 finds an element of an array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrays {
    /// By whatever costs least, which may be another layout.
    #[default]
    Automatic,
    /// By a look-up table for each dimension, as Slang does.
    Tables,
    /// By shifts and additions.
    Arithmetic,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub level: Level,
    pub optimisations: Optimisations,
    pub dialect: Dialect,
    /// `-slop`: mismatched types are warnings.
    pub lenient_types: bool,
    /// `-I`
    pub include_folders: Vec<PathBuf>,
    pub fence: files::Fence,
    /// `-D`
    pub defines: Vec<Define>,
    /// Functions and variables that a command names. They stay, out of line and as declared.
    pub keep: Vec<String>,
    /// Names that are read once the program has ended. Only those that could vanish are kept.
    pub dumped: Vec<String>,
    pub board: Option<Board>,
    /// Whether to make the assembler's listing.
    pub listing: bool,
    pub arrays: Arrays,
    pub jackal: JackalOptions,
    pub ucode_version: UcodeVersion,
}

impl Options {
    pub fn new(target: Target, level: Level) -> Self {
        Self {
            target,
            level,
            optimisations: match level {
                Level::Debug => Optimisations::NONE,
                Level::Speed | Level::Size => Optimisations::ALL,
            },
            dialect: Dialect::default(),
            lenient_types: false,
            include_folders: Vec::new(),
            fence: files::Fence::default(),
            defines: Vec::new(),
            keep: Vec::new(),
            dumped: Vec::new(),
            board: None,
            listing: false,
            arrays: Arrays::default(),
            jackal: JackalOptions::default(),
            ucode_version: UcodeVersion::default(),
        }
    }

    /// Whether the program lies in ROM, so that start-up code must set up all its data.
    pub fn is_for_rom(&self) -> bool {
        self.board
            .as_ref()
            .is_some_and(|it| !it.memory.rom.is_empty())
    }

    pub fn enables(&self, optimisation: Optimisation) -> bool {
        self.optimisations.has(optimisation)
    }
}
