/// A power of two that offsets are rounded up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alignment {
    mask: usize,
}

impl Alignment {
    /// No constraint.
    pub const ONE: Self = Self::of(1);
    /// The alignment of counts and offset tables, and of a shader's smallest load.
    pub const WORD: Self = Self::of(4);
    /// The alignment of a shader's widest load, and the default base alignment.
    pub const VECTOR: Self = Self::of(16);
    /// The largest alignment in a container or a `LayoutBuilder`.
    pub const MAX_STORED: Self = Self::of(1 << 16);

    /// `None` unless `bytes` is a power of two.
    pub const fn new(bytes: usize) -> Option<Self> {
        if bytes.is_power_of_two() { Some(Self { mask: bytes - 1 }) } else { None }
    }

    /// For constants.
    ///
    /// # Panics
    /// Unless `bytes` is a power of two; in a constant, that is a build error.
    pub const fn of(bytes: usize) -> Self {
        Self::new(bytes).expect("an alignment must be a power of two")
    }

    /// The alignment in bytes.
    #[inline]
    pub const fn get(self) -> usize {
        self.mask + 1
    }

    /// The stricter of the two.
    #[inline]
    #[must_use]
    pub const fn max(self, other: Self) -> Self {
        Self { mask: self.mask | other.mask }
    }

    /// The bytes from `offset` to the next multiple.
    #[inline]
    pub const fn padding(self, offset: usize) -> usize {
        offset.wrapping_neg() & self.mask
    }

    /// The next multiple, or `usize::MAX` if there is none.
    #[inline]
    pub const fn round_up(self, offset: usize) -> usize {
        offset.saturating_add(self.padding(offset))
    }
}
