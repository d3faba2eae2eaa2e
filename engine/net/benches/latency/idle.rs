//! The cost of a pad at rest, measured on two real `padlink` processes.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::host;
use crate::process::{self, Hosts, Privilege};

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
    pub binary_mb: f64,
}

pub fn measure() -> Result<Cost> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("feed"), FEED)?;
    let [owner, mut consumer] =
        process::link(directory.path(), Hosts::LOOPBACK, ["--feed feed", "--print"], Privilege::Kept)?;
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
        binary_mb: fs::metadata(process::binary()?)?.len() as f64 / 1e6,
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

