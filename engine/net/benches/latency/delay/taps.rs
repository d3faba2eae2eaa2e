//! The random taps that the players make.

use std::ops::Range;
use std::time::Duration;

use rand::{Rng, RngExt};

pub const BUTTONS: u8 = 4;
/// A bounce, a graze or a rapid-trigger key: shorter than an 8 ms tick.
const SHORT_TAP_US: Range<u64> = 2_000..8_000;
const SHORT_TAP_SHARE: f64 = 0.1;
const TAP_US: Range<u64> = 20_000..140_000;
/// With four buttons, that makes ten taps a second.
const PAUSE_US: Range<u64> = 50_000..600_000;
const LONG_PAUSE: Duration = Duration::from_secs(10);
const LONG_PAUSES: usize = 3;

/// One player's buttons from this time on, a bit for each.
pub struct Change {
    pub at: Duration,
    pub player: usize,
    pub buttons: u8,
}

/// Every player's changes, in order. Each button ends released.
pub fn script(random: &mut impl Rng, players: usize, length: Duration) -> Vec<Change> {
    let mut toggles = Vec::new();
    for player in 0..players {
        for button in 0..BUTTONS {
            toggles.extend(toggle_times(random, length).into_iter().map(|at| (at, player, button)));
        }
    }
    toggles.sort_unstable();
    let mut held = vec![0; players];
    let change = |(at, player, button): (Duration, usize, u8)| {
        held[player] ^= 1 << button;
        Change { at, player, buttons: held[player] }
    };
    toggles.into_iter().map(change).collect()
}

/// Each player taps once within `warm_up`, and then once after each of several long pauses.
pub fn with_long_pauses(random: &mut impl Rng, players: usize, warm_up: Duration) -> Vec<Change> {
    let mut changes = Vec::new();
    for player in 0..players {
        let mut at = (warm_up / 2).mul_f64(random.random());
        for _ in 0..=LONG_PAUSES {
            changes.push(Change { at, player, buttons: 1 });
            at += Duration::from_micros(random.random_range(TAP_US));
            changes.push(Change { at, player, buttons: 0 });
            at += LONG_PAUSE;
        }
    }
    changes.sort_unstable_by_key(|change| change.at);
    changes
}

/// The times at which one button is pressed and released, in turn.
fn toggle_times(random: &mut impl Rng, length: Duration) -> Vec<Duration> {
    let mut times = Vec::new();
    let mut released = Duration::ZERO;
    loop {
        let pressed = released + Duration::from_micros(random.random_range(PAUSE_US));
        let held_us = if random.random_bool(SHORT_TAP_SHARE) { SHORT_TAP_US } else { TAP_US };
        released = pressed + Duration::from_micros(random.random_range(held_us));
        if released > length {
            return times;
        }
        times.extend([pressed, released]);
    }
}
