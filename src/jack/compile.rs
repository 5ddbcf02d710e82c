//! `jackcc`

use anyhow::{Result, bail, ensure};
use compiler::{
    Compiled, Diagnostics, Language, Level, Optimisation, Optimisations, Options, ReturnStyle,
    Source, Target, View,
};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use super::flags::{CPU_HELP, Flags, Word};
use super::{STANDARD_INPUT, print, read_standard_input};
use crate::{messages, status};

const USAGE: &str = "\
Usage: jackcc [options] [outfile.asm] < program.c

Compiles C from standard input into Jackal assembly, on standard output or in outfile.asm.
";

const HELP: &str = "\
The code:
  -sasm      write base instructions only: no LI, MOV or NOP
  -recurse   give every function a stack frame, not only those that recurse
  -selfmod   return by self-modifying code

Optimisations, in the order given (default -max -cr); -noinline and so on turn one off:
  -noopts    none
  -max       all but -cr
  -v2r       variables in registers
  -cr        constants in spare registers
  -inline    inlining
  -cf        constant folding
  -csee      common subexpressions
  -ris       reduction in strength
  -dce       dead code
  -peep      peephole

Shown on standard output, in place of the assembly:
  -st        the symbol table, for dot
  -dag       the operations of each block, for dot
  -cg        the call graph, for dot
  -histo     how often each name is used
  -quads     the intermediate code
  -offsets   where variables and members lie

Other:
  -html      write a web page, with any messages in it
  -slop      mismatched types are warnings
  -noisy     describe the work on standard error
  -I DIR     look there for headers
  -D NAME[=VALUE]
  -sz N      accepted; the symbol table has no limit
  -help, -version
";

const EXAMPLES: &str = "\
Examples:
  jackcc program.asm < program.c
  cpp program.c | jackcc -mul | jackas -sim
";

pub(super) fn help() -> String {
    format!("{USAGE}\n{CPU_HELP}\n{HELP}\n{EXAMPLES}")
}

const VIEWS: [(&str, View); 6] = [
    ("st", View::Symbols),
    ("dag", View::Dag),
    ("cg", View::CallGraph),
    ("histo", View::Histogram),
    ("quads", View::Quads),
    ("offsets", View::Offsets),
];

struct Request {
    options: Options,
    views: Vec<View>,
    output: Option<PathBuf>,
    as_html: bool,
    is_noisy: bool,
}

pub fn jackcc(mut flags: Flags) -> Result<u8> {
    let mut request = Request {
        options: Options::new(Target::Jackal(Default::default()), Level::Speed),
        views: Vec::new(),
        output: None,
        as_html: false,
        is_noisy: false,
    };
    while let Some(word) = flags.next()? {
        match word {
            Word::Flag(flag) if flag == "help" || flag == "h" => {
                return print(&help());
            }
            Word::Flag(flag) if flag == "version" => {
                return print(concat!("jackcc ", env!("CARGO_PKG_VERSION"), "\n"));
            }
            Word::Flag(flag) => request.take_flag(&flag, &mut flags)?,
            Word::File(path) => request.take_output(path)?,
        }
    }
    let (variant, general) = flags.cpu()?;
    request.options.target = Target::Jackal(variant);
    request.options.jackal.general_registers = Some(general);
    request.serve()
}

impl Request {
    fn take_flag(&mut self, flag: &str, flags: &mut Flags) -> Result<()> {
        let options = &mut self.options;
        match flag {
            "sasm" => options.jackal.base_instructions_only = true,
            "recurse" => options.jackal.stack_frames = true,
            "selfmod" => options.jackal.returns = ReturnStyle::SelfModifying,
            "slop" => options.lenient_types = true,
            "html" => self.as_html = true,
            "noisy" => self.is_noisy = true,
            "sz" => _ = flags.number::<u64>(flag)?,
            "I" => options.include_folders.push(flags.value(flag)?.into()),
            "D" => options
                .defines
                .push((*flags.value(flag)?.to_string_lossy()).into()),
            _ if flag.starts_with('I') => options.include_folders.push(flag[1..].into()),
            _ if flag.starts_with('D') => options.defines.push(flag[1..].into()),
            _ => match (
                VIEWS.iter().find(|view| view.0 == flag),
                switched(options.optimisations, flag),
            ) {
                (Some(&(_, view)), _) => self.views.push(view),
                (_, Some(optimisations)) => options.optimisations = optimisations,
                _ => bail!("-{flag} is not an option\n  help: `jackcc -help` lists them"),
            },
        }
        Ok(())
    }

