//! Inspections as text. Names and strings may come from a file, so they are escaped.

use alloc::string::{String, ToString};
use core::fmt::{self, Write};

use half::{bf16, f16};

use super::{ByteMap, ByteUse, Inspection, Label, Part, Value};
use crate::error::root_name;
use crate::layout::{Kind, Scalar};
use crate::{Snorm8, Snorm16, Unorm8, Unorm16};

/// As a step of a path: `.name` or `[3]`.
impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(_, name) => write!(f, ".{name}"),
            Self::Element(index) => write!(f, "[{index}]"),
        }
    }
}

impl Scalar {
    /// The number that `bits` stand for, if shaders see this scalar as an `f32`.
    pub fn to_f32(self, bits: u128) -> Option<f32> {
        Some(match self {
            Self::F16 => f16::from_bits(bits as u16).to_f32(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f32(),
            Self::F32 => f32::from_bits(bits as u32),
            Self::Unorm8 => Unorm8(bits as u8).to_f32(),
            Self::Snorm8 => Snorm8(bits as i8).to_f32(),
            Self::Unorm16 => Unorm16(bits as u16).to_f32(),
            Self::Snorm16 => Snorm16(bits as i16).to_f32(),
            _ => return None,
        })
    }

    /// `bits` with their sign extended, if this is a signed integer.
    pub fn to_signed(self, bits: u128) -> Option<i128> {
        let unused = 128 - 8 * self.size();
        self.is_signed_integer().then(|| ((bits << unused) as i128) >> unused)
    }
}

/// A number or a quoted string, or an array's length. Other values display as nothing.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(Scalar::Bool, bits) => write!(f, "{}", bits != 0),
            Self::Scalar(Scalar::Char, bits) => {
                write!(f, "{:?}", char::from_u32(bits as u32).unwrap_or_default())
            }
            Self::Scalar(Scalar::F64, bits) => write!(f, "{:?}", f64::from_bits(bits as u64)),
            Self::Scalar(scalar, bits) => match (scalar.to_f32(bits), scalar.to_signed(bits)) {
                (Some(float), _) => write!(f, "{float:?}"),
                (_, Some(signed)) => write!(f, "{signed}"),
                _ => write!(f, "{bits}"),
            },
            Self::Array { len, capacity } if len == capacity => write!(f, "length {len}"),
            Self::Array { len, capacity } => write!(f, "length {len}, capacity {capacity}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Parts | Self::Variant(_) => Ok(()),
        }
    }
}

impl Inspection<'_> {
    /// What paths in errors start with: `mesh_part` for a `MeshPart`.
    pub fn root_name(&self) -> String {
        root_name(&self.layout.root().name)
    }

    fn write_part(&self, f: &mut fmt::Formatter<'_>, part: &Part<'_>, depth: usize) -> fmt::Result {
        let node = &self.layout[part.node];
        let name =
            if part.label == Label::Root { self.root_name() } else { part.label.to_string() };
        let name = name.trim_start_matches('.').escape_debug();
        write!(
            f,
            "{:>8} {:>8}  {:indent$}{name}: {}",
            part.offset,
            part.size,
            "",
            node.name.escape_debug(),
            indent = 2 * depth
        )?;
        let mut parts = &part.parts[..];
        match part.value {
            Value::Parts if matches!(node.kind, Kind::Vector(_)) => {
                let components: alloc::vec::Vec<_> =
                    parts.iter().map(|component| component.value.to_string()).collect();
                return writeln!(f, " = ({})", components.join(", "));
            }
            Value::Parts => {}
            Value::Variant(index) => {
                write!(f, " = {}", node.members[index].name.escape_debug())?;
                parts = parts.first().map_or(&[], |payload| &payload.parts);
            }
            value => write!(f, " = {value}")?,
        }
        writeln!(f)?;
        parts.iter().try_for_each(|part| self.write_part(f, part, depth + 1))?;
        let len =
            if let Value::Array { len, .. } = part.value { Some(len) } else { node.kind.repeats() };
        match len.map(|len| len - parts.len()) {
            Some(more @ 1..) => {
                writeln!(f, "{:indent$}and {more} more", "", indent = 21 + 2 * depth)
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Inspection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  offset     size  field")?;
        self.write_part(f, &self.root, 0)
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
