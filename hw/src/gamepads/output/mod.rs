//! Gives each effect to the part of a device that can play it, or plays the nearest thing.

mod feedback;
mod forces;
mod mailbox;
mod panel;
mod rumble;
mod scene;
mod sony;
mod tone;

use std::rc::Rc;

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::output::{Effect, Vibration};

pub(super) use feedback::ForceFeedback;
pub(super) use forces::Effects;
pub(super) use mailbox::Mailbox;
pub(super) use panel::Setting;
pub(super) use rumble::Rumble;
pub(super) use scene::{Abilities, Direction, Force, ForceKind};
pub(super) use sony::SonyModel;

use super::Driver;
use super::sdl::Joystick;
use panel::Panel;
use scene::Scene;
use tone::{HdRumble, Tone};

/// Plays effects on one device.
pub(super) struct Output {
    info: DeviceInfo,
    asked: Asked,
    force_feedback: ForceFeedback,
    rumble: Rumble,
    hd_rumble: Option<HdRumble>,
    panel: Option<Panel>,
    /// Present if SDL reads the device, and so sets its lights.
    joystick: Option<Rc<Joystick>>,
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
        driver: &Driver,
        (rumble, force_feedback): (Rumble, ForceFeedback),
        joystick: Option<Rc<Joystick>>,
    ) -> Self {
        let hid_paths = driver.hid_paths();
        Self {
            info: info.clone(),
            asked: Asked::default(),
            force_feedback,
            rumble,
            hd_rumble: HdRumble::open(info, &hid_paths),
            panel: Panel::open(info, driver.controls(), &hid_paths),
            joystick,
        }
    }

    pub(super) fn play(&mut self, effect: &Effect) {
        match *effect {
            Effect::SonyEffect(ref body) => self.play_sony(body),
            Effect::Vibration(ref it) => self.vibrate(it),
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
                self.joystick.iter().for_each(|it| it.set_player_index(number.checked_sub(1)));
                self.rumble.set_player(number);
                self.set(Setting::Player(number));
            }
            Effect::GuideLed(percent) => {
                self.joystick.iter().for_each(|it| it.set_guide_light(percent));
                self.set(Setting::GuidePercent(percent));
            }
            _ => {}
        }
        self.render();
    }

    /// Keeps a rumble going for as long as it is not replaced.
    pub(super) fn sustain(&mut self) {
        self.rumble.sustain();
    }

    pub(super) fn stop(&mut self) {
        self.rumble.stop_sony_rumble();
        if let Some(actuators) = self.hd_rumble.take() {
            actuators.play(Tone::default());
        }
        self.panel.iter_mut().for_each(Panel::put_out_rev_lights);
        self.asked = Asked::default();
        self.render();
    }

    fn vibrate(&mut self, it: &Vibration) {
        self.rumble.stop_sony_rumble();
        self.asked.rumble = [it.left, it.right];
        self.asked.trigger_rumble = [it.left_trigger, it.right_trigger];
        self.asked.joystick =
            Scene::of_vibration(it, self.info.device_type == device_type::DRIVING);
    }

    fn play_sony(&mut self, body: &[u8]) {
        let levels = sony::motors(body);
        if levels.is_some() && self.rumble.takes_sony_reports() && self.asked.rumble != [0, 0] {
            // SDL would go on repeating its own rumble over the report's.
            self.asked.rumble = [0, 0];
            self.render();
        }
        if !self.rumble.play_sony(body) {
            self.asked.rumble = levels.unwrap_or(self.asked.rumble);
        }
    }

    fn set(&mut self, setting: Setting) {
        if let Some(panel) = &mut self.panel {
            panel.set(setting);
        }
    }

    /// Brings the motors and the force feedback up to date with what is asked of them.
    fn render(&mut self) {
        let scene = self.asked.joystick.clone().with(&self.asked.wheel);
        let rumble = self.asked.main_motors(self.info.trigger_rumble);
        let left_for_motors = self.force_feedback.play(&self.info.name, scene, rumble);
        self.rumble.set([left_for_motors, self.asked.trigger_rumble]);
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
