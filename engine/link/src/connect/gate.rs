//! The pairing window, and the limit on how many six-digit codes strangers can learn.

use padlink_core::Instant;

use crate::limits::{ABANDON_BURST, ABANDON_REFILL, ABANDON_REPORT, PAIRING_WINDOW};
use crate::pacing::TokenBucket;

/// Decides whether a stranger who calls may be asked about.
///
/// A caller knows the six-digit code before it says who it is, so it could hang up and retry until
/// the code suits it. Each code revealed therefore costs a [`Ticket`], given back only when the
/// handshake completes. Paired peers need no ticket, so running them out keeps nobody else away.
#[derive(Debug)]
pub(super) struct PairingGate {
    open_until: Instant,
    tickets: TokenBucket,
    abandoned: u32,
}

/// Proof that a handshake began within that limit.
#[derive(Debug)]
pub(super) struct Ticket(());

impl PairingGate {
    pub(super) fn closed() -> Self {
        let tickets = TokenBucket::new(ABANDON_BURST, ABANDON_REFILL);
        Self { open_until: Instant::default(), tickets, abandoned: 0 }
    }

    pub(super) fn open(&mut self, now: Instant) {
        self.open_until = now + PAIRING_WINDOW;
        self.abandoned = 0;
    }

    pub(super) fn close(&mut self) {
        self.open_until = Instant::default();
    }

    pub(super) fn is_open(&self, now: Instant) -> bool {
        now < self.open_until
    }

    pub(super) fn issue(&mut self, now: Instant) -> Option<Ticket> {
        self.tickets.take(now).then_some(Ticket(()))
    }

    pub(super) fn refund(&mut self, _: Ticket, now: Instant) {
        self.tickets.refund(now);
    }

    /// Notes that the holder hung up. Says whether the user should now be told.
    pub(super) fn forfeit(&mut self, _: Ticket) -> bool {
        self.abandoned = self.abandoned.saturating_add(1);
        self.abandoned == ABANDON_REPORT
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    #[test]
    fn a_caller_that_hunts_for_a_code_gets_under_one_chance_in_a_thousand_and_is_reported_once() {
        let mut gate = PairingGate::closed();
        gate.open(at_ms(0));
        let mut guesses = 0;
        let mut reports = 0;
        for ms in (0..).take_while(|&ms| at_ms(ms) < at_ms(0) + PAIRING_WINDOW) {
            if let Some(ticket) = gate.issue(at_ms(ms)) {
                guesses += 1;
                reports += u32::from(gate.forfeit(ticket));
            }
        }
        assert_eq!((guesses, reports), (663, 1));
    }
}
