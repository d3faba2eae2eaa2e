//! How news of a virtual device reaches the node: what a game does with it, or that it has failed.

use std::sync::Weak;

use super::core::Core;
use super::parts::Parts;
use crate::actions::PadId;
use crate::haptics::FRAME_BYTES;
use crate::limits::HAPTICS_FRAMES_PER_LOCK;
use crate::ports::{DesktopFeedback, DeviceKey, PadFeedback, RumbleCommand};
use crate::wire::output::Effect;

pub(super) struct FeedbackHandle<Device> {
    /// The node owns its virtual devices, so they hold it weakly.
    core: Weak<Core>,
    device: Device,
}

impl<Device> FeedbackHandle<Device> {
    pub(super) fn new(core: Weak<Core>, device: Device) -> Self {
        Self { core, device }
    }

    fn update(&self, work: impl FnOnce(Parts<'_>)) {
        if let Some(core) = self.core.upgrade() {
            core.update_part(work);
        }
    }
}

impl PadFeedback for FeedbackHandle<PadId> {
    fn rumble(&self, command: RumbleCommand) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.game().handle_command(outbox, self.device, command)
            })
        });
    }

    fn effect(&self, effect: &Effect) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.game().handle_effect(outbox, self.device, effect)
            })
        });
    }

    fn haptics(&self, pcm: &[u8]) {
        let Some(core) = self.core.upgrade() else { return };
        for part in pcm.chunks(HAPTICS_FRAMES_PER_LOCK * FRAME_BYTES) {
            core.haptics(self.device, part);
        }
    }

    fn shows_no_motion(&self) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, _| {
                consumer.handle_pad_without_motion(outbox, self.device)
            })
        });
    }

    fn failed(&self, reason: &str) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, peers| {
                consumer.handle_pad_failure(outbox, peers, self.device, reason)
            })
        });
    }
}

impl DesktopFeedback for FeedbackHandle<DeviceKey> {
    fn failed(&self, reason: &str) {
        self.update(|parts| {
            parts.with_consumer(|consumer, outbox, peers| {
                consumer.handle_desktop_failure(outbox, peers, self.device, reason)
            })
        });
    }
}
