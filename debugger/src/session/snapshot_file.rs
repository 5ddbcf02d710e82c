//! Starting afresh: from a snapshot file, or from a new build.
//!
//! A snapshot file is a line that names the format and its version, and then JSON, compressed by
//! gzip, whose checksum shows any damage.

use super::{Build, Program, Session, Settings};
use crate::command::Stride;
use crate::error::refuse;
use crate::history::{Chunk, Cursor, History, Journal};
use crate::view::Reason;
use crate::{Error, Reply, Result};
use flate2::{Compression, Crc, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};
use sim_core::{Snapshot, System};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

const MAGIC: &str = "retrosim snapshot ";
const VERSION: &str = "1\n";
/// These leave room for the largest machine, with a full console.
const LARGEST_JSON: usize = 192 << 20;
const MOST_VALUES: usize = 32_000_000;

#[derive(Serialize, Deserialize)]
struct Contents {
    program: u32,
    /// If it was built from sources: their checksum, and what came of them.
    build: Option<(u32, Vec<u8>)>,
    board: String,
    machine: Snapshot,
    output: Vec<u8>,
    /// What is unread.
    input: Vec<Chunk>,
    /// The length and checksum of what the host had given.
    host_input: (usize, u32),
    input_has_ended: bool,
}

/// A checksum of the memory that a program starts with.
pub(super) fn fingerprint(system: &System) -> u32 {
    let memory = system.memory();
    let used = memory
        .cells()
        .iter()
        .rposition(|&cell| cell != 0)
        .unwrap_or(0);
    checksum(&memory.shape().bytes_from_cells(&memory.cells()[..=used]))
}

fn checksum_of_sources(build: &dyn Build) -> u32 {
    checksum(build.sources().concat().as_bytes())
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn starts_with(file: &mut File, text: &str) -> bool {
    let mut start = vec![0; text.len()];
    file.read_exact(&mut start).is_ok() && start == text.as_bytes()
}

fn check_size(json: &[u8]) -> io::Result<()> {
    if json.len() > LARGEST_JSON || files::json_values(json) > MOST_VALUES {
        let size = LARGEST_JSON >> 20;
        let cause = format!("a snapshot holds at most {MOST_VALUES} values, in {size} MiB");
        return Err(io::Error::other(cause));
    }
    Ok(())
}

fn encode(contents: &Contents) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(contents)?;
    check_size(&json)?;
    let title = [MAGIC, VERSION].concat().into_bytes();
    let mut encoder = GzEncoder::new(title, Compression::fast());
    encoder.write_all(&json)?;
    encoder.finish()
}

fn read(path: &Path) -> Result<Contents> {
    let mut file = File::open(path).map_err(Error::new)?;
    if !starts_with(&mut file, MAGIC) {
        refuse!("it is no snapshot");
    }
    if !starts_with(&mut file, VERSION) {
        refuse!("it is from another version of retrosim");
    }
    let mut json = Vec::new();
    let read = GzDecoder::new(file)
        .take(LARGEST_JSON as u64 + 1)
        .read_to_end(&mut json);
    check_size(&json).map_err(Error::new)?;
    let contents = read.ok().and_then(|_| serde_json::from_slice(&json).ok());
    contents.ok_or_else(|| Error::new("the snapshot is damaged"))
}

impl Session {
    pub(super) fn save(&mut self, path: &Path) -> Result<Reply> {
        let is_snapshot = || File::open(path).is_ok_and(|mut file| starts_with(&mut file, MAGIC));
        if path
            .metadata()
            .is_ok_and(|it| !it.is_file() || (it.len() > 0 && !is_snapshot()))
        {
            refuse!(
                "{} is there already, and is no snapshot\n  help: choose another name",
                path.display()
            );
        }
        let (journal, now) = (&self.history.journal, self.system().cycles());
        let pack = |it: &dyn Build| it.pack().map(|packed| (checksum_of_sources(it), packed));
        let contents = Contents {
            program: self.fingerprint,
            build: self
                .build
                .as_deref()
                .map(pack)
                .transpose()
                .map_err(Error::new)?,
            board: self.board.clone(),
            machine: self.system().snapshot(None),
            output: self.console().to_vec(),
            input: journal.unread_input(&self.player.cursor, now),
            host_input: (journal.from_host.len(), checksum(&journal.from_host)),
            input_has_ended: journal.has_input_ended(now),
        };
        let bytes = encode(&contents).map_err(Error::new)?;
        files::write_all(&[(path, bytes)], &self.inputs)?;
        self.note = Some(format!("saved cycle {now} in {}", path.display()));
        Ok(self.done())
    }

