//! Runs each part in a process and a network namespace of its own, so that nothing is left over
//! to disturb the next, and no packet can leave the machine.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::to_string;

use crate::race::Link;
use crate::report::{self, Figures};
use crate::{crowd, frame, host, race, rest};

const PARTS: [&str; 6] = ["clean", "lossy", "bursts", "frame", "rest", "crowd"];
/// Tells a child which part it is.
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
    let whole = arguments.is_empty();
    let parts = if whole { PARTS.map(String::from).into() } else { arguments };
    let mut figures = Figures::default();
    for part in &parts {
        match part.as_str() {
            "clean" | "lossy" | "bursts" => figures.races.push(isolated(part)?),
            "frame" => figures.frame = Some(isolated(part)?),
            "rest" => figures.rest = Some(isolated(part)?),
            "crowd" => figures.crowd = Some(isolated(part)?),
            _ => bail!("there is no part `{part}`. Choose from: {}", PARTS.join(", ")),
        }
    }
    println!("{}", report::tables(&figures)?);
    if whole { report::update_docs(&figures) } else { Ok(()) }
}

fn measure(part: &str) -> Result<String> {
    Ok(match part {
        "clean" => to_string(&race::run(Link::Clean)?),
        "lossy" => to_string(&race::run(Link::Lossy)?),
        "bursts" => to_string(&race::run(Link::Bursts)?),
        "frame" => to_string(&frame::measure()?),
        "rest" => to_string(&rest::measure()?),
        "crowd" => to_string(&crowd::measure()?),
        _ => bail!("there is no part `{part}`"),
    }?)
}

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
