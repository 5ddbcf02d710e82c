//! Finding the debug information of an image, and the sources that it names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::{ImageFile, ReadOptions};
use sim_core::{DebugInfo, Platform};

use super::Program;

/// What a file beside an image may be called, the richest first.
const EXTENSIONS: [&str; 6] = ["elf", "dbg", "lbl", "vs", "labels", "sym"];

impl Program {
    pub fn read_symbols(&mut self, path: &Path) -> Result<()> {
        let debug = formats::read_symbols(path, &*self.cpu)?;
        self.add_debug_info(debug, path);
        self.inputs.push(path.to_owned());
        Ok(())
    }

    /// Reads the files that share a stem with `image`. Nobody asked for them, so one that cannot be
    /// used is passed over.
    pub(super) fn read_symbols_beside(&mut self, image: &Path) {
        for extension in EXTENSIONS {
            let mut paths = vec![
                image.with_extension(extension),
                image.with_added_extension(extension),
            ];
            paths.dedup();
            let Some(path) = paths.iter().find(|path| *path != image && path.is_file()) else {
                continue;
            };
            if extension == "elf" && !self.has_cells_of(path) {
                let path = path.display();
                self.note(format_args!(
                    "{path} is another program; its names are not used"
                ));
                continue;
            }
            match formats::read_symbols(path, &*self.cpu) {
                Ok(debug) if self.has_outgrown(&debug) => {
                    let path = path.display();
                    self.note(format_args!(
                        "{path} is from another build; no names are read from it or beside it"
                    ));
                    return;
                }
                Ok(debug) => {
                    // One that adds nothing may well be an earlier output, which is being made again.
                    let known = self.debug.symbols.len();
                    self.add_debug_info(debug, path);
                    if extension != "elf" && self.debug.symbols.len() > known {
                        self.inputs.push(path.clone());
                    }
                }
                Err(error) => self.pass_over(&error),
            }
        }
    }

    /// A program runs without its debug information, so damage to that is only remarked on.
    pub(super) fn pass_over(&mut self, error: &formats::Error) {
        let (file, formats::Problem { place, cause, .. }) = (&error.file, &error.problem);
        self.note(format_args!(
            "{file}{place}: {cause}; its names are not used"
        ));
    }

    /// ld65's debug file has none of the program's cells, but tells where a sim65 image ends, apart
    /// from any filler. Other images may hold more or less than their sections.
    fn has_outgrown(&self, debug: &DebugInfo) -> bool {
        let stored = debug.sections.iter().filter(|it| it.kind.is_stored());
        let end = stored.map(|it| it.range.end).max();
        end.is_some_and(|end| {
            let rest: HashSet<_> = (end..).map_while(|at| self.image.get(at)).collect();
            matches!(self.image.platform, Platform::Sim65 { .. })
                && (self.image.get(end - 1).is_none() || rest.len() > 1)
        })
    }

    fn has_cells_of(&self, elf: &Path) -> bool {
        let file = ImageFile::open(elf, None);
        let loaded = file.and_then(|file| file.read(self.cpu.memory(), ReadOptions::default()));
        loaded.is_ok_and(|loaded| {
            let segments = loaded.image.segments().iter();
            let mut cells = segments.flat_map(|it| (it.start..).zip(&it.cells));
            cells.all(|(address, &cell)| self.image.get(address).unwrap_or(0) == cell)
        })
    }

    /// The first file with lines gives everything; the others add their symbols.
    pub(super) fn add_debug_info(&mut self, mut debug: DebugInfo, from: &Path) {
        for file in debug.files.iter_mut().filter(|file| file.text.is_none()) {
            file.path = locate(Path::new(&file.path), from)
                .to_string_lossy()
                .into_owned();
        }
        if self.debug.lines.is_empty() && (self.debug.symbols.is_empty() || !debug.lines.is_empty())
        {
            std::mem::swap(&mut self.debug, &mut debug);
        }
        // A label file has no scopes, so a name is known if it is the end of another.
        let short = |name: &str| name.rsplit("::").next().unwrap_or_default().to_owned();
        let symbols = self.debug.symbols.iter();
        let known: HashSet<_> = symbols.map(|it| (short(&it.name), it.address)).collect();
        debug
            .symbols
            .retain(|it| !known.contains(&(short(&it.name), it.address)));
        self.debug.symbols.extend(debug.symbols);
        self.debug.sort();
    }
}

/// Where a source file is now. Its path counted from where it was built, which is most often the
/// debug file's folder or one above; or the two have moved together.
fn locate(source: &Path, debug_file: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let source = source.strip_prefix(&here).unwrap_or(source);
    let folders = || debug_file.ancestors().skip(1);
    let whole = folders().map(|folder| folder.join(source));
    let moved = folders().take(1).zip(source.file_name());
    let mut candidates =
        (whole.chain([source.to_owned()])).chain(moved.map(|(folder, name)| folder.join(name)));
    candidates
        .find(|path| path.is_file())
        .unwrap_or(source.to_owned())
}
