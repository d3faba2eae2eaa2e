//! Who gets in: which connections go on to approval, and whose turn it is to be shown to the user.

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::Instant;

use super::approval::{Approval, OpenOffer};
use super::browser_prompts::{BrowserAnswer, BrowserPrompts};
use super::gate::PairingGate;
use super::handshake::{AuthenticatedConnection, RunningHandshake};
use super::pending_handshakes::{Caller, PendingHandshakes};
use super::schedule::DialTarget;
use crate::actions::Actions;
use crate::devices::DeviceOffer;
use crate::event::{ConnectError, OwnedEvent, OwnedProblem, Prompt};
use crate::limits::{MAX_STRANGERS, PROMPT_PAUSE, STRANGER_REPORT_GAP};
use crate::links::Links;
use crate::pacing::{TokenBucket, earliest};
use crate::peers::PeerStore;
use crate::refusal::Refusal;
use crate::traversal::Audience;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceList;

pub(crate) struct Admission {
    gate: PairingGate,
    /// How long the strangers that the user approves stay paired, if not for good.
    guest_for: Option<Duration>,
    handshakes: PendingHandshakes,
    /// At most one for each peer, oldest first.
    applicants: Vec<Applicant>,
    browsers: BrowserPrompts,
    /// One prompt is open at a time, so that an answer cannot be meant for another.
    open_prompt: Option<Prompt>,
    next_prompt_at: Instant,
    stranger_reports: TokenBucket,
    outcomes: VecDeque<Outcome>,
}

struct Applicant {
    approval: Approval,
    /// The dial of ours that made the connection. There is none for a caller.
    dial: Option<DialTarget>,
}

/// A connection that both sides have accepted.
pub(crate) struct Admitted {
    pub(crate) connection: AuthenticatedConnection,
    pub(crate) our_offer: DeviceOffer,
    pub(crate) their_list: DeviceList,
}

pub(super) enum Outcome {
    Admitted(Box<Admitted>),
    /// Another connection with the same peer goes on in place of this one.
    Superseded(Box<AuthenticatedConnection>),
    /// We have given up on a connection, and its peer must be told.
    Abandoned(Box<AuthenticatedConnection>),
    /// The connection that a dial made is finished with. This follows any of the above.
    DialEnded {
        target: DialTarget,
        peer: Fingerprint,
        error: Option<ConnectError>,
    },
    /// A stranger that called us was asked about, and did not become a peer.
    PairingFailed {
        name: String,
        error: ConnectError,
    },
}

impl Default for Admission {
    fn default() -> Self {
        Self {
            gate: PairingGate::closed(),
            guest_for: None,
            handshakes: PendingHandshakes::default(),
            applicants: Vec::new(),
            browsers: BrowserPrompts::default(),
            open_prompt: None,
            next_prompt_at: Instant::default(),
            stranger_reports: TokenBucket::new(1, STRANGER_REPORT_GAP),
            outcomes: VecDeque::new(),
        }
    }
}

impl Admission {
    pub(crate) fn open_pairing(&mut self, now: Instant) {
        self.gate.open(now);
        self.guest_for = None;
    }

    /// Those that are approved are guests until pairing is next opened, so that an answer which
    /// comes just after the window has closed gives no more than the user meant.
    pub(crate) fn open_pairing_for_guests(&mut self, now: Instant, guest_for: Duration) {
        self.gate.open(now);
        self.guest_for = Some(guest_for);
    }

    pub(crate) fn guest_time(&self) -> Option<Duration> {
        self.guest_for
    }

    /// Closes the window, and turns away the strangers that the user has yet to answer about.
    pub(crate) fn close_pairing(&mut self, now: Instant, actions: &mut Actions) {
        self.gate.close();
        self.browsers.answer(|_| true, BrowserAnswer::Declined);
        let is_unanswered = |applicant: &mut Applicant| applicant.approval.needs_answer();
        for applicant in self.applicants.extract_if(.., is_unanswered).collect::<Vec<_>>() {
            self.fail(now, applicant, ConnectError::PairingClosed, actions);
        }
    }

    pub(crate) fn is_pairing_open(&self, now: Instant) -> bool {
        self.gate.is_open(now)
    }

    pub(crate) fn browser_prompts(&mut self) -> &mut BrowserPrompts {
        &mut self.browsers
    }

    /// The peers that are being admitted.
    pub(crate) fn peers(&self) -> impl Iterator<Item = Fingerprint> {
        let admitted = self.outcomes.iter().filter_map(|outcome| match outcome {
            Outcome::Admitted(admitted) => Some(admitted.connection.peer()),
            _ => None,
        });
        self.applicants.iter().map(Applicant::peer).chain(admitted)
    }

