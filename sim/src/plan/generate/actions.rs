//! Draws what users and games do.

use std::ops::Range;

use padlink_link::wire::input::hat;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::choice::Choose;
use crate::plan::{Action, DeviceId, Plan};
use crate::time::millis;

/// Adds actions to a plan that has its computers and devices.
pub(in crate::plan) struct ActionGenerator<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) rng: &'a mut ChaCha8Rng,
}

impl ActionGenerator<'_> {
    /// Adds what users and games do while the faults last: pairing, bursts of input, and rumble.
    pub(in crate::plan) fn add_actions(&mut self) {
        let fault_phase_ms = self.plan.fault_phase_ms();
        for (caller, callee) in self.plan.pairs.clone() {
            self.add_action_within(0..300, Action::Pair { caller, callee });
            if self.rng.random_ratio(1, 4) {
                self.add_action_within(
                    0..fault_phase_ms,
                    Action::AllowDesktop { host: caller, peer: callee },
                );
            }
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
            let start = self.rng.random_range(700..fault_phase_ms);
            self.plan.actions.push((millis(start), Action::Rumble { host, player, strength }));
            self.add_action_within(
                start + 1..start + 1500,
                Action::Rumble { host, player, strength: 0 },
            );
        }
    }

    /// Adds a second or so of taps and stick moves, from faster than any hand to slow holds.
    fn add_input_burst(&mut self, device: DeviceId, mut at_ms: u64) {
        let longest_gap_ms = self.rng.pick(&[3, 20, 20, 150]);
        for _ in 0..self.rng.random_range(4..24) {
            let action = match self.rng.random_range(0..5) {
                0 | 1 => Action::MoveStick { device, to: self.rng.random() },
                2 => Action::Hold { device, buttons: 0, hat: None },
                _ => {
                    let hat = self.rng.pick(&[None, None, Some(hat::UP), Some(hat::DOWN_LEFT)]);
                    Action::Hold { device, buttons: self.rng.random_range(1..1 << 11), hat }
                }
            };
            self.plan.actions.push((millis(at_ms), action));
            at_ms += self.rng.random_range(1..=longest_gap_ms);
        }
        let linger_ms = self.rng.pick(&[10, 100, 1200]);
        self.add_action_within(at_ms..at_ms + linger_ms, Action::Release(device));
    }

    fn add_action_within(&mut self, span_ms: Range<u64>, action: Action) {
        self.plan.actions.push((millis(self.rng.random_range(span_ms)), action));
    }
}
