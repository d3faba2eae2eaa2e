//! The owner's side: decides which consumer's effects a real device plays, and when they lapse.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::Playing;
use super::active::{ActiveEffects, is_force, is_light};
use crate::limits::{FORCE_LAPSE, LEASE, TONE_LAPSE};
use crate::trust::Fingerprint;
use crate::wire::output::{Effect, kind};

/// An effect to play, and the consumer on whose behalf.
type ToPlay = (Fingerprint, Effect);

/// Decides what one of our devices plays: one consumer at a time, no repeats, and no force that
/// outlives the consumer that asked for it.
#[derive(Debug, Default)]
pub(crate) struct Arbiter {
    /// The last consumer to drive the device, and when another may take over.
    lease: Option<(Fingerprint, Instant)>,
    applied: BTreeMap<u8, Effect>,
    /// The last effect of each kind from each consumer, so that a mere repeat of a light or a stop
    /// never undoes what another consumer has done since.
    received: BTreeMap<(Fingerprint, u8), Effect>,
    active: ActiveEffects,
    lapses: BTreeMap<u8, Instant>,
}

impl Arbiter {
    /// What to play for an effect from `peer`. A peer that `refreshes` repeats each force while it
    /// plays, so its forces lapse when the repeats stop.
    pub(crate) fn handle(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        refreshes: bool,
        effect: Effect,
    ) -> Vec<ToPlay> {
        let kind = effect.kind();
        let is_repeat =
            self.received.insert((peer, kind), effect.clone()).as_ref() == Some(&effect);
        if is_light(&effect) {
            return if is_repeat { Vec::new() } else { vec![(peer, effect)] };
        }
        let mut to_play = Vec::new();
        if let Some((holder, until)) = self.lease.filter(|&(holder, _)| holder != peer) {
            if now < until || (is_repeat && !is_force(&effect)) {
                return to_play;
            }
            to_play = self.stop_all(holder);
        }
        let lapse = match effect {
            Effect::HapticTone { .. } => Some(TONE_LAPSE),
            _ => refreshes.then_some(FORCE_LAPSE),
        };
        let played = self.apply(peer, effect);
        let playing = self.active.is_playing(kind);
        // The repeats of a stop go on for a while, and must not keep other consumers out.
        if playing || played.is_some() {
            self.lease = Some((peer, now + LEASE));
        }
        match lapse.filter(|_| playing) {
            Some(lapse) => self.lapses.insert(kind, now + lapse),
            None => self.lapses.remove(&kind),
        };
        to_play.extend(played);
        to_play
    }

    /// As [`Arbiter::handle`], for a repeat that is the sum of all a consumer's Sony reports. It is
    /// played only if the device has missed one of them.
    pub(crate) fn handle_sony_sum(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        sum: Vec<u8>,
    ) -> Vec<ToPlay> {
        // Whatever a sum leaves out is not wanted. A report that came late may have started it.
        let sum = self.active.sony().replacement(sum);
        let up_to_date = self.active.already_shows(&sum);
        let sum = Effect::SonyEffect(sum);
        if up_to_date {
            self.applied.insert(sum.kind(), sum.clone());
        } else {
            self.applied.remove(&sum.kind());
        }
        self.handle(now, peer, true, sum)
    }

    /// Takes or renews the lease for `peer`'s haptics, and returns the stops owed to the holder
    /// before it. It is `None` if that one still has the lease.
    pub(crate) fn claim(&mut self, now: Instant, peer: Fingerprint) -> Option<Vec<ToPlay>> {
        let stops = match self.lease.filter(|&(holder, _)| holder != peer) {
            Some((_, until)) if now < until => return None,
            Some((holder, _)) => self.stop_all(holder),
            None => Vec::new(),
        };
        self.lease = Some((peer, now + LEASE));
        Some(stops)
    }

    /// The stops owed because `peer` has gone or lost the device.
    pub(crate) fn release(&mut self, peer: Fingerprint) -> Vec<ToPlay> {
        self.received.retain(|(sender, _), _| *sender != peer);
        self.stop_all(peer)
    }

