//! Real pads on the owner's desk, and virtual ones in front of the game.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::controller::Rest;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

use crate::trace::{Happening, Recorder};

/// The description of an ordinary gamepad that is plugged in.
pub fn gamepad(id: &str) -> DeviceInfo {
    let mut info = DeviceInfo::default();
    (info.id, info.name) = (id.to_owned(), "Simulated gamepad".to_owned());
    (info.device_type, info.rumble, info.online) = (device_type::GAMEPAD, true, true);
    (info.axes, info.buttons, info.hats) = (6, 22, 1);
    info
}

/// A device. It stays plugged in, and as it is held, while nodes come and go.
pub(crate) struct RealPad {
    pub(crate) info: DeviceInfo,
    pub(crate) state: InputState,
    pub(crate) plugged: bool,
    /// What the latest node calls it.
    pub(crate) key: Option<DeviceKey>,
}

impl RealPad {
    pub(crate) fn new(info: DeviceInfo, state: InputState) -> Self {
        Self { info, state, plugged: false, key: None }
    }

    pub(crate) fn offer_to(&mut self, node: &dyn DeviceHub, recorder: &Recorder) {
        let motors = Motors { id: self.info.id.clone(), recorder: recorder.clone() };
        let key = node.plug(self.info.clone(), Box::new(motors)).expect("the pad has its own id");
        node.input(key, &self.state);
        self.key = Some(key);
    }
}

struct Motors {
    id: String,
    recorder: Recorder,
}

impl Actuator for Motors {
    fn apply(&mut self, effect: &Effect) {
        let (id, effect) = (self.id.clone(), Box::new(effect.clone()));
        self.recorder.record(Happening::Actuated { id, effect });
    }
}

/// The virtual pads of one computer, as a game sees them.
#[derive(Clone)]
pub(crate) struct GamePads {
    pads: Arc<Mutex<BTreeMap<Player, VirtualPad>>>,
    recorder: Recorder,
}

struct VirtualPad {
    /// What it was made in the likeness of.
    source: DeviceInfo,
    rest: Rest,
    state: InputState,
    feedback: Arc<dyn PadFeedback>,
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

    /// What the kernel does when the process that made them dies.
    pub(crate) fn destroy_all(&self) {
        for player in std::mem::take(&mut *self.pads.lock()).into_keys() {
            self.recorder.record(Happening::PadDestroyed(player));
        }
    }
}

impl VirtualPads for GamePads {
    fn create(&mut self, player: Player, source: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let (source, rest) = (source.clone(), Rest::default());
        let pad = VirtualPad { source, rest, state: InputState::default(), feedback };
        assert!(self.pads.lock().insert(player, pad).is_none(), "{player} got a second pad");
        self.recorder.record(Happening::PadCreated(player));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        let mut pads = self.pads.lock();
        let pad = pads.get_mut(&player).expect("only a pad that exists is updated");
        if pad.state != *state {
            pad.state.clone_from(state);
            self.recorder.record(Happening::PadShowed(player, self.recorder.keep(state)));
        }
    }

    fn destroy(&mut self, player: Player) {
        assert!(self.pads.lock().remove(&player).is_some(), "{player} had no pad to destroy");
        self.recorder.record(Happening::PadDestroyed(player));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        let mut pads = self.pads.lock();
        pads.get_mut(&player).expect("only a pad that exists has a rest").rest.clone_from(rest);
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.recorder.record(Happening::PointerAllowed(player, allowed));
    }
}
