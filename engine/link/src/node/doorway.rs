//! Who gets in: the connections being admitted or seen out, and the open prompt.

use std::collections::BTreeMap;

use padlink_core::Instant;
use tokio::sync::oneshot;

use super::context::Context;
use crate::event::{ConnectError, Event, Problem, Prompt};
use crate::limits::{
    ADMISSION_STALLED, MAX_LINGERING, MAX_STRANGERS, PROMPT_PAUSE, STRANGER_REPORT_GAP,
};
use crate::pacing::Budget;
use crate::session::{LinkId, Terms};
use crate::trust::{Fingerprint, PairingGate, Ticket};

pub(super) struct Doorway {
    pub(super) gate: PairingGate,
    admitting: BTreeMap<Fingerprint, Place>,
    /// Oldest first. Dropping a sender closes its connection.
    lingering: Vec<(Fingerprint, oneshot::Sender<()>)>,
    prompt: Option<(Prompt, oneshot::Sender<bool>)>,
    pub(super) next_prompt_at: Instant,
    stranger_reports: Budget,
}

/// The single place that a peer has for being admitted. Dropping it cancels the attempt.
struct Place {
    terms: Terms,
    stranger: bool,
    since: Instant,
    _cancel: oneshot::Sender<()>,
}

impl Place {
    fn outranks(&self, now: Instant, newer: &Terms) -> bool {
        let loses = newer.canonical && !self.terms.canonical;
        // A connection can die without a word, and must not then keep its peer out.
        let stalled = !self.stranger && now - self.since >= ADMISSION_STALLED;
        !loses && !stalled && self.terms.same_incarnations(newer)
    }
}

/// Leave to go on with an admission.
pub(super) struct Claim {
    pub(super) stranger: bool,
    pub(super) cancelled: oneshot::Receiver<()>,
}

impl Doorway {
    pub(super) fn new() -> Self {
        Self {
            gate: PairingGate::closed(),
            admitting: BTreeMap::new(),
            lingering: Vec::new(),
            prompt: None,
            next_prompt_at: Instant::default(),
            stranger_reports: Budget::new(1, STRANGER_REPORT_GAP),
        }
    }

    /// A ticket for a caller, if a stranger could be let in: pairing is open, or the stranger that
    /// we dialled may be dialling us too.
    pub(super) fn issue_ticket(&mut self, now: Instant) -> Option<Ticket> {
        let expected = self.gate.is_open(now) || self.admitting.values().any(|it| it.stranger);
        expected.then(|| self.gate.issue(now)).flatten()
    }

    /// Gives an authenticated connection the peer's one place, or says why not. A stranger
    /// `may_pair` if the user named it or it holds a ticket.
    pub(super) fn claim(
        &mut self,
        context: &mut Context,
        prompt: &Prompt,
        terms: Terms,
        may_pair: bool,
    ) -> Result<Claim, ConnectError> {
        let now = context.now;
        let stranger = !context.pairings.peers.contains_key(&prompt.peer);
        let earlier = self.admitting.get(&prompt.peer);
        if earlier.is_some_and(|place| place.outranks(now, &terms)) {
            return Err(ConnectError::Superseded);
        }
        let open = self.gate.is_open(now);
        let waiting = self.admitting.values().filter(|place| place.stranger).count();
        let room = (open || terms.approach.dialled) && waiting < MAX_STRANGERS;
        if stranger && !(may_pair && (room || earlier.is_some())) {
            if !open && self.stranger_reports.take(now) {
                context.report(Problem::PairingClosed { name: &prompt.name });
            }
            return Err(ConnectError::PairingClosed);
        }
        let (cancel, cancelled) = oneshot::channel();
        self.admitting.insert(prompt.peer, Place { terms, stranger, since: now, _cancel: cancel });
        Ok(Claim { stranger, cancelled })
    }

    /// Ends any attempt of the peer's to get in.
    pub(super) fn shut_out(&mut self, peer: Fingerprint) {
        self.admitting.remove(&peer);
    }

    pub(super) fn has_place_for(&self, peer: Fingerprint) -> bool {
        self.admitting.contains_key(&peer)
    }

    pub(super) fn admitting(&self) -> impl Iterator<Item = Fingerprint> {
        self.admitting.keys().copied()
    }

    pub(super) fn is_admitting(&self) -> bool {
        !self.admitting.is_empty()
    }

    pub(super) fn vacate(&mut self, peer: Fingerprint, id: LinkId) {
        self.admitting.retain(|&holder, place| (holder, place.terms.id) != (peer, id));
    }

    /// Lets one of the peer's connections stay open after its use, until the result is ready.
    pub(super) fn let_linger(&mut self, peer: Fingerprint) -> oneshot::Receiver<()> {
        self.lingering.retain(|(_, evict)| !evict.is_closed());
        if self.lingering.iter().filter(|(holder, _)| *holder == peer).count() >= MAX_LINGERING {
            self.lingering.extract_if(.., |(holder, _)| *holder == peer).next();
        }
        let (evict, evicted) = oneshot::channel();
        self.lingering.push((peer, evict));
        evicted
    }

    pub(super) fn ask(
        &mut self,
        context: &mut Context,
        prompt: &Prompt,
    ) -> oneshot::Receiver<bool> {
        let (reply, answer) = oneshot::channel();
        self.prompt = Some((prompt.clone(), reply));
        context.emit(Event::Confirm(prompt));
        answer
    }

    pub(super) fn answer(&mut self, prompt: &Prompt, approve: bool) -> bool {
        let open = self.prompt.take_if(|(open, _)| open == prompt);
        open.is_some_and(|(_, reply)| reply.send(approve).is_ok())
    }

    pub(super) fn withdraw_prompt(&mut self, context: &mut Context) {
        if let Some((prompt, _)) = self.prompt.take() {
            self.next_prompt_at = context.now + PROMPT_PAUSE;
            context.emit(Event::ConfirmWithdrawn(&prompt));
        }
    }
}
