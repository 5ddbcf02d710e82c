//! This process as a program's host: its standard streams, arguments, clock and allowed folders.

mod folders;
mod input;
mod keyboard;
mod output;
mod progress;

use anyhow::Result;
use cap_std::fs::File;
use debugger::Lookout;
use folders::Folders;
use input::Input;
use output::Output;
use sim_core::{Descriptor, Host, HostError, OpenMode, Poll, Polled, Request};
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

const MOST_DESCRIPTORS: usize = 256;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "The host")]
pub struct HostArguments {
    /// Let a sim65 program use the files under this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    pub allow_dir: Vec<PathBuf>,

    /// Arguments for a sim65 program
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
}

pub struct ProcessHost {
    /// By descriptor.
    streams: Vec<Option<Stream>>,
    input: Input,
    output: Output,
    folders: Folders,
    arguments: Vec<Vec<u8>>,
    pub lookout: Lookout,
}

enum Stream {
    Input,
    Output,
    Error,
    File(File),
}

impl ProcessHost {
    /// A host for the program called `name`. Once `interrupted` is set it waits for no input.
    pub fn new(name: &Path, options: &HostArguments, interrupted: Arc<AtomicBool>) -> Result<Self> {
        let arguments = options.arguments.iter().map(OsString::as_os_str);
        let arguments = std::iter::once(name.as_os_str()).chain(arguments);
        Ok(Self {
            streams: [Stream::Input, Stream::Output, Stream::Error]
                .map(Some)
                .into(),
            input: Input::new(interrupted),
            output: Output::default(),
            folders: Folders::allow(&options.allow_dir)?,
            arguments: arguments.map(|it| it.as_encoded_bytes().to_vec()).collect(),
            lookout: Lookout::default(),
        })
    }

    /// Keeps standard output for [`captured`](Self::captured) and prints none of it.
    pub fn capture(&mut self) {
        self.output.is_captured = true;
    }

    pub fn captured(&self) -> &[u8] {
        &self.output.pending
    }

    /// Lets a program that polls a terminal have each key as it is pressed, until the run's end.
    pub fn begin_run(&mut self, is_paced: bool) {
        (self.input.takes_keys, self.input.is_paced) = (true, is_paced);
        self.lookout = Lookout::default();
    }

    pub fn end_run(&mut self) {
        self.hide_progress();
        (self.input.keyboard, self.output.is_raw) = (None, false);
    }

    /// Whether the program's output so far ends inside a line.
    pub fn is_in_line(&self) -> bool {
        self.output.is_in_line
    }

    /// Shows how far a long run has come, until the program next uses a standard stream.
    pub fn show_progress(&mut self, cycles: u64, display: &[String]) {
        if self.output.is_captured || !self.output.is_in_line {
            self.output.progress.show(cycles, display);
        }
    }

    pub fn hide_progress(&mut self) {
        self.output.progress.hide();
    }

    /// Prints what is buffered, or tells why earlier output failed.
    pub fn flush(&mut self) -> io::Result<()> {
        self.output.finish()
    }

    fn stream(&mut self, descriptor: Descriptor) -> Result<&mut Stream, HostError> {
        let slot = self.streams.get_mut(descriptor as usize);
        slot.and_then(Option::as_mut).ok_or(HostError::Failed)
    }

    fn open(&mut self, path: &[u8], mode: OpenMode) -> Option<u64> {
        if self.streams.iter().all(Option::is_some) && self.streams.len() < MOST_DESCRIPTORS {
            self.streams.push(None);
        }
        let free = self.streams.iter().position(Option::is_none)?;
        self.streams[free] = Some(Stream::File(self.folders.open(path, mode)?));
        Some(free as u64)
    }
}

impl Host for ProcessHost {
    fn read(&mut self, from: Descriptor, buffer: &mut [u8], _: u64) -> Result<usize, HostError> {
        match self.stream(from)? {
            Stream::Input => {
                // A prompt must show before the program waits for its answer.
                if self.input.would_wait() {
                    self.hide_progress();
                    self.output.flush()?;
                }
                self.input.read(buffer)
            }
            Stream::File(file) => file.read(buffer).or(Err(HostError::Failed)),
            Stream::Output | Stream::Error => Err(HostError::Failed),
        }
    }

    fn poll(&mut self, poll: Poll, cycle: u64) -> Result<Polled, HostError> {
        let poll = self.lookout.adjust(poll);
        if self.input.open_keyboard()? {
            self.output.is_raw = io::stdout().is_terminal();
        }
        if self.input.would_wait() && !self.input.is_silent && poll.busy_since.is_none() {
            self.output.flush()?;
        }
        let polled = self.input.poll(poll)?;
        self.lookout
            .note(poll, polled, !self.input.is_silent, cycle);
        Ok(polled)
    }

    fn write(&mut self, to: Descriptor, bytes: &[u8], _: u64) -> Result<(), HostError> {
        match self.stream(to)? {
            Stream::Output => self.output.write(bytes),
            Stream::Error => self.output.write_error(bytes),
            Stream::File(file) => file.write_all(bytes).or(Err(HostError::Failed)),
            Stream::Input => Err(HostError::Failed),
        }
    }

    fn request(&mut self, request: Request, _: u64) -> Result<u64, HostError> {
        let answer = match request {
            Request::Open { path, mode } => self.open(path, mode),
            Request::Close(descriptor) => {
                let slot = self.streams.get_mut(descriptor as usize);
                slot.and_then(Option::take).map(|_| 0)
            }
            Request::Seek(descriptor, to) => match self.stream(descriptor)? {
                Stream::File(file) => file.seek(to).ok(),
                _ => None,
            },
            Request::Remove { path } => self.folders.remove(path).map(|()| 0),
            Request::Clock => {
                let elapsed = SystemTime::UNIX_EPOCH.elapsed().ok();
                elapsed.map(|elapsed| elapsed.as_nanos() as u64)
            }
        };
        answer.ok_or(HostError::Failed)
    }

    fn arguments(&self) -> &[Vec<u8>] {
        &self.arguments
    }
}
