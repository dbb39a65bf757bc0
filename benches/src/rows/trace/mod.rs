//! Closest hits for primary and bounced rays, and the size of a scene.

mod peers;
mod workload;

use std::time::Instant;

use dunnage::DeviceData;
use dunnage::rules::{Natural, Storage};
use dunnage_host::{Access, Client, Kernel, RawBuffer, Signature, Slot};
use dunnage_kernels::bvh::reference::{self, Answer, Corners, Verdict};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Geometry, Hit, Ray, Tracer};
use glam::Vec2;

use crate::{Bench, Result, Row, check};
use peers::{Peer, Peers};
use workload::Workload;

pub fn run(bench: &mut dyn Bench) -> Result {
    if !bench.wants("trace-") && !bench.wants("scene-bytes") {
        return Ok(());
    }
    for workload in Workload::all() {
        let triangles = workload.corners();
        let peers = Peers::new(&triangles);
        let small =
            Builder { geometry: Geometry::Small, ..Builder::default() }.mesh(workload.mesh())?;
        let row = Row {
            id: "scene-bytes",
            case: workload.name,
            peer: "CwBvh, 48-byte triangles",
            target: Some(2.0),
        };
        bench.ratio(
            row,
            peers.cwbvh()[0].bytes() as f64 / dunnage::encoded_len::<Natural>(&small)? as f64,
        )?;
        if bench.wants("trace-") {
            race(bench, &workload, &triangles, &peers)?;
        }
    }
    Ok(())
}

fn race(
    bench: &mut dyn Bench,
    workload: &Workload,
    triangles: &[Corners],
    peers: &Peers,
) -> Result {
    let gpu = Client::new()?;
    let wide = Builder::default().mesh(workload.mesh())?;
    let compact =
        Builder { format: Format::Compact, ..Builder::default() }.mesh(workload.mesh())?;
    let bytes = dunnage::to_vec::<Natural>(&wide)?;
    let tracer = Tracer::new(dunnage::view::<Natural, Bvh>(&bytes)?)?;
    let (wide, compact) = (Traversal::ours(&gpu, &wide)?, Traversal::ours(&gpu, &compact)?);
    let peer = |peer: Peer| Traversal::peer(&gpu, peer);
    let device_rows = [
        (
            "trace-binary",
            1.2,
            &compact,
            "32-byte nodes, near child first",
            vec![peer(peers.binary())?],
        ),
        ("trace-unordered", 2.2, &wide, "24-byte nodes, unordered", vec![peer(peers.unordered())?]),
        (
            "trace-cwbvh",
            1.25,
            &wide,
            "CwBvh, 48-byte triangles",
            peers.cwbvh().map(peer).into_iter().collect::<Result<_>>()?,
        ),
    ];

    for (kind, rays) in workload.rays(&tracer) {
        let case = &format!("{}, {kind}", workload.name);
        for (id, target, ours, peer, forms) in
            device_rows.iter().filter(|row| bench.wants(row.0)).collect::<Vec<_>>()
        {
            let (mut our_run, mut their_run) = (Run::new(&gpu, &rays)?, Run::new(&gpu, &rays)?);
            let theirs = their_run.fastest(forms)?;
            let row = Row { id, case, peer, target: Some(*target) };
            bench.race(row, &mut || our_run.trace(ours), &mut || their_run.trace(theirs))?;
            compare(&rays, triangles, &our_run.answers()?, &their_run.answers()?)?;
        }
        if bench.wants("trace-cpu") {
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            let in_obvhs = peers.cwbvh_in_rust();
            bench.race(
                Row { id: "trace-cpu", case, peer: "obvhs's CwBvh", target: Some(1.0) },
                &mut || {
                    answer_each(&rays, &mut ours, |ray| {
                        tracer.closest(ray).map(|hit| (hit.t, hit.primitive))
                    })
                },
                &mut || answer_each(&rays, &mut theirs, &in_obvhs),
            )?;
            compare(&rays, triangles, &ours, &theirs)?;
        }
    }
    Ok(())
}

fn answer_each(
    rays: &[Ray],
    answers: &mut Vec<Answer>,
    trace: impl Fn(&Ray) -> Option<(f32, u32)>,
) -> Result {
    answers.clear();
    answers.extend(rays.iter().map(|ray| trace(ray).map(|(t, triangle)| (t.into(), triangle))));
    Ok(())
}

