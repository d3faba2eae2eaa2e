use std::collections::BTreeMap;

use padlink_core::Instant;

use super::is_at_rest;
use super::mouse::Spreader;
use super::resting::has_own_rest;
use crate::controller::Rest;
use crate::limits::{
    INPUT_REPEAT_FIRST, INPUT_REPEAT_HELD, INPUT_REPEAT_REST, PRESS_REPEAT, PRESS_REPEAT_FIRST,
};
use crate::pacing::Repeater;
use crate::recovery::Journal;
use crate::session::{Kind, Message};
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;

/// One of our devices' frames: each change at once, and then repeats.
#[derive(Debug)]
pub(crate) struct Stream {
    state: InputState,
    /// `state`, encoded once for every peer and every repeat.
    frame: Vec<u8>,
    timestamp_us: u64,
    journal: Journal,
    repeater: Repeater,
    subscribers: BTreeMap<Fingerprint, Subscriber>,
    /// For a mouse, the rate that peers without trailers get, and room to encode it.
    mouse: Option<(Spreader, Vec<u8>)>,
    /// For a wheel, a gamepad's neutral is half its pedals down, and so no reason to slow down.
    rests_at_neutral: bool,
}

#[derive(Debug)]
struct Subscriber {
    slot: u8,
    /// For a peer that reads trailers, when it got the device. What came before is not its to see.
    since_us: Option<u64>,
}

impl Stream {
    /// A device that nobody has touched. `epoch` tells it from an earlier one with its id.
    pub(crate) fn new(epoch: u8, device: &DeviceInfo) -> Self {
        let state = device.rest.as_ref().map(Rest::untouched).unwrap_or_default();
        let (is_mouse, mut frame) = (device.device_type == device_type::MOUSE, Vec::new());
        state.encode(&mut frame);
        let (journal, subscribers) = (Journal::new(epoch), BTreeMap::new());
        let (repeater, mouse) = (Repeater::STOPPED, is_mouse.then(Default::default));
        let rests_at_neutral = !has_own_rest(device);
        Self {
            state,
            frame,
            timestamp_us: 0,
            journal,
            repeater,
            subscribers,
            mouse,
            rests_at_neutral,
        }
    }

    pub(crate) fn state(&self) -> &InputState {
        &self.state
    }

    /// Starts or goes on sending to `peer`, beginning with the present state.
    pub(crate) fn subscribe(
        &mut self,
        now: Instant,
        (peer, slot): (Fingerprint, u8),
        reads_trailers: bool,
        send: impl FnMut(Fingerprint, &Message<'_>),
    ) {
        let since_us = self.subscribers.get(&peer).and_then(|earlier| earlier.since_us);
        let since_us = reads_trailers.then(|| since_us.unwrap_or(self.timestamp_us));
        self.subscribers.insert(peer, Subscriber { slot, since_us });
        self.stamp(now);
        self.encode_rate(now, None);
        self.send(Some(peer), send);
        self.restart_repeats(now, false);
    }

    pub(crate) fn unsubscribe(&mut self, peer: Fingerprint) {
        self.subscribers.remove(&peer);
    }

    /// Sends `state` if it is a change. Mouse counts are a change even if they are the same again.
    pub(crate) fn change(
        &mut self,
        now: Instant,
        state: &InputState,
        send: impl FnMut(Fingerprint, &Message<'_>),
    ) {
        if self.state == *state && !state.moves_mouse() {
            return;
        }
        self.stamp(now);
        let pressed = self.journal.record(self.timestamp_us, &self.state, state);
        self.frame.clear();
        state.encode(&mut self.frame);
        self.encode_rate(now, Some(state));
        self.send(None, send);
        self.state.clone_from(state);
        self.restart_repeats(now, pressed);
    }

    pub(crate) fn repeat_if_due(
        &mut self,
        now: Instant,
        send: impl FnMut(Fingerprint, &Message<'_>),
    ) {
        if now < self.deadline() {
            return;
        }
        self.stamp(now);
        let gap = match () {
            () if self.journal.has_news(self.timestamp_us) => PRESS_REPEAT,
            () if self.rests_at_neutral && is_at_rest(&self.state) => INPUT_REPEAT_REST,
            () => INPUT_REPEAT_HELD,
        };
        self.repeater.fire(now, gap);
        self.encode_rate(now, None);
        self.send(None, send);
    }

    pub(crate) fn deadline(&self) -> Instant {
        match &self.mouse {
            _ if self.subscribers.is_empty() => Instant::NEVER,
            Some((spreader, _)) => self.repeater.due().min(spreader.deadline()),
            None => self.repeater.due(),
        }
    }

    fn encode_rate(&mut self, now: Instant, report: Option<&InputState>) {
        let Some((spreader, frame)) = &mut self.mouse else { return };
        spreader.expire(now);
        if self.subscribers.values().any(|subscriber| subscriber.since_us.is_none()) {
            report.inspect(|report| spreader.add(now, report));
            frame.clear();
            spreader.frame(report.unwrap_or(&self.state)).encode(frame);
        }
    }

    fn restart_repeats(&mut self, now: Instant, pressed: bool) {
        let gap = if pressed { PRESS_REPEAT_FIRST } else { INPUT_REPEAT_FIRST };
        self.repeater = Repeater::start(now, gap);
    }

    /// A consumer drops a frame unless its timestamp is greater than the last.
    fn stamp(&mut self, now: Instant) {
        self.timestamp_us = now.as_micros().max(self.timestamp_us + 1);
    }

    fn send(&mut self, only: Option<Fingerprint>, mut send: impl FnMut(Fingerprint, &Message<'_>)) {
        let (timestamp_us, plain_length) = (self.timestamp_us, self.frame.len());
        for (&peer, &Subscriber { slot, since_us }) in &self.subscribers {
            if only.is_some_and(|only| only != peer) {
                continue;
            }
            if let Some(since_us) = since_us {
                self.journal.append_trailer(timestamp_us, since_us, &mut self.frame);
            }
            let rate = self.mouse.as_ref().filter(|_| since_us.is_none());
            let payload = rate.map_or(&self.frame, |(_, frame)| frame);
            send(peer, &Message { kind: Kind::INPUT, slot, timestamp_us, payload });
            self.frame.truncate(plain_length);
        }
    }
}
