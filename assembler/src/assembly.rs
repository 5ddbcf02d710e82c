//! The assembler from outside: sources in, an image out.

use std::ops::Range;
use std::path::PathBuf;

use diagnostics::Diagnostics;
use sim_core::{Address, DebugInfo, Image};

use crate::layout::{self, config::Config};
use crate::limits::NAME_BYTES;
use crate::problem::{Outcome, error};
use crate::program::Program;
use crate::source::Source;
use crate::target::Target;
use crate::{debug, listing, parser};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// As `--target` spells it. Without it, a `.cpu` line decides, and then the 6502 is assumed.
    pub target: Option<String>,
    pub include_dirs: Vec<PathBuf>,
    pub fence: files::Fence,
    /// Constants that every module starts with.
    pub defines: Vec<(String, i64)>,
    /// An ld65 configuration. Without one, segments follow one another.
    pub config: Option<Source>,
    /// Where they may go without a configuration, if not all memory is RAM.
    pub memory: Option<Memory>,
    pub listing: bool,
}

/// The room that a board has for a program, in address order.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub ram: Vec<Range<Address>>,
    /// If there is any, it takes the code and constants. It also takes the first values of `DATA`,
    /// for a program that uses `__DATA_LOAD__` to copy them.
    pub rom: Vec<Range<Address>>,
}

#[derive(Clone, Debug)]
pub struct Assembly {
    pub image: Image,
    pub debug: DebugInfo,
    /// The size of the code and initialised data.
    pub stored_cells: u32,
    /// The number and address of each `.mark`, in the order of the source.
    pub marks: Vec<(u32, Address)>,
    pub listing: Option<String>,
    /// What ld65 would write, if there was a configuration.
    pub linked_file: Option<LinkedFile>,
    /// The files that `.include` and `.incbin` read.
    pub included: Vec<PathBuf>,
    pub warnings: Diagnostics,
}

/// The memory areas of a configuration, one after another.
#[derive(Clone, Debug, Default)]
pub struct LinkedFile {
    pub cells: Vec<u32>,
    /// The areas that the image cannot hold too, because others have their addresses.
    pub left_out: Vec<String>,
}

impl Assembly {
    /// The value of the symbol with exactly this name. For many look-ups, index `debug.symbols`.
    pub fn address_of(&self, name: &str) -> Option<Address> {
        let symbol = self.debug.symbols.iter().find(|symbol| symbol.name == name);
        symbol.map(|symbol| symbol.address)
    }
}

/// What a source shares with other modules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// Those that it uses.
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    /// The target that it names or needs, if any.
    pub target: Option<Target>,
}

/// Assembles each source as a module, and links them.
pub fn assemble(sources: &[Source], options: &Options) -> Result<Assembly, Diagnostics> {
    let mut program = parse(sources, options);
    let config = options.config.as_ref();
    let config = config.map(|config| parser::parse_config(&mut program, config, options));
    let linked = (!program.has_errors()).then(|| link(&mut program, config.as_ref(), options));
    match linked.transpose().map(Option::flatten) {
        Ok(Some(assembly)) => return Ok(assembly),
        Ok(None) => {}
        Err(problem) => program.report(problem),
    }
    Err(program.take_diagnostics())
}

/// Reads a source without linking it.
pub fn linkage(source: &Source, options: &Options) -> Result<Linkage, Diagnostics> {
    let mut program = parse(std::slice::from_ref(source), options);
    if program.has_errors() {
        return Err(program.take_diagnostics());
    }
    let sorted = |names: &mut dyn Iterator<Item = _>| {
        let mut names: Vec<_> = names.map(|name| program.names.text(name).into()).collect();
        names.sort();
        names.dedup();
        names
    };
    let imports = program.imports().map(|id| &program.symbols[id]);
    let used = imports.filter(|symbol| symbol.is_referenced);
    let needed = Some(program.target).filter(|&target| target != Target::default());
    Ok(Linkage {
        imports: sorted(&mut used.map(|symbol| symbol.name)),
        exports: sorted(&mut program.exports.keys().copied()),
        target: program.named_target.or(needed),
    })
}

fn parse(sources: &[Source], options: &Options) -> Program {
    let mut program = Program::new(options.listing);
    match options.target.as_deref().map(str::parse::<Target>) {
        Some(Ok(target)) => program.name_target(target),
        Some(Err(cause)) => {
            program.report(error(None, cause.to_string()));
            return program;
        }
        None => {}
    }
    for source in sources {
        parser::parse(&mut program, source, options);
    }
    program
}

/// `None` if errors have been reported.
fn link(
    program: &mut Program,
    config: Option<&Config>,
    options: &Options,
) -> Outcome<Option<Assembly>> {
    if let Some(symbol) = program.symbols.first_past(NAME_BYTES, &program.names) {
        let most = NAME_BYTES >> 20;
        let message =
            format!("the symbols' names, with their scopes, come to more than {most} MiB");
        return Err(error(symbol.span, message).hint("give the scopes shorter names"));
    }
    program.bind_imports();
    layout::lay_out(program, config, options.memory.as_ref())?;
    let cells = program.encode();
    if program.has_errors() {
        return Ok(None);
    }
    let (linked_file, mut image) = match config {
        Some(config) => {
            let (file, image) = layout::linked_file(program, config, &cells)?;
            (Some(file), image)
        }
        None => (None, program.image(&cells)?),
    };
    image.target = Some(program.target.to_string());
    image.entry = program.entry_of(&image)?;
    let rows = program.rows.as_ref();
    let marks = program.marks.iter();
    let debug = debug::debug_info(program);
    Ok(Some(Assembly {
        stored_cells: cells.iter().map(|cells| cells.len() as u32).sum(),
        marks: marks
            .map(|&(number, place)| (number, program.address_of(place)))
            .collect(),
        listing: rows.map(|rows| listing::listing(program, rows, &cells, &image, &debug)),
        debug,
        image,
        linked_file,
        included: std::mem::take(&mut program.files.included),
        warnings: program.take_diagnostics(),
    }))
}
