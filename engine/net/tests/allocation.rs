//! The input path allocates nothing, from the owner's pad to the consumer's.
#![cfg(feature = "link")]

mod support;

use support::{Bridge, busy_dualsense};

#[test]
fn a_busy_dualsense_crosses_two_nodes_without_allocating() {
    let bridge = Bridge::new().unwrap();
    let play = |steps: std::ops::Range<u16>| steps.for_each(|it| bridge.carry(&busy_dualsense(it)));
    // Buffers grow to fit the longest trailer first.
    play(1..1000);
    let shown_before = bridge.shown();

    let allocations = allocation_counter::measure(|| play(1000..11_000));
    assert_eq!((allocations.count_total, bridge.shown() - shown_before), (0, 10_000));
}
