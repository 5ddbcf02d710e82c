//! What `--machine` means for loading a program.

use super::{Program, ProgramArguments};
use anyhow::{Context, Result, ensure};
use boards::{BadClock, Board, Clock, Room};
use std::borrow::Cow;
use std::str::FromStr;

/// What `--clock` asks for: a rate, or else the machine's own.
#[derive(Clone, Copy)]
pub struct Pace(Option<Clock>);

impl FromStr for Pace {
    type Err = BadClock;

    fn from_str(text: &str) -> Result<Self, BadClock> {
        let rate = (!text.eq_ignore_ascii_case("machine")).then(|| text.parse());
        rate.transpose().map(Self)
    }
}

impl Pace {
    pub fn of(self, board: Option<&Board>) -> Result<Clock> {
        let clock = self.0.or(board.map(|it| it.clock));
        clock.context("--clock machine needs --machine\n  help: give a rate, such as 1MHz")
    }
}

impl ProgramArguments {
    /// The board, and these arguments with its CPU as their target.
    pub fn on_board(&self) -> Result<(Cow<'_, Self>, Option<Board>)> {
        let Some(mut board) = self.machine.as_deref().map(Board::open).transpose()? else {
            ensure!(
                !self.files.is_empty(),
                "there is no program\n  help: name a FILE; --help shows examples"
            );
            return Ok((Cow::Borrowed(self), None));
        };
        if let Some(cycles) = self.patience {
            board.set_patience(cycles);
        }
        let (own, mut arguments) = (board.cpu(), self.clone());
        let chosen = targets::cpu(arguments.target.get_or_insert_with(|| own.name()))?;
        ensure!(
            chosen.memory() == own.memory(),
            "the CPU of {} is {}, not {}\n  help: leave out -t",
            board.name,
            own.name(),
            chosen.name()
        );
        Ok((Cow::Owned(arguments), Some(board)))
    }
}

impl Program {
    /// With no files of its own, the program is what the machine file puts in memory.
    pub(super) fn settle_on(
        &mut self,
        board: Option<Board>,
        arguments: &ProgramArguments,
    ) -> Result<()> {
        let Some(board) = board else {
            return Ok(());
        };
        if arguments.files.is_empty() {
            self.image = board.contents();
            ensure!(
                !self.image.segments().is_empty(),
                "{} has nothing in its memory\n  help: name a program, or give its ROM a `file`",
                board.name
            );
        }
        let name = arguments.name().to_string_lossy();
        board.check(&self.image).map_err(|it| it.in_file(&name))?;
        self.inputs.extend_from_slice(&board.inputs);
        self.board = Some(board);
        Ok(())
    }
}

pub(super) fn memory(board: &Board) -> assembler::Memory {
    let Room { ram, rom } = board.room();
    assembler::Memory { ram, rom }
}

pub(super) fn for_compiler(board: &Board) -> compiler::Board {
    let macros = board.macros().into_iter();
    compiler::Board {
        memory: memory(board),
        defines: macros
            .map(|(name, value)| compiler::Define {
                name: name.into(),
                value: value.to_string(),
            })
            .collect(),
    }
}
