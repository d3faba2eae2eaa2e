//! One device's state as a game sees it, after the user's map.

use std::sync::Arc;

use crate::controller::Rest;
use crate::map::PadMap;
use crate::outbox::Outbox;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// A device whose map changes nothing has none of these, and so pays nothing.
pub(super) struct Mapper {
    map: PadMap,
    state: Arc<InputState>,
    rest: Option<Rest>,
}

impl Mapper {
    /// `shown` is what the game sees until the first update.
    pub(super) fn new(map: &PadMap, shown: Arc<InputState>) -> Option<Box<Self>> {
        let mapper = || Box::new(Self { map: map.clone(), state: shown, rest: None });
        (*map != PadMap::default()).then(mapper)
    }

    pub(super) fn map(&self) -> &PadMap {
        &self.map
    }

    pub(super) fn state(&self) -> &Arc<InputState> {
        &self.state
    }

    pub(super) fn rest(&self) -> Option<&Rest> {
        self.rest.as_ref()
    }

    /// Takes the real device's state and rest. Returns whether the game sees any change.
    pub(super) fn update(
        &mut self,
        outbox: &mut Outbox,
        device: &DeviceInfo,
        rest: Option<&Rest>,
        state: &InputState,
    ) -> bool {
        let is_gamepad = device.has_gamepad_layout();
        self.rest = rest.map(|rest| self.map.apply_to_rest(is_gamepad, rest));
        let mapped = self.map.apply(is_gamepad, rest.unwrap_or(&Rest::default()), state);
        let has_changed = mapped != *self.state;
        if has_changed {
            *outbox.make_mut(&mut self.state) = mapped;
        }
        has_changed
    }
}
