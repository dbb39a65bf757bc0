//! Values that are not one bulk copy: padded records, enums, strings, short rows and columns.

use std::hint::black_box;

use dunnage::random::Random;
use dunnage::rules::Natural;
use dunnage::sink::Slice;
use dunnage::{Columns, DeviceData};
use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::rancor::Error;
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::ser::writer::Buffer;
use rkyv::util::AlignedVec;

use crate::{Bench, Result, Row, check};

const LEN: usize = 50_000;

#[derive(DeviceData, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, PartialEq)]
struct Padded {
    is_alive: bool,
    position: [f32; 3],
    kind: u16,
    age: f64,
}

#[derive(DeviceData, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, PartialEq)]
enum Event {
    Tick,
    Move { to: [f32; 3] },
    Hit(u32, Option<u16>),
}

fn random<T: DeviceData>(max_len: usize) -> Result<T> {
    Ok(Random::default().max_len(max_len).length("", LEN).value(1)?)
}

fn encode(value: &impl DeviceData, memory: &mut [u8]) -> Result {
    kept(dunnage::encode::<Natural>(black_box(value), &mut Slice::new(memory)))
}

fn decode<T: DeviceData>(bytes: &[u8]) -> Result<T> {
    Ok(dunnage::from_bytes::<Natural, T>(black_box(bytes))?)
}

/// Keeps the work that made a value from being optimised away.
fn kept<T, E: Into<Box<dyn std::error::Error + Send + Sync>>>(
    made: std::result::Result<T, E>,
) -> Result {
    made.map(|value| drop(black_box(value))).map_err(Into::into)
}

fn against_rkyv<T>(bench: &mut dyn Bench, case: &str, value: &T) -> Result
where
    T: DeviceData
        + PartialEq
        + for<'a, 'b> rkyv::Serialize<HighSerializer<Buffer<'b>, ArenaHandle<'a>, Error>>,
    T::Archived: for<'a> rkyv::bytecheck::CheckBytes<HighValidator<'a, Error>>
        + rkyv::Deserialize<T, HighDeserializer<Error>>,
{
    let row = |id, peer| Row { id, case, peer, target: None };
    let (mut ours, mut theirs) = (dunnage::to_vec::<Natural>(value)?, AlignedVec::<16>::new());
    theirs.resize(2 * ours.len(), 0);
    let (mut arena, mut end) = (Arena::new(), 0);
    let mut their_encode = || {
        let (writer, arena) = (Buffer::from(&mut theirs[..]), arena.acquire());
        end = rkyv::api::high::to_bytes_in_with_alloc(black_box(value), writer, arena)?.len();
        Ok(())
    };
    let encoding = row("shape-encode", "rkyv into a slice");
    bench.race(encoding, &mut || encode(value, &mut ours), &mut their_encode)?;
    let (ours, theirs) = (&ours[..], &theirs[..end]);
    bench.race(
        row("shape-view", "rkyv, checked access"),
        &mut || kept(dunnage::view::<Natural, T>(black_box(ours))),
        &mut || kept(rkyv::access::<T::Archived, Error>(black_box(theirs))),
    )?;
    let their_decode = || rkyv::from_bytes::<T, Error>(black_box(theirs));
    let decoding = row("shape-decode", "rkyv, checked and owned");
    bench.race(decoding, &mut || kept(decode::<T>(ours)), &mut || kept(their_decode()))?;
    check(decode::<T>(ours)? == *value && their_decode()? == *value, case)
}

pub fn run(bench: &mut dyn Bench) -> Result {
    if !bench.wants("shape-") {
        return Ok(());
    }
    let rows: Vec<Padded> = random(0)?;
    against_rkyv(bench, "50,000 padded records", &rows)?;
    against_rkyv(bench, "50,000 enums", &random::<Vec<Event>>(0)?)?;
    against_rkyv(bench, "50,000 strings to 24 bytes", &random::<Vec<String>>(24)?)?;
    against_rkyv(bench, "50,000 rows of 0 to 6", &random::<Vec<Vec<u32>>>(6)?)?;

    let columns = Columns(rows.clone());
    let (mut ours, mut theirs) =
        (dunnage::to_vec::<Natural>(&columns)?, dunnage::to_vec::<Natural>(&rows)?);
    let row = Row {
        id: "shape-encode",
        case: "50,000 records as columns",
        peer: "our own rows",
        target: None,
    };
    bench.race(row, &mut || encode(&columns, &mut ours), &mut || encode(&rows, &mut theirs))?;
    bench.race(
        Row { id: "shape-decode", ..row },
        &mut || kept(decode::<Columns<Padded>>(&ours)),
        &mut || kept(decode::<Vec<Padded>>(&theirs)),
    )?;
    check(decode::<Columns<Padded>>(&ours)? == columns, row.case)
}
