//! The serialiser alone, into memory that exists already.

use std::hint::black_box;

use dunnage::halves::{Rounding, narrow};
use dunnage::rules::{Natural, Storage};
use dunnage::sink::Slice;
use dunnage::{Deserialiser, DeviceData, Serialiser, f16};

use super::transfers::{LARGE, Vertex, encase_bytes, vertices};
use crate::{Bench, Result, Row, check};

const COUNTS: [(&str, usize); 3] =
    [("1 record", 1), ("1,024 records", 1 << 10), ("1M records", 1 << 20)];

/// `Vertex` for rkyv, which cannot take glam's types without a feature that changes them.
#[derive(rkyv::Archive, rkyv::Serialize, bytemuck::Pod, bytemuck::Zeroable, Clone, Copy)]
#[repr(C)]
struct PlainVertex {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
}

/// Memory for either side, aligned as rkyv asks.
fn memory(count: usize) -> rkyv::util::AlignedVec {
    let mut memory = rkyv::util::AlignedVec::new();
    memory.resize(48 * count + 64, 0);
    memory
}

fn encode<R: dunnage::rules::Rules>(records: &[Vertex], memory: &mut [u8]) -> Result {
    black_box(dunnage::encode::<R>(black_box(records), &mut Slice::new(black_box(memory)))?);
    Ok(())
}

fn encase(records: &[Vertex], memory: &mut [u8]) -> Result {
    Ok(encase::StorageBuffer::new(black_box(memory)).write(black_box(records))?)
}

pub fn arrays(bench: &mut dyn Bench) -> Result {
    if !bench.wants("encode-storage") && !bench.wants("encode-natural") {
        return Ok(());
    }
    for (case, count) in COUNTS {
        let row = |id, peer, target| Row { id, case, peer, target: Some(target) };
        let (records, mut ours, mut theirs) =
            (vertices(count * size_of::<Vertex>(), 1), memory(count), memory(count));

        let storage = row("encode-storage", "encase into a slice", 0.95);
        bench.race(storage, &mut || encode::<Storage>(&records, &mut ours), &mut || {
            encase(&records, &mut theirs)
        })?;
        check(ours[..] == theirs[..], storage.id)?;

        let natural = row("encode-natural", "encase into a slice", 1.3);
        bench.race(natural, &mut || encode::<Natural>(&records, &mut ours), &mut || {
            encase(&records, &mut theirs)
        })?;

        let (plain, mut end) = (bytemuck::cast_slice::<_, PlainVertex>(&records).to_vec(), 0);
        let mut arena = rkyv::ser::allocator::Arena::new();
        let mut rkyv = || {
            let writer = rkyv::ser::writer::Buffer::from(black_box(&mut theirs[..]));
            let written = rkyv::api::high::to_bytes_in_with_alloc::<_, _, rkyv::rancor::Error>(
                black_box(&plain),
                writer,
                arena.acquire(),
            );
            end = written?.len();
            Ok(())
        };
        let natural = row("encode-natural", "rkyv into a slice", 0.95);
        bench.race(natural, &mut || encode::<Natural>(&records, &mut ours), &mut rkyv)?;
        check(dunnage::from_bytes::<Natural, Vec<Vertex>>(&ours)? == records, natural.id)?;
        check(theirs[..end].starts_with(bytemuck::cast_slice(&records)), natural.peer)?;
    }
    Ok(())
}

#[derive(DeviceData, serde::Serialize, serde::Deserialize, PartialEq)]
struct Reading {
    time: u32,
    acceleration: [f32; 3],
    temperature: i16,
    channel: u8,
    is_valid: bool,
}

pub fn records(bench: &mut dyn Bench) -> Result {
    if !bench.wants("encode-records") {
        return Ok(());
    }
    let mut random = fastrand::Rng::with_seed(1);
    let reading = |time: u32| Reading {
        time: 1000 * time,
        acceleration: std::array::from_fn(|_| random.f32()),
        temperature: random.i16(-400..1200),
        channel: random.u8(..8),
        is_valid: random.bool(),
    };
    let readings: Vec<_> = (0..10_000).map(reading).collect();
    let (mut ours, mut theirs) = (memory(readings.len()), memory(readings.len()));
    let mut dunnage = || {
        let mut serialiser = Serialiser::<16>::over_slice(black_box(&mut ours));
        Ok(black_box(&readings)
            .iter()
            .try_for_each(|reading| serialiser.write(reading).map(drop))?)
    };
    let mut postcard = || {
        let (memory, mut end) = (black_box(&mut theirs[..]), 0);
        for reading in black_box(&readings) {
            end += postcard::to_slice(reading, &mut memory[end..])?.len();
        }
        Ok(())
    };
    let row = Row {
        id: "encode-records",
        case: "10,000 of 20 bytes",
        peer: "postcard into a slice",
        target: Some(2.0),
    };
    bench.race(row, &mut dunnage, &mut postcard)?;

    let (mut deserialiser, mut rest) = (Deserialiser::<16>::new(&ours), &theirs[..]);
    for reading in &readings {
        let decoded: Reading;
        (decoded, rest) = postcard::take_from_bytes(rest)?;
        check(decoded == *reading && deserialiser.read::<Reading>()? == *reading, row.id)?;
    }
    Ok(())
}

pub fn view(bench: &mut dyn Bench) -> Result {
    if !bench.wants("view") {
        return Ok(());
    }
    let (records, mut theirs) = (vertices(LARGE, 1), Vec::new());
    encase_bytes(&records, &mut theirs)?;
    let (ours, index) = (dunnage::to_vec::<Natural>(&records)?, records.len() / 3);
    let row =
        Row { id: "view", case: "one record of 64 MiB", peer: "encase read", target: Some(1000.0) };
    let mut view = || {
        let array = dunnage::view::<Natural, Vec<Vertex>>(black_box(&ours))?;
        check(array.get(black_box(index)) == Some(records[index]), row.id)
    };
    let mut read = || {
        let array: Vec<Vertex> = encase::StorageBuffer::new(black_box(&theirs)).create()?;
        check(array[black_box(index)] == records[index], row.peer)
    };
    bench.race(row, &mut view, &mut read)
}

/// What half's own conversion needs to round a finite number upward.
fn round_up(number: f32) -> f16 {
    let nearest = f16::from_f32(number);
    match nearest.to_f32() < number {
        true if nearest.is_sign_negative() => f16::from_bits(nearest.to_bits() - 1),
        true => f16::from_bits(nearest.to_bits() + 1),
        false => nearest,
    }
}

pub fn halves(bench: &mut dyn Bench) -> Result {
    if !bench.wants("half-up") {
        return Ok(());
    }
    for (case, count) in [("4,096 numbers", 1 << 12), ("4M numbers", 1 << 22)] {
        let mut random = fastrand::Rng::with_seed(1);
        let numbers: Vec<f32> = (0..count).map(|_| 2000.0 * random.f32() - 1000.0).collect();
        let (mut ours, mut theirs) = (vec![f16::ZERO; count], vec![f16::ZERO; count]);
        let mut scalar = || {
            black_box(&mut theirs)
                .iter_mut()
                .zip(black_box(&numbers))
                .for_each(|(half, number)| *half = round_up(*number));
            Ok(())
        };
        let row = Row { id: "half-up", case, peer: "a scalar loop over half", target: Some(10.0) };
        bench.race(
            row,
            &mut || Ok(narrow(black_box(&numbers), black_box(&mut ours), Rounding::Up)?),
            &mut scalar,
        )?;
        check(ours == theirs, row.id)?;
    }
    Ok(())
}
