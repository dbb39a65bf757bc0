use alloc::string::String;
use core::fmt;

/// One axis of a shape.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Dim {
    /// Exactly this size.
    Fixed(u32),
    /// A size that is solved from the buffers bound. A shader reads `n` as `dim_n()`.
    Symbol(String),
}

impl From<u32> for Dim {
    fn from(size: u32) -> Self {
        Self::Fixed(size)
    }
}

impl From<&str> for Dim {
    /// Digits give a fixed size, so that one array can hold both kinds.
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Symbol(text.into()), Self::Fixed)
    }
}

impl fmt::Debug for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Symbol(name) => write!(f, "{}", name.escape_debug()),
        }
    }
}

/// The values that a signature's symbols have in one launch.
#[derive(Clone, Copy, Debug)]
pub struct Dims<'a> {
    symbols: &'a [String],
    values: &'a [u32],
}

impl<'a> Dims<'a> {
    /// Pairs each symbol with the value at its place.
    pub fn new(symbols: &'a [String], values: &'a [u32]) -> Self {
        Self { symbols, values }
    }

    /// The value of a symbol, or `None` if the signature has no such symbol.
    pub fn get(&self, symbol: &str) -> Option<u32> {
        self.iter().find(|(name, _)| *name == symbol).map(|(_, value)| value)
    }

    /// The size of one axis.
    pub fn size(&self, dim: &Dim) -> Option<u32> {
        match dim {
            Dim::Fixed(size) => Some(*size),
            Dim::Symbol(symbol) => self.get(symbol),
        }
    }

    /// Every symbol with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, u32)> + use<'a> {
        self.symbols.iter().map(String::as_str).zip(self.values.iter().copied())
    }
}
