//! What stands between a computer and the internet.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::time::seconds;

/// RFC 4787 asks for at least this.
const USUAL_LIFE: Duration = seconds(120);
const SHORT_LIFE: Duration = seconds(40);
/// The rest of the household takes a port from a counting router this often.
const OTHER_TRAFFIC_GAP: Duration = seconds(2);
const FIRST_PORT: u16 = 1024;

/// A kind of router.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NatKind {
    /// One public port for a socket, open to anyone.
    FullCone,
    /// One port, open to the addresses that the socket has sent to.
    Restricted,
    /// One port, open to the addresses and ports that it has sent to.
    PortRestricted,
    /// A new port for each destination, counted out.
    Sequential,
    /// A new port for each destination, at random.
    Random,
    /// A port-restricted router behind a carrier's.
    Double,
    /// Port-restricted, and forgets a mapping after 40 idle seconds.
    Forgetful,
    /// No UDP in either direction.
    UdpBlocked,
}

impl NatKind {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::FullCone,
        Self::Restricted,
        Self::PortRestricted,
        Self::Double,
        Self::Forgetful,
        Self::Sequential,
        Self::Random,
        Self::UdpBlocked,
    ];
}

impl fmt::Display for NatKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::FullCone => "full cone",
            Self::Restricted => "restricted",
            Self::PortRestricted => "port-restricted",
            Self::Sequential => "sequential",
            Self::Random => "random",
            Self::Double => "double NAT",
            Self::Forgetful => "40 s expiry",
            Self::UdpBlocked => "UDP blocked",
        })
    }
}

/// The public address of the router in front of the computer at `private`.
pub(crate) fn public_ip(private: IpAddr) -> IpAddr {
    let IpAddr::V4(private) = private else { return private };
    Ipv4Addr::new(203, 0, 113, private.octets()[3]).into()
}

/// One or two translations, the computer's own first.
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
    /// Answers to what came in by a forwarded port leave by it too.
    forwarded_calls: BTreeMap<(SocketAddr, SocketAddr), u16>,
    counted: u64,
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
            forwarded_calls: BTreeMap::new(),
            counted: 0,
        };
        Self { kind, layers: carrier.into_iter().chain([public_ip(private)]).map(layer).collect() }
    }

    /// The source that a datagram has once it is outside, if it gets there.
    pub(super) fn let_out(
        &mut self,
        now: Duration,
        rng: &mut ChaCha8Rng,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<SocketAddr> {
        let passes = self.kind != NatKind::UdpBlocked;
        passes.then(|| {
            self.layers.iter_mut().fold(from, |from, layer| layer.let_out(now, rng, from, to))
        })
    }

    /// The socket that a datagram from outside reaches, if any.
    pub(super) fn let_in(
        &mut self,
        now: Duration,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<SocketAddr> {
        self.layers.iter_mut().rev().try_fold(to, |to, layer| layer.let_in(now, from, to.port()))
    }

    /// Has the nearest router forward a port for good.
    pub(super) fn forward(&mut self, inside: SocketAddr) -> SocketAddr {
        let (layer, port) = (&mut self.layers[0], FIRST_PORT - 1);
        layer.forwarded.insert(port, inside);
        SocketAddr::new(layer.outside, port)
    }
}

impl Layer {
    fn life(&self) -> Duration {
        if self.kind == NatKind::Forgetful { SHORT_LIFE } else { USUAL_LIFE }
    }

    fn is_live(&self, now: Duration, port: u16) -> bool {
        self.mappings.get(&port).is_some_and(|it| now - it.last_sent < self.life())
    }

    fn let_out(
        &mut self,
        now: Duration,
        rng: &mut ChaCha8Rng,
        from: SocketAddr,
        to: SocketAddr,
    ) -> SocketAddr {
        if let Some(&port) = self.forwarded_calls.get(&(from, to)) {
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
            self.counted += 1;
            let count = 20_000 + self.counted + now.as_secs() / OTHER_TRAFFIC_GAP.as_secs();
            let port = match self.kind {
                NatKind::Sequential => u16::try_from(count % 65_536).unwrap_or(0),
                _ => rng.random(),
            };
            if port >= FIRST_PORT && !self.is_live(now, port) {
                return port;
            }
        }
    }

    fn let_in(&mut self, now: Duration, from: SocketAddr, port: u16) -> Option<SocketAddr> {
        if let Some(&inside) = self.forwarded.get(&port) {
            self.forwarded_calls.insert((inside, from), port);
            return Some(inside);
        }
        let mapping = self.mappings.get(&port).filter(|_| self.is_live(now, port))?;
        let lately = |sent: &Duration| now - *sent < self.life();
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