    fn take_output(&mut self, path: PathBuf) -> Result<()> {
        let is_source = |path: &Path| {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            matches!(extension.to_str(), Some("c" | "h" | "jack"))
        };
        let name = path.display();
        ensure!(
            !is_source(&path) && !path.canonicalize().is_ok_and(|real| is_source(&real)),
            "{name}: the file that jackcc is given is its output, and this is a source\n  \
             help: the program comes on standard input: jackcc out.asm < {name}"
        );
        ensure!(
            self.output.is_none(),
            "{name}: only one output file can be named"
        );
        self.output = Some(path);
        Ok(())
    }

    fn serve(&self) -> Result<u8> {
        let bytes = read_standard_input()?;
        let sources = [Source {
            language: Language::Jack,
            ..Source::new(STANDARD_INPUT, files::text(&bytes))
        }];
        let (compiled, shown) = match self.compile(&sources) {
            Ok(made) => made,
            Err(errors) if self.as_html => {
                return print(&page(&errors, "")).and(Ok(status::TROUBLE));
            }
            Err(errors) => {
                messages::say(errors);
                return Ok(status::TROUBLE);
            }
        };
        if !self.as_html && !compiled.warnings.0.is_empty() {
            messages::say(&compiled.warnings);
        }
        let finished = |text: &str| match self.as_html {
            true => page(&compiled.warnings, text),
            false => text.to_owned(),
        };
        if let Some(path) = &self.output {
            let text = finished(&compiled.assembly).into_bytes();
            files::write_all(&[(path, text)], &compiled.headers)?;
        }
        match (self.views.is_empty(), &self.output) {
            (false, _) => print(&finished(&shown)),
            (true, None) => print(&finished(&compiled.assembly)),
            (true, Some(_)) => Ok(status::SUCCESS),
        }
    }

    /// The assembly, and the views that were asked for.
    fn compile(&self, sources: &[Source]) -> Result<(Compiled, String), Diagnostics> {
        let show = |&view: &View| compiler::show(sources, &self.options, view);
        let compiled = compiler::compile(sources, &self.options)?;
        if self.is_noisy {
            let chosen = Optimisation::ALL
                .into_iter()
                .filter(|&it| self.options.enables(it));
            let chosen: String = chosen.map(|it| format!(" -{}", it.flag())).collect();
            messages::say(format_args!(
                "target: {}\noptimisations:{chosen}\n\n{}\n{}\n{} lines of assembly",
                self.options.target,
                show(&View::Offsets)?,
                show(&View::Quads)?,
                compiled.assembly.lines().count()
            ));
        }
        Ok((
            compiled,
            self.views.iter().map(show).collect::<Result<_, _>>()?,
        ))
    }
}

/// The optimisations after a flag, if it is one that switches any.
fn switched(before: Optimisations, flag: &str) -> Option<Optimisations> {
    if flag == "noopts" {
        return Some(Optimisations::NONE);
    }
    let (name, switch): (_, fn(_, _) -> _) = match flag.strip_prefix("no") {
        Some(name) => (name, Optimisations::without),
        None => (flag, Optimisations::with),
    };
    let is_meant = |it: &Optimisation| match name {
        "max" => *it != Optimisation::ConstantsInRegisters,
        _ => it.flag() == name,
    };
    let mut meant = Optimisation::ALL.into_iter().filter(is_meant).peekable();
    meant.peek().is_some().then(|| meant.fold(before, switch))
}

fn page(messages: &Diagnostics, text: &str) -> String {
    let mut page =
        String::from("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>jackcc</title>\n");
    for (class, part) in [("messages", &*messages.to_string()), ("output", text)] {
        if !part.is_empty() {
            let part = html_escape::encode_text(part);
            writeln!(page, "<pre class=\"{class}\">\n{part}</pre>")
                .expect("a string takes any text");
        }
    }
    page
}
