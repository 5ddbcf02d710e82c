//! `retrosim build`

use crate::program::{Needs, Products, Program, ProgramArguments, Sources};
use crate::{messages, notation, status};
use anyhow::{Context, Result, bail, ensure};
use compiler::View;
use formats::{Format, HexAddressing, Problem};
use serde_json::json;
use sim_core::Address;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[command(group = clap::ArgGroup::new("wanted").required(true).multiple(true))]
pub struct Arguments {
    /// Write .hex, .bin, .prg, .elf, .s (assembly), .lst (listing) or .lbl (labels) (repeatable)
    #[arg(short, long, value_name = "OUT", group = "wanted")]
    output: Vec<PathBuf>,

    /// Print a stage of the work; dag, callgraph and symbols are graphs for dot
    #[arg(long, value_name = "WHAT", group = "wanted")]
    emit: Option<Stage>,

    /// Print the program's size and sections as one JSON object
    #[arg(long, group = "wanted")]
    json: bool,

    /// Start a raw output at this address, as for a ROM [default: 0]
    #[arg(long, value_name = "ADDR", value_parser = notation::number::<Address>)]
    from: Option<Address>,

    #[command(flatten)]
    program: ProgramArguments,
}

const AFTER_HELP: &str = "\
Examples:
  retrosim build game.c sound.s -o game.hex -o game.elf
  retrosim build sieve.c -t jackal,mul -Os --json
  retrosim build blink.c --machine breadboard -o rom.bin
  retrosim build monitor.s -C board.cfg -o monitor.rom
  retrosim build monitor.s --emit listing
  retrosim build game.c --emit callgraph | dot -Tsvg > calls.svg";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Stage {
    Asm,
    Listing,
    Quads,
    Dag,
    Callgraph,
    Symbols,
    Offsets,
    Histogram,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Hex,
    Raw,
    Prg,
    Elf,
    /// The file that an ld65 configuration describes.
    Linked,
    Assembly,
    Listing,
    Labels,
}

pub fn main(arguments: &Arguments) -> Result<u8> {
    let paths = arguments.output.iter();
    let outputs: Vec<_> = paths
        .map(|path| arguments.output_for(path))
        .collect::<Result<_>>()?;
    ensure!(
        arguments.from.is_none() || outputs.contains(&Output::Raw),
        "--from is for raw outputs, and a configuration makes its own"
    );
    let needs = Needs {
        listing: outputs.contains(&Output::Listing) || arguments.emit == Some(Stage::Listing),
        only_linked_file: !outputs.contains(&Output::Hex) && !outputs.contains(&Output::Elf),
        ..Needs::default()
    };
    // The compiler's stages can be seen even of a program that then does not fit.
    let is_linked = needs.listing || arguments.json || !outputs.is_empty();
    let program = is_linked
        .then(|| arguments.program.load_for(&needs))
        .transpose()?;
    let shown = arguments
        .emit
        .map(|stage| arguments.show(stage, program.as_ref()));
    let mut shown = shown.transpose().context("--emit")?;
    if let Some(program) = &program {
        arguments.write(&outputs, program)?;
        if arguments.json {
            shown = Some(format!("{}\n", summary(program, shown)));
        }
    }
    messages::print(shown.unwrap_or_default())?;
    Ok(status::SUCCESS)
}

impl Arguments {
    fn write(&self, outputs: &[Output], program: &Program) -> Result<()> {
        let mut contents = Vec::new();
        for (path, &output) in self.output.iter().zip(outputs) {
            let bytes = self.contents(output, path, program);
            contents.push((path, bytes.with_context(|| path.display().to_string())?));
        }
        files::write_all(&contents, &program.inputs)?;
        let is_image =
            |it: &Output| matches!(it, Output::Hex | Output::Raw | Output::Prg | Output::Elf);
        if outputs.iter().any(is_image) {
            program.note_lost_platform();
        }
        Ok(())
    }

