//! Follows one consumer through the presses and releases of one device.

use std::collections::BTreeSet;
use std::time::Duration;

use padlink_link::wire::BitSet;

use super::delay::UsualDelay;
use crate::time::millis;

/// A change that arrives no later than this must be shown. It is the promised 250 ms, less a margin
/// for drifting clocks.
const OWED_WITHIN: Duration = millis(230);
/// One that is later than this must not be: 250 ms, and a margin for a late timer too.
const STALE_AFTER: Duration = millis(290);
/// The documented size of a trailer. A plan's input can exceed it, though no person's can.
const MAX_TRANSITIONS: usize = 128;

/// A device's buttons and hats.
pub(super) type Switches = (BitSet<32>, [Option<u16>; 4]);

pub(super) struct Follower {
    pub(super) delay: UsualDelay,
    /// The device's first state, and every change since.
    changes: Vec<Change>,
    /// The indices of the changes that the consumer may have shown last. A device comes back to the
    /// same states, so there can be several. There is always one.
    positions: BTreeSet<usize>,
}

/// A press or release on a real device, or several at once.
struct Change {
    to: Switches,
    at: Duration,
    transitions: usize,
    /// The last moment at which it may be shown. `None` until a frame has brought it.
    fresh_until: Option<Duration>,
    /// When it must have been shown, if a frame has brought it in time.
    due: Option<Duration>,
}

/// Why a consumer may not show a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mismatch {
    /// The device has not been in that state since the one shown before.
    Unexplained,
    /// It passes over the change at this time, which had arrived.
    Skipped(Duration),
    /// It is the change at this time, which is too old.
    Stale(Duration),
}

impl Default for Follower {
    fn default() -> Self {
        let to = Switches::default();
        let first = Change { to, at: Duration::ZERO, transitions: 0, fresh_until: None, due: None };
        Self { delay: UsualDelay::default(), changes: vec![first], positions: [0].into() }
    }
}

impl Follower {
    pub(super) fn note_change(&mut self, at: Duration, from: Switches, to: Switches) {
        let turned = from.1.iter().zip(to.1).filter(|(from, to)| *from != to).count();
        let transitions = (from.0 ^ to.0).iter().count() + turned;
        self.changes.push(Change { to, at, transitions, fresh_until: None, due: None });
    }

    /// To the owner's node, whatever a device holds as it is plugged in is pressed at that moment.
    pub(super) fn note_plugged_in(&mut self, now: Duration) {
        if let Some(&Change { to: held, .. }) = self.changes.last() {
            self.note_change(now, Switches::default(), held);
        }
    }

    /// Lets the consumer show what a frame brings, until that is stale. Returns how many changes
    /// are stale already when they first arrive.
    pub(super) fn allow(&mut self, now: Duration, sent: Duration) -> usize {
        let usual_delay = self.delay.most(now).unwrap_or(now - sent);
        let mut too_old = 0;
        let mut is_frame_state = true;
        for change in self.changes.iter_mut().rev().skip_while(|change| change.at > sent) {
            if !is_frame_state && change.at + STALE_AFTER < sent && change.fresh_until.is_some() {
                break;
            }
            // A state that still holds is as young as its frame.
            let true_at = if is_frame_state { sent } else { change.at };
            let fresh_until = true_at + usual_delay + STALE_AFTER;
            too_old += usize::from(change.fresh_until.is_none() && fresh_until < now);
            change.fresh_until = change.fresh_until.max(Some(fresh_until));
            // A frame may have left just before a change of the same instant.
            is_frame_state &= change.at == sent;
        }
        too_old
    }

    /// Obliges the consumer to show the changes after `since` that a frame brings in time. Returns
    /// the age in that frame of each that was not owed before.
    pub(super) fn owe(&mut self, now: Duration, sent: Duration, since: Duration) -> Vec<Duration> {
        let least_delay = self.delay.least();
        let mut ages = Vec::new();
        let mut transitions = 0;
        for change in self.changes.iter_mut().rev().skip_while(|change| change.at > sent) {
            transitions += change.transitions;
            let is_in_time = now <= change.at + least_delay + OWED_WITHIN;
            if !is_in_time || change.at <= since || transitions > MAX_TRANSITIONS {
                break;
            }
            if change.at < sent && change.due.is_none() {
                change.due = Some(now + STALE_AFTER);
                ages.push(sent - change.at);
            }
        }
        ages
    }

    /// Cancels what is owed for the changes up to `moment`.
    pub(super) fn forgive_until(&mut self, moment: Duration) {
        let forgiven = self.changes.iter_mut().take_while(|change| change.at <= moment);
        forgiven.for_each(|change| change.due = None);
    }

