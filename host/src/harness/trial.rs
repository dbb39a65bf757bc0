//! One shader of a round trip, with its inputs and its verdict.

use std::fmt::{self, Write};
use std::sync::Arc;

use dunnage::inspect::{Inspection, Part, Value, bits};
use dunnage::layout::Layout;
use dunnage::wgsl::{Generated, Module, Words, device_bytes};

use super::Error;
use super::flat::{self, Word};
use super::tasks::{Call, Tasks};

/// What a [`Trial`] tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Host to device: every load, of whole values and of single fields.
    Load,
    /// Device to host, through the stores of the largest values.
    StoreWhole,
    /// Device to host, through the stores of the smallest fields, each by an invocation of its own.
    StoreFields,
}

/// A complete compute shader, with `main` as its entry and 64 invocations a workgroup. Its bindings 0, 1 and
/// 2 of group 0 are storage buffers of [`data`](Self::data), [`tasks`](Self::tasks) and [`flat`](Self::flat).
#[derive(Clone, Debug)]
pub struct Trial<'a> {
    /// What it tests.
    pub direction: Direction,
    /// The shader.
    pub wgsl: String,
    /// The calls to make.
    pub tasks: Vec<u32>,
    /// The flat form to store from, or words that the loads must all replace.
    pub flat: Vec<u32>,
    /// How many invocations it needs.
    pub invocations: u32,
    pub(super) layout: &'a Arc<Layout>,
    pub(super) variable: String,
    pub(super) words: Words,
    pub(super) u64_words: bool,
    /// The stream before the shader runs.
    pub(super) start: Vec<u8>,
    stream: &'a [u8],
    expected: Vec<Word>,
    inspection: Arc<Inspection<'a>>,
}

/// The first place where a shader and the host disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The trial that found it.
    pub direction: Direction,
    /// Such as `scene.lights[2].colour`.
    pub path: String,
    /// Where that is in the stream.
    pub offset: usize,
    /// The right bits: of a word of the flat form for a load, and as stored otherwise.
    pub expected: u128,
    /// What the shader gave.
    pub actual: u128,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, offset, expected, actual, .. } = self;
        let verb = match self.direction {
            Direction::Load => "loaded",
            Direction::StoreWhole => "stored, as part of a whole value,",
            Direction::StoreFields => "stored, field by field,",
        };
        write!(
            f,
            "{} at offset {offset}: the shader {verb} {actual:#x}, expected {expected:#x}",
            path.escape_debug()
        )
    }
}

impl std::error::Error for Mismatch {}

impl<'a> Trial<'a> {
    /// `everything` is all of `module`, and gives the names. The shader has only what it calls, and so gets
    /// the words that users get.
    pub(super) fn new(
        layout: &'a Arc<Layout>,
        stream: &'a [u8],
        inspection: &Arc<Inspection<'a>>,
        direction: Direction,
        module: Module<'_>,
        everything: &Generated,
    ) -> Result<Self, Error> {
        let tasks = Tasks::list(layout, &everything.accessors, &inspection.root, direction);
        let cases: String = tasks
            .calls
            .iter()
            .enumerate()
            .map(|(number, call)| case(layout, everything, number, call, direction))
            .collect();
        let source =
            include_str!("trial.wgsl").replace('\r', "").replace("        // CASES\n", &cases);
        let generated = module.used_by(&source).generate()?;

        let mut start = stream.to_vec();
        for range in &tasks.stored {
            start[range.clone()].iter_mut().for_each(|byte| *byte = !*byte);
        }
        let invert = if direction == Direction::Load { u32::MAX } else { 0 };
        let count = tasks.starts.len() as u32;
        let starts = tasks.starts.iter().map(|start| 1 + count + start);
        Ok(Self {
            direction,
            wgsl: format!("{generated}\n{source}"),
            tasks: [count].into_iter().chain(starts).chain(tasks.records).collect(),
            // WebGPU binds no empty buffer, hence the last word.
            flat: tasks.flat.iter().map(|word| word.bits ^ invert).chain([0]).collect(),
            invocations: count.max(1),
            layout,
            variable: generated.variables[0].clone(),
            words: generated.words[0].unwrap_or(Words::U32),
            u64_words: false,
            start,
            stream,
            expected: tasks.flat,
            inspection: inspection.clone(),
        })
    }

    /// What the first buffer starts as.
    pub fn data(&self) -> Vec<u8> {
        device_bytes(self.layout, &self.start)
    }

    /// Judges what the shader left in the first and third buffers.
    ///
    /// # Errors
    /// With the first word or byte that is wrong.
    pub fn judge(&self, data: &[u8], flat: &[u32]) -> Result<(), Mismatch> {
        if self.direction == Direction::Load {
            for (index, word) in self.expected.iter().enumerate() {
                let actual = flat.get(index).copied().unwrap_or(!word.bits);
                if !word.word_type.agrees(word.bits, actual) {
                    let is_it = |part: &Part<'_>| flat::key(part) == word.part;
                    let (path, _) =
                        self.find(&is_it).unwrap_or_else(|| self.holder_of(word.part.0));
                    return Err(self.mismatch(path, word.part.0, word.bits.into(), actual.into()));
                }
            }
        }
        self.judge_data(data)
    }

