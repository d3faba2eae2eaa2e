//! From `--feed` to `--print` through two real processes, while other processes keep the cores busy.

use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::carrier::Carrier;
use crate::delay::Score;
use crate::host;
use crate::process::{self, Hosts, Privilege, Process};

const BUSY_PROCESSES: [usize; 3] = [0, 4, 8];
const CHANGES: usize = 1500;
/// Random, so that the changes do not fall into step with the scheduler's tick.
const GAP_US: std::ops::Range<u64> = 1500..5500;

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

pub fn measure() -> Result<Loads> {
    let directories = [tempfile::tempdir()?, tempfile::tempdir()?];
    let mut carriers = [
        Carrier::padlink(directories[0].path(), Hosts::LOOPBACK, Privilege::Kept)?,
        Carrier::padlink(directories[1].path(), Hosts::LOOPBACK, Privilege::Dropped)?,
        Carrier::bare_udp(Hosts::LOOPBACK)?,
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
    let mut delays = order.map(|_| Vec::with_capacity(CHANGES));
    for _ in 0..CHANGES {
        order.shuffle(random);
        for index in order {
            thread::sleep(Duration::from_micros(random.random_range(GAP_US)));
            delays[index].push(carriers[index].toggle_button()?);
        }
    }
    let [padlink, unprivileged, bare_udp] =
        delays.map(|delays| Score::of(delays, 0));
    Ok(Load { busy_processes, padlink: padlink?, unprivileged: unprivileged?, bare_udp: bare_udp? })
}

