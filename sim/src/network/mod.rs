//! The network between the hosts: what is in flight, and what becomes of it.

mod impairments;
mod interface;
mod internet_ports;
mod mitm;
mod radio;
mod router;
mod services;
mod sockets;
mod streams;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use padlink_link::testing::{self, Frame};
use parking_lot::Mutex;
use rand_chacha::ChaCha8Rng;

use impairments::InFlight;
use interface::{Inbox, Interface};
pub(crate) use internet_ports::InternetPorts;
use mitm::Mitm;
pub(crate) use services::{RELAYS, STUN_PORT, STUN_SERVERS};
use services::{RelayPacket, Services};
pub(crate) use sockets::{Sockets, UdpSocket};
use streams::{Pipe, PipeId};
pub(crate) use streams::{Segment, StreamEnd};

use crate::conditions::{Conditions, Impairment};
use crate::datagram::Header;
use crate::time::TrueTime;
use crate::topology::HostId;
use crate::trace::{Trace, TraceEvent};

pub(crate) type SharedNetwork = Arc<Mutex<Network>>;

pub(crate) struct Network {
    pub(crate) conditions: Conditions,
    /// Nothing passes from the first of a pair to the second.
    pub(crate) cuts: BTreeSet<(HostId, HostId)>,
    /// A datagram whose IP packet is longer is lost.
    pub(crate) mtu_bytes: usize,
    pub(crate) services: Services,
    time: TrueTime,
    trace: Trace,
    rng: ChaCha8Rng,
    burst_ends: Duration,
    mitm: Mitm,
    interfaces: Vec<Interface>,
    /// Addresses that hosts have given up, and so cannot send from.
    abandoned_ips: BTreeSet<IpAddr>,
    /// By time of arrival, then by order of sending.
    in_flight: BTreeMap<(Duration, u64), Packet>,
    scheduled: u64,
    pipes: BTreeMap<PipeId, Pipe>,
    connections: u64,
}

enum Packet {
    Datagram(InFlight),
    /// Whichever segment is next in this pipe, so that jitter cannot reorder a stream.
    Segment(PipeId),
    RelayPacket(RelayPacket),
    /// From the access point of a host whose radio is dozing.
    Beacon(HostId),
}

impl Network {
    pub(crate) fn new(time: TrueTime, trace: Trace, rng: ChaCha8Rng) -> Self {
        Self {
            conditions: Conditions::WIRED,
            cuts: BTreeSet::new(),
            mtu_bytes: usize::MAX,
            services: Services::default(),
            time,
            trace,
            rng,
            burst_ends: Duration::ZERO,
            mitm: Mitm::default(),
            interfaces: Vec::new(),
            abandoned_ips: BTreeSet::new(),
            in_flight: BTreeMap::new(),
            scheduled: 0,
            pipes: BTreeMap::new(),
            connections: 0,
        }
    }

    /// Gives a new host the next address of 10.0.0.0/24.
    pub(crate) fn attach(&mut self, name: &str) -> HostId {
        let index = self.interfaces.len();
        let ip = [10, 0, 0, u8::try_from(index + 1).expect("the hosts fit one subnet")].into();
        self.interfaces.push(Interface::new(name, ip));
        HostId(index)
    }

    pub(crate) fn address(&self, host: HostId) -> SocketAddr {
        SocketAddr::new(self.interfaces[host.0].ip, DEFAULT_PORT)
    }

    pub(crate) fn interface(&mut self, host: HostId) -> &mut Interface {
        &mut self.interfaces[host.0]
    }

    /// Changes a host's address. Its connections stay open, and carry nothing more.
    pub(crate) fn renumber(&mut self, host: HostId, ip: IpAddr) {
        let interface = &mut self.interfaces[host.0];
        self.abandoned_ips.insert(interface.outside_ip());
        self.abandoned_ips.extend(interface.second_ip.take());
        interface.ip = ip;
        if let Some(kind) = interface.router.as_ref().map(|router| router.kind) {
            interface.set_router(kind);
        }
        self.abandoned_ips.remove(&interface.outside_ip());
    }

    /// Silences a host, without closing its connections.
    pub(crate) fn power_off(&mut self, host: HostId) {
        self.interfaces[host.0].inbox = None;
        self.interfaces[host.0].local_ips().for_each(|ip| self.abandon_pipes(ip));
    }

    /// Stops a host's process while its datagrams queue up, or lets it run and read them.
    pub(crate) fn set_stalled(&mut self, host: HostId, stalled: bool) {
        let interface = &mut self.interfaces[host.0];
        interface.asleep = stalled;
        let waiting = std::mem::replace(&mut interface.waiting, stalled.then(Vec::new));
        for flight in waiting.into_iter().flatten() {
            self.schedule(self.time.now(), Packet::Datagram(flight));
        }
    }

