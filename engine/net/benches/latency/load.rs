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

use crate::host::{Threads, UnstartedNode, sleep_until, wait_for};
use crate::support::{busy_dualsense, plug};

const PADS: usize = 64;
const PEERS: usize = 16;
/// The two loads alternate, so that a change in the machine's speed affects both alike.
const TURNS: u16 = 10;
const TURN_MS: u16 = 500;
/// The wait after a turn, in which the last frames and their repeats arrive.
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
    /// How long frames were sent for.
    pub played: Duration,
    /// The processor time of all the consumer's threads.
    pub cpu_time: Duration,
}

impl Cost {
    pub fn frame_us(&self) -> f64 {
        self.cpu_time.as_secs_f64() * 1e6 / f64::from(self.shown)
    }
}

pub fn measure() -> Result<Costs> {
    let mut many = Load::start(PEERS)?;
    let mut one = Load::start(1)?;
    for turn in 0..TURNS {
        many.play(turn * TURN_MS)?;
        one.play(turn * TURN_MS)?;
    }
    Ok(Costs { many_peers: many.cost, one_peer: one.cost })
}

/// One consumer, and the pads that are shared with it.
struct Load {
    pads: Vec<(Node, DeviceKey)>,
    consumer_threads: Threads,
    shown: Arc<AtomicU32>,
    cost: Cost,
}

impl Load {
    fn start(peers: usize) -> Result<Self> {
        let new_node = || UnstartedNode::new(Ipv4Addr::LOCALHOST.into());
        let mut consumer = new_node()?;
        let mut owners = (0..peers).map(|_| new_node()).collect::<Result<Vec<_>>>()?;
        for owner in &mut owners {
            owner.parts.pair_with(&mut consumer.parts);
        }
        let address = consumer.parts.address;
        let shown = Arc::<AtomicU32>::default();
        consumer.parts.observer = Box::new(FrameCounter { steps: [0; PADS], shown: shown.clone() });

        let other_threads = Threads::of("self")?;
        let consumer = consumer.start()?;
        let consumer_threads = Threads::of("self")?.without(&other_threads);

        let owners = owners.into_iter().map(UnstartedNode::start).collect::<Result<Vec<_>>>()?;
        let mut pads = Vec::new();
        for (id, owner) in (0..PADS).zip(owners.iter().cycle()) {
            pads.push((owner.clone(), plug(owner, id)?));
        }
        for owner in &owners {
            owner.connect(address.into());
        }
        wait_for("every pad", || consumer.status().remote.len() == PADS)?;
        thread::sleep(PAUSE);
        Ok(Self { pads, consumer_threads, shown, cost: Cost::default() })
    }

    fn play(&mut self, first_step: u16) -> Result<()> {
        let cpu_before = self.consumer_threads.cpu_time()?;
        let began = Instant::now();
        for step in 1..=TURN_MS {
            self.report(&busy_dualsense(first_step + step));
            self.cost.sent += u32::try_from(self.pads.len())?;
            sleep_until(began + Duration::from_millis(step.into()));
        }
        self.cost.played += began.elapsed();
        self.cost.cpu_time += self.consumer_threads.cpu_time()? - cpu_before;
        self.report(&InputState::default());
        thread::sleep(PAUSE);
        self.cost.shown = self.shown.load(Relaxed);
        Ok(())
    }

    fn report(&self, state: &InputState) {
        for (owner, pad) in &self.pads {
            owner.input(*pad, state);
        }
    }
}

/// Counts the frames that reach the game. The extra states that recovery makes up do not count.
struct FrameCounter {
    /// Each pad's latest first axis, which `busy_dualsense` sets to the frame's number.
    steps: [u16; PADS],
    shown: Arc<AtomicU32>,
}

impl Observer for FrameCounter {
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
