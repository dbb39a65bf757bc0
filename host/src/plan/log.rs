//! Shows a launch's packed arguments, by running the inspector over them.

use std::fmt;

use dunnage::inspect::{Part, Value, inspect};
use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage_kernels::Signature;

use super::Plan;
use super::arguments::Header;
use crate::Result;

/// The arguments of a launch's first dispatch. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentLog {
    /// In the order of their offsets.
    pub entries: Vec<LogEntry>,
}

/// One number, vector or tag of an [`ArgumentLog`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// Such as `launch.items`, `dim_n` or `params.scale`.
    pub name: String,
    /// Where it is among the dispatch's arguments.
    pub offset: usize,
    /// Its bytes as the device gets them.
    pub bytes: Vec<u8>,
    /// What they mean.
    pub value: String,
    /// The zeros between it and the next entry.
    pub padding: usize,
}

impl Plan {
    /// Lists the arguments as they are packed. Asking for it changes nothing.
    ///
    /// # Errors
    /// If the bytes given to `params_bytes` are not a value of their type.
    pub fn argument_log(&self) -> Result<ArgumentLog> {
        let mut packed = Vec::new();
        self.pack(0, 0, &mut packed)?;
        let mut entries = Vec::new();
        let mut list = |name: String, layout: &Layout, at: usize| {
            let inspection = inspect(layout, &packed[at..])?;
            Lister { layout, packed: &packed, at, entries: &mut entries }
                .add(name, &inspection.root);
            Result::<()>::Ok(())
        };
        list("launch".into(), &Layout::of::<Header, Natural>(), 0)?;
        for (index, (symbol, _)) in self.dims().iter().enumerate() {
            list(
                format!("dim_{symbol}"),
                &Layout::of::<u32, Natural>(),
                size_of::<Header>() + 4 * index,
            )?;
        }
        if let Some(layout) = self.kernel.signature().params_layout() {
            list(
                Signature::PARAMS.into(),
                layout,
                self.params_range().start as usize + layout.lead_in(),
            )?;
        }
        let mut next = packed.len();
        for entry in entries.iter_mut().rev() {
            entry.padding = next - entry.offset - entry.bytes.len();
            next = entry.offset;
        }
        Ok(ArgumentLog { entries })
    }
}

struct Lister<'a> {
    layout: &'a Layout,
    packed: &'a [u8],
    /// Where the layout's stream starts.
    at: usize,
    entries: &'a mut Vec<LogEntry>,
}

impl Lister<'_> {
    fn add(&mut self, name: String, part: &Part<'_>) {
        let node = &self.layout[part.node];
        let is_number = |part: &Part<'_>| matches!(part.value, Value::Scalar(..));
        let (size, value, parts) = match part.value {
            Value::Variant(index) => {
                let tag_size = node.extent.tag().map_or(0, |tag| tag.size());
                (tag_size, node.members[index].name.clone(), &part.parts[..])
            }
            Value::Parts
                if matches!(node.kind.repeats(), Some(1..=4))
                    && part.parts.iter().all(is_number) =>
            {
                let numbers: Vec<_> =
                    part.parts.iter().map(|part| part.value.to_string()).collect();
                (part.size, format!("[{}]", numbers.join(", ")), &[][..])
            }
            Value::Parts => (0, String::new(), &part.parts[..]),
            value => (part.size, value.to_string(), &[][..]),
        };
        if size > 0 {
            let offset = self.at + part.offset;
            let bytes = self.packed[offset..offset + size].to_vec();
            self.entries.push(LogEntry { name: name.clone(), offset, bytes, value, padding: 0 });
        }
        parts.iter().for_each(|part| self.add(format!("{name}{}", part.label), part));
    }
}

impl fmt::Display for ArgumentLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |entry: &LogEntry| {
            let words = entry
                .bytes
                .chunks(4)
                .map(|word| word.iter().map(|byte| format!("{byte:02x}")).collect());
            [
                entry.name.escape_debug().to_string(),
                entry.offset.to_string(),
                words.collect::<Vec<String>>().join(" "),
                entry.value.replace(char::is_control, "\u{FFFD}"),
                entry.padding.to_string(),
            ]
        };
        let heading = ["name", "offset", "bytes", "value", "padding"].map(String::from);
        let rows: Vec<_> = std::iter::once(heading).chain(self.entries.iter().map(row)).collect();
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [names, byte_lists, values] = [0, 2, 3].map(width);
        rows.iter().try_for_each(|[name, offset, bytes, value, padding]| {
            writeln!(
                f,
                "{name:names$}  {offset:>6}  {bytes:byte_lists$}  {value:values$}  {padding:>7}"
            )
        })
    }
}
