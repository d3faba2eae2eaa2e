//! A network emulator. It delays and drops IP packets of any protocol, so that TCP's losses are
//! real and its retransmissions are the kernel's.
//!
//! Both ends of a connection are bound to [`NEAR`], and each knows the other as [`FAR`], which is
//! behind a TUN device. What goes in there comes back with its two addresses exchanged.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use tun_rs::{DeviceBuilder, SyncDevice};

use super::Score;
use super::radios::Radios;
use crate::host::{ip, make_this_thread_real_time, spawn_background};

const DEVICE: &str = "wire";
const NEAR: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const FAR: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 2);
const MTU_BYTES: usize = 1500;
/// An IPv4 header's source and destination. No checksum depends on their order.
const ADDRESSES: Range<usize> = 12..20;

const ONE_WAY: Duration = Duration::from_millis(15);
const LOSS: f64 = 0.05;
/// Outages last 25 ms on average, and the gaps between them 100 ms.
const OUTAGE_US: Range<u64> = 5_000..45_000;
const BETWEEN_OUTAGES_US: Range<u64> = 0..200_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Link {
    /// Plain loopback. The TUN device would add its own delay, and hide small differences.
    Clean,
    /// Each packet is lost independently.
    Lossy,
    /// Everything is lost, both ways, for a fifth of the time.
    Bursts,
    /// Nothing is lost, but a radio that dozes gets its packets only at the next beacon.
    Wifi,
}

impl Link {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "Clean loopback",
            Self::Lossy => "5% loss, 30 ms round trip",
            Self::Bursts => "20% loss in bursts, 30 ms round trip",
            Self::Wifi => "Wi-Fi with power saving, after a 10 s pause",
        }
    }

    pub fn one_way(self) -> Duration {
        if matches!(self, Self::Lossy | Self::Bursts) { ONE_WAY } else { Duration::ZERO }
    }
}

/// Where sockets are bound, and how they reach each other.
#[derive(Clone, Copy)]
pub struct Route {
    pub local: IpAddr,
    remote: IpAddr,
}

impl Route {
    /// The address by which to reach the socket that is bound to `bound`.
    pub fn to(self, bound: SocketAddr) -> SocketAddr {
        (self.remote, bound.port()).into()
    }
}

pub struct Emulator {
    pub route: Route,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    losing_since: OnceLock<Instant>,
    packets: AtomicU32,
    dropped: AtomicU32,
    /// How much later than it should the emulator passed on each packet.
    lateness: Mutex<Vec<Duration>>,
}

impl Emulator {
    /// It drops nothing until [`Self::start_losing`], so that every transport can connect.
    pub fn start(link: Link, random: ChaCha8Rng) -> Result<Self> {
        let state = Arc::<State>::default();
        if link == Link::Clean {
            let loopback = Ipv4Addr::LOCALHOST.into();
            return Ok(Self { route: Route { local: loopback, remote: loopback }, state });
        }
        let device = DeviceBuilder::new().name(DEVICE).build_sync();
        let device = Arc::new(device.context("cannot make a TUN device")?);
        ip(&format!("address add {NEAR} peer {FAR} dev {DEVICE}"))?;
        ip(&format!("link set {DEVICE} up"))?;

        let (delay_queue, in_flight) = channel();
        let reader = device.clone();
        let reader_state = state.clone();
        let loss = LossModel { link, random, outage: Duration::ZERO..Duration::ZERO };
        spawn_background(move || read_packets(&reader, loss, &reader_state, &delay_queue));
        let writer_state = state.clone();
        spawn_background(move || write_packets(&device, &in_flight, &writer_state));
        Ok(Self { route: Route { local: NEAR.into(), remote: FAR.into() }, state })
    }

    pub fn start_losing(&self) -> Instant {
        *self.state.losing_since.get_or_init(Instant::now)
    }

    /// The p99 of the emulator's own lateness, which every transport suffers.
    pub fn lateness(&self) -> Option<Duration> {
        Some(Score::of(self.state.lateness.lock().clone(), 0).ok()?.p99)
    }

    /// The fraction of packets that were dropped.
    pub fn dropped(&self) -> f64 {
        let State { dropped, packets, .. } = &*self.state;
        f64::from(dropped.load(Relaxed)) / f64::from(packets.load(Relaxed).max(1))
    }
}

/// Drops each packet from `device`, or queues it with the time at which it is to arrive.
fn read_packets(
    device: &SyncDevice,
    mut loss: LossModel,
    state: &State,
    delay_queue: &Sender<(Instant, Vec<u8>)>,
) -> Result<()> {
    make_this_thread_real_time();
    let mut radios = (loss.link == Link::Wifi).then(|| Radios::new(Instant::now()));
    let mut buffer = [0; MTU_BYTES];
    loop {
        let length = device.recv(&mut buffer)?;
        let now = Instant::now();
        // Skip all but IPv4: the kernel also sends IPv6 router solicitations.
        if buffer[0] >> 4 != 4 {
            continue;
        }
        if let Some(&since) = state.losing_since.get() {
            state.packets.fetch_add(1, Relaxed);
            if loss.drops(now - since) {
                state.dropped.fetch_add(1, Relaxed);
                continue;
            }
        }
        buffer[ADDRESSES].rotate_left(ADDRESSES.len() / 2);
        let due = radios.as_mut().map_or(now + ONE_WAY, |radios| radios.arrival(now, &buffer));
        delay_queue.send((due, buffer[..length].to_vec()))?;
    }
}

/// Gives each packet back to `device` when it is due.
fn write_packets(device: &SyncDevice, packets: &Receiver<(Instant, Vec<u8>)>, state: &State) -> Result<()> {
    make_this_thread_real_time();
    // By the time at which they are due, and then in the order in which they came.
    let mut in_flight = BTreeMap::<(Instant, Instant), Vec<u8>>::new();
    loop {
        let now = Instant::now();
        let wait = in_flight.first_key_value().map_or(Duration::MAX, |((due, _), _)| *due - now);
        match packets.recv_timeout(wait) {
            Ok((due, packet)) => _ = in_flight.insert((due, Instant::now()), packet),
            Err(RecvTimeoutError::Timeout) => {
                let ((due, _), packet) = in_flight.pop_first().context("nothing was due")?;
                state.lateness.lock().push(due.elapsed());
                device.send(&packet)?;
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

struct LossModel {
    link: Link,
    random: ChaCha8Rng,
    /// The current outage, or the next one.
    outage: Range<Duration>,
}

impl LossModel {
    /// Bursts are spans of time and not runs of packets, so sending more does not end them sooner.
    fn drops(&mut self, at: Duration) -> bool {
        if self.link != Link::Bursts {
            return self.link == Link::Lossy && self.random.random_bool(LOSS);
        }
        while at >= self.outage.end {
            let start = self.outage.end
                + Duration::from_micros(self.random.random_range(BETWEEN_OUTAGES_US));
            self.outage = start..start + Duration::from_micros(self.random.random_range(OUTAGE_US));
        }
        self.outage.contains(&at)
    }
}
