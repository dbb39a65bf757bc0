//! Compares two variants' outputs, of any type, by its layout.
//!
//! Floats that are close enough are made equal, appended elements are sorted, and what is left must
//! be the same byte for byte.

use dunnage::inspect::bits;
use dunnage::layout::{Kind, Layout, NodeId, Scalar};
use dunnage::outline::{Outline, Run};
use dunnage::{bf16, f16};
use dunnage_kernels::Slot;

/// One number in a stream.
#[derive(Clone, Copy)]
struct Number {
    offset: usize,
    scalar: Scalar,
    /// Which of the layout's fields it belongs to.
    field: usize,
}

/// Finds the numbers of streams that have one outline.
struct Numbers<'a> {
    layout: &'a Layout,
    runs: Vec<Run>,
    /// For each node, the number of its first field. The last is how many there are. Field 0
    /// stands for numbers outside any struct of fixed size.
    first_fields: Vec<usize>,
}

impl<'a> Numbers<'a> {
    fn of(layout: &'a Layout, bytes: &[u8]) -> Self {
        let map = Outline::of_bytes(layout, bytes).and_then(|outline| outline.map(layout));
        let mut first_fields = vec![1];
        for node in layout.nodes() {
            first_fields.push(first_fields[first_fields.len() - 1] + node.members.len());
        }
        Self { layout, runs: map.map_or_else(Vec::new, |map| map.runs(layout)), first_fields }
    }

    /// `bytes` say which variant each enum holds.
    fn visit(&self, run: &Run, bytes: &[u8], each: &mut impl FnMut(Number)) {
        let (records, node) = (&run.records, run.records.node);
        for (column, lane) in records.lanes.iter().enumerate() {
            let (node, field) = match run.kind {
                Kind::Columns => {
                    (self.layout[node].members[column].node, self.first_fields[node.0] + column)
                }
                _ => (node, 0),
            };
            for offset in (0..records.count).map(|index| lane.start + index * lane.stride) {
                self.visit_record(node, offset, field, bytes, each);
            }
        }
    }

    fn visit_record(
        &self,
        id: NodeId,
        offset: usize,
        field: usize,
        bytes: &[u8],
        each: &mut impl FnMut(Number),
    ) {
        let node = &self.layout[id];
        let members = match node.extent.kind {
            Kind::Scalar(scalar) => return each(Number { offset, scalar, field }),
            Kind::Enum(tag) => {
                let held = node.variant_with(bits(&bytes[offset..][..tag.size()]) as u64);
                held.map_or(0..0, |held| held..held + 1)
            }
            Kind::Struct => 0..node.members.len(),
            kind => {
                for index in 0..kind.repeats().unwrap_or(0) {
                    let offset = offset + index * self.layout.element(node).extent.stride();
                    self.visit_record(node.members[0].node, offset, field, bytes, each);
                }
                return;
            }
        };
        for index in members {
            let (member, field) = (&node.members[index], self.first_fields[id.0] + index);
            self.visit_record(member.node, offset + member.placement.offset, field, bytes, each);
        }
    }

    /// Shaders append in no particular order.
    fn sort_appended(&self, bytes: &mut [u8]) {
        for run in self.runs.iter().filter(|run| run.kind == Kind::Append) {
            let lane = run.records.lanes[0];
            let room = &mut bytes[lane.start..][..run.records.count * lane.stride];
            let mut elements: Vec<_> = room.chunks(lane.stride).collect();
            elements.sort_unstable();
            let sorted = elements.concat();
            room.copy_from_slice(&sorted);
        }
    }

    /// The path of the record that holds a byte, and its number there if it is part of one.
    fn locate(&self, bytes: &[u8], offset: usize) -> Option<(String, Option<Number>)> {
        self.runs.iter().find_map(|run| {
            let mut places = run
                .records
                .lanes
                .iter()
                .filter_map(|lane| offset.checked_sub(lane.start)?.checked_div(lane.stride));
            let index = places.find(|&index| index < run.records.count)?;
            let mut found = None;
            self.visit(run, bytes, &mut |number| {
                if number.range().contains(&offset) {
                    found = Some(number);
                }
            });
            let path = if run.kind.is_counted() {
                format!("{}[{index}]", run.path)
            } else {
                run.path.clone()
            };
            Some((path, found))
        })
    }
}

