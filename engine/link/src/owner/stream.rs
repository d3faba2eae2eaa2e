//! Sends one device's state to its consumers: each change at once, and then repeats.
//!
//! A relay limits its clients' rates. So through one, only presses and releases go at once.

use std::collections::BTreeMap;

use padlink_core::Instant;

use crate::capabilities::Feature;
use crate::controller::Rest;
use crate::devices::{Spreader, has_other_edge, has_own_rest, is_at_rest};
use crate::limits::{
    INPUT_REPEAT_FIRST, INPUT_REPEAT_HELD, INPUT_REPEAT_REST, PRESS_REPEAT, PRESS_REPEAT_FIRST,
};
use crate::outbox::Outbox;
use crate::pacing::{Repeater, earliest};
use crate::recovery::Journal;
use crate::session::{Message, MessageKind};
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

pub(super) struct InputStream {
    state: InputState,
    /// `state`, encoded once for every peer and every repeat.
    frame: Vec<u8>,
    timestamp_us: u64,
    journal: Journal,
    repeater: Repeater,
    subscribers: BTreeMap<Fingerprint, Subscriber>,
    mouse_rate: Option<MouseRate>,
    /// For a wheel, a gamepad's neutral is half its pedals down, and so no reason to slow down.
    rests_at_neutral: bool,
}

struct Subscriber {
    slot: u8,
    /// For a peer that reads trailers, when it got the device. What came before is not its to see.
    trailers_since_us: Option<u64>,
    /// Until then it is sent only presses and releases.
    paced_until: Instant,
    /// A frame was held back from it, and goes at that time.
    is_owed_a_frame: bool,
}

/// Who is sent a frame.
#[derive(Clone, Copy)]
enum Recipients {
    /// Everyone at once, as it has a press or a release.
    All,
    /// Everyone, each as soon as its pace allows.
    Paced,
    /// Those that are owed one, and whose turn has come.
    Owed,
    Only(Fingerprint),
}

/// A mouse's movement as a rate, which is what a peer that reads no trailers expects.
#[derive(Default)]
struct MouseRate {
    spreader: Spreader,
    frame: Vec<u8>,
}

impl InputStream {
    /// A device that nobody has touched. `epoch` tells it from an earlier one with its id.
    pub(super) fn new(epoch: u8, device: &DeviceInfo) -> Self {
        let state = device.rest.as_ref().map(Rest::untouched).unwrap_or_default();
        let mut frame = Vec::new();
        state.encode(&mut frame);
        Self {
            state,
            frame,
            timestamp_us: 0,
            journal: Journal::new(epoch),
            repeater: Repeater::STOPPED,
            subscribers: BTreeMap::new(),
            mouse_rate: (device.device_type == device_type::MOUSE).then(MouseRate::default),
            rests_at_neutral: !has_own_rest(device),
        }
    }

    pub(super) fn state(&self) -> &InputState {
        &self.state
    }

    pub(super) fn subscribers(&self) -> impl Iterator<Item = Fingerprint> {
        self.subscribers.keys().copied()
    }

    /// Starts or goes on sending to `peer`, beginning with the present state.
    pub(super) fn subscribe(&mut self, outbox: &mut Outbox, peer: Fingerprint, slot: u8) {
        let now = outbox.now();
        let earlier = self.subscribers.get(&peer).and_then(|earlier| earlier.trailers_since_us);
        let reads_trailers = outbox.supports(peer, Feature::InputRecovery);
        let trailers_since_us = reads_trailers.then(|| earlier.unwrap_or(self.timestamp_us));
        self.subscribers.insert(
            peer,
            Subscriber { slot, trailers_since_us, paced_until: now, is_owed_a_frame: false },
        );

        self.advance_timestamp(now);
        self.encode_mouse_rate(now, None);
        self.send(outbox, Recipients::Only(peer));
        self.repeater = Repeater::start(now, INPUT_REPEAT_FIRST);
    }

    /// Returns whether `peer` was subscribed.
    pub(super) fn unsubscribe(&mut self, peer: Fingerprint) -> bool {
        self.subscribers.remove(&peer).is_some()
    }

