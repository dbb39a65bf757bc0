//! A value on a device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, OnceLock};

use dunnage::Base;
use dunnage::layout::{Kind, Layout};
use dunnage::outline::{Map, Outline};
use dunnage::rules::Natural;

use crate::backend::Memory;
use crate::{Error, Result};

/// One value in one binding, typed by its schema `S` and its rules `R`.
///
/// The schema is what a value's owned and borrowed forms share, such as `Array<f32>` for `Vec<f32>`
/// and `[f32]`. Dropping the buffer returns its memory to the pool, which keeps it until the device
/// is done with it.
pub struct Buffer<S, R = Natural> {
    raw: RawBuffer,
    types: PhantomData<fn() -> (S, R)>,
}

impl<S, R> Buffer<S, R> {
    pub(crate) fn new(raw: RawBuffer) -> Self {
        Self { raw, types: PhantomData }
    }

    /// [`RawBuffer::reshape`], for use in an expression.
    ///
    /// # Errors
    /// As that.
    pub fn with_shape(mut self, shape: impl Into<Vec<u32>>) -> Result<Self> {
        self.reshape(shape)?;
        Ok(self)
    }

    /// Forgets the Rust type, and keeps the layout.
    pub fn into_raw(self) -> RawBuffer {
        self.raw
    }
}

impl<S, R> Deref for Buffer<S, R> {
    type Target = RawBuffer;

    fn deref(&self) -> &RawBuffer {
        &self.raw
    }
}

impl<S, R> DerefMut for Buffer<S, R> {
    fn deref_mut(&mut self) -> &mut RawBuffer {
        &mut self.raw
    }
}

impl<S, R> fmt::Debug for Buffer<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}

/// A buffer whose layout is known only at run time. Every [`Buffer`] derefs to one.
pub struct RawBuffer {
    pub(crate) memory: Memory,
    layout: Arc<Layout>,
    footprint: Footprint,
    /// `None` for bytes whose counts do not describe them.
    outline: Option<Outline>,
    /// Worked out by the first partial update.
    map: OnceLock<Option<Map>>,
    shape: Vec<u32>,
    generation: u64,
}

impl RawBuffer {
    pub(crate) fn new(
        memory: Memory,
        layout: Arc<Layout>,
        footprint: Footprint,
        outline: Option<Outline>,
    ) -> Self {
        let shape = outline.iter().filter_map(|outline| outline.root_len(&layout)).collect();
        Self { memory, layout, footprint, outline, map: OnceLock::new(), shape, generation: 0 }
    }

    /// Takes note of new contents, which are in `moved` if they outgrew the memory.
    pub(crate) fn replace(
        &mut self,
        moved: Option<Memory>,
        footprint: Footprint,
        outline: Option<Outline>,
    ) {
        if moved.is_some() || footprint.binding_len != self.footprint.binding_len {
            self.generation += 1;
        }
        if let Some(memory) = moved {
            self.memory = memory;
        }
        self.footprint = footprint;
        if outline != self.outline {
            let before = self.elements();
            (self.outline, self.map) = (outline, OnceLock::new());
            if self.elements() != before {
                self.shape = self.elements().into_iter().collect();
            }
        }
    }

    /// The layout of its value.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The length of the encoded value.
    pub fn stream_len(&self) -> usize {
        self.footprint.stream_len
    }

    /// The bytes that a shader sees: the layout's lead-in, the stream, and zeros up to a size that
    /// can be bound. It is never the capacity of the pooled memory behind them.
    pub fn binding_len(&self) -> u64 {
        self.footprint.binding_len
    }

    /// The number of elements, if the value is an array. For an `Append`, its capacity.
    pub fn elements(&self) -> Option<u32> {
        self.outline.as_ref()?.root_len(&self.layout)
    }

    /// The shape that slots are checked against. That of an array starts as `[length]`, and goes
    /// back to that when its length changes. That of any other value is `[]`.
    pub fn shape(&self) -> &[u32] {
        &self.shape
    }

