use core::num::{Saturating, Wrapping};

use crate::DeviceData;

/// Implements [`DeviceData`] for a type by converting to and from a fixed-size type that has it.
///
/// ```
/// use core::time::Duration;
///
/// /// Another crate's type needs a wrapper of your own.
/// #[derive(Debug, PartialEq)]
/// struct Timeout(Duration);
///
/// dunnage::stored_as! {
///     impl Timeout as u64,
///     to: |timeout| timeout.0.as_micros() as u64,
///     from: |micros| Timeout(Duration::from_micros(micros)),
/// }
///
/// let bytes = dunnage::to_vec::<dunnage::rules::Natural>(&Timeout(Duration::from_millis(1)))?;
/// assert_eq!(bytes, 1000u64.to_le_bytes());
/// # Ok::<(), dunnage::Error>(())
/// ```
///
/// Generic parameters go in square brackets, as in `impl[T: DeviceData + 'static] Wrapper<T> as [T; 2]`.
#[macro_export]
macro_rules! stored_as {
    (impl[$($generics:tt)*] $type:ty as $stored:ty, to: $to:expr, from: $from:expr $(, $($items:item)*)?) => {
        impl<$($generics)*> $crate::DeviceData for $type {
            const TYPE: &'static $crate::layout::Type = {
                let stored = <$stored as $crate::DeviceData>::TYPE;
                ::core::assert!(stored.is_fixed(), "dunnage: stored_as! needs a stored type of fixed size");
                stored
            };
            type Schema = Self;
            $crate::__fixed_size!();
            $($($items)*)?

            #[inline(always)]
            fn members<__V: $crate::__private::Visitor>(&self, visitor: &mut __V) {
                let to: fn(&Self) -> $stored = $to;
                $crate::DeviceData::members(&to(self), visitor);
            }

            #[inline(always)]
            fn write_record<__R: $crate::rules::Rules>(&self, writer: &mut $crate::sink::Writer<'_>) {
                let to: fn(&Self) -> $stored = $to;
                $crate::DeviceData::write_record::<__R>(&to(self), writer);
            }

            #[inline(always)]
            fn from_members<__S: $crate::__private::Source>(
                source: &mut __S,
            ) -> ::core::result::Result<Self, $crate::Error> {
                <$stored as $crate::DeviceData>::from_members(source).map($from)
            }

            #[inline(always)]
            fn read_record<__R: $crate::rules::Rules>(
                record: $crate::__private::Record<'_, __R>,
            ) -> ::core::result::Result<Self, $crate::Error> {
                <$stored as $crate::DeviceData>::read_record(record).map($from)
            }
        }
    };
    (impl $type:ty as $stored:ty, to: $to:expr, from: $from:expr $(, $($items:item)*)?) => {
        $crate::stored_as! { impl[] $type as $stored, to: $to, from: $from $(, $($items)*)? }
    };
}

stored_as! { impl[T: DeviceData + Copy + 'static] Wrapping<T> as T, to: |value| value.0, from: Wrapping }
stored_as! { impl[T: DeviceData + Copy + 'static] Saturating<T> as T, to: |value| value.0, from: Saturating }
