//! What a consumer sends back: effects, audio and demand.

use super::{Consumer, remotes_mut};
use crate::devices::{Placement, Players, Remote};
use crate::effects::Demand;
use crate::limits::AUDIO_BLOCK_BYTES;
use crate::node::context::Context;
use crate::ports::{Player, RumbleCommand};
use crate::session::{Kind, Private};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::{Effect, Vibration};

/// Something for a peer's device.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Feedback<'a> {
    /// Plays or shows this until another of its kind replaces it. The node does the repeating.
    Effect(&'a Effect),
    /// Plays this on the device's speaker at once: 48 kHz stereo, as little-endian `i16`.
    Audio(&'a [u8]),
    /// Asks the owner to keep this sensor on (`true`), or stops asking.
    Demand(Demand, bool),
}

impl Consumer {
    pub(in crate::node) fn feed_back(
        &mut self,
        context: &mut Context,
        (peer, id): (Fingerprint, &str),
        feedback: Feedback<'_>,
    ) -> Option<()> {
        let device = self.device_mut(peer, id)?;
        match feedback {
            Feedback::Effect(effect) => send_effect(context, peer, device, effect),
            Feedback::Audio(pcm) => {
                for block in pcm.chunks(AUDIO_BLOCK_BYTES) {
                    context.send(peer, Kind::AUDIO, device.info.slot, block);
                }
            }
            Feedback::Demand(demand, on) => {
                device.demands.set(demand, on);
                send_repeats(context, peer, device);
            }
        }
        Some(())
    }

    /// Gives a device back the rumble that the game wants.
    pub(in crate::node) fn restore_rumble(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        id: &str,
    ) {
        let player = self.device_mut(peer, id).and_then(|device| device.placement.player());
        let level = player.and_then(|player| self.players.rumble(player));
        if let Some(device) = self.device_mut(peer, id) {
            send_rumble(context, peer, device, level);
        }
    }

    pub(in crate::node) fn rumble(
        &mut self,
        context: &mut Context,
        pad: (Player, u64),
        command: RumbleCommand,
    ) {
        self.players.command(context.now, pad, command);
        self.forward_rumble(context, pad.0);
    }

    /// Ends every force that we have asked for, and sends again whatever may not have arrived.
    /// Says whether there was anything to send.
    pub(in crate::node) fn stop_forces(
        &mut self,
        context: &mut Context,
        only: Option<Fingerprint>,
    ) -> bool {
        let mut sent = false;
        let devices = remotes_mut(&mut self.inventories);
        for (peer, device) in devices.filter(|(peer, _)| only.is_none_or(|only| only == *peer)) {
            for stop in device.effects.stops() {
                device.effects.set(context.now, &stop);
            }
            for effect in device.effects.unsettled() {
                transmit(context, peer, &device.info, effect);
                sent = true;
            }
        }
        sent
    }

    pub(super) fn forward_rumble(&mut self, context: &mut Context, player: Player) {
        for (peer, device) in remotes_mut(&mut self.inventories) {
            if device.placement == Placement::Seated(player) {
                send_rumble(context, peer, device, self.players.rumble(player));
            }
        }
    }
}

/// Tells a device that has changed place what it should now be doing.
pub(super) fn greet(
    context: &mut Context,
    players: &Players,
    peer: Fingerprint,
    device: &mut Remote,
) {
    let player = device.placement.player().filter(|&player| players.has_pad(player));
    device.effects.restart(context.now);
    send_rumble(context, peer, device, player.and_then(|player| players.rumble(player)));
    let number = Effect::PlayerIndex(player.map_or(0, Player::number));
    let lost_number = device.online && device.effects.has_sent(number.kind());
    if (player.is_some() || lost_number) && shows_player(context, peer, &device.info) {
        send_effect(context, peer, device, &number);
    }
}

pub(super) fn send_repeats(context: &mut Context, peer: Fingerprint, device: &mut Remote) {
    for effect in device.effects.poll_repeats(context.now) {
        if matches!(effect, Effect::SonyEffect(_)) && context.capabilities(peer).recovery {
            let sum = Private::SonySum(device.effects.sony_sum()).encode();
            context.send(peer, Kind::PRIVATE, device.info.slot, &sum);
        } else {
            transmit(context, peer, &device.info, &effect);
        }
    }
    for demand in device.demands.poll(context.now) {
        context.send(peer, Kind::SOURCE_DEMAND, device.info.slot, &[demand as u8]);
    }
}

/// A padlink owner tells its user the player number. PadForge expects one only for Nintendo pads,
/// the DualShock 3 and the Move.
fn shows_player(context: &Context, peer: Fingerprint, device: &DeviceInfo) -> bool {
    context.capabilities(peer).is_padlink()
        || matches!((device.vendor_id, device.product_id), (0x057e, _) | (0x054c, 0x0268 | 0x03d5))
}

/// Sends a player's rumble, or with no player a stop. A device that never rumbled gets no stop,
/// which would take the owner's lease from a consumer that is really using it.
fn send_rumble(
    context: &mut Context,
    peer: Fingerprint,
    device: &mut Remote,
    level: Option<Vibration>,
) {
    let still = Effect::Vibration(Vibration::rumble(0, 0));
    let effect = level.map_or_else(|| still.clone(), Effect::Vibration);
    if effect != still || device.effects.has_sent(effect.kind()) {
        send_effect(context, peer, device, &effect);
    }
}

fn send_effect(context: &mut Context, peer: Fingerprint, device: &mut Remote, effect: &Effect) {
    if device.effects.set(context.now, effect) {
        transmit(context, peer, &device.info, effect);
    }
}

fn transmit(context: &mut Context, peer: Fingerprint, device: &DeviceInfo, effect: &Effect) {
    let mut payload = Vec::new();
    effect.encode(&mut payload);
    context.send(peer, Kind::OUTPUT, device.slot, &payload);
}
