//! One authenticated connection on its way to becoming a link.
//!
//! For a stranger our user is asked first. Then each side sends its device list, which says that
//! it accepts the other. A stranger is saved as a peer only after both lists have crossed.

use std::time::Duration;

use padlink_core::Instant;

use super::clone_check::{Caller, CloneCheck};
use super::handshake::AuthenticatedConnection;
use super::list_exchange::ListExchange;
use crate::actions::{Actions, Job, Pending};
use crate::capabilities::{Capabilities, Feature};
use crate::devices::{DeviceOffer, decode_list, host_name};
use crate::event::{ConnectError, OwnedEvent, OwnedProblem, Prompt};
use crate::handshake::HandshakeError;
use crate::limits::{
    ADMISSION_STALLED, APPROVAL_NOTICE, APPROVAL_TIMEOUT, PROMPT_TIMEOUT, SUPERSEDED_LINGER,
};
use crate::links::{LinkParams, Links};
use crate::peers::PeerStore;
use crate::trust::{Fingerprint, Peer, Sharing};
use crate::wire::device_list::DeviceList;

/// Makes the offer of our devices for a peer, and the encoded list that ends its handshake.
pub(crate) type OpenOffer<'a> =
    dyn Fn(Fingerprint, &Sharing, Capabilities) -> (DeviceOffer, Vec<u8>) + 'a;

pub(super) struct Approval {
    connection: AuthenticatedConnection,
    prompt: Prompt,
    is_stranger: bool,
    /// How long a stranger is to stay paired, if not for good.
    guest_for: Option<Duration>,
    started_at: Instant,
    stage: Stage,
    exchange: ListExchange,
    our_offer: Option<DeviceOffer>,
    their_list: Option<DeviceList>,
}

enum Stage {
    AskingUser,
    Declined,
    /// The peer is paired, but may be linked already from another computer.
    Known,
    CheckingClone(CloneCheck),
    /// A clone is being told why it is refused. The connection stays open until then.
    RefusingClone {
        until: Instant,
    },
    Approved,
    ExchangingLists(PeerWait),
    Saving(Pending<Peer>),
    Done,
}

/// The time that the peer's user has to approve.
struct PeerWait {
    notice_at: Instant,
    give_up_at: Instant,
}

impl Approval {
    pub(super) fn new(
        now: Instant,
        connection: AuthenticatedConnection,
        name: String,
        is_stranger: bool,
    ) -> Self {
        let sas = connection.handshake.sas().clone();
        let prompt = Prompt { peer: connection.peer(), name, sas, is_browser: false };
        let stage = if is_stranger { Stage::AskingUser } else { Stage::Known };
        Self {
            exchange: ListExchange::new(now, &connection.params),
            connection,
            prompt,
            is_stranger,
            guest_for: None,
            started_at: now,
            stage,
            our_offer: None,
            their_list: None,
        }
    }

    pub(super) fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    pub(super) fn params(&self) -> &LinkParams {
        &self.connection.params
    }

    pub(super) fn is_stranger(&self) -> bool {
        self.is_stranger
    }

    pub(super) fn needs_answer(&self) -> bool {
        matches!(self.stage, Stage::AskingUser)
    }

    /// Whether the pairing is being written to the store, which cannot be taken back.
    pub(super) fn is_saving(&self) -> bool {
        matches!(self.stage, Stage::Saving(_))
    }

    /// Whether this connection should go on, rather than a `newer` one from the same peer.
    pub(super) fn outranks(&self, now: Instant, newer: &LinkParams) -> bool {
        if self.is_saving() {
            return true;
        }
        let is_newer_preferred = newer.is_preferred && !self.params().is_preferred;
        // A connection can die without closing, and must not then keep its peer out.
        let has_stalled = self.exchange.is_overdue(now)
            || (!self.is_stranger && now - self.started_at >= ADMISSION_STALLED);
        !is_newer_preferred && !has_stalled && self.params().has_same_incarnations(newer)
    }

    pub(super) fn answer(&mut self, approve: bool, guest_for: Option<Duration>) {
        self.guest_for = guest_for;
        self.stage = if approve { Stage::Approved } else { Stage::Declined };
    }

    /// Goes as far as it can. Once both sides have accepted, returns our offer and the peer's list.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        open_offer: &OpenOffer<'_>,
        peers: &mut PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Result<Option<(DeviceOffer, DeviceList)>, ConnectError> {
        loop {
            self.poll_exchange(now)?;
            let Some(next) = self.advance(now, open_offer, peers, links, actions)? else { break };
            self.stage = next;
        }
        if !matches!(self.stage, Stage::Done) {
            return Ok(None);
        }
        Ok(self.our_offer.take().zip(self.their_list.take()))
    }

    pub(super) fn deadline(&self) -> Instant {
        let stage_ends = match &self.stage {
            Stage::AskingUser => self.started_at + PROMPT_TIMEOUT,
            Stage::CheckingClone(check) => check.deadline(),
            Stage::RefusingClone { until } => *until,
            Stage::ExchangingLists(wait) => wait.notice_at.min(wait.give_up_at),
            _ => Instant::NEVER,
        };
        stage_ends.min(self.exchange.deadline())
    }

