//! A folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A unit square at z = 0, as two triangles.
pub const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n";

pub const MISS: u32 = u32::MAX;

/// `t`, the triangle, `u` and `v`.
pub type Hit = (f32, u32, f32, f32);

pub struct Sandbox(TempDir);

impl Sandbox {
    /// With `square.obj`, and three rays in `rays.bin`: one onto each triangle and one past both.
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("square.obj", SQUARE);
        let down = |[x, y]: [f32; 2]| [x, y, 4.0, 0.0, 0.0, 0.0, -2.0, f32::INFINITY];
        sandbox.write(
            "rays.bin",
            floats([[0.75, 0.25], [0.25, 0.75], [1.5, 0.5]].map(down).as_flattened()),
        );
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Words are split at spaces, and `+` stands for a space within one.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dunnage"));
        command.current_dir(self.0.path()).args(line.split(' ').map(|word| word.replace('+', " ")));
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    pub fn json(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(output.status.success(), "{line}: {}", stderr(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The message of a command that must exit with this status.
    pub fn failure(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {}", stderr(&output));
        stderr(&output)
    }

    /// The hits of `rays.bin`, with the check on.
    pub fn hits(&self, arguments: &str) -> Vec<Hit> {
        self.json(&format!("trace {arguments} --check --rays rays.bin --hits hits.bin"));
        let words: Vec<_> =
            self.read("hits.bin").as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let hit = |&[t, triangle, u, v]: &[u32; 4]| {
            (f32::from_bits(t), triangle, f32::from_bits(u), f32::from_bits(v))
        };
        words.as_chunks().0.iter().map(hit).collect()
    }
}

/// What `rays.bin` finds on the square, worked out on paper.
pub const SQUARE_HITS: [Hit; 3] =
    [(2.0, 0, 0.5, 0.25), (2.0, 1, 0.25, 0.5), (f32::INFINITY, MISS, 0.0, 0.0)];

pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}
