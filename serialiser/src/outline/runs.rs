//! Every record of a value, for code that goes through all of its numbers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::map::Part;
use super::path::Place;
use super::{Map, Records};
use crate::layout::{Kind, Layout, NodeId};

/// A fixed-size value that is part of no other, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Such as `.meshes[2].indices`, or empty for the whole value.
    pub path: String,
    /// The kind of the value or array.
    pub kind: Kind,
    /// Where its records are. Those of an `Append` include its unused room.
    pub records: Records,
}

impl Map {
    /// All of the value but its strings, counts and offsets, and the tags of enums that hold arrays.
    pub fn runs(&self, layout: &Layout) -> Vec<Run> {
        let mut runs = Vec::new();
        self.gather(layout, layout.root_id(), &self.root, String::new(), &mut runs);
        runs
    }

    fn gather(
        &self,
        layout: &Layout,
        node: NodeId,
        part: &Part,
        path: String,
        runs: &mut Vec<Run>,
    ) {
        let (kind, members) = (layout[node].kind, &layout[node].members);
        match part {
            &Part::Record(start) => {
                runs.push(Run { path, kind, records: Records::one(layout, node, start) });
            }
            Part::Records { .. } => {
                let records = self.records(layout, &Place::Variable(node, part));
                runs.extend(records.map(|records| Run { path, kind, records }));
            }
            Part::Variant(held, payload) => {
                let variant = &members[*held];
                self.gather(
                    layout,
                    variant.node,
                    payload,
                    format!("{path}.{}", variant.name),
                    runs,
                );
            }
            Part::Members(rows) if kind == Kind::Array => {
                for (index, row) in rows.iter().enumerate() {
                    self.gather(layout, members[0].node, row, format!("{path}[{index}]"), runs);
                }
            }
            Part::Members(fields) => {
                for (member, field) in members.iter().zip(fields) {
                    self.gather(
                        layout,
                        member.node,
                        field,
                        format!("{path}.{}", member.name),
                        runs,
                    );
                }
            }
        }
    }
}
