//! A device's motors, kept going for as long as they are asked for.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::sony::{self, SonyPad};
use crate::gamepads::os::Motors;
use crate::gamepads::sdl::Joystick;

/// A DualShock 4 stops by itself about 5 s after it was last told to rumble.
const RENEW_AFTER: Duration = Duration::from_secs(2);

/// The main motors, low then high, and the triggers', left then right.
type Levels = [[u16; 2]; 2];

pub(crate) struct Rumble {
    way: Way,
    levels: Levels,
    /// SDL does not know about rumble that a Sony report started. Only another report can stop
    /// that, and only this one, which sets nothing but the motors, can renew it.
    sony_rumble: Option<Vec<u8>>,
    written_at: Instant,
}

enum Way {
    Sdl {
        joystick: Rc<Joystick>,
        sony: Option<SonyPad>,
    },
    /// Absent if the device has no motors, or this user may not drive them.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "SDL drives every device"))]
    Driver(Option<Motors>),
}

impl Rumble {
    pub(crate) fn of_sdl(joystick: Rc<Joystick>) -> Self {
        let sony = joystick.sony_model().map(|model| SonyPad::new(model, joystick.firmware()));
        Self::new(Way::Sdl { joystick, sony })
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn of_driver(motors: Option<Motors>) -> Self {
        Self::new(Way::Driver(motors))
    }

    fn new(way: Way) -> Self {
        Self { way, levels: Levels::default(), sony_rumble: None, written_at: Instant::now() }
    }

    pub(super) fn set(&mut self, levels: Levels) {
        if std::mem::replace(&mut self.levels, levels) != levels {
            self.write();
        }
    }

    pub(super) fn sustain(&mut self) {
        let is_running = self.sony_rumble.is_some() || self.levels != Levels::default();
        if !is_running || self.written_at.elapsed() < RENEW_AFTER {
            return;
        }
        match self.sony_rumble.clone() {
            Some(report) => _ = self.play_sony(&report),
            None => self.write(),
        }
    }

    pub(super) fn takes_sony_reports(&self) -> bool {
        matches!(self.way, Way::Sdl { sony: Some(_), .. })
    }

    /// Says whether the device took it. SDL would pass the bytes to any pad, so a peer's must reach
    /// only Sony's.
    pub(super) fn play_sony(&mut self, body: &[u8]) -> bool {
        let Way::Sdl { joystick, sony: Some(pad) } = &mut self.way else { return false };
        let is_taken = pad.sdl_effect(body).is_some_and(|effect| joystick.send_effect(&effect));
        if let Some(levels) = sony::motors(body).filter(|_| is_taken) {
            self.sony_rumble = (levels != [0, 0]).then(|| sony::motors_alone(body));
            self.written_at = Instant::now();
        }
        is_taken
    }

    pub(super) fn stop_sony_rumble(&mut self) {
        if self.sony_rumble.take().is_some()
            && let Way::Sdl { sony: Some(pad), .. } = &self.way
        {
            self.play_sony(&pad.stop());
        }
    }

    pub(super) fn set_player(&mut self, number: u8) {
        if let Way::Sdl { sony: Some(pad), .. } = &mut self.way {
            pad.set_player(number);
        }
    }

    fn write(&mut self) {
        let [main, triggers] = self.levels;
        self.written_at = Instant::now();
        match &self.way {
            Way::Sdl { joystick, .. } => joystick.rumble(main, triggers),
            Way::Driver(motors) => motors.iter().for_each(|motors| motors.set(main)),
        }
    }
}
