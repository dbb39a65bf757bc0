//! Vertex buffer layouts, from the same type that is uploaded.

use std::fmt::Write;

use dunnage::layout::{Kind, Layout, Node, Scalar};
use dunnage::rules::{Natural, Rules};
use dunnage::wgsl::member_names;
use dunnage::{DeviceData, Fixed};
use wgpu::VertexFormat as Format;

use crate::{Error, Result};

/// More than any device has.
const MOST_ATTRIBUTES: usize = 64;

/// The attributes of a vertex or an instance: one for each number or vector, and one for each
/// column of a matrix, at consecutive locations.
///
/// ```
/// use dunnage::{DeviceData, Unorm8};
/// use dunnage_host::{VertexLayout, wgpu};
///
/// #[derive(DeviceData)]
/// struct Vertex { position: [f32; 3], colour: [Unorm8; 4] }
///
/// let layout = VertexLayout::of::<Vertex>(0)?;
/// assert_eq!(layout.buffer_layout(wgpu::VertexStepMode::Vertex).array_stride, 16);
/// assert!(layout.wgsl().contains("@location(1) colour: vec4<f32>"));
/// # Ok::<(), dunnage_host::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VertexLayout {
    name: String,
    stride: u64,
    next_location: u32,
    attributes: Vec<wgpu::VertexAttribute>,
    /// The WGSL name and type of each attribute.
    members: Vec<(String, String)>,
}

impl VertexLayout {
    /// For an array of `T` under `Natural` rules, with locations from `first_location`.
    ///
    /// # Errors
    /// If a field has no vertex format, or is not aligned as vertex fetches need.
    pub fn of<T: DeviceData<Size = Fixed>>(first_location: u32) -> Result<Self> {
        Self::of_as::<Natural, T>(first_location)
    }

    /// As [`of`](Self::of) under other rules.
    ///
    /// # Errors
    /// As that.
    pub fn of_as<R: Rules, T: DeviceData<Size = Fixed>>(first_location: u32) -> Result<Self> {
        let layout = Layout::of::<T, R>();
        let root = layout.root();
        let words = root.name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.chain(["Input"]).collect::<String>();
        let (stride, attributes, members) = (root.extent.stride() as u64, Vec::new(), Vec::new());
        let mut vertex = Self { name, stride, next_location: first_location, attributes, members };
        let added = match stride % 4 {
            0 => vertex.add(&layout, root, "", 0),
            _ => Err(format!("its size, {stride}, is not a multiple of 4; add #[repr(align(4))]")),
        };
        added.map_err(|cause| {
            Error::Unsupported(format!("{} cannot be a vertex: {cause}", root.name))
        })?;
        Ok(vertex)
    }