    pub(super) fn into_connection(self) -> AuthenticatedConnection {
        self.connection
    }

    /// The next stage, if the present one is over.
    fn advance(
        &mut self,
        now: Instant,
        open_offer: &OpenOffer<'_>,
        peers: &mut PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Result<Option<Stage>, ConnectError> {
        match &mut self.stage {
            Stage::AskingUser if now >= self.started_at + PROMPT_TIMEOUT => {
                Err(ConnectError::Unanswered)
            }
            Stage::AskingUser => Ok(None),
            Stage::Declined => Err(ConnectError::Declined),
            Stage::Known => {
                let check = CloneCheck::start(now, self.prompt.peer, self.params(), links);
                Ok(Some(check.map_or(Stage::Approved, Stage::CheckingClone)))
            }
            Stage::CheckingClone(check) => Ok(check.poll(now, links).map(|caller| match caller {
                Caller::Restarted => Stage::Approved,
                Caller::Clone => self.refuse_clone(now, links, actions),
            })),
            Stage::RefusingClone { until } if now >= *until => Err(ConnectError::IdentityInUse),
            Stage::RefusingClone { .. } => Ok(None),
            Stage::Approved => Ok(Some(self.send_list(now, open_offer, peers))),
            Stage::ExchangingLists(wait) if !self.exchange.is_complete() => {
                wait.poll(now, &self.prompt, actions).map(|()| None)
            }
            // The peer's list is the only sign that its user approved, so trust is saved only now.
            Stage::ExchangingLists(_) if self.is_stranger => Ok(Some(self.save(actions))),
            Stage::ExchangingLists(_) => Ok(Some(Stage::Done)),
            Stage::Saving(saved) => {
                let Some(result) = saved.poll() else { return Ok(None) };
                let record = result.map_err(ConnectError::NotSaved)?;
                actions.emit(OwnedEvent::Paired { peer: self.prompt.peer, name: record.label() });
                peers.add_saved(record);
                Ok(Some(Stage::Done))
            }
            Stage::Done => Ok(None),
        }
    }

    fn send_list(&mut self, now: Instant, open_offer: &OpenOffer<'_>, peers: &PeerStore) -> Stage {
        let peer = self.prompt.peer;
        let (offer, list) = open_offer(peer, peers.sharing(peer), self.params().theirs);
        self.our_offer = Some(offer);
        let sealed = self.connection.handshake.seal_list(&list);
        self.exchange.send_list(&self.connection.connection, sealed);
        let wait =
            PeerWait { notice_at: now + APPROVAL_NOTICE, give_up_at: now + APPROVAL_TIMEOUT };
        Stage::ExchangingLists(wait)
    }

    /// Keeps the connection going, and reads the peer's list if that has arrived.
    fn poll_exchange(&mut self, now: Instant) -> Result<(), ConnectError> {
        if let Some(sealed) = self.exchange.poll(now, &mut self.connection.connection)? {
            let payload = self.connection.handshake.open_list_payload(&sealed)?;
            let is_described = self.params().theirs.supports(Feature::Descriptions);
            let list = decode_list(&payload, is_described).map_err(HandshakeError::from)?;
            self.their_list = Some(list);
        }
        Ok(())
    }

    fn refuse_clone(&mut self, now: Instant, links: &mut Links, actions: &mut Actions) -> Stage {
        let Prompt { peer, name, .. } = self.prompt.clone();
        if links.get_mut(peer).is_some_and(|link| link.note_clone(now)) {
            let address = self.params().origin.route.address();
            actions.report(OwnedProblem::SharedIdentity { peer, name, address });
        }
        self.exchange.send_identity_in_use(&self.connection.connection);
        Stage::RefusingClone { until: now + SUPERSEDED_LINGER }
    }

    fn save(&self, actions: &mut Actions) -> Stage {
        let handshake = &self.connection.handshake;
        let record = Peer {
            host_name: self.their_list.as_ref().and_then(host_name).unwrap_or_default(),
            internet: self.params().origin.transport.needs_traversal(),
            rendezvous: Some(handshake.rendezvous().clone()),
            guest_for_s: self.guest_for.map(|span| span.as_secs()),
            ..Peer::new(handshake.peer_key())
        };
        Stage::Saving(actions.start(|reply| Job::SaveNewPeer(Box::new(record), reply)))
    }
}

impl PeerWait {
    fn poll(
        &mut self,
        now: Instant,
        prompt: &Prompt,
        actions: &mut Actions,
    ) -> Result<(), ConnectError> {
        if now >= self.notice_at {
            // Even a paired peer may have forgotten us. Its user then needs our digits to compare.
            self.notice_at = Instant::NEVER;
            actions.emit(OwnedEvent::AwaitingApproval(prompt.clone()));
        }
        if now >= self.give_up_at {
            return Err(ConnectError::Unanswered);
        }
        Ok(())
    }
}