    /// The stops owed because forces were not refreshed.
    pub(crate) fn poll_lapses(&mut self, now: Instant) -> Vec<ToPlay> {
        let Some((holder, _)) = self.lease else { return Vec::new() };
        let lapsed = self.lapses.extract_if(.., |_, at| now >= *at);
        let stops: Vec<_> = lapsed.filter_map(|(kind, _)| self.active.stop_for(kind)).collect();
        stops.into_iter().filter_map(|stop| self.apply(holder, stop)).collect()
    }

    /// The player number that `peer` has given the device.
    pub(crate) fn player_at(&self, peer: Fingerprint) -> Option<u8> {
        match self.received.get(&(peer, kind::PLAYER_INDEX)) {
            Some(&Effect::PlayerIndex(number @ 1..)) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn playing(&self) -> Playing {
        Playing::of(&self.active, self.applied.values())
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.lapses.values().min().copied().unwrap_or(Instant::NEVER)
    }

    fn stop_all(&mut self, peer: Fingerprint) -> Vec<ToPlay> {
        if self.lease.take_if(|(holder, _)| *holder == peer).is_none() {
            return Vec::new();
        }
        self.lapses.clear();
        self.active.all_stops().into_iter().filter_map(|stop| self.apply(peer, stop)).collect()
    }

    fn apply(&mut self, peer: Fingerprint, effect: Effect) -> Option<ToPlay> {
        if self.applied.get(&effect.kind()) == Some(&effect) {
            return None;
        }
        self.active.note(&effect);
        self.applied.insert(effect.kind(), effect.clone());
        Some((peer, effect))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::trust::PublicKey;
    use crate::wire::output::Vibration;

    fn peers() -> [Fingerprint; 2] {
        [1, 2].map(|byte| PublicKey([byte; 32]).fingerprint())
    }

    fn rumble(strength: u16) -> Effect {
        Effect::Vibration(Vibration::rumble(strength, 0))
    }

    #[test]
    fn a_refreshed_force_plays_once_and_lapses_when_the_refreshes_end() {
        let [peer, _] = peers();
        let mut arbiter = Arbiter::default();
        assert_eq!(arbiter.handle(at_ms(0), peer, true, rumble(9)), [(peer, rumble(9))]);
        assert_eq!(arbiter.handle(at_ms(400), peer, true, rumble(9)), []);
        assert_eq!(arbiter.poll_lapses(at_ms(879)), []);
        assert_eq!(arbiter.poll_lapses(at_ms(880)), [(peer, rumble(0))]);
        assert_eq!(arbiter.handle(at_ms(900), peer, true, rumble(9)), [(peer, rumble(9))]);
    }

    #[test]
    fn a_padforge_force_holds_until_its_link_ends_but_a_tone_lapses() {
        let [peer, _] = peers();
        let mut arbiter = Arbiter::default();
        let tone = |amplitude| Effect::HapticTone { frequency_hz: 320.0, amplitude };
        arbiter.handle(at_ms(0), peer, false, rumble(9));
        arbiter.handle(at_ms(0), peer, false, tone(1.0));
        assert_eq!(arbiter.poll_lapses(at_ms(60_000)), [(peer, tone(0.0))]);
        assert_eq!(arbiter.release(peer), [(peer, rumble(0))]);
    }

    #[test]
    fn a_repeated_stop_does_not_end_another_consumer_s_rumble() {
        let [first, second] = peers();
        let mut arbiter = Arbiter::default();
        arbiter.handle(at_ms(0), first, true, rumble(0));
        arbiter.handle(at_ms(3400), second, false, rumble(2));
        assert_eq!(arbiter.handle(at_ms(10_230), first, true, rumble(0)), []);
    }

    #[test]
    fn the_lease_keeps_a_second_consumer_to_lights_for_three_seconds() {
        let [first, second] = peers();
        let mut arbiter = Arbiter::default();
        arbiter.handle(at_ms(0), first, false, rumble(1));
        assert_eq!(arbiter.handle(at_ms(2999), second, false, rumble(2)), []);
        assert_eq!(arbiter.release(second), []);
        let light = Effect::PlayerIndex(2);
        assert_eq!(arbiter.handle(at_ms(2999), second, false, light.clone()), [(second, light)]);
        assert_eq!(
            arbiter.handle(at_ms(3000), second, false, rumble(2)),
            [(first, rumble(0)), (second, rumble(2))]
        );
    }
}
