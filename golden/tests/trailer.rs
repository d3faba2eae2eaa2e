//! Every row of the trailer that follows an input frame between padlinks.

use padlink_golden::{bytes, rows};
use padlink_link::testing::{Trailer, Transition};
use padlink_link::wire::input::InputState;
use serde_json::{Value, json};

fn describe(frame: &[u8], trailer: &Trailer) -> Value {
    let transition = |(age_us, flip)| match flip {
        Transition::Button(button) => json!({"age_us": age_us, "button": button}),
        Transition::Hat(hat, was) => json!({"age_us": age_us, "hat": hat, "was": was}),
    };
    let turn = trailer.turn.map(|it| {
        json!({"sensor_us": it.sensor_us, "interval_us": it.interval_us, "angles_urad": it.angles_urad})
    });
    let mut value = json!({"frame": hex::encode(frame), "epoch": trailer.epoch, "travel": trailer.travel, "turn": turn,
           "transitions": trailer.transitions().map(transition).collect::<Vec<_>>()});
    let marks = Vec::from_iter(trailer.trigger_marks().map(|(age_us, it)| {
        json!({"age_us": age_us, "right": it.is_right, "pull": it.is_pull, "position": it.position})
    }));
    if !marks.is_empty() {
        value["trigger_marks"] = marks.into();
    }
    if trailer.is_motion_withheld {
        value["motion_withheld"] = true.into();
    }
    value
}

#[test]
fn every_trailer_row() {
    let rows = rows("trailer");
    assert_eq!(rows.len(), 22);
    for row in rows {
        let payload = bytes(&row["hex"]);
        let split = Trailer::split(&payload);
        assert_eq!(split.is_ok(), row["expect"] == "accept", "{}", row["name"]);
        let Ok((frame, trailer)) = split else { continue };
        assert_eq!(describe(frame, &trailer), row["value"], "{}", row["name"]);
        assert_eq!(
            InputState::decode(&payload),
            InputState::decode(frame),
            "a plain reader ignores it"
        );

        let mut encoded = frame.to_vec();
        trailer.append(trailer.transitions(), trailer.trigger_marks(), &mut encoded);
        assert_eq!(encoded == payload, row["canonical"], "{}", row["name"]);
    }
}
