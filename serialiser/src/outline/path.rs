//! Follows a path such as `meshes[2].positions` through a [`Map`].

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::map::{Map, Part};
use crate::layout::{Kind, Layout, Node, NodeId};

/// Names one array of an [`Outline`](super::Outline).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayId(pub(super) usize);

/// Where the same bytes of each of a row of records lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    /// Where those bytes start in a record.
    pub in_record: usize,
    /// How many they are.
    pub len: usize,
    /// Where the first record's are in the stream.
    pub start: usize,
    /// How far on the next record's are.
    pub stride: usize,
}

/// The records that a path leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Records {
    /// Their type.
    pub node: NodeId,
    /// How many there are.
    pub count: usize,
    /// One lane, or one for each field if they are stored in columns.
    pub lanes: Vec<Lane>,
    /// Their array, if its length can change.
    pub array: Option<ArrayId>,
}

impl Records {
    pub(super) fn one(layout: &Layout, node: NodeId, start: usize) -> Self {
        let len = layout[node].extent.size;
        let lanes = [Lane { in_record: 0, len, start, stride: len }].into();
        Self { node, count: 1, lanes, array: None }
    }
}

/// Why a path leads to nothing that can be set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathError {
    path: String,
    cause: String,
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "path {:?}: {}", self.path, self.cause)
    }
}

impl core::error::Error for PathError {}

enum Step<'a> {
    Field(&'a str),
    Element(usize),
}

/// Where a path has got to.
pub(super) enum Place<'m> {
    Variable(NodeId, &'m Part),
    Record(NodeId, usize),
    /// One row of an array of columns.
    Row(NodeId, Vec<Lane>),
}

impl Map {
    /// The one fixed-size value at `path`. The empty path is the whole value.
    ///
    /// # Errors
    /// If the path names nothing, or something of variable size.
    pub fn value(&self, layout: &Layout, path: &str) -> Result<Records, PathError> {
        let found = self.follow(layout, path).and_then(|place| match place {
            Place::Variable(node, _) => Err(format!(
                "{} has no fixed size; set its parts, or write the whole value",
                layout[node].name
            )),
            Place::Record(node, start) => Ok(Records::one(layout, node, start)),
            Place::Row(node, lanes) => Ok(Records { node, count: 1, lanes, array: None }),
        });
        found.map_err(|cause| PathError { path: path.into(), cause })
    }

    /// The elements of the array at `path`.
    ///
    /// # Errors
    /// If the path names nothing, or anything but an array of fixed-size elements.
    pub fn elements(&self, layout: &Layout, path: &str) -> Result<Records, PathError> {
        let found = self.follow(layout, path).and_then(|place| self.records(layout, &place));
        found.map_err(|cause| PathError { path: path.into(), cause })
    }

    /// Where the count of the `Append` at `path` is in the stream.
    ///
    /// # Errors
    /// If the path names nothing, or anything else.
    pub fn append_count(&self, layout: &Layout, path: &str) -> Result<usize, PathError> {
        let found = self.follow(layout, path).and_then(|place| match place {
            // The count and the capacity come just before the records.
            Place::Variable(node, &Part::Records { piece, .. })
                if layout[node].kind == Kind::Append =>
            {
                Ok(self.pieces()[piece - 2].bytes.start)
            }
            _ => Err(format!("{} is not an `Append`", layout[place.node()].name)),
        });
        found.map_err(|cause| PathError { path: path.into(), cause })
    }

