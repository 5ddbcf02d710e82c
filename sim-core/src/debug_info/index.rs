//! Other orders than that of addresses, for look-ups by name and by line.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::OnceLock;

/// Each part is made when it is first needed. [`DebugInfo::sort`](super::DebugInfo::sort) forgets them.
#[derive(Debug, Default)]
pub struct Index {
    pub(super) lines: Order,
    pub(super) symbols: Order,
    pub(super) functions: Order,
    pub(super) globals: Order,
    pub(super) enumerators: OnceLock<HashMap<String, i64>>,
    /// For each inlined function, the positions of those that it is inlined in.
    pub(super) inliners: OnceLock<HashMap<String, Vec<usize>>>,
}

/// A copy may be changed, so it starts afresh.
impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// It says nothing that the lists do not.
impl PartialEq for Index {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Index {}

/// The positions of a list's items, in one order. Equal items keep theirs.
#[derive(Debug, Default)]
pub(super) struct Order(OnceLock<Vec<usize>>);

impl Order {
    /// The items in order, from the first that is not too early. `compare` is always the same.
    pub fn from<'a, T, C, E>(
        &'a self,
        items: &'a [T],
        compare: C,
        is_too_early: E,
    ) -> impl Iterator<Item = &'a T> + use<'a, T, C, E>
    where
        C: Fn(&T, &T) -> Ordering,
        E: Fn(&T) -> bool,
    {
        let positions = self.0.get_or_init(|| {
            let mut positions: Vec<_> = (0..items.len()).collect();
            positions.sort_by(|&a, &b| compare(&items[a], &items[b]));
            positions
        });
        let first = positions.partition_point(|&at| items.get(at).is_some_and(&is_too_early));
        positions[first..].iter().filter_map(|&at| items.get(at))
    }

    /// The items that have a name.
    pub fn named<'a, T>(
        &'a self,
        items: &'a [T],
        name_of: fn(&T) -> &str,
        name: &str,
    ) -> impl Iterator<Item = &'a T> {
        let compare = move |a: &T, b: &T| name_of(a).cmp(name_of(b));
        self.from(items, compare, move |it| name_of(it) < name)
            .take_while(move |it| name_of(it) == name)
    }
}
