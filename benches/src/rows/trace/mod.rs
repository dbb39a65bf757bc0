//! Closest hits for primary and bounced rays, and the size of a scene.

mod device;
mod peers;
mod workload;

use dunnage::rules::Natural;
use dunnage_host::Client;
use dunnage_kernels::bvh::reference::{self, Answer, Corners, Verdict};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Geometry, Ray, Tracer};

use super::words::{wants, with_each_width};
use crate::{Bench, Result, Row, check};
use device::{Run, Traversal};
use peers::{Peer, Peers};
use workload::Workload;

pub fn run(bench: &mut dyn Bench) -> Result {
    if !wants(bench, "trace-") && !bench.wants("scene-bytes") {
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
        if wants(bench, "trace-") {
            race(bench, &workload, &triangles, &peers)?;
        }
    }
    Ok(())
}

/// One scene, and its rays by the name of their case.
struct Course<'a> {
    triangles: &'a [Corners],
    peers: &'a Peers,
    rays: [(String, Vec<Ray>); 2],
}

fn race(
    bench: &mut dyn Bench,
    workload: &Workload,
    triangles: &[Corners],
    peers: &Peers,
) -> Result {
    let wide = &Builder::default().mesh(workload.mesh())?;
    let compact =
        &Builder { format: Format::Compact, ..Builder::default() }.mesh(workload.mesh())?;
    let bytes = dunnage::to_vec::<Natural>(wide)?;
    let tracer = Tracer::new(dunnage::view::<Natural, Bvh>(&bytes)?)?;
    let rays =
        workload.rays(&tracer).map(|(kind, rays)| (format!("{}, {kind}", workload.name), rays));
    let course = Course { triangles, peers, rays };

    let row = |id, peer, target| Row { id, case: "", peer, target: Some(target) };
    let binary = row("trace-binary", "32-byte nodes, near child first", 1.2);
    with_each_width(bench, binary, |bench, gpu, row| {
        course.on_device(bench, gpu, row, compact, [peers.binary()])
    })?;
    let unordered = row("trace-unordered", "24-byte nodes, unordered", 2.2);
    with_each_width(bench, unordered, |bench, gpu, row| {
        course.on_device(bench, gpu, row, wide, [peers.unordered()])
    })?;
    let cwbvh = row("trace-cwbvh", "CwBvh, 48-byte triangles", 1.25);
    with_each_width(bench, cwbvh, |bench, gpu, row| {
        course.on_device(bench, gpu, row, wide, peers.cwbvh())
    })?;
    course.in_rust(bench, &tracer)
}

impl Course<'_> {
    /// Races `ours` against the fastest of the peer's `forms`.
    fn on_device(
        &self,
        bench: &mut dyn Bench,
        gpu: &Client,
        row: Row<'_>,
        ours: &Bvh,
        forms: impl IntoIterator<Item = Peer>,
    ) -> Result {
        let ours = &Traversal::ours(gpu, ours)?;
        let forms = forms.into_iter().map(|form| Traversal::peer(gpu, form));
        let forms = forms.collect::<Result<Vec<_>>>()?;
        for (case, rays) in &self.rays {
            let (mut our_run, mut their_run) = (Run::new(gpu, rays)?, Run::new(gpu, rays)?);
            let theirs = their_run.fastest(&forms)?;
            bench.race(Row { case, ..row }, &mut || our_run.trace(ours), &mut || {
                their_run.trace(theirs)
            })?;
            compare(rays, self.triangles, &our_run.answers()?, &their_run.answers()?)?;
        }
        Ok(())
    }

    fn in_rust(&self, bench: &mut dyn Bench, tracer: &Tracer<'_>) -> Result {
        if !bench.wants("trace-cpu") {
            return Ok(());
        }
        let in_obvhs = self.peers.cwbvh_in_rust();
        let in_place = |ray: &Ray| tracer.closest(ray).map(|hit| (hit.t, hit.primitive));
        for (case, rays) in &self.rays {
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            bench.race(
                Row { id: "trace-cpu", case, peer: "obvhs's CwBvh", target: Some(1.0) },
                &mut || answer_each(rays, &mut ours, in_place),
                &mut || answer_each(rays, &mut theirs, &in_obvhs),
            )?;
            compare(rays, self.triangles, &ours, &theirs)?;
        }
        Ok(())
    }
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
