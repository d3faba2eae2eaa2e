//! What a consumer sends back: effects, audio and demand.

use super::{Consumer, remotes_mut};
use crate::devices::{Placement, Players, Remote};
use crate::effects::{Demand, Dialect, Wishes, is_force};
use crate::limits::AUDIO_BLOCK_BYTES;
use crate::models::Fact;
use crate::node::context::Context;
use crate::ports::{Player, RumbleCommand};
use crate::session::{Kind, Private};
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::Effect;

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

    /// Rumbles a device at full strength, or gives it back what the game wants.
    pub(in crate::node) fn buzz(
        &mut self,
        context: &mut Context,
        (peer, id): (Fingerprint, &str),
        on: bool,
    ) -> Option<()> {
        let mut devices = remotes_mut(&mut self.inventories);
        let (_, device) =
            devices.find(|(owner, it)| (*owner, it.info.id.as_str()) == (peer, id))?;
        let wishes = device.placement.player().and_then(|player| self.players.wishes(player));
        let dialect = dialect_of(context, peer, device);
        if on {
            send_effect(context, peer, device, &wishes.unwrap_or(&Wishes::default()).buzz(dialect));
            return Some(());
        }
        // The game's forces for a wheel are of another kind, and would not replace the rumble.
        if dialect.is_for_wheel() {
            grant(context, peer, device, None);
        }
        grant(context, peer, device, wishes);
        Some(())
    }

    pub(in crate::node) fn rumble(
        &mut self,
        context: &mut Context,
        pad: (Player, u64),
        command: RumbleCommand,
    ) {
        let Some(wishes) = self.players.wishes_mut(pad) else { return };
        wishes.mixer.handle(context.now, command);
        self.forward_wishes(context, pad.0);
    }

    /// Takes what a game has set outright. A pad of the same model gets its Sony report untouched.
    pub(in crate::node) fn take_effect(
        &mut self,
        context: &mut Context,
        pad: (Player, u64),
        effect: &Effect,
    ) {
        let Some(wishes) = self.players.wishes_mut(pad) else { return };
        wishes.note(context.now, effect);
        let devices = remotes_mut(&mut self.inventories);
        for (peer, device) in devices.filter(|(_, it)| it.placement == Placement::Seated(pad.0)) {
            match effect {
                Effect::SonyEffect(report) if dialect_of(context, peer, device).reads(report) => {
                    send_effect(context, peer, device, effect);
                }
                _ => grant(context, peer, device, Some(wishes)),
            }
        }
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

    pub(super) fn forward_wishes(&mut self, context: &mut Context, player: Player) {
        for (peer, device) in remotes_mut(&mut self.inventories) {
            if device.placement == Placement::Seated(player) {
                grant(context, peer, device, self.players.wishes(player));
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
    grant(context, peer, device, player.and_then(|player| players.wishes(player)));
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
    context.capabilities(peer).is_padlink() || device.is(Fact::ShowsPlayerNumber)
}

/// Sends what a game wants, or with no game a stop. A device that never moved gets no stop, which
/// would take the owner's lease from a consumer that is really using it.
fn grant(context: &mut Context, peer: Fingerprint, device: &mut Remote, wishes: Option<&Wishes>) {
    let Some(wishes) = wishes else {
        let stops = device.effects.stops();
        return stops.iter().for_each(|stop| send_effect(context, peer, device, stop));
    };
    let (effect, lights) = wishes.render(dialect_of(context, peer, device));
    if lights || is_force(&effect) || device.effects.has_sent(effect.kind()) {
        send_effect(context, peer, device, &effect);
    }
}

fn dialect_of(context: &Context, peer: Fingerprint, device: &Remote) -> Dialect {
    Dialect::of(&device.info, context.capabilities(peer)).seated(device.placement.player())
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
