//! From `--feed` to `--print` through two real processes, while other processes keep the cores busy.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::fs::{CWD, Mode, mkfifoat};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::delay::Score;
use crate::floor::{self, Ends};
use crate::host;
use crate::process::{self, Privilege, Process};

const BUSY_PROCESSES: [usize; 3] = [0, 4, 8];
const CHANGES: usize = 1500;
/// Random, so that the changes do not fall into step with the scheduler's tick.
const GAP_US: std::ops::Range<u64> = 1500..5500;
const DEVICE: &[u8] = b"{\"device\":{\"id\":\"pad\",\"name\":\"Pad\",\"axes\":6,\"buttons\":22}}\n";
const PRESS_AND_RELEASE: [&[u8]; 2] = [b"{\"input\":{\"buttons\":[0]}}\n", b"{\"input\":{}}\n"];

#[derive(Serialize, Deserialize)]
pub struct Loads {
    /// What padlink said of its priority, with and without the privilege to raise it.
    pub priorities: [String; 2],
    /// The first is the idle computer.
    pub loads: Vec<Load>,
}

#[derive(Serialize, Deserialize)]
pub struct Load {
    pub busy_processes: usize,
    pub padlink: Score,
    pub unprivileged: Score,
    pub bare_udp: Score,
}

/// Two processes that carry lines.
struct Carrier {
    /// Without one, the sender reads its standard input.
    feed: Option<File>,
    sender: Process,
    receiver: Process,
    delays: Vec<Duration>,
}

pub fn measure() -> Result<Loads> {
    let directories = [tempfile::tempdir()?, tempfile::tempdir()?];
    let mut carriers = [
        Carrier::padlink(&directories[0], Privilege::Kept)?,
        Carrier::padlink(&directories[1], Privilege::Dropped)?,
        Carrier::of(None, floor::start(Ends::Pipes)?),
    ];
    // This thread stands for the pad and the game, whose own waits are not what is measured.
    host::make_this_thread_real_time();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let load = |busy_processes| measure_load(&mut carriers, busy_processes, &mut random);
    let loads = BUSY_PROCESSES.into_iter().map(load).collect::<Result<_>>()?;
    let [kept, dropped] = directories.each_ref().map(|it| process::granted_priority(it.path()));
    Ok(Loads { priorities: [kept?, dropped?], loads })
}

fn measure_load(carriers: &mut [Carrier; 3], busy_processes: usize, random: &mut ChaCha8Rng) -> Result<Load> {
    let spin = |_| Process::start(Command::new("sh").args(["-c", "while :; do :; done"]));
    let _busy = (0..busy_processes).map(spin).collect::<Result<Vec<_>>>()?;
    let mut order = [0, 1, 2];
    for line in PRESS_AND_RELEASE.into_iter().cycle().take(CHANGES) {
        order.shuffle(random);
        for index in order {
            thread::sleep(Duration::from_micros(random.random_range(GAP_US)));
            carriers[index].time(line)?;
        }
    }
    let [padlink, unprivileged, bare_udp] =
        carriers.each_mut().map(|it| Score::of(std::mem::take(&mut it.delays), 0));
    Ok(Load { busy_processes, padlink: padlink?, unprivileged: unprivileged?, bare_udp: bare_udp? })
}

impl Carrier {
    fn of(feed: Option<File>, [sender, receiver]: [Process; 2]) -> Self {
        Self { feed, sender, receiver, delays: Vec::with_capacity(CHANGES) }
    }

    fn padlink(directory: &TempDir, privilege: Privilege) -> Result<Self> {
        let path = directory.path().join("feed");
        mkfifoat(CWD, &path, Mode::RWXU)?;
        let mut nodes = process::link(directory.path(), ["--feed feed", "--print"], privilege)?;
        let mut feed = File::create(path)?;
        feed.write_all(DEVICE)?;
        nodes[1].wait_for("placed")?;
        Ok(Self::of(Some(feed), nodes))
    }

    fn time(&mut self, line: &[u8]) -> Result<()> {
        let began = Instant::now();
        match &mut self.feed {
            Some(feed) => feed.write_all(line)?,
            None => self.sender.write(line)?,
        }
        let printed = self.receiver.read_line()?;
        self.delays.push(began.elapsed());
        let is_right = printed.contains("buttons") == (line == PRESS_AND_RELEASE[0]);
        ensure!(is_right && printed.contains("input"), "it printed {printed}");
        Ok(())
    }
}
