//! Recording a trace of a run.

mod filters;

pub use filters::Filters;

use crate::notation::{self, Range};
use crate::program::Program;
use anyhow::{Context, Result};
use files::OutputFile;
use filters::Window;
use sim_core::{DebugInfo, Host, Limits, Stop, System};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use traces::{Form, Layout, Listing, Recorder};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Tracing")]
pub struct TraceArguments {
    /// Record each instruction; the extension picks .rtrace, .log, .jsonl or .vcd
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Record every bus cycle too
    #[arg(long, requires = "trace")]
    trace_bus: bool,

    /// Record only these cycles: FIRST..LAST or FIRST,LENGTH
    #[arg(long, value_name = "RANGE", requires = "trace")]
    trace_cycles: Option<Window>,

    /// Record only these instructions, counted from 0
    #[arg(long, value_name = "RANGE", requires = "trace")]
    trace_instructions: Option<Window>,

    /// Record only the instructions at these addresses (repeatable)
    #[arg(long, value_name = "RANGE", requires = "trace")]
    trace_range: Vec<Range>,

    /// Record only the instructions of this routine (repeatable)
    #[arg(long, value_name = "NAME", requires = "trace")]
    trace_routine: Vec<String>,

    /// Keep only the last N instructions before the stop
    #[arg(long, value_name = "N", requires = "trace", value_parser = notation::number::<u64>)]
    trace_last: Option<u64>,
}

/// A trace that is being written.
pub struct Recording {
    recorder: Recorder<'static>,
    file: OutputFile,
    path: PathBuf,
}

pub fn form_of(path: &Path) -> Result<Form> {
    Form::of(path).with_context(|| {
        let (path, extensions) = (path.display(), Form::EXTENSIONS);
        format!("{path}: the extension names no form of trace\n  help: end it in {extensions}")
    })
}

impl TraceArguments {
    pub fn filters(&self) -> Filters {
        Filters {
            cycles: self.trace_cycles.clone(),
            instructions: self.trace_instructions.clone(),
            range: self.trace_range.clone(),
            routine: self.trace_routine.clone(),
            last: self.trace_last,
        }
    }

    /// `None` if no trace was asked for.
    pub fn start(&self, program: &Program, system: &System) -> Result<Option<Recording>> {
        let Some(path) = self.trace.clone() else {
            return Ok(None);
        };
        let (form, selection) = (form_of(&path)?, self.filters().resolve(program)?);
        let layout = Layout::of(&*program.cpu, self.trace_bus).filtered(&selection);
        let listing = Listing::new(Some(program.cpu.clone()), Arc::new(DebugInfo::default()));
        let file = OutputFile::create_growing(&path, &program.inputs)?;
        let sink = form.writer(file.writer()?, &layout, listing);
        let sink = sink.map_err(|cause| file.failure(cause))?;
        let recorder = Recorder::new(system, &layout, selection, sink);
        Ok(Some(Recording {
            recorder,
            file,
            path,
        }))
    }
}

impl Recording {
    /// Runs a slice, as [`System::run`] does.
    pub fn run(&mut self, system: &mut System, limits: Limits, host: &mut dyn Host) -> Stop {
        self.recorder.run(system, limits, host)
    }

    pub fn finish(self) -> Result<()> {
        let finished = self.recorder.finish();
        let has_rows = finished.map_err(|cause| self.file.failure(cause))?;
        if !has_rows {
            crate::messages::note(format_args!(
                "{}: no instruction was recorded",
                self.path.display()
            ));
        }
        Ok(self.file.finish()?)
    }
}
