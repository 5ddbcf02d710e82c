//! Calling a program's routine from outside it, as its compiler would.

use cpu6502::registers::index::{A, PC, S, X, Y};
use sim_core::debug_info::{AddressRange, Symbol, SymbolKind};
use sim_core::{Address, Caller, Cpu, DebugInfo};

const STACK_PAGE: Address = 0x100;
/// Jackal code passes so many words in registers, if that leaves three free.
const JACKAL_ARGUMENTS: usize = 4;
const JACKAL_SPARE: usize = 3;
/// cc65's registers in zero page, from its stack pointer on.
const CC65_REGISTERS: u32 = 26;
/// Where our compiler keeps static frames, arguments and intermediate results, besides `cellN`.
const WORKING_AREAS: [&str; 8] = [
    "rt_zero_page_frames",
    "rt_frames",
    "rt_vector",
    "rt_spare",
    "c_args",
    "__cells",
    "__arguments",
    "__high_half",
];
/// Where u-code's registers stand among the CPU's.
const AC: usize = 1;
const FP: usize = 2;
const SP: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub value: i64,
    /// The parameter's size, if its type is known.
    pub cells: Option<u32>,
}

/// How a routine takes its arguments and gives its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Convention {
    /// Bytes go in A, X and Y. Our C has those after the second in `c_args`.
    Mos6502 {
        c_args: Option<Address>,
    },
    /// The last argument goes in A and X, and the others on the C stack.
    Cc65 {
        stack_pointer: Address,
    },
    /// Words go in these registers, and then the return address.
    Jackal {
        registers: Vec<usize>,
        high_half: Option<Address>,
    },
    Ucode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotCall {
    #[error("{0} does not fit its register")]
    TooLarge(i64),
    #[error("a call passes at most {0} cells of arguments here\n  help: `set` the others first")]
    TooMany(usize),
    #[error("no function starts there")]
    NotAFunction,
    #[error("the function takes {0} arguments")]
    Count(u32),
}

/// The routine of our 6502 runtime that moves a full hardware stack's newest bytes aside, calls the
/// rest of the function that jumped to it, and moves them back. Empty if the program has none.
pub fn stack_spiller(debug: &DebugInfo) -> AddressRange {
    let symbol = debug.symbol_named("rt_call_deep");
    symbol.map_or(0..0, |it| it.address..it.address.saturating_add(it.size))
}

impl Convention {
    /// That of the routine at `routine`, unless the CPU is not one of ours.
    pub fn of(cpu: &dyn Cpu, debug: &DebugInfo, routine: Address) -> Option<Self> {
        let symbol = |name| Some(debug.symbol_named(name)?.address);
        if cpu.name().parse::<cpu6502::Variant>().is_ok() {
            let mut names = debug.symbols.iter().filter(|it| it.address == routine);
            let is_cc65 = symbol("c_args").is_none() && names.any(|it| it.name.starts_with('_'));
            return Some(match symbol("c_sp").or(symbol("sp")).filter(|_| is_cc65) {
                Some(stack_pointer) => Self::Cc65 { stack_pointer },
                None => Self::Mos6502 {
                    c_args: symbol("c_args"),
                },
            });
        }
        if let Ok(variant) = cpu.name().parse::<jackal::Variant>() {
            let free = (0..variant.registers).filter(|&it| variant.wired(it).is_none());
            return Some(Self::Jackal {
                registers: free.map(|it| usize::from(it) + 1).collect(),
                high_half: symbol("__high_half"),
            });
        }
        (cpu.name() == ucode::cpu().name()).then_some(Self::Ucode)
    }

    /// Puts the machine at the routine's first instruction, as a call would that returns to the
    /// present program counter.
    pub fn enter(
        &self,
        caller: &mut dyn Caller,
        routine: Address,
        arguments: &[Argument],
    ) -> Result<(), CannotCall> {
        let mut entry = routine;
        match self {
            &Self::Mos6502 { c_args } => call_mos6502(caller, arguments, c_args)?,
            &Self::Cc65 { stack_pointer } => call_cc65(caller, arguments, stack_pointer)?,
            Self::Jackal { registers, .. } => call_jackal(caller, arguments, registers)?,
            Self::Ucode => entry = call_ucode(caller, arguments, routine)?,
        }
        caller.set_register(PC, entry);
        Ok(())
    }

