//! From a listing to an image.

use crate::coefficients::coefficients;
use crate::compact::compact;
use crate::generate::generate;
use crate::message::Messages;
use crate::{debug, listing, parser};
use assembler::{Assembly, Source};
use diagnostics::Diagnostics;
use sim_core::{Address, DebugInfo, Image};

macro_rules! runtime {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../runtime/", $name, ".s")), "\n"),*) };
}

/// In an order that puts each macro before its uses.
const RUNTIME: &str = runtime![
    "memory",
    "multiply",
    "floats",
    "numbers",
    "arithmetic",
    "wide",
    "functions",
    "digits",
    "strings",
    "heap",
    "arrays",
    "control",
    "errors",
    "console",
    "disk",
    "input",
    "machine"
];

/// Above this, arrays and strings have less room than an Apple II leaves beside such a program.
const HIGHEST_ROOMY_HEAP: Address = 0xA000;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whole numbers skip floating point. Results are the same either way.
    pub fast_integers: bool,
    /// Chooses the sequence that `RND` gives.
    pub seed: u64,
    /// `HOME`, `VTAB` and the like send a terminal's control sequences.
    pub output_is_terminal: bool,
    /// What is typed shows by itself, so `INPUT` need not print it.
    pub input_is_echoed: bool,
    pub listing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fast_integers: true,
            seed: 0,
            output_is_terminal: false,
            input_is_echoed: false,
            listing: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The runtime and the program.
    pub assembly: String,
    pub image: Image,
    pub debug: DebugInfo,
    pub stored_cells: u32,
    pub listing: Option<String>,
    pub warnings: Diagnostics,
}

pub fn build(
    path: &str,
    file: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Program, Diagnostics> {
    let mut messages = Messages {
        path: path.to_owned(),
        list: Vec::new(),
    };
    let text = files::text(file.as_ref());
    let typed = listing::lines(&text, &mut messages);
    let lines: Vec<_> = typed.iter().map(parser::parse).collect();
    let generated = generate(&lines, options.fast_integers, &mut messages);
    let mut warnings = messages.checked()?;

    let leaves_room = |it: &Assembly| it.address_of("heap") <= Some(HIGHEST_ROOMY_HEAP);
    // Most lines take two bytes or more.
    let may_leave_room = generated.text.lines().count() < HIGHEST_ROOMY_HEAP as usize;
    let fast = may_leave_room.then(|| assemble(&generated.text, options));
    let (assembly, built) = fast
        .filter(|(_, built)| built.as_ref().is_ok_and(leaves_room))
        .unwrap_or_else(|| assemble(&compact(&generated.text), options));
    let built = match built {
        Ok(built) => built,
        Err(Diagnostics(found)) => {
            let cause = found.first().map_or("", |it| &it.message);
            warnings.error(None, format!("once compiled, {cause}"), "shorten it");
            return Err(warnings.into());
        }
    };
    let mut image = built.image;
    image.entry = None;
    let debug = debug::describe(path, &typed, &lines, &generated.storage, built.debug);
    Ok(Program {
        assembly,
        image,
        debug,
        stored_cells: built.stored_cells,
        listing: built.listing,
        warnings: warnings.into(),
    })
}

/// The whole text, with the runtime, and what it gives.
fn assemble(program: &str, options: &Options) -> (String, Result<Assembly, Diagnostics>) {
    let text = [&settings(options), RUNTIME, &coefficients(), program].concat();
    let options = assembler::Options {
        listing: options.listing,
        ..assembler::Options::default()
    };
    let built = assembler::assemble(&[Source::new("runtime.s", &*text)], &options);
    (text, built)
}

fn settings(options: &Options) -> String {
    // Neighbouring seeds must not give like first numbers.
    let mix = |value: u64| (value ^ value >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let settings = [
        ("FAST_INTEGERS", options.fast_integers.into()),
        ("OUTPUT_IS_TERMINAL", options.output_is_terminal.into()),
        ("INPUT_IS_ECHOED", options.input_is_echoed.into()),
        ("RANDOM_SEED", mix(mix(!options.seed)) >> 32),
    ];
    let lines = settings.map(|(name, value)| format!("{name} = {value}\n"));
    format!("        .cpu 6502\n{}\n", lines.concat())
}
