//! The host runtime, on every back end and upload path.

mod clients;
mod faults;
mod launches;
mod shaders;
mod transfers;
