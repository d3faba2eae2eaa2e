//! A map as it is stored or requested, and what it does to any state.

use arbitrary::Unstructured;
use padlink_link::controller::Rest;
use padlink_link::map::{MapChange, PadMap};
use padlink_link::wire::input::InputState;

use super::assert_json_round_trip;
use crate::generate;

/// The first line is a change, as JSON. The rest picks a state.
pub(crate) fn check(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let json = parts.next().unwrap_or_default();
    let Ok(change) = serde_json::from_slice::<MapChange>(json) else { return };
    let mut map = PadMap::default();
    map.change(&change);
    assert_json_round_trip(&map);

    let choices = &mut Unstructured::new(parts.next().unwrap_or_default());
    let Ok(state) = generate::input(choices) else { return };
    let rest = Rest::default();
    for is_gamepad in [true, false] {
        let mapped = map.apply(is_gamepad, &rest, &state);
        assert_eq!(mapped.mouse_raw, state.mouse_raw, "a map moved a pointer");
        assert_eq!(PadMap::default().apply(is_gamepad, &rest, &state), state);
    }
    let untouched = InputState::default();
    assert_eq!(map.apply(true, &rest, &untouched), untouched, "a map moved an untouched gamepad");
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let changes = [
        r#"{"dead_zone":15,"trigger_dead_zone":100,"rumble":0,"force":50,"model":"xbox"}"#,
        r#"{"swap":["south=dpad_up","left_trigger=touchpad","left_x=right_y"],"invert":["left_y"]}"#,
        r#"{"swap":["axis_0=axis_7","button_3=button_40"],"block":["motion","guide","axis_2"]}"#,
    ];
    changes.map(|change| [change.as_bytes(), b"\n", &[0xa7; 200]].concat()).into()
}
