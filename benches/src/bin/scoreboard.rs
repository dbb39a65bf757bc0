//! Prints how dunnage compares with its peers on this machine.

use std::process::ExitCode;

use clap::Parser;
use dunnage_benches::{Result, Scoreboard, rows};
use dunnage_host::Client;

/// Compares dunnage with its peers. A speed-up is the peer's time over ours.
#[derive(Parser)]
struct Arguments {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Run only the rows whose ids start with this
    #[arg(default_value = "")]
    id_prefix: String,
}

fn run(Arguments { json, id_prefix }: Arguments) -> Result {
    let adapter =
        Client::new().map_or("none".into(), |gpu| format!("{}, {}", gpu.info(), gpu.info().driver));
    let mut board = Scoreboard::new(std::io::stdout(), &id_prefix, json, &adapter);
    rows::FAMILIES.iter().try_for_each(|family| family(&mut board))?;
    match board.rows() {
        0 => Err(format!("no row's id starts with {id_prefix:?}").into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
