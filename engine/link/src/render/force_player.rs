//! Keeps the effects that are stored in a wheel or a joystick equal to a set of forces.

use std::mem;
use std::time::Duration;

use padlink_core::Instant;

use super::force_set::{DeviceForce, ForceSet, SupportedForces};
use crate::limits::FORCE_SAMPLE;

/// A device's store of force-feedback effects. Each call can block.
pub trait EffectStore {
    /// Starts a force that plays until it is ended, and returns its number if that worked.
    fn start(&mut self, force: &DeviceForce) -> Option<i32>;

    /// Replaces a playing force with another of its kind, and returns whether that worked.
    fn change(&mut self, id: i32, force: &DeviceForce) -> bool;

    /// Stops a force, and frees its place.
    fn end(&mut self, id: i32);

    /// Sets the device's own centring spring. 65535 is full strength.
    fn set_auto_center(&mut self, strength: u16);
}

/// Plays sets of forces on one device, with the fewest writes.
#[derive(Debug)]
pub struct ForcePlayer {
    supported: SupportedForces,
    /// Each force in the store, and its number there.
    playing: Vec<(DeviceForce, i32)>,
    auto_center: u16,
}

impl ForcePlayer {
    /// A player for a device whose store is empty, and whose centring spring is off.
    pub fn new(supported: SupportedForces) -> Self {
        Self { supported, playing: Vec::new(), auto_center: 0 }
    }

    /// Makes the device play `forces` and nothing else.
    ///
    /// A wave that the device lacks is played as a series of constant forces. In that case this
    /// returns how soon to call it again with the same set.
    pub fn play(
        &mut self,
        now: Instant,
        forces: &ForceSet,
        store: &mut dyn EffectStore,
    ) -> Option<Duration> {
        let fitted = forces.fit(&self.supported, Duration::from_micros(now.as_micros()));
        self.write_forces(fitted.forces, store);
        if self.auto_center != fitted.auto_center {
            self.auto_center = fitted.auto_center;
            store.set_auto_center(fitted.auto_center);
        }
        forces.needs_sampling(&self.supported).then_some(FORCE_SAMPLE)
    }

    /// A force is changed in place where possible, because a restart would be felt.
    fn write_forces(&mut self, forces: Vec<DeviceForce>, store: &mut dyn EffectStore) {
        let mut unwanted = mem::take(&mut self.playing);
        let mut to_start = Vec::new();
        for force in forces {
            let same_kind = unwanted.iter().position(|(old, _)| old.kind() == force.kind());
            if let Some(index) = same_kind
                && let (old, id) = unwanted[index]
                && (old == force || store.change(id, &force))
            {
                unwanted.remove(index);
                self.playing.push((force, id));
            } else {
                to_start.push(force);
            }
        }
        // Ending comes first, because a device has room for only a few effects.
        for (_, id) in unwanted {
            store.end(id);
        }
        for force in to_start {
            self.playing.extend(store.start(&force).map(|id| (force, id)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::render::ForceKind;
    use crate::wire::output::Wheel;

    #[derive(Default)]
    struct Store {
        calls: Vec<String>,
        last_id: i32,
        refuses_changes: bool,
    }

    impl EffectStore for Store {
        fn start(&mut self, _: &DeviceForce) -> Option<i32> {
            self.last_id += 1;
            self.calls.push(format!("start {}", self.last_id));
            Some(self.last_id)
        }

        fn change(&mut self, id: i32, _: &DeviceForce) -> bool {
            self.calls.push(format!("change {id}"));
            !self.refuses_changes
        }

        fn end(&mut self, id: i32) {
            self.calls.push(format!("end {id}"));
        }

        fn set_auto_center(&mut self, strength: u16) {
            self.calls.push(format!("centre {strength}"));
        }
    }

    fn calls_for(mut store: Store, frames: &[(i16, i32)]) -> Vec<String> {
        let mut player = ForcePlayer::new(SupportedForces::matching(|_| true));
        for &(force, auto_center) in frames {
            let forces = ForceSet::of_wheel(&Wheel { force, auto_center, ..Wheel::default() });
            assert_eq!(player.play(at_ms(0), &forces, &mut store), None);
        }
        store.calls
    }

    #[test]
    fn only_what_differs_is_written_and_a_force_changes_in_place() {
        let calls = calls_for(Store::default(), &[(5, 0), (5, 0), (6, 9), (0, 9), (0, 0)]);
        assert_eq!(calls, ["start 1", "change 1", "centre 9", "end 1", "centre 0"]);
    }

    #[test]
    fn a_force_that_cannot_be_changed_ends_before_its_successor_starts() {
        let store = Store { refuses_changes: true, ..Store::default() };
        assert_eq!(
            calls_for(store, &[(5, 0), (6, 0)]),
            ["start 1", "change 1", "end 1", "start 2"]
        );
    }

    #[test]
    fn a_wave_that_the_device_lacks_is_sampled() {
        let mut player =
            ForcePlayer::new(SupportedForces::matching(|it| it == ForceKind::Constant));
        let mut store = Store::default();
        let wave = ForceSet::of_rumble([u16::MAX, 0]);
        for ms in [0, 4] {
            assert_eq!(player.play(at_ms(ms), &wave, &mut store), Some(FORCE_SAMPLE));
        }
        assert_eq!(store.calls, ["start 1", "change 1"]);
    }
}
