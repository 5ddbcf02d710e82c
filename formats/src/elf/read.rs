//! Reading an ELF executable.

use goblin::elf::header::ET_EXEC;
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::{self as sh, SectionHeader};
use goblin::elf::{Elf, sym};
use sim_core::debug_info::{Section, SectionKind, Symbol, SymbolKind};
use sim_core::{Architecture, DebugInfo, Image, MemoryShape, Platform};

use super::{MACHINE_6502, NOTE_OWNER, NOTE_TYPE, SECTION_IS_STACK, VERSION, bounds, flag};
use crate::Loaded;
use crate::allowance::Allowance;
use crate::dwarf::{self, Registers};
use crate::error::{DAMAGED, Place, Problem};

/// Where llvm-mos's simulator has its ports, and where the 6502 has its reset vector.
const LLVM_MOS_PORTS: std::ops::RangeInclusive<u32> = 0xFFF0..=0xFFF9;
const RESET_VECTOR: [u32; 2] = [0xFFFC, 0xFFFD];

struct File<'a> {
    elf: Elf<'a>,
    bytes: &'a [u8],
    target: &'a str,
    /// `None` unless we wrote it; then, whether it has an entry of its own.
    own_entry: Option<bool>,
    allowance: Allowance,
}

fn refusal(cause: impl Into<String>, help: &str) -> Problem {
    Place::WholeFile.problem(cause, help)
}

impl<'a> File<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Problem> {
        let elf = Elf::parse(bytes);
        let elf =
            elf.map_err(|cause| refusal(format!("this is no valid ELF: {cause}"), DAMAGED))?;
        let notes = elf.iter_note_sections(bytes, None).into_iter().flatten();
        let mut notes = notes.map_while(Result::ok);
        let note = notes.find(|note| (note.name, note.n_type) == (NOTE_OWNER, NOTE_TYPE));
        let words = note.map(|note| str::from_utf8(note.desc).unwrap_or_default().split(' '));
        let (target, own_entry) = match words.map(Iterator::collect::<Vec<_>>).as_deref() {
            Some(&[VERSION, target, start]) => (target, Some(start == "entry")),
            Some(_) => {
                let cause = "another version of retrosim wrote this ELF file";
                return Err(refusal(cause, "build it again with this one"));
            }
            None => (foreign_target(&elf)?, None),
        };
        if elf.header.e_type != ET_EXEC {
            return Err(refusal("this ELF file is no executable", "link it first"));
        }
        Ok(Self {
            elf,
            bytes,
            target,
            own_entry,
            allowance: Allowance::default(),
        })
    }

    fn slice(&self, offset: u64, size: u64, part: &str) -> Result<&'a [u8], Problem> {
        let range = || Some(offset.try_into().ok()?..offset.checked_add(size)?.try_into().ok()?);
        let bytes = range().and_then(|range: std::ops::Range<usize>| self.bytes.get(range));
        bytes.ok_or_else(|| Problem::truncated(self.bytes.len(), part))
    }

    fn name_of(&self, section: &SectionHeader) -> &'a str {
        let name = self.elf.shdr_strtab.get_at(section.sh_name);
        name.unwrap_or_default()
    }

    fn section(&self, header: &SectionHeader, shape: MemoryShape) -> Option<Section> {
        let has = |flag: u32| header.sh_flags & u64::from(flag) != 0;
        let kind = match header.sh_type {
            _ if !has(sh::SHF_ALLOC) => return None,
            _ if has(sh::SHF_EXECINSTR) => SectionKind::Code,
            _ if !has(sh::SHF_WRITE) => SectionKind::Constant,
            _ if has(SECTION_IS_STACK) => SectionKind::Stack,
            sh::SHT_NOBITS => SectionKind::Zeroed,
            _ => SectionKind::Data,
        };
        let end = (header.sh_addr).checked_add(header.sh_size / shape.cell_bytes() as u64)?;
        (end <= shape.cells.into()).then_some(Section {
            name: self.allowance.copy(|| Some(self.name_of(header)))?,
            range: header.sh_addr as u32..end as u32,
            kind,
        })
    }

    fn symbol(&self, symbol: &sym::Sym, shape: MemoryShape) -> Option<Symbol> {
        let name = self.elf.strtab.get_at(symbol.st_name)?;
        let is_absolute = symbol.st_shndx == sh::SHN_ABS as usize;
        let is_local = symbol.st_bind() == sym::STB_LOCAL;
        let is_ours = self.own_entry.is_some();
        let kind = match symbol.st_type() {
            _ if name.is_empty() || symbol.st_shndx == sh::SHN_UNDEF as usize => return None,
            sym::STT_FUNC => SymbolKind::Function,
            sym::STT_OBJECT => SymbolKind::Object,
            sym::STT_NOTYPE if is_absolute && (is_local || !is_ours) => SymbolKind::Constant,
            sym::STT_NOTYPE if is_local && (is_ours || name.starts_with(".L")) => SymbolKind::Local,
            sym::STT_NOTYPE => SymbolKind::Label,
            _ => return None,
        };
        let address = u32::try_from(symbol.st_value).ok()?;
        (kind == SymbolKind::Constant || address <= shape.cells).then_some(Symbol {
            name: self.allowance.copy(|| Some(name))?,
            address,
            size: symbol
                .st_size
                .min(shape.cells.saturating_sub(address).into()) as u32,
            kind,
        })
    }
}

