//! What the host and the image send each other. Both compile this file.

use dunnage::DeviceData;
use dunnage_kernels::bvh::{Bvh, Hit, Ray};

/// The host bakes this, and the image reads it in place.
#[derive(DeviceData)]
pub struct Job<'a> {
    pub rays: &'a [Ray],
    pub trees: &'a [Bvh],
}

/// The image writes this.
#[derive(DeviceData, Default)]
pub struct Report {
    /// Where the rays were, as the image borrowed them.
    pub rays_address: u32,
    /// Every ray against the first tree, and then against the next.
    pub hits: heapless::Vec<Option<Hit>, 128>,
    /// What the image said to bad input.
    pub refusals: heapless::Vec<heapless::String<128>, 8>,
}
