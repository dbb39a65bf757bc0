//! `--device`.

use clap::ValueEnum;
use dunnage_host::{Client, Error};

use crate::Result;
use crate::devices::INSTALL;
use crate::report::warn;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Device {
    /// An adapter if there is one, or else the CPU
    #[default]
    Auto,
    /// Any wgpu adapter, software drivers included
    Gpu,
    /// The kernels' Rust forms
    Cpu,
}

impl Device {
    pub fn connect(self) -> Result<Client> {
        if self == Self::Cpu {
            return Ok(Client::cpu());
        }
        match Client::new() {
            Err(Error::NoAdapter(_)) if self == Self::Auto => {
                warn(format_args!(
                    "no GPU adapter was found, so the Rust kernels run on the CPU. {INSTALL}"
                ));
                Ok(Client::cpu())
            }
            Err(Error::NoAdapter(cause)) => {
                Err(format!("no usable GPU adapter: {cause}. {INSTALL}; or use `--device cpu`")
                    .into())
            }
            outcome => Ok(outcome?),
        }
    }
}
