//! Routers that translate addresses (NAT).

use std::collections::BTreeMap;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::time::seconds;
use crate::topology::{NatKind, public_ip};

/// RFC 4787 asks for at least this.
const USUAL_LIFETIME: Duration = seconds(120);
const SHORT_LIFETIME: Duration = seconds(40);
/// Other traffic takes a port from a sequential router this often.
const OTHER_TRAFFIC_GAP: Duration = seconds(2);
const FIRST_PORT: u16 = 1024;

/// One NAT, or two in a row with the one nearest to the computer first.
pub(super) struct Router {
    pub(super) kind: NatKind,
    layers: Vec<Layer>,
}

struct Layer {
    kind: NatKind,
    outside: IpAddr,
    /// By inside address and, for a symmetric router, destination.
    ports: BTreeMap<(SocketAddr, Option<SocketAddr>), u16>,
    mappings: BTreeMap<u16, Mapping>,
    forwarded: BTreeMap<u16, SocketAddr>,
    /// By inside and remote address: the forwarded port that replies must leave by.
    forwarded_flows: BTreeMap<(SocketAddr, SocketAddr), u16>,
    ports_tried: u64,
}

struct Mapping {
    inside: SocketAddr,
    /// When each destination was last sent to.
    sent: BTreeMap<SocketAddr, Duration>,
    last_sent: Duration,
}

impl Router {
    pub(super) fn new(kind: NatKind, private: IpAddr) -> Self {
        let carrier = (kind == NatKind::Double).then_some(Ipv4Addr::new(100, 64, 0, 1).into());
        let layer = |outside| Layer {
            kind,
            outside,
            ports: BTreeMap::new(),
            mappings: BTreeMap::new(),
            forwarded: BTreeMap::new(),
            forwarded_flows: BTreeMap::new(),
            ports_tried: 0,
        };
        Self { kind, layers: carrier.into_iter().chain([public_ip(private)]).map(layer).collect() }
    }

    /// The source that a datagram has once it is outside, if it gets there.
    pub(super) fn outbound(
        &mut self,
        now: Duration,
        rng: &mut ChaCha8Rng,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<SocketAddr> {
        if self.kind == NatKind::UdpBlocked {
            return None;
        }
        Some(self.layers.iter_mut().fold(from, |from, layer| layer.outbound(now, rng, from, to)))
    }

    /// The socket that a datagram from outside reaches, if any.
    pub(super) fn inbound(
        &mut self,
        now: Duration,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<SocketAddr> {
        self.layers.iter_mut().rev().try_fold(to, |to, layer| layer.inbound(now, from, to.port()))
    }

    /// Has the nearest router forward a port for good.
    pub(super) fn forward(&mut self, inside: SocketAddr) -> SocketAddr {
        let layer = &mut self.layers[0];
        let port = FIRST_PORT - 1;
        layer.forwarded.insert(port, inside);
        SocketAddr::new(layer.outside, port)
    }
}

impl Layer {
    fn lifetime(&self) -> Duration {
        if self.kind == NatKind::ShortExpiry { SHORT_LIFETIME } else { USUAL_LIFETIME }
    }

    fn is_live(&self, now: Duration, port: u16) -> bool {
        self.mappings.get(&port).is_some_and(|it| now - it.last_sent < self.lifetime())
    }

    fn outbound(
        &mut self,
        now: Duration,
        rng: &mut ChaCha8Rng,
        from: SocketAddr,
        to: SocketAddr,
    ) -> SocketAddr {
        if let Some(&port) = self.forwarded_flows.get(&(from, to)) {
            return SocketAddr::new(self.outside, port);
        }
        let symmetric = matches!(self.kind, NatKind::Sequential | NatKind::Random);
        let key = (from, symmetric.then_some(to));
        let ours = |port: &u16| self.is_live(now, *port) && self.mappings[port].inside == from;
        let port = self.ports.get(&key).copied().filter(ours).unwrap_or_else(|| {
            let port = self.free_port(now, rng);
            self.ports.insert(key, port);
            self.mappings
                .insert(port, Mapping { inside: from, sent: BTreeMap::new(), last_sent: now });
            port
        });
        self.mappings.entry(port).and_modify(|mapping| {
            mapping.sent.insert(to, now);
            mapping.last_sent = now;
        });
        SocketAddr::new(self.outside, port)
    }

    fn free_port(&mut self, now: Duration, rng: &mut ChaCha8Rng) -> u16 {
        loop {
            self.ports_tried += 1;
            let count = 20_000 + self.ports_tried + now.as_secs() / OTHER_TRAFFIC_GAP.as_secs();
            let port = match self.kind {
                NatKind::Sequential => u16::try_from(count % 65_536).unwrap_or(0),
                _ => rng.random(),
            };
            if port >= FIRST_PORT && !self.is_live(now, port) {
                return port;
            }
        }
    }

    fn inbound(&mut self, now: Duration, from: SocketAddr, port: u16) -> Option<SocketAddr> {
        if let Some(&inside) = self.forwarded.get(&port) {
            self.forwarded_flows.insert((inside, from), port);
            return Some(inside);
        }
        let mapping = self.mappings.get(&port).filter(|_| self.is_live(now, port))?;
        let lately = |sent: &Duration| now - *sent < self.lifetime();
        let open = match self.kind {
            NatKind::FullCone => true,
            NatKind::Restricted => {
                mapping.sent.iter().any(|(to, sent)| to.ip() == from.ip() && lately(sent))
            }
            _ => mapping.sent.get(&from).is_some_and(lately),
        };
        open.then_some(mapping.inside)
    }
}
