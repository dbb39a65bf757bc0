//! Makes an array longer. What follows it in the stream is moved on the device.

use dunnage::outline::Map;
use dunnage::rules::Rules;
use dunnage::{DeviceData, Fixed};

use super::Update;
use super::edits::Edits;
use super::scatter::Scatter;
use crate::backend::{Memory, Region};
use crate::buffer::Footprint;
use crate::{Buffer, Client, Error, Result};

impl Client {
    /// Adds elements to the end of the array at `path`, and sends only those. The buffer stays
    /// where it is if it has room and nothing after the array has to move.
    ///
    /// # Errors
    /// If the [path](Update) names anything but an array of `T` whose length can change, or as
    /// [`write`](Self::write).
    pub fn extend<S, R: Rules, T: DeviceData<Size = Fixed>>(
        &self,
        buffer: &mut Buffer<S, R>,
        path: &str,
        elements: &[T],
    ) -> Result<()> {
        self.check_owns(buffer)?;
        let (layout, before) = (buffer.layout(), buffer.map()?);
        let array = before.elements(layout, path)?;
        let fixed = || Error::Buffer(format!("path {path:?}: the length of this array is fixed"));
        let (id, len) = (array.array.ok_or_else(fixed)?, array.count + elements.len());
        let outline = buffer.outline().and_then(|outline| outline.grown(id, elements.len()));
        let Some(after) = outline.as_ref().and_then(|outline| outline.map(layout)) else {
            return Err(Error::Buffer(format!(
                "path {path:?}: {len} elements are past what a u32 can count"
            )));
        };
        let footprint = Footprint::of_stream(layout, after.stream_len());

        let mut update = Update::<R>::new(layout, &after);
        let kept = compare(before, &after, layout.lead_in());
        zero_around(&kept, footprint.binding_len, &mut update.edits);
        write_words(before, &after, layout.lead_in(), &mut update.edits);
        update.set_range(path, array.count, elements)?;

        let moved = match kept.iter().any(|region| region.from != region.to) {
            true => Some(self.backend().allocate(footprint.binding_len)?),
            false => self.room_for(buffer, footprint.binding_len)?,
        };
        if let Some(moved) = &moved {
            self.move_regions(&buffer.memory, moved, kept)?;
        }
        update.edits.apply(self, moved.as_ref().unwrap_or(&buffer.memory))?;
        drop(update);
        buffer.replace(moved, footprint, outline);
        buffer.keep_map(after);
        Ok(())
    }

    /// Bytes next to a region may be changed too, if they share a word with it and are in no other.
    fn move_regions(&self, from: &Memory, to: &Memory, regions: Vec<Region>) -> Result<()> {
        if to.on_host().is_some() {
            return to.copy_from(from, regions);
        }
        let (mut words, mut bytes) = (Vec::new(), Scatter::default());
        for region in regions {
            let into_word = region.from % 4;
            if region.to % 4 == into_word {
                let len = (into_word + region.len).next_multiple_of(4);
                words.push(Region {
                    from: region.from - into_word,
                    to: region.to - into_word,
                    len,
                });
            } else {
                bytes.shift(region);
            }
        }
        to.copy_from(from, words)?;
        bytes.apply(self, to, Some(from))
    }
}

/// The bytes that both streams have, in as few regions as their moves allow.
fn compare(before: &Map, after: &Map, lead_in: usize) -> Vec<Region> {
    let mut regions: Vec<Region> = Vec::new();
    // Whether only padding lies between the last region and the next piece, in both streams.
    let mut can_join = false;
    for (old, new) in before.pieces().iter().zip(after.pieces()) {
        let [from, to, len] =
            [lead_in + old.bytes.start, lead_in + new.bytes.start, old.bytes.len()]
                .map(|n| n as u64);
        match regions.last_mut() {
            _ if len == 0 => {}
            Some(last) if can_join && last.to + from == to + last.from => {
                last.len = from + len - last.from
            }
            _ => regions.push(Region { from, to, len }),
        }
        can_join = (can_join || len > 0) && old.bytes.len() == new.bytes.len();
    }
    regions
}

/// New padding, and whatever the new elements will not cover, must be zero.
fn zero_around(kept: &[Region], len: u64, edits: &mut Edits<'_>) {
    let mut at = 0;
    for region in kept {
        edits.zeros(at..region.to as usize);
        at = (region.to + region.len) as usize;
    }
    edits.zeros(at..len as usize);
}

/// Writes the counts and offsets that have changed.
fn write_words(before: &Map, after: &Map, lead_in: usize, edits: &mut Edits<'_>) {
    for (old, new) in before.pieces().iter().zip(after.pieces()) {
        if let Some(word) = new.word.filter(|_| old.word != new.word) {
            edits.bytes(lead_in + new.bytes.start, word.to_le_bytes().into());
        }
    }
}
