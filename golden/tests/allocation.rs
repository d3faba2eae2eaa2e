//! The input path allocates nothing for real devices.

use std::hint::black_box;

use padlink_golden::{bytes, rows};
use padlink_link::wire::input::InputState;

#[test]
fn real_frames_are_decoded_copied_compared_and_encoded_without_allocating() {
    let rows = rows("input");
    for name in [
        "dualsense: busy",
        "steam deck: two pads, paddles, stick touch",
        "precision touchpad: five fingers",
        "midi: chord, encoders, bend",
        "analog keyboard: 64 keys",
    ] {
        let frame = bytes(&rows.iter().find(|row| row["name"] == name).unwrap()["hex"]);
        let mut last = InputState::default();
        let mut encoded = Vec::with_capacity(frame.len());
        let allocations = allocation_counter::measure(|| {
            let state = InputState::decode(black_box(&frame)).unwrap();
            assert_ne!(state, last);
            last.clone_from(&state);
            last.encode(&mut encoded);
        });
        assert_eq!((allocations.count_total, encoded), (0, frame), "{name}");
    }
}
