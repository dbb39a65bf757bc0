//! What a command prints.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

/// A command's result, for people and for programs.
pub struct Report {
    /// Printed as it is, but for control characters.
    pub text: String,
    /// The object that `--json` prints.
    pub json: Value,
    /// Why the command should exit with status 1, if it should.
    pub failure: Option<String>,
}

impl Report {
    pub fn new(text: String, json: Value) -> Self {
        Self { text, json, failure: None }
    }

    pub fn of_error(error: impl Display) -> Self {
        Self { text: String::new(), json: json!({}), failure: Some(error.to_string()) }
    }

    pub fn print(mut self, as_json: bool) -> ExitCode {
        if let Some(failure) = &self.failure {
            self.json["error"] = failure.as_str().into();
        }
        let output = if as_json { format!("{}\n", self.json) } else { printable(&self.text) };
        let written = io::stdout().write_all(output.as_bytes());
        // A reader that has seen enough, such as `head`, is no failure.
        let unwritten = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let failure = self.failure.or(unwritten.map(|error| format!("standard output: {error}")));
        failure.map_or(ExitCode::SUCCESS, |failure| {
            tell("error", failure);
            ExitCode::FAILURE
        })
    }
}

/// Says on standard error what the user should know but need not act on.
pub fn warn(message: impl Display) {
    tell("warning", message);
}

fn tell(kind: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}

/// Names from files must not be able to steer the terminal.
fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => safe.push(character),
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

/// Labels and their values, aligned.
pub fn table(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    rows.iter().fold(String::new(), |mut text, (label, value)| {
        let _ = writeln!(text, "{label:width$}  {value}");
        text
    })
}

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress(task: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {bar:40} {percent:>3}%  {eta} left");
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}

/// As [`progress`], for work whose end cannot be foreseen.
pub fn busy(task: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(task).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    spinner
}
