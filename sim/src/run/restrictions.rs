//! What a consumer's user does about a guest: a mute, a kick, or a limit to its stay.

use padlink_link::{Fingerprint, Node};

use super::Run;
use crate::plan::{Action, DeviceId};
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::UserAction;

impl Run<'_> {
    pub(super) fn mute(&mut self, host: HostId, device: DeviceId, is_muted: bool) {
        let device = &self.plan.devices[device.0];
        let Some((node, owner)) = self.consumer_of(host, device.owner) else { return };
        self.record_action(host, UserAction::Muted(device.id.clone(), is_muted));
        node.set_muted(owner, Some(&device.id), is_muted).expect("a paired peer can be muted");
    }

    pub(super) fn kick(&mut self, host: HostId, peer: HostId, is_kicked: bool) {
        let Some((node, fingerprint)) = self.consumer_of(host, peer) else { return };
        self.record_action(host, UserAction::Kicked(peer, is_kicked));
        node.set_kicked(fingerprint, is_kicked).expect("a paired peer can be kicked");
    }

    pub(super) fn limit_stay(&mut self, host: HostId, peer: HostId, stay_s: u8) {
        let Some((node, fingerprint)) = self.consumer_of(host, peer) else { return };
        let calendar = padlink_core::Clock::unix_time(&*self.world.host(host).clock);
        // A stay is stored in whole seconds from the pairing, which a calendar may have gone back past.
        let paired_unix_s = node.pairings().peers[&fingerprint].paired_unix_s;
        let ends_unix_s = calendar.as_secs().max(paired_unix_s) + u64::from(stay_s);
        self.record_action(host, UserAction::LimitedStay(peer, seconds(ends_unix_s) - calendar));
        let edit = node.edit_peer(fingerprint, |record| {
            record.guest_for_s = Some(ends_unix_s - paired_unix_s)
        });
        // The disk may be full.
        self.world.finish(edit).ok();
    }

    /// Ends every mute and kick, as a user must before all can play again.
    pub(super) fn lift_restrictions(&mut self) {
        for &(_, action) in &self.plan.actions {
            match action {
                Action::Mute { host, device, is_muted: true } => self.mute(host, device, false),
                Action::Kick { host, peer, is_kicked: true } => self.kick(host, peer, false),
                _ => {}
            }
        }
    }

    /// The node of `host` and the key of `peer`, if the one is awake and takes the other's devices.
    fn consumer_of(&self, host: HostId, peer: HostId) -> Option<(Node, Fingerprint)> {
        let node = self.awake_node(host).filter(|_| self.plan.nodes[host.0].consumes)?;
        Some((node, self.select_peer(host, peer)?))
    }
}
