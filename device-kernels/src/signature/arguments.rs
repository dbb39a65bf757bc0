use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use dunnage::layout::Layout;
use dunnage::outline::Outline;
use dunnage::rules::{Natural, Rules};
use dunnage::{Base, DeviceData, View, sink};

use super::{Dims, Signature, Slot};

/// Why a kernel's Rust form failed: any error, or a string.
pub type Failure = Box<dyn core::error::Error + Send + Sync>;

/// The stream in one slot.
#[derive(Debug)]
pub enum SlotBytes<'a> {
    /// An input.
    Shared(&'a [u8]),
    /// A slot that the kernel writes.
    Exclusive(&'a mut [u8]),
}

/// What a kernel's Rust form is given: the bytes that its shader would see.
///
/// Every method fails on a name that the signature lacks, or a type that is not the slot's.
#[derive(Debug)]
pub struct Arguments<'a> {
    signature: &'a Signature,
    slots: Vec<Option<SlotBytes<'a>>>,
    params: &'a [u8],
    dims: &'a [u32],
    items: [u32; 3],
}

impl<'a> Arguments<'a> {
    /// For back ends. `slots` and `dims` are in the signature's order.
    pub fn new(
        signature: &'a Signature,
        slots: impl IntoIterator<Item = SlotBytes<'a>>,
        params: &'a [u8],
        dims: &'a [u32],
        items: [u32; 3],
    ) -> Self {
        Self { signature, slots: slots.into_iter().map(Some).collect(), params, dims, items }
    }

    /// The items along each axis. They are 1 for a kernel whose work is not counted in items.
    pub fn items(&self) -> [u32; 3] {
        self.items
    }

    /// The value of one of the signature's symbols.
    pub fn dim(&self, symbol: &str) -> Result<u32, Failure> {
        let known = self.signature.symbols();
        let value = Dims::new(known, self.dims).get(symbol);
        value.ok_or_else(|| format!("no size is named {symbol:?}; there are {known:?}").into())
    }

    /// The parameter record.
    pub fn params<P: DeviceData>(&self) -> Result<P, Failure> {
        self.params_as::<Natural, P>()
    }

    /// The parameter record of a signature that declares other rules.
    pub fn params_as<R: Rules, P: DeviceData>(&self) -> Result<P, Failure> {
        let layout = self.signature.params_layout().ok_or("the kernel has no parameter record")?;
        Ok(base_for::<P, R>(Signature::PARAMS, layout)?.read::<R, P>(self.params)?)
    }

    /// An input in place. The view does not borrow `self`, so outputs can be written meanwhile.
    pub fn view<T: DeviceData>(&self, name: &str) -> Result<View<'a, T>, Failure> {
        let base = base_for::<T, Natural>(name, self.slot(name)?.1.layout())?;
        Ok(base.view::<Natural, T>(self.bytes(name)?)?)
    }

    /// A copy of any slot's value.
    pub fn read<T: DeviceData>(&self, name: &str) -> Result<T, Failure> {
        self.read_as::<Natural, T>(name)
    }

    /// As [`read`](Self::read), for a slot under other rules.
    pub fn read_as<R: Rules, T: DeviceData>(&self, name: &str) -> Result<T, Failure> {
        let (index, slot) = self.slot(name)?;
        let base = base_for::<T, R>(name, slot.layout())?;
        let bytes: &[u8] = match self.slots.get(index) {
            Some(Some(SlotBytes::Shared(bytes))) => bytes,
            Some(Some(SlotBytes::Exclusive(bytes))) => bytes,
            _ => return Err(taken(name)),
        };
        Ok(base.read::<R, T>(bytes)?)
    }

    /// Replaces a slot's value. As for a shader, its arrays must keep their lengths.
    pub fn write(&mut self, name: &str, value: &(impl DeviceData + ?Sized)) -> Result<(), Failure> {
        self.write_as::<Natural, _>(name, value)
    }

    /// As [`write`](Self::write), for a slot under other rules.
    pub fn write_as<R: Rules, T: DeviceData + ?Sized>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), Failure> {
        let (index, slot) = self.slot(name)?;
        let base = base_for::<T, R>(name, slot.layout())?;
        let needed = base.encoded_len::<R>(value)?;
        let bytes = self.bytes_mut(name)?;
        let outcome = if needed != bytes.len() {
            Err(format!("`{name}` holds {} bytes, but the value has {needed}", bytes.len()).into())
        } else if moves_parts(slot.layout(), bytes, &Outline::of::<R>(value)) {
            Err(format!("a kernel cannot change the length of an array in `{name}`, or the variant of an enum that holds one").into())
        } else {
            base.encode::<R>(value, &mut sink::Slice::new(bytes)).map(drop).map_err(Into::into)
        };
        self.slots[index] = Some(SlotBytes::Exclusive(bytes));
        outcome
    }

    /// An input's stream.
    pub fn bytes(&self, name: &str) -> Result<&'a [u8], Failure> {
        match self.slots.get(self.slot(name)?.0) {
            Some(Some(SlotBytes::Shared(bytes))) => Ok(bytes),
            _ => Err(format!("`{name}` is not an input; use `read` or `bytes_mut`").into()),
        }
    }

    /// Takes the stream of a slot that the kernel writes. Each can be taken once.
    pub fn bytes_mut(&mut self, name: &str) -> Result<&'a mut [u8], Failure> {
        let (index, slot) = self.slot(name)?;
        if !slot.access().writes() {
            return Err(format!("`{name}` is an input, so it cannot be written").into());
        }
        match self.slots.get_mut(index).and_then(Option::take) {
            Some(SlotBytes::Exclusive(bytes)) => Ok(bytes),
            _ => Err(taken(name)),
        }
    }

    fn slot(&self, name: &str) -> Result<(usize, &'a Slot), Failure> {
        let slots = self.signature.slots();
        let index = self.signature.slot_index(name).ok_or_else(|| {
            let known: Vec<_> = slots.iter().map(Slot::name).collect();
            format!("no slot is named {name:?}; there are {known:?}")
        })?;
        Ok((index, &slots[index]))
    }
}

/// The buffer's owner remembers where each part lies, and sends partial updates there.
fn moves_parts(layout: &Layout, held: &[u8], new: &Outline) -> bool {
    // Outlines also differ in the counts of append arrays, which move nothing.
    Outline::of_bytes(layout, held)
        .is_some_and(|old| old != *new && old.map(layout) != new.map(layout))
}

fn taken(name: &str) -> Failure {
    format!("the bytes of `{name}` were taken by `bytes_mut`").into()
}

/// What reads and writes a `T` in this layout, if that is what it holds.
fn base_for<T: DeviceData + ?Sized, R: Rules>(name: &str, held: &Layout) -> Result<Base, Failure> {
    if held.fingerprint() == const { T::TYPE.fingerprint(R::SET) } {
        return Ok(Base(held.base_alignment()));
    }
    let (held_rules, rules) = (held.rules().name(), R::SET.name());
    let (held, wanted) = (&held.root().name, core::any::type_name::<T>());
    Err(format!("`{name}` holds {held} ({held_rules}), not {wanted} ({rules})").into())
}
