//! When a relayed link offers its addresses, and when it punches toward the peer's.

use padlink_core::Instant;

use crate::limits::{OFFER_ANSWER_GAP, OFFER_FIRST, OFFER_SLOW, UPGRADE_PUNCH_TIMEOUT};
use crate::pacing::Repeater;
use crate::signalling::CandidateOffer;

/// One link's search for a direct path, in rounds: an offer each way, then a punch.
#[derive(Debug)]
pub(super) struct UpgradeRounds {
    offers: Repeater,
    /// Until then, our last offer is answer enough.
    answered_until: Instant,
    /// The peer's offer, until it has been acted on.
    pending: Option<(Instant, CandidateOffer)>,
    /// The offer that the running punch is aimed at, and when that punch ends.
    round: Option<(CandidateOffer, Instant)>,
}

/// What is to be done now.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) send_offer: bool,
    /// Punch toward this, in place of any punch that is running.
    pub(super) punch_toward: Option<CandidateOffer>,
}

impl UpgradeRounds {
    pub(super) fn new() -> Self {
        Self {
            offers: Repeater::STOPPED,
            answered_until: Instant::default(),
            pending: None,
            round: None,
        }
    }

    /// Starts over, because the path or our own address has changed.
    pub(super) fn restart(&mut self, now: Instant, relayed: bool) {
        self.offers =
            if relayed { Repeater::start_now(now, OFFER_FIRST) } else { Repeater::STOPPED };
        self.round = None;
    }

    pub(super) fn handle_offer(&mut self, now: Instant, offer: CandidateOffer) {
        self.pending = Some((now, offer));
    }

    pub(super) fn is_punching(&self) -> bool {
        self.round.is_some()
    }

    /// Says whether the punch has just run out of time.
    pub(super) fn poll_punch_timeout(&mut self, now: Instant) -> bool {
        self.round.take_if(|(_, ends)| now >= *ends).is_some()
    }

    pub(super) fn poll(&mut self, now: Instant) -> Step {
        let theirs = self.pending.take().map(|(_, offer)| offer);
        let send_offer =
            self.offers.fire(now, OFFER_SLOW) || (theirs.is_some() && now >= self.answered_until);
        if send_offer {
            self.answered_until = now + OFFER_ANSWER_GAP;
        }
        // Starting again would put two sequential routers out of step.
        let running = self.round.as_ref().map(|(aimed_at, _)| &aimed_at.endpoints);
        let punch_toward = theirs.filter(|theirs| running != Some(&theirs.endpoints));
        if let Some(theirs) = &punch_toward {
            self.round = Some((theirs.clone(), now + UPGRADE_PUNCH_TIMEOUT));
        }
        Step { send_offer, punch_toward }
    }

    /// When [`UpgradeRounds::poll`] next has work.
    pub(super) fn due(&self) -> Instant {
        self.pending.as_ref().map_or(self.offers.due(), |(arrived, _)| *arrived)
    }

    pub(super) fn punch_ends_at(&self) -> Instant {
        self.round.as_ref().map_or(Instant::NEVER, |(_, ends)| *ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_repeated_offer_is_answered_and_starts_no_second_punch() {
        let mut upgrade = UpgradeRounds::new();
        let theirs = CandidateOffer::from(vec![([192, 0, 2, 1], 7).into()]);
        let steps = [0, 100, 1000, 8000].map(|ms| {
            upgrade.poll_punch_timeout(at_ms(ms));
            upgrade.handle_offer(at_ms(ms), theirs.clone());
            let step = upgrade.poll(at_ms(ms));
            (step.send_offer, step.punch_toward.is_some())
        });
        assert_eq!(steps, [(true, true), (false, false), (true, false), (true, true)]);
    }
}
