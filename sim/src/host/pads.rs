//! The real pads that are plugged into a host, and the virtual ones that its game reads.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::controller::Rest;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

use super::outputs::{PadOutputs, RenderedPad};
use super::stalled_driver::StalledDriver;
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
    rendered: Arc<Mutex<RenderedPad>>,
}

impl RealPad {
    pub(crate) fn new(info: DeviceInfo, state: InputState) -> Self {
        let rendered = Arc::new(RenderedPad::new(&info).into());
        Self { info, state, plugged: false, key: None, rendered }
    }

    pub(crate) fn outputs(&self, now: Duration) -> PadOutputs {
        self.rendered.lock().outputs(now)
    }

    /// Plugs it into a running node or model, and reports its state.
    pub(crate) fn offer_to(&mut self, node: &dyn DeviceHub, recorder: &Recorder) {
        *self.rendered.lock() = RenderedPad::new(&self.info);
        let rendered = self.rendered.clone();
        let motors = Motors { id: self.info.id.clone(), recorder: recorder.clone(), rendered };
        let key = node.plug(self.info.clone(), Box::new(motors)).expect("the pad has its own id");
        node.input(key, &self.state);
        self.key = Some(key);
    }
}

/// Records the effects that a real pad is told to play.
struct Motors {
    id: String,
    recorder: Recorder,
    rendered: Arc<Mutex<RenderedPad>>,
}

impl Actuator for Motors {
    fn apply(&mut self, effect: &Effect) {
        self.rendered.lock().play(self.recorder.now(), effect);
        let id = self.id.clone();
        let effect = Box::new(effect.clone());
        self.recorder.record(TraceEvent::Actuated { id, effect });
    }
}

/// The virtual pads of one computer, as a game sees them.
#[derive(Clone)]
pub(crate) struct GamePads {
    pads: Arc<Mutex<BTreeMap<Player, VirtualPad>>>,
    recorder: Recorder,
}

struct VirtualPad {
    /// The remote device that it was created for.
    source: DeviceInfo,
    rest: Rest,
    state: InputState,
    feedback: Arc<dyn PadFeedback>,
    stalled: Option<StalledDriver>,
}

impl GamePads {
    pub(crate) fn new(recorder: Recorder) -> Self {
        Self { pads: Arc::default(), recorder }
    }

    pub(crate) fn state(&self, player: Player) -> Option<InputState> {
        self.pads.lock().get(&player).map(|pad| pad.state.clone())
    }

    pub(crate) fn source(&self, player: Player) -> Option<DeviceInfo> {
        self.pads.lock().get(&player).map(|pad| pad.source.clone())
    }

    pub(crate) fn rest(&self, player: Player) -> Option<Rest> {
        self.pads.lock().get(&player).map(|pad| pad.rest.clone())
    }

    pub(crate) fn feedback(&self, player: Player) -> Option<Arc<dyn PadFeedback>> {
        self.pads.lock().get(&player).map(|pad| pad.feedback.clone())
    }

    pub(crate) fn stall(&self, player: Player) {
        self.pads
            .lock()
            .entry(player)
            .and_modify(|pad| pad.stalled = Some(StalledDriver::default()));
    }

    pub(crate) fn resume(&self, player: Player) {
        let driver = self.pads.lock().get_mut(&player).and_then(|pad| pad.stalled.take());
        for state in driver.into_iter().flat_map(StalledDriver::resume) {
            self.clone().update(player, &state);
        }
    }

    /// What the kernel does when the process that made them dies.
    pub(crate) fn destroy_all(&self) {
        for player in std::mem::take(&mut *self.pads.lock()).into_keys() {
            self.recorder.record(TraceEvent::PadDestroyed(player));
        }
    }
}

impl VirtualPads for GamePads {
    fn create(&mut self, player: Player, source: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let source = source.clone();
        let rest = Rest::default();
        let pad =
            VirtualPad { source, rest, state: InputState::default(), feedback, stalled: None };
        assert!(self.pads.lock().insert(player, pad).is_none(), "{player} got a second pad");
        self.recorder.record(TraceEvent::PadCreated(player));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let mut pads = self.pads.lock();
        let pad = pads.get_mut(&player).expect("only a pad that exists is updated");
        if let Some(driver) = &mut pad.stalled {
            driver.push(state);
        } else if pad.state != *state {
            pad.state.clone_from(state);
            self.recorder.record(TraceEvent::PadUpdated(player, self.recorder.share(state)));
        }
    }

    fn destroy(&mut self, player: Player) {
        assert!(self.pads.lock().remove(&player).is_some(), "{player} had no pad to destroy");
        self.recorder.record(TraceEvent::PadDestroyed(player));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        let mut pads = self.pads.lock();
        pads.get_mut(&player).expect("only a pad that exists has a rest").rest.clone_from(rest);
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.recorder.record(TraceEvent::PointerAllowed(player, allowed));
    }
}
