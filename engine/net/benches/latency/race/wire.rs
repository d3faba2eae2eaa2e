//! A link that delays and drops IP packets, whoever sent them, so that TCP's losses are real and
//! its retransmissions are the kernel's.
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

use crate::host::{background, ip, sleep_until};

const DEVICE: &str = "wire";
const NEAR: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const FAR: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 2);
const MTU_BYTES: usize = 1500;
/// An IPv4 header's source and destination. No checksum depends on their order.
const ADDRESSES: Range<usize> = 12..20;

const ONE_WAY: Duration = Duration::from_millis(15);
const LOSS: f64 = 0.05;
/// Outages last 25 ms on average, and the calms between them 100 ms.
const OUTAGE_US: Range<u64> = 5_000..45_000;
const CALM_US: Range<u64> = 0..200_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Link {
    /// Plain loopback. The TUN device would add the same to everyone, and hide the differences.
    Clean,
    /// Each packet is lost by chance.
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
    pub fn to(self, bound: SocketAddr) -> SocketAddr {
        (self.remote, bound.port()).into()
    }
}

pub struct Wire {
    pub route: Route,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    losing_since: OnceLock<Instant>,
    packets: AtomicU32,
    dropped: AtomicU32,
}

impl Wire {
    /// It loses nothing at first, so that everyone can connect.
    pub fn lay(link: Link, random: ChaCha8Rng) -> Result<Self> {
        let state = Arc::<State>::default();
        if link == Link::Clean {
            let loopback = Ipv4Addr::LOCALHOST.into();
            return Ok(Self { route: Route { local: loopback, remote: loopback }, state });
        }
        let device = DeviceBuilder::new().name(DEVICE).build_sync();
        let entrance = Arc::new(device.context("cannot make a TUN device")?);
        ip(&format!("address add {NEAR} peer {FAR} dev {DEVICE}"))?;
        ip(&format!("link set {DEVICE} up"))?;

        let (exit, counts, (departures, in_flight)) = (entrance.clone(), state.clone(), channel());
        let weather = Weather { link, random, outage: Duration::ZERO..Duration::ZERO };
        background(move || admit(&entrance, weather, &counts, &departures));
        background(move || {
            for (due, packet) in in_flight {
                sleep_until(due);
                exit.send(&packet)?;
            }
            Ok(())
        });
        Ok(Self { route: Route { local: NEAR.into(), remote: FAR.into() }, state })
    }

    pub fn start_losing(&self) -> Instant {
        *self.state.losing_since.get_or_init(Instant::now)
    }

    pub fn dropped(&self) -> f64 {
        let State { dropped, packets, .. } = &*self.state;
        f64::from(dropped.load(Relaxed)) / f64::from(packets.load(Relaxed).max(1))
    }
}

fn admit(
    device: &SyncDevice,
    mut weather: Weather,
    state: &State,
    departures: &Sender<(Instant, Vec<u8>)>,
) -> Result<()> {
    let mut buffer = [0; MTU_BYTES];
    loop {
        let (length, now) = (device.recv(&mut buffer)?, Instant::now());
        // The kernel also solicits IPv6 routers.
        if buffer[0] >> 4 != 4 {
            continue;
        }
        if let Some(&since) = state.losing_since.get() {
            state.packets.fetch_add(1, Relaxed);
            if weather.drops(now - since) {
                state.dropped.fetch_add(1, Relaxed);
                continue;
            }
        }
        buffer[ADDRESSES].rotate_left(ADDRESSES.len() / 2);
        departures.send((now + ONE_WAY, buffer[..length].to_vec()))?;
    }
}

struct Weather {
    link: Link,
    random: ChaCha8Rng,
    /// The present one or the next.
    outage: Range<Duration>,
}

impl Weather {
    /// Bursts are spans of time and not runs of packets, so sending more does not end them sooner.
    fn drops(&mut self, at: Duration) -> bool {
        if self.link == Link::Lossy {
            return self.random.random_bool(LOSS);
        }
        while at >= self.outage.end {
            let start = self.outage.end + Duration::from_micros(self.random.random_range(CALM_US));
            self.outage = start..start + Duration::from_micros(self.random.random_range(OUTAGE_US));
        }
        self.outage.contains(&at)
    }
}
