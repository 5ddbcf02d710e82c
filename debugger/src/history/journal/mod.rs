//! What passed between the program and the host. A replay gets the same answers, and its output
//! goes nowhere.

mod answers;
mod hosts;

pub(crate) use hosts::{Outside, Recording, Replay};

use crate::Lookout;
use answers::Answers;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// The console keeps at least this much of the latest output.
const CONSOLE_BYTES: usize = 8 << 20;

/// Some standard input.
#[derive(Serialize, Deserialize)]
pub(crate) struct Chunk {
    bytes: Vec<u8>,
    /// The cycle at which the user gave it, or `None` if the host did.
    given: Option<u64>,
    /// The program cannot read it before this cycle.
    due: u64,
}

/// A place in the journal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    reads: u64,
    writes: u64,
    requests: u64,
    chunk: usize,
    read_of_chunk: usize,
    read_of_files: usize,
    output: usize,
}

impl Cursor {
    /// The start of a fresh journal, whose console shows `output` already.
    pub fn after(journal: &mut Journal, output: Vec<u8>) -> Self {
        journal.output_taken.set(output.len());
        journal.output = output;
        Self {
            output: journal.output.len(),
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    arguments: Vec<Vec<u8>>,
    reads: Answers,
    writes: Answers,
    requests: Answers,
    input: Vec<Chunk>,
    /// The cycle at which the user ended the input.
    input_ended: Option<u64>,
    /// All the input that the host has given, to this journal and those that it has replaced.
    pub from_host: Vec<u8>,
    pub lookout: Lookout,
    read_from_files: Vec<u8>,
    /// All the output but the first `output_dropped` bytes.
    output: Vec<u8>,
    output_dropped: usize,
    output_taken: Cell<usize>,
    /// Whether the program has ever polled for input.
    pub has_polls: bool,
}

impl Journal {
    pub fn new(arguments: Vec<Vec<u8>>) -> Self {
        Self {
            arguments,
            ..Self::default()
        }
    }

    pub fn bytes(&self) -> usize {
        let answers = [&self.reads, &self.writes, &self.requests];
        let answers = answers.iter().map(|it| it.bytes());
        let input = self.input.iter().map(|it| it.bytes.len());
        let others = [&self.from_host, &self.read_from_files, &self.output].map(Vec::len);
        answers.chain(input).chain(others).sum()
    }

    /// Adds input at cycle `now`, which the program can read from cycle `due`.
    pub fn give_input(&mut self, bytes: Vec<u8>, now: u64, due: u64) {
        if !bytes.is_empty() {
            let given = Some(now);
            self.input.push(Chunk { bytes, given, due });
        }
    }

    /// Starts at cycle `now` with what was `unread`, and then all but the first `taken` bytes of
    /// what the host gave to an `old` journal, since it will not give them again.
    pub fn take_over_input(&mut self, unread: Vec<Chunk>, now: u64, old: &mut Self, taken: usize) {
        let unread = unread.into_iter().filter(|it| !it.bytes.is_empty());
        self.input.extend(unread.map(|chunk| Chunk {
            given: chunk.given.min(Some(now)),
            ..chunk
        }));
        let mut bytes = std::mem::take(&mut old.from_host);
        let again = bytes.split_off(taken);
        self.from_host = bytes;
        self.keep_from_host(&again);
    }

    fn keep_from_host(&mut self, bytes: &[u8]) {
        self.from_host.extend(bytes);
        match self.input.last_mut() {
            Some(last) if last.given.is_none() => last.bytes.extend(bytes),
            _ if bytes.is_empty() => {}
            _ => self.input.push(Chunk {
                bytes: bytes.to_vec(),
                given: None,
                due: 0,
            }),
        }
    }

    pub fn end_input(&mut self, now: u64) {
        self.input_ended.get_or_insert(now);
    }

    pub fn has_input_ended(&self, now: u64) -> bool {
        self.input_ended.is_some_and(|cycle| cycle <= now)
    }

    /// What the user has given by cycle `now` and the program has not read.
    pub fn unread_input(&self, cursor: &Cursor, now: u64) -> Vec<Chunk> {
        let starts = std::iter::once(cursor.read_of_chunk).chain(std::iter::repeat(0));
        let chunks = self.input.iter().skip(cursor.chunk).zip(starts);
        chunks
            .filter(|(chunk, _)| chunk.given.is_none_or(|given| given <= now))
            .map(|(chunk, start)| Chunk {
                bytes: chunk.bytes[start..].to_vec(),
                ..*chunk
            })
            .collect()
    }

    pub fn console(&self, cursor: &Cursor) -> &[u8] {
        &self.output[..cursor.output.saturating_sub(self.output_dropped)]
    }

    pub fn take_fresh_output(&self) -> &[u8] {
        let end = self.output_dropped + self.output.len();
        let start = self.output_taken.replace(end);
        &self.output[start.saturating_sub(self.output_dropped)..]
    }

    /// Forgets what came after `cursor`, which is at cycle `now`. Input from the host stays, to be
    /// read again.
    pub fn truncate(&mut self, cursor: &Cursor, now: u64) {
        self.lookout = Lookout::default();
        self.reads.truncate(cursor.reads);
        self.writes.truncate(cursor.writes);
        self.requests.truncate(cursor.requests);
        let is_past = |given: &u64| *given <= now;
        // The user's chunks are in order, so only the last few need a look.
        let mut chunks = self.input.iter();
        let last_past = chunks.rposition(|it| it.given.as_ref().is_some_and(is_past));
        let later = self.input.split_off(last_past.map_or(0, |it| it + 1));
        (self.input).extend(later.into_iter().filter(|it| it.given.is_none()));
        self.input_ended = self.input_ended.filter(is_past);
        self.read_from_files.truncate(cursor.read_of_files);
        self.output_dropped = self.output_dropped.min(cursor.output);
        self.output.truncate(cursor.output - self.output_dropped);
        self.output_taken.update(|taken| taken.min(cursor.output));
    }

    /// The chunk that the next read takes from, and how much of it has been read.
    fn next_chunk(&self, cursor: &Cursor) -> Option<(usize, usize)> {
        match self.input.get(cursor.chunk)?.bytes.len() > cursor.read_of_chunk {
            true => Some((cursor.chunk, cursor.read_of_chunk)),
            false => (cursor.chunk + 1 < self.input.len()).then_some((cursor.chunk + 1, 0)),
        }
    }

    fn print(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        if self.output.len() > 2 * CONSOLE_BYTES {
            // Output that is still being taken must not be lost.
            let taken = self.output_taken.get().saturating_sub(self.output_dropped);
            let dropped = if taken > 0 { taken } else { CONSOLE_BYTES };
            self.output.drain(..dropped.min(CONSOLE_BYTES));
            self.output_dropped += dropped.min(CONSOLE_BYTES);
        }
    }
}
