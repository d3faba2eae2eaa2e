//! The addresses at which this computer may be reached.

use std::net::SocketAddr;

use super::targets::predicted_ports;
use crate::limits::MAX_ENDPOINTS;
use crate::signalling::{CandidateOffer, Nat};

/// All that is known of where this computer can be reached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct LocalCandidates {
    /// On its own interfaces, the default route's first.
    pub(super) local: Vec<SocketAddr>,
    /// As the first STUN server to answer saw it.
    pub(super) public: Option<SocketAddr>,
    /// As the last one did.
    pub(super) latest: Option<SocketAddr>,
    pub(super) nat: Nat,
    /// What the router forwards to us because we asked.
    pub(super) mapped: Option<SocketAddr>,
}

impl LocalCandidates {
    pub(super) fn contains(&self, endpoint: SocketAddr) -> bool {
        self.local.contains(&endpoint) || [self.public, self.mapped].contains(&Some(endpoint))
    }

    pub(super) fn offer(&self) -> CandidateOffer {
        let mut endpoints = Vec::new();
        for &endpoint in self.public.iter().chain(&self.mapped).chain(&self.local) {
            if !endpoints.contains(&endpoint) && endpoints.len() < MAX_ENDPOINTS.into() {
                endpoints.push(endpoint);
            }
        }
        CandidateOffer { endpoints, nat: self.nat, latest: self.latest }
    }

    /// The offer for a format with no NAT class. Its unused entries hold our router's next ports,
    /// so that a reader who cannot predict them still tries them.
    pub(super) fn endpoints(&self) -> Vec<SocketAddr> {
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