    /// Gives an array another shape, such as `[3, 4]` for 12 elements. No byte changes.
    ///
    /// # Errors
    /// If the value is not an array of as many elements as the shape has.
    pub fn reshape(&mut self, shape: impl Into<Vec<u32>>) -> Result<()> {
        let shape = shape.into();
        if Some(element_count(&shape)?) != self.elements() {
            let (name, held) = (self.layout.root().name.escape_debug(), &self.shape);
            return Err(Error::Buffer(format!(
                "a {name} of shape {held:?} cannot take shape {shape:?}"
            )));
        }
        self.shape = shape;
        Ok(())
    }

    /// Goes up whenever bind groups made from this buffer must be made again: when its value has
    /// outgrown its memory and moved, or [`binding_len`](Self::binding_len) has changed.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Where the stream is in the binding.
    pub(crate) fn stream_range(&self) -> Range<usize> {
        self.layout.lead_in()..self.layout.lead_in() + self.footprint.stream_len
    }

    pub(crate) fn base(&self) -> Base {
        Base(self.layout.base_alignment())
    }

    pub(crate) fn footprint(&self) -> Footprint {
        self.footprint
    }

    pub(crate) fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    /// Spares the next partial update the work, if the caller has the outline's map already.
    pub(crate) fn keep_map(&mut self, map: Map) {
        self.map = Some(map).into();
    }

    pub(crate) fn map(&self) -> Result<&Map> {
        let map = self.map.get_or_init(|| self.outline.as_ref()?.map(&self.layout));
        let unknown =
            "the bytes in this buffer are not a value of its layout, so they have no parts";
        map.as_ref().ok_or_else(|| Error::Buffer(unknown.into()))
    }
}

impl fmt::Debug for RawBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("type", &self.layout.root().name)
            .field("rules", &self.layout.rules())
            .field("shape", &self.shape)
            .field("stream_len", &self.stream_len())
            .finish_non_exhaustive()
    }
}

/// The room that a stream takes on a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub stream_len: usize,
    pub binding_len: u64,
}

impl Footprint {
    pub fn of_stream(layout: &Layout, stream_len: usize) -> Self {
        let bytes = (stream_len as u64).saturating_add(layout.lead_in() as u64);
        let (least, multiple) = match layout.rules().is_wgsl() {
            // Any padding would count towards `arrayLength`.
            true => (least_wgsl_binding(layout), 4),
            // Generated code loads up to four words at a time.
            false => (16, 16),
        };
        let binding_len = bytes.max(least).checked_next_multiple_of(multiple).unwrap_or(u64::MAX);
        Self { stream_len, binding_len }
    }

    pub fn of_zeros(layout: &Layout, len: u32) -> Result<Self> {
        Ok(Self::of_stream(layout, zeros(layout, len)?.1.stream_len()))
    }
}

/// WebGPU binds nothing smaller than a value whose trailing array has one element.
fn least_wgsl_binding(layout: &Layout) -> u64 {
    let root = layout.root();
    let array = root
        .members
        .last()
        .filter(|_| root.kind == Kind::Struct)
        .map_or(root, |last| &layout[last.node]);
    let bytes = match array.kind {
        Kind::Array => {
            root.extent.align.round_up(root.extent.size + layout.element(array).extent.stride())
        }
        _ => root.extent.size,
    };
    bytes.max(4) as u64
}

/// The outline and offsets of a value of zeros with `len` elements.
pub(crate) fn zeros(layout: &Layout, len: u32) -> Result<(Outline, Map)> {
    let outline = Outline::of_zeros(layout, len);
    let map = outline.as_ref().and_then(|outline| outline.map(layout));
    outline.zip(map).ok_or_else(|| {
        let name = layout.root().name.escape_debug();
        Error::Buffer(format!(
            "the size of a {name} does not follow from one length; upload a value"
        ))
    })
}

pub(crate) fn element_count(shape: &[u32]) -> Result<u32> {
    let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size.into()));
    Error::check_limit(
        count,
        u32::MAX,
        || format!("elements in shape {shape:?}"),
        "split the array",
    )?;
    Ok(count as u32)
}
