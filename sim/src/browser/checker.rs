//! The promises, as they apply to one browser's pad and the player that it is.

use std::ops::Range;
use std::time::Duration;

use padlink_link::wire::input::{InputState, axis, button};

use crate::time::millis;

/// P4's limit, and a little for a link to carry the release.
const RELEASED_WITHIN: Duration = millis(505);
/// P6's limit, and what clocks may drift.
const TOO_OLD: Duration = millis(260);
/// One frame of a game that polls at 60 Hz.
const SHORTEST_TAP: Duration = millis(17);
/// Input this near to a reload, a mute or an outage need not be shown.
const MARGIN: Duration = millis(300);

/// How often each check had something to judge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Changes that had to be shown.
    pub changes: usize,
    /// Those of them that undid a press at once.
    pub instant_taps: usize,
    /// Changes that came too late to be shown.
    pub stale_changes: usize,
    /// Times that a silent page's controls were released.
    pub releases: usize,
}

/// One change of the pad. Its number is in the right stick, so that the game's side can tell which.
struct Change {
    is_down: bool,
    made: Duration,
    delivered: Option<Duration>,
    /// When the next was made. Until then the page repeats this one.
    replaced: Option<Duration>,
    shown: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Checker {
    /// The first has the number 1.
    changes: Vec<Change>,
    /// The number that the game sees, or 0 at rest.
    showing: usize,
    latest_shown: usize,
    /// When the node was last given anything.
    heard: Duration,
    excuses: Vec<Range<Duration>>,
    counts: Counts,
}

impl Checker {
    /// Notes a change, and returns the sticks that stand for it.
    pub(super) fn note_change(&mut self, now: Duration, is_down: bool) -> [f32; 4] {
        if let Some(last) = self.changes.last_mut() {
            last.replaced = Some(now);
        }
        self.changes.push(Change {
            is_down,
            made: now,
            delivered: None,
            replaced: None,
            shown: None,
        });
        [0.0, 0.0, self.changes.len() as f32 / f32::from(axis::CENTER), 0.0]
    }

    /// Notes that the node has all that the page has sent.
    pub(super) fn note_delivery(&mut self, now: Duration) {
        self.heard = now;
        let undelivered = self.changes.iter_mut().rev().take_while(|it| it.delivered.is_none());
        undelivered.for_each(|change| change.delivered = Some(now));
    }

    /// Notes something that may rightly keep input from the game.
    pub(super) fn excuse(&mut self, during: Range<Duration>) {
        self.excuses.push(during.start.saturating_sub(MARGIN)..during.end + MARGIN);
    }

    /// Checks a state that the game has been shown.
    pub(super) fn check_shown(&mut self, at: Duration, state: &InputState) -> Result<(), String> {
        let number = usize::from(state.axes[axis::RIGHT_X].wrapping_sub(axis::CENTER));
        let was_showing = std::mem::replace(&mut self.showing, number);
        let Some(change) = number.checked_sub(1).and_then(|index| self.changes.get_mut(index))
        else {
            self.counts.releases += usize::from(was_showing != 0 && at > self.heard + MARGIN);
            return require(*state == InputState::default(), "P3: a state was invented");
        };
        require(state.buttons.contains(button::SOUTH) == change.is_down, "P3: a press changed")?;
        require(number >= self.latest_shown, "P3: input was reordered")?;
        self.latest_shown = number;
        change.shown.get_or_insert(at);
        Ok(())
    }

    /// Checks what the game sees now.
    pub(super) fn check_rest(&self, now: Duration, is_barred: bool) -> Result<(), String> {
        let is_at_rest = self.showing == 0;
        require(is_at_rest || now <= self.heard + RELEASED_WITHIN, "P4: a silent pad sticks")?;
        require(is_at_rest || !is_barred, "a muted or kicked pad plays")
    }

    /// Judges every change, once the faults have stopped.
    pub(super) fn finish(mut self) -> Result<Counts, String> {
        require(self.showing == self.changes.len(), "P3: the game does not see the last state")?;
        let is_excused = |at| self.excuses.iter().any(|excuse| excuse.contains(&at));
        for (index, change) in self.changes.iter().enumerate() {
            let at = |broken| format!("{broken}, of the change made at {:?}", change.made);
            if change.is_stale() {
                self.counts.stale_changes += 1;
                require(change.shown.is_none(), "P6: a backlog was replayed").map_err(at)?;
            }
            if is_excused(change.made) {
                continue;
            }
            self.counts.changes += 1;
            let shown = change.shown.ok_or("P6: a tap was lost".to_owned()).map_err(at)?;
            let Some(next) = self.changes.get(index + 1) else { continue };
            self.counts.instant_taps += usize::from(next.made == change.made);
            let is_long_enough = next.shown.is_none_or(|ended| ended >= shown + SHORTEST_TAP);
            require(is_long_enough, "a tap was too short for a game").map_err(at)?;
        }
        Ok(self.counts)
    }
}

impl Change {
    /// Whether even the page's last repeat of it was held up for too long.
    fn is_stale(&self) -> bool {
        self.replaced.zip(self.delivered).is_some_and(|(replaced, at)| at > replaced + TOO_OLD)
    }
}

pub(super) fn require(holds: bool, broken: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken.to_owned()) }
}
