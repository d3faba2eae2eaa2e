use padlink_drpc::EndpointOptions;
use padlink_drpc::model::SnapshotUnavailableReason::{CaptureTimedOut, HookUnavailable};
use padlink_drpc::model::{CommandKind, EventPollResult, SlotSwap, SnapshotResult};
use padlink_sim::drpc::Mood;
use padlink_sim::millis;

use crate::Bench;

impl Bench {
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

    fn chat_before(&mut self, chatter: usize, kind: CommandKind) {
        self.rig.set_mood(Mood { chatter, ..Mood::default() });
        self.submit(kind, 1000, 1000);
    }
}

#[test]
fn a_poll_waits_for_an_event_and_no_longer() {
    let mut bench = Bench::new();
    let (after, _) = bench.baseline();
    // The rat moves once a second.
    for (wait_ms, count, ends) in [(200, 0, 200), (1000, 1, 1000)] {
        assert_eq!(bench.poll(after, wait_ms), Ok(count));
        assert!((millis(ends)..millis(ends + 15)).contains(&bench.rig.world.now()));
    }
}

#[test]
fn a_poll_consumes_and_so_does_a_snapshot() {
    let mut bench = Bench::new();
    let (after, revision) = bench.baseline();
    bench.chat_before(3, CommandKind::Diagnostic);
    assert_eq!([bench.poll(after, 0), bench.poll(after, 0)], [Ok(3), Ok(0)]);
    bench.chat_before(2, CommandKind::Diagnostic);
    assert_eq!(bench.poll(after, 0), Err(after + 1));
    assert_eq!(bench.baseline(), (after + 5, revision + 6));
    assert_eq!(bench.poll(after + 3, 0), Ok(0));
}

#[test]
fn a_batch_that_would_not_fit_waits_for_the_next_poll() {
    let mut bench = Bench::new();
    let ((after, _), swap) = (bench.baseline(), SlotSwap::Inventory { source: 1, destination: 2 });
    bench.chat_before(191, CommandKind::SwapSlots { swap });
    assert_eq!([bench.poll(after, 0), bench.poll(after + 191, 0)], [Ok(191), Ok(2)]);
}

#[test]
fn an_overflow_names_the_last_event_dropped_until_a_snapshot_is_taken() {
    let mut options = EndpointOptions::new(0);
    options.queue_bytes = 100;
    let mut bench = Bench::with(options);
    let (after, _) = bench.baseline();
    bench.chat_before(10, CommandKind::Diagnostic);
    assert_eq!([bench.poll(after, 0), bench.poll(after, 0)], [Err(after + 10); 2]);
    let (after, _) = bench.baseline();
    bench.chat_before(1, CommandKind::Diagnostic);
    assert_eq!(bench.poll(after, 0), Ok(1));
}

#[test]
fn a_snapshot_waits_a_second_for_a_map_and_not_at_all_for_a_hook() {
    let (mut bench, calm) = (Bench::new(), Mood::default());
    for (mood, reason, wait_ms) in [
        (Mood { changing_map: true, ..calm }, CaptureTimedOut, 1000),
        (Mood { unhooked: true, ..calm }, HookUnavailable, 0),
    ] {
        bench.rig.set_mood(mood);
        let asked = bench.rig.world.now();
        assert_eq!(bench.snapshot(), SnapshotResult::Unavailable { reason });
        assert_eq!(bench.rig.world.now() - asked, millis(wait_ms + 2));
    }
}
