//! Tells one owner which of its devices are muted or kept out here.

use padlink_core::Instant;

use crate::access::Access;
use crate::capabilities::Feature;
use crate::limits::{LIST_REPEAT, LIST_REPEAT_FIRST};
use crate::outbox::Outbox;
use crate::pacing::Repeater;
use crate::session::Extension;
use crate::trust::Fingerprint;

/// No notice is acknowledged, so they are repeated as a device list is.
pub(super) struct AccessNotices {
    /// Each with its device's slot.
    notices: Vec<(u8, Access)>,
    repeater: Repeater,
}

impl Default for AccessNotices {
    fn default() -> Self {
        Self { notices: Vec::new(), repeater: Repeater::STOPPED }
    }
}

impl AccessNotices {
    /// Sends these from now on, unless the owner would not understand them.
    pub(super) fn replace(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        notices: Vec<(u8, Access)>,
    ) {
        if notices.is_empty() || !outbox.supports(peer, Feature::AccessNotices) {
            *self = Self::default();
            return;
        }
        self.notices = notices;
        self.repeater = Repeater::start_now(outbox.now(), LIST_REPEAT_FIRST);
        self.send_if_due(outbox, peer);
    }

    pub(super) fn send_if_due(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        if self.repeater.fire(outbox.now(), LIST_REPEAT) {
            for &(slot, access) in &self.notices {
                outbox.send_extension(peer, slot, Extension::Access(access));
            }
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.repeater.due()
    }
}
