//! The options for building sources, which every command that takes a program has.

use compiler::{Arrays, Define, Level, Optimisation, Options, ReturnStyle, Target, UcodeVersion};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Building sources")]
pub struct BuildOptions {
    /// Optimise: 0 not at all, 2 for speed, s for size [default: 2; for debug, 0]
    #[arg(short = 'O', value_name = "0|2|s", value_parser = level, overrides_with = "level")]
    pub level: Option<Level>,

    /// Look here for included files (repeatable)
    #[arg(short = 'I', value_name = "FOLDER")]
    pub include_folders: Vec<PathBuf>,

    /// Define a macro in C and a constant in assembly; the value is 1 if none is given (repeatable)
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<Define>,

    /// Put the segments of an assembly program where this ld65 configuration says
    #[arg(short = 'C', long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Keep these functions and variables, out of line and as they are declared
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub keep: Vec<String>,

    /// Turn off optimisations: v2r, cr, inline, cf, csee, ris, dce, peep
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = optimisation)]
    pub without: Vec<Optimisation>,

    /// How the 6502 finds elements: by cost, by look-up tables, or by shifts and additions [default: auto]
    #[arg(long, value_name = "auto|tables|arithmetic", value_parser = arrays)]
    pub arrays: Option<Arrays>,

    /// How Jackal functions return [default: by JR if the variant has it, else by a chain]
    #[arg(long, value_name = "chain|self-modifying", value_parser = return_style)]
    pub returns: Option<ReturnStyle>,

    /// The u-code instruction set to keep to: 1, 1-without-addi or 2 [default: 2]
    #[arg(long, value_name = "VERSION", value_parser = ucode_version)]
    pub ucode_version: Option<UcodeVersion>,

    /// Make BASIC do all its arithmetic in floating point; results stay the same
    #[arg(long)]
    pub no_fast_integers: bool,

    /// Choose the numbers that BASIC's RND gives [default: the same on every run]
    #[arg(long, value_name = "N", value_parser = crate::notation::number::<u64>)]
    pub seed: Option<u64>,

    #[arg(skip)]
    pub fence: files::Fence,
}

impl BuildOptions {
    pub(super) fn options(&self, target: Target, level: Level) -> Options {
        let mut options = Options::new(target, level);
        for &optimisation in &self.without {
            options.optimisations = options.optimisations.without(optimisation);
        }
        options.include_folders = self.include_folders.clone();
        options.fence = self.fence.clone();
        options.defines = self.defines.clone();
        options.keep = self.keep.clone();
        options.arrays = self.arrays.unwrap_or_default();
        options.jackal.returns = self.returns.unwrap_or_default();
        options.ucode_version = self.ucode_version.unwrap_or_default();
        options
    }
}

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text));
    chosen.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        format!("the choices are {}", names.join(", "))
    })
}

fn level(text: &str) -> Result<Level, String> {
    // Makefiles written for other compilers have these too.
    let text = match text {
        "1" | "3" => "2",
        "z" => "s",
        "g" => "0",
        other => other,
    };
    choose(
        text,
        &[("0", Level::Debug), ("2", Level::Speed), ("s", Level::Size)],
    )
}

fn optimisation(text: &str) -> Result<Optimisation, String> {
    choose(text, &Optimisation::ALL.map(|it| (it.flag(), it)))
}

fn arrays(text: &str) -> Result<Arrays, String> {
    let ways = [
        ("auto", Arrays::Automatic),
        ("tables", Arrays::Tables),
        ("arithmetic", Arrays::Arithmetic),
    ];
    choose(text, &ways)
}

fn return_style(text: &str) -> Result<ReturnStyle, String> {
    let styles = [
        ("chain", ReturnStyle::CompareChain),
        ("self-modifying", ReturnStyle::SelfModifying),
    ];
    choose(text, &styles)
}

fn ucode_version(text: &str) -> Result<UcodeVersion, String> {
    use UcodeVersion::*;
    choose(
        text,
        &[("1", V1), ("1-without-addi", V1WithoutAddi), ("2", V2)],
    )
}
