//! Handing a program to the debugger.

use super::{Program, is_source};
use crate::check::CheckArguments;
use anyhow::Result;
use debugger::{Build, Session, Settings};
use formats::{Format, ImageFile, ReadOptions};
use std::path::Path;

impl Program {
    pub fn session(&self, check: &CheckArguments, settings: Settings) -> Result<Session> {
        Ok(Session::new(self.for_debugger(check)?, settings))
    }

    pub fn for_debugger(&self, check: &CheckArguments) -> Result<debugger::Program> {
        let outline = self.board.as_ref().map(|it| it.outline.clone());
        let mut loaded = debugger::Program::new(self.debug.clone(), || self.boot())?
            .on_board(outline.unwrap_or_default())
            .read_from(self.inputs.clone());
        if let Some(kept) = self.products.as_ref().and_then(|it| it.kept.clone()) {
            loaded = loaded.optimised(kept);
        }
        if self.products.is_some() {
            loaded = loaded.built(Box::new(Built(self.clone(), check.clone())));
        }
        check.apply(self, loaded)
    }
}

/// It is packed as ELF.
struct Built(Program, CheckArguments);

impl Built {
    fn with_elf(&self, elf: Vec<u8>) -> Result<debugger::Program> {
        let Self(ours, check) = self;
        let file = ImageFile::new(Path::new("its build"), elf, Some(Format::Elf))?;
        let mut program = Program {
            image: file.read(ours.cpu.memory(), ReadOptions::default())?.image,
            debug: file.debug_info(&*ours.cpu)?.unwrap_or_default(),
            ..ours.clone()
        };
        program.products.iter_mut().for_each(|it| it.kept = None);
        // ELF leaves out the users' text, and the snapshot may be from another folder.
        for source in program
            .debug
            .files
            .iter_mut()
            .filter(|it| it.text.is_none())
        {
            let name = Path::new(&source.path).file_name();
            let namesakes = ours
                .debug
                .files
                .iter()
                .filter(|it| Path::new(&it.path).file_name() == name);
            if let Some(same) = namesakes.min_by_key(|it| it.path != source.path) {
                *source = same.clone();
            }
        }
        program.for_debugger(check)
    }
}

impl Build for Built {
    fn sources(&self) -> Vec<&str> {
        let files = self.0.debug.files.iter();
        let own = files.filter(|it| !it.is_library && is_source(Path::new(&it.path)));
        let mut texts: Vec<_> = own.filter_map(|it| it.text.as_deref()).collect();
        texts.sort_unstable();
        texts
    }

    fn pack(&self) -> Result<Vec<u8>, String> {
        let Program {
            image, debug, cpu, ..
        } = &self.0;
        formats::write_elf(image, debug, &**cpu, Path::new("")).map_err(|it| it.cause)
    }

    fn unpack(&self, packed: Vec<u8>) -> Result<debugger::Program, String> {
        self.with_elf(packed).map_err(|it| format!("{it:#}"))
    }
}
