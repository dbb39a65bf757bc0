//! What a shader can get wrong, by number and in words.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::route::index_name;

/// A place where generated WGSL can raise a fault. A shader's `dunnage_fault` holds the site's number, an
/// index and a limit. A path is written as `scene.meshes[].indices`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FaultSite {
    /// The array at this path was indexed past its length.
    OutOfRange(String),
    /// The enum at this path holds, or was to be given, a tag that no variant has.
    BadTag(String),
    /// As `BadTag`, inside an array. The index is the innermost one given, and the limit is the tag.
    BadTagInElement(String),
    /// The append array at this path had no room.
    Full(String),
    /// The field at this path is in another variant, or its binding was not opened.
    Absent(String),
    /// The buffer of this binding is shorter than its stream.
    ShortBuffer(String),
    /// The shader raised a fault of its own, with this message.
    Custom(String),
}

impl FaultSite {
    /// The fault in words.
    pub fn describe(&self, index: u32, limit: u32) -> String {
        match self {
            Self::OutOfRange(path) => {
                format!(
                    "index {index} is out of range for `{}`, whose length is {limit}",
                    path.escape_debug()
                )
            }
            Self::BadTag(path) => {
                format!("`{}` has no variant with the tag {index}", path.escape_debug())
            }
            Self::BadTagInElement(path) => {
                format!(
                    "`{}` has no variant with the tag {limit}, at index {index}",
                    path.escape_debug()
                )
            }
            Self::Full(path) => {
                format!("`{}` is full: its capacity is {limit}", path.escape_debug())
            }
            Self::Absent(path) => format!(
                "`{}` is not there: its enum holds another variant, or its binding was not opened",
                path.escape_debug()
            ),
            Self::ShortBuffer(name) => format!(
                "the stream in `{}` ends at byte {index} and its binding at {limit}; bind what `device_bytes` gives",
                name.escape_debug()
            ),
            Self::Custom(message) => format!("{message} (at index {index})"),
        }
    }
}

/// Numbers a module's sites from 1, since 0 is no fault.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) sites: Vec<FaultSite>,
    numbers: BTreeMap<FaultSite, usize>,
}

impl Faults {
    pub(super) fn number(&mut self, site: FaultSite) -> usize {
        *self.numbers.entry(site).or_insert_with_key(|site| {
            self.sites.push(site.clone());
            self.sites.len()
        })
    }

    /// The statement that raises a fault.
    pub(super) fn raise(&mut self, site: FaultSite, index: &str, limit: &str) -> String {
        format!("dunnage_raise({}u, {index}, {limit});", self.number(site))
    }

    /// The statement that reports a tag of the enum at `label`, in a function that takes this many indices.
    pub(super) fn raise_bad_tag(&mut self, label: &str, tag: &str, indices: usize) -> String {
        let tag = format!("u32({tag})");
        match indices.checked_sub(1).map(index_name) {
            Some(index) => self.raise(FaultSite::BadTagInElement(label.into()), &index, &tag),
            None => self.raise(FaultSite::BadTag(label.into()), &tag, "0u"),
        }
    }
}
