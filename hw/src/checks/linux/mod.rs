//! The checks for Linux.

mod controllers;
mod modules;
mod rules;
mod wifi;

use std::fs;
use std::path::{Path, PathBuf};

pub use rules::SYSTEM_FILES;

use super::Check;

pub(super) fn checks() -> Vec<Check> {
    let mut checks = vec![modules::UINPUT.check(), modules::UHID.check()];
    checks.extend([controllers::evdev(), controllers::hidraw(), rules::check(), wifi::check()]);
    checks.extend(controllers::unsupported());
    checks
}

/// The entries of a directory, in order. There are none if it cannot be read.
fn children(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = crate::sysfs::children(directory.as_ref()).collect();
    paths.sort();
    paths
}

fn attribute(directory: &Path, name: &str) -> String {
    fs::read_to_string(directory.join(name)).unwrap_or_default().trim().to_owned()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
