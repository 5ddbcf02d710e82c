//! Deciding how to read each column, from its name and a sample of its values.

use super::{Columns, Heading, Reading, RegisterColumn, level};
use crate::digits::{marked_hex, number, parse};
use crate::read::conventions::{
    self, Meaning, STACK_PAGE, flag_letter, is_known_register, meaning, plain,
};
use crate::read::text::notation::{self, Sample, mostly};
use crate::{BusDetail, Direction, Layout, Register, Result};

struct Column<'a> {
    place: usize,
    name: String,
    meaning: Meaning,
    radix: Option<u8>,
    sample: Sample<'a>,
}

impl Columns {
    /// Fills in `layout`. `radix` is that of the numbers which no heading speaks for.
    pub fn new(
        headings: &[Heading],
        rows: &[Vec<&[u8]>],
        radix: Option<u8>,
        layout: &mut Layout,
    ) -> Result<Self> {
        let column = |(place, heading): (usize, &Heading)| Column {
            place,
            name: plain(&heading.name),
            meaning: meaning(&heading.name),
            radix: heading.radix,
            sample: rows.iter().map(|cells| cells[place]).collect(),
        };
        let columns = headings.iter().enumerate().map(column);
        let mut columns: Vec<_> = columns
            .filter(|it| !it.name.is_empty() && it.name != "*")
            .collect();
        let flags = take_flags(&mut columns);
        settle_meanings(&mut columns);
        let (registers, others): (Vec<_>, Vec<_>) = columns
            .iter()
            .partition(|it| it.meaning == Meaning::Register);
        let mut names: Vec<_> = registers.iter().map(|it| it.name.clone()).collect();
        names.extend(flags.as_ref().map(|(name, _)| name.to_string()));
        layout.registers = conventions::registers(&names)?;

        let radixes = Radixes::new(&registers, &others, radix, layout);
        layout.is_radix_guessed = radixes.usual.is_none();

        (layout.address_digits, layout.cell_digits) = (4, 2);
        let (mut numeric, mut readings) = (Vec::new(), Vec::new());
        for (index, column) in registers.iter().enumerate() {
            let register = &mut layout.registers[index];
            match register.flags.is_some() && !notation::is_numeric(&column.sample) {
                true => readings.push((column.place, letters(index, register))),
                false => numeric.push(column.as_register(index, radixes.of(column), register)),
            }
        }
        let gathered = flags.as_ref().map(|_| registers.len());
        if let Some((_, flags)) = flags {
            readings.extend(gather(
                &flags,
                registers.len(),
                &mut layout.registers[registers.len()],
            ));
        }
        let has = |wanted| others.iter().any(|it| it.meaning == wanted);
        for column in &others {
            let own = column.readings(radixes.of(column), has(Meaning::Read), layout);
            readings.extend(own.into_iter().map(|it| (column.place, it)));
        }
        Ok(Self {
            registers: numeric,
            readings,
            names: headings.iter().map(|it| it.name.clone()).collect(),
            has_cells: layout.has_cells,
            gathered,
            is_per_cycle: has(Meaning::Address),
        })
    }
}

/// The radixes that headings, samples or the user make evident.
struct Radixes {
    /// By place, for the columns of registers, addresses and data.
    own: Vec<(usize, Option<u8>)>,
    usual: Option<u8>,
}

impl Radixes {
    fn new(registers: &[&Column], others: &[&Column], given: Option<u8>, layout: &Layout) -> Self {
        let address_bits = layout.register_index("FP").is_none().then_some(16);
        let buses = others.iter().filter_map(|it| match it.meaning {
            Meaning::Pc | Meaning::Address => Some((it, address_bits)),
            Meaning::Data => Some((it, None)),
            _ => None,
        });
        let numbers = buses.chain(registers.iter().zip(layout.registers.iter().map(bits_of)));
        let (mut own, mut samples) = (Vec::new(), Vec::new());
        for (column, bits) in numbers {
            let radix = (column.radix.or(given))
                .or_else(|| notation::evident_radix(&column.sample, bits))
                .or(paged_radix(column));
            own.push((column.place, radix));
            samples.push((&column.sample, radix));
        }
        let usual = notation::usual_radix(&samples);
        Self { own, usual }
    }

