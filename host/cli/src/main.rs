//! The `dunnage` command. Each subcommand is a module with its `Arguments` and a `run` that
//! returns a [`Report`].

mod bake;
mod devices;
mod failure;
mod files;
mod inspect;
mod model;
mod report;
mod scene;
mod selftest;
mod trace;
mod tune;
mod wgsl;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::{Context, Result};
use report::Report;

/// One derive lays a Rust value out for shaders to read in place. These commands show it at work.
#[derive(Parser)]
#[command(name = "dunnage", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Trace a mesh, a baked file or the built-in scene, into a picture or a file of hits
    Trace(trace::Arguments),
    /// Build a scene once and store it, for `trace` or your own program to open
    Bake(bake::Arguments),
    /// Find the fastest variant of the matrix product for each size, and remember it
    Tune(tune::Arguments),
    /// List the adapters, their limits and the upload path that each gets
    Devices(devices::Arguments),
    /// Prove that this machine's device reads and writes every kind of type
    Selftest(selftest::Arguments),
    /// Check any container, and show its layout and values
    Inspect(inspect::Arguments),
    /// Print WGSL that reads a container's value in place
    Wgsl(wgsl::Arguments),
}

fn main() -> ExitCode {
    let CommandLine { command, json } = CommandLine::parse();
    let outcome = match command {
        Command::Trace(arguments) => trace::run(&arguments),
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Tune(arguments) => tune::run(&arguments),
        Command::Devices(arguments) => devices::run(&arguments),
        Command::Selftest(arguments) => selftest::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Wgsl(arguments) => wgsl::run(&arguments),
    };
    outcome.unwrap_or_else(Report::of_error).print(json)
}
