//! The callers that have not yet proved an identity.
//!
//! A new caller is never refused, or idle sockets could keep a paired peer out. When there are too
//! many, the busiest address loses one instead: its oldest silent one, or else its oldest.

use std::net::IpAddr;

use padlink_core::Instant;

use super::gate::{PairingGate, Ticket};
use super::handshake::{AuthenticatedConnection, RunningHandshake};
use crate::actions::Actions;
use crate::event::OwnedProblem;
use crate::limits::{MAX_PENDING_HANDSHAKES, MAX_PENDING_HANDSHAKES_PER_SOURCE};
use crate::refusal::Refusal;
use crate::traversal::Audience;

/// Oldest first.
#[derive(Default)]
pub(super) struct PendingHandshakes(Vec<PendingHandshake>);

struct PendingHandshake {
    handshake: RunningHandshake,
    audience: Audience,
    has_spoken: bool,
    ticket: Option<Ticket>,
}

/// A caller that has proved its identity.
pub(super) struct Caller {
    pub(super) connection: AuthenticatedConnection,
    pub(super) audience: Audience,
    /// A stranger is asked about only if it has one.
    pub(super) ticket: Option<Ticket>,
}

impl PendingHandshakes {
    pub(super) fn add(
        &mut self,
        now: Instant,
        handshake: RunningHandshake,
        audience: Audience,
        gate: &mut PairingGate,
        actions: &mut Actions,
    ) {
        let pending = PendingHandshake { handshake, audience, has_spoken: false, ticket: None };
        if let Some(index) = self.choose_eviction(pending.source()) {
            let evicted = self.0.remove(index);
            actions.log_refusal(now, evicted.handshake.origin().route, Refusal::TooManyHandshakes);
            evicted.abandon(gate, actions);
        }
        self.0.push(pending);
    }

    /// Returns a caller whose handshake is done. While we `expect_strangers`, each caller takes a
    /// ticket before it learns the six digits.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        expect_strangers: bool,
        gate: &mut PairingGate,
        actions: &mut Actions,
    ) -> Option<Caller> {
        for pending in &mut self.0 {
            if pending.handshake.poll_first_message() {
                pending.has_spoken = true;
                if expect_strangers && pending.audience == Audience::Anyone {
                    pending.ticket = gate.issue(now);
                }
            }
        }
        loop {
            let mut all = self.0.iter_mut().enumerate();
            let (index, result) =
                all.find_map(|(index, pending)| Some((index, pending.handshake.poll()?)))?;
            let ended = self.0.remove(index);
            match result {
                Ok(connection) => {
                    return Some(Caller {
                        connection,
                        audience: ended.audience,
                        ticket: ended.ticket,
                    });
                }
                Err(_) => ended.abandon(gate, actions),
            }
        }
    }

    /// Which handshake must make room for a new one from `source`, if any.
    fn choose_eviction(&self, source: Option<IpAddr>) -> Option<usize> {
        let count = |source| self.0.iter().filter(|pending| pending.source() == source).count();
        let busiest = if count(source) >= MAX_PENDING_HANDSHAKES_PER_SOURCE {
            source
        } else if self.0.len() >= MAX_PENDING_HANDSHAKES {
            // Reversed, so that a tie goes against the source with the oldest handshake.
            self.0.iter().rev().map(PendingHandshake::source).max_by_key(|&source| count(source))?
        } else {
            return None;
        };
        let of_busiest =
            self.0.iter().enumerate().filter(|(_, pending)| pending.source() == busiest);
        of_busiest.min_by_key(|(_, pending)| pending.has_spoken).map(|(index, _)| index)
    }
}

impl PendingHandshake {
    /// All callers through relays count as one source, since a relay address costs nothing.
    fn source(&self) -> Option<IpAddr> {
        self.handshake.origin().route.address().map(|address| address.ip())
    }

    /// Ends a handshake that was not completed. Its caller may have learnt the six digits.
    fn abandon(self, gate: &mut PairingGate, actions: &mut Actions) {
        let should_report = self.ticket.is_some_and(|ticket| gate.forfeit(ticket));
        if should_report {
            let address = self.handshake.origin().route.address();
            actions.report(OwnedProblem::HandshakesAbandoned { address });
        }
    }
}
