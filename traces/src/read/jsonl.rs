//! JSON Lines: ours, or flat objects such as `{"pc": 512, "a": "0x1F"}`.

use super::conventions::{self, Meaning, flag_letter, meaning, plain};
use super::lines::Lines;
use crate::write::VERSION;
use crate::{
    BusDetail, Direction, Error, Kind, Layout, Register, Result, Row, Source, Transfer, digits, row,
};
use serde_json::{Map, Value};
use std::collections::VecDeque;

type Object = Map<String, Value>;

const GROUPS: [&str; 3] = ["registers", "internal", "flags"];

pub struct Reader {
    lines: Lines,
    layout: Layout,
    /// What the file calls these.
    keys: Keys,
    /// The rows of the current line that are still to be read.
    objects: VecDeque<Object>,
    next_index: u64,
}

#[derive(Default)]
struct Keys {
    pc: Option<String>,
    cycle: Option<String>,
    cells: Option<String>,
    registers: Vec<String>,
    /// Those that are one flag each, and their bits in a register after the others.
    flags: Vec<(String, u32)>,
}

impl Keys {
    /// The registers of `first`, under our names. Notes their keys.
    fn find_registers(&mut self, first: &Object) -> Result<Vec<Register>> {
        let groups = GROUPS.iter().filter_map(|&it| first.get(it)?.as_object());
        let members: Vec<_> = groups.chain([first]).flatten().collect();
        let letter = |&(key, value): &(&String, &Value)| level(value).and(flag_letter(&plain(key)));
        let present: String = members.iter().filter_map(letter).collect();
        let status = conventions::flags_among(&present, members.iter().map(|it| plain(it.0)));
        let is_flag = |it: &(&String, &Value)| {
            let both = letter(it).zip(status);
            both.is_some_and(|(letter, (_, letters))| conventions::is_flag_of(letters, letter))
        };
        let (flags, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_flag);
        let registers = others.into_iter().filter(|(key, value)| {
            meaning(key) == Meaning::Register && (number(value).is_some() || value.is_null())
        });
        self.registers = registers.map(|(key, _)| key.clone()).collect();

        let mut registers = conventions::registers(&self.registers)?;
        if let Some((name, _)) = status.filter(|_| registers.iter().all(|it| it.flags.is_none())) {
            registers = conventions::registers(&[&self.registers[..], &[name.into()]].concat())?;
            let status = &mut registers[self.registers.len()];
            status.keep_flags(|letter| present.contains(letter));
            let key = |wanted| flags.iter().find(|it| letter(it) == Some(wanted));
            let bits = status
                .flag_bits()
                .filter_map(|(letter, bit)| Some((key(letter)?.0.clone(), bit)));
            self.flags = bits.collect();
        }
        Ok(registers)
    }
}

impl Reader {
    pub fn new(lines: Lines) -> Result<Self> {
        let (layout, keys, objects) = Default::default();
        let mut reader = Self {
            lines,
            layout,
            keys,
            objects,
            next_index: 0,
        };
        reader.read_line()?;
        let first = reader.objects.back().cloned().unwrap_or_default();
        if let Some(version) = first.get("version").filter(|&it| *it != VERSION) {
            return Err(Error::version(reader.lines.name(), version));
        }
        let key = |wanted| first.keys().find(|key| meaning(key) == wanted).cloned();
        let mut keys = Keys {
            pc: key(Meaning::Pc),
            cycle: key(Meaning::Cycle),
            cells: key(Meaning::Code).filter(|key| first[key].is_array() || first[key].is_u64()),
            ..Keys::default()
        };
        let target = first
            .get("target")
            .and_then(Value::as_str)
            .map(str::to_owned);
        let cells = keys.cells.as_ref().map(|key| &first[key]);
        let opcode = cells
            .and_then(|it| word(it.get(0).unwrap_or(it)))
            .unwrap_or(0);
        reader.layout = Layout {
            counts_from_start: target.is_some(),
            target,
            has_pc: keys.pc.is_some(),
            has_cells: keys.cells.is_some(),
            has_text: first.contains_key("text"),
            has_cycles: keys.cycle.is_some(),
            bus: first
                .get("bus")
                .map_or(BusDetail::Absent, |_| BusDetail::Whole),
            registers: keys.find_registers(&first)?,
            address_digits: 4,
            cell_digits: (8 - opcode.leading_zeros() as u8 / 4)
                .next_power_of_two()
                .max(2),
            filters: first
                .get("filters")
                .and_then(|it| serde_json::from_value(it.clone()).ok())
                .unwrap_or_default(),
            ..Layout::default()
        };
        reader.keys = keys;
        Ok(reader)
    }

