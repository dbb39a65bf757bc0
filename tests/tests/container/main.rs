//! Streams that are stored or sent.

mod damage;
mod files;
mod fixtures;
mod types;

use dunnage::DeviceData;
use dunnage::container::to_vec;
use dunnage::rules::Natural;

#[derive(DeviceData, Debug, PartialEq)]
struct Log {
    is_closed: bool,
    #[dunnage(align = 64)]
    samples: Vec<u32>,
}

fn log() -> Log {
    Log { is_closed: true, samples: vec![7, 8, 9] }
}

fn small() -> Vec<u8> {
    to_vec::<Natural>(&log()).unwrap().to_vec()
}
