//! Gives each effect to the part of a device that can play it, or plays the nearest thing.

mod forces;
mod mailbox;
mod panel;
mod scene;
mod sony;
mod tone;

use std::mem;
use std::time::{Duration, Instant};

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::output::{Effect, Vibration};

pub(super) use mailbox::Mailbox;
pub(super) use panel::Setting;
pub(super) use scene::{Abilities, Direction, Force, ForceKind};
pub(super) use sony::SonyModel;

use super::Driver;
use super::os::Motors;
use super::sdl::Joystick;
use forces::Forces;
use panel::Panel;
use scene::Scene;
use sony::SonyPad;
use tone::{HdRumble, Tone};

/// SDL ends any rumble after 65 s, unless it is asked for again.
const RENEW_RUMBLE_AFTER: Duration = Duration::from_secs(30);

/// Plays effects on one device. Drop it before its joystick.
pub(super) struct Output {
    info: DeviceInfo,
    asked: Asked,
    /// The main motors and the triggers' as last written, and when.
    written: ([[u16; 2]; 2], Instant),
    /// Present where SDL would write to the pad with its joystick lock held.
    motors: Option<Motors>,
    /// Force feedback is opened for the first force, as that lets go of the device's own spring.
    forces_are_unopened: bool,
    forces: Option<Forces>,
    sony: Option<SonyPad>,
    /// SDL does not know about rumble that a Sony report started, so only another can stop it.
    sony_rumbles: bool,
    hd_rumble: Option<HdRumble>,
    panel: Option<Panel>,
}

/// What the latest effect of each kind asks of the motors and the force feedback.
#[derive(Default)]
struct Asked {
    rumble: [u16; 2],
    trigger_rumble: [u16; 2],
    tone: Tone,
    joystick: Scene,
    wheel: Scene,
}

impl Output {
    pub(super) fn new(
        info: &DeviceInfo,
        joystick: &Joystick,
        driver: &Driver,
        motors: Option<Motors>,
    ) -> Self {
        let hid_paths = driver.hid_paths();
        Self {
            info: info.clone(),
            asked: Asked::default(),
            written: ([[0; 2]; 2], Instant::now()),
            motors,
            forces_are_unopened: info.haptic,
            forces: None,
            sony: joystick.sony_model().map(SonyPad::new),
            sony_rumbles: false,
            hd_rumble: HdRumble::open(info, &hid_paths),
            panel: Panel::open(info, driver.controls(), &hid_paths),
        }
    }

    pub(super) fn play(&mut self, joystick: &Joystick, effect: &Effect) {
        match *effect {
            Effect::SonyEffect(ref body) => self.play_sony(joystick, body),
            Effect::Vibration(ref it) => self.vibrate(joystick, it),
            Effect::Wheel(ref it) => {
                self.asked.wheel = Scene::of_wheel(it);
                Setting::of_wheel(it).for_each(|setting| self.set(setting));
            }
            Effect::HapticTone { frequency_hz, amplitude } => {
                let tone = Tone { frequency_hz, amplitude };
                match &self.hd_rumble {
                    Some(actuators) => actuators.play(tone),
                    None => self.asked.tone = tone,
                }
            }
            Effect::PlayerIndex(number) => {
                joystick.set_player_index(number.checked_sub(1));
                self.set(Setting::Player(number));
            }
            Effect::GuideLed(percent) => {
                joystick.set_guide_light(percent);
                self.set(Setting::GuidePercent(percent));
            }
            _ => {}
        }
        self.render(joystick);
    }

    /// Keeps a rumble going for as long as it is not replaced.
    pub(super) fn sustain(&mut self, joystick: &Joystick) {
        let (levels, written_at) = self.written;
        if levels != [[0; 2]; 2] && written_at.elapsed() > RENEW_RUMBLE_AFTER {
            self.write_rumble(joystick, levels);
        }
    }

    pub(super) fn stop(&mut self, joystick: &Joystick) {
        self.stop_sony_rumble(joystick);
        if let Some(actuators) = self.hd_rumble.take() {
            actuators.play(Tone::default());
        }
        self.panel.iter_mut().for_each(Panel::put_out_rev_lights);
        self.asked = Asked::default();
        self.render(joystick);
    }

