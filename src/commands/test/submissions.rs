//! Finding each student's program, under the names that they give their files.

use super::{entries, is_test};
use crate::program::{ProgramArguments, is_source};
use anyhow::{Context, Result, bail, ensure};
use files::Fence;
use formats::Format;
use std::path::{Path, PathBuf};

/// What file managers and archivers leave behind.
const LITTER: [&str; 3] = ["__macosx", "thumbs.db", "desktop.ini"];
const HEADERS: [&str; 3] = ["h", "inc", "mac"];
/// How far below a student's folder its files are sought.
const DEEPEST: usize = 8;

/// A file or a folder for each student.
pub struct Submissions {
    /// By its real path.
    folder: PathBuf,
    pub paths: Vec<PathBuf>,
}

/// A test's program, of which each submission is to be a part.
pub struct Assignment<'a> {
    program: &'a ProgramArguments,
    folder: &'a PathBuf,
    /// What every submission may include.
    shared: Vec<PathBuf>,
}

impl Submissions {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let paths = handed_in(folder)?;
        let name = folder.display();
        ensure!(!paths.is_empty(), "{name} has no submissions in it");
        let folder = (folder.canonicalize()).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { folder, paths })
    }

    pub fn assignment<'a>(&'a self, program: &'a ProgramArguments) -> Assignment<'a> {
        let folders = program.files.iter().filter_map(|it| it.parent());
        let beside = folders.flat_map(|it| entries(&Path::new(".").join(it)).unwrap_or_default());
        let headers = beside
            .chain(self.paths.iter().cloned())
            .filter(|it| HEADERS.contains(&&*extension(it)) && it.is_file() && !it.is_symlink());
        // To name the submissions' folder with -I opens its headers, not everybody's work.
        let include_folders = (program.build.include_folders.iter())
            .filter(|it| it.canonicalize().is_ok_and(|real| real != self.folder));
        let given = program.files.iter().skip(1).chain(include_folders);
        Assignment {
            program,
            folder: &self.folder,
            shared: given.cloned().chain(headers).collect(),
        }
    }
}

impl Assignment<'_> {
    /// The program, with the submission in place of its first file. A fence keeps that from
    /// including the model answer, a classmate's, or the grader's files.
    pub fn with(&self, submission: &PathBuf) -> Result<ProgramArguments> {
        ensure!(
            !submission.is_symlink(),
            "it is a symbolic link\n  help: if the link is yours, put a copy in its place"
        );
        let mut program = self.program.clone();
        let wanted = self.program.name();
        let file = match submission.is_dir() {
            true => file_in(submission, &program)?,
            false => submission.clone(),
        };
        let is_known = is_source(&file) || Format::from_extension(&file).is_some();
        let is_misnamed = !is_known && is_source(wanted);
        if is_misnamed && file.extension().is_some() && !is_named_like(&file, wanted) {
            bail!("it is no .{} file", extension(wanted));
        }
        // It finds what the file that it stands in for would.
        let beside = self.program.files.iter().filter_map(|it| it.parent());
        let beside = beside.map(|it| Path::new(".").join(it));
        program.build.include_folders.extend(beside);
        program.build.fence = Fence::new(self.shared.iter().chain([submission]), [self.folder]);
        let allowed = program.build.fence.check(&file);
        allowed.with_context(|| format!("cannot read {}", file.display()))?;
        program.first_file_as = is_misnamed.then(|| wanted.to_owned());
        program.files.splice(..program.files.len().min(1), [file]);
        Ok(program)
    }
}

/// The file of the wanted name or, failing that, the only one of its kind.
fn file_in(folder: &Path, program: &ProgramArguments) -> Result<PathBuf> {
    let (wanted, mut files) = (program.name(), Vec::new());
    gather(folder, DEEPEST, &mut files)?;
    let is_given = |file: &PathBuf| {
        program
            .files
            .iter()
            .skip(1)
            .any(|it| name(it) == name(file))
    };
    files.retain(|it| !is_given(it));
    let tests: [&dyn Fn(&Path) -> bool; 4] = [
        &|it| name(it) == name(wanted) && it.parent() == Some(folder),
        &|it| name(it) == name(wanted),
        &|it| extension(it) == extension(wanted),
        &|it| is_named_like(it, wanted) && name(it).matches('.').count() > 1,
    ];
    for test in tests {
        match files.iter().filter(|it| test(it)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            [first, second, ..] => bail!(
                "both {} and {} could be {}",
                first.display(),
                second.display(),
                name(wanted)
            ),
        }
    }
    bail!("it has no .{} file", extension(wanted))
}

fn gather(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    for path in handed_in(folder)? {
        if path.is_file() {
            files.push(path);
        } else if depth > 0 && !path.is_symlink() {
            gather(&path, depth - 1, files)?;
        }
    }
    Ok(())
}

fn handed_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = entries(folder)?;
    paths.retain(|it| it.is_dir() || ((it.is_file() || it.is_symlink()) && !is_test(it)));
    paths.retain(|it| !LITTER.contains(&&*name(it)) && !name(it).ends_with('~'));
    Ok(paths)
}

/// As `gcd.txt`, `gcd.asm.txt` and `gcd.asm (1)` are like `gcd.asm`.
fn is_named_like(file: &Path, wanted: &Path) -> bool {
    let own = extension(file);
    let first_word = own.split(|it: char| !it.is_ascii_alphabetic()).next();
    own == "txt" || first_word == Some(&extension(wanted))
}

fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase()
}

fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