    /// The entry for a render pipeline's `buffers`.
    pub fn buffer_layout(&self, step_mode: wgpu::VertexStepMode) -> wgpu::VertexBufferLayout<'_> {
        wgpu::VertexBufferLayout {
            array_stride: self.stride,
            step_mode,
            attributes: &self.attributes,
        }
    }

    /// The first location after this layout's, where the next buffer's can start.
    pub fn next_location(&self) -> u32 {
        self.next_location
    }

    /// The struct for a vertex shader to take. That of a `Vertex` is `VertexInput`. Its members are
    /// named by their paths, as `normal` or `transform_0`.
    pub fn wgsl(&self) -> String {
        let mut text = format!("struct {} {{\n", self.name);
        for (attribute, (name, ty)) in self.attributes.iter().zip(&self.members) {
            _ = writeln!(text, "    @location({}) {name}: {ty},", attribute.shader_location);
        }
        text + "}\n"
    }

    fn add(
        &mut self,
        layout: &Layout,
        node: &Node,
        path: &str,
        offset: usize,
    ) -> Result<(), String> {
        if let Some(scalar) = scalar_of(layout, node) {
            return self.attribute(path, offset, scalar, 1);
        }
        let below =
            |name: &str| if path.is_empty() { name.into() } else { format!("{path}_{name}") };
        match (node.kind, node.kind.repeats()) {
            (Kind::Struct, _) => {
                node.members.iter().zip(member_names(node)).try_for_each(|(field, name)| {
                    self.add(
                        layout,
                        &layout[field.node],
                        &below(&name),
                        offset + field.placement.offset,
                    )
                })
            }
            (_, Some(len)) => {
                let element = layout.element(node);
                if let Some(scalar) = scalar_of(layout, element).filter(|_| (1..=4).contains(&len))
                {
                    return self.attribute(path, offset, scalar, len);
                }
                let path = if path.is_empty() { "value" } else { path };
                let stride = element.extent.stride();
                (0..len).try_for_each(|index| {
                    self.add(layout, element, &format!("{path}_{index}"), offset + index * stride)
                })
            }
            _ if node.extent.size == 0 => Ok(()),
            _ => Err(format!(
                "`{path}` is a {}, which has no vertex format; read it from storage",
                node.name
            )),
        }
    }

    fn attribute(
        &mut self,
        path: &str,
        offset: usize,
        scalar: Scalar,
        len: usize,
    ) -> Result<(), String> {
        let mut name = if path.is_empty() { "value" } else { path }.to_owned();
        let Some((format, component)) = format(scalar, len) else {
            let scalar = scalar.name();
            return Err(format!(
                "`{name}` is {len} of {scalar}, which has no vertex format; use 1, 2 or 4 numbers of at most 32 bits"
            ));
        };
        let align = format.size().min(4);
        if !(offset as u64).is_multiple_of(align) {
            return Err(format!(
                "`{name}` is at offset {offset}; give it #[dunnage(align = {align})]"
            ));
        }
        let shader_location = self.next_location;
        let next =
            shader_location.checked_add(1).filter(|_| self.attributes.len() < MOST_ATTRIBUTES);
        self.next_location = next.ok_or("it needs more locations than any device has")?;
        while self.members.iter().any(|(taken, _)| *taken == name) {
            name.push('_');
        }
        self.attributes.push(wgpu::VertexAttribute {
            format,
            offset: offset as u64,
            shader_location,
        });
        self.members.push((
            name,
            if len == 1 { component.into() } else { format!("vec{len}<{component}>") },
        ));
        Ok(())
    }
}

/// The number that a node is stored as, if it is just one.
fn scalar_of(layout: &Layout, node: &Node) -> Option<Scalar> {
    match node.extent.kind {
        Kind::Scalar(Scalar::Bool) if node.extent.size == 1 => Some(Scalar::U8),
        Kind::Scalar(Scalar::Bool | Scalar::Char) => Some(Scalar::U32),
        Kind::Scalar(scalar) => Some(scalar),
        Kind::Enum(tag) if node.members.iter().all(|variant| variant.placement.size == 0) => {
            Some(tag)
        }
        kind if kind.is_wrapper() => scalar_of(layout, layout.element(node)),
        _ => None,
    }
}

/// The format of `len` such numbers, and the type that a shader sees each as.
fn format(scalar: Scalar, len: usize) -> Option<(Format, &'static str)> {
    use Format::*;
    let narrow = |one, two, four| [Some(one), Some(two), None, Some(four)];
    let (formats, component) = match scalar {
        Scalar::F32 => ([Float32, Float32x2, Float32x3, Float32x4].map(Some), "f32"),
        Scalar::U32 => ([Uint32, Uint32x2, Uint32x3, Uint32x4].map(Some), "u32"),
        Scalar::I32 => ([Sint32, Sint32x2, Sint32x3, Sint32x4].map(Some), "i32"),
        Scalar::F16 => (narrow(Float16, Float16x2, Float16x4), "f32"),
        Scalar::U8 => (narrow(Uint8, Uint8x2, Uint8x4), "u32"),
        Scalar::I8 => (narrow(Sint8, Sint8x2, Sint8x4), "i32"),
        Scalar::U16 => (narrow(Uint16, Uint16x2, Uint16x4), "u32"),
        Scalar::I16 => (narrow(Sint16, Sint16x2, Sint16x4), "i32"),
        Scalar::Unorm8 => (narrow(Unorm8, Unorm8x2, Unorm8x4), "f32"),
        Scalar::Snorm8 => (narrow(Snorm8, Snorm8x2, Snorm8x4), "f32"),
        Scalar::Unorm16 => (narrow(Unorm16, Unorm16x2, Unorm16x4), "f32"),
        Scalar::Snorm16 => (narrow(Snorm16, Snorm16x2, Snorm16x4), "f32"),
        _ => return None,
    };
    Some((formats[len - 1]?, component))
}
