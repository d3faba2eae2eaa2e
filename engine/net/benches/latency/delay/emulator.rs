//! A network emulator. It delays and drops IP packets of any protocol, so that TCP's losses are
//! real and its retransmissions are the kernel's.
//!
//! Both ends of a connection are bound to [`NEAR`], and each knows the other as [`FAR`], which is
//! behind a TUN device. What goes in there comes back with its two addresses exchanged.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use tun_rs::{DeviceBuilder, SyncDevice};

use crate::host::{ip, sleep_until, spawn_background};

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
}

impl Link {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "Clean loopback",
            Self::Lossy => "5% loss, 30 ms round trip",
            Self::Bursts => "20% loss in bursts, 30 ms round trip",
        }
    }

    pub fn one_way(self) -> Duration {
        if self == Self::Clean { Duration::ZERO } else { ONE_WAY }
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
        spawn_background(move || {
            for (due, packet) in in_flight {
                sleep_until(due);
                device.send(&packet)?;
            }
            Ok(())
        });
        Ok(Self { route: Route { local: NEAR.into(), remote: FAR.into() }, state })
    }

    pub fn start_losing(&self) -> Instant {
        *self.state.losing_since.get_or_init(Instant::now)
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
        delay_queue.send((now + ONE_WAY, buffer[..length].to_vec()))?;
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
        if self.link == Link::Lossy {
            return self.random.random_bool(LOSS);
        }
        while at >= self.outage.end {
            let start = self.outage.end
                + Duration::from_micros(self.random.random_range(BETWEEN_OUTAGES_US));
            self.outage = start..start + Duration::from_micros(self.random.random_range(OUTAGE_US));
        }
        self.outage.contains(&at)
    }
}