    fn read_line(&mut self) -> Result<()> {
        while self.objects.is_empty() && self.lines.advance()? {
            if self.lines.line().is_empty() {
                continue;
            }
            let mut object: Object =
                serde_json::from_slice(self.lines.line()).map_err(|cause| {
                    let cause = format_args!("no JSON object, from column {}", cause.column());
                    self.lines
                        .error(cause, "each line must be one whole object")
                })?;
            if let Some(Value::Array(before)) = object.swap_remove("before") {
                self.objects
                    .extend(before.iter().filter_map(Value::as_object).cloned());
            }
            self.objects.push_back(object);
        }
        Ok(())
    }

    /// Fails with the name of what is missing or wrong.
    fn fill<'a>(&'a self, object: &Object, row: &mut Row) -> std::result::Result<(), &'a str> {
        let find = |key: &'a str| {
            let grouped = GROUPS.iter().find_map(|&group| object.get(group)?.get(key));
            grouped.or(object.get(key)).ok_or(key)
        };
        let mut defined = |key: &'a str, bit: u32| match find(key)? {
            Value::Null => {
                row.undefined |= bit;
                Ok(0)
            }
            value => word(value).ok_or(key),
        };
        row.pc = self
            .keys
            .pc
            .as_deref()
            .map_or(Ok(0), |key| defined(key, row::UNDEFINED_PC))?;
        for (index, key) in self.keys.registers.iter().enumerate() {
            row.registers[index] = defined(key, 1 << index)?;
        }
        if !self.keys.flags.is_empty() {
            let mut status = 0;
            for (key, bit) in &self.keys.flags {
                status |= bit * u32::from(level(find(key)?).ok_or(key.as_str())?);
            }
            row.registers[self.keys.registers.len()] = status;
        }
        row.cycle = self
            .keys
            .cycle
            .as_deref()
            .map_or(Ok(0), |key| number(find(key)?).ok_or(key))?;
        row.index = find("index")
            .ok()
            .and_then(Value::as_u64)
            .unwrap_or(self.next_index);
        row.kind = Kind::ALL
            .into_iter()
            .find(|it| find("kind").is_ok_and(|name| name == it.name()))
            .unwrap_or_default();
        row.text.extend(
            find("text")
                .ok()
                .and_then(Value::as_str)
                .unwrap_or_default()
                .bytes(),
        );
        if let Some(key) = self.keys.cells.as_deref().filter(|_| row.is_instruction()) {
            let cells = find(key)?;
            for cell in cells
                .as_array()
                .map_or(std::slice::from_ref(cells), Vec::as_slice)
            {
                word(cell).and_then(|cell| row.push_cell(cell)).ok_or(key)?;
            }
        }
        if self.layout.has_bus() {
            for cycle in find("bus")?.as_array().ok_or("bus")? {
                row.push_transfer(transfer(cycle).ok_or("bus")?);
            }
        }
        Ok(())
    }
}

impl Source for Reader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        self.read_line()?;
        let Some(object) = self.objects.pop_front() else {
            return Ok(false);
        };
        row.clear();
        self.fill(&object, row).map_err(|key| {
            let cause = format_args!("`{key}` is missing or has no usable value");
            self.lines
                .error(cause, "every line needs the members of the first")
        })?;
        (row.line, self.next_index) = (self.lines.number(), row.next_index());
        Ok(true)
    }
}

/// A number, or a string of hex digits.
fn number(value: &Value) -> Option<u64> {
    value
        .as_u64()
        .or_else(|| digits::number(value.as_str()?.as_bytes(), 16))
}

fn level(value: &Value) -> Option<bool> {
    let bit = || value.as_u64().filter(|&it| it <= 1).map(|it| it == 1);
    value.as_bool().or_else(bit)
}

fn word(value: &Value) -> Option<u32> {
    number(value)?.try_into().ok()
}

fn transfer(cycle: &Value) -> Option<Transfer> {
    let direction = Direction::ALL
        .into_iter()
        .find(|it| cycle[2] == it.name())?;
    Some(Transfer::of(direction, word(&cycle[0]), word(&cycle[1])))
}
