use crate::decode::Record;
use crate::layout::{Kind, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error};

/// A field that a shader sees as a `u32` holding the length of its struct's trailing array.
///
/// It is filled in under `Storage` rules, where `arrayLength` cannot say 0 and counts padding. Under
/// `Natural` rules every array has its own count, and this takes no bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayLength;

impl DeviceData for ArrayLength {
    const TYPE: &'static Type = &Type::new("ArrayLength", Kind::ArrayLength, 1, &[]);
    type Schema = Self;
    crate::__fixed_size!();

    #[inline(always)]
    fn read_record<R: Rules>(_: Record<'_, R>) -> Result<Self, Error> {
        Ok(Self)
    }
}
