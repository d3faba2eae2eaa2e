//! The real pads that are plugged into a host.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

use super::outputs::{PadOutputs, RenderedPad};
use crate::trace::{Recorder, TraceEvent};

/// The description of an ordinary gamepad that is plugged in.
pub fn gamepad(id: &str) -> DeviceInfo {
    let mut info = DeviceInfo::default();
    info.id = id.to_owned();
    info.name = "Simulated gamepad".to_owned();
    info.device_type = device_type::GAMEPAD;
    info.rumble = true;
    info.online = true;
    info.axes = 6;
    info.buttons = 22;
    info.hats = 1;
    info
}

/// A physical device. It stays plugged in, and keeps its state, when the host's process restarts.
pub(crate) struct RealPad {
    pub(crate) info: DeviceInfo,
    pub(crate) state: InputState,
    pub(crate) plugged: bool,
    /// The key that the host's latest process gave it.
    pub(crate) key: Option<DeviceKey>,
    /// It has a sound device with four channels, which works.
    pub(crate) plays_haptics: Arc<AtomicBool>,
    rendered: Arc<Mutex<RenderedPad>>,
}

impl RealPad {
    pub(crate) fn new(info: DeviceInfo, state: InputState) -> Self {
        let rendered = Arc::new(RenderedPad::new(&info).into());
        Self { info, state, plugged: false, key: None, plays_haptics: Arc::default(), rendered }
    }

    pub(crate) fn outputs(&self, now: Duration) -> PadOutputs {
        self.rendered.lock().outputs(now)
    }

    /// Plugs it into a running node or model, and reports its state.
    pub(crate) fn offer_to(&mut self, node: &dyn DeviceHub, recorder: &Recorder) {
        *self.rendered.lock() = RenderedPad::new(&self.info);
        let rendered = self.rendered.clone();
        let motors = Motors {
            id: self.info.id.clone(),
            recorder: recorder.clone(),
            plays_haptics: self.plays_haptics.clone(),
            rendered,
        };
        let key = node.plug(self.info.clone(), Box::new(motors)).expect("the pad has its own id");
        node.input(key, &self.state);
        self.key = Some(key);
    }
}

/// Records the effects that a real pad is told to play.
struct Motors {
    id: String,
    recorder: Recorder,
    plays_haptics: Arc<AtomicBool>,
    rendered: Arc<Mutex<RenderedPad>>,
}

impl Actuator for Motors {
    fn apply(&mut self, effect: &Effect) {
        let mut rendered = self.rendered.lock();
        rendered.play(self.recorder.now(), effect);
        if let level @ 1.. = rendered.outputs(self.recorder.now()).torque() {
            self.recorder.record(TraceEvent::Torque { id: self.id.clone(), level });
        }
        let id = self.id.clone();
        let effect = Box::new(effect.clone());
        self.recorder.record(TraceEvent::Actuated { id, effect });
    }

    fn plays_haptics(&self) -> bool {
        self.plays_haptics.load(Ordering::Relaxed)
    }

    fn play_haptics(&mut self, pcm: &[u8]) {
        self.recorder.record(TraceEvent::Haptics { id: self.id.clone(), pcm: pcm.into() });
    }
}