fn foreign_target(elf: &Elf) -> Result<&'static str, Problem> {
    let (machine, flags) = (elf.header.e_machine, elf.header.e_flags);
    let known = flag::BASE | flag::DECIMAL | flag::UNDOCUMENTED;
    let cmos = flag::CMOS | flag::ROCKWELL | flag::WDC;
    let help = "build it for the 6502, the 2A03 or the 65C02";
    if machine != MACHINE_6502 {
        let machine = goblin::elf::header::machine_to_str(machine);
        return Err(refusal(
            format!("this ELF file is for the machine {machine}"),
            help,
        ));
    }
    if flags & !(known | cmos) != 0 {
        let cause = format!("this ELF file is for another relative of the 6502 (flags {flags:#X})");
        return Err(refusal(cause, help));
    }
    Ok(match flags {
        _ if flags & cmos != 0 => "65c02",
        _ if flags & (flag::BASE | flag::DECIMAL) == flag::BASE => "2a03",
        _ => "6502",
    })
}

pub(crate) fn target(bytes: &[u8]) -> Result<String, Problem> {
    File::parse(bytes).map(|file| file.target.to_owned())
}

pub(crate) fn image(bytes: &[u8], shape: MemoryShape) -> Result<Loaded, Problem> {
    let file = File::parse(bytes)?;
    let mut image = Image::default();
    let mut banked = 0;
    let segments = file.elf.program_headers.iter();
    for segment in segments.filter(|it| it.p_type == PT_LOAD && it.p_filesz > 0) {
        let contents = file.slice(segment.p_offset, segment.p_filesz, "a segment")?;
        if file.own_entry.is_none() && segment.p_paddr >= shape.cells.into() {
            banked += 1;
            continue;
        }
        let start = u32::try_from(segment.p_paddr).unwrap_or(u32::MAX);
        let offset = segment.p_offset as usize;
        for part in crate::raw::read(contents, offset, start, shape)?.segments() {
            let inserted = image.insert(part.start, &part.cells);
            inserted.map_err(|cause| Place::Offset(offset).problem(cause.to_string(), DAMAGED))?;
        }
    }

    let entry = file.elf.entry;
    let vector = RESET_VECTOR.map(|address| image.get(address).map(u64::from));
    let is_vector = vector == [Some(entry & 0xFF), Some(entry >> 8)];
    if file.own_entry.unwrap_or(!is_vector) {
        if entry >= shape.cells.into() {
            let cause = format!("its entry, ${entry:04X}, is outside memory");
            return Err(refusal(cause, "link its start-up code into the first bank"));
        }
        image.entry = Some(entry as u32);
    }
    // Nothing in the file tells llvm-mos's simulator from its other platforms.
    if file.own_entry.is_none() && LLVM_MOS_PORTS.clone().all(|port| image.get(port).is_none()) {
        image.platform = Platform::LlvmMos;
    }
    let note =
        (banked > 0).then(|| format!("{banked} of its segments are in banks, and not loaded"));
    Ok(Loaded { image, note })
}

pub(crate) fn debug_info(bytes: &[u8], cpu: &dyn Architecture) -> Result<DebugInfo, Problem> {
    let (file, shape) = (File::parse(bytes)?, cpu.memory());
    let (headers, symbols) = (file.elf.section_headers.iter(), file.elf.syms.iter());
    let mut debug = DebugInfo {
        sections: headers
            .clone()
            .filter_map(|it| file.section(it, shape))
            .collect(),
        symbols: symbols.filter_map(|it| file.symbol(&it, shape)).collect(),
        ..DebugInfo::default()
    };
    debug.sort();
    let contents = |name: &str| match headers.clone().find(|it| file.name_of(it) == name) {
        None => Ok(&[][..]),
        Some(it) if it.sh_flags & u64::from(sh::SHF_COMPRESSED) != 0 => Err(refusal(
            "its debug information is compressed",
            "build it without -gz",
        )),
        Some(it) => file.slice(it.sh_offset, it.sh_size, name),
    };
    debug.bounds = bounds::read(contents(bounds::SECTION)?)
        .ok_or_else(|| refusal("its bounds of objects cannot be read", DAMAGED))?;
    let mut registers = Registers::of(cpu, file.elf.header.e_machine == MACHINE_6502);
    if let Some(first) = debug.symbol_named("__rc0") {
        registers.imaginary_base = first.address;
    }
    let input = dwarf::Input {
        sections: gimli::DwarfSections::load(|id| contents(id.name()))?,
        is_little_endian: file.elf.little_endian,
        is_foreign: file.own_entry.is_none(),
        shape,
        registers,
        allowance: &file.allowance,
    };
    dwarf::read(&input, &mut debug)
        .map_err(|cause| refusal(format!("its DWARF cannot be read: {cause}"), DAMAGED))?;
    if file.allowance.is_spent() {
        let most = Allowance::BYTES >> 20;
        let cause = format!("its symbols and debug information unpack to more than {most} MiB");
        return Err(refusal(cause, "strip it of debug information"));
    }
    debug.sort();
    Ok(debug)
}
