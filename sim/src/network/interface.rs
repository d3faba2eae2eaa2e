//! A host's network interface, with its firewall and its router.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use tokio::sync::mpsc::UnboundedSender;

use super::radio::Radio;
use super::router::Router;
use super::{InFlight, StreamEnd};
use crate::datagram::Datagram;
use crate::topology::{NatKind, public_ip};

/// One host's place on the network.
pub(crate) struct Interface {
    pub(crate) asleep: bool,
    pub(crate) firewalled: bool,
    pub(crate) in_dns: bool,
    /// While its process is stalled, the datagrams that wait in its sockets.
    pub(super) waiting: Option<Vec<InFlight>>,
    /// Another address on its network, which it prefers to send from.
    pub(crate) second_ip: Option<IpAddr>,
    /// A global address, which no router translates and a firewall always guards.
    pub(crate) ipv6: Option<IpAddr>,
    /// Its router forwards a port when asked.
    pub(crate) router_forwards: bool,
    /// It is on Wi-Fi, with power saving on.
    pub(super) radio: Option<Radio>,
    pub(super) ip: IpAddr,
    /// With one, the host is alone on a network of its own, which no TCP leaves.
    pub(super) router: Option<Router>,
    /// `None` while the computer has no power. The channels close when its process ends.
    pub(super) inbox: Option<Inbox>,
    pub(super) last_ephemeral_port: u16,
    /// The addresses that the host has sent to, which its firewall lets in.
    sent_to: BTreeSet<SocketAddr>,
    name: String,
}

/// Where a host's incoming datagrams and connections are queued.
pub(super) struct Inbox {
    /// By port.
    pub(super) sockets: BTreeMap<u16, UnboundedSender<Datagram>>,
    pub(super) calls: UnboundedSender<(StreamEnd, SocketAddr)>,
}

impl Interface {
    pub(super) fn new(name: &str, ip: IpAddr) -> Self {
        Self {
            asleep: false,
            firewalled: false,
            in_dns: true,
            waiting: None,
            second_ip: None,
            ipv6: None,
            router_forwards: false,
            radio: None,
            ip,
            router: None,
            inbox: None,
            last_ephemeral_port: 40_000,
            sent_to: BTreeSet::new(),
            name: name.to_owned(),
        }
    }

    /// Puts a router in front of the host, or restarts the one that is there.
    pub(crate) fn set_router(&mut self, kind: NatKind) {
        self.router = Some(Router::new(kind, self.ip));
    }

    /// Where other hosts reach it.
    pub(super) fn outside_ip(&self) -> IpAddr {
        if self.router.is_some() { public_ip(self.ip) } else { self.ip }
    }

    pub(super) fn answers_at(&self, ip: IpAddr) -> bool {
        self.outside_ip() == ip || self.ipv6 == Some(ip) || self.second_ip == Some(ip)
    }

    /// The addresses that it has on its own network.
    pub(super) fn local_ips(&self) -> impl Iterator<Item = IpAddr> + use<> {
        [self.ip].into_iter().chain(self.second_ip)
    }

    /// The address that its system sends from, unless a program chooses another.
    pub(super) fn preferred_ip(&self) -> IpAddr {
        self.second_ip.unwrap_or(self.ip)
    }

    /// The source that the network sees, if the datagram gets that far.
    pub(super) fn outbound(
        &mut self,
        now: Duration,
        rng: &mut ChaCha8Rng,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<SocketAddr> {
        self.sent_to.insert(to);
        match (self.ipv6.filter(|_| to.is_ipv6()), &mut self.router) {
            (Some(ip), _) => Some((ip, from.port()).into()),
            (None, None) => Some(from),
            // A private address is on this side of the router, where nobody else is.
            (None, Some(_)) if matches!(to.ip(), IpAddr::V4(ip) if ip.is_private()) => None,
            (None, Some(router)) => router.outbound(now, rng, from, to),
        }
    }

    /// The port that a datagram reaches, if any.
    pub(super) fn inbound(
        &mut self,
        now: Duration,
        from: SocketAddr,
        to: SocketAddr,
    ) -> Option<u16> {
        let over_ipv6 = self.ipv6 == Some(to.ip());
        let guarded = self.firewalled || over_ipv6;
        if guarded && !self.sent_to.contains(&from) {
            return None;
        }
        match self.router.as_mut().filter(|_| !over_ipv6) {
            Some(router) => router.inbound(now, from, to).map(|inside| inside.port()),
            None => Some(to.port()),
        }
    }

    pub(super) fn is_in_dns_as(&self, name: &str) -> bool {
        self.in_dns && self.name == name
    }
}