impl Number {
    fn range(self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.scalar.size()
    }

    /// Its value and its type's relative precision, if it is a float.
    fn float(self, bytes: &[u8]) -> Option<(f64, f64)> {
        let bits = bits(&bytes[self.range()]);
        Some(match self.scalar {
            Scalar::F16 => (f16::from_bits(bits as u16).into(), f16::EPSILON.into()),
            Scalar::Bf16 => (bf16::from_bits(bits as u16).into(), bf16::EPSILON.into()),
            Scalar::F32 => (f32::from_bits(bits as u32).into(), f32::EPSILON.into()),
            Scalar::F64 => (f64::from_bits(bits as u64), f64::EPSILON),
            _ => return None,
        })
    }

    fn show(self, bytes: &[u8]) -> String {
        match self.float(bytes) {
            Some((value, _)) if self.scalar == Scalar::F64 => value.to_string(),
            Some((value, _)) => (value as f32).to_string(),
            None => format!("{:#x}", bits(&bytes[self.range()])),
        }
    }
}

/// A copy in which floats are NaN, integers have an unlikely value and bools are false. Tags,
/// counts, indices and atomics stay, so it is still a value of its type.
pub(super) fn spoilt(layout: &Layout, bytes: &[u8]) -> Vec<u8> {
    let (numbers, mut copy) = (Numbers::of(layout, bytes), bytes.to_vec());
    for run in &numbers.runs {
        numbers.visit(run, bytes, &mut |number| match number.scalar {
            Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64 => {
                copy[number.range()].fill(0xFF)
            }
            Scalar::Bool | Scalar::Char => copy[number.range()].fill(0),
            _ => copy[number.range()].fill(0xA5),
        });
    }
    copy
}

/// Where and how `actual` is not `expected`, if it is not.
pub(super) fn difference(
    slot: &Slot,
    expected: &[u8],
    mut actual: Vec<u8>,
    tolerance: f64,
) -> Option<String> {
    if actual == expected {
        return None;
    }
    let (numbers, mut expected) = (Numbers::of(slot.layout(), expected), expected.to_vec());
    numbers.sort_appended(&mut expected);
    numbers.sort_appended(&mut actual);
    numbers.runs.iter().for_each(|run| forgive(&numbers, run, &expected, &mut actual, tolerance));

    let offset = expected.iter().zip(&actual).position(|(a, b)| a != b)?;
    let (path, number) = numbers.locate(&expected, offset).unwrap_or_default();
    let place = format!("{}{}", slot.name(), path.escape_debug());
    Some(match number {
        Some(number) => {
            format!("{place} has {}, against {}", number.show(&actual), number.show(&expected))
        }
        None => format!("{place} differs at byte {offset}"),
    })
}

/// Makes equal the floats that are close enough. A sum that nearly cancels is off by a share of its
/// terms and not of itself, so the mean magnitude of its field stands in for those.
fn forgive(numbers: &Numbers<'_>, run: &Run, expected: &[u8], actual: &mut [u8], tolerance: f64) {
    let mut totals = vec![(0.0, 0u32); numbers.first_fields[numbers.first_fields.len() - 1]];
    numbers.visit(run, expected, &mut |number| {
        if let Some((value, _)) = number.float(expected).filter(|(value, _)| value.is_finite()) {
            let (sum, count) = &mut totals[number.field];
            (*sum, *count) = (*sum + value.abs(), *count + 1);
        }
    });
    numbers.visit(run, expected, &mut |number| {
        let Some(((wanted, precision), (found, _))) =
            number.float(expected).zip(number.float(actual))
        else {
            return;
        };
        let (sum, count) = totals[number.field];
        let allowed =
            (tolerance * wanted.abs().max(sum / f64::from(count))).max(precision * wanted.abs());
        let is_close = wanted.is_finite() && (found - wanted).abs() <= allowed;
        if is_close || (wanted.is_nan() && found.is_nan()) {
            actual[number.range()].copy_from_slice(&expected[number.range()]);
        }
    });
}
