//! The entries of all units as one tree, since an entry may refer to one in any unit.

use std::collections::HashMap;

use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, DwTag, Dwarf, Unit, UnitRef};

use super::Bytes;
use crate::allowance::Allowance;

/// How many entries are followed from one: a damaged file may hold a loop of them.
pub const LONGEST_CHAIN: usize = 16;

pub struct Tree<'a> {
    dwarf: Dwarf<Bytes<'a>>,
    units: Vec<Unit<Bytes<'a>>>,
    nodes: Vec<Node<'a>>,
    /// The index of the node at each offset in `.debug_info`.
    by_offset: HashMap<usize, usize>,
    allowance: &'a Allowance,
}

struct Node<'a> {
    unit: usize,
    entry: DebuggingInformationEntry<Bytes<'a>>,
    children: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    tree: &'a Tree<'a>,
    pub index: usize,
}

impl<'a> Tree<'a> {
    pub fn load(dwarf: Dwarf<Bytes<'a>>, allowance: &'a Allowance) -> gimli::Result<Self> {
        let (mut units, mut nodes, mut by_offset) =
            (Vec::new(), Vec::<Node>::new(), HashMap::new());
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let mut ancestors: Vec<usize> = Vec::new();
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs()?
                && allowance.admits_item(size_of_val(entry.attrs()))
            {
                let index = nodes.len();
                ancestors.truncate(entry.depth().try_into().unwrap_or(0));
                if let Some(&parent) = ancestors.last() {
                    nodes[parent].children.push(index);
                }
                ancestors.push(index);
                let offset = entry.offset().to_debug_info_offset(&unit.header);
                by_offset.extend(offset.map(|offset| (offset.0, index)));
                nodes.push(Node {
                    unit: units.len(),
                    entry: entry.clone(),
                    children: Vec::new(),
                });
            }
            units.push(unit);
        }
        Ok(Self {
            dwarf,
            units,
            nodes,
            by_offset,
            allowance,
        })
    }

    pub fn text(&'a self, unit: usize, value: AttributeValue<Bytes<'a>>) -> Option<String> {
        let find = || Some(self.unit(unit).attr_string(value).ok()?.to_string_lossy());
        self.allowance.copy(find)
    }

    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    pub fn unit(&'a self, index: usize) -> UnitRef<'a, Bytes<'a>> {
        UnitRef::new(&self.dwarf, &self.units[index])
    }

    pub fn entries(&'a self) -> impl Iterator<Item = Entry<'a>> {
        (0..self.nodes.len()).map(|index| Entry { tree: self, index })
    }
}

impl<'a> Entry<'a> {
    fn node(self) -> &'a Node<'a> {
        &self.tree.nodes[self.index]
    }

    pub fn raw(self) -> &'a DebuggingInformationEntry<Bytes<'a>> {
        &self.node().entry
    }

    pub fn tag(self) -> DwTag {
        self.raw().tag()
    }

    pub fn unit_index(self) -> usize {
        self.node().unit
    }

    pub fn unit(self) -> UnitRef<'a, Bytes<'a>> {
        self.tree.unit(self.unit_index())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let children = self.node().children.iter();
        children.map(move |&index| Self { index, ..self })
    }

    pub fn children_tagged(self, tag: DwTag) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    fn follow(self, value: AttributeValue<Bytes>) -> Option<Self> {
        let offset = match value {
            AttributeValue::UnitRef(offset) => offset.to_debug_info_offset(&self.unit().header)?,
            AttributeValue::DebugInfoRef(offset) => offset,
            _ => return None,
        };
        let index = *self.tree.by_offset.get(&offset.0)?;
        Some(Self { index, ..self })
    }

    /// An attribute and the entry that has it: this one, or the declaration that it completes.
    pub fn find(self, attribute: DwAt) -> Option<(Self, AttributeValue<Bytes<'a>>)> {
        let declaration = |entry: &Self| {
            let links = [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification];
            entry.follow(
                links
                    .iter()
                    .find_map(|&link| entry.raw().attr_value(link))?,
            )
        };
        let mut chain = std::iter::successors(Some(self), declaration).take(LONGEST_CHAIN);
        chain.find_map(|entry| Some((entry, entry.raw().attr_value(attribute)?)))
    }

    pub fn name(self) -> Option<String> {
        let (holder, value) = self.find(gimli::DW_AT_name)?;
        self.tree.text(holder.unit_index(), value)
    }

    pub fn number(self, attribute: DwAt) -> Option<u32> {
        self.find(attribute)?.1.udata_value()?.try_into().ok()
    }

    /// A constant whose form tells whether it is signed.
    pub fn constant(self, attribute: DwAt) -> Option<i64> {
        match self.find(attribute)?.1 {
            AttributeValue::Sdata(value) => Some(value),
            value => value.udata_value().map(|value| value as i64),
        }
    }

    pub fn ty(self) -> Option<Self> {
        let (holder, value) = self.find(gimli::DW_AT_type)?;
        holder.follow(value)
    }
}
