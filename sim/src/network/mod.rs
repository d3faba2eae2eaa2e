//! The network between the hosts: what is in flight, and what becomes of it.

mod conditions;
mod ports;
mod streams;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use parking_lot::Mutex;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tokio::sync::mpsc::UnboundedSender;

pub use conditions::Conditions;
pub(crate) use ports::Sockets;
pub(crate) use streams::Segment;
use streams::{End, Pipe, PipeId};

use crate::host::HostId;
use crate::time::TrueTime;

pub(crate) type SharedNetwork = Arc<Mutex<Network>>;

pub(crate) struct Network {
    pub(crate) conditions: Conditions,
    /// Nothing passes from the first of a pair to the second.
    pub(crate) cuts: BTreeSet<(HostId, HostId)>,
    time: TrueTime,
    rng: ChaCha8Rng,
    interfaces: Vec<Interface>,
    /// By time of arrival, then by order of sending.
    in_flight: BTreeMap<(Duration, u64), Packet>,
    launched: u64,
    pipes: BTreeMap<PipeId, Pipe>,
    connections: u64,
}

/// One UDP datagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// Where it claims to come from.
    pub from: SocketAddr,
    /// Where it is going.
    pub to: SocketAddr,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// One host's place on the network.
struct Interface {
    name: String,
    ip: IpAddr,
    /// `None` while the computer has no power. The channels close when its process ends.
    inbox: Option<Inbox>,
}

struct Inbox {
    datagrams: UnboundedSender<Datagram>,
    calls: UnboundedSender<(End, SocketAddr)>,
}

enum Packet {
    Datagram(Datagram),
    /// Whichever segment is next in this pipe, so that jitter cannot reorder a stream.
    Segment(PipeId),
}

impl Network {
    pub(crate) fn new(time: TrueTime, rng: ChaCha8Rng) -> Self {
        Self {
            conditions: Conditions::WIRED,
            cuts: BTreeSet::new(),
            time,
            rng,
            interfaces: Vec::new(),
            in_flight: BTreeMap::new(),
            launched: 0,
            pipes: BTreeMap::new(),
            connections: 0,
        }
    }

    /// Gives a new host the next address of 10.0.0.0/24.
    pub(crate) fn attach(&mut self, name: &str) -> HostId {
        let index = self.interfaces.len();
        let ip = [10, 0, 0, u8::try_from(index + 1).expect("the hosts fit one subnet")].into();
        self.interfaces.push(Interface { name: name.to_owned(), ip, inbox: None });
        HostId(index)
    }

    pub(crate) fn address(&self, host: HostId) -> SocketAddr {
        SocketAddr::new(self.interfaces[host.0].ip, DEFAULT_PORT)
    }

    /// Silences a host, without closing its connections.
    pub(crate) fn power_off(&mut self, host: HostId) {
        self.interfaces[host.0].inbox = None;
        self.abandon_pipes(self.interfaces[host.0].ip);
    }

    /// Puts a datagram at the mercy of the conditions.
    pub(crate) fn send(&mut self, mut datagram: Datagram) {
        if self.rng.random_bool(self.conditions.loss) {
            return;
        }
        if self.rng.random_bool(self.conditions.duplication) {
            self.launch(Duration::ZERO, Packet::Datagram(datagram.clone()));
        }
        if self.rng.random_bool(self.conditions.corruption) && !datagram.bytes.is_empty() {
            let bit = self.rng.random_range(0..datagram.bytes.len() * 8);
            datagram.bytes[bit / 8] ^= 1 << (bit % 8);
        }
        self.launch(Duration::ZERO, Packet::Datagram(datagram));
    }

    pub(crate) fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.first_key_value().map(|(&(at, _), _)| at)
    }

    /// Hands over every packet whose time has come.
    pub(crate) fn deliver_due(&mut self) {
        let now = self.time.now();
        while let Some(due) = self.in_flight.first_entry().filter(|first| first.key().0 <= now) {
            match due.remove() {
                Packet::Datagram(datagram) => self.deliver_datagram(datagram),
                Packet::Segment(pipe) => self.deliver_segment(pipe),
            }
        }
    }

    fn deliver_datagram(&self, datagram: Datagram) {
        let listening = datagram.to.port() == DEFAULT_PORT;
        if listening
            && self.carries(datagram.from.ip(), datagram.to.ip())
            && let Some(inbox) = self.inbox_at(datagram.to.ip())
        {
            inbox.datagrams.send(datagram).ok();
        }
    }

    fn launch(&mut self, wait: Duration, packet: Packet) {
        let arrival = self.time.now() + wait + self.conditions.draw_delay(&mut self.rng);
        self.launched += 1;
        self.in_flight.insert((arrival, self.launched), packet);
    }

    /// Whether a packet gets from one address to a computer that has power at the other.
    fn carries(&self, from: IpAddr, to: IpAddr) -> bool {
        let route = self.host_at(from).zip(self.host_at(to));
        self.inbox_at(to).is_some() && !route.is_some_and(|route| self.cuts.contains(&route))
    }

    fn inbox_at(&self, ip: IpAddr) -> Option<&Inbox> {
        self.interfaces[self.host_at(ip)?.0].inbox.as_ref()
    }

    fn host_at(&self, ip: IpAddr) -> Option<HostId> {
        self.interfaces.iter().position(|interface| interface.ip == ip).map(HostId)
    }

    fn look_up(&self, name: &str) -> Option<IpAddr> {
        let named = self.interfaces.iter().find(|interface| interface.name == name);
        named.map(|interface| interface.ip).or_else(|| name.parse().ok())
    }
}
