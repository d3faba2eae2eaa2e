//! The motors and force feedback of a real pad, driven by the engine's effect renderer as
//! `padlink-hw` drives them.
//!
//! Nothing else in a world depends on them, so they need no timer. Whenever they are used, they
//! first catch up with the renewals that were due since.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::models::Fact;
use padlink_link::render::{
    DeviceForce, DeviceOutputs, EffectStore, ForceFeedback, ForcePlayer, ForceSet, MotorLevels,
    OutputProfile, Renderer, Setting, SupportedForces, Tone,
};
use padlink_link::reports::SonyModel;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;

/// Like a DualShock 4, every simulated pad stops its motors this long after the last write.
const MOTOR_TIMEOUT: Duration = Duration::from_secs(5);

/// What someone who holds a real pad feels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PadOutputs {
    /// The low- and high-frequency motors.
    pub motors: [u16; 2],
    /// The forces that a wheel or a joystick is playing.
    pub forces: Vec<DeviceForce>,
}

impl PadOutputs {
    /// The most that its pushes and waves add up to. Full torque is 32,767.
    pub fn torque(&self) -> u32 {
        let peak = |force: &DeviceForce| match *force {
            DeviceForce::Constant { level: peak, .. }
            | DeviceForce::Wave { magnitude: peak, .. } => u32::from(peak.unsigned_abs()),
            _ => 0,
        };
        self.forces.iter().map(peak).sum()
    }
}

/// One real pad's outputs, and the renderer that drives them.
pub(super) struct RenderedPad {
    renderer: Renderer,
    hardware: Hardware,
}

struct Hardware {
    now: Instant,
    has_force_feedback: bool,
    motors: [u16; 2],
    motors_stop_at: Instant,
    player: ForcePlayer,
    store: Store,
}

#[derive(Default)]
struct Store {
    forces: BTreeMap<i32, DeviceForce>,
    last_id: i32,
}

impl RenderedPad {
    pub(super) fn new(info: &DeviceInfo) -> Self {
        let mut profile = OutputProfile::default();
        if info.is(Fact::DualSense) {
            profile.sony_model = Some(SonyModel::DualSense);
        } else if info.is(Fact::DualShock4) {
            profile.sony_model = Some(SonyModel::DualShock4);
        }
        if info.haptic {
            profile.force_feedback = ForceFeedback::WheelOrJoystick;
        }
        let hardware = Hardware {
            now: Instant::default(),
            has_force_feedback: info.haptic,
            motors: [0, 0],
            motors_stop_at: Instant::NEVER,
            player: ForcePlayer::new(every_force()),
            store: Store::default(),
        };
        Self { renderer: Renderer::new(info, profile), hardware }
    }

    pub(super) fn play(&mut self, time: Duration, effect: &Effect) {
        self.advance_to(time);
        self.renderer.play(self.hardware.now, effect, &mut self.hardware);
    }

    pub(super) fn outputs(&mut self, time: Duration) -> PadOutputs {
        self.advance_to(time);
        let hardware = &self.hardware;
        PadOutputs {
            motors: if hardware.now < hardware.motors_stop_at { hardware.motors } else { [0, 0] },
            forces: hardware.store.forces.values().copied().collect(),
        }
    }

    fn advance_to(&mut self, time: Duration) {
        let now = Instant::default() + time;
        while let deadline = self.renderer.deadline()
            && deadline <= now
        {
            self.hardware.now = deadline;
            self.renderer.handle_timeout(deadline, &mut self.hardware);
            assert!(self.renderer.deadline() > deadline, "the renderer is in a busy loop");
        }
        self.hardware.now = now;
    }
}

impl Hardware {
    fn run_motors(&mut self, levels: [u16; 2]) {
        // P11: a wheel's driver plays rumble as a wave of up to full torque.
        assert!(!self.has_force_feedback || levels == [0, 0], "a wheel's motors got {levels:?}");
        self.motors = levels;
        self.motors_stop_at = self.now + MOTOR_TIMEOUT;
    }
}

impl DeviceOutputs for Hardware {
    fn set_motors(&mut self, levels: MotorLevels) {
        self.run_motors(levels.main);
    }

    fn send_sony_report(&mut self, body: &[u8]) -> bool {
        if let Some(levels) = SonyModel::motor_levels(body) {
            self.run_motors(levels);
        }
        true
    }

    fn open_force_feedback(&mut self) -> Result<SupportedForces, String> {
        Ok(every_force())
    }

    fn play_forces(&mut self, forces: ForceSet) {
        self.player.play(self.now, &forces, &mut self.store);
    }

    fn play_tone(&mut self, _: Tone) {}

    fn apply_setting(&mut self, _: Setting) {}
}

impl EffectStore for Store {
    fn start(&mut self, force: &DeviceForce) -> Option<i32> {
        self.last_id += 1;
        self.forces.insert(self.last_id, *force);
        Some(self.last_id)
    }

    fn change(&mut self, id: i32, force: &DeviceForce) -> bool {
        let old = self.forces.insert(id, *force).expect("only a playing force is changed");
        assert_eq!(old.kind(), force.kind(), "a force cannot change its kind");
        true
    }

    fn end(&mut self, id: i32) {
        self.forces.remove(&id).expect("only a playing force is ended");
    }

    fn set_auto_center(&mut self, _: u16) {}
}

fn every_force() -> SupportedForces {
    SupportedForces::matching(|_| true)
}
