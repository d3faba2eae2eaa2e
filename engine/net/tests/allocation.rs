//! The input path allocates nothing, from the owner's pad to the consumer's.
#![cfg(feature = "link")]

mod support;

use std::pin::pin;
use std::task::{Context, Waker};

use padlink_link::map::MapChange;
use support::{Bridge, busy_dualsense};

/// How many allocations 10,000 states take, and how many of those states are shown.
fn allocations_and_states(bridge: &Bridge) -> (u64, u64) {
    let play = |steps: std::ops::Range<u16>| steps.for_each(|it| bridge.carry(&busy_dualsense(it)));
    // Buffers grow to fit the longest trailer first.
    play(1..1000);
    let shown_before = bridge.shown();
    let allocations = allocation_counter::measure(|| play(1000..11_000));
    (allocations.count_total, bridge.shown() - shown_before)
}

#[test]
fn a_busy_dualsense_crosses_two_nodes_without_allocating() {
    assert_eq!(allocations_and_states(&Bridge::new().unwrap()), (0, 10_000));
}

#[test]
fn a_map_adds_no_allocation() {
    let bridge = Bridge::new().unwrap();
    let mut change = MapChange::default();
    change.dead_zone = "10".parse().ok();
    change.trigger_dead_zone = "5".parse().ok();
    change.swap.push("south=dpad_up".parse().unwrap());
    change.invert.push("left_y".parse().unwrap());
    change.block.push("guide".parse().unwrap());
    let (consumer, owner) = bridge.consumer();
    // The edit is made at once. Its save never ends, since the node is not polled.
    let edit = pin!(consumer.edit_peer(owner, |peer| peer.maps.change(None, &change)));
    let _ = edit.poll(&mut Context::from_waker(Waker::noop()));
    assert!(!consumer.pairings().peers[&owner].maps.is_empty());
    assert_eq!(allocations_and_states(&bridge), (0, 10_000));
}