    /// Sends `state` if it is a change. Mouse counts are a change even if they are the same again.
    pub(super) fn change(&mut self, outbox: &mut Outbox, state: &InputState) {
        if self.state == *state && !state.moves_mouse() {
            return;
        }
        let now = outbox.now();
        self.advance_timestamp(now);
        let has_transition = self.journal.record(self.timestamp_us, &self.state, state);
        self.frame.clear();
        state.encode(&mut self.frame);
        self.encode_mouse_rate(now, Some(state));
        let is_urgent = has_transition || has_other_edge(&self.state, state);
        self.send(outbox, if is_urgent { Recipients::All } else { Recipients::Paced });

        self.state.clone_from(state);
        let first_gap = if has_transition { PRESS_REPEAT_FIRST } else { INPUT_REPEAT_FIRST };
        self.repeater = Repeater::start(now, first_gap);
    }

    pub(super) fn repeat_if_due(&mut self, outbox: &mut Outbox) {
        let now = outbox.now();
        if now < self.deadline() {
            return;
        }
        self.advance_timestamp(now);
        if now < self.repeat_at() {
            return self.send(outbox, Recipients::Owed);
        }
        let longest_gap = if self.journal.has_recent_transition(self.timestamp_us) {
            PRESS_REPEAT
        } else if self.rests_at_neutral && is_at_rest(&self.state) {
            INPUT_REPEAT_REST
        } else {
            INPUT_REPEAT_HELD
        };
        self.repeater.fire(now, longest_gap);
        self.encode_mouse_rate(now, None);
        self.send(outbox, Recipients::Paced);
    }

    pub(super) fn deadline(&self) -> Instant {
        let owed = self.subscribers.values().filter(|subscriber| subscriber.is_owed_a_frame);
        earliest(owed.map(|subscriber| subscriber.paced_until)).min(self.repeat_at())
    }

    fn repeat_at(&self) -> Instant {
        match &self.mouse_rate {
            _ if self.subscribers.is_empty() => Instant::NEVER,
            Some(rate) => self.repeater.due().min(rate.spreader.deadline()),
            None => self.repeater.due(),
        }
    }

    /// Brings the rate frame up to date, with the distances of any new `report`.
    fn encode_mouse_rate(&mut self, now: Instant, report: Option<&InputState>) {
        let Some(MouseRate { spreader, frame }) = &mut self.mouse_rate else { return };
        spreader.expire(now);
        if self.subscribers.values().all(|subscriber| subscriber.trailers_since_us.is_some()) {
            return;
        }
        if let Some(report) = report {
            spreader.add(now, report);
        }
        frame.clear();
        spreader.frame(report.unwrap_or(&self.state)).encode(frame);
    }

    /// A consumer drops a frame unless its timestamp is greater than the last.
    fn advance_timestamp(&mut self, now: Instant) {
        self.timestamp_us = now.as_micros().max(self.timestamp_us + 1);
    }

    fn send(&mut self, outbox: &mut Outbox, recipients: Recipients) {
        let now = outbox.now();
        let timestamp_us = self.timestamp_us;
        let length_without_trailer = self.frame.len();
        for (&peer, subscriber) in &mut self.subscribers {
            let has_turn = now >= subscriber.paced_until;
            let is_sent = match recipients {
                Recipients::All => true,
                Recipients::Paced => {
                    subscriber.is_owed_a_frame = true;
                    has_turn
                }
                Recipients::Owed => subscriber.is_owed_a_frame && has_turn,
                Recipients::Only(only) => only == peer,
            };
            if !is_sent {
                continue;
            }
            let (payload, is_rate) = match (subscriber.trailers_since_us, &self.mouse_rate) {
                (Some(since_us), _) => {
                    self.journal.append_trailer(timestamp_us, since_us, &mut self.frame);
                    (&self.frame, false)
                }
                (None, Some(rate)) => (&rate.frame, true),
                (None, None) => (&self.frame, false),
            };
            let frame =
                Message { kind: MessageKind::INPUT, slot: subscriber.slot, timestamp_us, payload };
            let gap = outbox.send_input(peer, &frame);
            // A rate holds until the next frame, so a late one would move the pointer too far.
            subscriber.paced_until = if is_rate { now } else { now + gap };
            subscriber.is_owed_a_frame = false;
            self.frame.truncate(length_without_trailer);
        }
    }
}
