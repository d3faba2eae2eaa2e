//! Keeps the computer awake while another plays with its devices. Systems do not count a gamepad
//! as activity, so they would go to sleep in mid-game.

#[cfg(unix)]
mod game_mode;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::time::{Duration, Instant};

use padlink_link::Node;

use platform::SleepLock;

const REASON: &str = "Another computer is using this one's controllers";
/// Longer than most cutscenes. After this long with no play, the computer may sleep.
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);

/// Returns a function that inhibits or allows sleep. Call it every few seconds, with whether a
/// consumer gets any of our devices.
pub(super) fn inhibitor(node: Node) -> impl FnMut(bool) {
    let mut timer = IdleTimer::default();
    let mut lock = SleepLock::default();
    let mut last_played = None;
    move |in_use| {
        let played_before = std::mem::replace(&mut last_played, node.last_played());
        lock.set(timer.should_stay_awake(Instant::now(), in_use, last_played != played_before));
    }
}

#[derive(Default)]
struct IdleTimer {
    /// The latest play, or the consumer's arrival. `None` while there is no consumer.
    last_active: Option<Instant>,
}

impl IdleTimer {
    /// `played` says whether anyone has played since the last call.
    fn should_stay_awake(&mut self, now: Instant, in_use: bool, played: bool) -> bool {
        if !in_use {
            self.last_active = None;
            return false;
        }
        if played {
            self.last_active = Some(now);
        }
        now < *self.last_active.get_or_insert(now) + IDLE_LIMIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether to stay awake after each step. A step is (minute, in use, played).
    fn answers<const N: usize>(steps: [(u64, bool, bool); N]) -> [bool; N] {
        let mut timer = IdleTimer::default();
        let start = Instant::now();
        steps.map(|(minute, in_use, played)| {
            timer.should_stay_awake(start + Duration::from_secs(minute * 60), in_use, played)
        })
    }

    #[test]
    fn sleep_is_allowed_ten_minutes_after_the_last_play_and_inhibited_again_at_the_next() {
        let steps = [(0, true, false), (5, true, true), (14, true, false), (15, true, false)];
        assert_eq!(answers(steps), [true, true, true, false]);
        let steps = [(0, true, false), (60, true, false), (61, true, true), (70, true, false)];
        assert_eq!(answers(steps), [true, false, true, true]);
    }

    #[test]
    fn play_counts_only_with_a_consumer_and_a_new_one_gets_the_whole_time() {
        let steps = [(0, false, true), (1, true, false), (2, false, true), (30, true, false)];
        assert_eq!(answers(steps), [false, true, false, true]);
    }
}
