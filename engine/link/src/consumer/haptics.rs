//! Whether one device gets a game's haptics as sound or as rumble, and the sending of the sound.

use padlink_core::Instant;

use crate::capabilities::Feature;
use crate::haptics::Packer;
use crate::outbox::Outbox;
use crate::session::Extension;
use crate::trust::Fingerprint;

#[derive(Default)]
pub(super) struct HapticsSender {
    /// Its owner last said that it can play the sound.
    device_plays_sound: bool,
    /// It gets the sound. Otherwise its effects include the rumble that stands in for that.
    sends_sound: bool,
    packer: Packer,
}

impl HapticsSender {
    pub(super) fn handle_notice(&mut self, device_plays_sound: bool) {
        self.device_plays_sound = device_plays_sound;
    }

    pub(super) fn sends_sound(&self) -> bool {
        self.sends_sound
    }

    /// Chooses between sound and rumble, and returns whether that is a change.
    ///
    /// A relay limits each client's rate, so sound there would hold up every effect behind it.
    pub(super) fn choose_form(&mut self, outbox: &Outbox, peer: Fingerprint) -> bool {
        let sends_sound = self.device_plays_sound
            && outbox.supports(peer, Feature::Haptics)
            && !outbox.sends_by_relay(peer);
        if !sends_sound {
            self.packer.discard();
        }
        std::mem::replace(&mut self.sends_sound, sends_sound) != sends_sound
    }

    pub(super) fn send(&mut self, outbox: &mut Outbox, peer: Fingerprint, slot: u8, pcm: &[u8]) {
        self.packer.push(outbox.now(), pcm, |block| {
            outbox.send_extension(peer, slot, Extension::Haptics(block));
        });
    }

    /// Sends the end of a sound that the game has cut short, if that is due.
    pub(super) fn flush_if_due(&mut self, outbox: &mut Outbox, peer: Fingerprint, slot: u8) {
        if let Some(block) = self.packer.poll(outbox.now()) {
            outbox.send_extension(peer, slot, Extension::Haptics(block));
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.packer.deadline()
    }
}