    /// Takes the user's answer. Returns `false` if that prompt is not open.
    pub(crate) fn answer(&mut self, prompt: &Prompt, approve: bool) -> bool {
        if self.open_prompt.take_if(|open| open == prompt).is_none() {
            return false;
        }
        for applicant in self.applicants.iter_mut().filter(|applicant| applicant.is_asking(prompt))
        {
            applicant.approval.answer(approve, self.guest_for);
        }
        let approved = BrowserAnswer::Approved { guest_for: self.guest_for };
        let answer = if approve { approved } else { BrowserAnswer::Declined };
        self.browsers.answer(|asked| asked == prompt, answer);
        true
    }

    /// Ends any attempt of a peer's to get in.
    pub(super) fn cancel(&mut self, peer: Fingerprint) {
        if let Some(index) = self.position_of(peer)
            && !self.applicants[index].approval.is_saving()
        {
            let cancelled = self.applicants.remove(index);
            self.supersede(cancelled);
        }
    }

    /// Gives up on the peers that would otherwise wait for minutes after we have exited.
    pub(crate) fn abandon_for_exit(&mut self) {
        let must_be_told = |applicant: &mut Applicant| {
            applicant.approval.params().needs_notice_of_giving_up()
                && !applicant.approval.is_saving()
        };
        for applicant in self.applicants.extract_if(.., must_be_told).collect::<Vec<_>>() {
            self.finish(applicant, |connection| Outcome::Abandoned(Box::new(connection)));
        }
    }

    /// Takes a caller whose handshake has just started.
    pub(super) fn handle_caller(
        &mut self,
        now: Instant,
        handshake: RunningHandshake,
        audience: Audience,
        actions: &mut Actions,
    ) {
        self.handshakes.add(now, handshake, audience, &mut self.gate, actions);
    }

    /// Returns a caller that has proved its identity.
    pub(super) fn poll_callers(&mut self, now: Instant, actions: &mut Actions) -> Option<Caller> {
        // A stranger that we have dialled may be dialling us too, even though pairing is closed.
        let expect_strangers = self.gate.is_open(now) || self.strangers() > 0;
        self.handshakes.poll(now, expect_strangers, &mut self.gate, actions)
    }

    pub(super) fn admit_caller(
        &mut self,
        now: Instant,
        caller: Caller,
        name: String,
        peers: &PeerStore,
        actions: &mut Actions,
    ) {
        let is_stranger = !peers.is_paired(caller.connection.peer());
        let may_pair = caller.ticket.is_some();
        if !is_stranger && let Some(ticket) = caller.ticket {
            self.gate.refund(ticket, now);
        }
        let approval = Approval::new(now, caller.connection, name, is_stranger);
        self.admit(now, Applicant { approval, dial: None }, may_pair, actions);
    }

    pub(super) fn admit_dialled(
        &mut self,
        now: Instant,
        target: DialTarget,
        connection: AuthenticatedConnection,
        name: String,
        peers: &PeerStore,
        actions: &mut Actions,
    ) {
        let is_stranger = !peers.is_paired(connection.peer());
        let may_pair = matches!(target, DialTarget::Named(_));
        let approval = Approval::new(now, connection, name, is_stranger);
        self.admit(now, Applicant { approval, dial: Some(target) }, may_pair, actions);
    }

    /// Moves every approval on, and returns the next outcome.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        open_offer: &OpenOffer<'_>,
        peers: &mut PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Option<Outcome> {
        let mut index = 0;
        while let Some(applicant) = self.applicants.get_mut(index) {
            match applicant.approval.poll(now, open_offer, peers, links, actions) {
                Ok(None) => index += 1,
                Ok(Some((our_offer, their_list))) => {
                    let applicant = self.applicants.remove(index);
                    self.finish(applicant, |connection| {
                        Outcome::Admitted(Box::new(Admitted { connection, our_offer, their_list }))
                    });
                }
                Err(error) => {
                    let applicant = self.applicants.remove(index);
                    self.fail(now, applicant, error, actions);
                }
            }
        }
        self.update_prompt(now, actions);
        self.outcomes.pop_front()
    }

    pub(super) fn deadline(&self) -> Instant {
        let approvals = self.applicants.iter().map(|applicant| applicant.approval.deadline());
        let awaits_turn = self.open_prompt.is_none() && self.next_to_ask().is_some();
        earliest(approvals.chain(awaits_turn.then_some(self.next_prompt_at)))
    }

