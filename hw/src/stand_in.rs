//! A gamepad that stands in for another controller: on Windows, where only gamepads can be made, or
//! because the user asks for one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use padlink_link::controller::Rest;
use padlink_link::ports::Player;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::mapping::{Control, Mapping};
use crate::spares::counted;

/// The stand-in of each player that has one.
#[derive(Default)]
pub(crate) struct StandIns(BTreeMap<Player, StandIn>);

impl StandIns {
    pub(crate) fn set(&mut self, player: Player, stand_in: Option<StandIn>) {
        self.0.remove(&player);
        self.0.extend(stand_in.map(|stand_in| (player, stand_in)));
    }

    pub(crate) fn set_rest(&mut self, player: Player, rest: &Rest) {
        if let Some(stand_in) = self.0.get_mut(&player) {
            stand_in.set_rest(rest);
        }
    }

    pub(crate) fn state_to_show<'a>(
        &self,
        player: Player,
        state: &'a InputState,
    ) -> Cow<'a, InputState> {
        match self.0.get(&player) {
            Some(stand_in) => Cow::Owned(stand_in.gamepad_state(state)),
            None => Cow::Borrowed(state),
        }
    }
}

pub(crate) struct StandIn {
    source: DeviceInfo,
    mapping: Mapping,
}

impl StandIn {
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

fn nearest_mapping(source: &DeviceInfo, rest: &Rest) -> Mapping {
    Mapping::of_unlisted_gamepad(source).unwrap_or_else(|| Mapping::by_rest(source, rest))
}

#[cfg(test)]
mod tests {
    use padlink_link::controller::AxisRest;
    use padlink_link::wire::device_list::device_type;

    use super::*;

    /// A wheel with three pedals, which are at their highest value when they are up.
    fn wheel() -> (StandIn, InputState) {
        let mut source = DeviceInfo::default();
        (source.device_type, source.haptic) = (device_type::DRIVING, true);
        (source.axes, source.buttons, source.hats) = (4, 25, 1);
        let mut rest = Rest::default();
        rest.axes[1..4].fill(AxisRest::Returns(u16::MAX));
        rest.axes[4..].fill(AxisRest::Returns(0));
        let mut stand_in = StandIn::of(&source).unwrap();
        stand_in.set_rest(&rest);
        (stand_in, rest.untouched())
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
