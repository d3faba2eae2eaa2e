//! Sends one device's state to its consumers: each change at once, and then repeats.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use padlink_core::Instant;

use super::subscriber::{Snapshot, Subscriber};
use crate::controller::Rest;
use crate::devices::{PlayDetector, has_other_edge, has_own_rest, is_flicker};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::recovery::Journal;
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

pub(super) struct InputStream {
    source: Source,
    subscribers: BTreeMap<Fingerprint, Subscriber>,
    play: PlayDetector,
    last_played: Option<Instant>,
    is_mouse: bool,
    rests_at_neutral: bool,
}

/// What every subscriber's frames are made from.
struct Source {
    state: InputState,
    timestamp_us: u64,
    journal: Journal,
    buffer: Vec<u8>,
}

impl Source {
    /// A consumer drops a frame unless its timestamp is greater than the last.
    fn advance_timestamp(&mut self, now: Instant) {
        self.timestamp_us = now.as_micros().max(self.timestamp_us + 1);
    }

    /// The present state, under a new timestamp.
    fn snapshot(&mut self, now: Instant) -> Snapshot<'_> {
        self.advance_timestamp(now);
        let Self { state, timestamp_us, journal, buffer } = self;
        Snapshot { state, timestamp_us: *timestamp_us, journal, buffer }
    }
}

impl InputStream {
    /// A device that nobody has touched. `epoch` tells it from an earlier one with its id.
    pub(super) fn new(epoch: u8, device: &DeviceInfo) -> Self {
        let state = device.rest.as_ref().map(Rest::untouched).unwrap_or_default();
        let journal = Journal::new(epoch, device.has_gamepad_layout());
        Self {
            play: PlayDetector::new(&state),
            source: Source { state, timestamp_us: 0, journal, buffer: Vec::new() },
            subscribers: BTreeMap::new(),
            last_played: None,
            is_mouse: device.device_type == device_type::MOUSE,
            rests_at_neutral: !has_own_rest(device),
        }
    }

    pub(super) fn state(&self) -> &InputState {
        &self.source.state
    }

    pub(super) fn last_played(&self) -> Option<Instant> {
        self.last_played
    }

    pub(super) fn subscribers(&self) -> impl Iterator<Item = Fingerprint> {
        self.subscribers.keys().copied()
    }

    /// Starts or goes on sending to `peer`, beginning with the present state.
    pub(super) fn subscribe(&mut self, outbox: &mut Outbox, peer: Fingerprint, slot: u8) {
        let earlier = self.subscribers.get(&peer);
        let since_us = self.source.timestamp_us;
        let mut subscriber =
            Subscriber::new(outbox, (peer, slot), self.is_mouse, since_us, earlier);
        subscriber.start(outbox, &mut self.source.snapshot(outbox.now()));
        self.subscribers.insert(peer, subscriber);
    }

    /// Returns whether `peer` was subscribed.
    pub(super) fn unsubscribe(&mut self, peer: Fingerprint) -> bool {
        self.subscribers.remove(&peer).is_some()
    }

    /// Starts or stops sending `peer` the device's motion. The next frame shows it which.
    pub(super) fn set_takes_motion(&mut self, outbox: &mut Outbox, peer: Fingerprint, takes: bool) {
        if let Some(subscriber) = self.subscribers.get_mut(&peer)
            && subscriber.takes_motion() != takes
        {
            subscriber.set_takes_motion(takes);
            subscriber.start(outbox, &mut self.source.snapshot(outbox.now()));
        }
    }

    /// Sends `state` if it is a change. Mouse counts are a change even if they are the same again.
    pub(super) fn change(&mut self, outbox: &mut Outbox, state: &InputState) {
        if self.source.state == *state && !state.moves_mouse() {
            return;
        }
        let now = outbox.now();
        self.send_change(outbox, state);

        // The rest can wait until the frames have left.
        self.source.state.clone_from(state);
        if self.play.observe(state) {
            self.last_played = Some(now);
            self.subscribers.values_mut().for_each(|subscriber| subscriber.note_play(now));
        }
    }

    pub(super) fn repeat_if_due(&mut self, outbox: &mut Outbox) {
        if outbox.now() < self.deadline() {
            return;
        }
        let snapshot = &mut self.source.snapshot(outbox.now());
        for subscriber in self.subscribers.values_mut() {
            subscriber.tick(outbox, snapshot, self.rests_at_neutral);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.subscribers.values().map(Subscriber::deadline))
    }

    fn send_change(&mut self, outbox: &mut Outbox, state: &InputState) {
        let now = outbox.now();
        self.source.advance_timestamp(now);
        let &mut Source { state: ref old, timestamp_us, ref mut journal, ref mut buffer } =
            &mut self.source;
        let is_press = journal.record(timestamp_us, old, state) || has_other_edge(old, state);

        let without_motion = LazyCell::new(|| (old.without_motion(), state.without_motion()));
        let is_nothing_to = |subscriber: &Subscriber| {
            if is_press || state.moves_mouse() || subscriber.takes_motion() {
                return false;
            }
            let (old, new) = &*without_motion;
            old == new || (!subscriber.is_playing(now) && is_flicker(old, new))
        };
        let snapshot = &mut Snapshot { state, timestamp_us, journal, buffer };
        for subscriber in self.subscribers.values_mut().filter(|it| !is_nothing_to(it)) {
            subscriber.send_change(outbox, snapshot, is_press);
        }
    }
}
