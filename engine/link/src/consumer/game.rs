//! Passes what a game plays on a virtual pad to the devices that feed that pad.

use super::inventory::Inventories;
use super::players::Players;
use crate::actions::PadId;
use crate::effects::RumbleCommand;
use crate::outbox::Outbox;
use crate::player::Player;
use crate::wire::output::Effect;

pub(crate) struct GameFeedback<'a> {
    pub(super) inventories: &'a mut Inventories,
    pub(super) players: &'a mut Players,
}

impl GameFeedback<'_> {
    /// Takes what a game does with a pad's stored effects.
    pub(crate) fn handle_command(
        &mut self,
        outbox: &mut Outbox,
        pad: PadId,
        command: RumbleCommand,
    ) {
        let Some(desired) = self.players.desired_effects_mut(pad) else { return };
        desired.mixer.handle(outbox.now(), command);
        self.send_effects(outbox, pad.player);
    }

    /// Takes motor levels or a Sony report that a game has set outright.
    pub(crate) fn handle_effect(&mut self, outbox: &mut Outbox, pad: PadId, effect: &Effect) {
        let Some(desired) = self.players.desired_effects_mut(pad) else { return };
        desired.note(outbox.now(), effect);
        for device in self.inventories.sources_of_mut(pad.player) {
            let has_one_pad = device.players().iter().count() == 1;
            let desired = self.players.desired_effects(device.players());
            match desired.filter(|_| has_one_pad) {
                Some(desired) => device.feedback(outbox).forward(effect, desired),
                None => device.feedback(outbox).send_desired(desired),
            }
        }
    }

    /// Takes the sound that a game has played on a pad.
    pub(crate) fn handle_haptics(&mut self, outbox: &mut Outbox, pad: PadId, pcm: &[u8]) {
        let Some(desired) = self.players.desired_effects_mut(pad) else { return };
        let has_changed = desired.mixer.measure_haptics(outbox.now(), pcm);
        for device in self.inventories.sources_of_mut(pad.player) {
            let Some((leader, desired)) = self.players.leading(device.players()) else { continue };
            let has_one_pad = device.players().iter().count() == 1;
            let mut feedback = device.feedback(outbox);
            if leader == pad.player {
                feedback.send_haptics(pcm, desired, has_changed);
            }
            // The change may have given the device to another of its players.
            if has_changed && !has_one_pad {
                feedback.send_desired(Some(desired));
            }
        }
    }

    /// Sends what the game wants of a player's pad to each device that feeds it.
    pub(super) fn send_effects(&mut self, outbox: &mut Outbox, player: Player) {
        for device in self.inventories.sources_of_mut(player) {
            let desired = self.players.desired_effects(device.players());
            device.feedback(outbox).send_desired(desired);
        }
    }
}
