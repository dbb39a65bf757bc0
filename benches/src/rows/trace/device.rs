//! Runs a traversal, ours or a peer's, on a device.

use std::time::Instant;

use dunnage::DeviceData;
use dunnage::rules::Storage;
use dunnage_host::{Access, Client, Kernel, RawBuffer, Signature, Slot};
use dunnage_kernels::bvh::reference::Answer;
use dunnage_kernels::bvh::{Bvh, Hit, Ray};
use glam::Vec2;

use super::peers::Peer;
use crate::Result;

#[derive(DeviceData)]
struct Found {
    t: f32,
    triangle: u32,
    uv: Vec2,
}

/// A kernel and the tree that it walks.
pub struct Traversal {
    kernel: Kernel,
    tree: Vec<(&'static str, RawBuffer)>,
}

impl Traversal {
    pub fn ours(gpu: &Client, bvh: &Bvh) -> Result<Self> {
        Ok(Self::new(
            include_str!("ours.wgsl").to_owned() + &bvh.wgsl("bvh"),
            vec![("bvh", gpu.upload(bvh)?.into_raw())],
        ))
    }

    pub fn peer(gpu: &Client, peer: Peer) -> Result<Self> {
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
pub struct Run<'a> {
    gpu: &'a Client,
    rays: RawBuffer,
    hits: RawBuffer,
}

impl<'a> Run<'a> {
    pub fn new(gpu: &'a Client, rays: &[Ray]) -> Result<Self> {
        let hits = gpu.reserve_as::<Storage, Found>(rays.len())?.into_raw();
        Ok(Self { gpu, rays: gpu.upload_as::<Storage, _>(rays)?.into_raw(), hits })
    }

    pub fn trace(&mut self, traversal: &Traversal) -> Result {
        let mut launch = self.gpu.launch(&traversal.kernel);
        for (name, buffer) in &traversal.tree {
            launch.bind(name, buffer)?;
        }
        launch.bind("rays", &self.rays)?.bind("hits", &mut self.hits)?.run()?;
        Ok(self.gpu.sync()?)
    }

    pub fn fastest<'t>(&mut self, forms: &'t [Traversal]) -> Result<&'t Traversal> {
        let mut times = Vec::new();
        for form in forms.iter().cycle().take(3 * forms.len()).filter(|_| forms.len() > 1) {
            let start = Instant::now();
            self.trace(form)?;
            times.push((start.elapsed(), form));
        }
        Ok(times.into_iter().min_by_key(|(time, _)| *time).map_or(&forms[0], |(_, form)| form))
    }

    pub fn answers(&self) -> Result<Vec<Answer>> {
        let hits = dunnage::from_bytes::<Storage, Vec<Found>>(&self.gpu.read_bytes(&self.hits)?)?;
        Ok(hits
            .iter()
            .map(|hit| (hit.triangle != Hit::MISS).then_some((hit.t.into(), hit.triangle)))
            .collect())
    }
}
