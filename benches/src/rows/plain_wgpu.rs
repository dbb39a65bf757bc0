//! A device for the peers that use wgpu by hand.

use dunnage_host::wgpu::{self, BufferUsages};
use dunnage_host::{Client, Options, UploadPath};

use crate::Result;

pub struct PlainWgpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl PlainWgpu {
    /// A device of its own, on the adapter that a client would choose and with the same settings.
    pub fn new() -> Result<Self> {
        let client = staged_client()?;
        let (device, queue) = client.wgpu()?;
        Ok(Self { device: device.clone(), queue: queue.clone() })
    }

    /// A client on this device, and so on the staged path. Each device has driver threads of its
    /// own, and where the system happens to place them can outweigh a close race.
    pub fn client(&self) -> Result<Client> {
        Ok(Client::from_device(&self.device, &self.queue)?)
    }

    pub fn buffer(&self, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        };
        self.device.create_buffer(&descriptor)
    }

    pub fn storage(&self, size: usize) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn wait(&self) -> Result {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Reads a buffer back as wgpu's examples do, through a new staging buffer.
    pub fn read<T>(&self, buffer: &wgpu::Buffer, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let staging =
            self.buffer(buffer.size() as usize, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        Ok(decode(&staging.get_mapped_range(..)?))
    }
}

/// A client on the path that a discrete GPU gets.
pub fn staged_client() -> Result<Client> {
    Ok(Client::with_options(&Options {
        upload_path: Some(UploadPath::Staged),
        ..Options::default()
    })?)
}
