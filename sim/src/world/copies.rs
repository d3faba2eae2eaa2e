//! Homes that were not made by pairing: one copied to a second computer, and one full of old peers.

use std::net::SocketAddr;

use padlink_link::{DEFAULT_PORT, Identity, Peer};

use super::World;
use super::process::Program;
use crate::topology::{HostId, absent_ip};
use crate::trace::FaultEvent;

impl World {
    /// Starts a new computer with a copy of the host's identity, pairings and settings, as a cloned
    /// SD card has.
    pub fn add_clone(&mut self, host: HostId, name: &str) -> HostId {
        let original = self.host(host);
        let mut clone = self.new_host(name);
        clone.identity = original.identity.clone();
        clone.setup = original.setup.clone();
        clone.setup.get_mut().config.name = name.to_owned();
        clone.disk.edit(|pairings| *pairings = original.disk.load());
        self.record_fault(Some(host), FaultEvent::Cloned(clone.address().ip()));
        self.switch_on(clone, Program::Padlink)
    }

    /// Restarts the host's node, paired with `count` more computers that are all switched off.
    pub fn add_absent_peers(&mut self, host: HostId, count: u16) {
        self.kill(host);
        self.record_fault(Some(host), FaultEvent::AbsentPeers(count));
        let computer = self.host(host);
        for number in 0..count {
            let mut peer = Peer::new(Identity::generate(&*computer.entropy).public_key());
            peer.last_address = Some(SocketAddr::new(absent_ip(number), DEFAULT_PORT));
            computer.disk.edit(|pairings| pairings.insert(peer));
        }
        self.start(host);
    }
}
