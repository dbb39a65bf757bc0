use dunnage::layout::{Field, Kind, Layout, Node, Scalar};

use super::shader_type::{Member, ShaderType, Shape};
use super::{Difference, Error};

pub(super) fn compare(
    module: &naga::Module,
    ty: naga::Handle<naga::Type>,
    name: &str,
    layout: &Layout,
) -> Result<(), Error> {
    let mut comparison = Comparison { layout, rows: Vec::new(), has_fault: false };
    if !layout.rules().is_wgsl() && !layout.root().extent.is_fixed {
        comparison.fault(
            name,
            "Natural rules, which put a count before each array",
            "needs Storage rules",
        );
    } else if layout.lead_in() > 0 {
        let rust = format!("at {} under Natural rules", layout.root().extent.align.get());
        comparison.fault(name, rust, "at 0, which needs Storage or Uniform rules");
    } else {
        comparison.value(name, layout.root(), 0, &ShaderType::new(module, ty), 0);
    }
    if comparison.has_fault { Err(Error::Differs(comparison.rows)) } else { Ok(()) }
}

struct Comparison<'a> {
    layout: &'a Layout,
    rows: Vec<Difference>,
    /// Whether any row changes what the shader reads. The others may explain those that do.
    has_fault: bool,
}

impl Comparison<'_> {
    fn note(&mut self, path: &str, rust: impl Into<String>, shader: impl Into<String>) {
        self.rows.push(Difference { path: path.into(), rust: rust.into(), shader: shader.into() });
    }

    fn fault(&mut self, path: &str, rust: impl Into<String>, shader: impl Into<String>) {
        self.note(path, rust, shader);
        self.has_fault = true;
    }

    /// The offsets are from the start of each side's parent.
    fn value(
        &mut self,
        path: &str,
        rust: &Node,
        rust_at: usize,
        shader: &ShaderType,
        shader_at: usize,
    ) {
        let layout = self.layout;
        let fields: Vec<_> =
            rust.members.iter().filter(|field| !layout[field.node].extent.is_void()).collect();
        let sides =
            (format!("{} at {rust_at}", rust.name), format!("{} at {shader_at}", shader.name));
        let is_struct = rust.kind == Kind::Struct;
        let same_type = match (&shader.shape, &fields[..]) {
            (Shape::Struct(_), _) if is_struct => true,
            (Shape::Struct(members), _) if members.len() == 1 => {
                return self.value(path, rust, rust_at, &members[0].ty, shader_at);
            }
            (_, [only]) if is_struct => {
                return self.value(
                    path,
                    &layout[only.node],
                    rust_at + only.placement.offset,
                    shader,
                    shader_at,
                );
            }
            // WGSL's rules have no 64-bit numbers, so a pair of words is how one is sent.
            (Shape::Scalar(Some(Scalar::U64)), _) if rust.kind == Kind::Vector(2) => {
                self.scalar(layout.element(rust)) == Some(Scalar::U32)
            }
            (Shape::Scalar(scalar), _) => scalar.is_some() && *scalar == self.scalar(rust),
            (Shape::Repeated { len, .. }, _) => match rust.kind.repeats() {
                Some(repeats) => len.is_none_or(|len| len == repeats),
                None => rust.kind == Kind::Array,
            },
            (Shape::Struct(_), _) => false,
        };
        if !same_type || rust_at != shader_at {
            self.fault(path, sides.0, sides.1);
        } else if let Shape::Repeated { is_array, .. } = shader.shape
            && is_array != matches!(rust.kind, Kind::FixedArray(_) | Kind::Array)
        {
            self.note(path, sides.0, sides.1);
        }
        match &shader.shape {
            Shape::Struct(members) if same_type => {
                self.structure(path, rust, &fields, shader, members)
            }
            Shape::Repeated { element, stride, .. } if same_type => {
                let (path, rust) = (format!("{path}[]"), layout.element(rust));
                if rust.extent.stride() != *stride {
                    let sides = (
                        format!("{}, stride {}", rust.name, rust.extent.stride()),
                        format!("{}, stride {stride}", element.name),
                    );
                    self.fault(&path, sides.0, sides.1);
                }
                self.value(&path, rust, 0, element, 0);
            }
            _ => {}
        }
    }

    fn scalar(&self, node: &Node) -> Option<Scalar> {
        match node.extent.kind {
            Kind::Scalar(Scalar::Bool | Scalar::Char) | Kind::ArrayLength
                if node.extent.size == 4 =>
            {
                Some(Scalar::U32)
            }
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Enum(tag) if node.extent.is_dense => Some(tag),
            kind if kind.is_wrapper() => self.scalar(self.layout.element(node)),
            _ => None,
        }
    }

    fn structure(
        &mut self,
        path: &str,
        rust: &Node,
        fields: &[&Field],
        shader: &ShaderType,
        members: &[Member],
    ) {
        let mut unpaired: Vec<_> = members.iter().collect();
        let mut take = |wanted: &dyn Fn(&str) -> bool| {
            unpaired
                .iter()
                .position(|member| wanted(&member.name))
                .map(|found| unpaired.remove(found))
        };
        let mut twins: Vec<_> = fields
            .iter()
            .map(|field| {
                take(&|name| {
                    !is_padding(name)
                        && !is_padding(&field.name)
                        && plain(name) == plain(&field.name)
                })
            })
            .collect();
        for (field, twin) in fields.iter().zip(&mut twins).filter(|(_, twin)| twin.is_none()) {
            *twin = take(&|name| !is_padding(name) && !is_padding(&field.name));
        }
        for (field, twin) in fields.iter().zip(twins) {
            let (path, node, at) = (
                format!("{path}.{}", field.name),
                &self.layout[field.node],
                field.placement.offset,
            );
            match twin {
                Some(twin) => self.value(&path, node, at, &twin.ty, twin.offset),
                None if is_padding(&field.name) => {}
                None => self.fault(&path, format!("{} at {at}", node.name), "missing"),
            }
        }
        for Member { name, offset, ty } in
            unpaired.into_iter().filter(|member| !is_padding(&member.name))
        {
            self.fault(&format!("{path}.{name}"), "missing", format!("{} at {offset}", ty.name));
        }
        // Padding fields that outgrow the shader's struct do harm only through an offset or a stride.
        let is_padded = rust.extent.size > shader.size
            && fields.last().is_some_and(|last| is_padding(&last.name));
        let has_runtime_array = members.last().is_some_and(|last| last.ty.size == 0);
        if rust.extent.is_fixed
            && !has_runtime_array
            && rust.extent.size != shader.size
            && !is_padded
        {
            self.fault(path, format!("size {}", rust.extent.size), format!("size {}", shader.size));
        }
    }
}

/// A tuple's field is `_0` in WGSL, which is not padding.
fn is_padding(name: &str) -> bool {
    let is_numbered = plain(name).parse::<u32>().is_ok();
    let is_named_so = matches!(
        plain(name).trim_end_matches(|letter: char| letter.is_ascii_digit()),
        "pad" | "padding"
    );
    (name.starts_with('_') && !is_numbered) || is_named_so
}

/// `view_proj`, `viewProj` and `view_proj_` are one name.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}