    fn vibrate(&mut self, joystick: &Joystick, it: &Vibration) {
        self.stop_sony_rumble(joystick);
        self.asked.rumble = [it.left, it.right];
        self.asked.trigger_rumble = [it.left_trigger, it.right_trigger];
        self.asked.joystick =
            Scene::of_vibration(it, self.info.device_type == device_type::DRIVING);
    }

    fn play_sony(&mut self, joystick: &Joystick, body: &[u8]) {
        let Some(levels) = sony::motors(body) else {
            self.send_sony(joystick, body);
            return;
        };
        if self.sony.is_some() && self.asked.rumble != [0, 0] && self.motors.is_none() {
            // SDL would go on repeating its own rumble over the report's.
            self.asked.rumble = [0, 0];
            self.render(joystick);
        }
        if self.send_sony(joystick, body) {
            self.sony_rumbles = levels != [0, 0];
        } else {
            self.asked.rumble = levels;
        }
    }

    fn stop_sony_rumble(&mut self, joystick: &Joystick) {
        let rumbling = mem::take(&mut self.sony_rumbles);
        if let Some(stop) = self.sony.as_ref().filter(|_| rumbling).map(SonyPad::stop) {
            self.send_sony(joystick, &stop);
        }
    }

    /// SDL passes an effect to any pad as raw bytes, so a peer's must reach only Sony's.
    fn send_sony(&mut self, joystick: &Joystick, body: &[u8]) -> bool {
        let effect = self.sony.as_mut().and_then(|pad| pad.sdl_effect(body));
        effect.is_some_and(|effect| joystick.send_effect(effect))
    }

    fn set(&mut self, setting: Setting) {
        if let Some(panel) = &mut self.panel {
            panel.set(setting);
        }
    }

    /// Brings the motors and the force feedback up to date with what is asked of them.
    fn render(&mut self, joystick: &Joystick) {
        let mut scene = self.asked.joystick.clone().with(&self.asked.wheel);
        let mut rumble = self.asked.main_motors(self.info.trigger_rumble);
        if !self.info.rumble {
            scene = scene.with(&Scene::of_rumble(mem::take(&mut rumble)));
        }
        if scene != Scene::default() && mem::take(&mut self.forces_are_unopened) {
            self.forces = Forces::open(joystick).unwrap_or_else(|reason| {
                tracing::warn!("{:?} plays forces only as rumble: {reason}", self.info.name);
                None
            });
        }
        match &self.forces {
            Some(forces) => forces.play(scene),
            None => rumble = stronger(rumble, scene.as_rumble()),
        }
        let levels = [rumble, self.asked.trigger_rumble];
        if levels != self.written.0 {
            self.write_rumble(joystick, levels);
        }
    }

    fn write_rumble(&mut self, joystick: &Joystick, levels @ [main, triggers]: [[u16; 2]; 2]) {
        self.written = (levels, Instant::now());
        match &self.motors {
            Some(motors) => motors.set(main),
            None => joystick.rumble(main, triggers),
        }
    }
}

impl Asked {
    /// Triggers without motors of their own borrow the light one, at half strength.
    fn main_motors(&self, has_trigger_motors: bool) -> [u16; 2] {
        let [left, right] = self.trigger_rumble;
        let borrowed = if has_trigger_motors { 0 } else { left.max(right) / 2 };
        stronger(stronger(self.rumble, self.tone.as_rumble()), [0, borrowed])
    }
}

fn stronger(a: [u16; 2], b: [u16; 2]) -> [u16; 2] {
    [a[0].max(b[0]), a[1].max(b[1])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_motors_stand_in_for_tones_and_for_triggers_that_have_none() {
        let tone = Tone { frequency_hz: 50.0, amplitude: 1.0 };
        let asked = Asked { rumble: [1, 2], trigger_rumble: [800, 0], tone, ..Asked::default() };
        assert_eq!([true, false].map(|it| asked.main_motors(it)), [[65535, 2], [65535, 400]]);
    }
}
