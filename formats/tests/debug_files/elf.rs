//! ELF with DWARF, written and read back.

use std::fs;
use std::path::Path;
use std::process::Command;

use formats::{ImageFile, ReadOptions};
use sim_core::debug_info::{BitField, Location, Storage, Symbol, SymbolKind, Type};
use sim_core::{DebugInfo, Image, Platform};

use crate::sample;

const TARGETS: [&str; 5] = ["6502", "2a03", "65c02", "jackal,regs=16,mul", "ucode"];

pub fn read(bytes: Vec<u8>) -> Result<(Image, DebugInfo), Box<dyn std::error::Error>> {
    let file = ImageFile::new(Path::new("a.out"), bytes, None)?;
    let cpu = targets::cpu(&file.target().unwrap_or_default())?;
    let image = file.read(cpu.memory(), ReadOptions::default())?.image;
    Ok((image, file.debug_info(&*cpu)?.unwrap_or_default()))
}

fn output(folder: &Path, line: &str) -> String {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let output = command.args(words).current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{line}: {text}");
    text
}

#[test]
fn everything_that_is_written_is_read_back_on_every_target() {
    for target in TARGETS {
        let cpu = targets::cpu(target).unwrap();
        let (image, debug) = read(sample::elf(&*cpu)).unwrap();
        assert_eq!(image, sample::image(&*cpu), "{target}");
        assert_eq!(debug, sample::debug_info(&*cpu), "{target}");
    }
}

#[test]
fn symbols_that_share_a_long_name_count_it_each() {
    let cpu = targets::cpu("6502").unwrap();
    let symbol = |address| Symbol {
        name: "n".repeat(if address == 0 { 1 << 20 } else { 1 }),
        address,
        size: 0,
        kind: SymbolKind::Label,
    };
    let debug = DebugInfo {
        symbols: (0..300).map(symbol).collect(),
        ..DebugInfo::default()
    };
    let mut bytes =
        formats::write_elf(&sample::image(&*cpu), &debug, &*cpu, Path::new("")).unwrap();

    let elf = goblin::elf::Elf::parse(&bytes).unwrap();
    let name_length = |it: &goblin::elf::Sym| elf.strtab[it.st_name].len();
    let long = elf.syms.iter().max_by_key(name_length).unwrap().st_name as u32;
    let mut headers = elf.section_headers.iter();
    let table = headers.find(|it| it.sh_type == goblin::elf::section_header::SHT_SYMTAB);
    let table = table.unwrap().file_range().unwrap();
    // A symbol has 16 bytes, and starts with the offset of its name.
    for symbol in bytes[table].chunks_mut(16) {
        symbol[..4].copy_from_slice(&long.to_le_bytes());
    }
    let refusal = read(bytes).unwrap_err().to_string();
    assert!(refusal.contains("more than 256 MiB"), "{refusal}");
}

#[test]
fn an_entry_of_the_programs_own_is_kept() {
    let cpu = targets::cpu("jackal").unwrap();
    let mut image = sample::image(&*cpu);
    image.entry = Some(0);
    let bytes = formats::write_elf(&image, &DebugInfo::default(), &*cpu, Path::new("")).unwrap();
    assert_eq!(read(bytes).unwrap(), (image, DebugInfo::default()));
}

#[test]
fn the_users_source_text_stays_out_of_the_file() {
    let cpu = targets::cpu("6502").unwrap();
    let mut debug = sample::debug_info(&*cpu);
    debug.files[0].text = Some("a secret".into());
    let bytes = formats::write_elf(&sample::image(&*cpu), &debug, &*cpu, Path::new("/")).unwrap();
    assert!(!bytes.windows(6).any(|window| window == b"secret"));
}

#[test]
fn a_file_for_another_machine_or_one_cut_short_is_refused() {
    let ours = sample::elf(&*targets::cpu("ucode").unwrap());
    let refusal = |bytes: Vec<u8>| read(bytes).unwrap_err().to_string();
    assert!(refusal(ours[..100].into()).contains("no valid ELF"));

    let note = ours.windows(9).position(|it| it == b"retrosim\0").unwrap();
    let mut foreign = ours.clone();
    (foreign[note], foreign[18]) = (b'x', 62);
    assert!(refusal(foreign).contains("for the machine X86_64"));

    // The first segment's size in the file, after the 52 bytes of the header.
    let mut long = ours;
    long[52 + 16 + 2] = 0x10;
    assert!(refusal(long).contains("ends inside a segment"));
}

#[test]
#[ignore = "needs llvm-dwarfdump and llvm-readelf"]
fn llvm_accepts_our_files() {
    let folder = tempfile::tempdir().unwrap();
    for target in TARGETS {
        let bytes = sample::elf(&*targets::cpu(target).unwrap());
        fs::write(folder.path().join("a.elf"), bytes).unwrap();
        let verdict = output(folder.path(), "llvm-dwarfdump --verify a.elf");
        assert!(
            verdict.contains("No errors") && !verdict.contains("warning"),
            "{verdict}"
        );
        let found = output(folder.path(), "llvm-dwarfdump --lookup 5 a.elf");
        assert!(
            found.contains("\"helper\"") && found.contains("line 8"),
            "{found}"
        );
        let headers = output(folder.path(), "llvm-readelf --all a.elf");
        assert!(
            headers.contains("main@loop") && !headers.contains("warning"),
            "{headers}"
        );
    }
}

/// No llvm-mos is packaged, so another 8-bit compiler's file is given the 6502's machine number.
#[test]
#[ignore = "needs avr-gcc"]
fn another_compilers_dwarf_is_read() {
    let source = "struct flags { unsigned a : 3, b : 9; };
        volatile struct flags grid[2][3] __attribute__((section(\".text\")));
        static inline int twice(int n) { grid[0][0].a = n;
            return n * 2; }
        int main(void) {
            return twice(grid[1][1].b); }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), source).unwrap();
    for version in [2, 4] {
        output(
            folder.path(),
            &format!("avr-gcc -w -mmcu=atmega328 -O1 -gdwarf-{version} a.c"),
        );
        let mut bytes = fs::read(folder.path().join("a.out")).unwrap();
        bytes[18..20].copy_from_slice(&6502u16.to_le_bytes());
        bytes[36..40].copy_from_slice(&0x0Bu32.to_le_bytes());
        let (image, debug) = read(bytes).unwrap();
        assert_eq!(image.target.as_deref(), Some("65c02"));
        assert_eq!(image.platform, Platform::LlvmMos);

        let grid = debug.global_named("grid", 0).unwrap();
        let address = debug.symbol_named("grid").unwrap().address;
        assert_eq!(grid.storage, Storage::Fixed(Location::Memory(address)));
        assert_eq!(debug.type_name(grid.ty.unwrap()), "struct flags [2][3]");
        let second_member = |ty: &Type| match ty {
            Type::Record { members, .. } => members[1].bit_field,
            _ => None,
        };
        let field = debug.types.iter().find_map(second_member);
        assert_eq!(field, Some(BitField { shift: 3, width: 9 }));

        let inlined = debug.inlined_calls_of("twice")[0].ranges[0].start;
        let frames = debug.frames_at(inlined);
        let rows: Vec<_> = frames
            .iter()
            .map(|it| (it.name, it.position.unwrap().line))
            .collect();
        assert_eq!(rows, [("twice", 3), ("main", 6)]);
    }
}
