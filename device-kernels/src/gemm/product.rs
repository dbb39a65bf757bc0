//! The sizes and strides of one product.

/// Where the elements of a batch of matrices lie in their array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// Whether it is stored column by column, and not row by row.
    pub is_transposed: bool,
    /// The elements from the start of one stored row or column to the next.
    pub stride: u32,
    /// The elements from one matrix to the next. With 0, the whole batch shares one.
    pub batch_stride: u32,
}

impl Operand {
    fn packed(rows: u32, columns: u32, is_transposed: bool, padding: u32) -> Self {
        let (lines, length) = if is_transposed { (columns, rows) } else { (rows, columns) };
        let stride = length.saturating_add(padding);
        Self { is_transposed, stride, batch_stride: stride.saturating_mul(lines) }
    }

    pub(super) fn index(&self, batch: u32, row: u32, column: u32) -> usize {
        self.offset(batch, row, column) as usize
    }

    fn offset(&self, batch: u32, row: u32, column: u32) -> u64 {
        let (line, along) = if self.is_transposed { (column, row) } else { (row, column) };
        let within = u64::from(line) * u64::from(self.stride) + u64::from(along);
        within.saturating_add(u64::from(batch) * u64::from(self.batch_stride))
    }

    fn length(&self, batch: u32, rows: u32, columns: u32) -> u64 {
        match [batch, rows, columns].map(|size| size.checked_sub(1)) {
            [Some(batch), Some(row), Some(column)] => {
                self.offset(batch, row, column).saturating_add(1)
            }
            _ => 0,
        }
    }
}

/// `batch` products of an `m` by `k` matrix `a` and a `k` by `n` matrix `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    /// The rows of `a` and of `c`.
    pub m: u32,
    /// The columns of `b` and of `c`.
    pub n: u32,
    /// The columns of `a`, and the rows of `b`.
    pub k: u32,
    /// How many products there are.
    pub batch: u32,
    /// How `a` is stored.
    pub a: Operand,
    /// How `b` is stored.
    pub b: Operand,
    /// The elements from one row of `c` to the next. Rows must not overlap.
    pub c_stride: u32,
    /// The elements from one `c` to the next. They must not overlap.
    pub c_batch_stride: u32,
}

impl Product {
    /// One product of matrices that are stored row by row, with no gaps.
    pub fn new(m: u32, n: u32, k: u32) -> Self {
        Self::packed([m, n, k], 1, [false; 2], 0)
    }

    /// Matrices that follow one another, with `padding` elements after each stored row or column.
    pub fn packed([m, n, k]: [u32; 3], batch: u32, transposed: [bool; 2], padding: u32) -> Self {
        let a = Operand::packed(m, k, transposed[0], padding);
        let b = Operand::packed(k, n, transposed[1], padding);
        let c = Operand::packed(m, n, false, padding);
        Self { m, n, k, batch, a, b, c_stride: c.stride, c_batch_stride: c.batch_stride }
    }

    /// The fewest elements that `a`, `b` and `c` can have.
    pub fn lengths(&self) -> [u64; 3] {
        let Self { m, n, k, batch, .. } = *self;
        [self.a.length(batch, m, k), self.b.length(batch, k, n), self.c().length(batch, m, n)]
    }

    /// The sizes to set on a launch, or to make a problem of.
    pub fn dims(&self) -> [(&'static str, u32); 12] {
        [
            ("m", self.m),
            ("n", self.n),
            ("k", self.k),
            ("batch", self.batch),
            ("a_transposed", self.a.is_transposed.into()),
            ("a_stride", self.a.stride),
            ("a_batch_stride", self.a.batch_stride),
            ("b_transposed", self.b.is_transposed.into()),
            ("b_stride", self.b.stride),
            ("b_batch_stride", self.b.batch_stride),
            ("c_stride", self.c_stride),
            ("c_batch_stride", self.c_batch_stride),
        ]
    }

    pub(super) fn from_dims<E>(get: impl Fn(&str) -> Result<u32, E>) -> Result<Self, E> {
        let operand = |transposed, stride, batch_stride| {
            let is_transposed = get(transposed)? != 0;
            Ok(Operand { is_transposed, stride: get(stride)?, batch_stride: get(batch_stride)? })
        };
        Ok(Self {
            m: get("m")?,
            n: get("n")?,
            k: get("k")?,
            batch: get("batch")?,
            a: operand("a_transposed", "a_stride", "a_batch_stride")?,
            b: operand("b_transposed", "b_stride", "b_batch_stride")?,
            c_stride: get("c_stride")?,
            c_batch_stride: get("c_batch_stride")?,
        })
    }

    pub(super) fn c(&self) -> Operand {
        Operand { is_transposed: false, stride: self.c_stride, batch_stride: self.c_batch_stride }
    }
}
