use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use tokio::sync::mpsc::UnboundedSender;

use super::{Datagram, End};

/// One host's place on the network.
pub(crate) struct Interface {
    pub(crate) asleep: bool,
    pub(crate) firewalled: bool,
    pub(crate) in_dns: bool,
    pub(super) ip: IpAddr,
    /// `None` while the computer has no power. The channels close when its process ends.
    pub(super) inbox: Option<Inbox>,
    /// Whose datagrams a firewall takes for answers.
    pub(super) sent_to: BTreeSet<SocketAddr>,
    name: String,
}

pub(super) struct Inbox {
    pub(super) datagrams: UnboundedSender<Datagram>,
    pub(super) beacons: UnboundedSender<Datagram>,
    pub(super) calls: UnboundedSender<(End, SocketAddr)>,
}

impl Interface {
    pub(super) fn new(name: &str, ip: IpAddr) -> Self {
        let (name, sent_to) = (name.to_owned(), BTreeSet::new());
        Self { asleep: false, firewalled: false, in_dns: true, ip, inbox: None, sent_to, name }
    }

    pub(super) fn lets_in(&self, from: SocketAddr) -> bool {
        !self.firewalled || self.sent_to.contains(&from)
    }

    pub(super) fn is_in_dns_as(&self, name: &str) -> bool {
        self.in_dns && self.name == name
    }
}
