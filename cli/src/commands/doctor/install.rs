//! `doctor --fix`. Only the system's own tools run as root, and each command is shown first.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use padlink_hw::checks::SYSTEM_FILES;

/// What makes the files take effect now. Each does no harm when it is repeated.
const ACTIVATION: [&str; 4] = [
    "modprobe -a uinput uhid",
    "udevadm control --reload",
    // A separate command, so that a controller unplugged during the scan cannot make it miss
    // uinput.
    "udevadm trigger --settle -s misc",
    "udevadm trigger --settle -s hid -s hidraw -s input -s leds",
];

pub(super) fn run() -> anyhow::Result<()> {
    for (path, text) in SYSTEM_FILES {
        if !fs::read_to_string(path).is_ok_and(|installed| installed == text) {
            write(path, text).with_context(|| {
                format!("cannot install {path}. Run `padlink doctor --fix` as root")
            })?;
        }
    }
    // A container has no udev and no modules. The checks that follow say whether that matters.
    for command in ACTIVATION {
        if let Err(error) = as_root(&Vec::from_iter(command.split(' ')), "") {
            writeln!(io::stderr(), "padlink: {error:#}")?;
        }
    }
    Ok(())
}

fn write(path: &str, text: &str) -> anyhow::Result<()> {
    if let Some(directory) = Path::new(path).parent().filter(|directory| !directory.exists()) {
        as_root(&["mkdir", "-p", &directory.to_string_lossy()], "")?;
    }
    as_root(&["tee", path], text)?;
    as_root(&["chmod", "644", path], "")
}

/// sudo asks for its password on the terminal, so `input` reaches the command.
fn as_root(command: &[&str], input: &str) -> anyhow::Result<()> {
    let sudo: &[&str] = if rustix::process::geteuid().is_root() { &[] } else { &["sudo"] };
    let words = [sudo, command].concat();
    let shown = words.join(" ");
    writeln!(io::stderr(), "+ {shown}")?;

    let mut command = Command::new(words[0]);
    command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.spawn().with_context(|| format!("cannot run {}", words[0]))?;
    let written = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let status = child.wait()?;
    ensure!(status.success(), "`{shown}` failed ({status})");
    Ok(written.unwrap_or(Ok(()))?)
}
