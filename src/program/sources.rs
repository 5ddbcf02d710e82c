//! Building a program from its sources.

use super::{Needs, Program, ProgramArguments, basic, machine};
use crate::messages;
use anyhow::{Context, Result, ensure};
use assembler::{LinkedFile, Target};
use boards::Board;
use compiler::{Define, Language, Level, Source, View};
use formats::{Format, ImageFile, ReadOptions};
use sim_core::{DebugInfo, Image};
use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What a build makes besides the program itself.
#[derive(Clone, Debug, Default)]
pub struct Products {
    /// The size of the code and initialised data.
    pub stored_cells: u32,
    /// The compiler's output, if the program has any C.
    pub assembly: Option<String>,
    pub listing: Option<String>,
    /// What ld65 would write, if there was a configuration.
    pub linked_file: Option<LinkedFile>,
    /// If the optimiser has run, the names that it left as they are declared.
    pub kept: Option<Vec<String>>,
}

pub fn is_source(path: &Path) -> bool {
    Language::of(path).is_some() || basic::is_listing(path)
}

/// A program's source files, read.
pub struct Sources<'a> {
    /// With a board, they name its CPU as the target.
    pub(super) arguments: Cow<'a, ProgramArguments>,
    pub(super) board: Option<Board>,
    /// All of them, as text.
    texts: Vec<Source>,
    /// Those in assembly, whose strings are bytes in any encoding.
    assembly: Vec<assembler::Source>,
}

impl<'a> Sources<'a> {
    pub fn read(arguments: &'a ProgramArguments) -> Result<Self> {
        let (arguments, board) = arguments.on_board()?;
        let (mut texts, mut assembly) = (Vec::new(), Vec::new());
        for path in &arguments.files {
            let kind = arguments.kind_of(path);
            if !is_source(kind) {
                continue;
            }
            let bytes = formats::read_file(path)?;
            let mut source = Source::new(kind, files::text(&bytes));
            source.path.clone_from(path);
            if source.language == Language::Assembly {
                assembly.push(assembler::Source::new(path, bytes));
            }
            texts.push(source);
        }
        Ok(Self {
            arguments,
            board,
            texts,
            assembly,
        })
    }

    /// The program, if it is in BASIC.
    fn listing(&self) -> Result<Option<&Source>> {
        let is_listing = |it: &&Source| basic::is_listing(self.arguments.kind_of(&it.path));
        let listing = self.texts.iter().find(is_listing);
        ensure!(
            listing.is_none() || self.texts.len() == 1,
            "a BASIC program is one file, with no other source"
        );
        ensure!(
            listing.is_none() || self.board.is_none(),
            "compiled BASIC has a memory map and a console of its own\n  help: leave out --machine"
        );
        Ok(listing)
    }

    fn has_c(&self) -> bool {
        self.assembly.len() < self.texts.len()
    }

    /// The target of a program with C in it: that of `-t`, a `.cpu` line or a `.jack` file.
    fn target(&self) -> Result<Target> {
        if let Some(name) = &self.arguments.target {
            return Ok(name.parse()?);
        }
        let is_jack = |source: &Source| source.language == Language::Jack;
        let usual = match self.texts.iter().any(is_jack) {
            true => Target::Jackal(Default::default()),
            false => Target::default(),
        };
        // A file that does not assemble yet names nothing; the build will say what is wrong.
        let options = self.assembler_options(false).unwrap_or_default();
        let named = |source| assembler::linkage(source, &options).ok()?.target;
        Ok(self.assembly.iter().find_map(named).unwrap_or(usual))
    }

    fn compiler_options(&self, needs: &Needs) -> Result<compiler::Options> {
        // Under a configuration `.org` places nothing, and the start-up code copies no data.
        ensure!(
            self.arguments.build.config.is_none(),
            "-C lays out programs of assembly alone\n  help: for C, give the RAM and ROM in a file for --machine, \
             such as `retrosim machines breadboard` prints"
        );
        let level: Level = self.arguments.build.level.unwrap_or(needs.level);
        let mut options = self.arguments.build.options(self.target()?, level);
        options.keep.extend(needs.names.iter().cloned());
        options.dumped = needs.dumped.clone();
        options.board = self.board.as_ref().map(machine::for_compiler);

        options.listing = needs.listing;
        Ok(options)
    }

    fn config(&self) -> Result<Option<assembler::Source>> {
        let read = |path: &PathBuf| {
            let bytes = formats::read_file(path)?;
            Ok(assembler::Source::new(path, bytes))
        };
        self.arguments.build.config.as_ref().map(read).transpose()
    }

    fn assembler_options(&self, listing: bool) -> Result<assembler::Options> {
        let define = |it: &Define| {
            let Define { name, value } = it;
            let number = it.number().with_context(|| {
                format!("-D {name}: `{value}` is no number; write one like 512, 0x200 or '$200'")
            })?;
            Ok((name.clone(), number))
        };
        let build = &self.arguments.build;
        Ok(assembler::Options {
            target: self.arguments.target.clone(),
            include_dirs: build.include_folders.clone(),
            fence: build.fence.clone(),
            defines: build.defines.iter().map(define).collect::<Result<_>>()?,
            config: self.config()?,
            memory: self.board.as_ref().map(machine::memory),
            listing,
        })
    }

