//! The way to the assembler and back: the user's assembly, and the generated text.

use std::path::PathBuf;

use sim_core::{DebugInfo, Image};

use crate::backend::Listing;
use crate::ir::Module;
use crate::link::AssemblyNames;
use crate::{Diagnostic, Diagnostics, Excerpt, Language, Level, Options, Source, debug_info};

/// A program that is ready to run.
#[derive(Clone, Debug)]
pub struct Program {
    /// It assembles by itself to the same image.
    pub assembly: String,
    pub image: Image,
    pub debug: DebugInfo,
    /// The size of the code and initialised data.
    pub stored_cells: u32,
    /// The assembler's listing, if the options ask for one.
    pub listing: Option<String>,
    /// Every file that went into it, headers included.
    pub inputs: Vec<PathBuf>,
    pub warnings: Diagnostics,
    /// That of the options, unless only the smallest code would fit.
    pub level: Level,
}

/// The name of the generated text, to the assembler.
pub(crate) const GENERATED: &str = "<generated>";

fn assembly_sources(sources: &[Source]) -> impl Iterator<Item = &Source> {
    sources.iter().filter(|s| s.language == Language::Assembly)
}

fn for_assembler(source: &Source) -> assembler::Source {
    assembler::Source::new(&source.path, &source.text)
}

/// The `-D` options that give a number, which assembly can use too.
fn numeric_defines(options: &Options) -> impl Iterator<Item = (String, i64)> {
    let defines = options.defines.iter();
    defines.filter_map(|it| Some((it.name.clone(), it.number()?)))
}

fn assembler_options(sources: &[Source], options: &Options) -> assembler::Options {
    let has_assembly = assembly_sources(sources).next().is_some();
    assembler::Options {
        target: Some(options.target.to_string()),
        include_dirs: options.include_folders.clone(),
        fence: options.fence.clone(),
        defines: numeric_defines(options).filter(|_| has_assembly).collect(),
        config: None,
        memory: options.board.as_ref().map(|it| it.memory.clone()),
        listing: false,
    }
}

/// What the assembly sources take from C and give to it.
pub(crate) fn names(
    sources: &[Source],
    options: &Options,
) -> Result<AssemblyNames, Vec<Diagnostic>> {
    let mut names = AssemblyNames::default();
    for source in assembly_sources(sources) {
        let linkage =
            assembler::linkage(&for_assembler(source), &assembler_options(sources, options));
        let linkage = linkage.map_err(|found| relocated(found, |_| None))?;
        names.imports.extend(linkage.imports);
        names.exports.extend(linkage.exports);
    }
    Ok(names)
}

/// The generated text, and then each assembly source as a module of its own.
pub(crate) fn whole_text(listing: &Listing, sources: &[Source], options: &Options) -> String {
    let mut text = listing.text().to_owned();
    for source in assembly_sources(sources) {
        let name = source.path.to_string_lossy();
        let name = name.replace(|c: char| c == '"' || files::is_unprintable(c), "_");
        text += &format!("\n        .module \"{name}\"\n");
        for (name, value) in numeric_defines(options) {
            text += &format!(".ifndef {name}\n{name} = {value}\n.endif\n");
        }
        text += source.text.trim_start_matches('\u{FEFF}');
        text.push('\n');
    }
    text
}

pub(crate) fn assemble(
    module: &Module,
    listing: &Listing,
    sources: &[Source],
    options: &Options,
) -> Result<Program, Vec<Diagnostic>> {
    let run = |generated: &str, listing: bool| {
        let generated = assembler::Source::new(GENERATED, generated);
        let others = assembly_sources(sources).map(for_assembler);
        let modules: Vec<_> = [generated].into_iter().chain(others).collect();
        let options = assembler_options(sources, options);
        assembler::assemble(&modules, &assembler::Options { listing, ..options })
    };
    let in_c = |line| module.excerpt(listing.position_of_marked_line(line)?);
    let assembly = run(&listing.marked_text(), false).map_err(|found| relocated(found, in_c))?;
    let listed = options.listing.then(|| run(listing.text(), true));
    let listed = listed
        .transpose()
        .map_err(|found| relocated(found, |_| None))?;

    let mut inputs: Vec<_> = sources.iter().map(|source| source.path.clone()).collect();
    inputs.extend(module.headers.iter().cloned());
    inputs.extend(assembly.included);
    inputs.sort();
    inputs.dedup();
    Ok(Program {
        assembly: whole_text(listing, sources, options),
        image: assembly.image,
        debug: debug_info::complete(assembly.debug, module, listing, &assembly.marks),
        stored_cells: assembly.stored_cells,
        listing: listed.and_then(|assembly| assembly.listing),
        inputs,
        level: options.level,
        warnings: Diagnostics(relocated(assembly.warnings, in_c)),
    })
}

/// `in_c` gives the source of a line of generated text, as inline assembly can be at fault.
fn relocated(found: Diagnostics, in_c: impl Fn(u32) -> Option<Excerpt>) -> Vec<Diagnostic> {
    let relocate = |mut found: Diagnostic| {
        let at_fault = found.excerpts.first().filter(|it| it.file == GENERATED);
        if let Some(line) = at_fault.map(|it| it.line) {
            return found.at(in_c(line));
        }
        found.excerpts.retain(|it| it.file != GENERATED);
        found
    };
    found.0.into_iter().map(relocate).collect()
}
