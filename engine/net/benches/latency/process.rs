//! Other processes: the release `padlink`, and the benchmark's own helpers.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::host::{self, Threads};

/// Whether a process may raise its own priority.
#[derive(Clone, Copy, PartialEq)]
pub enum Privilege {
    Kept,
    Dropped,
}

/// The addresses of the two ends.
#[derive(Clone, Copy)]
pub struct Hosts {
    pub owner: &'static str,
    pub consumer: &'static str,
    /// The network namespace that the consumer is in, if that is not ours.
    pub consumer_namespace: Option<&'static str>,
}

impl Hosts {
    pub const LOOPBACK: Self =
        Self { owner: "127.0.0.1", consumer: "127.0.0.1", consumer_namespace: None };

    /// The start of a command that runs a program where the consumer is.
    pub fn at_consumer(self) -> Command {
        let mut command = Command::new("env");
        if let Some(namespace) = self.consumer_namespace {
            command.args(["ip", "netns", "exec", namespace, "env"]);
        }
        command
    }
}

/// A running process, with pipes to and from it. Dropping it kills it.
pub struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    line: String,
}

pub fn binary() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("no target directory")?.join("padlink"))
}

/// Pairs an owner and a consumer in `directory`. Each one's flags are split at spaces.
pub fn link(directory: &Path, hosts: Hosts, [share, take]: [&str; 2], privilege: Privilege) -> Result<[Process; 2]> {
    let arguments = format!("share --bind {} --home owner {share}", hosts.owner);
    let mut owner = padlink(Command::new("env"), directory, &arguments, privilege)?;
    let port = owner.wait_for("ready")?["port"].clone();
    let arguments = format!("use {}:{port} --bind {} --home consumer {take}", hosts.owner, hosts.consumer);
    let mut nodes = [owner, padlink(hosts.at_consumer(), directory, &arguments, privilege)?];
    for node in &mut nodes {
        node.wait_for("confirm")?;
        node.write(b"y\n")?;
    }
    Ok(nodes)
}

/// `command` ends in `env`.
fn padlink(mut command: Command, directory: &Path, arguments: &str, privilege: Privilege) -> Result<Process> {
    if privilege == Privilege::Dropped {
        command.arg("DBUS_SYSTEM_BUS_ADDRESS=unix:path=/nonexistent");
        command.args(["prlimit", "--rtprio=0", "--nice=0"]);
        command.args(["setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"]);
    }
    command.arg(binary()?).args(arguments.split_whitespace());
    command.args(["--json", "--port", "0"]);
    Process::start(command.current_dir(directory).stderr(Stdio::null()))
}

/// The priority that the consumer in `directory` says that it has.
pub fn granted_priority(directory: &Path) -> Result<String> {
    let mut command = Command::new(binary()?);
    command.args(["status", "--home", "consumer", "--json"]).current_dir(directory);
    let status: Value = serde_json::from_slice(&command.output()?.stdout)?;
    Ok(status["priority_text"].as_str().context("the node gave no priority")?.into())
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
        let output = BufReader::new(child.stdout.take().context("no output")?);
        Ok(Self { child, output, line: String::new() })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("no input")?.write_all(bytes)?)
    }

    pub fn read_line(&mut self) -> Result<&str> {
        self.line.clear();
        self.output.read_line(&mut self.line)?;
        ensure!(!self.line.is_empty(), "a process has ended. ci/bench builds the padlink that it needs");
        Ok(self.line.trim_end())
    }

    /// The next of padlink's events that has this name.
    pub fn wait_for(&mut self, name: &str) -> Result<Value> {
        loop {
            let event: Value = serde_json::from_str(self.read_line()?)?;
            if event["event"] == name {
                return Ok(event);
            }
        }
    }

    pub fn cpu_time(&self) -> Result<Duration> {
        Threads::of(self.id())?.cpu_time()
    }

    pub fn resident_mb(&self) -> Result<f64> {
        let resident = host::proc_field(&format!("{}/status", self.id()), "VmRSS")?;
        Ok(resident.trim_end_matches(" kB").parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
