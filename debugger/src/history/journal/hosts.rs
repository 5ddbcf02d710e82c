//! The journal as a program's host: one that only replays it, and one that also adds to it.

use super::answers::Answer;
use super::{Chunk, Cursor, Journal};
use sim_core::{
    Descriptor, Host, HostError, Poll, Polled, Request, STANDARD_ERROR, STANDARD_INPUT,
    STANDARD_OUTPUT,
};

/// In place of a count of bytes, for a poll that found nothing.
const NOTHING: u64 = u64::MAX;

fn is_console(descriptor: Descriptor) -> bool {
    matches!(descriptor, STANDARD_OUTPUT | STANDARD_ERROR)
}

/// The host of a replay. Past the journal's end it has no answers yet.
pub(crate) struct Replay<'a> {
    pub journal: &'a Journal,
    pub cursor: &'a mut Cursor,
}

impl Replay<'_> {
    fn deliver(&mut self, from: Descriptor, buffer: &mut [u8]) {
        let (Self { journal, cursor }, count) = (self, buffer.len());
        let (bytes, read) = match journal.next_chunk(cursor) {
            Some(next) if from == STANDARD_INPUT && count > 0 => {
                (cursor.chunk, cursor.read_of_chunk) = next;
                (&journal.input[next.0].bytes, &mut cursor.read_of_chunk)
            }
            _ => (&journal.read_from_files, &mut cursor.read_of_files),
        };
        buffer.copy_from_slice(&bytes[*read..][..count]);
        *read += count;
    }
}

impl Host for Replay<'_> {
    fn read(&mut self, from: Descriptor, buffer: &mut [u8], _: u64) -> Result<usize, HostError> {
        let count = self.journal.reads.take(&mut self.cursor.reads)? as usize;
        self.deliver(from, &mut buffer[..count]);
        Ok(count)
    }

    fn poll(&mut self, _: Poll, _: u64) -> Result<Polled, HostError> {
        Ok(match self.journal.reads.take(&mut self.cursor.reads)? {
            NOTHING => Polled::Nothing,
            0 => Polled::Ended,
            _ => {
                let mut byte = [0];
                self.deliver(STANDARD_INPUT, &mut byte);
                Polled::Byte(byte[0])
            }
        })
    }

    fn write(&mut self, to: Descriptor, bytes: &[u8], _: u64) -> Result<(), HostError> {
        self.journal.writes.take(&mut self.cursor.writes)?;
        if is_console(to) {
            self.cursor.output += bytes.len();
        }
        Ok(())
    }

    fn request(&mut self, _: Request, _: u64) -> Answer {
        self.journal.requests.take(&mut self.cursor.requests)
    }

    fn arguments(&self) -> &[Vec<u8>] {
        &self.journal.arguments
    }
}

/// The world beyond the journal's end.
pub(crate) struct Outside<'a> {
    pub host: &'a mut dyn Host,
    pub gives_input: bool,
    /// Whether somebody may yet type, while the program runs.
    pub is_attended: bool,
}

/// A replay that, at the journal's end, first writes down what the outside answers.
pub(crate) struct Recording<'a, 'b> {
    pub journal: &'a mut Journal,
    pub cursor: &'a mut Cursor,
    pub outside: Outside<'b>,
}

impl Recording<'_, '_> {
    fn replay(&mut self) -> Replay<'_> {
        Replay {
            journal: self.journal,
            cursor: self.cursor,
        }
    }

    fn answer_input(&mut self, buffer: &mut [u8], cycle: u64) -> Result<usize, HostError> {
        if let Some((index, read)) = self.journal.next_chunk(self.cursor) {
            let chunk = &self.journal.input[index];
            let ready = if chunk.due <= cycle { buffer.len() } else { 0 };
            return Ok(ready.min(chunk.bytes.len() - read));
        }
        if self.journal.input_ended.is_some() || buffer.is_empty() {
            return Ok(0);
        }
        if !self.outside.gives_input {
            return Err(HostError::NotYet);
        }
        let count = self.outside.host.read(STANDARD_INPUT, buffer, cycle)?;
        self.journal.keep_from_host(&buffer[..count]);
        Ok(count)
    }

    fn answer_poll(&mut self, poll: Poll, cycle: u64) -> Answer {
        self.journal.has_polls = true;
        if let Some((index, _)) = self.journal.next_chunk(self.cursor) {
            let Chunk { given, due, .. } = self.journal.input[index];
            let is_held = poll.busy_since.is_some() && given <= poll.busy_since;
            return Ok(if is_held || cycle < due { NOTHING } else { 1 });
        }
        let polled = match (self.journal.input_ended, &mut self.outside) {
            (None, outside) if outside.gives_input => outside.host.poll(poll, cycle)?,
            (None, outside) if outside.is_attended => Polled::Nothing,
            _ => Polled::Ended,
        };
        Ok(match polled {
            Polled::Byte(byte) => {
                self.journal.keep_from_host(&[byte]);
                1
            }
            Polled::Nothing => NOTHING,
            Polled::Ended => 0,
        })
    }
}

impl Host for Recording<'_, '_> {
    fn read(
        &mut self,
        from: Descriptor,
        buffer: &mut [u8],
        cycle: u64,
    ) -> Result<usize, HostError> {
        if self.cursor.reads == self.journal.reads.len() {
            let answer = match from {
                STANDARD_INPUT => self.answer_input(buffer, cycle),
                _ => (self.outside.host.read(from, buffer, cycle))
                    .inspect(|&count| self.journal.read_from_files.extend(&buffer[..count])),
            };
            if answer != Err(HostError::NotYet) {
                self.journal.reads.push(answer.map(|count| count as u64));
            }
        }
        self.replay().read(from, buffer, cycle)
    }

    fn poll(&mut self, poll: Poll, cycle: u64) -> Result<Polled, HostError> {
        if self.cursor.reads == self.journal.reads.len() {
            let answer = self.answer_poll(self.journal.lookout.adjust(poll), cycle);
            if answer != Err(HostError::NotYet) {
                self.journal.reads.push(answer);
            }
            let polled = self.replay().poll(poll, cycle)?;
            let is_held = self.journal.next_chunk(self.cursor).is_some();
            self.journal.lookout.note(poll, polled, is_held, cycle);
            return Ok(polled);
        }
        self.replay().poll(poll, cycle)
    }

    fn write(&mut self, to: Descriptor, bytes: &[u8], cycle: u64) -> Result<(), HostError> {
        if self.cursor.writes == self.journal.writes.len() {
            let mut answer = Ok(());
            match is_console(to) {
                true => self.journal.print(bytes),
                false => answer = self.outside.host.write(to, bytes, cycle),
            }
            self.journal.writes.push(answer.map(|()| 0));
        }
        self.replay().write(to, bytes, cycle)
    }

    fn request(&mut self, request: Request, cycle: u64) -> Answer {
        if self.cursor.requests == self.journal.requests.len() {
            let answer = self.outside.host.request(request, cycle);
            self.journal.requests.push(answer);
        }
        self.replay().request(request, cycle)
    }

    fn arguments(&self) -> &[Vec<u8>] {
        &self.journal.arguments
    }
}
