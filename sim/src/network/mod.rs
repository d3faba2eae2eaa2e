//! The network between the hosts: what is in flight, and what becomes of it.

mod conditions;
mod harm;
mod interface;
mod meddler;
mod ports;
mod router;
mod services;
mod streams;
mod uplink;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use padlink_link::testing::{self, Frame, Kind};
use padlink_link::wire::beacon;
use parking_lot::Mutex;
use rand_chacha::ChaCha8Rng;

pub use conditions::Conditions;
use harm::Flight;
pub use harm::Harm;
use interface::{Inbox, Interface};
use meddler::Meddler;
pub(crate) use ports::{Sockets, UdpSocket};
pub use router::NatKind;
pub(crate) use router::public_ip;
pub use services::Service;
use services::{Parcel, Services};
pub(crate) use services::{RELAYS, STUN_PORT, STUN_SERVERS};
pub(crate) use streams::{End, Segment};
use streams::{Pipe, PipeId};
pub(crate) use uplink::Uplink;

use crate::host::HostId;
use crate::time::TrueTime;
use crate::trace::{Happening, Trace};

pub(crate) type SharedNetwork = Arc<Mutex<Network>>;

pub(crate) struct Network {
    pub(crate) conditions: Conditions,
    /// Nothing passes from the first of a pair to the second.
    pub(crate) cuts: BTreeSet<(HostId, HostId)>,
    pub(crate) services: Services,
    time: TrueTime,
    trace: Trace,
    rng: ChaCha8Rng,
    burst_ends: Duration,
    meddler: Meddler,
    interfaces: Vec<Interface>,
    /// Addresses that hosts have given up, and so cannot send from.
    vacated: BTreeSet<IpAddr>,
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

/// What an onlooker can read of a sealed datagram.
pub(crate) struct Header {
    pub(crate) kind: Kind,
    pub(crate) sequence: u32,
}

impl Header {
    pub(crate) const BYTES: usize = 14;
    /// A padlink asks for new keys when its counter gets here.
    pub(crate) const WORN: u32 = u32::MAX - (1 << 24);
    /// The last sequence that is ever sent.
    pub(crate) const LAST: u32 = u32::MAX - 1;

    /// `None` for a beacon, or anything else that is not sealed.
    pub(crate) fn of(datagram: &Datagram) -> Option<Self> {
        Self::read(&datagram.bytes).filter(|_| datagram.to.port() != beacon::PORT)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let [first, _slot, sequence @ ..] = *bytes.first_chunk::<6>()?;
        let header = Self { kind: Kind(first >> 4), sequence: u32::from_le_bytes(sequence) };
        (!matches!(first, 0 | 1 | 0xc0..=0xc5)).then_some(header)
    }
}

enum Packet {
    Datagram(Flight),
    /// Whichever segment is next in this pipe, so that jitter cannot reorder a stream.
    Segment(PipeId),
    Parcel(Parcel),
}

impl Network {
    pub(crate) fn new(time: TrueTime, trace: Trace, rng: ChaCha8Rng) -> Self {
        Self {
            conditions: Conditions::WIRED,
            cuts: BTreeSet::new(),
            services: Services::default(),
            time,
            trace,
            rng,
            burst_ends: Duration::ZERO,
            meddler: Meddler::default(),
            interfaces: Vec::new(),
            vacated: BTreeSet::new(),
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
        self.vacated.insert(interface.outside_ip());
        interface.ip = ip;
        if let Some(kind) = interface.router.as_ref().map(|router| router.kind) {
            interface.set_router(kind);
        }
        self.vacated.remove(&interface.outside_ip());
    }

    /// Silences a host, without closing its connections.
    pub(crate) fn power_off(&mut self, host: HostId) {
        self.interfaces[host.0].inbox = None;
        self.abandon_pipes(self.interfaces[host.0].ip);
    }

    pub(crate) fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.first_key_value().map(|(&(at, _), _)| at)
    }

    /// Hands over every packet whose time has come.
    pub(crate) fn deliver_due(&mut self) {
        let now = self.time.now();
        while let Some(due) = self.in_flight.first_entry().filter(|first| first.key().0 <= now) {
            match due.remove() {
                Packet::Datagram(flight) => self.deliver_datagram(&flight),
                Packet::Segment(pipe) => self.deliver_segment(pipe),
                Packet::Parcel(parcel) => self.deliver_parcel(parcel),
            }
        }
    }

    fn deliver_datagram(&mut self, Flight { datagram, origin }: &Flight) {
        let (from, to, now) = (datagram.from, datagram.to, self.time.now());
        self.answer_stun(datagram);
        for host in (0..self.interfaces.len()).map(HostId) {
            let addressed = self.interfaces[host.0].answers_at(to.ip());
            if !addressed && to.ip() != Ipv4Addr::BROADCAST {
                continue;
            }
            let carried = self.carries(from.ip(), self.interfaces[host.0].outside_ip());
            let port = carried.then(|| self.interfaces[host.0].let_in(now, from, to)).flatten();
            match (origin.filter(|_| addressed), port) {
                (Some(origin), Some(_)) => self.note_arrival(host, origin, &datagram.bytes),
                (Some((sender, _)), None) => {
                    self.trace.push(Some(sender), Happening::Harmed(Harm::Undeliverable));
                }
                (None, _) => {}
            }
            let inbox = self.interfaces[host.0].inbox.as_ref();
            if let Some(socket) = inbox.zip(port).and_then(|(inbox, port)| inbox.sockets.get(&port))
            {
                socket.send(datagram.clone()).ok();
            }
        }
    }

    fn note_arrival(&self, host: HostId, (from, sent): (HostId, Duration), bytes: &[u8]) {
        let what = match (Header::read(bytes), Frame::decode(bytes)) {
            (Some(Header { kind, .. }), _) => Happening::Arrived { from, kind, sent },
            (_, Ok(Frame::Control(_, testing::Segment::Data(_, [_, ..])))) => {
                Happening::Streamed { from }
            }
            _ => return,
        };
        self.trace.push(Some(host), what);
    }

    fn launch(&mut self, wait: Duration, packet: Packet) {
        let arrival = self.time.now() + wait + self.conditions.draw_delay(&mut self.rng);
        self.schedule(arrival, packet);
    }

    fn schedule(&mut self, arrival: Duration, packet: Packet) {
        self.launched += 1;
        self.in_flight.insert((arrival, self.launched), packet);
    }

    /// Whether a packet gets from one address to a computer that is awake at the other.
    fn carries(&self, from: IpAddr, to: IpAddr) -> bool {
        let route = self.host_at(from).zip(self.host_at(to));
        self.inbox_at(to).is_some()
            && !self.vacated.contains(&from)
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