/// The peers are not watertight, so brute force settles each difference, and we must be right.
fn compare(rays: &[Ray], triangles: &[Corners], ours: &[Answer], theirs: &[Answer]) -> Result {
    let differs =
        |&n: &usize| reference::judge(&rays[n], triangles, ours[n], theirs[n]) == Verdict::Mismatch;
    let disputed: Vec<_> = (0..rays.len()).filter(differs).collect();
    let lost_by_peer = ours.iter().zip(theirs).filter(|(ours, theirs)| match (ours, theirs) {
        (Some((ours, _)), Some((theirs, _))) => *theirs > ours * 1.01,
        (ours, _) => ours.is_some(),
    });
    check(disputed.len() + lost_by_peer.count() < rays.len() / 200, "the peer finds other hits")?;
    let is_right = |&n: &usize| {
        reference::judge(&rays[n], triangles, ours[n], reference::closest(&rays[n], triangles))
            != Verdict::Mismatch
    };
    check(disputed.iter().all(is_right), "a hit was lost")
}

#[derive(DeviceData)]
struct Found {
    t: f32,
    triangle: u32,
    uv: Vec2,
}

/// A kernel and the tree that it walks.
struct Traversal {
    kernel: Kernel,
    tree: Vec<(&'static str, RawBuffer)>,
}

impl Traversal {
    fn ours(gpu: &Client, bvh: &Bvh) -> Result<Self> {
        Ok(Self::new(
            include_str!("ours.wgsl").to_owned() + &bvh.wgsl("bvh"),
            vec![("bvh", gpu.upload(bvh)?.into_raw())],
        ))
    }

    fn peer(gpu: &Client, peer: Peer) -> Result<Self> {
        let nodes = gpu.upload_bytes(peer.node_layout, bytemuck::cast_slice(&peer.nodes))?;
        let triangles = gpu.upload_as::<Storage, _>(&peer.triangles)?.into_raw();
        Ok(Self::new(peer.wgsl, vec![("nodes", nodes), ("triangles", triangles)]))
    }

    fn new(wgsl: String, tree: Vec<(&'static str, RawBuffer)>) -> Self {
        let slots = tree
            .iter()
            .map(|(name, buffer)| Slot::of_layout(name, Access::Input, buffer.layout().clone()));
        let signature = slots
            .fold(Signature::new("trace"), Signature::slot)
            .slot(Slot::new::<[Ray], Storage>("rays", Access::Input))
            .slot(Slot::new::<[Found], Storage>("hits", Access::Output));
        Self { kernel: Kernel::new(signature).wgsl(wgsl + include_str!("rays.wgsl")), tree }
    }
}

/// One side's rays and hits.
struct Run<'a> {
    gpu: &'a Client,
    rays: RawBuffer,
    hits: RawBuffer,
}

impl<'a> Run<'a> {
    fn new(gpu: &'a Client, rays: &[Ray]) -> Result<Self> {
        let hits = gpu.reserve_as::<Storage, Found>(rays.len())?.into_raw();
        Ok(Self { gpu, rays: gpu.upload_as::<Storage, _>(rays)?.into_raw(), hits })
    }

    fn trace(&mut self, traversal: &Traversal) -> Result {
        let mut launch = self.gpu.launch(&traversal.kernel);
        for (name, buffer) in &traversal.tree {
            launch.bind(name, buffer)?;
        }
        launch.bind("rays", &self.rays)?.bind("hits", &mut self.hits)?.run()?;
        Ok(self.gpu.sync()?)
    }

    fn fastest<'t>(&mut self, forms: &'t [Traversal]) -> Result<&'t Traversal> {
        let mut times = Vec::new();
        for form in forms.iter().cycle().take(3 * forms.len()).filter(|_| forms.len() > 1) {
            let start = Instant::now();
            self.trace(form)?;
            times.push((start.elapsed(), form));
        }
        Ok(times.into_iter().min_by_key(|(time, _)| *time).map_or(&forms[0], |(_, form)| form))
    }

    fn answers(&self) -> Result<Vec<Answer>> {
        let hits = dunnage::from_bytes::<Storage, Vec<Found>>(&self.gpu.read_bytes(&self.hits)?)?;
        Ok(hits
            .iter()
            .map(|hit| (hit.triangle != Hit::MISS).then_some((hit.t.into(), hit.triangle)))
            .collect())
    }
}
