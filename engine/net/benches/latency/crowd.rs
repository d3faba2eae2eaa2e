//! One consumer of 64 busy pads at 1 kHz: from 16 peers, and for comparison from one.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use padlink_link::ports::{DeviceHub, DeviceKey};
use padlink_link::wire::input::InputState;
use padlink_link::{Event, Node, Observer};
use serde::{Deserialize, Serialize};

use crate::host::{Computer, Threads, sleep_until, wait_for};
use crate::support::{busy_dualsense, plug};

const PADS: usize = 64;
const PEERS: usize = 16;
/// The two crowds take turns.
const TURNS: u16 = 10;
const TURN_MS: u16 = 500;
/// After a turn, for the last frames and the repeats of the last release.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Serialize, Deserialize)]
pub struct Costs {
    pub many_peers: Cost,
    pub one_peer: Cost,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Cost {
    pub sent: u32,
    pub shown: u32,
    pub played: Duration,
    /// Of all the consumer's threads.
    pub cpu_time: Duration,
}

impl Cost {
    pub fn frame_us(&self) -> f64 {
        self.cpu_time.as_secs_f64() * 1e6 / f64::from(self.shown)
    }
}

pub fn measure() -> Result<Costs> {
    let (mut many, mut one) = (Crowd::gather(PEERS)?, Crowd::gather(1)?);
    for turn in 0..TURNS {
        many.play(turn * TURN_MS)?;
        one.play(turn * TURN_MS)?;
    }
    Ok(Costs { many_peers: many.cost, one_peer: one.cost })
}

struct Crowd {
    pads: Vec<(Node, DeviceKey)>,
    consumer: Threads,
    shown: Arc<AtomicU32>,
    cost: Cost,
}

impl Crowd {
    fn gather(peers: usize) -> Result<Self> {
        let computer = || Computer::new(Ipv4Addr::LOCALHOST.into());
        let mut consumer = computer()?;
        let mut owners = (0..peers).map(|_| computer()).collect::<Result<Vec<_>>>()?;
        owners.iter_mut().for_each(|owner| owner.parts.pair_with(&mut consumer.parts));
        let (address, shown) = (consumer.parts.address, Arc::<AtomicU32>::default());
        consumer.parts.observer = Box::new(Tally { steps: [0; PADS], shown: shown.clone() });
        let others = Threads::of("self")?;
        let node = consumer.start()?;
        let consumer = Threads::of("self")?.without(&others);

        let owners = owners.into_iter().map(Computer::start).collect::<Result<Vec<_>>>()?;
        let pads = (0..PADS).zip(owners.iter().cycle());
        let pads = pads.map(|(id, owner)| Ok((owner.clone(), plug(owner, id)?)));
        let pads = pads.collect::<Result<_>>()?;
        owners.iter().for_each(|owner| owner.connect(address.into()));
        wait_for("every pad", || node.status().remote.len() == PADS)?;
        thread::sleep(PAUSE);
        Ok(Self { pads, consumer, shown, cost: Cost::default() })
    }

    fn play(&mut self, first_step: u16) -> Result<()> {
        let (cpu_before, began) = (self.consumer.cpu_time()?, Instant::now());
        for step in 1..=TURN_MS {
            self.report(&busy_dualsense(first_step + step));
            self.cost.sent += u32::try_from(self.pads.len())?;
            sleep_until(began + Duration::from_millis(step.into()));
        }
        self.cost.played += began.elapsed();
        self.cost.cpu_time += self.consumer.cpu_time()? - cpu_before;
        self.report(&InputState::default());
        thread::sleep(PAUSE);
        self.cost.shown = self.shown.load(Relaxed);
        Ok(())
    }

    fn report(&self, state: &InputState) {
        self.pads.iter().for_each(|(owner, pad)| owner.input(*pad, state));
    }
}

/// Counts the frames that were shown, and not the states that stand in for lost ones.
struct Tally {
    steps: [u16; PADS],
    shown: Arc<AtomicU32>,
}

impl Observer for Tally {
    fn event(&mut self, event: Event<'_>) {
        if let Event::Input { device, input, .. } = event
            && let Ok(pad) = device.id.parse::<usize>()
            && input.gyro.is_some()
            && std::mem::replace(&mut self.steps[pad], input.axes[0]) != input.axes[0]
        {
            self.shown.fetch_add(1, Relaxed);
        }
    }
}
