//! Runs each part in a process and a network namespace of its own, so that nothing is left over
//! to disturb the next, and no packet can leave the machine.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::to_string;

use crate::delay::Link;
use crate::report::{self, Figures};
use crate::{busy, delay, floor, frame, host, idle, kernel, load, radio};

const PARTS: [&str; 11] = ["clean", "lossy", "bursts", "wifi", "busy", "kernel", "usb", "radio", "frame", "idle", "load"];
/// The flag by which this program, run again in a new namespace, is told which part to measure.
const INSIDE: &str = "--inside";

pub fn run() -> Result<()> {
    // Cargo adds `--bench`.
    let arguments: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    if let [flag, part] = &arguments[..]
        && flag == INSIDE
    {
        host::ip("link set lo up")?;
        println!("{}", measure(part)?);
        return Ok(());
    }
    if let [flag, rest @ ..] = &arguments[..]
        && flag == floor::FLAG
    {
        return floor::run(rest);
    }
    let all_parts = arguments.is_empty();
    let parts = if all_parts { PARTS.map(String::from).into() } else { arguments };
    let mut figures = Figures::default();
    for part in &parts {
        match part.as_str() {
            "clean" | "lossy" | "bursts" | "wifi" => figures.delays.push(isolated(part)?),
            "busy" => figures.busy = Some(isolated(part)?),
            "kernel" => figures.kernel = Some(isolated(part)?),
            "usb" => figures.usb = Some(isolated(part)?),
            "radio" => figures.radio = Some(isolated(part)?),
            "frame" => figures.frame = Some(isolated(part)?),
            "idle" => figures.idle = Some(isolated(part)?),
            "load" => figures.load = Some(isolated(part)?),
            _ => bail!("there is no part `{part}`. Choose from: {}", PARTS.join(", ")),
        }
    }
    println!("{}", report::tables(&figures)?);
    if all_parts { report::update_docs(&figures) } else { Ok(()) }
}

/// Measures one part in this process, and returns its figures as JSON.
fn measure(part: &str) -> Result<String> {
    Ok(match part {
        "clean" => to_string(&delay::run(Link::Clean)?),
        "lossy" => to_string(&delay::run(Link::Lossy)?),
        "bursts" => to_string(&delay::run(Link::Bursts)?),
        "wifi" => to_string(&delay::run(Link::Wifi)?),
        "busy" => to_string(&busy::measure()?),
        "kernel" => to_string(&kernel::measure()?),
        "usb" => to_string(&kernel::measure_usb()?),
        "radio" => to_string(&radio::measure()?),
        "frame" => to_string(&frame::measure()?),
        "idle" => to_string(&idle::measure()?),
        "load" => to_string(&load::measure()?),
        _ => bail!("there is no part `{part}`"),
    }?)
}

/// The start of a command that runs a part with no network but its own.
fn isolation(part: &str) -> Command {
    if matches!(part, "kernel" | "usb" | "radio") {
        return Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ci/guest-run"));
    }
    let mut command = Command::new("unshare");
    command.arg("--net");
    // In a user namespace, even root may not raise a thread's priority.
    if !rustix::process::geteuid().is_root() {
        command.arg("--map-root-user");
    }
    if part == "busy" {
        command.args(["taskset", "--cpu-list", "0,1"]);
    }
    command
}

/// Measures one part in a child process.
fn isolated<T: DeserializeOwned>(part: &str) -> Result<T> {
    eprintln!("Measuring: {part}");
    let mut command = isolation(part);
    command.arg(env::current_exe()?).args([INSIDE, part]).stderr(Stdio::inherit());
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "`{part}` failed. The benchmark needs iproute2, /dev/net/tun, and root or user namespaces"
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}
