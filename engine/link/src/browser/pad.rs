//! One of a browser's pads: what it is, which of its states are played, and its silences.

use padlink_core::Instant;

use super::controls::Controls;
use super::message::{Input, ListedPad};
use super::taps::TapQueue;
use crate::limits::browsers::MAX_PADS;
use crate::limits::{MAX_NAME_CHARS, SILENCE_NEUTRAL, SILENCE_OFFLINE};
use crate::pacing::earliest;
use crate::recovery::DelayEstimator;
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};

pub(super) struct Pad {
    number: u8,
    id: String,
    name: String,
    has_motion: bool,
    is_online: bool,
    heard_at: Instant,
    /// The last state that came was not at rest.
    is_held: bool,
    delay: DelayEstimator,
    taps: TapQueue,
}

/// A name that a page gives, cut to length, or `otherwise` if it is blank.
pub(super) fn usable_name(name: &str, otherwise: &str) -> String {
    let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(otherwise);
    name.chars().take(MAX_NAME_CHARS).collect()
}

/// The id of every pad that a browser can have.
pub(crate) fn pad_ids(browser: Fingerprint) -> impl Iterator<Item = String> {
    (0..MAX_PADS).map(move |number| id_of(browser, number))
}

/// A sharing node offers every browser's pads in one list, so no two may have one id.
fn id_of(browser: Fingerprint, number: u8) -> String {
    format!("browser-{:.16}-{}", browser.to_string(), number + 1)
}

impl Pad {
    pub(super) fn new(now: Instant, browser: Fingerprint, number: u8) -> Self {
        Self {
            number,
            id: id_of(browser, number),
            name: String::new(),
            has_motion: false,
            is_online: true,
            heard_at: now,
            is_held: false,
            delay: DelayEstimator::default(),
            taps: TapQueue::default(),
        }
    }

    pub(super) fn number(&self) -> u8 {
        self.number
    }

    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn is_online(&self) -> bool {
        self.is_online
    }

    pub(super) fn describe(&mut self, listed: &ListedPad) {
        self.name = usable_name(&listed.name, "Pad");
        self.has_motion = listed.motion;
    }

    /// The page has no say in the type, so it can only ever be a gamepad.
    pub(super) fn info(&self) -> DeviceInfo {
        DeviceInfo {
            slot: self.number,
            id: self.id.clone(),
            name: self.name.clone(),
            device_type: device_type::GAMEPAD,
            axes: 6,
            buttons: 22,
            hats: 1,
            rumble: true,
            trigger_rumble: true,
            gyro: self.has_motion,
            accel: self.has_motion,
            online: self.is_online,
            ..DeviceInfo::default()
        }
    }

    /// Queues a state, unless it is part of a backlog that is too old to play.
    pub(super) fn handle_input(&mut self, now: Instant, input: &Input) {
        #[expect(clippy::cast_possible_truncation, reason = "a wild time only makes it stale")]
        let sent_us = (input.at_ms * 1e3) as u64;
        if self.delay.extra_delay(now, sent_us).is_err() {
            return;
        }
        self.is_online = true;
        self.heard_at = now;
        self.queue(now, Controls::of(input, self.has_motion));
    }

    /// Lets go of its controls after a short silence, and takes it offline after a long one.
    pub(super) fn check_silence(&mut self, now: Instant) {
        if now >= self.release_at() {
            self.queue(now, Controls::default());
        }
        if now >= self.offline_at() {
            self.is_online = false;
        }
    }

    /// The next state to show, if one is due.
    pub(super) fn next_controls(&mut self, now: Instant) -> Option<Controls> {
        self.taps.pop(now)
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest([self.taps.deadline(), self.release_at(), self.offline_at()])
    }

    fn queue(&mut self, now: Instant, controls: Controls) {
        self.is_held = controls != Controls::default();
        self.taps.push(now, controls);
    }

    fn release_at(&self) -> Instant {
        if self.is_held { self.heard_at + SILENCE_NEUTRAL } else { Instant::NEVER }
    }

    fn offline_at(&self) -> Instant {
        if self.is_online { self.heard_at + SILENCE_OFFLINE } else { Instant::NEVER }
    }
}
