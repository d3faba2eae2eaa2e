//! What users and games do.

use padlink_link::ports::Player;
use padlink_link::wire::input::{InputState, axis};
use padlink_link::{Fingerprint, Node, Peer};

use super::Run;
use super::games::Game;
use crate::plan::{Action, DeviceId, DeviceKind, Fault, HostFault};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};

/// About 4% of a stick's travel.
const DRIFT: u16 = 1300;

impl Run<'_> {
    pub(super) fn perform(&mut self, action: Action) {
        let plan = self.plan;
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
            Action::MoveTriggers { device, to } => self.set_input(device, |state| {
                [state.axes[axis::LEFT_TRIGGER], state.axes[axis::RIGHT_TRIGGER]] = to;
            }),
            Action::Release(device) => {
                let mut rest = self.plan.devices[device.0].rest();
                if self.plan.devices[device.0].drifts {
                    rest.axes[axis::LEFT_X] += DRIFT;
                }
                self.set_input(device, |state| *state = rest);
            }
            Action::MoveMouse { device, counts } => {
                if !self.is_asleep(plan.devices[device.0].owner) {
                    self.world.move_mouse(self.pads[device.0], counts.into());
                }
            }
            Action::Rumble { host, player, strength } => {
                self.in_game(host, |game| game.rumble(numbered(player), strength));
            }
            Action::Push { host, device, level } => {
                self.in_game(host, |game| game.push(&plan.devices[device.0], level));
            }
            Action::Light { host, device, red } => {
                self.in_game(host, |game| game.light(&plan.devices[device.0], red));
            }
            Action::Sound { host, device, sample } => {
                self.in_game(host, |game| game.play_sound(&plan.devices[device.0], sample));
            }
            Action::Haptics { host, device, level } => {
                self.in_game(host, |game| game.play_haptics(&plan.devices[device.0], level));
            }
            Action::Assign { host, device, player } => self.assign(host, device, numbered(player)),
            Action::AllowDesktop { host, peer } => {
                self.record_action(host, UserAction::AllowedDesktop(peer));
                self.edit_peer(host, peer, |record| record.gamepad_only = false);
            }
            Action::Mute { host, device, is_muted } => self.mute(host, device, is_muted),
            Action::Kick { host, peer, is_kicked } => self.kick(host, peer, is_kicked),
            Action::LimitStay { host, peer, stay_s } => self.limit_stay(host, peer, stay_s),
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

    /// Restarts a PadForge that lacks a link across the internet, and returns whether there was one.
    /// The model looks up its address and joins its relay only as it starts.
    pub(super) fn restart_lost_padforge(&mut self) -> bool {
        if !self.plan.uses_internet() {
            return false;
        }
        let lacks_link = |host| self.plan.peers_of(host).any(|it| !self.world.are_linked(host, it));
        let is_lost = |&host: &HostId| !self.plan.is_padlink(host) && lacks_link(host);
        let Some(lost) = self.hosts().find(is_lost) else { return false };
        self.world.restart_with(lost, |_| ());
        true
    }

    /// Whether two hosts cannot link by themselves, because trust or an address is missing.
    fn needs_user(&self, caller: HostId, callee: HostId) -> bool {
        // A PadForge model never redials.
        if !self.plan.is_padlink(caller) || !self.plan.is_padlink(callee) {
            return !self.world.are_linked(caller, callee);
        }
        let Some(callee_record) = self.peer_record(caller, callee) else { return true };
        let Some(caller_record) = self.peer_record(callee, caller) else { return true };
        let has_beacons = [caller, callee].iter().all(|host| self.plan.nodes[host.0].beacons);
        // A firewall keeps out beacons as well as calls.
        let is_open = |host| self.world.accepts_at(host, self.world.address(host));
        let is_current = |record: &Peer, host| {
            record.last_address.is_some_and(|it| self.world.accepts_at(host, it))
        };
        // A node that was told that it is unpaired stops dialling, even if that was never saved.
        let has_revoked = |host, peer| {
            let is_limit = |&(_, action): &_| matches!(action, Action::LimitStay { host: by, peer: of, .. } if (by, of) == (host, peer));
            self.plan.faults.iter().any(|it| it.kind == Fault::Host(host, HostFault::Revoke(peer)))
                || self.plan.actions.iter().any(is_limit)
        };
        let findable = self.plan.uses_internet()
            || (has_beacons && is_open(caller) && is_open(callee))
            || (is_current(&callee_record, callee) && !has_revoked(callee, caller))
            || (is_current(&caller_record, caller) && !has_revoked(caller, callee));
        !findable
    }

    pub(super) fn in_game(&mut self, host: HostId, act: impl FnOnce(&mut Game<'_>)) {
        if self.is_up(host) {
            act(&mut Game { world: self.world, host });
        }
    }

    /// Has each wheel buzz, first for its owner's user and then for a consumer's.
    pub(super) fn identify_wheels(&mut self) {
        for (consumer, device) in self.plan.remote_devices() {
            let wheel = &self.plan.devices[device.0];
            for host in [wheel.owner, consumer] {
                if let (DeviceKind::Wheel, Some(node)) = (wheel.kind, self.world.running_node(host))
                {
                    self.record_action(host, UserAction::Identified(wheel.id.clone()));
                    let owner = self.world.fingerprint(wheel.owner);
                    // A link may be just coming back.
                    self.world.finish(node.identify(owner, &wheel.id)).ok();
                }
            }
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
        if let Some(peer) = self.select_peer(host, peer) {
            let node = self.world.node(host);
            // The disk may be full.
            self.world.finish(node.edit_peer(peer, edit)).ok();
        }
    }

    /// Whom the user of `host` gets by typing the short fingerprint of a paired `peer`, as padlink's
    /// own hints do.
    pub(super) fn select_peer(&self, host: HostId, peer: HostId) -> Option<Fingerprint> {
        let pairings = self.awake_node(host)?.pairings();
        let meant = self.world.fingerprint(peer);
        if !pairings.peers.contains_key(&meant) {
            return None;
        }
        pairings.matching(&meant.short()).first().copied()
    }

    pub(super) fn record_action(&self, host: HostId, action: UserAction) {
        self.world.trace().push(Some(host), TraceEvent::User(action));
    }

    pub(super) fn set_input(&mut self, device: DeviceId, change: impl FnOnce(&mut InputState)) {
        if !self.is_asleep(self.plan.devices[device.0].owner) {
            self.world.set_input(self.pads[device.0], change);
        }
    }

    pub(super) fn awake_node(&self, host: HostId) -> Option<Node> {
        self.world.running_node(host).filter(|_| self.is_up(host))
    }

    fn assign(&mut self, host: HostId, device: DeviceId, player: Player) {
        let Some(node) = self.awake_node(host) else { return };
        let is_gamepad =
            |id: &str| self.plan.devices.iter().any(|it| it.id == id && it.kind.is_gamepad());
        let planned = &self.plan.devices[device.0];
        let is_offered = node.status().remote.iter().any(|it| it.info.id == planned.id);
        let seats = node.pairings().seats;
        let mut on_player = seats.iter().filter(|seat| seat.player == Some(player));
        if is_offered && is_gamepad(&planned.id) && on_player.all(|seat| is_gamepad(&seat.id)) {
            self.record_action(host, UserAction::Assigned(planned.id.clone(), player));
            let owner = self.world.fingerprint(planned.owner);
            // The disk may be full.
            self.world.finish(node.assign(owner, &planned.id, Some(player))).ok();
        }
    }
}

fn numbered(player: u8) -> Player {
    Player::from_number(player).expect("a plan has only players that exist")
}