    /// Whether a connection to `address` would reach the host.
    pub(crate) fn accepts_at(&self, host: HostId, address: SocketAddr) -> bool {
        let interface = &self.interfaces[host.0];
        !interface.firewalled && interface.local_ips().any(|ip| ip == address.ip())
    }

    pub(crate) fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.first_key_value().map(|(&(at, _), _)| at)
    }

    /// Hands over every packet whose time has come.
    pub(crate) fn deliver_due(&mut self) {
        let now = self.time.now();
        while let Some(due) = self.in_flight.first_entry().filter(|first| first.key().0 <= now) {
            match due.remove() {
                Packet::Datagram(flight) => self.deliver_or_hold(flight),
                Packet::Beacon(host) => self.deliver_beacon(host),
                Packet::Segment(pipe) => self.deliver_segment(pipe),
                Packet::RelayPacket(packet) => self.deliver_relayed(packet),
            }
        }
    }

    fn deliver_datagram(&mut self, flight: &InFlight) {
        let InFlight { datagram, origin } = flight;
        let from = datagram.from;
        let to = datagram.to;
        let now = self.time.now();
        self.answer_stun(datagram);
        for host in (0..self.interfaces.len()).map(HostId) {
            let addressed = self.interfaces[host.0].answers_at(to.ip());
            if !addressed && to.ip() != Ipv4Addr::BROADCAST {
                continue;
            }
            if addressed && let Some(waiting) = &mut self.interfaces[host.0].waiting {
                waiting.push(flight.clone());
                continue;
            }
            let reachable = self.can_deliver(from.ip(), self.interfaces[host.0].outside_ip());
            let port = reachable.then(|| self.interfaces[host.0].inbound(now, from, to)).flatten();
            match (origin.filter(|_| addressed), port) {
                (Some(origin), Some(_)) => self.record_arrival(host, origin, &datagram.bytes),
                (Some((sender, _)), None) => {
                    self.trace.push(Some(sender), TraceEvent::Impaired(Impairment::Undeliverable));
                }
                (None, _) => {}
            }
            if let Some(port) = port
                && let Some(inbox) = &self.interfaces[host.0].inbox
                && let Some(socket) = inbox.sockets.get(&port)
            {
                socket.send(datagram.clone()).ok();
            }
        }
    }

    /// Records that a genuine sealed datagram, or a handshake message, has reached `host`.
    fn record_arrival(&self, host: HostId, (from, sent): (HostId, Duration), bytes: &[u8]) {
        let event = match (Header::read(bytes), Frame::decode(bytes)) {
            (Some(Header { kind, slot, .. }), _) => TraceEvent::Arrived { from, kind, slot, sent },
            (_, Ok(Frame::Control(_, testing::Segment::Data(_, [_, ..])))) => {
                TraceEvent::HandshakeArrived { from }
            }
            _ => return,
        };
        self.trace.push(Some(host), event);
    }

    /// Schedules a packet to arrive after `wait` and the network's delay.
    fn transmit(&mut self, wait: Duration, packet: Packet) {
        let arrival = self.time.now() + wait + self.conditions.draw_delay(&mut self.rng);
        self.schedule(arrival, packet);
    }

    fn schedule(&mut self, arrival: Duration, packet: Packet) {
        self.scheduled += 1;
        self.in_flight.insert((arrival, self.scheduled), packet);
    }

    /// Whether a packet gets from one address to a computer that is awake at the other.
    fn can_deliver(&self, from: IpAddr, to: IpAddr) -> bool {
        let route = self.host_at(from).zip(self.host_at(to));
        self.inbox_at(to).is_some()
            && !self.abandoned_ips.contains(&from)
            && !route.is_some_and(|route| self.cuts.contains(&route))
    }

    fn inbox_at(&self, ip: IpAddr) -> Option<&Inbox> {
        self.interface_at(ip).filter(|interface| !interface.asleep)?.inbox.as_ref()
    }

    fn interface_at(&self, ip: IpAddr) -> Option<&Interface> {
        self.host_at(ip).map(|host| &self.interfaces[host.0])
    }

    fn host_at(&self, ip: IpAddr) -> Option<HostId> {
        self.interfaces.iter().position(|interface| interface.answers_at(ip)).map(HostId)
    }

    fn look_up(&self, name: &str) -> Option<IpAddr> {
        let named = self.interfaces.iter().find(|interface| interface.is_in_dns_as(name));
        let server =
            STUN_SERVERS.iter().find(|(server, _)| *server == name).map(|(_, ip)| (*ip).into());
        named.map(|interface| interface.ip).or(server).or_else(|| name.parse().ok())
    }
}
