//! Build errors that name a field. A const panic takes only one ready-made string.

pub(crate) struct Message {
    bytes: [u8; 768],
    len: usize,
}

impl Message {
    pub(crate) const fn new() -> Self {
        Self { bytes: [0; 768], len: 0 }
    }

    /// Parts that do not fit are left out whole, which keeps the text valid.
    pub(crate) const fn push(&mut self, mut parts: &[&str]) {
        while let [part, rest @ ..] = parts {
            if let Some((room, _)) =
                self.bytes.split_at_mut(self.len).1.split_at_mut_checked(part.len())
            {
                room.copy_from_slice(part.as_bytes());
                self.len += part.len();
            }
            parts = rest;
        }
    }

    #[track_caller]
    pub(crate) const fn fail(&self) -> ! {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => unreachable!(),
        }
    }
}
