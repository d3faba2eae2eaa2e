//! The virtual pads that a host's game reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use super::stalled_driver::StalledDriver;
use crate::trace::{Recorder, TraceEvent};

pub(super) const DRIVER_FAILURE: &str = "the driver has failed";

/// The virtual pads of one computer, as a game sees them.
#[derive(Clone)]
pub(crate) struct GamePads {
    driver: Arc<Mutex<Driver>>,
    recorder: Recorder,
}

#[derive(Default)]
struct Driver {
    is_failing: bool,
    shows_no_motion: bool,
    models: BTreeMap<Player, Option<PadModel>>,
    /// A pad that is broken is `None`, until the node destroys it.
    pads: BTreeMap<Player, Option<VirtualPad>>,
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
        Self { driver: Arc::default(), recorder }
    }

    pub(crate) fn state(&self, player: Player) -> Option<InputState> {
        self.with_pad(player, |pad| pad.state.clone())
    }

    pub(crate) fn source(&self, player: Player) -> Option<DeviceInfo> {
        self.with_pad(player, |pad| pad.source.clone())
    }

    pub(crate) fn model(&self, player: Player) -> Option<PadModel> {
        *self.driver.lock().models.get(&player)?
    }

    pub(crate) fn rest(&self, player: Player) -> Option<Rest> {
        self.with_pad(player, |pad| pad.rest.clone())
    }

    pub(crate) fn feedback(&self, player: Player) -> Option<Arc<dyn PadFeedback>> {
        self.with_pad(player, |pad| pad.feedback.clone())
    }

    /// Makes pads from now on that have no gyro or accelerometer.
    pub(crate) fn show_no_motion(&self) {
        self.driver.lock().shows_no_motion = true;
    }

    pub(crate) fn stall(&self, player: Player) {
        self.with_pad(player, |pad| pad.stalled = Some(StalledDriver::default()));
    }

    pub(crate) fn resume(&self, player: Player) {
        let driver = self.with_pad(player, |pad| pad.stalled.take()).flatten();
        for state in driver.into_iter().flat_map(StalledDriver::resume) {
            self.clone().update(player, &state);
        }
    }

    /// Breaks every pad and each new one, or lets new ones work again.
    pub(crate) fn set_failing(&self, is_failing: bool) {
        self.driver.lock().is_failing = is_failing;
        for player in Player::all().filter(|_| is_failing) {
            let broken = self.driver.lock().pads.get_mut(&player).and_then(Option::take);
            if let Some(pad) = broken {
                self.recorder.record(TraceEvent::PadDestroyed(player));
                pad.feedback.failed(DRIVER_FAILURE);
            }
        }
    }

    /// What the kernel does when the process that made them dies.
    pub(crate) fn destroy_all(&self) {
        let players: Vec<_> = self.driver.lock().pads.keys().copied().collect();
        players.into_iter().for_each(|player| self.clone().destroy(player));
    }

    /// `None` unless the player has a pad that works.
    fn with_pad<T>(&self, player: Player, act: impl FnOnce(&mut VirtualPad) -> T) -> Option<T> {
        self.driver.lock().pads.get_mut(&player)?.as_mut().map(act)
    }

    fn assert_made(&self, player: Player) {
        assert!(self.driver.lock().pads.contains_key(&player), "{player} has no pad");
    }
}

impl VirtualPads for GamePads {
    fn choose_model(&mut self, player: Player, model: Option<PadModel>) {
        self.driver.lock().models.insert(player, model);
    }

    fn create(&mut self, player: Player, source: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let mut driver = self.driver.lock();
        assert!(driver.pads.insert(player, None).is_none(), "{player} got a second pad");
        if driver.is_failing {
            drop(driver);
            return feedback.failed(DRIVER_FAILURE);
        }
        self.recorder.record(TraceEvent::PadCopies(Box::new(source.clone())));
        self.recorder.record(TraceEvent::PadCreated(player));
        let source = source.clone();
        let rest = Rest::default();
        let state = InputState::default();
        let pad = VirtualPad { source, rest, state, feedback: feedback.clone(), stalled: None };
        driver.pads.insert(player, Some(pad));
        if driver.shows_no_motion {
            drop(driver);
            feedback.shows_no_motion();
        }
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.assert_made(player);
        self.with_pad(player, |pad| {
            if let Some(driver) = &mut pad.stalled {
                driver.push(state);
            } else if pad.state != *state {
                pad.state.clone_from(state);
                self.recorder.record(TraceEvent::PadUpdated(player, self.recorder.share(state)));
            }
        });
    }

    fn destroy(&mut self, player: Player) {
        self.assert_made(player);
        if self.driver.lock().pads.remove(&player).flatten().is_some() {
            self.recorder.record(TraceEvent::PadDestroyed(player));
        }
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.assert_made(player);
        self.with_pad(player, |pad| pad.rest.clone_from(rest));
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.with_pad(player, |_| {
            self.recorder.record(TraceEvent::PointerAllowed(player, allowed))
        });
    }
}
