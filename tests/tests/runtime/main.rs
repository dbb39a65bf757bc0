//! The host runtime, on every back end and upload path.

mod clients;
mod faults;
mod interop;
mod launches;
mod limits;
mod memory;
mod model;
mod plans;
mod shaders;
mod transfers;
mod updates;
mod waiting;
