//! How much may be unpacked from an ELF file. Its entries share names and lists, so a small one
//! can stand for any amount.

use std::cell::Cell;

#[derive(Default)]
pub(crate) struct Allowance {
    spent: Cell<usize>,
}

impl Allowance {
    pub const BYTES: usize = 256 << 20;
    /// About what an item of a list takes in memory.
    const ITEM_BYTES: usize = 64;

    pub fn is_spent(&self) -> bool {
        self.spent.get() > Self::BYTES
    }

    /// Counts an item that has so many bytes of its own, and tells whether there is room for it.
    pub fn admits_item(&self, bytes: usize) -> bool {
        self.spent
            .update(|it| it.saturating_add(Self::ITEM_BYTES + bytes));
        !self.is_spent()
    }

    /// The text that `find` gives. It is not sought if there is no room, as that takes time too.
    pub fn copy<T: AsRef<str>>(&self, find: impl FnOnce() -> Option<T>) -> Option<String> {
        let text = (!self.is_spent()).then(find)??;
        let text = text.as_ref();
        self.admits_item(text.len()).then(|| text.to_owned())
    }
}
