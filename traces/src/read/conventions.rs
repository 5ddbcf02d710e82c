//! What emulators and test benches call things. A trace seldom names its CPU, so all that the
//! readers know of any is here, by the names in it.

use crate::{Error, Kind, MOST_REGISTERS, Register, Result};
use std::collections::HashMap;
use std::iter::repeat;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Pc,
    Cycle,
    /// An instruction's cells, its disassembly, or one after the other.
    Code,
    Text,
    /// A list of bus cycles, as in our logs.
    Bus,
    Address,
    Data,
    Write,
    Read,
    /// 1 for a read, 0 for a write.
    ReadNotWrite,
    /// Video timing, a clock or a count of rows: no state of the CPU.
    Extra,
    Register,
}

const NAMES: &[(Meaning, &str)] = &[
    (Meaning::Pc, "PC IP PROGRAMCOUNTER"),
    (
        Meaning::Cycle,
        "CYCLE CYCLES CPUCYCLE CPUCYCLES TOTALCYCLES CYC CYCS CY CLK CLOCK CLOCKS TICK TICKS",
    ),
    (
        Meaning::Code,
        "BYTES CODE OPCODE OPC OP IR INSTR INSN INST INSTRUCTION WORD",
    ),
    (Meaning::Text, "TEXT ASM DISASM DISASSEMBLY MNEMONIC"),
    (Meaning::Bus, "BUS"),
    (Meaning::Address, "ADDRESS ADDR AB"),
    (Meaning::Data, "DATA DB"),
    (Meaning::Write, "WRITE WE WR"),
    (Meaning::Read, "READ RE RD"),
    (Meaning::ReadNotWrite, "RW R/W RNW RWB"),
    (
        Meaning::Extra,
        "PPU SL FC FR FRAME SCANLINE LINE DOT H V BC TIME T STEP INDEX COUNT ROW NO N I # VERSION TARGET",
    ),
];

/// The registers of flags, as we spell them.
const FLAG_REGISTERS: [(&str, &str); 2] = [("P", "NV--DIZC"), ("CC", "NZP")];

const FLAG_WORDS: [(char, &str); 8] = [
    ('N', "NEGATIVE NEG SIGN"),
    ('V', "OVERFLOW"),
    ('B', "BREAK"),
    ('D', "DECIMAL"),
    ('I', "INTERRUPTDISABLE IRQDISABLE"),
    ('Z', "ZERO"),
    ('C', "CARRY"),
    ('P', "POSITIVE"),
];

/// Our names for the 6502's registers, and others' names for them.
const SYNONYMS: [(&str, &str); 5] = [
    ("A", "AC ACC ACCUMULATOR"),
    ("X", "XR IX"),
    ("Y", "YR IY"),
    ("S", "SP STACK STKP"),
    (
        "P",
        "FLAGS SR PS PSR STATUS ST F FL NV-BDIZC NV--DIZC NVUBDIZC NV1BDIZC",
    ),
];

/// The page that the 6502's stack pointer points into, which some logs add to it.
pub const STACK_PAGE: std::ops::RangeInclusive<u64> = 0x100..=0x1FF;
/// The NES draws this many dots in a line, and three in each CPU cycle.
pub const DOTS_IN_A_LINE: u64 = 341;

pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// A name in capitals, without what only separates its words or marks it as a register.
pub fn plain(name: &str) -> String {
    let name = name.trim().to_ascii_uppercase();
    let name = ["REG_", "CPU.", "REG."]
        .iter()
        .find_map(|it| name.strip_prefix(it))
        .unwrap_or(&name);
    name.replace([' ', '_', '[', ']'], "")
}

pub fn meaning(name: &str) -> Meaning {
    static KNOWN: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let each = |&(meaning, names): &(_, &'static str)| names.split(' ').zip(repeat(meaning));
        NAMES.iter().flat_map(each).collect()
    });
    *KNOWN.get(&*plain(name)).unwrap_or(&Meaning::Register)
}

/// Whether this is surely a register, so that a log which has it must have it in every row.
pub fn is_known_register(name: &str) -> bool {
    let name = plain(name);
    let is_numbered = name
        .strip_prefix('R')
        .is_some_and(|number| number.parse::<u8>().is_ok());
    is_numbered
        || is_among(&name, "FP CC")
        || SYNONYMS
            .iter()
            .any(|(ours, others)| name == *ours || is_among(&name, others))
}

