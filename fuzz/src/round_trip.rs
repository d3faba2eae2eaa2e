//! A value that the format can hold, built from the input, arrives exactly as it was sent.

use arbitrary::Unstructured;
use padlink_link::wire::assignments::Message;
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::generate;
use crate::parsers::{assert_json_round_trip, effect_frame, input_frame};

/// An input state survives its frame and its JSON.
pub fn input(choices: &[u8]) {
    let Ok(state) = generate::input(&mut Unstructured::new(choices)) else { return };
    assert_json_round_trip(&state);
    assert_eq!(InputState::decode(&input_frame(&state)), Ok(state));
}

/// An effect survives its frame and its JSON.
pub fn output(choices: &[u8]) {
    let Ok(effect) = generate::effect(&mut Unstructured::new(choices)) else { return };
    assert_json_round_trip(&effect);
    assert_eq!(Effect::decode(&effect_frame(&effect)), Ok(effect));
}

/// A device list that is within budget survives its payload and its JSON.
pub fn device_list(choices: &[u8]) {
    let Ok(list) = generate::device_list(&mut Unstructured::new(choices)) else { return };
    assert_json_round_trip(&list);
    for budget in [ListBudget::Handshake, ListBudget::Update] {
        assert_eq!(DeviceList::decode(&list.encode(budget)).as_ref(), Ok(&list));
    }
}

/// An assignments message survives its payload and its JSON.
pub fn assignments(choices: &[u8]) {
    let Ok(message) = generate::assignments(&mut Unstructured::new(choices)) else { return };
    assert_json_round_trip(&message);
    assert_eq!(Message::decode(&message.encode()), Ok(message));
}
