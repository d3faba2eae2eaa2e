//! The seed decides everything.

use padlink_sim::{millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture};

/// Eight computers on a bad network, with play, rumble and a crash.
fn digest_of_a_busy_run(seed: u64) -> [u8; 32] {
    let mut fixture = Fixture::linked(seed);
    fixture.world.set_conditions(BAD_WIFI);
    for number in 3..=8 {
        let guest = fixture.world.add_host(&format!("guest-{number}"));
        fixture.world.plug(guest, "pad");
        fixture.world.pair(guest, fixture.office);
    }
    fixture.start_rumble(Some(millis(300)));
    fixture.sweep_stick(200);
    fixture.world.kill(fixture.office);
    fixture.world.start(fixture.office);
    fixture.world.run_for(seconds(10));
    assert_eq!(fixture.pads_made_and_removed(), (14, 7));
    fixture.world.trace().digest()
}

#[test]
fn the_same_seed_gives_the_same_trace_and_another_seed_does_not() {
    let [first, again, other] = [7, 7, 8].map(digest_of_a_busy_run);
    assert_eq!(first, again);
    assert_ne!(first, other);
}