    /// A stage of the compiler's work or, with no `view`, the assembly that it ends in.
    pub fn show(&self, view: Option<View>) -> Result<String> {
        if let (Some(listing), None) = (self.listing()?, view) {
            let program = basic::build(
                &self.arguments,
                &listing.path,
                &listing.text,
                &Needs::default(),
            )?;
            return Ok(program
                .products
                .and_then(|it| it.assembly)
                .unwrap_or_default());
        }
        ensure!(
            self.has_c() && self.listing()?.is_none(),
            "only a program with C in it has this"
        );
        let mut options = self.compiler_options(&Needs::default())?;
        // Only a build tells whether the fastest code fits.
        if options.level == Level::Speed
            && matches!(view, None | Some(View::Quads | View::Dag))
            && let Ok(built) = compiler::build(&self.texts, &options)
            && built.level != options.level
        {
            messages::note("this is the code for -Os, since that for -O2 does not fit");
            options.level = built.level;
        }
        match view {
            Some(view) => Ok(compiler::show(&self.texts, &options, view)?),
            None => Ok(compiler::compile(&self.texts, &options)?.assembly),
        }
    }

    /// `None` if there are no sources.
    pub fn build(&self, needs: &Needs) -> Result<Option<Program>> {
        let Some(first) = self.texts.first() else {
            return Ok(None);
        };
        let mut program = match (self.listing()?, self.has_c()) {
            (Some(listing), _) => {
                basic::build(&self.arguments, &listing.path, &listing.text, needs)?
            }
            (None, true) => self.compile(needs)?,
            (None, false) => self.assemble(needs)?,
        };
        program
            .inputs
            .extend(self.texts.iter().map(|it| it.path.clone()));
        program.inputs.extend(self.arguments.build.config.clone());
        if let Some(file) = program
            .products
            .as_ref()
            .and_then(|it| it.linked_file.clone())
        {
            self.load_linked_file(&file, needs, &mut program)?;
        }
        let (name, is_empty) = (first.path.display(), program.image.segments().is_empty());
        ensure!(!is_empty, "{name}: the program has no code or data");
        Ok(Some(program))
    }

    fn compile(&self, needs: &Needs) -> Result<Program> {
        if let Some(board) = &self.board {
            board.check_stack().map_err(|it| it.in_file(&board.name))?;
        }
        let mut options = self.compiler_options(needs)?;
        let built = compiler::build(&self.texts, &options)?;
        let mut program = Program {
            inputs: built.inputs,
            remarks: built.warnings.0.iter().map(ToString::to_string).collect(),
            products: Some(Products {
                stored_cells: built.stored_cells,
                assembly: Some(built.assembly),
                listing: built.listing,
                kept: (options.level != Level::Debug).then(|| options.keep.clone()),
                ..Products::default()
            }),
            ..for_own_target(built.image, built.debug)?
        };

        // Building again without them is the one sure way to know, and takes milliseconds.
        let mut names = [&needs.names[..], &needs.dumped].concat();
        // Others are parameters, locals or slips.
        let debug = &program.debug;
        let globals: HashSet<_> = debug.globals.iter().map(|it| &it.name).collect();
        names.retain(|it| globals.contains(it) || debug.symbol_named(it).is_some());
        let names = names.join(", ");
        (options.keep, options.dumped) = (self.arguments.build.keep.clone(), Vec::new());
        let differs = |free: compiler::Program| free.image != program.image;
        if !names.is_empty() && compiler::build(&self.texts, &options).is_ok_and(differs) {
            program.note(format_args!(
                "keeping {names} as declared changes the code, and so may change its timing"
            ));
        }
        Ok(program)
    }

    fn assemble(&self, needs: &Needs) -> Result<Program> {
        let options = self.assembler_options(needs.listing)?;
        let built = assembler::assemble(&self.assembly, &options)?;
        Ok(Program {
            inputs: built.included,
            remarks: built.warnings.0.iter().map(ToString::to_string).collect(),
            products: Some(Products {
                stored_cells: built.stored_cells,
                listing: built.listing,
                linked_file: built.linked_file,
                ..Products::default()
            }),
            ..for_own_target(built.image, built.debug)?
        })
    }

    /// A configuration may make a file with a header, which then says how it is loaded.
    fn load_linked_file(
        &self,
        file: &LinkedFile,
        needs: &Needs,
        program: &mut Program,
    ) -> Result<()> {
        let shape = program.cpu.memory();
        let bytes = shape.bytes_from_cells(&file.cells);
        let loaded = Format::from_signature(&bytes).and_then(|format| {
            let file = ImageFile::new(&self.texts[0].path, bytes, Some(format)).ok()?;
            file.read(shape, ReadOptions::default()).ok()
        });
        match loaded {
            Some(loaded) => {
                if let (None, Some(target)) = (&self.arguments.target, &loaded.image.target) {
                    program.cpu = targets::cpu(target)?;
                }
                program.image = loaded.image;
            }
            None if file.left_out.is_empty() || needs.only_linked_file => {}
            None => program.note(format_args!(
                "areas at the addresses of others are left out ({} in all, the first being {})",
                file.left_out.len(),
                file.left_out[0],
            )),
        }
        Ok(())
    }
}

fn for_own_target(image: Image, debug: DebugInfo) -> Result<Program> {
    let cpu = targets::cpu(image.target.as_deref().unwrap_or_default())?;
    Ok(Program::new(cpu, image, debug))
}
