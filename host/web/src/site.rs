//! The page's three files.

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use tiny_http::{Header, Response};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// Why the page could not be built or served.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The page, built and held in memory.
pub struct Site {
    script: String,
    wasm: Vec<u8>,
}

impl Site {
    /// Compiles this crate for the browser.
    ///
    /// # Errors
    /// If it does not compile, as when the target is not installed.
    pub fn build() -> Result<Self, Error> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let status = Command::new(env!("CARGO"))
            .args([
                "rustc",
                "--locked",
                "--package",
                "dunnage-web",
                "--lib",
                "--crate-type",
                "cdylib",
            ])
            .args(["--target", TARGET, "--target-dir", "target", "--profile", "web"])
            .current_dir(&root)
            .status()?;
        if !status.success() {
            return Err(
                format!("the page did not compile; it needs `rustup target add {TARGET}`").into()
            );
        }
        let compiled = root.join("target").join(TARGET).join("web/dunnage_web.wasm");
        let mut output = Bindgen::new()
            .input_path(compiled)
            .web(true)?
            .omit_default_module_path(false)
            .generate_output()?;
        Ok(Self { script: output.js().into(), wasm: output.wasm_mut().emit_wasm() })
    }

    /// The answer to a request for `url`.
    pub fn respond(&self, url: &str) -> Response<Cursor<Vec<u8>>> {
        let (kind, contents) = match url.split('?').next() {
            Some("/") => ("text/html", include_bytes!("index.html").as_slice()),
            Some("/dunnage_web.js") => ("text/javascript", self.script.as_bytes()),
            Some("/dunnage_web_bg.wasm") => ("application/wasm", self.wasm.as_slice()),
            _ => return Response::from_data([]).with_status_code(404),
        };
        Response::from_data(contents)
            .with_header(Header::from_bytes("Content-Type", kind).expect("it is ASCII"))
    }
}