    /// Makes sure that a snapshot fits. Gives its own build of these sources, if that is another.
    fn program_of(&self, contents: &mut Contents) -> Result<Option<Program>> {
        self.system()
            .check_snapshot(&contents.machine)
            .map_err(Error::new)?;
        if contents.board != self.board {
            refuse!("the snapshot is of another machine");
        }
        if contents.program == self.fingerprint {
            return Ok(None);
        }
        let builds = self.build.as_deref().zip(contents.build.take());
        let Some((build, (_, packed))) =
            builds.filter(|(ours, its)| checksum_of_sources(*ours) == its.0)
        else {
            refuse!("the snapshot is of another program, or of other sources");
        };
        let program = build.unpack(packed).map_err(Error::new)?;
        program.systems[0]
            .check_snapshot(&contents.machine)
            .map_err(Error::new)?;
        Ok(Some(program))
    }

    pub(super) fn restore(&mut self, path: &Path) -> Result<Reply> {
        let checked = read(path).and_then(|mut it| Ok((self.program_of(&mut it)?, it)));
        let (program, contents) = checked.map_err(|error| {
            Error::new(format_args!("cannot restore {}: {error}", path.display()))
        })?;
        if let Some(program) = program {
            let note =
                "the snapshot has another build of these sources, which is used until `reload`";
            self.change_program(program, Some(note.into()));
        }

        let now = contents.machine.core().cycles;
        let mut journal = Journal::new(self.settings.host.arguments().to_vec());
        self.player.cursor = Cursor::after(&mut journal, contents.output);
        // Only if the snapshot was made from this same input is there any to give again.
        let (old, (length, sum)) = (&mut self.history.journal, contents.host_input);
        let is_same = old.from_host.get(..length).map(checksum) == Some(sum);
        let taken = if is_same { length } else { old.from_host.len() };
        journal.take_over_input(contents.input, now, old, taken);
        if contents.input_has_ended {
            journal.end_input(now);
        }
        self.player.system.restore(&contents.machine);
        self.history = History::new(&self.player, journal, self.settings.history_bytes);
        self.scout.get_mut().forget_from(0);
        self.known_stack.take();
        self.breakpoints.forget_from(0);
        self.scene = Default::default();
        self.previous = (self.system().core().clone(), now);
        self.reason = Reason::Start;
        Ok(self.stopped(Stride::Continue))
    }

    pub(super) fn reload(&mut self) -> Result<Reply> {
        let Some(rebuild) = &mut self.settings.rebuild else {
            refuse!("this program has no files to load again");
        };
        let (program, warnings) = rebuild().map_err(Error::new)?;
        let note = warnings.map(|it| it.trim_start_matches("note: ").to_owned());
        self.change_program(program, note);
        Ok(self.stopped(Stride::Continue))
    }

    /// Keeps the input, the displays, and the breakpoints that the new one has a place for.
    fn change_program(&mut self, program: Program, note: Option<String>) {
        let settings: Settings = std::mem::take(&mut self.settings);
        let mut old = std::mem::replace(self, Self::new(program, settings));
        (self.history.journal).take_over_input(Vec::new(), 0, &mut old.history.journal, 0);
        self.displays = old.displays;

        let mut breakpoints = old.breakpoints;
        let mut lost = Vec::new();
        for number in Vec::from_iter(breakpoints.by_number().keys().copied()) {
            let Some(mut breakpoint) = breakpoints.remove(number) else {
                continue;
            };
            let marks = self
                .marks_for(&breakpoint.subject)
                .ok()
                .filter(|_| breakpoint.owner.is_none());
            lost.extend(marks.is_none().then(|| number.to_string()));
            (breakpoint.marks, breakpoint.tally) = (marks.unwrap_or_default(), Default::default());
            breakpoint.wide_values = self.wide_values_of(&breakpoint.subject);
            breakpoints.insert(number, breakpoint);
        }
        self.breakpoints = breakpoints;
        let lost = (!lost.is_empty()).then(|| {
            format!(
                "the program now has no place for breakpoint {}",
                lost.join(", ")
            )
        });
        let notes = lost.into_iter().chain(note);
        self.note = notes.reduce(|first, second| format!("{first}\n{second}"));
    }
}
