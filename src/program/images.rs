//! Loading a program that is built already.

use super::sources::is_source;
use super::{Program, ProgramArguments};
use crate::notation;
use anyhow::{Context, Result, bail, ensure};
use boards::Board;
use formats::{Format, ImageFile, Loaded, ReadOptions};
use sim_core::{Address, Cpu, DebugInfo, Flow, Image, InstructionCells};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

/// A file, and the address that `FILE@ADDR` gave it.
type Placed = (ImageFile, Option<Address>);

/// The images, together with what the sources among the files have built.
pub(super) fn load(
    arguments: &ProgramArguments,
    built: Option<Program>,
    mut board: Option<&mut Board>,
) -> Result<Program> {
    let files = arguments.files.iter();
    let files = files.filter(|it| !is_source(arguments.kind_of(it)));
    let files = files.map(|it| open(it, arguments.format));
    let files: Vec<Placed> = files.collect::<Result<_>>()?;
    ensure!(
        arguments.load.is_none() || files.iter().any(takes_load),
        "--load places raw images, and every file here has its address already\n  \
         help: leave it out, or use --entry to say where the run starts"
    );

    let mut parts = Vec::new();
    let mut program = match built {
        Some(built) if files.is_empty() => return Ok(built),
        Some(built) => {
            parts.push(("the sources".to_owned(), built.image.clone()));
            built
        }
        None => {
            let cpu = choose_cpu(arguments.target.as_deref(), &files)?;
            Program::new(cpu, Image::default(), DebugInfo::default())
        }
    };
    let cpu = program.cpu.clone();
    for placed @ (file, _) in &files {
        let Loaded { image, note } = read(placed, &*cpu, arguments, board.as_deref_mut())?;
        if let Some(note) = note {
            program.note(format_args!("{}: {note}", file.name));
        }
        parts.push((file.name.clone(), image));
    }
    let start_of_sources = program.image.lowest_address();
    program.image = formats::combine(&parts)?;
    if !program.has_reset_vector() {
        let entry = program.image.entry.or(start_of_sources);
        let is_raw = files.iter().all(|(file, _)| file.format == Format::Raw);
        let board_starts =
            board.is_some_and(|it| it.entry.is_some() || it.has_vector(&program.image));
        let guess = program.after_padding().filter(|_| is_raw && !board_starts);
        program.image.entry = entry.or(guess);
    }

    for (file, _) in &files {
        program.inputs.push(file.path.clone());
        match file.debug_info(&*cpu) {
            Ok(Some(debug)) => program.add_debug_info(debug, &file.path),
            Ok(None) if arguments.symbols.is_empty() => program.read_symbols_beside(&file.path),
            Ok(None) => {}
            Err(error) => program.pass_over(&error),
        }
    }
    Ok(program)
}

fn takes_load((file, address): &Placed) -> bool {
    file.format == Format::Raw && address.is_none()
}

/// One file's image, where its address, `--load` or the board puts it.
fn read(
    placed @ (file, address): &Placed,
    cpu: &dyn Cpu,
    arguments: &ProgramArguments,
    board: Option<&mut Board>,
) -> Result<Loaded> {
    check_target(file, cpu)?;
    let options = ReadOptions {
        load: address.or(arguments.load).unwrap_or(0),
        hex_addressing: arguments.hex_addressing,
    };
    let Loaded { mut image, note } = file.read(cpu.memory(), options)?;
    if file.format == Format::Raw && arguments.entry.is_none() {
        refuse_second_padding(file, &image, cpu)?;
    }
    if let Some(board) = board
        && takes_load(placed)
        && arguments.load.is_none()
    {
        let placed = board.place_raw(&image.segments()[0].cells);
        image = placed.map_err(|problem| problem.in_file(&file.name))?;
        image = without_padding(image, board);
    }
    // With --entry, files may disagree on theirs.
    image.entry = image.entry.filter(|_| arguments.entry.is_none());
    Ok(Loaded { image, note })
}

/// Padding from address 0 must not wipe out what the machine file puts there.
fn without_padding(image: Image, board: &Board) -> Image {
    let start = after_padding(&image, &**board.cpu());
    match (start, image.segments()) {
        (Some(start), [only]) if only.start == 0 && !board.has_vector(&image) => {
            Image::at(start, only.cells[start as usize..].iter().copied())
        }
        _ => image,
    }
}

/// A file that is padded up to the very address that it is given has that address already.
fn refuse_second_padding(file: &ImageFile, image: &Image, cpu: &dyn Cpu) -> Result<()> {
    let (name, load) = (&file.name, image.lowest_address().unwrap_or(0));
    ensure!(
        load == 0 || after_padding(image, cpu) != Some(2 * load),
        "{name} is padded with zeros up to ${load:04X}, so it is an image from address 0\n  \
         help: leave out the address, or give --entry if the zeros are meant"
    );
    Ok(())
}

/// Where a raw image would start, if the zeros that it begins with can only be padding.
pub(super) fn after_padding(image: &Image, cpu: &dyn Cpu) -> Option<Address> {
    let zeros = InstructionCells::default();
    let flow = cpu.decode(0, zeros).map_or(Flow::End, |it| it.flow);
    let first = image.segments().first()?;
    let padding = first.cells.iter().position(|&cell| cell != 0)?;
    let address = first.start + padding as Address;
    (flow != Flow::Next && address as usize >= zeros.len()).then_some(address)
}

/// An ELF file may be run on another variant of its CPU, but not on another CPU.
fn check_target(file: &ImageFile, cpu: &dyn Cpu) -> Result<()> {
    let Some(own) = file.target().filter(|_| file.format == Format::Elf) else {
        return Ok(());
    };
    let (name, chosen) = (&file.name, cpu.name());
    ensure!(
        targets::cpu(&own).with_context(|| name.clone())?.memory() == cpu.memory(),
        "{name} is for {own}, not for {chosen}\n  help: leave out -t"
    );
    Ok(())
}

fn open(argument: &Path, format: Option<Format>) -> Result<Placed> {
    let name = argument.file_name().and_then(OsStr::to_str);
    let placed = name.and_then(|it| it.rsplit_once('@'));
    let placed = placed.map(|(name, address)| (argument.with_file_name(name), address));
    let Some((path, address)) = placed.filter(|it| !argument.exists() && it.0.is_file()) else {
        return Ok((ImageFile::open(argument, format)?, None));
    };
    let address = notation::number(address).with_context(|| argument.display().to_string())?;
    let file = ImageFile::open(&path, format)?;
    ensure!(
        file.format == Format::Raw,
        "{}: a {} image has its own addresses\n  help: only a raw image takes @ADDR",
        file.name,
        file.format
    );
    Ok((file, Some(address)))
}

fn choose_cpu(target: Option<&str>, files: &[Placed]) -> Result<Arc<dyn Cpu>> {
    if let Some(target) = target {
        return Ok(targets::cpu(target)?);
    }
    let choices = || format!("choose one with -t: {}", targets::names().join(", "));
    let mut named = files
        .iter()
        .filter_map(|(file, _)| Some((&file.name, file.target()?)));
    let Some((name, target)) = named.next() else {
        let name = files.first().map_or("", |(file, _)| &file.name);
        bail!(
            "{name}: the file does not name its target\n  help: {}",
            choices()
        );
    };
    if let Some((other_name, other)) = named.find(|(_, other)| *other != target) {
        bail!(
            "{name} is for {target}, but {other_name} is for {other}\n  help: {}",
            choices()
        );
    }
    targets::cpu(&target).with_context(|| name.clone())
}
