//! The renderer's fallbacks and renewal, against a device that records each write.

use super::*;
use crate::pacing::at_ms;
use crate::reports::{SonyModel, padded_body};
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::{Effect, Vibration, Wheel};

#[derive(Debug, PartialEq)]
enum Write {
    Motors([u16; 2]),
    Sony(Vec<u8>),
    Open,
    Forces(ForceSet),
    Tone(Tone),
    Setting(Setting),
}

struct Device {
    writes: Vec<Write>,
    takes_sony_reports: bool,
    forces: Result<SupportedForces, String>,
}

impl DeviceOutputs for Device {
    fn set_motors(&mut self, levels: MotorLevels) {
        self.writes.push(Write::Motors(levels.main));
    }

    fn send_sony_report(&mut self, body: &[u8]) -> bool {
        self.writes.push(Write::Sony(body.to_vec()));
        self.takes_sony_reports
    }

    fn open_force_feedback(&mut self) -> Result<SupportedForces, String> {
        self.writes.push(Write::Open);
        self.forces.clone()
    }

    fn play_forces(&mut self, forces: ForceSet) {
        self.writes.push(Write::Forces(forces));
    }

    fn play_tone(&mut self, tone: Tone) {
        self.writes.push(Write::Tone(tone));
    }

    fn apply_setting(&mut self, setting: Setting) {
        self.writes.push(Write::Setting(setting));
    }
}

struct Fixture {
    renderer: Renderer,
    device: Device,
}

impl Fixture {
    fn new(profile: OutputProfile) -> Self {
        let forces = Ok(SupportedForces::matching(|_| true));
        Self {
            renderer: Renderer::new(&DeviceInfo::default(), profile),
            device: Device { writes: Vec::new(), takes_sony_reports: true, forces },
        }
    }

    fn plain_pad() -> Self {
        Self::new(OutputProfile::default())
    }

    fn dualsense() -> Self {
        Self::new(OutputProfile { sony_model: Some(SonyModel::DualSense), ..Default::default() })
    }

    fn with_forces(force_feedback: ForceFeedback) -> Self {
        Self::new(OutputProfile { force_feedback, ..OutputProfile::default() })
    }

    fn play(&mut self, effect: Effect) -> Vec<Write> {
        self.renderer.play(at_ms(0), &effect, &mut self.device);
        std::mem::take(&mut self.device.writes)
    }

    fn advance_to(&mut self, ms: u64) -> Vec<Write> {
        self.renderer.handle_timeout(at_ms(ms), &mut self.device);
        std::mem::take(&mut self.device.writes)
    }

    fn stop(&mut self) -> Vec<Write> {
        self.renderer.stop(at_ms(0), &mut self.device);
        std::mem::take(&mut self.device.writes)
    }
}

fn rumble(left: u16, right: u16) -> Effect {
    Effect::Vibration(Vibration::rumble(left, right))
}

fn dualsense_body(start: &[u8]) -> Vec<u8> {
    padded_body(47, start)
}

#[test]
fn a_rumble_is_renewed_every_two_seconds_until_it_stops() {
    let mut pad = Fixture::plain_pad();
    assert_eq!(pad.play(rumble(1, 2)), [Write::Motors([1, 2])]);
    assert_eq!(pad.play(rumble(1, 2)), []);
    assert_eq!(pad.advance_to(1999), []);
    assert_eq!(pad.advance_to(2000), [Write::Motors([1, 2])]);
    assert_eq!(pad.renderer.deadline(), at_ms(4000));
    assert_eq!(pad.play(rumble(0, 0)), [Write::Motors([0, 0])]);
    assert_eq!(pad.advance_to(60_000), []);
}

#[test]
fn a_sony_rumble_is_renewed_and_stopped_by_reports_that_set_only_the_motors() {
    let mut pad = Fixture::dualsense();
    let with_lightbar = dualsense_body(&[0x03, 0x04, 7, 8]);
    assert_eq!(pad.play(Effect::SonyEffect(with_lightbar.clone())), [Write::Sony(with_lightbar)]);
    assert_eq!(pad.advance_to(2000), [Write::Sony(dualsense_body(&[0x03, 0, 7, 8]))]);
    assert_eq!(pad.stop(), [Write::Sony(dualsense_body(&[0x03]))]);
    assert_eq!(pad.advance_to(60_000), []);
}

