//! Lists the accessor calls of one trial. Each is one invocation's task, so no shader has a loop.

use std::ops::Range;

use dunnage::inspect::{Label, Part, Value};
use dunnage::layout::{Kind, Layout, NodeId, Scalar};
use dunnage::wgsl::{Accessor, Operation};

use super::Direction;
use super::flat::{self, Word, WordType};

/// An accessor that some task calls.
pub(super) struct Call<'a> {
    pub(super) accessor: &'a Accessor,
    pub(super) indices: usize,
    /// The type that it loads or stores. `None` for a length, a capacity or a tag.
    pub(super) node: Option<NodeId>,
}

/// The accessors of one place in a type, and the places below it.
#[derive(Default)]
struct Site<'a> {
    /// Each has the number of its call, once a task makes one.
    accessors: Vec<(&'a Accessor, Option<u32>)>,
    members: Vec<Site<'a>>,
}

impl<'a> Site<'a> {
    fn of(accessors: &'a [Accessor]) -> Self {
        let mut root = Self::default();
        for accessor in accessors {
            let site = accessor.path.iter().fold(&mut root, |site, &index| site.member(index));
            site.accessors.push((accessor, None));
        }
        root
    }

    fn member(&mut self, index: usize) -> &mut Self {
        if self.members.len() <= index {
            self.members.resize_with(index + 1, Self::default);
        }
        &mut self.members[index]
    }
}

pub(super) struct Tasks<'a> {
    layout: &'a Layout,
    direction: Direction,
    indices: Vec<u32>,
    pub(super) calls: Vec<Call<'a>>,
    /// Where each task's record starts in `records`.
    pub(super) starts: Vec<u32>,
    /// For each task: the number of its call, its place in the flat form, and its indices.
    pub(super) records: Vec<u32>,
    pub(super) flat: Vec<Word>,
    /// The bytes that the tasks store.
    pub(super) stored: Vec<Range<usize>>,
}

impl<'a> Tasks<'a> {
    pub(super) fn list(
        layout: &'a Layout,
        accessors: &'a [Accessor],
        root: &Part<'_>,
        direction: Direction,
    ) -> Self {
        let mut tasks = Self {
            layout,
            direction,
            indices: Vec::new(),
            calls: Vec::new(),
            starts: Vec::new(),
            records: Vec::new(),
            flat: Vec::new(),
            stored: Vec::new(),
        };
        tasks.visit(&mut Site::of(accessors), root, false);
        tasks
    }

    /// Starts a task, if the site has such an accessor.
    fn call(&mut self, site: &mut Site<'a>, operation: Operation, node: Option<NodeId>) -> bool {
        let found = site.accessors.iter_mut().find(|(accessor, _)| accessor.operation == operation);
        let Some((accessor, number)) = found else { return false };
        let number = *number.get_or_insert_with(|| {
            self.calls.push(Call { accessor, indices: self.indices.len(), node });
            self.calls.len() as u32 - 1
        });
        self.starts.push(self.records.len() as u32);
        self.records.extend([number, self.flat.len() as u32].iter().chain(&self.indices));
        true
    }

    fn number(&mut self, site: &mut Site<'a>, operation: Operation, bits: u32, part: &Part<'_>) {
        if self.direction == Direction::Load && self.call(site, operation, None) {
            self.flat.push(Word { bits, word_type: WordType::Unsigned, part: flat::key(part) });
        }
    }

    /// Loads or stores the part whole, if it can be.
    fn whole(&mut self, site: &mut Site<'a>, part: &Part<'_>, is_row_of_columns: bool) -> bool {
        let is_load = self.direction == Direction::Load;
        let operation = if is_load { Operation::Get } else { Operation::Set };
        if !self.call(site, operation, Some(part.node)) {
            return false;
        }
        flat::words(self.layout, part, &mut self.flat);
        if !is_load {
            let pieces =
                if is_row_of_columns { &part.parts[..] } else { std::slice::from_ref(part) };
            self.stored.extend(pieces.iter().map(|piece| piece.offset..piece.offset + piece.size));
        }
        true
    }

    fn visit(&mut self, site: &mut Site<'a>, part: &Part<'_>, is_row_of_columns: bool) {
        let node = &self.layout[part.node];
        match part.value {
            Value::Variant(index) => {
                self.number(site, Operation::Tag, flat::tag_word(node, index), part)
            }
            Value::Text(text) => return self.text(site, part, text),
            Value::Array { len, capacity } => {
                self.number(site, Operation::Len, len as u32, part);
                self.number(site, Operation::Capacity, capacity as u32, part);
            }
            _ => {}
        }
        if self.direction != Direction::StoreFields
            && self.whole(site, part, is_row_of_columns)
            && self.direction != Direction::Load
        {
            return;
        }
        let before = self.starts.len();
        for child in &part.parts {
            self.descend(site, child, node.kind == Kind::Columns);
        }
        if self.direction == Direction::StoreFields && self.starts.len() == before {
            self.whole(site, part, is_row_of_columns);
        }
    }

    fn descend(&mut self, parent: &mut Site<'a>, child: &Part<'_>, is_row_of_columns: bool) {
        match child.label {
            Label::Member(index, _) => self.visit(parent.member(index), child, is_row_of_columns),
            Label::Element(index) => {
                self.indices.push(index as u32);
                self.visit(parent.member(0), child, is_row_of_columns);
                self.indices.pop();
            }
            Label::Root => {}
        }
    }

    /// Shaders see a string as an array of bytes.
    fn text(&mut self, site: &mut Site<'a>, part: &Part<'_>, text: &str) {
        self.number(site, Operation::Len, text.len() as u32, part);
        let node = self.layout[part.node].members[0].node;
        for (index, byte) in text.bytes().enumerate() {
            let (label, value) = (Label::Element(index), Value::Scalar(Scalar::U8, byte.into()));
            let offset = part.offset + part.size - text.len() + index;
            self.descend(
                site,
                &Part { label, node, offset, size: 1, value, parts: Vec::new() },
                false,
            );
        }
    }
}
