//! Refuses an SDL that was built without libudev's header.
//!
//! SDL builds happily without it, but has no hidraw back end then, so a DualSense loses its lights
//! and trigger effects. In this repository `cmake-guard` stops that build before it starts. This
//! looks at the result, so it also covers other builds, and an SDL that cargo cached earlier.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The variable is absent when SDL is not built from source, as on docs.rs.
    let Some(sdl) = env::var_os("DEP_SDL3_OUT_DIR") else { return };
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") && !has_udev(sdl.as_ref()) {
        println!(
            "cargo::error=SDL was built without libudev, and would not fully support a DualSense. \
             Install libudev-dev (Fedora: systemd-devel, Arch: systemd-libs), then run \
             `cargo clean -p sdl3-sys`, adding --release for a release build, and build again."
        );
    }
}

fn has_udev(sdl: &Path) -> bool {
    let cache = fs::read_to_string(sdl.join("build/CMakeCache.txt"));
    let cache = cache.expect("sdl3-sys leaves its CMake cache in its output directory");
    cache.lines().any(|line| line == "HAVE_LIBUDEV_HEADER:INTERNAL=1")
}