    fn of(&self, column: &Column) -> u8 {
        let own = self.own.iter().find(|&&(place, _)| place == column.place);
        let own = own.and_then(|&(_, radix)| radix);
        own.or(column.radix).or(self.usual).unwrap_or(10)
    }
}

/// The width of a register that is known by its name.
fn bits_of(register: &Register) -> Option<u32> {
    let flags = register.flags.as_ref().map(|letters| letters.len() as u32);
    let is_numbered = register.name.starts_with('R') && is_known_register(&register.name);
    flags
        .or(conventions::is_among(&register.name, "A X Y").then_some(8))
        .or(is_numbered.then_some(16))
}

/// A stack pointer of three digits, such as `253`, is in decimal unless it starts with its page.
fn paged_radix(column: &Column) -> Option<u8> {
    let is_decimal = |it: &[u8]| it.len() == 3 && it[0] == b'2';
    (conventions::is_among(&column.name, "S SP") && mostly(&column.sample, is_decimal))
        .then_some(10)
}

/// Takes out the columns that are one flag each, and names their register.
fn take_flags<'a>(columns: &mut Vec<Column<'a>>) -> Option<(&'static str, Vec<Column<'a>>)> {
    let letter = |it: &Column| {
        flag_letter(&it.name).filter(|_| mostly(&it.sample, |it| level(it).is_some()))
    };
    let present: String = columns.iter().filter_map(letter).collect();
    let names = columns.iter().map(|it| it.name.clone());
    let (name, letters) = conventions::flags_among(&present, names)?;
    let is_flag =
        |it: &mut Column| letter(it).is_some_and(|it| conventions::is_flag_of(letters, it));
    let flags: Vec<_> = columns.extract_if(.., is_flag).collect();
    columns
        .iter()
        .all(|it| it.name != name)
        .then_some((name, flags))
}

fn letters(index: usize, register: &Register) -> Reading {
    // No byte but a letter or a placeholder belongs here.
    let is_allowed = |byte: u8| byte.is_ascii_alphabetic() || b".-_01".contains(&byte);
    let mut bits = Box::new(std::array::from_fn(|byte| {
        if is_allowed(byte as u8) { 0 } else { u32::MAX }
    }));
    register
        .flag_bits()
        .for_each(|(letter, bit)| bits[letter as usize] = bit);
    Reading::Letters { index, bits }
}

fn gather(flags: &[Column], index: usize, register: &mut Register) -> Vec<(usize, Reading)> {
    let column = |letter: char| {
        flags
            .iter()
            .find(|it| flag_letter(&it.name) == Some(letter))
    };
    let readings = register
        .flag_bits()
        .filter_map(|(letter, bit)| Some((column(letter)?.place, Reading::Flag { index, bit })));
    let readings = readings.collect();
    register.keep_flags(|letter| column(letter).is_some());
    readings
}

/// Corrects what the names alone suggest.
fn settle_meanings(columns: &mut [Column]) {
    use Meaning::*;
    let meanings: Vec<_> = columns.iter().map(|it| it.meaning).collect();
    let has = |wanted| meanings.contains(&wanted);
    let is_per_cycle = !has(Pc) && has(Address) && has(Data) && (has(Write) || has(ReadNotWrite));
    let has_scanline = columns.iter().any(|it| it.name == "SL");
    let mut seen = Vec::new();
    for column in columns {
        let is_numeric = notation::is_numeric(&column.sample);
        let is_dot = || column.name == "CYC" && (has_scanline || notation::is_dot(&column.sample));
        column.meaning = match column.meaning {
            Address if !has(Pc) && !has(Data) => Pc,
            Address | Data | Write | Read | ReadNotWrite if !is_per_cycle => Extra,
            Cycle
                if is_dot()
                    || mostly(&column.sample, |it| it == b"1" || it == b"0")
                        && column.name == "CLK" =>
            {
                Extra
            }
            Register if !is_numeric && !is_known_register(&column.name) => Extra,
            other => other,
        };
        let key = (
            column.meaning,
            matches!(column.meaning, Register | Code).then(|| column.name.clone()),
        );
        if seen.contains(&key) {
            column.meaning = Extra;
        }
        seen.push(key);
    }
}

