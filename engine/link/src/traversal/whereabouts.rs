use std::net::SocketAddr;

use super::aim::predicted_ports;
use super::{Nat, Offer};
use crate::limits::MAX_ENDPOINTS;

/// All that is known of where this computer can be reached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Whereabouts {
    /// On its own interfaces, the default route's first.
    pub(crate) local: Vec<SocketAddr>,
    /// As the first STUN server to answer saw it.
    pub(crate) public: Option<SocketAddr>,
    /// As the last one did.
    pub(crate) latest: Option<SocketAddr>,
    pub(crate) nat: Nat,
    /// What the router forwards to us because we asked.
    pub(crate) mapped: Option<SocketAddr>,
}

impl Whereabouts {
    pub(crate) fn is_ours(&self, endpoint: SocketAddr) -> bool {
        self.local.contains(&endpoint) || [self.public, self.mapped].contains(&Some(endpoint))
    }

    pub(crate) fn offer(&self) -> Offer {
        let mut endpoints = Vec::new();
        for &endpoint in self.public.iter().chain(&self.mapped).chain(&self.local) {
            if !endpoints.contains(&endpoint) && endpoints.len() < MAX_ENDPOINTS.into() {
                endpoints.push(endpoint);
            }
        }
        Offer { endpoints, nat: self.nat, latest: self.latest }
    }

    /// The offer for a format with no NAT class. Its spare places hold our router's next ports,
    /// so that a reader who cannot predict them still tries them.
    pub(crate) fn endpoints(&self) -> Vec<SocketAddr> {
        let mut endpoints = self.offer().endpoints;
        if let (Nat::Sequential { step }, Some(latest)) = (self.nat, self.latest) {
            let room =
                u16::from(MAX_ENDPOINTS).saturating_sub(endpoints.len().try_into().unwrap_or(0));
            let ports = predicted_ports(latest.port(), step, room, 0);
            endpoints.extend(ports.into_iter().map(|port| SocketAddr::new(latest.ip(), port)));
        }
        endpoints
    }
}
