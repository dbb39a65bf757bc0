//! Takes an outermost value through both passes.

use super::measure::Measure;
use super::{Output, members_in_turn, value};
use crate::error::Step;
use crate::layout::{Alignment, Kind};
use crate::rules::Rules;
use crate::sink::Sink;
use crate::{DeviceData, Error, ErrorKind};

/// How the outermost value is written.
pub(crate) trait Framing {
    fn emit<T: DeviceData + ?Sized, R: Rules, O: Output>(item: &T, output: &mut O);
}

/// As it would be inside a stream.
pub(crate) enum Unpadded {}
/// With the padding that ends a WGSL struct after its trailing array.
pub(super) enum Whole {}
/// With no padding for a struct itself.
pub(super) enum FieldByField {}

impl Framing for Unpadded {
    #[inline(always)]
    fn emit<T: DeviceData + ?Sized, R: Rules, O: Output>(item: &T, output: &mut O) {
        let align =
            const { if R::SET.is_wgsl() { T::TYPE.extent(R::SET).align } else { Alignment::ONE } };
        value::<T, R, O>(item, output, align);
    }
}

impl Framing for Whole {
    #[inline(always)]
    fn emit<T: DeviceData + ?Sized, R: Rules, O: Output>(item: &T, output: &mut O) {
        Unpadded::emit::<T, R, O>(item, output);
        if const { R::SET.is_wgsl() && !T::TYPE.is_fixed() } {
            output.align(const { T::TYPE.extent(R::SET).align });
        }
    }
}

impl Framing for FieldByField {
    #[inline(always)]
    fn emit<T: DeviceData + ?Sized, R: Rules, O: Output>(item: &T, output: &mut O) {
        if const { matches!(T::TYPE.kind, Kind::Struct) } {
            members_in_turn::<T, R, O>(item, output, Alignment::ONE);
        } else {
            Whole::emit::<T, R, O>(item, output);
        }
    }
}

#[inline(always)]
pub(crate) fn measure<T: DeviceData + ?Sized, R: Rules, F: Framing>(
    value: &T,
    base: usize,
    offset: usize,
) -> Result<usize, Error> {
    const { T::TYPE.assert_fits(R::SET) };
    Measure::run(base, offset, |measure| F::emit::<T, R, _>(value, measure))
        .map_err(|error| error.within(Step::Root(const { T::TYPE.name })))
}

#[inline(always)]
pub(crate) fn append<T: DeviceData + ?Sized, R: Rules, F: Framing>(
    value: &T,
    base: usize,
    sink: &mut impl Sink,
) -> Result<usize, Error> {
    let offset = sink.position();
    let needed = measure::<T, R, F>(value, base, offset)?;
    let written = sink.append(needed, const { T::TYPE.extent(R::SET).align }, |writer| {
        writer.set_origin(base.wrapping_add(offset));
        F::emit::<T, R, _>(value, writer);
    });
    match written {
        Ok(()) => Ok(needed),
        Err(full) => {
            let error = Error::new(ErrorKind::SinkFull { needed, left: full.left }, offset);
            Err(error.within(Step::Root(const { T::TYPE.name })))
        }
    }
}
