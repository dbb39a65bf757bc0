//! `dunnage trace`, `bake` and `devices`, run as a user runs them.

mod baking;
mod meshes;
mod running;
mod sandbox;
