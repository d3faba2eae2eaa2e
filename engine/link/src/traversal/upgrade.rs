//! When a relayed link offers its addresses, and when it punches toward the peer's.

use padlink_core::Instant;

use super::Offer;
use crate::limits::{
    OFFER_ANSWER_GAP, OFFER_FIRST, OFFER_SLOW, SPRAY_BURST, SPRAY_REFILL, UPGRADE_PUNCH,
};
use crate::pacing::{Budget, Repeater};

/// One link's search for a direct path, in rounds: an offer each way, then a punch.
#[derive(Debug)]
pub(crate) struct Upgrade {
    offers: Repeater,
    /// Until then, our last offer is answer enough.
    answered_until: Instant,
    /// The peer's offer, until it has been acted on.
    pending: Option<(Instant, Offer)>,
    /// The offer that the running punch is aimed at, and when that punch ends.
    round: Option<(Offer, Instant)>,
    pub(crate) sprays: Budget,
}

/// What is to be done now.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) offer: bool,
    /// Punch toward this, in place of any punch that is running.
    pub(crate) punch: Option<Offer>,
}

impl Upgrade {
    pub(crate) fn new() -> Self {
        Self {
            offers: Repeater::STOPPED,
            answered_until: Instant::default(),
            pending: None,
            round: None,
            sprays: Budget::new(SPRAY_BURST, SPRAY_REFILL),
        }
    }

    /// Starts over, because the path or our own address has changed.
    pub(crate) fn restart(&mut self, now: Instant, relayed: bool) {
        self.offers =
            if relayed { Repeater::start_now(now, OFFER_FIRST) } else { Repeater::STOPPED };
        self.round = None;
    }

    pub(crate) fn take_offer(&mut self, now: Instant, offer: Offer) {
        self.pending = Some((now, offer));
    }

    pub(crate) fn is_punching(&self) -> bool {
        self.round.is_some()
    }

    /// Says whether the punch has just run out of time.
    pub(crate) fn poll_end(&mut self, now: Instant) -> bool {
        self.round.take_if(|(_, ends)| now >= *ends).is_some()
    }

    pub(crate) fn poll(&mut self, now: Instant) -> Step {
        let theirs = self.pending.take().map(|(_, offer)| offer);
        let offer =
            self.offers.fire(now, OFFER_SLOW) || (theirs.is_some() && now >= self.answered_until);
        if offer {
            self.answered_until = now + OFFER_ANSWER_GAP;
        }
        // Starting again would put two counting routers out of step.
        let running = self.round.as_ref().map(|(aimed_at, _)| &aimed_at.endpoints);
        let punch = theirs.filter(|theirs| running != Some(&theirs.endpoints));
        if let Some(theirs) = &punch {
            self.round = Some((theirs.clone(), now + UPGRADE_PUNCH));
        }
        Step { offer, punch }
    }

    /// When [`Upgrade::poll`] next has work.
    pub(crate) fn due(&self) -> Instant {
        self.pending.as_ref().map_or(self.offers.due(), |(arrived, _)| *arrived)
    }

    pub(crate) fn ends_at(&self) -> Instant {
        self.round.as_ref().map_or(Instant::NEVER, |(_, ends)| *ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_repeated_offer_is_answered_and_starts_no_second_punch() {
        let (mut upgrade, theirs) = (Upgrade::new(), Offer::from(vec![([192, 0, 2, 1], 7).into()]));
        let steps = [0, 100, 1000, 8000].map(|ms| {
            upgrade.poll_end(at_ms(ms));
            upgrade.take_offer(at_ms(ms), theirs.clone());
            let step = upgrade.poll(at_ms(ms));
            (step.offer, step.punch.is_some())
        });
        assert_eq!(steps, [(true, true), (false, false), (true, false), (true, true)]);
    }
}
