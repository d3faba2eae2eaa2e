//! The cost of a pad at rest, measured on two real `padlink` processes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::{self, Threads};

/// The wait before measuring, in which the repeats that follow a new link slow down.
const SETTLE_TIME: Duration = Duration::from_secs(4);
/// A multiple of every interval at which a node sends something, so that the rate is exact.
const MEASURE_TIME: Duration = Duration::from_secs(12);
/// The last line keeps the pad plugged in for an hour.
const FEED: &str = r#"{"device":{"id":"pad","name":"Pad","axes":6,"buttons":22,"hats":1}}
{"input":{"axes":{"0":33000},"battery":{"percent":80}}}
{"input":{},"at_us":3600000000}
"#;

/// Processor time and memory are given for whichever process uses more.
#[derive(Serialize, Deserialize)]
pub struct Cost {
    /// Both directions together.
    pub datagrams_per_second: f64,
    /// The fraction of one core.
    pub core_share: f64,
    pub resident_mb: f64,
}

pub fn measure() -> Result<Cost> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("feed"), FEED)?;
    let mut owner = Padlink::start(directory.path(), "share --home owner --feed feed")?;
    let port = owner.wait_for("ready")?["port"].clone();
    let arguments = format!("use 127.0.0.1:{port} --home consumer --print");
    let mut consumer = Padlink::start(directory.path(), &arguments)?;
    owner.approve()?;
    consumer.approve()?;
    consumer.wait_for("input")?;
    thread::sleep(SETTLE_TIME);

    let owner_before = owner.cpu_time()?;
    let consumer_before = consumer.cpu_time()?;
    let sent_before = datagrams_sent()?;
    let began = Instant::now();
    thread::sleep(MEASURE_TIME);
    let owner_time = owner.cpu_time()? - owner_before;
    let consumer_time = consumer.cpu_time()? - consumer_before;
    let sent = datagrams_sent()? - sent_before;
    let elapsed = began.elapsed();
    ensure!(sent > 0, "the link was not up");
    Ok(Cost {
        datagrams_per_second: f64::from(sent) / elapsed.as_secs_f64(),
        core_share: owner_time.max(consumer_time).div_duration_f64(elapsed),
        resident_mb: owner.resident_mb()?.max(consumer.resident_mb()?),
    })
}

/// How many UDP datagrams have been sent in this network namespace, by any process.
fn datagrams_sent() -> Result<u32> {
    let counters = host::read_proc("net/snmp")?;
    let mut rows = counters.lines().filter(|it| it.starts_with("Udp:")).map(|it| it.split(' '));
    let (names, values) = rows.next().zip(rows.next()).context("UDP is not counted")?;
    let sent = names.zip(values).find(|(name, _)| *name == "OutDatagrams");
    Ok(sent.context("sent datagrams are not counted")?.1.parse()?)
}

/// A running `padlink`. Dropping it kills it.
struct Padlink {
    process: Child,
    events: Lines<BufReader<ChildStdout>>,
}

impl Padlink {
    fn start(directory: &Path, arguments: &str) -> Result<Self> {
        let benchmark = env::current_exe()?;
        let binary = benchmark.ancestors().nth(2).context("no target directory")?.join("padlink");
        let mut command = Command::new(&binary);
        command.args(arguments.split(' ')).args(["--json", "--bind", "127.0.0.1", "--port", "0"]);
        command.current_dir(directory).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = (command.stderr(Stdio::null()).spawn())
            .with_context(|| format!("cannot run {}, which ci/bench builds", binary.display()))?;
        let events = BufReader::new(process.stdout.take().context("no output")?).lines();
        Ok(Self { process, events })
    }

    fn wait_for(&mut self, name: &str) -> Result<Value> {
        for line in &mut self.events {
            let event: Value = serde_json::from_str(&line?)?;
            if event["event"] == name {
                return Ok(event);
            }
        }
        bail!("padlink ended before its `{name}` event")
    }

    fn approve(&mut self) -> Result<()> {
        self.wait_for("confirm")?;
        Ok(self.process.stdin.as_mut().context("no input")?.write_all(b"y\n")?)
    }

    fn cpu_time(&self) -> Result<Duration> {
        Threads::of(self.process.id())?.cpu_time()
    }

    fn resident_mb(&self) -> Result<f64> {
        let resident = host::proc_field(&format!("{}/status", self.process.id()), "VmRSS")?;
        Ok(resident.trim_end_matches(" kB").parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Padlink {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