    fn follow(&self, layout: &Layout, path: &str) -> Result<Place<'_>, String> {
        let mut place = Place::of(layout.root_id(), &self.root);
        let mut rest = path;
        while !rest.is_empty() {
            place = match next_step(&mut rest)? {
                Step::Field(name) => field(layout, place, name)?,
                Step::Element(index) => self.element(layout, &place, index)?,
            };
        }
        Ok(place)
    }

    pub(super) fn records(&self, layout: &Layout, place: &Place<'_>) -> Result<Records, String> {
        let array = &layout[place.node()];
        let whole = |start| {
            let stride = layout.element(array).extent.stride();
            [Lane { in_record: 0, len: stride, start, stride }].into()
        };
        let (count, lanes, choice) = match (place, array.kind.repeats()) {
            (&Place::Record(_, start), Some(count)) => (count, whole(start), None),
            (Place::Variable(..), _) if array.kind == Kind::String => {
                return Err("a string is written with the whole value".into());
            }
            (&Place::Variable(_, &Part::Records { choice, count, piece }), _) => {
                let starts = self.pieces()[piece..].iter().map(|piece| piece.bytes.start);
                let lanes = match array.kind {
                    Kind::Columns => columns(layout, layout.element(array), starts),
                    _ => starts.take(1).flat_map::<Vec<_>, _>(whole).collect(),
                };
                (count, lanes, (array.kind != Kind::Append).then_some(ArrayId(choice)))
            }
            _ => return Err(format!("{} is not an array of fixed-size elements", array.name)),
        };
        Ok(Records { node: array.members[0].node, count, lanes, array: choice })
    }

    fn element<'m>(
        &self,
        layout: &Layout,
        place: &Place<'m>,
        index: usize,
    ) -> Result<Place<'m>, String> {
        let array = &layout[place.node()];
        let out_of_range = |len| format!("index {index} is out of range for length {len}");
        if let (Place::Variable(_, Part::Members(rows)), Kind::Array) = (place, array.kind) {
            let row = rows.get(index).ok_or_else(|| out_of_range(rows.len()))?;
            return Ok(Place::of(array.members[0].node, row));
        }
        let Records { node, count, mut lanes, .. } = self.records(layout, place)?;
        if index >= count {
            return Err(out_of_range(count));
        }
        lanes.iter_mut().for_each(|lane| lane.start += index * lane.stride);
        Ok(match array.kind {
            Kind::Columns => Place::Row(node, lanes),
            _ => Place::Record(node, lanes[0].start),
        })
    }
}

impl<'m> Place<'m> {
    fn of(node: NodeId, part: &'m Part) -> Self {
        if let Part::Record(start) = *part {
            Self::Record(node, start)
        } else {
            Self::Variable(node, part)
        }
    }

    fn node(&self) -> NodeId {
        let (Self::Variable(node, _) | Self::Record(node, _) | Self::Row(node, _)) = self;
        *node
    }
}

fn columns(layout: &Layout, row: &Node, starts: impl Iterator<Item = usize>) -> Vec<Lane> {
    let lanes = row.members.iter().zip(starts).map(|(field, start)| {
        let extent = layout[field.node].extent;
        Lane { in_record: field.placement.offset, len: extent.size, start, stride: extent.stride() }
    });
    lanes.collect()
}

fn field<'m>(layout: &Layout, place: Place<'m>, name: &str) -> Result<Place<'m>, String> {
    let parent = &layout[place.node()];
    if let (Place::Record(_, start), Kind::Vector(len)) = (&place, parent.kind)
        && let Some(axis) =
            ["x", "y", "z", "w"][..len as usize].iter().position(|axis| *axis == name)
    {
        let component = parent.members[0].node;
        return Ok(Place::Record(component, start + axis * layout[component].extent.size));
    }
    let named = parent.members.iter().filter(|_| parent.kind.has_named_members());
    let Some((index, member)) = named.clone().enumerate().find(|(_, member)| member.name == name)
    else {
        let known: Vec<&str> = named.map(|member| &*member.name).collect();
        return Err(format!("{} has no field {name:?}; it has {known:?}", parent.name));
    };
    if layout[member.node].kind == Kind::ArrayLength {
        return Err("an `ArrayLength` follows its array, and cannot be set".into());
    }
    match place {
        Place::Variable(_, Part::Members(fields)) => Ok(Place::of(member.node, &fields[index])),
        Place::Variable(_, Part::Variant(held, payload)) if *held == index => {
            Ok(Place::of(member.node, payload))
        }
        Place::Variable(..) => Err(format!("this {} is not a `{name}`", parent.name)),
        Place::Record(..) if parent.extent.tag().is_some() => {
            Err(format!("a shader may have changed this {}'s variant; set all of it", parent.name))
        }
        Place::Record(_, start) => Ok(Place::Record(member.node, start + member.placement.offset)),
        Place::Row(_, lanes) => Ok(Place::Record(member.node, lanes[index].start)),
    }
}

fn next_step<'a>(rest: &mut &'a str) -> Result<Step<'a>, String> {
    if let Some(inside) = rest.strip_prefix('[') {
        let (digits, after) = inside.split_once(']').ok_or("a `[` is not closed")?;
        *rest = after;
        return digits
            .parse()
            .map(Step::Element)
            .map_err(|_| format!("{digits:?} is not an index"));
    }
    let text = rest.strip_prefix('.').unwrap_or(rest);
    let (name, after) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    *rest = after;
    Ok(Step::Field(name))
}
