//! The two operands of `trace diff`, each a trace or a program.

use super::reading::{Background, Guess, ReadArguments, may_be_after};
use crate::program::{Needs, Program, ProgramArguments, is_source};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use traces::{Source, Template};

#[derive(clap::Args)]
#[command(mut_arg("files", |files| {
    let help = "Two traces in any form (- is standard input), or programs to run";
    files.num_args(1..=2).value_name("A> <B").help(help).help_heading(None)
}))]
pub struct SideArguments {
    /// Options and files for the first side alone, such as '-O0' or '-t jackal'
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    with_a: Option<String>,

    /// Those for the second side
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    with_b: Option<String>,

    /// The program behind the traces, for names and lines; given twice, one for each side
    #[arg(long = "program", value_name = "FILE")]
    programs: Vec<PathBuf>,

    /// A --template for the first side alone
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    template_a: Option<Template>,

    /// One for the second side
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    template_b: Option<Template>,

    #[command(flatten)]
    reading: ReadArguments,

    #[command(flatten)]
    shared: ProgramArguments,
}

pub struct Side {
    pub name: String,
    /// `None` for a program, which is to be run.
    pub trace: Option<Box<dyn Source>>,
    pub background: Background,
}

impl SideArguments {
    pub fn paths(&self) -> &[PathBuf] {
        &self.shared.files
    }

    /// With `keeps_globals`, a build keeps every store to a global.
    pub fn open(&self, needs: &Needs, keeps_globals: bool) -> Result<[Side; 2]> {
        let paths: &[PathBuf; 2] = self.paths().try_into().ok().context(
            "a comparison takes two files\n  \
             help: add a program's other files with --with-a or --with-b",
        )?;
        ensure!(
            paths.iter().any(|it| it != "-"),
            "only one side can be standard input"
        );
        ensure!(
            self.programs.len() <= 2,
            "--program is given once for each side at most\n  help: add other files with --with-a or --with-b"
        );

        let open = |side: usize| {
            let is_trace = !is_program(&paths[side]);
            is_trace
                .then(|| self.reading.open(&paths[side], self.template(side)))
                .transpose()
        };
        let traces = [open(0)?, open(1)?];
        let traced_target = traces
            .iter()
            .flatten()
            .find_map(|it| it.layout().target.clone());

        let load = |side: usize| {
            let mut arguments = self.own(side, traces[side].is_none())?;
            if let Some(trace) = &traces[side] {
                return Background::load(&arguments, trace.layout(), needs);
            }
            arguments.target = arguments.target.or(traced_target.clone());
            let program = if keeps_globals {
                load_keeping_globals(&arguments, needs)?
            } else {
                arguments.load_for(needs)?
            };
            Ok(Background {
                program,
                knows_cpu: true,
            })
        };
        let backgrounds = [load(0)?, load(1)?];
        let [a, b] = self.names(paths);
        let ([trace_a, trace_b], [first, second]) = (traces, backgrounds);
        Ok([
            Side {
                name: a,
                trace: trace_a,
                background: first,
            },
            Side {
                name: b,
                trace: trace_b,
                background: second,
            },
        ])
    }

    /// The other ways in which the logs could be meant. There are none if one cannot be read twice.
    pub fn guesses(&self, sides: &[Side; 2]) -> Vec<[Guess; 2]> {
        let layouts = sides.each_ref().map(|it| Some(it.trace.as_ref()?.layout()));
        if (0..2).any(|side| layouts[side].is_some() && !self.paths()[side].is_file()) {
            return Vec::new();
        }
        let mut all = Vec::new();
        for is_hex in [false, true] {
            for after in [None, Some(0), Some(1)] {
                let guess = [0, 1].map(|side| Guess {
                    is_hex: is_hex && layouts[side].is_some_and(|it| it.is_radix_guessed),
                    is_state_after: after == Some(side) && layouts[side].is_some_and(may_be_after),
                });
                if guess != [Guess::default(); 2] && !all.contains(&guess) {
                    all.push(guess);
                }
            }
        }
        all
    }

    /// The same sides, with their logs read anew.
    pub fn reopen(&self, sides: &[Side; 2], guesses: [Guess; 2]) -> Result<[Side; 2]> {
        let open = |side: usize| -> Result<Side> {
            let (path, template) = (&self.paths()[side], self.template(side));
            let open = || self.reading.open_as(guesses[side], path, template);
            Ok(Side {
                name: sides[side].name.clone(),
                trace: (!is_program(path)).then(open).transpose()?,
                background: sides[side].background.clone(),
            })
        };
        Ok([open(0)?, open(1)?])
    }

    fn template(&self, side: usize) -> Option<&Template> {
        [&self.template_a, &self.template_b][side].as_ref()
    }

    fn own_options(&self, side: usize) -> &str {
        [&self.with_a, &self.with_b][side]
            .as_deref()
            .unwrap_or_default()
    }

    /// One file on both sides is told apart by its options.
    fn names(&self, paths: &[PathBuf; 2]) -> [String; 2] {
        [0, 1].map(|side| match self.own_options(side) {
            _ if paths[side] == Path::new("-") => "standard input".to_owned(),
            options if paths[0] == paths[1] && !options.is_empty() => {
                format!("{} {options}", paths[side].display())
            }
            _ => paths[side].display().to_string(),
        })
    }

    /// The shared options with a side's own, and the files of its program.
    fn own(&self, side: usize, is_program: bool) -> Result<ProgramArguments> {
        let shared = ProgramArguments {
            files: Vec::new(),
            ..self.shared.clone()
        };
        let own = shared.with_options(self.own_options(side));
        let mut own = own.with_context(|| format!("--with-{}", ["a", "b"][side]))?;
        let first = if is_program {
            self.paths().get(side)
        } else {
            self.programs.get(side).or(self.programs.first())
        };
        own.files.splice(..0, first.cloned());
        Ok(own)
    }
}

fn is_program(path: &Path) -> bool {
    let is_placed = !path.exists() && path.to_string_lossy().contains('@');
    is_source(path)
        || formats::Format::from_extension(path).is_some()
        || is_placed
        || !traces::is_trace(path)
}

/// A build that does not optimise tells which globals there are.
fn load_keeping_globals(arguments: &ProgramArguments, needs: &Needs) -> Result<Program> {
    let mut plain = arguments.clone();
    plain.build.level = Some(compiler::Level::Debug);
    let Program {
        debug, products, ..
    } = plain.load_silently(needs)?;
    let is_own = |it: &&sim_core::debug_info::Variable| {
        it.declared
            .is_some_and(|it| !debug.file(it.file).is_library)
    };
    let globals = debug
        .globals
        .iter()
        .filter(|_| products.is_some())
        .filter(is_own);
    let mut needs = needs.clone();
    needs.names.extend(globals.map(|it| it.name.clone()));
    arguments.load_for(&needs)
}