impl Column<'_> {
    /// The digits that it shows, if it shows hex.
    fn digits(&self, radix: u8) -> Option<u8> {
        let hex = self
            .sample
            .iter()
            .filter_map(|it| marked_hex(it).or((radix == 16).then_some(it)));
        hex.filter(|it| parse(it, 16).is_some())
            .map(|it| it.len().min(8) as u8)
            .max()
    }

    fn as_register(&self, index: usize, radix: u8, register: &mut Register) -> RegisterColumn {
        let is_paged = |it: &[u8]| number(it, radix).is_some_and(|it| STACK_PAGE.contains(&it));
        let is_paged = register.name == "S" && mostly(&self.sample, is_paged);
        if !is_paged {
            register.digits = self.digits(radix).unwrap_or(register.digits);
            register.is_signed = radix == 10 && self.sample.iter().any(|it| it.starts_with(b"-"));
        }
        RegisterColumn {
            place: self.place,
            index,
            radix,
            page: if is_paged {
                *STACK_PAGE.start() as u32
            } else {
                0
            },
        }
    }

    /// For any column but a register's.
    fn readings(&self, radix: u8, has_read: bool, layout: &mut Layout) -> Vec<Reading> {
        let strobe = |when, direction| Reading::Strobe { when, direction };
        let reading = match self.meaning {
            Meaning::Pc => {
                layout.has_pc = true;
                layout.address_digits = self.digits(radix).unwrap_or(4);
                Reading::Pc { radix }
            }
            Meaning::Cycle => {
                layout.has_cycles = true;
                Reading::Cycle {
                    radix: self.radix.unwrap_or(notation::radix_of_count(&self.sample)),
                }
            }
            Meaning::Code | Meaning::Text
                if mostly(&self.sample, |it| it.trim_ascii().is_empty()) =>
            {
                return Vec::new();
            }
            Meaning::Code if !layout.has_cells => self.as_code(radix, layout),
            Meaning::Code | Meaning::Text => {
                layout.has_text = true;
                Reading::Text
            }
            Meaning::Bus => {
                layout.bus = BusDetail::Whole;
                Reading::Bus
            }
            Meaning::Address => {
                layout.bus = if has_read {
                    BusDetail::Whole
                } else {
                    BusDetail::WithoutIdle
                };
                Reading::Address { radix }
            }
            Meaning::Data => {
                layout.cell_digits = self.digits(radix).unwrap_or(2);
                Reading::Data { radix }
            }
            Meaning::Read => strobe(true, Direction::Read),
            Meaning::Write if has_read => strobe(true, Direction::Write),
            Meaning::Write => {
                return vec![
                    strobe(true, Direction::Write),
                    strobe(false, Direction::Read),
                ];
            }
            Meaning::ReadNotWrite => {
                return vec![
                    strobe(false, Direction::Write),
                    strobe(true, Direction::Read),
                ];
            }
            Meaning::Extra | Meaning::Register => {
                layout.extras.push(self.name.clone());
                return Vec::new();
            }
        };
        vec![reading]
    }

    fn as_code(&self, radix: u8, layout: &mut Layout) -> Reading {
        let is_decimal = radix == 10
            && self
                .sample
                .iter()
                .all(|it| parse(it.trim_ascii(), 10).is_some());
        let digits = if is_decimal {
            Some(0)
        } else {
            notation::cell_digits(&self.sample)
        };
        layout.has_cells = digits.is_some();
        match digits {
            None => {
                layout.has_text = true;
                Reading::Text
            }
            Some(0) => Reading::Opcode {
                radix: if is_decimal { 10 } else { 16 },
            },
            Some(digits) => {
                let is_word = |word: &[u8]| !word.is_empty() && number(word, 16).is_none();
                layout.has_text |= self
                    .sample
                    .iter()
                    .any(|it| it.split(|&it| it == b' ').any(is_word));
                layout.cell_digits = digits as u8;
                Reading::Code { digits }
            }
        }
    }
}
