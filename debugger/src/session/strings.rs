//! Room in the machine for the strings that a call is given.

use super::Session;
use crate::Result;
use crate::error::refuse;
use crate::expression::{Kind, Node};
use crate::history::Edit;
use sim_core::{Address, mark};

impl Session {
    /// Turns each string among `arguments` into its address, and gives the edits that put it there.
    pub(super) fn place_strings(&self, arguments: &mut [Node]) -> Result<Vec<Edit>> {
        let cells_of = |argument: &Node| match &argument.kind {
            Kind::Text(text) => text.iter().map(|&it| u32::from(it)).chain([0]).collect(),
            _ => Vec::new(),
        };
        let strings: Vec<Vec<u32>> = arguments.iter().map(cells_of).collect();
        let cells = strings.concat();
        if cells.is_empty() {
            return Ok(Vec::new());
        }
        let start = self.spare_room(cells.len())?;
        let mut next = i64::from(start);
        for (argument, string) in arguments.iter_mut().zip(&strings) {
            if !string.is_empty() {
                argument.kind = Kind::Number(next);
                next += string.len() as i64;
            }
        }
        Ok(vec![Edit::Memory(start, cells)])
    }

    /// The middle of the longest unused run of memory, as a heap and a stack may grow from its
    /// ends.
    fn spare_room(&self, length: usize) -> Result<Address> {
        let memory = self.system().memory();
        let is_unused = |&at: &Address| {
            let is_ram = !memory.is_marked(at, mark::DEVICE | mark::WRITE_TRAP);
            is_ram && memory.is_blank(at) && self.debug.section_at(at).is_none()
        };
        let unused: Vec<_> = (0..memory.shape().cells).filter(is_unused).collect();
        let runs = unused.chunk_by(|a, b| a + 1 == *b);
        match runs.max_by_key(|run| run.len()) {
            Some(run) if run.len() >= length => Ok(run[(run.len() - length) / 2]),
            _ => refuse!(
                "no memory is free for a string\n  help: `fill` a buffer with it, and pass that"
            ),
        }
    }
}
