//! Helpers for the machine that runs the benchmark: /proc, threads, and starting nodes.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::net::IpAddr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use padlink_link::Node;
use padlink_net::run_node;
use tokio::runtime::{Builder, Runtime};

use crate::support::Parts;

const TIMEOUT: Duration = Duration::from_secs(20);

/// The processor and the kernel, in words.
pub fn describe() -> Result<String> {
    let cores = thread::available_parallelism()?;
    let processor =
        proc_field("cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.into());
    let kernel = read_proc("sys/kernel/osrelease")?;
    let version = kernel.split('-').next().unwrap_or_default().trim();
    Ok(format!("{cores} cores of {processor}, Linux {version}"))
}

pub fn read_proc(file: &str) -> Result<String> {
    fs::read_to_string(format!("/proc/{file}")).with_context(|| format!("cannot read /proc/{file}"))
}

/// What follows `name` and a colon on a line of a file in /proc.
pub fn proc_field(file: &str, name: &str) -> Result<String> {
    let text = read_proc(file)?;
    let value = text.lines().find_map(|it| it.strip_prefix(name)?.trim_start().strip_prefix(':'));
    Ok(value.with_context(|| format!("/proc/{file} has no {name}"))?.trim().into())
}

/// Runs iproute2's `ip`. The arguments are split at spaces.
pub fn ip(arguments: &str) -> Result<()> {
    let status = Command::new("ip").args(arguments.split(' ')).status();
    ensure!(status.context("cannot run `ip`")?.success(), "`ip {arguments}` failed");
    Ok(())
}

/// Runs a thread ahead of ordinary ones, if this user may. What it starts is ordinary.
pub fn make_real_time(thread: impl Display, level: u8) {
    let mut command = Command::new("chrt");
    command.args(["--reset-on-fork", "--pid"]).args([level.to_string(), thread.to_string()]);
    if !command.output().is_ok_and(|output| output.status.success()) {
        eprintln!("Without real-time priority, the figures include the benchmark's own waits.");
    }
}

/// The same for a thread that measures, or stands for hardware. It is ahead of padlink's too.
pub fn make_this_thread_real_time() {
    make_real_time(rustix::thread::gettid().as_raw_pid(), 10);
}

pub fn sleep_until(due: Instant) {
    thread::sleep(due.saturating_duration_since(Instant::now()));
}

pub fn wait_for(what: &str, mut done: impl FnMut() -> bool) -> Result<()> {
    let began = Instant::now();
    while !done() {
        ensure!(began.elapsed() < TIMEOUT, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}

/// Starts a thread that lasts as long as the process. Its failure would spoil the figures, so
/// that ends the process.
pub fn spawn_background(work: impl FnOnce() -> Result<()> + Send + 'static) {
    thread::spawn(|| {
        if let Err(error) = work() {
            eprintln!("Error: {error:#}");
            std::process::exit(1);
        }
    });
}

/// Some threads, by their directories in /proc.
pub struct Threads(BTreeSet<PathBuf>);

impl Threads {
    pub fn of(process: impl Display) -> Result<Self> {
        let entries = fs::read_dir(format!("/proc/{process}/task"))?;
        Ok(Self(entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?))
    }

    pub fn without(self, others: &Self) -> Self {
        Self(&self.0 - &others.0)
    }

    /// Their total processor time so far, user and system.
    pub fn cpu_time(&self) -> Result<Duration> {
        let time = |thread: &PathBuf| {
            let statistics = fs::read_to_string(thread.join("schedstat"))?;
            Ok(Duration::from_nanos(statistics.split(' ').next().unwrap_or_default().parse()?))
        };
        self.0.iter().map(time).sum()
    }
}

/// A node whose ports can still be replaced. It will run on the same threads as in `padlink`.
pub struct UnstartedNode {
    pub parts: Parts,
    runtime: Runtime,
}

impl UnstartedNode {
    pub fn new(ip: IpAddr) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self { parts: Parts::bind(&runtime, ip)?, runtime })
    }

    /// Returns once all of the node's threads exist.
    pub fn start(self) -> Result<Node> {
        let Self { parts, runtime } = self;
        let inbox = parts.sockets.inbox.clone();
        let node = parts.assemble();
        let running = node.clone();
        let (started, has_started) = channel();
        spawn_background(move || {
            // `run_node` spawns its threads when it is first polled, which `biased` puts first.
            let announce = async { started.send(()) };
            let both = async { tokio::join!(biased; run_node(&running, &inbox), announce) };
            Ok(runtime.block_on(both).0?)
        });
        has_started.recv()?;
        Ok(node)
    }
}
