//! What users and games do.

use std::time::Duration;

use padlink_link::Peer;
use padlink_link::ports::{Player, RumbleCommand};
use padlink_link::wire::input::{InputState, axis};

use super::Run;
use crate::plan::{Action, DeviceId};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

/// About 4% of a stick's travel.
const DRIFT: u16 = 1300;

impl Run<'_> {
    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Pair { caller, callee } => {
                if self.is_up(callee) {
                    self.record_action(callee, UserAction::OpenedPairing);
                    self.world.open_pairing(callee);
                }
                self.dial(caller, callee);
            }
            Action::Hold { device, buttons, hat } => self.set_input(device, |state| {
                (0..16).for_each(|button| state.buttons.set(button, buttons >> button & 1 != 0));
                state.povs[0] = hat;
            }),
            Action::MoveStick { device, to } => self.set_input(device, |state| {
                [state.axes[axis::LEFT_X], state.axes[axis::LEFT_Y]] = to;
            }),
            Action::Release(device) => {
                let mut rest = self.plan.devices[device.0].rest();
                if self.plan.devices[device.0].drifts {
                    rest.axes[axis::LEFT_X] += DRIFT;
                }
                self.set_input(device, |state| *state = rest);
            }
            Action::Rumble { host, player, strength } => self.rumble(host, player, strength),
            Action::AllowDesktop { host, peer } => {
                self.record_action(host, UserAction::AllowedDesktop(peer));
                self.edit_peer(host, peer, |record| record.gamepad_only = false);
            }
        }
    }

    /// Does what users would have to do after the faults: pairs again where that is needed, and
    /// shares every device again. All other links must come back by themselves.
    pub(super) fn repair_as_user(&mut self) {
        for &(caller, callee) in &self.plan.pairs {
            if self.needs_user(caller, callee) {
                self.perform(Action::Pair { caller, callee });
            }
            self.share_all(caller, callee);
            self.share_all(callee, caller);
        }
    }

    /// Whether two hosts cannot link by themselves, because trust or an address is missing.
    fn needs_user(&self, caller: HostId, callee: HostId) -> bool {
        // A PadForge model never redials.
        if !self.plan.is_padlink(caller) || !self.plan.is_padlink(callee) {
            return !self.world.are_linked(caller, callee);
        }
        let Some(callee_record) = self.peer_record(caller, callee) else { return true };
        let Some(caller_record) = self.peer_record(callee, caller) else { return true };
        let is_current =
            |record: &Peer, host| record.last_address == Some(self.world.address(host));
        let beacons = [caller, callee].iter().all(|host| self.plan.nodes[host.0].beacons);
        let findable = self.plan.uses_internet()
            || beacons
            || is_current(&callee_record, callee)
            || is_current(&caller_record, caller);
        !findable
    }

    pub(super) fn stop_all_rumble(&mut self) {
        for host in self.hosts() {
            Player::all().for_each(|player| self.rumble(host, player.number(), 0));
        }
    }

    /// Dials by code on the internet. On a LAN it dials by name while the faults last, if the name
    /// can be found, and otherwise by address.
    pub(super) fn dial(&mut self, caller: HostId, callee: HostId) {
        if !self.is_up(caller) {
            return;
        }
        self.record_action(caller, UserAction::Dialed(callee));
        if self.plan.uses_internet() {
            if let Some(code) = self.world.code(callee) {
                self.world.dial_code(caller, &code);
            }
            return;
        }
        let findable = self.plan.nodes[caller.0].beacons || !self.plan.nodes[callee.0].beacons;
        if !self.plan.is_padlink(caller) || (findable && self.world.now() < self.plan.faults_end) {
            self.world.dial(caller, callee);
        } else {
            self.world.node(caller).connect(self.world.address(callee).into());
        }
    }

    /// What the running node of `host` has on record about `peer`.
    pub(super) fn peer_record(&self, host: HostId, peer: HostId) -> Option<Peer> {
        self.world.running_node(host)?.pairings().peers.remove(&self.world.fingerprint(peer))
    }

    pub(super) fn edit_peer(&mut self, host: HostId, peer: HostId, edit: impl FnOnce(&mut Peer)) {
        if self.is_up(host) && self.plan.is_padlink(host) {
            let node = self.world.node(host);
            let peer = self.world.fingerprint(peer);
            // The two may not be paired, or the disk may be full.
            self.world.finish(node.edit_peer(peer, edit)).ok();
        }
    }

    pub(super) fn record_action(&self, host: HostId, action: UserAction) {
        self.world.trace().push(Some(host), TraceEvent::User(action));
    }

    fn set_input(&mut self, device: DeviceId, change: impl FnOnce(&mut InputState)) {
        if !self.is_asleep(self.plan.devices[device.0].owner) {
            self.world.set_input(self.pads[device.0], change);
        }
    }

    fn rumble(&mut self, host: HostId, number: u8, strong: u16) {
        if !self.is_up(host) || self.world.virtual_state(host, number).is_none() {
            return;
        }
        let Some(player) = Player::from_number(number) else { return };
        self.record_action(host, UserAction::Rumbled(player, strong));
        if strong > 0 {
            let upload = RumbleCommand::Upload {
                id: 0,
                strong,
                weak: 0,
                delay: Duration::ZERO,
                length: None,
            };
            self.world.rumble(host, number, upload);
        }
        self.world.rumble(host, number, RumbleCommand::Play { id: 0, count: (strong > 0).into() });
    }
}
