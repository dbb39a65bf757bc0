/// As `include_bytes!`, at an address that is a multiple of 64, or of a second argument. The bytes stay in
/// read-only memory, which on a microcontroller is flash.
///
/// ```
/// static TEXT: &[u8] = dunnage::include_aligned!("embed.rs", 256);
/// assert_eq!(TEXT.as_ptr().addr() % 256, 0);
/// ```
#[macro_export]
macro_rules! include_aligned {
    ($path:expr $(,)?) => {
        $crate::include_aligned!($path, 64)
    };
    ($path:expr, $align:literal $(,)?) => {{
        #[repr(C, align($align))]
        struct Aligned<Bytes: ?::core::marker::Sized>(Bytes);
        static ALIGNED: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        &ALIGNED.0
    }};
}
