//! Serves a page on the loopback address, opens it in Chromium, and waits for what it posts back.

use std::io::Cursor;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

const PATIENCE: Duration = Duration::from_secs(600);

struct Browser(Child);

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn open(url: &str, profile: &std::path::Path) -> Browser {
    let program = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".into());
    let mut command = Command::new(&program);
    command.args([
        "--headless",
        "--enable-unsafe-webgpu",
        "--use-webgpu-adapter=swiftshader",
        "--no-first-run",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]);
    command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    // Chromium refuses to run as root inside its sandbox. The profile folder is ours, so its owner is us.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    command
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(url)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let remedy = "scripts/test installs it, or set CHROMIUM to its path";
    Browser(
        command.spawn().unwrap_or_else(|error| panic!("cannot start {program}: {error}; {remedy}")),
    )
}

/// Opens `page`, and returns the JSON that it posts to `/results`. `respond` answers its other requests.
pub fn visit(page: &str, respond: impl Fn(&str) -> Response<Cursor<Vec<u8>>>) -> Value {
    let server = Server::http("127.0.0.1:0").unwrap();
    let profile = tempfile::tempdir().unwrap();
    let mut browser = open(&format!("http://{}/test", server.server_addr()), profile.path());
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        assert_eq!(browser.0.try_wait().unwrap(), None, "Chromium stopped before it answered");
        let Some(mut request) = server.recv_timeout(Duration::from_secs(1)).unwrap() else {
            continue;
        };
        let response = match request.url() {
            "/test" => Response::from_data(page)
                .with_header("Content-Type: text/html".parse::<Header>().unwrap()),
            "/results" => return serde_json::from_reader(request.as_reader()).unwrap(),
            url => respond(url),
        };
        _ = request.respond(response);
    }
    panic!("Chromium did not answer in {PATIENCE:?}");
}
