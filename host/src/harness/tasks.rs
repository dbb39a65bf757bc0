//! Lists the accessor calls of one trial. Each is one invocation's task, so no shader has a loop.

use std::collections::HashMap;
use std::ops::Range;

use dunnage::inspect::{Label, Part, Value};
use dunnage::layout::{Layout, NodeId};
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

pub(super) struct Tasks<'a> {
    layout: &'a Layout,
    direction: Direction,
    accessors: HashMap<(&'a [usize], Operation), &'a Accessor>,
    numbers: HashMap<&'a str, u32>,
    path: Vec<usize>,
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
            accessors: accessors
                .iter()
                .map(|accessor| ((&accessor.path[..], accessor.operation), accessor))
                .collect(),
            numbers: HashMap::new(),
            path: Vec::new(),
            indices: Vec::new(),
            calls: Vec::new(),
            starts: Vec::new(),
            records: Vec::new(),
            flat: Vec::new(),
            stored: Vec::new(),
        };
        tasks.visit(root, false);
        tasks
    }

    /// Starts a task, if the part at the current path has such an accessor.
    fn call(&mut self, operation: Operation, node: Option<NodeId>) -> bool {
        let Some(&accessor) = self.accessors.get(&(&self.path[..], operation)) else {
            return false;
        };
        let number = *self.numbers.entry(&accessor.name).or_insert_with(|| {
            self.calls.push(Call { accessor, indices: self.indices.len(), node });
            self.calls.len() as u32 - 1
        });
        self.starts.push(self.records.len() as u32);
        self.records.extend([number, self.flat.len() as u32].iter().chain(&self.indices));
        true
    }

    fn number(&mut self, operation: Operation, bits: u32, part: &Part<'_>) {
        if self.direction == Direction::Load && self.call(operation, None) {
            self.flat.push(Word { bits, word_type: WordType::Unsigned, part: flat::key(part) });
        }
    }

    /// Loads or stores the part whole, if it can be.
    fn whole(&mut self, part: &Part<'_>, is_row_of_columns: bool) -> bool {
        let is_load = self.direction == Direction::Load;
        if !self.call(if is_load { Operation::Get } else { Operation::Set }, Some(part.node)) {
            return false;
        }
        flat::words(self.layout, part, &mut self.flat);
        let pieces = if is_row_of_columns { &part.parts[..] } else { std::slice::from_ref(part) };
        self.stored.extend(
            pieces.iter().filter(|_| !is_load).map(|piece| piece.offset..piece.offset + piece.size),
        );
        true
    }

    fn visit(&mut self, part: &Part<'_>, is_row_of_columns: bool) {
        let node = &self.layout[part.node];
        match part.value {
            Value::Variant(index) => self.number(Operation::Tag, flat::tag_word(node, index), part),
            Value::Text(text) => return self.text(part, text),
            Value::Array { len, capacity } => {
                self.number(Operation::Len, len as u32, part);
                self.number(Operation::Capacity, capacity as u32, part);
            }
            _ => {}
        }
        if self.direction != Direction::StoreFields
            && self.whole(part, is_row_of_columns)
            && self.direction != Direction::Load
        {
            return;
        }
        let before = self.starts.len();
        for child in &part.parts {
            self.descend(child, node.kind == dunnage::layout::Kind::Columns);
        }
        if self.direction == Direction::StoreFields && self.starts.len() == before {
            self.whole(part, is_row_of_columns);
        }
    }

    fn descend(&mut self, child: &Part<'_>, is_row_of_columns: bool) {
        let indices = self.indices.len();
        match child.label {
            Label::Member(index, _) => self.path.push(index),
            Label::Element(index) => {
                self.path.push(0);
                self.indices.push(index as u32);
            }
            Label::Root => return,
        }
        self.visit(child, is_row_of_columns);
        self.path.pop();
        self.indices.truncate(indices);
    }

    /// Shaders see a string as an array of bytes.
    fn text(&mut self, part: &Part<'_>, text: &str) {
        self.number(Operation::Len, text.len() as u32, part);
        let (node, first) =
            (self.layout[part.node].members[0].node, part.offset + part.size - text.len());
        for (index, byte) in text.bytes().enumerate() {
            let value = Value::Scalar(dunnage::layout::Scalar::U8, byte.into());
            self.descend(
                &Part {
                    label: Label::Element(index),
                    node,
                    offset: first + index,
                    size: 1,
                    value,
                    parts: Vec::new(),
                },
                false,
            );
        }
    }
}
