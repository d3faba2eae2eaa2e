//! P8: unless its user asked for the internet, a node may contact only the plan's own computers.

use std::net::{IpAddr, Ipv4Addr};

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::trace::Happening;
use crate::world::World;

pub(super) struct ThirdParties;

impl Checker for ThirdParties {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        let ip = match what {
            _ if scene.plan.is_abroad() => return Ok(()),
            Happening::Contacted(service) => return Err((host, format!("contacted {service:?}"))),
            Happening::Sent(datagram) => datagram.to.ip(),
            Happening::Called(address) => address.ip(),
            Happening::LookedUp(name) => {
                let local = scene.plan.nodes.iter().any(|node| node.name == name);
                require!(host, local || name.parse::<IpAddr>().is_ok(), "looked up {name}");
                return Ok(());
            }
            _ => return Ok(()),
        };
        // A peer whose newest datagram the man in the middle forwards seems to have moved to him.
        let local = scene.addresses.contains_key(&ip) || ip == World::OUTSIDER;
        require!(host, local || ip == Ipv4Addr::BROADCAST, "contacted {ip}");
        Ok(())
    }
}
