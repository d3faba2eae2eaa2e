//! Calling another computer: at its relays first, and soon also by a hole punch.
//!
//! Only the attempt that is answered first carries a handshake, so nobody is asked twice.

use padlink_core::Instant;

use super::Time;
use super::attempts::{Greeting, PunchAttempt, RelayAttempt};
use super::channels::OpenChannel;
use super::connectivity::Connectivity;
use super::presence::PresenceReader;
use crate::actions::{Actions, DhtPut, InternetJob, ScheduledJob};
use crate::event::ConnectError;
use crate::handshake::HandshakeError;
use crate::internet::Mailbox;
use crate::limits::{
    CALL_RECORD_AFTER, CODE_CALL_TIMEOUT, CODE_NOTICE, DHT_POLL, PEER_CALL_TIMEOUT,
    RELAY_HEAD_START, RELAY_JOIN_HEAD_START,
};
use crate::links::Links;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::route::Route;
use crate::signalling::{CallRecord, Code, Nonce, RelayListener};
use crate::trust::{Fingerprint, Peer};

/// Whom a call is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Callee {
    /// The computer that made this code.
    Code(Code),
    Peer(Fingerprint),
}

impl Callee {
    /// Why it cannot be called by a node that has no internet ports.
    pub(super) fn error_without_internet(&self) -> ConnectError {
        match self {
            Self::Code(_) => ConnectError::NoInternet,
            Self::Peer(_) => ConnectError::NotFound,
        }
    }
}

pub(super) struct OutgoingCall {
    relay_attempts: Vec<RelayAttempt>,
    /// There is none for a peer that was imported without its rendezvous secret.
    punch: Option<(PunchAttempt, Signalling)>,
    /// When the relays' head start ends. There is none after that.
    punch_at: Option<Instant>,
    has_greeted: bool,
    notice_at: Instant,
    give_up_at: Instant,
}

/// How the two computers learn where to aim their punches.
enum Signalling {
    /// The code says where its maker is. We wait to know where we are ourselves.
    AwaitingOurAddresses(Code),
    /// If the punch goes unanswered, we tell the code's maker where we are, by a record in the DHT.
    WritingCallRecord(Box<DhtPut>, ScheduledJob<()>),
    /// A paired peer may still be linked, if the call is for a rekey. Its link shows where it is.
    CheckingLink(Fingerprint, Option<Box<PresenceReader>>),
    ReadingPresence(Box<PresenceReader>),
    Done,
}

