//! What the real binary keeps in its home: the identity, the pairings and the settings.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

#[cfg(target_os = "linux")]
mod faults;
mod files;
mod identity;
mod import;
#[cfg(target_os = "linux")]
mod mounts;
mod settings;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use support::{Node, node_command, padlink};
use tempfile::TempDir;

/// The identity in `PadForge.xml` and in every `identity-*.json` fixture.
const FINGERPRINT: &str = "f97efd8f5f83ee23e7cb357a21bd09f226832e01cc578d188c1993bebd302ef5";
/// What opens `identity-password.json`.
const PASSWORD: &str = "quick";

/// A home, with room beside it for other files.
struct Sandbox {
    home: PathBuf,
    directory: TempDir,
}

impl Sandbox {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self { home: directory.path().canonicalize().unwrap().join("home"), directory }
    }

    /// With the identity fixture of this protection.
    fn with_identity(protection: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("identity.json", fixture(&format!("v1/identity-{protection}.json")));
        sandbox
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(&self.home).unwrap();
        fs::write(self.home.join(name), contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap()
    }

    /// Writes a file outside the home, and returns its path.
    fn write_outside(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.directory.path().join(name);
        fs::write(&path, contents).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = padlink(&self.home);
        command.args(args);
        command
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&success(self.command(args).arg("--json"))).unwrap()
    }

    fn node_command(&self) -> Command {
        node_command(&self.home, &["use", "--print"])
    }

    fn node(&self) -> Node {
        Node::spawn(self.node_command())
    }

    /// A node that dials `other`.
    fn caller(&self, other: &Node) -> Node {
        Node::start(&self.home, &["use", "--print", &other.address()])
    }
}

fn fixture_path(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixture_path(name)).unwrap()
}

/// The records in a home's `pairings.json`, if it has one.
fn peers(home: &Path) -> Vec<Value> {
    let Ok(text) = fs::read_to_string(home.join("pairings.json")) else { return Vec::new() };
    serde_json::from_str::<Value>(&text).unwrap()["peers"].as_array().unwrap().clone()
}

/// What a command that must succeed wrote to standard output.
#[track_caller]
fn success(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Checks that the command fails with a message that has every one of `parts`.
#[track_caller]
fn assert_refused(command: &mut Command, parts: &[&str]) {
    let message = support::failure(command);
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} in {message}");
}

/// `inner`, as the last arguments of `wrapper`.
fn wrapped(mut wrapper: Command, inner: &Command) -> Command {
    wrapper.arg(inner.get_program()).args(inner.get_args()).stdin(std::process::Stdio::null());
    wrapper.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapper
}

/// `text` as Windows editors save it: with CRLF, and a byte order mark in UTF-8 or UTF-16.
fn windows_forms(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}
