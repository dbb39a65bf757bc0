//! Times what the scoreboard leaves out, each on a small, a usual and a ten-times input, and prints
//! a Markdown table.

mod heap;
mod shaders;
mod streams;
mod transfers;
mod trees;
mod values;

use std::hint::black_box;
use std::time::Duration;

use clap::Parser;
use dunnage_benches::{Race, Result, human};

const TIME_FOR_A_RACE: Duration = Duration::from_millis(200);
const RECORDS: [usize; 3] = [100, 100_000, 1_000_000];

type Family = fn(&mut Survey, usize) -> Result;

const FAMILIES: [(&str, &str, [usize; 3], Family); 10] = [
    ("sink", "records", RECORDS, streams::sinks),
    ("container", "records", RECORDS, streams::containers),
    ("inspect", "records", [10, 10_000, 100_000], streams::inspection),
    ("random", "records", RECORDS, streams::random),
    ("upload", "records", RECORDS, transfers::uploads),
    ("cpu", "numbers", RECORDS, transfers::cpu),
    ("wgsl", "fields", [10, 100, 1000], shaders::generation),
    ("pipeline", "statements", [1, 10, 100], shaders::pipelines),
    ("harness", "records", [10, 1000, 10_000], shaders::harness),
    ("tree", "triangles", [200, 20_000, 200_000], trees::run),
];

/// Times what the scoreboard leaves out, beside a peer or a physical limit.
#[derive(Parser)]
struct Arguments {
    /// Run only these families: sink, container, inspect, random, upload, cpu, wgsl, pipeline,
    /// harness or tree
    families: Vec<String>,
}

/// One family's measurements, in the order they were taken.
struct Survey(Vec<Measured>);

struct Measured {
    work: &'static str,
    peer: &'static str,
    race: Race,
    /// Ours and the peer's.
    heap: [usize; 2],
}

impl Survey {
    /// Returns what each side gave, to be checked.
    fn race<A, B>(
        &mut self,
        (work, mut ours): (&'static str, impl FnMut() -> Result<A>),
        (peer, mut theirs): (&'static str, impl FnMut() -> Result<B>),
    ) -> Result<(A, B)> {
        let race = Race::run(
            &mut || ours().map(|made| drop(black_box(made))),
            &mut || theirs().map(|made| drop(black_box(made))),
            TIME_FOR_A_RACE,
        )?;
        let ((ours, our_heap), (theirs, their_heap)) = (heap::peak(ours), heap::peak(theirs));
        self.0.push(Measured { work, peer, race, heap: [our_heap, their_heap] });
        Ok((ours?, theirs?))
    }
}

fn print_row(input: &str, sizes @ [_, usual, large]: [&Measured; 3]) {
    let Measured { work, peer, race, heap } = usual;
    let ratios = sizes.map(|size| human::number(1.0 / size.race.speedup)).join(" / ");
    let (time, [ours, theirs]) = (human::time(race.ours_ns), heap.map(human::bytes));
    let growth =
        [large.race.ours_ns / race.ours_ns, large.heap[0].max(1) as f64 / heap[0].max(1) as f64];
    let growth = growth.map(human::number).join(", ");
    println!("| {work} | {input} | {time} | {peer} | {ratios} | {ours} ({theirs}) | {growth} |");
}

fn main() -> Result {
    let Arguments { families } = Arguments::parse();
    if let Some(name) = families.iter().find(|name| FAMILIES.iter().all(|known| known.0 != *name)) {
        return Err(format!("no family is named {name}; see --help").into());
    }
    println!(
        "| work | usual input | time | peer or limit | our time over its: small / usual / ten times \
         | peak heap (its) | growth of time, heap |\n|---|---|--:|---|--:|--:|--:|"
    );
    for (name, unit, sizes, family) in FAMILIES {
        if families.is_empty() || families.iter().any(|wanted| wanted == name) {
            let mut survey = Survey(Vec::new());
            sizes.iter().try_for_each(|&size| family(&mut survey, size))?;
            let (rows, input) = (survey.0.len() / 3, format!("{} {unit}", sizes[1]));
            for row in 0..rows {
                print_row(&input, [0, 1, 2].map(|size| &survey.0[size * rows + row]));
            }
        }
    }
    Ok(())
}
