//! Connects the engine's effect renderer to the outputs of one real device.

mod forces;
mod mailbox;
mod settings;
mod sony;

use std::rc::Rc;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::models::Fact;
use padlink_link::render::{
    DeviceOutputs, ForceSet, MotorLevels, OutputProfile, Renderer, Setting, SupportedForces, Tone,
    ToneEncoder,
};
use padlink_link::reports::{SonyModel, dualshock4};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;

pub(super) use forces::ForceOutput;
pub(super) use mailbox::Mailbox;

use super::hid::Writer;
use super::os::Motors;
use super::sdl::Joystick;
use super::writer_thread::WriterThread;
use super::{Driver, SysfsControls};
use settings::SettingsWriter;
use sony::SonyWriter;

/// Plays effects on one device.
pub(super) struct Output {
    renderer: Renderer,
    outputs: RealOutputs,
    clock: Stopwatch,
}

/// The outputs that are found while a device is opened for reading.
pub(super) struct OutputHandles {
    pub(super) forces: Option<ForceOutput>,
    /// Present if SDL reads the device, and so drives its motors and lights.
    pub(super) joystick: Option<Rc<Joystick>>,
    /// Present if the device is read through evdev, and has motors that this user may drive.
    pub(super) motors: Option<Motors>,
}

/// A device, and where its other outputs are to be found.
pub(super) struct OutputTarget {
    pub(super) info: DeviceInfo,
    hid_paths: Vec<String>,
    controls: Option<SysfsControls>,
}

struct RealOutputs {
    handles: OutputHandles,
    sony: Option<SonyWriter>,
    tones: Option<WriterThread<Tone>>,
    settings: Option<SettingsWriter>,
}

/// The engine's time, counted from when this was started.
struct Stopwatch(std::time::Instant);

impl OutputTarget {
    pub(super) fn new(info: &DeviceInfo, driver: &Driver) -> Self {
        Self { info: info.clone(), hid_paths: driver.hid_paths(), controls: driver.controls() }
    }
}

impl Output {
    pub(super) fn new(target: OutputTarget, handles: OutputHandles) -> Self {
        let OutputTarget { info, hid_paths, controls } = target;
        let tones = start_tone_writer(&info, &hid_paths);
        let settings = SettingsWriter::open(&info, controls, &hid_paths);

        let mut profile = OutputProfile::default();
        profile.plays_tones = tones.is_some();
        if let Some(forces) = &handles.forces {
            profile.force_feedback = forces.kind();
        }
        if let Some(joystick) = &handles.joystick {
            profile.sony_model = joystick.sony_model();
            profile.firmware = joystick.firmware();
        }
        let sony = SonyWriter::open(&info, profile, &hid_paths);
        Self {
            renderer: Renderer::new(&info, profile),
            outputs: RealOutputs { handles, sony, tones, settings },
            clock: Stopwatch::start(),
        }
    }

    pub(super) fn play(&mut self, effect: &Effect) {
        self.renderer.play(self.clock.now(), effect, &mut self.outputs);
    }

    /// Renews the motors if that is due.
    pub(super) fn renew(&mut self) {
        self.renderer.handle_timeout(self.clock.now(), &mut self.outputs);
    }

    pub(super) fn stop(&mut self) {
        self.renderer.stop(self.clock.now(), &mut self.outputs);
    }
}

impl DeviceOutputs for RealOutputs {
    fn set_motors(&mut self, levels: MotorLevels) {
        if let Some(sony) = &self.sony {
            sony.rumble(levels.main);
        } else if let Some(joystick) = &self.handles.joystick {
            joystick.rumble(levels.main, levels.triggers);
        } else if let Some(motors) = &self.handles.motors {
            motors.set(levels.main);
        }
    }

    fn send_sony_report(&mut self, body: &[u8]) -> bool {
        if let Some(sony) = &self.sony {
            sony.send(body);
            return true;
        }
        let sdl_effect = match SonyModel::of_output(body) {
            SonyModel::DualShock4 => dualshock4::output_fields(body),
            _ => body,
        };
        self.handles.joystick.as_ref().is_some_and(|joystick| joystick.send_effect(sdl_effect))
    }

    fn open_force_feedback(&mut self) -> Result<SupportedForces, String> {
        self.handles.forces.as_mut().map_or(Ok(SupportedForces::default()), ForceOutput::open)
    }

    fn play_forces(&mut self, forces: ForceSet) {
        if let Some(output) = &self.handles.forces {
            output.play(forces);
        }
    }

    fn play_tone(&mut self, tone: Tone) {
        if let Some(tones) = &self.tones {
            tones.order(tone);
        }
    }

    fn apply_setting(&mut self, setting: Setting) {
        if let Some(joystick) = &self.handles.joystick {
            match setting {
                Setting::Player(number) => joystick.set_player_index(number.checked_sub(1)),
                Setting::GuidePercent(percent) => joystick.set_guide_light(percent),
                _ => {}
            }
        }
        if let (Some(sony), Setting::Player(_)) = (&self.sony, setting) {
            sony.handle_lights_set_by_sdl();
        }
        if let Some(settings) = &mut self.settings {
            settings.set(setting);
        }
    }
}

impl Stopwatch {
    fn start() -> Self {
        Self(std::time::Instant::now())
    }

    fn now(&self) -> Instant {
        Instant::default() + self.0.elapsed()
    }
}

/// Tones go to a Switch pad as raw reports, because SDL fixes the pitch, and passes no effect to a
/// pair of Joy-Cons. Gives `None` for any other pad, and for one that cannot be written to.
fn start_tone_writer(info: &DeviceInfo, hid_paths: &[String]) -> Option<WriterThread<Tone>> {
    if !info.is(Fact::HdRumble) {
        return None;
    }
    let writer = Writer::open(hid_paths)?;
    let mut encoder = ToneEncoder::default();
    WriterThread::start("tones", move |&tone: &Tone| {
        writer.write(&encoder.encode(tone));
        // A new tone must not cut this wait short.
        std::thread::sleep(ToneEncoder::INTERVAL);
        tone.is_sounding().then_some(Duration::ZERO)
    })
}
