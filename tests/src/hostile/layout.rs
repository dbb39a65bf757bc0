//! A container's fingerprint stops a changed description from going far. So here the input is a dense recipe
//! for a layout, in which any bytes mean something, and then a stream.

use dunnage::inspect::{inspect_first, validate};
use dunnage::layout::{Alignment, Kind, Layout, LayoutBuilder, MemberOptions, NodeId};
use dunnage::outline::Outline;
use dunnage::rules::RuleSet;
use dunnage::wgsl::{Binding, Module};

use super::{accepted, assert_is_text};

const NAMES: [&str; 14] = [
    "a",
    "a_2",
    "a_",
    "",
    "_",
    "0",
    "meta",
    "tag",
    "len",
    "at",
    "w0",
    "größe",
    "\u{1b}[2J",
    "*/\n}",
];

struct Recipe<'a>(&'a [u8]);

impl Recipe<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// Mostly below `usual`, and sometimes at or just under a power of two.
    fn number(&mut self, usual: u8) -> u32 {
        match self.byte() {
            small @ ..224 => (small % usual).into(),
            large => (1u32 << (large - 224)) - u32::from(self.byte() % 2),
        }
    }

    fn alignment(&mut self) -> Alignment {
        Alignment::of(1 << (self.byte().saturating_sub(220) / 2))
    }

    fn name(&mut self) -> String {
        let choice = usize::from(self.byte());
        NAMES.get(choice % 32).map_or_else(|| format!("n{choice}"), |name| String::from(*name))
    }

    fn node(&mut self, builder: &mut LayoutBuilder, earlier: &[NodeId]) -> Option<NodeId> {
        let code = if earlier.is_empty() { 0 } else { u32::from(self.byte() % 15) };
        let kind = Kind::from_code(code, self.number(20)).or(Kind::from_code(code, 0))?;
        let count = match kind {
            Kind::Scalar(_) | Kind::ArrayLength => 0,
            _ if kind.has_named_members() => self.byte() % 5,
            _ => 1,
        };
        let names: Vec<_> = (0..count).map(|_| self.name()).collect();
        let members = names.iter().map(|name| {
            let node = earlier[earlier.len() - 1 - usize::from(self.byte()) % earlier.len()];
            let mut options = MemberOptions::NONE;
            match kind {
                Kind::Enum(_) => options.discriminant = i64::from(self.number(8)) - 1,
                Kind::Struct | Kind::Fields if self.byte() >= 192 => {
                    (options.align, options.size) = (self.alignment(), self.number(24));
                }
                _ => {}
            }
            (name.as_str(), node, options)
        });
        let members: Vec<_> = members.collect();
        accepted(builder.add(&self.name(), kind, self.alignment(), &members))
    }

    fn layout(&mut self) -> Option<Layout> {
        let rules = [RuleSet::Storage, RuleSet::Uniform].get(usize::from(self.byte() % 6));
        let mut builder = LayoutBuilder::new(rules.copied().unwrap_or(RuleSet::Natural));
        let mut nodes = Vec::new();
        for _ in 0..=self.byte() % 48 {
            let node = self.node(&mut builder, &nodes);
            nodes.extend(node);
        }
        let base = Alignment::of(1 << (self.byte() % 8));
        Some(accepted(builder.finish(*nodes.last()?))?.with_base_alignment(base))
    }
}

/// Whether `stream` is a value, on which the check and the inspector must agree.
pub(super) fn walk(layout: &Layout, stream: &[u8]) -> bool {
    let inspection = accepted(inspect_first(layout, stream, 3));
    let len = inspection.as_ref().map(|inspection| inspection.stream_len());
    assert_eq!(validate(layout, stream).ok(), len);
    let outline = Outline::of_bytes(layout, &stream[..len.unwrap_or(stream.len())]);
    let mapped = outline.and_then(|outline| outline.map(layout)).map(|map| map.stream_len());
    assert!(len.is_none() || mapped == len, "the counts alone give the same length");
    inspection.is_some_and(|inspection| {
        assert_is_text(&inspection.to_string());
        let map = inspection.byte_map();
        assert_is_text(&map.to_string());
        let end = map.runs.iter().try_fold(0, |at, (run, _)| (run.start == at).then_some(run.end));
        assert_eq!(end, len, "the map covers each byte once");
        true
    })
}

/// The WGSL for a recipe, if it has any.
pub fn wgsl(recipe: &[u8]) -> Option<String> {
    generate(&Recipe(recipe).layout()?, None)
}

fn generate(layout: &Layout, source: Option<&str>) -> Option<String> {
    let binding = Binding::new("data", layout);
    let is_uniform = layout.rules() == RuleSet::Uniform;
    let module = Module::new().binding(if is_uniform { binding } else { binding.writable() });
    let text = accepted(source.into_iter().fold(module, Module::used_by).generate())?.to_string();
    assert_is_text(&text);
    Some(text)
}

pub(super) fn run(bytes: &[u8]) -> bool {
    let mut recipe = Recipe(bytes);
    let Some(layout) = recipe.layout() else { return false };
    // The rest is a stream, and sometimes a shader's source as well.
    let source = recipe.0.strip_prefix(b"@").map(String::from_utf8_lossy);
    generate(&layout, source.as_deref());
    walk(&layout, recipe.0)
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let seed = |seed| {
        let mut bytes = vec![0; 600];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        let mut recipe = Recipe(&bytes);
        let layout = recipe.layout().filter(|layout| {
            layout.nodes().iter().all(|node| node.extent.size.max(node.extent.align.get()) < 512)
        })?;
        let stream = dunnage::random::Random::default().max_len(2).bytes(&layout, seed);
        Some([&bytes[..bytes.len() - recipe.0.len()], &stream].concat())
    };
    (0..).filter_map(seed).take(60).collect()
}
