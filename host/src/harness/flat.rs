//! The flat form: one word for each number of a value, as a shader sees that number.
//!
//! An enum is its tag and then the payloads of all its variants, those that it does not hold being zero.

use dunnage::inspect::{Label, Part, Value};
use dunnage::layout::{Kind, Layout, Node, Scalar};
use dunnage::wgsl::member_names;

/// What WGSL type a word has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WordType {
    Bool,
    Unsigned,
    Signed,
    Float,
    /// A float that the device gets by dividing.
    Fraction,
}

impl WordType {
    fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::I8 | Scalar::I16 | Scalar::I32 => Self::Signed,
            Scalar::F16 | Scalar::Bf16 | Scalar::F32 => Self::Float,
            Scalar::Unorm8 | Scalar::Snorm8 | Scalar::Unorm16 | Scalar::Snorm16 => Self::Fraction,
            _ => Self::Unsigned,
        }
    }

    pub(super) fn to_word(self, value: &str) -> String {
        if self == Self::Bool {
            format!("select(0u, 1u, {value})")
        } else {
            format!("bitcast<u32>({value})")
        }
    }

    pub(super) fn of_word(self, word: &str) -> String {
        match self {
            Self::Bool => format!("{word} != 0u"),
            Self::Unsigned => word.into(),
            Self::Signed => format!("bitcast<i32>({word})"),
            Self::Float | Self::Fraction => format!("bitcast<f32>({word})"),
        }
    }

    pub(super) fn agrees(self, expected: u32, actual: u32) -> bool {
        match self {
            Self::Float if f32::from_bits(expected).is_nan() => f32::from_bits(actual).is_nan(),
            // WGSL allows a division 2.5 units in the last place. A step is at least 128.
            Self::Fraction => expected.abs_diff(actual) <= 3,
            _ => expected == actual,
        }
    }
}

/// The word that a shader sees for a scalar of up to 32 bits.
fn seen(scalar: Scalar, bits: u128) -> u32 {
    let signed = || scalar.to_signed(bits).map(|signed| signed as u32);
    scalar.to_f32(bits).map(f32::to_bits).or_else(signed).unwrap_or(bits as u32)
}

/// Whether two stored patterns are one number to a shader, as any two NaNs are, or -128 and -127 normalised.
pub(super) fn same_number(scalar: Scalar, expected: u128, actual: u128) -> bool {
    expected == actual
        || (scalar.size() <= 4
            && WordType::of(scalar).agrees(seen(scalar, expected), seen(scalar, actual)))
}

/// The word that a shader sees for an enum's tag.
pub(super) fn tag_word(node: &Node, variant: usize) -> u32 {
    let is_wide = node.extent.tag().is_some_and(|tag| tag.size() == 8);
    if is_wide { variant as u32 } else { node.members[variant].options.discriminant as u32 }
}

/// Adds the WGSL expression and type of each word of `value`.
pub(super) fn expressions(
    layout: &Layout,
    node: &Node,
    value: &str,
    words: &mut Vec<(String, WordType)>,
) {
    match node.kind {
        _ if node.extent.is_void() => {}
        Kind::Scalar(scalar) if scalar.size() <= 4 => {
            words.push((value.into(), WordType::of(scalar)))
        }
        Kind::Scalar(scalar) => words.extend(
            (0..scalar.size() / 4).map(|word| (format!("{value}[{word}]"), WordType::Unsigned)),
        ),
        kind if kind.is_wrapper() => expressions(layout, layout.element(node), value, words),
        kind if kind.has_named_members() => {
            words.extend(node.extent.tag().map(|tag| (format!("{value}.tag"), WordType::of(tag))));
            for (member, name) in node.members.iter().zip(member_names(node)) {
                expressions(layout, &layout[member.node], &format!("{value}.{name}"), words);
            }
        }
        kind => {
            for index in 0..kind.repeats().unwrap_or(0) {
                expressions(layout, layout.element(node), &format!("{value}[{index}]"), words);
            }
        }
    }
}

/// One word, and the part that it is reported for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub(super) bits: u32,
    pub(super) word_type: WordType,
    pub(super) part: PartKey,
}

/// Tells a part from all others of its tree, of which only an ancestor can share both.
pub(super) type PartKey = (usize, dunnage::layout::NodeId);

pub(super) fn key(part: &Part<'_>) -> PartKey {
    (part.offset, part.node)
}

/// Adds the words of a fixed-size value, in the order of [`expressions`].
pub(super) fn words(layout: &Layout, part: &Part<'_>, out: &mut Vec<Word>) {
    let word = |bits, word_type| Word { bits, word_type, part: key(part) };
    let node = &layout[part.node];
    match part.value {
        Value::Scalar(scalar, bits) if scalar.size() <= 4 => {
            out.push(word(seen(scalar, bits), WordType::of(scalar)))
        }
        Value::Scalar(scalar, bits) => {
            out.extend(
                (0..scalar.size() / 4)
                    .map(|index| word((bits >> (32 * index)) as u32, WordType::Unsigned)),
            );
        }
        Value::Variant(held) => {
            out.push(word(tag_word(node, held), WordType::Unsigned));
            for (index, variant) in node.members.iter().enumerate() {
                match part
                    .parts
                    .iter()
                    .find(|payload| matches!(payload.label, Label::Member(at, _) if at == index))
                {
                    Some(payload) => words(layout, payload, out),
                    None => out.extend(std::iter::repeat_n(
                        word(0, WordType::Unsigned),
                        word_count(layout, &layout[variant.node]),
                    )),
                }
            }
        }
        _ => part.parts.iter().for_each(|part| words(layout, part, out)),
    }
}

fn word_count(layout: &Layout, node: &Node) -> usize {
    let own = match node.kind {
        Kind::Scalar(scalar) => scalar.size().div_ceil(4),
        kind => usize::from(matches!(kind, Kind::Enum(_))),
    };
    let members: usize =
        node.members.iter().map(|member| word_count(layout, &layout[member.node])).sum();
    own + members * node.kind.repeats().unwrap_or(1)
}
