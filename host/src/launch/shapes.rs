//! Solves a signature's symbols from the sizes that are set and the shapes that are bound.

use dunnage_kernels::{Dim, Dims, Signature};

use super::{Bound, Launch};
use crate::buffer::{Footprint, element_count};
use crate::plan::{Extent, Few};
use crate::{LaunchProblem, Result};

/// The value of each symbol, so far as it is known.
pub(super) struct Solution<'a> {
    signature: &'a Signature,
    values: Few<Option<u32>>,
}

impl Solution<'_> {
    fn get(&self, symbol: usize) -> Option<u32> {
        self.values[symbol]
    }

    /// Learns what a buffer of this shape in this slot implies. `name` is for the error.
    pub fn fit(&mut self, slot: usize, name: &str, shape: &[u32]) -> Result<(), LaunchProblem> {
        let Some(declared) = self.signature.slots()[slot].shape() else { return Ok(()) };
        let fits = declared.len() == shape.len()
            && declared.iter().zip(shape).all(|(dim, &size)| match dim {
                Dim::Fixed(fixed) => *fixed == size,
                Dim::Symbol(_) => self
                    .index_of(dim)
                    .is_some_and(|at| *self.values[at].get_or_insert(size) == size),
            });
        if fits {
            return Ok(());
        }
        let axis = |dim: &Dim| match self.index_of(dim).and_then(|at| self.values[at]) {
            Some(size) => format!("{dim:?} = {size}"),
            None => format!("{dim:?}"),
        };
        let expected = format!("[{}]", declared.iter().map(axis).collect::<Vec<_>>().join(", "));
        Err(LaunchProblem::Shape { name: name.into(), expected, given: shape.into() })
    }

    pub fn complete(&self) -> Result<Few<u32>, LaunchProblem> {
        let symbols = self.values.iter().zip(self.signature.symbols());
        symbols
            .map(|(value, symbol)| {
                value.ok_or_else(|| LaunchProblem::UnsolvedDim { symbol: symbol.clone() })
            })
            .collect()
    }

    fn index_of(&self, dim: &Dim) -> Option<usize> {
        let Dim::Symbol(symbol) = dim else { return None };
        self.signature.symbols().iter().position(|known| known == symbol)
    }
}

impl<'a> Launch<'a> {
    /// Sets a size that no bound buffer gives.
    ///
    /// # Errors
    /// If the signature has no such symbol, or the buffers bound give it another value.
    pub fn dim(&mut self, symbol: &str, size: u32) -> Result<&mut Self> {
        let symbols = self.signature().symbols();
        let index = self.find("size", symbol, symbols.iter().map(String::as_str))?;
        let earlier = self.set_dims.clone();
        self.set_dims.retain(|&mut (set, _)| set != index);
        if let Some(solved) = self.solve(None)?.get(index).filter(|&solved| solved != size) {
            self.set_dims = earlier;
            let symbol = symbol.into();
            return Err(self.error(LaunchProblem::DimConflict { symbol, set: size, solved }));
        }
        self.set_dims.push((index, size));
        Ok(self)
    }

    /// As [`dim`](Self::dim), for several sizes.
    ///
    /// # Errors
    /// As that. The sizes before the one that failed stay set.
    pub fn dims<'n>(
        &mut self,
        sizes: impl IntoIterator<Item = (&'n str, u32)>,
    ) -> Result<&mut Self> {
        sizes.into_iter().try_fold(self, |launch, (symbol, size)| launch.dim(symbol, size))
    }

    /// Solves from what is set and bound, leaving out a slot that is about to be bound again.
    pub(super) fn solve(&self, except: Option<usize>) -> Result<Solution<'a>> {
        let signature = self.signature();
        let mut solution =
            Solution { signature, values: Few::from_elem(None, signature.symbols().len()) };
        for &(symbol, size) in &self.set_dims {
            solution.values[symbol] = Some(size);
        }
        for (slot, bound) in self.bound.iter().enumerate() {
            if let Some(shape) = bound.shape().filter(|_| except != Some(slot)) {
                solution
                    .fit(slot, self.name_of(slot), shape)
                    .map_err(|problem| self.error(problem))?;
            }
        }
        Ok(solution)
    }

    /// The extent of what is bound to a slot, or of what the pool will fill it with.
    pub(super) fn extent(&self, index: usize, dims: &[u32]) -> Result<Extent> {
        let signature = self.signature();
        let slot = &signature.slots()[index];
        let (len, scratch_len) = match &self.bound[index] {
            Bound::Buffer(buffer) => {
                let whole = Extent::whole(buffer.binding_len(), buffer.elements());
                return Ok(Extent { is_consistent: buffer.outline().is_some(), ..whole });
            }
            Bound::Assumed(shape) => (element_count(shape)?, None),
            Bound::Nothing => {
                if let Some(problem) = signature.problem() {
                    return Err(self.error(LaunchProblem::Signature(problem)));
                }
                let dims = Dims::new(signature.symbols(), dims);
                let axes = slot.shape().unwrap_or_default().iter();
                let len =
                    element_count(&axes.filter_map(|dim| dims.size(dim)).collect::<Few<_>>())?;
                (len, Some(len))
            }
        };
        // Only an assumed value can have several arrays, and then its size cannot be checked.
        let bytes = Footprint::of_zeros(slot.layout(), len).map_or(0, |room| room.binding_len);
        let elements = slot.layout().root().kind.is_counted().then_some(len);
        Ok(Extent { scratch_len, ..Extent::whole(bytes, elements) })
    }
}
