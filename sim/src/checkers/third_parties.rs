//! P8: unless its user asked for the internet, a node may contact only the plan's own computers.

use std::net::{IpAddr, Ipv4Addr};

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::{HostId, OUTSIDER, is_absent};
use crate::trace::TraceEvent;

pub(super) struct ThirdParties;

impl Checker for ThirdParties {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let ip = match event {
            _ if view.plan.uses_internet() => return Ok(()),
            TraceEvent::Contacted(service) => return Err((host, format!("contacted {service:?}"))),
            TraceEvent::Sent(datagram) => datagram.to.ip(),
            TraceEvent::Dialed(address) => address.ip(),
            TraceEvent::LookedUp(name) => {
                let local = view.plan.nodes.iter().any(|node| node.name == name);
                require!(host, local || name.parse::<IpAddr>().is_ok(), "looked up {name}");
                return Ok(());
            }
            _ => return Ok(()),
        };
        // When a man in the middle forwards a peer's newest datagram, the peer seems to have moved.
        let local = view.addresses.contains_key(&ip) || is_absent(ip) || ip == OUTSIDER;
        view.count(host, Obligation::Contact);
        require!(host, local || ip == Ipv4Addr::BROADCAST, "contacted {ip}");
        Ok(())
    }
}
