//! Random programs on several threads that share a client, each checked against plain vectors.

use dunnage::Array;
use dunnage_host::{Buffer, Client, Kernel, Result, Signature};

use crate::clients::every_client;

/// Halves, so that updates and launches share words with their neighbours.
struct Pair {
    buffer: Buffer<Array<u16>>,
    model: Vec<u16>,
}

fn mix(own: u16, index: usize, other: &[u16], salt: u32) -> u16 {
    let other = other.get(index % other.len().max(1)).copied().unwrap_or(1);
    (u32::from(own) * 3 + u32::from(other) + salt) as u16
}

fn mix_kernel() -> Kernel {
    Kernel::new(
        Signature::new("mix").in_out::<[u16]>("own").input::<[u16]>("other").params::<u32>(),
    )
    .wgsl(
        "fn main(i: u32) {
                var theirs = 1u;
                if other_len() > 0u { theirs = other(i % other_len()); }
                own_set(i, (own(i) * 3u + theirs + params()) & 0xFFFFu);
            }",
    )
    .rust(|arguments| {
        let (own, other): (Vec<u16>, Vec<u16>) = (arguments.read("own")?, arguments.read("other")?);
        let salt = arguments.params()?;
        let mixed = own.iter().enumerate().map(|(index, &own)| mix(own, index, &other, salt));
        arguments.write("own", &mixed.collect::<Vec<_>>())
    })
}

fn values(random: &mut fastrand::Rng, most: usize) -> Vec<u16> {
    (0..random.usize(..=most)).map(|_| random.u16(..)).collect()
}

fn upload(client: &Client, random: &mut fastrand::Rng) -> Result<Pair> {
    let model = values(random, 300);
    Ok(Pair { buffer: client.upload(&model)?, model })
}

fn run_program(client: &Client, kernel: &Kernel, shared: &Pair, seed: u64) -> Result<()> {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut live = vec![upload(client, random)?];
    for step in 0..400 {
        let mut pair = live.swap_remove(random.usize(..live.len()));
        let Pair { buffer, model } = &mut pair;
        match random.u8(..12) {
            0 => live.push(upload(client, random)?),
            1 => {
                let model = vec![0; random.usize(..300)];
                live.push(Pair { buffer: client.reserve::<u16>(model.len())?, model });
            }
            2 | 3 if !live.is_empty() => continue,
            4 => {
                *model = values(random, 300);
                client.write(buffer, model)?;
            }
            5 => {
                let start = random.usize(..=model.len());
                let fresh = values(random, model.len() - start);
                client.update(buffer, |update| update.set_range("", start, &fresh))?;
                model[start..start + fresh.len()].copy_from_slice(&fresh);
            }
            6 => {
                let fresh = values(random, 40);
                client.extend(buffer, "", &fresh)?;
                model.extend(fresh);
            }
            7 => assert_eq!(client.read::<Vec<u16>>(buffer)?, *model, "seed {seed}, step {step}"),
            8 => assert_eq!(
                client.view(buffer)?.get()?.as_slice()?,
                *model,
                "seed {seed}, step {step}"
            ),
            9 => assert_eq!(
                pollster::block_on(client.read_async::<Vec<u16>>(&shared.buffer))?,
                shared.model
            ),
            _ => {
                let (other, salt) =
                    (live.get(random.usize(..=live.len())).unwrap_or(shared), random.u32(..3));
                client
                    .launch(kernel)
                    .bind("own", buffer)?
                    .bind("other", &other.buffer)?
                    .params(&salt)?
                    .run()?;
                (0..model.len())
                    .for_each(|index| model[index] = mix(model[index], index, &other.model, salt));
            }
        }
        live.push(pair);
    }
    for Pair { buffer, model } in &live {
        assert_eq!(client.read::<Vec<u16>>(buffer)?, *model, "seed {seed}, at the end");
    }
    Ok(())
}

#[test]
fn random_programs_on_four_threads_agree_with_a_plain_model() {
    let kernel = &mix_kernel();
    for client in &every_client() {
        let shared = upload(client, &mut fastrand::Rng::with_seed(99)).unwrap();
        std::thread::scope(|scope| {
            for seed in 0..4 {
                let shared = &shared;
                scope.spawn(move || run_program(client, kernel, shared, seed).unwrap());
            }
        });
        drop(shared);
        assert_eq!(client.memory_stats().used_bytes, 0, "{client:?}");
    }
}