impl OutgoingCall {
    pub(super) fn start(
        time: Time,
        callee: &Callee,
        peers: &PeerStore,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Result<Self, ConnectError> {
        match callee {
            Callee::Code(code) if code.prefix() == connectivity.prefix() => {
                Err(HandshakeError::OwnIdentity.into())
            }
            Callee::Code(code) if time.unix > code.expiry() => Err(ConnectError::CodeExpired),
            Callee::Code(code) => Ok(Self::to_code(time.now, code, connectivity, actions)),
            Callee::Peer(peer) => {
                let record = peers.get(*peer).ok_or(ConnectError::NotFound)?;
                Ok(Self::to_peer(time.now, record, connectivity, actions))
            }
        }
    }

    fn to_code(
        now: Instant,
        code: &Code,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Self {
        let listener = RelayListener::for_code(code);
        let channel = RelayListener::code_channel(code);
        let nonce = Nonce::for_code(connectivity.prefix(), code.prefix());
        let punch = PunchAttempt::new(nonce, code.prefix(), connectivity);
        Self {
            relay_attempts: call_relays(now, &listener, channel, connectivity, actions),
            punch: Some((punch, Signalling::AwaitingOurAddresses(code.clone()))),
            punch_at: Some(now + RELAY_JOIN_HEAD_START),
            has_greeted: false,
            notice_at: now + CODE_NOTICE,
            give_up_at: now + CODE_CALL_TIMEOUT,
        }
    }

    fn to_peer(
        now: Instant,
        record: &Peer,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Self {
        let peer = record.public_key.fingerprint();
        let listener = RelayListener::for_identity(record.public_key);
        let channel = record.rendezvous.as_ref().map_or(0, RelayListener::pair_channel);
        let punch = record.rendezvous.as_ref().map(|secret| {
            let reader =
                || PresenceReader::new(secret, record.public_key, connectivity.fingerprint());
            let reader = connectivity.has_dht().then(reader).map(Box::new);
            let punch = PunchAttempt::new(Nonce::for_pair(secret), peer.into(), connectivity);
            (punch, Signalling::CheckingLink(peer, reader))
        });
        Self {
            relay_attempts: call_relays(now, &listener, channel, connectivity, actions),
            punch,
            punch_at: Some(now + RELAY_JOIN_HEAD_START),
            has_greeted: false,
            notice_at: Instant::NEVER,
            give_up_at: now + PEER_CALL_TIMEOUT,
        }
    }

    /// Once, after a call to a code has gone unanswered for a while, gives the likely reason.
    pub(super) fn poll_notice(
        &mut self,
        now: Instant,
        connectivity: &Connectivity,
    ) -> Option<ConnectError> {
        if now < self.notice_at {
            return None;
        }
        self.notice_at = Instant::NEVER;
        Some(self.likely_cause(connectivity))
    }

    /// Does what is due. Returns the channel once the call is answered, or why it has failed.
    pub(super) fn poll(
        &mut self,
        time: Time,
        connectivity: &mut Connectivity,
        links: &Links,
        actions: &mut Actions,
    ) -> Result<Option<OpenChannel>, ConnectError> {
        let now = time.now;
        if now >= self.give_up_at {
            return Err(self.likely_cause(connectivity));
        }
        if let Some(answered) = self
            .relay_attempts
            .iter_mut()
            .position(|attempt| attempt.poll(now, connectivity, actions))
        {
            return Ok(Some(self.relay_attempts.remove(answered).into_channel()));
        }

        if !self.has_greeted && self.relay_attempts.iter().any(RelayAttempt::has_greeted) {
            self.has_greeted = true;
            self.punch_at = self.punch_at.map(|_| now + RELAY_HEAD_START);
        }
        let no_relay_works = self
            .relay_attempts
            .iter()
            .all(|attempt| connectivity.relays.is_failing(attempt.session()));
        self.punch_at.take_if(|punch_at| now >= *punch_at || no_relay_works);
        if self.punch_at.is_none()
            && let Some((punch, signalling)) = &mut self.punch
            && punch.start(connectivity)
        {
            if let Some(channel) = punch.poll(now, connectivity) {
                return Ok(Some(channel));
            }
            while let Some(next) = signalling.advance(time, punch, connectivity, links, actions) {
                *signalling = next;
            }
        }
        Ok(None)
    }

    pub(super) fn deadline(&self) -> Instant {
        let greetings = self.relay_attempts.iter().map(RelayAttempt::deadline);
        let signalling = self.punch.as_ref().map(|(_, signalling)| signalling.deadline());
        earliest(
            greetings
                .chain(signalling)
                .chain(self.punch_at)
                .chain([self.notice_at, self.give_up_at]),
        )
    }

    fn likely_cause(&self, connectivity: &Connectivity) -> ConnectError {
        let is_joined = |attempt: &RelayAttempt| connectivity.relays.is_joined(attempt.session());
        if self.relay_attempts.is_empty() || self.relay_attempts.iter().any(is_joined) {
            ConnectError::NobodyAnswers
        } else {
            ConnectError::NoRelay
        }
    }
}

impl Signalling {
    /// Aims `punch` at whatever has been learnt. Returns the next state, if this one is over.
    fn advance(
        &mut self,
        time: Time,
        punch: &PunchAttempt,
        connectivity: &mut Connectivity,
        links: &Links,
        actions: &mut Actions,
    ) -> Option<Self> {
        let now = time.now;
        match self {
            // Ours come first, since a sequential router must give its very next ports to the punch.
            Self::AwaitingOurAddresses(_) if !connectivity.prober.request_fresh(now) => None,
            Self::AwaitingOurAddresses(code) => {
                punch.aim(now, &(&*code).into(), connectivity);
                if !connectivity.has_dht() {
                    return Some(Self::Done);
                }
                let put = call_record(time, code, connectivity);
                Some(Self::WritingCallRecord(
                    Box::new(put),
                    ScheduledJob::Due(now + CALL_RECORD_AFTER),
                ))
            }
            Self::WritingCallRecord(put, job) => {
                job.start_if_due(now, || {
                    punch.open_with_pongs(connectivity);
                    Some(actions.start(|reply| InternetJob::DhtPut(put.clone(), reply)))
                });
                let is_stored = job.poll_result()?.is_ok();
                job.schedule(now + DHT_POLL);
                is_stored.then_some(Self::Done)
            }
            Self::CheckingLink(peer, reader) => {
                let route = links.get(*peer).and_then(|link| link.paths().direct());
                if let Some(address) = route.and_then(Route::address) {
                    punch.aim(now, &vec![address].into(), connectivity);
                }
                Some(reader.take().map_or(Self::Done, Self::ReadingPresence))
            }
            Self::ReadingPresence(reader) => {
                punch.aim(now, &reader.poll(time, actions)?, connectivity);
                None
            }
            Self::Done => None,
        }
    }

    fn deadline(&self) -> Instant {
        match self {
            Self::WritingCallRecord(_, job) => job.deadline(),
            Self::ReadingPresence(reader) => reader.deadline(),
            _ => Instant::NEVER,
        }
    }
}

fn call_relays(
    now: Instant,
    listener: &RelayListener,
    channel: u32,
    connectivity: &mut Connectivity,
    actions: &mut Actions,
) -> Vec<RelayAttempt> {
    let callee = listener.key.public_key();
    let relays = connectivity.relays.relays_of(listener);
    let start = |relay: &String| {
        RelayAttempt::start(now, relay, callee, Greeting::Hello(channel), connectivity, actions)
    };
    relays.iter().filter_map(start).collect()
}

fn call_record(time: Time, code: &Code, connectivity: &Connectivity) -> DhtPut {
    let record = CallRecord {
        issued_unix_s: time.unix_s(),
        caller: connectivity.prefix(),
        endpoints: connectivity.prober.candidates().endpoints(),
        relay: None,
    };
    let (mailbox, signer) = Mailbox::for_calls(code);
    DhtPut {
        mailbox,
        signer: Some(signer),
        sequence: record.issued_unix_s,
        record: record.encode(),
    }
}
