//! Chooses between a device's force feedback and its motors.
//!
//! Nearly every wheel says that it can rumble, and its driver plays that as a wave of up to full
//! torque. So rumble never goes to the motors of a device that can push.

use std::rc::Rc;

use super::forces::{Effects, Forces};
use super::scene::Scene;
use super::stronger;
use crate::gamepads::sdl::{Haptic, Joystick};

type Opened = (Box<dyn Effects>, Option<Haptic>);

/// Dropping it ends every force.
pub(crate) struct ForceFeedback {
    state: State,
    /// What it calls rumble may be torque.
    may_push: bool,
}

enum State {
    /// It is opened for the first force, as that lets go of the device's own spring.
    Unopened(Box<dyn FnOnce() -> Result<Opened, String>>),
    /// The forces end before SDL's hold on the device does.
    Open {
        forces: Forces,
        _haptic: Option<Haptic>,
    },
    OnlyMotors,
    Failed,
}

impl ForceFeedback {
    /// For a device that has at most motors.
    pub(crate) fn none() -> Self {
        Self { state: State::OnlyMotors, may_push: false }
    }

    /// For a device that is known to push.
    #[cfg(target_os = "linux")]
    pub(crate) fn of_driver(
        open: impl FnOnce() -> Result<Box<dyn Effects>, String> + 'static,
    ) -> Self {
        Self { state: State::Unopened(Box::new(|| Ok((open()?, None)))), may_push: true }
    }

    /// SDL says only that a device has some effects, which those of many a gamepad's driver are.
    pub(crate) fn of_sdl(joystick: Rc<Joystick>, may_push: bool) -> Self {
        let open = move || Haptic::open(joystick).map(|haptic| (haptic.effects(), Some(haptic)));
        Self { state: State::Unopened(Box::new(open)), may_push }
    }

    /// Plays what it can of a scene and of rumble, and gives what is left for the motors.
    pub(super) fn play(&mut self, name: &str, scene: Scene, rumble: [u16; 2]) -> [u16; 2] {
        if scene != Scene::default() || (self.may_push && rumble != [0, 0]) {
            self.open(name);
        }
        match &self.state {
            State::Open { forces, .. } if self.may_push => {
                forces.play(scene.with(&Scene::of_rumble(rumble)));
                [0, 0]
            }
            State::Open { forces, .. } => {
                forces.play(scene);
                rumble
            }
            State::Failed if self.may_push => [0, 0],
            _ => stronger(rumble, scene.as_rumble()),
        }
    }

    fn open(&mut self, name: &str) {
        self.state = match std::mem::replace(&mut self.state, State::Failed) {
            State::Unopened(open) => match open() {
                Ok((effects, _haptic)) => Forces::start(effects)
                    .map_or(State::OnlyMotors, |forces| State::Open { forces, _haptic }),
                Err(reason) => {
                    tracing::warn!("{name:?} plays no forces: {reason}");
                    State::Failed
                }
            },
            decided => decided,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wheel_whose_force_feedback_does_not_open_gets_no_rumble_in_its_place() {
        let broken = |may_push| {
            let state = State::Unopened(Box::new(|| Err("it is busy".into())));
            ForceFeedback { state, may_push }.play("Device", Scene::default(), [9, 9])
        };
        assert_eq!([true, false].map(broken), [[0, 0], [9, 9]]);
    }
}
