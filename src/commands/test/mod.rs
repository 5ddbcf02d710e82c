//! `retrosim test`

mod case;
mod file;
mod report;
mod submissions;

use crate::check::CheckArguments;
use crate::program::{Needs, Program, ProgramArguments};
use crate::{messages, notation, status};
use anyhow::{Context, Result, ensure};
use case::Outcome;
use debugger::Settings;
use file::TestFile;
use std::io;
use std::path::{Path, PathBuf};
use submissions::Submissions;

const EXTENSION: &str = "test";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// Test files, or folders to search for .test files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Run only the cases with this in their name, in any letter case (repeatable)
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,

    /// Test each file or folder in here in place of the program's first file, and print a table
    #[arg(long, value_name = "FOLDER")]
    submissions: Option<PathBuf>,

    /// The most cycles in a case that has no `limit` line
    #[arg(long, value_name = "N", default_value_t = 100_000_000, value_parser = notation::number::<u64>)]
    max_cycles: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Print the table of programs as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    check: CheckArguments,
}

const AFTER_HELP: &str = "\
A test file names its program, and then has cases of debugger commands:

  program maths.c -t 65c02
  case squares
    expect square(12) == 144
    expect @elapsed <= 300

Exit status: 0 if every case passed; 1 if one failed; 125 if there was no case, or if a test file
or its own program has an error; 126 if --check stopped a case.

Examples:
  retrosim test tests
  retrosim test maths.test --filter square --junit results.xml
  retrosim test maths.test --submissions handed-in";

/// A test file's cases, on one program.
struct Suite {
    file: String,
    /// The submission or, without those, the test file.
    name: String,
    /// Why no case ran.
    error: Option<String>,
    outcomes: Vec<Outcome>,
}

pub fn main(arguments: &Arguments) -> Result<u8> {
    arguments
        .junit
        .as_deref()
        .map_or(Ok(()), check_junit_path)?;
    let mut inputs = Vec::new();
    for path in &arguments.paths {
        find_tests(path, &mut inputs)?;
    }
    let files: Vec<_> = inputs
        .iter()
        .map(|it| TestFile::read(it, &arguments.filter))
        .collect::<Result<_>>()?;
    let help = match arguments.filter.is_empty() {
        true => "a case starts with `case NAME`, and folders are searched for .test files",
        false => "no case has the text of --filter in its name",
    };
    ensure!(
        files.iter().any(|it| !it.cases.is_empty()),
        "there is no case to run\n  help: {help}"
    );
    let class = arguments.submissions.as_deref();
    let class = class.map(Submissions::in_folder).transpose()?;

    let mut suites = Vec::new();
    for file in files.iter().filter(|it| !it.cases.is_empty()) {
        let Some(class) = &class else {
            let program = load(file, &file.program, &mut inputs);
            suites.push(run(file, file.name.clone(), program, arguments));
            continue;
        };
        let assignment = class.assignment(&file.program);
        for path in &class.paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (program, _) =
                messages::collect(|| load(file, &assignment.with(path)?, &mut inputs));
            suites.push(run(file, name.into(), program, arguments));
        }
    }
    conclude(arguments, &suites, &inputs)
}

/// In `--junit *.test` the name has been forgotten, and the first test would be written over.
fn check_junit_path(path: &Path) -> Result<()> {
    let old = files::read_source(path).unwrap_or_default();
    ensure!(
        old.is_empty() || old.starts_with('<') || path.starts_with("/dev"),
        "{} is there already, and is not XML\n  help: --junit takes the name of the report to write",
        path.display()
    );
    Ok(())
}

fn conclude(arguments: &Arguments, suites: &[Suite], inputs: &[PathBuf]) -> Result<u8> {
    let is_class = arguments.submissions.is_some();
    let bytes = match (arguments.json, arguments.csv, is_class) {
        (true, ..) => format!("{}\n", report::json(suites)).into_bytes(),
        (_, true, _) => report::table(suites).csv().into_bytes(),
        (.., true) => report::table(suites).to_string().into_bytes(),
        _ => files::printable(report::text(suites)).into_bytes(),
    };
    messages::print_report(bytes)?;
    if let Some(path) = &arguments.junit {
        files::write_all(&[(path, report::junit(suites)?.into_bytes())], inputs)?;
    }
    let errors = || {
        suites
            .iter()
            .filter_map(|it| it.error.as_ref())
            .filter(|_| !is_class)
    };
    errors().for_each(messages::say);
    let outcomes = suites.iter().flat_map(|it| &it.outcomes);
    let has_finding = outcomes.flat_map(|it| &it.failures).any(|it| it.is_finding);
    Ok(match suites.iter().all(|it| it.failed() == 0) {
        _ if errors().next().is_some() => status::TROUBLE,
        true => status::SUCCESS,
        false if has_finding => status::FAULT,
        false => status::FAILURE,
    })
}

/// In order of name, without hidden ones.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || -> io::Result<Vec<_>> { folder.read_dir()?.map(|it| Ok(it?.path())).collect() };
    let mut paths = list().with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|it| {
        it.file_name()
            .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}

fn is_test(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION))
}

fn find_tests(path: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        found.push(path.into());
        return Ok(());
    }
    let mut wanted = entries(path)?;
    wanted.retain(|it| {
        if it.is_dir() {
            !it.is_symlink()
        } else {
            is_test(it)
        }
    });
    wanted.iter().try_for_each(|it| find_tests(it, found))
}

fn load(file: &TestFile, program: &ProgramArguments, inputs: &mut Vec<PathBuf>) -> Result<Program> {
    inputs.extend_from_slice(&program.files);
    let program = program.load_for(&Needs {
        names: file.names.clone(),
        ..Needs::default()
    })?;
    inputs.extend_from_slice(&program.inputs);
    Ok(program)
}

fn run(file: &TestFile, name: String, program: Result<Program>, arguments: &Arguments) -> Suite {
    let settings = Settings {
        scripts: vec![file.name.clone().into()],
        ..Settings::default()
    };
    let opened = program.and_then(|it| it.session(&arguments.check, settings));
    let (outcomes, error) = match opened {
        Ok(mut session) => {
            let origin = session.origin();
            let outcomes = file
                .cases
                .iter()
                .map(|it| case::run(file, it, &mut session, &origin, arguments.max_cycles));
            (outcomes.collect(), None)
        }
        Err(error) => (
            file.cases.iter().map(Outcome::not_run).collect(),
            Some(messages::describe(&error)),
        ),
    };
    Suite {
        file: file.name.clone(),
        name,
        error,
        outcomes,
    }
}

impl Suite {
    fn failed(&self) -> usize {
        self.outcomes.iter().filter(|it| !it.passed).count()
    }
}
