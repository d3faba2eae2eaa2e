//! The endpoint's snapshots and event polls.

use padlink_drpc::EndpointOptions;
use padlink_drpc::model::SnapshotUnavailableReason::{CaptureTimedOut, HookUnavailable};
use padlink_drpc::model::{CommandKind, EventPollResult, SlotSwap, SnapshotResult};
use padlink_sim::drpc::GameFaults;
use padlink_sim::millis;

use crate::Fixture;

impl Fixture {
    fn snapshot(&mut self) -> SnapshotResult {
        self.rig.world.finish(self.client.snapshot()).expect("the connection holds")
    }

    /// A snapshot's sequence and revision.
    fn baseline(&mut self) -> (u32, u32) {
        let SnapshotResult::Ready { snapshot } = self.snapshot() else { panic!("no snapshot") };
        (snapshot.event_sequence, snapshot.revision)
    }

    /// How many events come, or the sequence that is missing.
    fn poll(&mut self, after: u32, wait_ms: u16) -> Result<usize, u32> {
        match self.rig.world.finish(self.client.poll(after, wait_ms)) {
            Ok(EventPollResult::Events { events }) => Ok(events.len()),
            Ok(EventPollResult::ResyncRequired { missing_sequence, .. }) => Err(missing_sequence),
            other => panic!("{other:?}"),
        }
    }

    fn chat_before(&mut self, chat_lines: usize, kind: CommandKind) {
        self.rig.set_game_faults(GameFaults { chat_lines, ..GameFaults::default() });
        self.submit(kind, 1000, 1000);
    }
}

#[test]
fn a_poll_waits_for_an_event_and_no_longer() {
    let mut fixture = Fixture::new();
    let (after, _) = fixture.baseline();
    // The rat moves once a second.
    for (wait_ms, count, ends) in [(200, 0, 200), (1000, 1, 1000)] {
        assert_eq!(fixture.poll(after, wait_ms), Ok(count));
        assert!((millis(ends)..millis(ends + 15)).contains(&fixture.rig.world.now()));
    }
}

#[test]
fn a_poll_consumes_and_so_does_a_snapshot() {
    let mut fixture = Fixture::new();
    let (after, revision) = fixture.baseline();
    fixture.chat_before(3, CommandKind::Diagnostic);
    assert_eq!([fixture.poll(after, 0), fixture.poll(after, 0)], [Ok(3), Ok(0)]);
    fixture.chat_before(2, CommandKind::Diagnostic);
    assert_eq!(fixture.poll(after, 0), Err(after + 1));
    assert_eq!(fixture.baseline(), (after + 5, revision + 6));
    assert_eq!(fixture.poll(after + 3, 0), Ok(0));
}

#[test]
fn a_batch_that_would_not_fit_waits_for_the_next_poll() {
    let mut fixture = Fixture::new();
    let (after, _) = fixture.baseline();
    let swap = SlotSwap::Inventory { source: 1, destination: 2 };
    fixture.chat_before(191, CommandKind::SwapSlots { swap });
    assert_eq!([fixture.poll(after, 0), fixture.poll(after + 191, 0)], [Ok(191), Ok(2)]);
}

#[test]
fn an_overflow_names_the_last_event_dropped_until_a_snapshot_is_taken() {
    let mut options = EndpointOptions::new(0);
    options.queue_bytes = 100;
    let mut fixture = Fixture::with(options);
    let (after, _) = fixture.baseline();
    fixture.chat_before(10, CommandKind::Diagnostic);
    assert_eq!([fixture.poll(after, 0), fixture.poll(after, 0)], [Err(after + 10); 2]);
    let (after, _) = fixture.baseline();
    fixture.chat_before(1, CommandKind::Diagnostic);
    assert_eq!(fixture.poll(after, 0), Ok(1));
}

#[test]
fn a_snapshot_waits_a_second_for_a_map_and_not_at_all_for_a_hook() {
    let mut fixture = Fixture::new();
    let none = GameFaults::default();
    for (game_faults, reason, wait_ms) in [
        (GameFaults { changing_map: true, ..none }, CaptureTimedOut, 1000),
        (GameFaults { unhooked: true, ..none }, HookUnavailable, 0),
    ] {
        fixture.rig.set_game_faults(game_faults);
        let asked = fixture.rig.world.now();
        assert_eq!(fixture.snapshot(), SnapshotResult::Unavailable { reason });
        assert_eq!(fixture.rig.world.now() - asked, millis(wait_ms + 2));
    }
}
