//! The seed decides everything.

use padlink_sim::{millis, seconds};

use crate::stage::{BAD_WIFI, Stage};

/// Eight computers on a bad network, with play, rumble and a crash.
fn digest_of_a_busy_evening(seed: u64) -> [u8; 32] {
    let mut stage = Stage::linked(seed);
    stage.world.set_conditions(BAD_WIFI);
    for number in 3..=8 {
        let guest = stage.world.add_host(&format!("guest-{number}"));
        stage.world.plug(guest, "pad");
        stage.world.pair(guest, stage.office);
    }
    stage.start_rumble(Some(millis(300)));
    stage.sweep_stick(200);
    stage.world.kill(stage.office);
    stage.world.start(stage.office);
    stage.world.run_for(seconds(10));
    assert_eq!(stage.pads_made_and_removed(), (14, 7));
    stage.world.trace().digest()
}

#[test]
fn the_same_seed_gives_the_same_trace_and_another_seed_does_not() {
    let [first, again, other] = [7, 7, 8].map(digest_of_a_busy_evening);
    assert_eq!(first, again);
    assert_ne!(first, other);
}
