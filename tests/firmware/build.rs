//! Only the image is laid out for a board. The other programs are linked to be measured, and never run.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bin=image=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
