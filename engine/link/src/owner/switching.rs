//! Giving our devices to one computer at a time: who has each, the chord, and the buzz that tells.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{SWITCH_LONG_PULSE, SWITCH_PULSE};
use crate::recipient::Recipient;
use crate::trust::Fingerprint;
use crate::wire::BitSet;
use crate::wire::input::{InputState, button};

/// Two fingers and both thumbs reach it. Moonlight, Steam and RetroArch each use another.
const CHORD: [usize; 4] =
    [button::LEFT_SHOULDER, button::RIGHT_SHOULDER, button::BACK, button::NORTH];

/// Who gets each device. It goes by ids, so a pad that is replugged goes where it went before.
#[derive(Default)]
pub(super) struct Recipients {
    usual: Recipient,
    exceptions: BTreeMap<String, Recipient>,
}

impl Recipients {
    /// The recipient of one device, or with no `id` that of one yet to be plugged in.
    pub(super) fn of(&self, id: Option<&str>) -> Recipient {
        id.and_then(|id| self.exceptions.get(id)).copied().unwrap_or(self.usual)
    }

    /// What went to `peer` now goes to nobody.
    pub(super) fn forget(&mut self, peer: Fingerprint) {
        let all = self.exceptions.values_mut().chain([&mut self.usual]);
        all.filter(|to| **to == Recipient::Peer(peer)).for_each(|to| *to = Recipient::Nobody);
    }

    /// Sets the recipient of one device, or with no `id` of all.
    pub(super) fn set(&mut self, id: Option<&str>, to: Recipient) {
        match id {
            Some(id) => _ = self.exceptions.insert(id.to_owned(), to),
            None => *self = Self { usual: to, exceptions: BTreeMap::new() },
        }
    }
}

/// The one of `consumers` that comes after `from`, or [`Recipient::Nobody`] after the last.
pub(super) fn next_recipient(from: Recipient, consumers: &[Fingerprint]) -> Recipient {
    let position = match from {
        Recipient::Peer(peer) => consumers.iter().position(|&other| other == peer),
        // The only one has the device already.
        Recipient::Everyone if consumers.len() == 1 => Some(0),
        _ => None,
    };
    let next = consumers.get(position.map_or(0, |position| position + 1));
    next.map_or(Recipient::Nobody, |&peer| Recipient::Peer(peer))
}

/// Watches a gamepad for the chord. It counts once it has been let go, so that the next game does
/// not find those buttons down.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Chord {
    #[default]
    Idle,
    /// Its buttons and no others were down, and some still are.
    Held,
    /// It has been let go, and nothing has been done about it yet.
    Complete,
}

impl Chord {
    pub(super) fn observe(&mut self, state: &InputState) {
        let chord = BitSet::from_iter(CHORD);
        let mut with_chord = state.buttons;
        with_chord |= chord;
        *self = match *self {
            Self::Idle if state.buttons == chord => Self::Held,
            Self::Held if with_chord != chord => Self::Idle,
            Self::Held if state.buttons.is_empty() => Self::Complete,
            unchanged => unchanged,
        };
    }
}

/// A buzz that says where a device went: one short pulse for the first computer, two for the second
/// and so on, and a long one for being taken back.
pub(super) struct Pulses {
    /// How often the motors have yet to start or stop.
    changes_left: usize,
    length: Duration,
    next_change_at: Instant,
}

impl Pulses {
    /// `None` if there is no one computer to count to.
    pub(super) fn telling(now: Instant, to: Recipient, consumers: &[Fingerprint]) -> Option<Self> {
        let (count, length) = match to {
            Recipient::Everyone => return None,
            Recipient::Peer(peer) => {
                (consumers.iter().position(|&other| other == peer)? + 1, SWITCH_PULSE)
            }
            Recipient::Nobody => (1, SWITCH_LONG_PULSE),
        };
        Some(Self { changes_left: 2 * count, length, next_change_at: now })
    }

    /// Whether the motors are to run, if that changes now.
    pub(super) fn poll(&mut self, now: Instant) -> Option<bool> {
        if now < self.deadline() {
            return None;
        }
        self.changes_left -= 1;
        self.next_change_at = now + self.length;
        Some(self.changes_left % 2 == 1)
    }

    pub(super) fn deadline(&self) -> Instant {
        if self.changes_left == 0 { Instant::NEVER } else { self.next_change_at }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_complete_after(steps: &[&[usize]]) -> bool {
        let mut chord = Chord::Idle;
        for &buttons in steps {
            let buttons = buttons.iter().copied().collect();
            chord.observe(&InputState { buttons, ..InputState::default() });
        }
        chord == Chord::Complete
    }

    #[test]
    fn the_chord_counts_only_alone_and_once_it_is_let_go() {
        let with_south = &[&CHORD[..], &[button::SOUTH]].concat();
        assert!(is_complete_after(&[&CHORD[..2], &CHORD, &CHORD[1..], &[]]));
        assert!(!is_complete_after(&[&CHORD, &CHORD[3..]]));
        assert!(!is_complete_after(&[&CHORD[..3], &[]]));
        assert!(!is_complete_after(&[with_south, &[]]));
        assert!(!is_complete_after(&[&CHORD, with_south, &[]]));
    }
}