#[test]
fn plain_rumble_and_a_sony_rumble_each_stop_the_other() {
    let mut pad = Fixture::dualsense();
    let body = dualsense_body(&[0x03, 0, 7, 8]);
    pad.play(rumble(1, 2));
    assert_eq!(
        pad.play(Effect::SonyEffect(body.clone())),
        [Write::Motors([0, 0]), Write::Sony(body)]
    );
    assert_eq!(
        pad.play(rumble(1, 2)),
        [Write::Sony(dualsense_body(&[0x03])), Write::Motors([1, 2])]
    );
}

#[test]
fn a_sony_report_that_cannot_be_sent_is_played_as_rumble() {
    let report = Effect::SonyEffect(dualsense_body(&[0x03, 0, 1, 2]));
    assert_eq!(Fixture::plain_pad().play(report.clone()), [Write::Motors([514, 257])]);

    let mut pad = Fixture::dualsense();
    pad.device.takes_sony_reports = false;
    assert_eq!(pad.play(report).last(), Some(&Write::Motors([514, 257])));
}

#[test]
fn the_main_motors_stand_in_for_tones_and_for_triggers_that_have_none() {
    for (trigger_rumble, expected) in [(true, [65535, 2]), (false, [65535, 400])] {
        let mut pad = Fixture::plain_pad();
        let device = DeviceInfo { trigger_rumble, ..DeviceInfo::default() };
        pad.renderer = Renderer::new(&device, OutputProfile::default());
        pad.play(Effect::Vibration(Vibration { left_trigger: 800, ..Vibration::rumble(1, 2) }));
        let tone = Effect::HapticTone { frequency_hz: 50.0, amplitude: 1.0 };
        assert_eq!(pad.play(tone), [Write::Motors(expected)]);
    }
}

#[test]
fn a_pad_that_plays_tones_gets_them_whole_and_is_silenced_at_the_end() {
    let mut pad = Fixture::new(OutputProfile { plays_tones: true, ..OutputProfile::default() });
    let writes = pad.play(Effect::HapticTone { frequency_hz: 50.0, amplitude: 1.0 });
    assert_eq!(writes, [Write::Tone(Tone { frequency_hz: 50.0, amplitude: 1.0 })]);
    assert_eq!(pad.stop(), [Write::Tone(Tone::default())]);
}

#[test]
fn a_wheel_is_opened_for_its_first_force_and_its_motors_never_get_rumble() {
    let mut wheel = Fixture::with_forces(ForceFeedback::WheelOrJoystick);
    assert_eq!(wheel.play(rumble(0, 0)), []);
    let waves = |levels| Write::Forces(ForceSet::of_rumble(levels));
    assert_eq!(wheel.play(rumble(900, 0)), [Write::Open, waves([900, 0])]);
    assert_eq!(wheel.play(rumble(0, 900)), [waves([0, 900])]);
    assert_eq!(wheel.stop(), [Write::Forces(ForceSet::default())]);
}

#[test]
fn a_wheel_whose_force_feedback_does_not_open_gets_no_rumble_in_its_place() {
    let writes = |force_feedback| {
        let mut fixture = Fixture::with_forces(force_feedback);
        fixture.device.forces = Err("it is busy".into());
        fixture.play(rumble(9, 9))
    };
    assert_eq!(writes(ForceFeedback::WheelOrJoystick), [Write::Open]);
    assert_eq!(writes(ForceFeedback::Gamepad), [Write::Motors([9, 9])]);
}

#[test]
fn a_device_that_turns_out_to_have_only_motors_plays_forces_as_rumble() {
    let mut pad = Fixture::with_forces(ForceFeedback::Gamepad);
    pad.device.forces = Ok(SupportedForces::matching(|kind| kind != ForceKind::Constant));
    let writes = pad.play(Effect::Wheel(Wheel { force: 100, ..Wheel::default() }));
    assert_eq!(writes[1..], [Write::Open, Write::Motors([200, 0])]);
}

#[test]
fn a_stop_turns_the_rev_lights_off_only_if_they_are_on() {
    let mut wheel = Fixture::plain_pad();
    wheel.play(Effect::Wheel(Wheel { leds_valid: true, led_mask: 3, ..Wheel::default() }));
    assert_eq!(wheel.stop(), [Write::Setting(Setting::RevLights(0))]);
    assert_eq!(wheel.stop(), []);
}