    /// Moves on from the state `before` to `shown`. If `shown` may be a release of a silent device,
    /// the consumer may also be where it was.
    pub(super) fn show(
        &mut self,
        now: Duration,
        before: Switches,
        shown: Switches,
        may_be_release: bool,
    ) -> Result<(), Mismatch> {
        let mut reached = if may_be_release { self.positions.clone() } else { BTreeSet::new() };
        let mut mismatch = Mismatch::Unexplained;
        for &position in &self.positions {
            let mut skipped = None;
            // After a release, the state at `position` itself may come back.
            for (index, change) in self.changes.iter().enumerate().skip(position) {
                if let Some(fresh_until) = change.fresh_until.filter(|_| change.to == shown) {
                    match skipped {
                        Some(at) if mismatch == Mismatch::Unexplained => {
                            mismatch = Mismatch::Skipped(at);
                        }
                        Some(_) => {}
                        None if now > fresh_until => mismatch = Mismatch::Stale(change.at),
                        None => _ = reached.insert(index),
                    }
                }
                if index > position && change.is_owed(before) {
                    skipped = skipped.or(Some(change.at));
                }
            }
        }
        if reached.is_empty() {
            return Err(mismatch);
        }
        self.positions = reached;
        Ok(())
    }

    /// The time of a change after `since` that should have replaced `shown` by now.
    pub(super) fn overdue(
        &self,
        now: Duration,
        shown: Switches,
        since: Duration,
    ) -> Option<Duration> {
        let unshown = &self.changes[self.positions.last()? + 1..];
        let next = unshown.iter().find(|change| change.at > since && change.is_owed(shown))?;
        (next.due < Some(now)).then_some(next.at)
    }
}

impl Change {
    /// A release has nothing to show if its press was dropped as too old.
    fn is_owed(&self, shown: Switches) -> bool {
        self.due.is_some() && self.to != shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: u16 = 1;
    const B: u16 = 2;

    fn held(buttons: u16) -> Switches {
        let mut switches = Switches::default();
        (0..16).for_each(|button| switches.0.set(button, buttons >> button & 1 != 0));
        switches
    }

    /// A follower on a path of 1 ms, whose device makes these changes at these milliseconds.
    fn following(changes: &[(u64, u16)]) -> Follower {
        let mut follower = Follower::default();
        deliver(&mut follower, 990, 991);
        let mut before = 0;
        for &(at_ms, buttons) in changes {
            follower.note_change(millis(at_ms), held(before), held(buttons));
            before = buttons;
        }
        follower
    }

    fn deliver(follower: &mut Follower, sent_ms: u64, now_ms: u64) {
        follower.delay.note_frame(millis(now_ms), millis(sent_ms));
        follower.allow(millis(now_ms), millis(sent_ms));
        follower.owe(millis(now_ms), millis(sent_ms), Duration::ZERO);
    }

    fn show(follower: &mut Follower, now_ms: u64, [from, to]: [u16; 2]) -> Result<(), Mismatch> {
        follower.show(millis(now_ms), held(from), held(to), false)
    }

    #[test]
    fn a_tap_may_not_be_lost_on_the_way_to_neutral() {
        let mut follower = following(&[(1000, A), (1010, A | B), (1020, A), (1030, 0)]);
        deliver(&mut follower, 1040, 1041);
        assert_eq!(show(&mut follower, 1041, [0, A]), Ok(()));
        assert_eq!(show(&mut follower, 1061, [A, 0]), Err(Mismatch::Skipped(millis(1010))));
        assert_eq!(follower.overdue(millis(1300), held(A), Duration::ZERO), None);
        assert_eq!(follower.overdue(millis(1340), held(A), Duration::ZERO), Some(millis(1010)));
    }

    #[test]
    fn a_tap_may_not_be_shown_twice() {
        let mut follower = following(&[(1000, A), (1010, 0)]);
        deliver(&mut follower, 1020, 1021);
        let results = [[0, A], [A, 0], [0, A]].map(|step| show(&mut follower, 1021, step));
        assert_eq!(results, [Ok(()), Ok(()), Err(Mismatch::Unexplained)]);
    }

    #[test]
    fn a_frame_s_delay_and_a_tap_s_age_add_up() {
        let mut follower = following(&[(1000, A), (1010, 0)]);
        deliver(&mut follower, 1230, 1460);
        assert_eq!(show(&mut follower, 1460, [0, A]), Err(Mismatch::Stale(millis(1000))));
        assert_eq!(follower.overdue(millis(9000), held(0), Duration::ZERO), None);
    }

    #[test]
    fn an_old_press_that_is_still_held_may_be_shown() {
        let mut follower = following(&[(1000, A)]);
        deliver(&mut follower, 3000, 3001);
        assert_eq!(show(&mut follower, 3001, [0, A]), Ok(()));
    }
}