    fn judge_data(&self, data: &[u8]) -> Result<(), Mismatch> {
        let (expected, lead_in) = (device_bytes(self.layout, self.stream), self.layout.lead_in());
        if data.starts_with(&expected) {
            return Ok(());
        }
        let mut actual: Vec<u8> = expected
            .iter()
            .enumerate()
            .map(|(at, byte)| data.get(at).copied().unwrap_or(!byte))
            .collect();
        forgive(&self.inspection.root, &expected[lead_in..], &mut actual[lead_in..]);
        let Some(at) =
            expected.iter().zip(&actual).position(|(expected, actual)| expected != actual)
        else {
            return Ok(());
        };
        let (path, part) = self.holder_of(at.saturating_sub(lead_in));
        let (at, size) = match part.value {
            Value::Scalar(..)
                if (part.offset..part.offset + part.size).contains(&at.wrapping_sub(lead_in)) =>
            {
                (lead_in + part.offset, part.size)
            }
            _ => (at, 1),
        };
        Err(self.mismatch(
            path,
            at.saturating_sub(lead_in),
            bits(&expected[at..][..size]),
            bits(&actual[at..][..size]),
        ))
    }

    fn mismatch(&self, path: String, offset: usize, expected: u128, actual: u128) -> Mismatch {
        Mismatch { direction: self.direction, path, offset, expected, actual }
    }

    /// The deepest part that holds a byte.
    fn holder_of(&self, offset: usize) -> (String, &Part<'a>) {
        let holds = |part: &Part<'_>| (part.offset..part.offset + part.size).contains(&offset);
        let is_leaf = |part: &Part<'_>| holds(part) && part.parts.is_empty();
        self.find(&is_leaf)
            .or_else(|| self.find(&holds))
            .unwrap_or_else(|| (self.inspection.root_name(), &self.inspection.root))
    }

    fn find(&self, wanted: &dyn Fn(&Part<'_>) -> bool) -> Option<(String, &Part<'a>)> {
        fn deepest<'p, 'a>(
            part: &'p Part<'a>,
            wanted: &dyn Fn(&Part<'_>) -> bool,
        ) -> Option<(String, &'p Part<'a>)> {
            let found = part
                .parts
                .iter()
                .find_map(|child| deepest(child, wanted))
                .or_else(|| wanted(part).then(|| (String::new(), part)));
            found.map(|(path, found)| (format!("{}{path}", part.label), found))
        }
        deepest(&self.inspection.root, wanted)
            .map(|(path, part)| (self.inspection.root_name() + &path, part))
    }
}

/// Makes `actual` equal `expected` wherever the two are one number to a shader.
fn forgive(part: &Part<'_>, expected: &[u8], actual: &mut [u8]) {
    let range = part.offset..part.offset + part.size;
    match part.value {
        Value::Scalar(scalar, right)
            if flat::same_number(scalar, right, bits(&actual[range.clone()])) =>
        {
            actual[range.clone()].copy_from_slice(&expected[range]);
        }
        _ => part.parts.iter().for_each(|part| forgive(part, expected, actual)),
    }
}

fn case(
    layout: &Layout,
    generated: &Generated,
    number: usize,
    call: &Call<'_>,
    direction: Direction,
) -> String {
    let mut arguments: Vec<_> =
        (0..call.indices).map(|index| format!("tasks[task + {}u]", 2 + index)).collect();
    let mut words = Vec::new();
    match call.node {
        Some(node) => flat::expressions(layout, &layout[node], "value", &mut words),
        None => words.push(("value".into(), flat::WordType::Unsigned)),
    }
    let (name, mut text) = (&call.accessor.name, format!("        case {number}u: {{\n"));
    let words = words
        .iter()
        .enumerate()
        .map(|(index, (value, word_type))| (format!("flat[at + {index}u]"), value, word_type));
    if let Some(node) = call.node.filter(|_| direction != Direction::Load) {
        _ = writeln!(text, "            var value: {};", generated.type_names[0][node.0]);
        words.for_each(|(word, value, word_type)| {
            _ = writeln!(text, "            {value} = {};", word_type.of_word(&word))
        });
        arguments.push("value".into());
        _ = writeln!(text, "            {name}({});", arguments.join(", "));
    } else {
        _ = writeln!(text, "            let value = {name}({});", arguments.join(", "));
        words.for_each(|(word, value, word_type)| {
            _ = writeln!(text, "            {word} = {};", word_type.to_word(value))
        });
    }
    text + "        }\n"
}
