//! Presents another kind of controller as a gamepad: with ViGEmBus, which makes only gamepads,
//! or because the user asks for one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use padlink_link::controller::{ControllerKind, Rest};
use padlink_link::ports::Player;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::mapping::{Control, Mapping};
use crate::spares::counted;

/// The emulated gamepad of each player that has one.
#[derive(Default)]
pub(crate) struct EmulatedGamepads(BTreeMap<Player, EmulatedGamepad>);

impl EmulatedGamepads {
    pub(crate) fn set(&mut self, player: Player, emulation: Option<EmulatedGamepad>) {
        self.0.remove(&player);
        self.0.extend(emulation.map(|emulation| (player, emulation)));
    }

    pub(crate) fn set_rest(&mut self, player: Player, rest: &Rest) {
        if let Some(emulation) = self.0.get_mut(&player) {
            emulation.set_rest(rest);
        }
    }

    pub(crate) fn state_to_show<'a>(
        &self,
        player: Player,
        state: &'a InputState,
    ) -> Cow<'a, InputState> {
        match self.0.get(&player) {
            Some(emulation) => Cow::Owned(emulation.gamepad_state(state)),
            None => Cow::Borrowed(state),
        }
    }
}

pub(crate) struct EmulatedGamepad {
    source: DeviceInfo,
    mapping: Mapping,
}

impl EmulatedGamepad {
    /// `None` for a gamepad, which needs none.
    pub(crate) fn of(source: &DeviceInfo) -> Option<Self> {
        let mapping = || nearest_mapping(source, &source.rest.clone().unwrap_or_default());
        (!source.has_gamepad_layout()).then(|| Self { source: source.clone(), mapping: mapping() })
    }

    /// Where its axes rest tells pedals from sticks.
    fn set_rest(&mut self, rest: &Rest) {
        self.mapping = nearest_mapping(&self.source, rest);
    }

    fn gamepad_state(&self, state: &InputState) -> InputState {
        self.mapping.apply(state)
    }

    /// What the pad has no room for, in words.
    pub(crate) fn missing(&self) -> Vec<String> {
        let (switches, axes) = self.mapping.unbound(&self.source);
        let buttons = switches.iter().filter(|it| matches!(it, Control::Button(_))).count();
        let kinds = [
            counted(buttons, "button", "buttons"),
            counted((switches.len() - buttons) / 4, "hat", "hats"),
            counted(axes.len(), "axis", "axes"),
            self.source.haptic.then(|| "force feedback, other than rumble".into()),
        ];
        kinds.into_iter().flatten().collect()
    }
}

/// Whether a controller with no known mapping has a gamepad's controls all the same.
pub(crate) fn is_like_a_gamepad(source: &DeviceInfo) -> bool {
    let is_specialised = ControllerKind::of(source).is_some();
    !is_specialised && Mapping::of_unlisted_gamepad(source).is_some()
}

fn nearest_mapping(source: &DeviceInfo, rest: &Rest) -> Mapping {
    Mapping::of_unlisted_gamepad(source).unwrap_or_else(|| Mapping::by_rest(source, rest))
}

#[cfg(test)]
mod tests {
    use padlink_link::controller::AxisRest;
    use padlink_link::wire::device_list::device_type;

    use super::*;

    /// A wheel with three pedals, which are at their highest value when they are up.
    fn wheel() -> (EmulatedGamepad, InputState) {
        let mut source = DeviceInfo::default();
        source.device_type = device_type::DRIVING;
        source.haptic = true;
        source.axes = 4;
        source.buttons = 25;
        source.hats = 1;
        let mut rest = Rest::default();
        rest.axes[1..4].fill(AxisRest::Returns(u16::MAX));
        rest.axes[4..].fill(AxisRest::Returns(0));
        let mut emulation = EmulatedGamepad::of(&source).unwrap();
        emulation.set_rest(&rest);
        (emulation, rest.untouched())
    }

    #[test]
    fn a_wheel_at_rest_is_a_pad_at_rest() {
        let (wheel, at_rest) = wheel();
        assert_eq!(wheel.gamepad_state(&at_rest), InputState::default());
    }

    #[test]
    fn it_steers_with_the_left_stick_and_its_pedals_are_the_triggers() {
        let (wheel, mut state) = wheel();
        state.axes[..3].copy_from_slice(&[65535, 0, 0xbfbf]);
        assert_eq!(
            wheel.gamepad_state(&state).axes[..6],
            [65535, 32768, 0x4040, 32768, 32768, 65535]
        );
    }

    #[test]
    fn what_has_no_place_is_named() {
        assert_eq!(wheel().0.missing(), ["15 buttons", "force feedback, other than rumble"]);
    }
}