    /// Where the stack of arguments stands, if it is the callee that takes them off again.
    pub fn argument_stack(&self, read: impl Fn(Address) -> u32) -> Option<u32> {
        match *self {
            Self::Cc65 { stack_pointer } => {
                Some(read(stack_pointer + 1) << 8 | read(stack_pointer))
            }
            _ => None,
        }
    }

    /// The cells that compiled functions share, counting on never being active at the same time.
    pub fn working_cells(&self, debug: &DebugInfo) -> Vec<Address> {
        if let &Self::Cc65 { stack_pointer } = self {
            return (stack_pointer..stack_pointer + CC65_REGISTERS).collect();
        }
        let is_working = |it: &&Symbol| {
            let number = it
                .name
                .strip_prefix("cell")
                .filter(|_| debug.symbol_named(&format!("_{}", it.name)).is_none());
            let is_numbered = number.is_some_and(|it| it.parse::<u32>().is_ok());
            WORKING_AREAS.contains(&&*it.name)
                || (is_numbered && matches!(self, Self::Mos6502 { .. }))
        };
        let objects = debug
            .symbols
            .iter()
            .filter(|it| it.kind == SymbolKind::Object);
        let variables: Vec<_> = objects.filter(|it| !is_working(it)).collect();
        let areas = debug.symbols.iter().filter(is_working);
        let cells = areas.flat_map(|it| it.address..it.address + it.size);
        cells
            .filter(|at| {
                !variables
                    .iter()
                    .any(|it| (it.address..it.address + it.size).contains(at))
            })
            .collect()
    }

    /// Argument `index` of the `count` pointers or sizes that our C has just passed to a routine.
    pub fn word_argument(
        &self,
        (index, count): (u32, u32),
        register: impl Fn(usize) -> u32,
        memory: &[u32],
    ) -> Option<u32> {
        let cell = |address: Address| memory.get(address as usize).copied();
        match self {
            Self::Mos6502 { .. } if index == 0 => Some(register(X) << 8 | register(A)),
            &Self::Mos6502 { c_args } => {
                let low = c_args? + 2 * index;
                Some(cell(low + 1)? << 8 | cell(low)?)
            }
            Self::Jackal { registers, .. } => {
                let is_in_register = count as usize <= most_jackal_arguments(registers);
                is_in_register.then(|| register(registers[index as usize]))
            }
            Self::Ucode => cell(register(FP).wrapping_add(index + 1)),
            Self::Cc65 { .. } => None,
        }
    }

    /// The pointer that the routine has just returned.
    pub fn word_result(&self, register: impl Fn(usize) -> u32) -> u32 {
        match self {
            Self::Mos6502 { .. } | Self::Cc65 { .. } => register(X) << 8 | register(A),
            Self::Jackal { registers, .. } => register(registers[0]),
            Self::Ucode => register(AC),
        }
    }

    /// What the routine has just returned. `cells` is the result's size, if its type is known.
    pub fn result(&self, caller: &mut dyn Caller, cells: Option<u32>) -> Option<i64> {
        let in_a_and_x = |caller: &dyn Caller| caller.register(X) << 8 | caller.register(A);
        Some(match (self, cells) {
            (Self::Mos6502 { .. }, None | Some(1)) => caller.register(A).into(),
            (Self::Mos6502 { .. }, Some(2)) => in_a_and_x(caller).into(),
            (&Self::Mos6502 { c_args }, Some(_)) => {
                let high = caller.read(c_args? + 3) << 8 | caller.read(c_args? + 2);
                (high << 16 | in_a_and_x(caller)).into()
            }
            (Self::Cc65 { .. }, _) => (in_a_and_x(caller) as i16).into(),
            (&Self::Jackal { high_half, .. }, Some(2)) => {
                (caller.read(high_half?) << 16 | caller.register(1)).into()
            }
            (Self::Jackal { .. }, _) => (caller.register(1) as i16).into(),
            (Self::Ucode, _) => (caller.register(AC) as i32).into(),
        })
    }
}

fn call_mos6502(
    caller: &mut dyn Caller,
    arguments: &[Argument],
    c_args: Option<Address>,
) -> Result<(), CannotCall> {
    let c_args = c_args.filter(|_| arguments.iter().all(|it| it.cells.is_some()));
    let registers: &[usize] = match c_args {
        Some(_) => &[A, X],
        None => &[A, X, Y],
    };
    for (byte, offset) in cells(arguments, 8, 1)?.into_iter().zip(0..) {
        match (registers.get(offset as usize), c_args) {
            (Some(&register), _) => caller.set_register(register, byte),
            (None, Some(c_args)) => caller.write(c_args + offset, byte),
            (None, None) => return Err(CannotCall::TooMany(registers.len())),
        }
    }
    push_return_address(caller);
    Ok(())
}