    /// Starts an approval, unless the peer has a better connection or may not be asked about. A
    /// stranger `may_pair` if the user named it, or if it holds a ticket.
    fn admit(&mut self, now: Instant, applicant: Applicant, may_pair: bool, actions: &mut Actions) {
        let params = *applicant.approval.params();
        let earlier = self.position_of(applicant.peer());
        if earlier.is_some_and(|index| self.applicants[index].approval.outranks(now, &params)) {
            return self.supersede(applicant);
        }

        let is_open = self.gate.is_open(now);
        let has_room = (is_open || params.origin.is_outgoing) && self.strangers() < MAX_STRANGERS;
        let may_be_asked_about = may_pair && (has_room || earlier.is_some());
        if applicant.approval.is_stranger() && !may_be_asked_about {
            if !is_open && self.stranger_reports.take(now) {
                let name = applicant.approval.prompt().name.clone();
                actions.report(OwnedProblem::PairingClosed { name });
            }
            return self.fail(now, applicant, ConnectError::PairingClosed, actions);
        }

        if let Some(index) = earlier {
            let replaced = self.applicants.remove(index);
            self.supersede(replaced);
        }
        self.applicants.push(applicant);
    }

    /// Withdraws a prompt whose connection has gone, and opens the next one when it is due.
    fn update_prompt(&mut self, now: Instant, actions: &mut Actions) {
        let is_orphan = |prompt: &mut Prompt| {
            !self.applicants.iter().any(|applicant| applicant.is_asking(prompt))
                && !self.browsers.unanswered().any(|asked| asked == prompt)
        };
        if let Some(withdrawn) = self.open_prompt.take_if(is_orphan) {
            self.next_prompt_at = now + PROMPT_PAUSE;
            actions.emit(OwnedEvent::ConfirmWithdrawn(withdrawn));
        }
        if self.open_prompt.is_none()
            && now >= self.next_prompt_at
            && let Some(prompt) = self.next_to_ask().cloned()
        {
            actions.emit(OwnedEvent::Confirm(prompt.clone()));
            self.open_prompt = Some(prompt);
        }
    }

    fn supersede(&mut self, applicant: Applicant) {
        self.finish(applicant, |connection| Outcome::Superseded(Box::new(connection)));
    }

    fn finish(
        &mut self,
        applicant: Applicant,
        outcome: impl FnOnce(AuthenticatedConnection) -> Outcome,
    ) {
        let peer = applicant.peer();
        self.outcomes.push_back(outcome(applicant.approval.into_connection()));
        if let Some(target) = applicant.dial {
            self.outcomes.push_back(Outcome::DialEnded { target, peer, error: None });
        }
    }

    fn fail(
        &mut self,
        now: Instant,
        applicant: Applicant,
        error: ConnectError,
        actions: &mut Actions,
    ) {
        let Applicant { approval, dial } = applicant;
        let Prompt { peer, name, .. } = approval.prompt().clone();
        let route = approval.params().origin.route;
        match (dial, error) {
            (Some(target), error) => {
                self.outcomes.push_back(Outcome::DialEnded { target, peer, error: Some(error) })
            }
            (None, ConnectError::PairingClosed) => {
                actions.log_refusal(now, route, Refusal::PairingClosed)
            }
            (None, ConnectError::IdentityInUse) => {
                actions.log_refusal(now, route, Refusal::IdentityInUse)
            }
            (None, error) if approval.is_stranger() => {
                self.outcomes.push_back(Outcome::PairingFailed { name, error })
            }
            (None, _) => actions.log_refusal(now, route, Refusal::ListsNotExchanged),
        }
        if approval.params().needs_notice_of_giving_up() {
            self.outcomes.push_back(Outcome::Abandoned(Box::new(approval.into_connection())));
        }
    }

    fn next_to_ask(&self) -> Option<&Prompt> {
        let mut approvals = self.applicants.iter().map(|applicant| &applicant.approval);
        let computer = approvals.find(|approval| approval.needs_answer()).map(Approval::prompt);
        computer.or_else(|| self.browsers.unanswered().next())
    }

    fn strangers(&self) -> usize {
        self.applicants.iter().filter(|applicant| applicant.approval.is_stranger()).count()
    }

    fn position_of(&self, peer: Fingerprint) -> Option<usize> {
        self.applicants.iter().position(|applicant| applicant.peer() == peer)
    }
}

impl Applicant {
    fn peer(&self) -> Fingerprint {
        self.approval.prompt().peer
    }

    fn is_asking(&self, prompt: &Prompt) -> bool {
        self.approval.needs_answer() && self.approval.prompt() == prompt
    }
}

#[cfg(test)]
mod tests;
