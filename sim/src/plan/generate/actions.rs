//! Draws what users and games do.

use std::ops::Range;

use padlink_link::wire::input::hat;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::plan::{Action, DeviceId, DeviceKind, Plan};
use crate::time::millis;
use crate::topology::HostId;

/// Pairing takes about this long, so that a game has nothing to play with before.
const PAIRED_BY_MS: u64 = 700;

/// Adds actions to a plan that has its computers and devices.
pub(in crate::plan) struct ActionGenerator<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) rng: &'a mut ChaCha8Rng,
}

impl ActionGenerator<'_> {
    /// Adds what users and games do while the faults last.
    pub(in crate::plan) fn add_actions(&mut self) {
        let fault_phase_ms = self.plan.fault_phase_ms();
        for (caller, callee) in self.plan.pairs.clone() {
            self.add_action_within(0..300, Action::Pair { caller, callee });
        }
        for _ in 0..self.rng.random_range(3..8) {
            let device = DeviceId(self.rng.random_range(0..self.plan.devices.len()));
            let start_ms = self.rng.random_range(500..fault_phase_ms);
            self.add_input_burst(device, start_ms);
        }
        for _ in 0..self.rng.random_range(1..6) {
            let host = self.rng.pair(self.plan).0;
            let player = self.rng.pick(&[1, 1, 1, 2]);
            let strength = self.rng.random_range(1..=u16::MAX);
            let [start, stop] =
                [strength, 0].map(|strength| Action::Rumble { host, player, strength });
            self.add_effect(start, stop);
        }
        for (host, device) in self.plan.remote_devices() {
            self.add_uses_of(host, device);
        }
        if self.rng.random_ratio(1, 3) {
            self.add_assignments();
        }
    }

    /// Has a consumer's user mute a device, kick its owner or limit its stay, while it is in play.
    pub(super) fn add_restriction(&mut self) {
        let Some(&(host, device)) = self.plan.remote_devices().choose(self.rng) else { return };
        let peer = self.plan.devices[device.0].owner;
        let start_ms = self.rng.random_range(1500..self.plan.fault_phase_ms() - 1000);
        let (start, end) = match self.rng.random_range(0..3) {
            0 => {
                let mute = |is_muted| Action::Mute { host, device, is_muted };
                (mute(true), Some(mute(false)))
            }
            1 => {
                let kick = |is_kicked| Action::Kick { host, peer, is_kicked };
                (kick(true), Some(kick(false)))
            }
            _ => (Action::LimitStay { host, peer, stay_s: self.rng.random_range(1..=3) }, None),
        };
        self.plan.actions.push((millis(start_ms), start));
        if let Some(end) = end {
            self.add_action_within(start_ms + 1..start_ms + 3000, end);
        }
        let burst_ms = start_ms - self.rng.random_range(0..100);
        self.add_input_burst(device, burst_ms);
    }

    /// Has games play haptics for the DualSenses, most of which have a sound device for them.
    pub(super) fn add_haptics(&mut self) {
        let playing_ms = PAIRED_BY_MS..self.plan.fault_phase_ms();
        for (host, device) in self.plan.remote_devices() {
            if self.plan.devices[device.0].kind != DeviceKind::DualSense {
                continue;
            }
            self.plan.devices[device.0].plays_haptics = self.rng.random_ratio(2, 3);
            for _ in 0..self.rng.random_range(1..6) {
                let level = self.rng.random();
                self.add_action_within(playing_ms.clone(), Action::Haptics { host, device, level });
            }
        }
    }

    /// Adds a second or so of taps and moves, from faster than any hand to slow holds.
    fn add_input_burst(&mut self, device: DeviceId, mut at_ms: u64) {
        let longest_gap_ms = self.rng.pick(&[3, 20, 20, 150]);
        for _ in 0..self.rng.random_range(4..28) {
            let action = self.random_input(device);
            self.plan.actions.push((millis(at_ms), action));
            at_ms += self.rng.random_range(1..=longest_gap_ms);
        }
        let linger_ms = self.rng.pick(&[10, 100, 1200]);
        self.add_action_within(at_ms..at_ms + linger_ms, Action::Release(device));
    }

    fn random_input(&mut self, device: DeviceId) -> Action {
        match (self.plan.devices[device.0].kind, self.rng.random_range(0..6)) {
            (DeviceKind::Gamepad | DeviceKind::DualSense, 5) => {
                let to = [(); 2].map(|()| self.rng.pick(&[0, 0, 30_000, u16::MAX, u16::MAX]));
                Action::MoveTriggers { device, to }
            }
            (DeviceKind::Mouse, 0..=2) => Action::MoveMouse { device, counts: self.rng.random() },
            (DeviceKind::Pedals, _) | (_, 0 | 1) => {
                Action::MoveStick { device, to: self.rng.random() }
            }
            (_, 2) => Action::Hold { device, buttons: 0, hat: None },
            _ => {
                let hat = self.rng.pick(&[None, None, Some(hat::UP), Some(hat::DOWN_LEFT)]);
                Action::Hold { device, buttons: self.rng.random_range(1..1 << 11), hat }
            }
        }
    }

    /// Adds what is done at `host` only with this kind of device.
    fn add_uses_of(&mut self, host: HostId, device: DeviceId) {
        let playing_ms = PAIRED_BY_MS..self.plan.fault_phase_ms();
        let peer = self.plan.devices[device.0].owner;
        match self.plan.devices[device.0].kind {
            DeviceKind::Wheel => {
                for _ in 0..self.rng.random_range(0..3) {
                    let level = self.rng.random_range(-20_000..=20_000);
                    let [start, stop] =
                        [level, 0].map(|level| Action::Push { host, device, level });
                    self.add_effect(start, stop);
                }
            }
            DeviceKind::DualSense => {
                for _ in 0..self.rng.random_range(1..5) {
                    let [red, sample] = self.rng.random();
                    self.add_action_within(playing_ms.clone(), Action::Light { host, device, red });
                    self.add_action_within(
                        playing_ms.clone(),
                        Action::Sound { host, device, sample },
                    );
                }
            }
            DeviceKind::Keyboard | DeviceKind::Mouse if self.rng.random_ratio(2, 3) => {
                self.add_action_within(PAIRED_BY_MS..2000, Action::AllowDesktop { host, peer });
            }
            _ if self.rng.random_ratio(1, 8) => {
                self.add_action_within(playing_ms, Action::AllowDesktop { host, peer });
            }
            _ => {}
        }
    }

    /// Moves gamepads among the first few players, so that they often come to share one.
    fn add_assignments(&mut self) {
        let playing_ms = PAIRED_BY_MS..self.plan.fault_phase_ms();
        let remote_devices = self.plan.remote_devices();
        for _ in 0..self.rng.random_range(1..4) {
            let Some(&(host, device)) = remote_devices.choose(self.rng) else { return };
            let player = self.rng.pick(&[1, 1, 2, 3]);
            self.add_action_within(playing_ms.clone(), Action::Assign { host, device, player });
        }
    }

    fn add_effect(&mut self, start: Action, stop: Action) {
        let start_ms = self.rng.random_range(PAIRED_BY_MS..self.plan.fault_phase_ms());
        self.plan.actions.push((millis(start_ms), start));
        self.add_action_within(start_ms + 1..start_ms + 1500, stop);
    }

    fn add_action_within(&mut self, span_ms: Range<u64>, action: Action) {
        self.plan.actions.push((millis(self.rng.random_range(span_ms)), action));
    }
}
