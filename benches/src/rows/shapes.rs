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
    bench.race(
        row("shape-encode", "rkyv into a slice"),
        &mut || {
            Ok(dunnage::encode::<Natural>(black_box(value), &mut Slice::new(&mut ours))
                .map(drop)?)
        },
        &mut || {
            let writer = Buffer::from(&mut theirs[..]);
            end =
                rkyv::api::high::to_bytes_in_with_alloc(black_box(value), writer, arena.acquire())?
                    .len();
            Ok(())
        },
    )?;
    let (ours, theirs) = (&ours[..], &theirs[..end]);
    bench.race(
        row("shape-view", "rkyv, checked access"),
        &mut || Ok(dunnage::view::<Natural, T>(black_box(ours)).map(|view| _ = black_box(view))?),
        &mut || {
            Ok(rkyv::access::<T::Archived, Error>(black_box(theirs))
                .map(|view| _ = black_box(view))?)
        },
    )?;
    let (owned, their_owned) = (
        || dunnage::from_bytes::<Natural, T>(black_box(ours)),
        || rkyv::from_bytes::<T, Error>(black_box(theirs)),
    );
    bench.race(
        row("shape-decode", "rkyv, checked and owned"),
        &mut || Ok(owned().map(|value| _ = black_box(value))?),
        &mut || Ok(their_owned().map(|value| _ = black_box(value))?),
    )?;
    check(owned()? == *value && their_owned()? == *value, case)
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
    bench.race(
        row,
        &mut || {
            Ok(dunnage::encode::<Natural>(black_box(&columns), &mut Slice::new(&mut ours))
                .map(drop)?)
        },
        &mut || {
            Ok(dunnage::encode::<Natural>(black_box(&rows), &mut Slice::new(&mut theirs))
                .map(drop)?)
        },
    )?;
    bench.race(
        Row { id: "shape-decode", ..row },
        &mut || {
            Ok(dunnage::from_bytes::<Natural, Columns<Padded>>(black_box(&ours))
                .map(|value| _ = black_box(value))?)
        },
        &mut || {
            Ok(dunnage::from_bytes::<Natural, Vec<Padded>>(black_box(&theirs))
                .map(|value| _ = black_box(value))?)
        },
    )?;
    check(dunnage::from_bytes::<Natural, Columns<Padded>>(&ours)? == columns, row.case)
}
