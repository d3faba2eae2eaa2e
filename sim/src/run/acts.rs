//! What users and games do.

use std::time::Duration;

use padlink_link::Peer;
use padlink_link::ports::{Player, RumbleCommand};
use padlink_link::wire::input::{InputState, axis};

use super::Run;
use crate::host::HostId;
use crate::plan::{Act, DeviceId};
use crate::trace::{Deed, Happening};

/// About 4% of a stick's travel.
const DRIFT: u16 = 1300;

impl Run<'_> {
    pub(super) fn act(&mut self, act: Act) {
        match act {
            Act::Introduce { caller, callee } => {
                if self.is_up(callee) {
                    self.note(callee, Deed::OpenedPairing);
                    self.world.open_pairing(callee);
                }
                self.call(caller, callee);
            }
            Act::Hold { device, buttons, hat } => self.handle(device, |state| {
                (0..16).for_each(|button| state.buttons.set(button, buttons >> button & 1 != 0));
                state.povs[0] = hat;
            }),
            Act::Steer { device, to } => self.handle(device, |state| {
                [state.axes[axis::LEFT_X], state.axes[axis::LEFT_Y]] = to;
            }),
            Act::Rest(device) => {
                let mut rest = self.plan.devices[device.0].rest();
                if self.plan.devices[device.0].drifts {
                    rest.axes[axis::LEFT_X] += DRIFT;
                }
                self.handle(device, |state| *state = rest);
            }
            Act::Rumble { host, player, strength } => self.rumble(host, player, strength),
            Act::AllowDesktop { host, peer } => {
                self.note(host, Deed::AllowedDesktop(peer));
                self.edit_peer(host, peer, |record| record.gamepad_only = false);
            }
        }
    }

    /// Does what the users would have to: pairs that cannot find or do not trust each other are
    /// introduced again. All others must come back by themselves.
    pub(super) fn reintroduce(&mut self) {
        for &(caller, callee) in &self.plan.pairs {
            let knows_where = |host, peer| {
                let record = self.record(host, peer)?;
                Some(self.plan.is_abroad() || record.last_address == Some(self.world.address(peer)))
            };
            let beacons = [caller, callee].iter().all(|host| self.plan.nodes[host.0].beacons);
            let known = knows_where(caller, callee).zip(knows_where(callee, caller));
            if !self.plan.is_padlink(caller) || !self.plan.is_padlink(callee) {
                // A model does not redial, so only the padlink's memory counts.
                if !self.world.are_linked(caller, callee) {
                    self.act(Act::Introduce { caller, callee });
                }
            } else if !known.is_some_and(|(there, back)| there || back || beacons) {
                self.act(Act::Introduce { caller, callee });
            }
            self.share_all(caller, callee);
            self.share_all(callee, caller);
        }
    }

    pub(super) fn stop_all_rumble(&mut self) {
        for host in self.hosts() {
            Player::all().for_each(|player| self.rumble(host, player.number(), 0));
        }
    }

    /// Dials by code abroad, by name on a first meeting where the name can be found, and otherwise by address.
    pub(super) fn call(&mut self, caller: HostId, callee: HostId) {
        if !self.is_up(caller) {
            return;
        }
        self.note(caller, Deed::AskedFor(callee));
        if self.plan.is_abroad() {
            return self
                .world
                .code(callee)
                .into_iter()
                .for_each(|it| self.world.dial_code(caller, &it));
        }
        let findable = self.plan.nodes[caller.0].beacons || !self.plan.nodes[callee.0].beacons;
        if !self.plan.is_padlink(caller) || (findable && self.world.now() < self.plan.calm_at) {
            self.world.dial(caller, callee);
        } else {
            self.world.node(caller).connect(self.world.address(callee).into());
        }
    }

    pub(super) fn record(&self, host: HostId, peer: HostId) -> Option<Peer> {
        self.world.host(host).node()?.pairings().peers.remove(&self.world.fingerprint(peer))
    }

    pub(super) fn edit_peer(&mut self, host: HostId, peer: HostId, edit: impl FnOnce(&mut Peer)) {
        if self.is_up(host) && self.plan.is_padlink(host) {
            let (node, peer) = (self.world.node(host), self.world.fingerprint(peer));
            // The two may not be paired, or the disk may be full.
            self.world.finish(node.edit_peer(peer, edit)).ok();
        }
    }

    pub(super) fn note(&self, host: HostId, deed: Deed) {
        self.world.trace().push(Some(host), Happening::Deed(deed));
    }

    fn handle(&mut self, device: DeviceId, change: impl FnOnce(&mut InputState)) {
        if !self.is_asleep(self.plan.devices[device.0].owner) {
            self.world.play(self.pads[device.0], change);
        }
    }

    fn rumble(&mut self, host: HostId, number: u8, strong: u16) {
        let has_pad = self.is_up(host) && self.world.virtual_state(host, number).is_some();
        let Some(player) = Player::from_number(number).filter(|_| has_pad) else { return };
        self.note(host, Deed::Rumbled(player, strong));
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