    fn output_for(&self, path: &Path) -> Result<Output> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match (Format::from_extension(path), extension.to_str()) {
            (Some(Format::Hex), _) => Output::Hex,
            (Some(Format::Elf), _) => Output::Elf,
            (_, Some("s" | "asm")) => Output::Assembly,
            (_, Some("lst")) => Output::Listing,
            (_, Some("lbl")) => Output::Labels,
            (_, Some("c" | "h" | "jack" | "a65" | "inc" | "cfg")) => {
                bail!(
                    "{}: this is the name of a source, not of an output",
                    path.display()
                )
            }
            _ if self.program.build.config.is_some() => Output::Linked,
            (Some(Format::Raw), _) => Output::Raw,
            (Some(Format::Prg), _) => Output::Prg,
            _ => bail!(
                "{}: the extension does not tell what to write\n  \
                 help: use .hex, .bin, .prg, .elf, .s, .lst or .lbl",
                path.display()
            ),
        })
    }

    fn contents(&self, output: Output, path: &Path, program: &Program) -> Result<Vec<u8>> {
        let (image, shape) = (&program.image, program.cpu.memory());
        Ok(match output {
            Output::Hex => {
                let addressing = self.program.hex_addressing.unwrap_or(HexAddressing::Bytes);
                formats::write_hex(image, shape, addressing).into_bytes()
            }
            Output::Raw => self.raw(path, program)?,
            Output::Prg => {
                ensure!(shape.cell_bytes() == 1, "PRG files are for the 6502 family");
                note_lost_entry(path, program, image.lowest_address().unwrap_or(0));
                formats::write_prg(image)
            }
            Output::Elf => {
                let folder = std::env::current_dir().unwrap_or_default();
                formats::write_elf(image, &program.debug, &*program.cpu, &folder)
                    .map_err(|problem| anyhow::anyhow!(problem.cause))?
            }
            Output::Linked => {
                let file = products(program)?.linked_file.as_ref();
                shape.bytes_from_cells(file.map_or(&[], |file| &file.cells))
            }
            Output::Assembly => {
                let text = products(program)?.assembly.clone();
                text.context("the program is assembly already")?
                    .into_bytes()
            }
            Output::Listing => self.show(Stage::Listing, Some(program))?.into_bytes(),
            Output::Labels => formats::write_labels(&program.debug).into_bytes(),
        })
    }

    fn raw(&self, path: &Path, program: &Program) -> Result<Vec<u8>> {
        let (image, shape) = (&program.image, program.cpu.memory());
        let board = program.board.as_ref().filter(|_| self.from.is_none());
        let rom = board.map_or(Ok(None), |it| it.rom_image(image));
        let rom = rom.map_err(|problem| explain_rom(problem, program))?;
        let (from, lowest) = (self.from.unwrap_or(0), image.lowest_address().unwrap_or(0));
        ensure!(
            from <= lowest,
            "--from would leave out the program's ${lowest:04X}"
        );
        let (load, start, bytes) = match rom {
            Some((load, cells)) => (load, load, shape.bytes_from_cells(&cells)),
            None => {
                let bytes =
                    formats::write_raw(image, shape).split_off(from as usize * shape.cell_bytes());
                (from, program.after_padding().unwrap_or(from), bytes)
            }
        };
        if let Some(board) = board
            && !board.finds_place(&shape.cells_from_bytes(&bytes).unwrap_or_default(), image)
        {
            let path = path.display();
            messages::note(format_args!(
                "{path} cannot say where it loads; run it as {path}@0x{load:04X}, or write .hex"
            ));
        }
        note_lost_entry(path, program, start);
        Ok(bytes)
    }

    fn show(&self, stage: Stage, program: Option<&Program>) -> Result<String> {
        let view = match stage {
            Stage::Listing => {
                let products = program.map(products).transpose()?;
                return Ok(products
                    .and_then(|it| it.listing.clone())
                    .unwrap_or_default());
            }
            Stage::Asm => None,
            Stage::Quads => Some(View::Quads),
            Stage::Dag => Some(View::Dag),
            Stage::Callgraph => Some(View::CallGraph),
            Stage::Symbols => Some(View::Symbols),
            Stage::Offsets => Some(View::Offsets),
            Stage::Histogram => Some(View::Histogram),
        };
        Sources::read(&self.program)?.show(view)
    }
}

fn products(program: &Program) -> Result<&Products> {
    let products = program.products.as_ref();
    products.context("only sources have this\n  help: `retrosim disasm` shows an image as assembly")
}

/// The usual reason why a program is more than a ROM is that it has variables with first values.
fn explain_rom(problem: Problem, program: &Program) -> anyhow::Error {
    let rom = program.board.as_ref().map(|it| it.room().rom);
    let is_in_rom = |at| rom.iter().flatten().any(|range| range.contains(&at));
    let mut data = (program.debug.sections.iter()).filter(|it| it.name == "DATA");
    let is_lost = |at| program.image.get(at).is_some() && !is_in_rom(at);
    let help = match data.any(|it| is_lost(it.range.start)) {
        true => "a ROM cannot fill the DATA segment: copy __DATA_SIZE__ cells from __DATA_LOAD__ \
            to __DATA_RUN__ at the start, or move constants to RODATA"
            .into(),
        false => problem.help,
    };
    anyhow::anyhow!("{}\n  help: {help}", problem.cause)
}

/// Raw and PRG files keep no entry, so a run starts at the machine's, through the vector, or else
/// at `start`.
fn note_lost_entry(path: &Path, program: &Program, start: Address) {
    let (image, board) = (&program.image, program.board.as_ref());
    let has_vector = board.map_or(program.has_reset_vector(), |it| it.has_vector(image));
    let entry = match (board.and_then(|it| it.entry), has_vector) {
        (Some(own), _) => image.entry.filter(|&entry| entry != own),
        (None, true) => image.entry,
        (None, false) => image
            .entry
            .or(image.lowest_address())
            .filter(|&entry| entry != start),
    };
    if let Some(entry) = entry {
        let path = path.display();
        messages::note(format_args!(
            "{path} cannot say where it starts; run it with --entry 0x{entry:04X}, or write .hex"
        ));
    }
}

fn summary(program: &Program, shown: Option<String>) -> serde_json::Value {
    let loaded = || {
        program
            .image
            .segments()
            .iter()
            .map(|it| it.cells.len())
            .sum()
    };
    let products = program.products.as_ref();
    let cells: usize = products.map_or_else(loaded, |it| it.stored_cells as usize);
    let sections = program.debug.sections.iter().map(|section| {
        json!({
            "name": section.name,
            "kind": format!("{:?}", section.kind).to_lowercase(),
            "address": section.range.start,
            "cells": section.range.len(),
        })
    });
    let mut summary = json!({
        "target": program.cpu.name(),
        "bytes": cells * program.cpu.memory().cell_bytes(),
        "cells": cells,
        "sections": sections.collect::<Vec<_>>(),
    });
    if let Some(text) = shown {
        summary["emit"] = text.into();
    }
    summary
}
