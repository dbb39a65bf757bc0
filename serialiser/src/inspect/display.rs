//! Inspections as text. Names and strings may come from a file, so they are escaped.

use alloc::string::String;
use core::fmt::{self, Write};

use super::{ByteMap, ByteUse, Inspection, Label, Part, Value};
use crate::error::root_name;
use crate::layout::Kind;

impl Inspection<'_> {
    /// What paths in errors start with: `mesh_part` for a `MeshPart`.
    pub fn root_name(&self) -> String {
        root_name(&self.layout.root().name)
    }
}

impl fmt::Display for Inspection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  offset     size  field")?;
        Table { inspection: self, f }.part(&self.root, 0)
    }
}

/// A formatter pads and escapes a character at a time, which would be most of the work. This writes runs.
struct Table<'t, 'f> {
    inspection: &'t Inspection<'t>,
    f: &'t mut fmt::Formatter<'f>,
}

impl Table<'_, '_> {
    fn spaces(&mut self, count: usize) -> fmt::Result {
        const SPACES: &str = "                                ";
        (0..count)
            .step_by(SPACES.len())
            .try_for_each(|done| self.f.write_str(&SPACES[..SPACES.len().min(count - done)]))
    }

    fn column(&mut self, number: usize) -> fmt::Result {
        self.spaces(7usize.saturating_sub(number.max(1).ilog10() as usize))?;
        write!(self.f, "{number}")
    }

    fn name(&mut self, name: &str) -> fmt::Result {
        if name.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\\\"'".contains(&byte)) {
            self.f.write_str(name)
        } else {
            write!(self.f, "{}", name.escape_debug())
        }
    }

    fn part(&mut self, part: &Part<'_>, depth: usize) -> fmt::Result {
        let node = &self.inspection.layout[part.node];
        self.column(part.offset)?;
        self.f.write_char(' ')?;
        self.column(part.size)?;
        self.spaces(2 + 2 * depth)?;
        match part.label {
            Label::Root => self.name(&self.inspection.root_name())?,
            Label::Member(_, name) => self.name(name)?,
            element => write!(self.f, "{element}")?,
        }
        self.f.write_str(": ")?;
        self.name(&node.name)?;
        let mut parts = &part.parts[..];
        match part.value {
            Value::Parts if matches!(node.kind, Kind::Vector(_)) => {
                for (before, component) in [" = (", ", ", ", ", ", "].into_iter().zip(parts) {
                    write!(self.f, "{before}{}", component.value)?;
                }
                return self.f.write_str(")\n");
            }
            Value::Parts => {}
            Value::Variant(index) => {
                self.f.write_str(" = ")?;
                self.name(&node.members[index].name)?;
                parts = parts.first().map_or(&[], |payload| &payload.parts);
            }
            value => write!(self.f, " = {value}")?,
        }
        self.f.write_char('\n')?;
        parts.iter().try_for_each(|part| self.part(part, depth + 1))?;
        let len =
            if let Value::Array { len, .. } = part.value { Some(len) } else { node.kind.repeats() };
        if let Some(more @ 1..) = len.map(|len| len - parts.len()) {
            self.spaces(21 + 2 * depth)?;
            writeln!(self.f, "and {more} more")?;
        }
        Ok(())
    }
}

impl fmt::Display for ByteMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ROW: usize = 64;
        let mut is_open = false;
        for (range, usage) in &self.runs {
            // A run of several rows is given by its length, so that a large stream has a short map.
            let (symbol, words) = match usage {
                ByteUse::Data => ('#', "of data"),
                ByteUse::Framing => ('+', "of framing"),
                ByteUse::Padding => ('.', "of padding"),
                ByteUse::Unlisted => (' ', "not listed"),
            };
            if *usage == ByteUse::Unlisted || range.len() > 4 * ROW {
                writeln!(
                    f,
                    "{}{:>8}  {} bytes {words}",
                    if is_open { "\n" } else { "" },
                    range.start,
                    range.len()
                )?;
                is_open = false;
                continue;
            }
            for offset in range.clone() {
                if !is_open || offset % ROW == 0 {
                    write!(f, "{}{offset:>8}  ", if is_open { "\n" } else { "" })?;
                    is_open = true;
                }
                f.write_char(symbol)?;
            }
        }
        if is_open { writeln!(f) } else { Ok(()) }
    }
}