fn call_cc65(
    caller: &mut dyn Caller,
    arguments: &[Argument],
    stack_pointer: Address,
) -> Result<(), CannotCall> {
    let mut top = caller.read(stack_pointer + 1) << 8 | caller.read(stack_pointer);
    if let Some((&(mut last), pushed)) = arguments.split_last() {
        for &argument in pushed {
            let bytes = cells(&[argument], 8, 2)?;
            top = top.wrapping_sub(bytes.len() as u32) & 0xFFFF;
            for (byte, address) in bytes.into_iter().zip(top..) {
                caller.write(address, byte);
            }
        }
        // The upper half of a long goes in `sreg`, which follows the stack pointer.
        last.cells = Some(4);
        let bytes = cells(&[last], 8, 4)?;
        caller.set_register(A, bytes[0]);
        caller.set_register(X, bytes[1]);
        caller.write(stack_pointer + 2, bytes[2]);
        caller.write(stack_pointer + 3, bytes[3]);
    }
    caller.write(stack_pointer, top & 0xFF);
    caller.write(stack_pointer + 1, top >> 8);
    push_return_address(caller);
    Ok(())
}

fn call_jackal(
    caller: &mut dyn Caller,
    arguments: &[Argument],
    registers: &[usize],
) -> Result<(), CannotCall> {
    let (words, most) = (cells(arguments, 16, 1)?, most_jackal_arguments(registers));
    if words.len() > most {
        return Err(CannotCall::TooMany(most));
    }
    for (&register, &word) in registers.iter().zip(&words) {
        caller.set_register(register, word);
    }
    caller.set_register(registers[words.len().max(1)], caller.register(PC));
    Ok(())
}

fn most_jackal_arguments(registers: &[usize]) -> usize {
    JACKAL_ARGUMENTS.min(registers.len().saturating_sub(JACKAL_SPARE))
}

/// Builds the frame that the marker at `routine` asks for, and gives the address after the marker.
fn call_ucode(
    caller: &mut dyn Caller,
    arguments: &[Argument],
    routine: Address,
) -> Result<Address, CannotCall> {
    let Some((ucode::Opcode::Fun, parameters)) = ucode::Opcode::decode(caller.read(routine)) else {
        return Err(CannotCall::NotAFunction);
    };
    let words = cells(arguments, 32, 1)?;
    if words.len() != parameters as usize {
        return Err(CannotCall::Count(parameters));
    }
    let frame = caller.register(SP);
    let links = frame.wrapping_add(caller.read(routine + 1)).wrapping_add(1);
    for (&word, offset) in words.iter().zip(1..) {
        caller.write(frame.wrapping_add(offset), word);
        caller.set_register(AC, word);
    }
    caller.write(links, caller.register(FP));
    caller.write(links.wrapping_add(1), caller.register(PC));
    caller.set_register(FP, frame);
    caller.set_register(SP, links.wrapping_add(1));
    Ok(routine + 2)
}

/// The arguments' cells, each argument's least significant first.
fn cells(arguments: &[Argument], bits: u32, untyped: u32) -> Result<Vec<u32>, CannotCall> {
    let mut cells = Vec::new();
    for argument in arguments {
        let value = argument.value;
        let count = argument.cells.unwrap_or(untyped).clamp(1, u32::BITS / bits);
        if !matches!(value >> (count * bits - 1), -1..=1) {
            return Err(CannotCall::TooLarge(value));
        }
        let mask = u32::MAX >> (u32::BITS - bits);
        cells.extend((0..count).map(|index| (value >> (index * bits)) as u32 & mask));
    }
    Ok(cells)
}

/// As `JSR` does, which pushes the address of its own last byte.
fn push_return_address(caller: &mut dyn Caller) {
    let [low, high, ..] = caller.register(PC).wrapping_sub(1).to_le_bytes();
    let top = caller.register(S) as u8;
    caller.write(STACK_PAGE + Address::from(top), high.into());
    caller.write(STACK_PAGE + Address::from(top.wrapping_sub(1)), low.into());
    caller.set_register(S, top.wrapping_sub(2).into());
}