/// The letter of the flag that a plain name may stand for: `C`, `CF`, `FLAGC` or `CARRY`.
pub fn flag_letter(name: &str) -> Option<char> {
    let name = name.trim_start_matches("FLAG").trim_end_matches("FLAG");
    match *name.as_bytes() {
        [letter] | [letter, b'F'] => Some(letter.into()),
        _ => FLAG_WORDS
            .iter()
            .find(|it| is_among(name, it.1))
            .map(|it| it.0),
    }
}

/// Logs also show the two bits of the 6502's that are no flags.
pub fn is_flag_of(letters: &str, letter: char) -> bool {
    letters.contains(letter) || "BU".contains(letter)
}

/// The register of flags, if any, that has these letters. With an accumulator among a trace's plain
/// `names`, one will do.
pub fn flags_among(
    letters: &str,
    mut names: impl Iterator<Item = String>,
) -> Option<(&'static str, &'static str)> {
    let has_accumulator = names.any(|it| is_among(&it, "A ACC"));
    let present = |flags: &str| flags.matches(|it| letters.contains(it)).count();
    let [status, conditions] = FLAG_REGISTERS;
    match (present(status.1), present(conditions.1)) {
        (3.., _) => Some(status),
        (_, 3..) => Some(conditions),
        _ if has_accumulator && present("VZC") > 0 => Some(status),
        (_, 2) if letters.contains('Z') => Some(conditions),
        _ => None,
    }
}

/// The registers that a trace calls `names`, under our names.
pub fn registers(names: &[String]) -> Result<Vec<Register>> {
    if names.len() > MOST_REGISTERS {
        let cause = format_args!(
            "the trace has {} registers, and {MOST_REGISTERS} is the most",
            names.len()
        );
        return Err(Error::new(cause, "name those to compare in a --template"));
    }
    let mut names: Vec<_> = names.iter().map(|it| plain(it)).collect();
    // u-code has an AC and an SP of its own, but no index register.
    let has = |these| names.iter().any(|it| is_among(it, these));
    if has("A X XR IX") || !has("AC FP R0 R1") {
        for (ours, others) in SYNONYMS {
            if let Some(other) = names.iter().position(|it| is_among(it, others))
                && !names.iter().any(|it| it == ours)
            {
                names[other] = ours.to_owned();
            }
        }
    }
    let register = |name: String| Register {
        flags: FLAG_REGISTERS
            .iter()
            .find(|(it, _)| *it == name)
            .map(|&(_, letters)| letters.to_owned()),
        name,
        bits: 32,
        digits: 2,
        ..Register::default()
    };
    Ok(names.into_iter().map(register).collect())
}

/// What a row is, by the first word of its disassembly.
#[inline]
pub fn kind_of(text: &[u8]) -> Kind {
    let start = text.iter().position(u8::is_ascii_alphabetic).unwrap_or(0);
    let Some(letters) = text[start..].first_chunk::<3>() else {
        return Kind::Instruction;
    };
    match &letters.map(|letter| letter & !0x20) {
        b"IRQ" | b"NMI" | b"INT" => Kind::Interrupt,
        b"RES" => Kind::Reset,
        _ => Kind::Instruction,
    }
}

/// Whether a line that is no row is one that emulators and simulators put between rows.
pub fn is_notice(line: &str) -> bool {
    const STARTS: [&str; 8] = [
        "#",
        "//",
        ";",
        "Executing:",
        "Log ",
        "Logging ",
        "VCD info",
        "(C:$",
    ];
    let words = line.split(|it: char| !it.is_ascii_alphabetic());
    let mut first_words = words.filter(|it| !it.is_empty()).take(2);
    STARTS.iter().any(|start| line.starts_with(start))
        || line.contains("$finish")
        || first_words
            .any(|word| is_among(&word.to_ascii_uppercase(), "IRQ NMI INTERRUPT INTERRUPTED"))
}

/// Whether a line that is no row says that the run is over.
pub fn is_closing(line: &str) -> bool {
    const WORDS: &str = "HALT HALTED DONE END ENDED FINISH FINISHED STOP STOPPED EXIT EXITED \
        COMPLETE COMPLETED PASS PASSED TOTAL EXECUTED RESULT CYCLES INSTRUCTIONS BYE";
    let mut words = line.split(|it: char| !it.is_ascii_alphabetic());
    // A row that is damaged still has its names and values.
    line.matches(['=', ':']).count() <= 2
        && words.any(|word| is_among(&word.to_ascii_uppercase(), WORDS))
}

/// How many instructions MAME says that it left out here.
pub fn folded_count(line: &str) -> Option<u64> {
    line.strip_prefix("(loops for ")?
        .split(' ')
        .next()?
        .parse()
        .ok()
}
