//! Runs each part in a process and a network namespace of its own, so that nothing is left over
//! to disturb the next, and no packet can leave the machine.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::to_string;

use crate::delay::Link;
use crate::report::{self, Figures};
use crate::{delay, frame, host, idle, load};

const PARTS: [&str; 6] = ["clean", "lossy", "bursts", "frame", "idle", "load"];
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
    let all_parts = arguments.is_empty();
    let parts = if all_parts { PARTS.map(String::from).into() } else { arguments };
    let mut figures = Figures::default();
    for part in &parts {
        match part.as_str() {
            "clean" | "lossy" | "bursts" => figures.delays.push(isolated(part)?),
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
        "frame" => to_string(&frame::measure()?),
        "idle" => to_string(&idle::measure()?),
        "load" => to_string(&load::measure()?),
        _ => bail!("there is no part `{part}`"),
    }?)
}

/// Measures one part in a child process, in a new network namespace.
fn isolated<T: DeserializeOwned>(part: &str) -> Result<T> {
    eprintln!("Measuring: {part}");
    let mut command = Command::new("unshare");
    command.args(["--net", "--map-root-user"]).arg(env::current_exe()?).args([INSIDE, part]);
    let output = command.stderr(Stdio::inherit()).output().context("cannot run `unshare`")?;
    ensure!(
        output.status.success(),
        "`{part}` failed. The benchmark needs iproute2, /dev/net/tun, and root or user namespaces"
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}
