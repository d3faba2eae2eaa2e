//! Carries the two sealed device lists over a control connection, and notices if that dies.
//!
//! Either list may wait minutes for a person. A PadForge says nothing meanwhile. Padlinks send each
//! other heartbeats, so they can tell a dead connection from a slow person.

use std::collections::VecDeque;
use std::io;

use padlink_core::Instant;

use crate::actions::{Connection, Pending, Received};
use crate::capabilities::Feature;
use crate::event::ConnectError;
use crate::handshake::HandshakeError;
use crate::limits::{HEARTBEAT_GAP, HEARTBEAT_OVERDUE, HEARTBEAT_TIMEOUT, MAX_FRAME_BYTES};
use crate::links::LinkParams;
use crate::session::AdmissionMessage;

pub(super) struct ListExchange {
    /// The peer speaks in [`AdmissionMessage`]s. Otherwise its list is its only message.
    has_messages: bool,
    /// The sends that have not finished, oldest first.
    sending: VecDeque<Pending<()>>,
    has_queued_ours: bool,
    their_parts: Vec<u8>,
    has_theirs: bool,
    heartbeats: Option<Heartbeats>,
}

struct Heartbeats {
    last_sent: Instant,
    last_heard: Instant,
}

impl ListExchange {
    pub(super) fn new(now: Instant, params: &LinkParams) -> Self {
        let has_messages = params.theirs.supports(Feature::AdmissionMessages);
        let needs_heartbeats = has_messages && !params.origin.transport.notices_silence();
        Self {
            has_messages,
            sending: VecDeque::new(),
            has_queued_ours: false,
            their_parts: Vec::new(),
            has_theirs: false,
            heartbeats: needs_heartbeats.then_some(Heartbeats { last_sent: now, last_heard: now }),
        }
    }

    pub(super) fn send_list(&mut self, connection: &Connection, sealed: Vec<u8>) {
        self.has_queued_ours = true;
        if self.has_messages {
            let parts = AdmissionMessage::for_list(&sealed);
            self.sending.extend(parts.map(|part| connection.send(part.encode())));
        } else {
            self.sending.push_back(connection.send(sealed));
        }
    }

    /// Tells a padlink why it is about to be turned away.
    pub(super) fn send_identity_in_use(&mut self, connection: &Connection) {
        if self.has_messages {
            self.sending.push_back(connection.send(AdmissionMessage::IdentityInUse.encode()));
        }
    }

    /// Whether our list has gone out, and the peer's has come in.
    pub(super) fn is_complete(&self) -> bool {
        !self.is_waiting() && self.sending.is_empty()
    }

    /// Whether the peer has missed a heartbeat.
    pub(super) fn is_overdue(&self, now: Instant) -> bool {
        self.running_heartbeats().is_some_and(|beats| now - beats.last_heard >= HEARTBEAT_OVERDUE)
    }

    /// Does what is due. Returns the peer's sealed list once, when it has arrived.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        connection: &mut Connection,
    ) -> Result<Option<Vec<u8>>, ConnectError> {
        // Reading goes on while our user thinks, so that a peer that gives up ends the prompt.
        // Whatever follows the two lists is for the link.
        let mut their_list = None;
        while self.is_waiting()
            && let Some(received) = connection.receive()
        {
            let Received::Message(bytes) = received else { return Err(ConnectError::TurnedAway) };
            their_list = self.handle_message(now, bytes)?.or(their_list);
        }
        while let Some(sent) = self.sending.front_mut().and_then(Pending::poll) {
            sent.map_err(|_| ConnectError::TurnedAway)?;
            self.sending.pop_front();
        }
        self.poll_heartbeats(now, connection)?;
        Ok(their_list)
    }

    pub(super) fn deadline(&self) -> Instant {
        self.running_heartbeats().map_or(Instant::NEVER, |beats| {
            (beats.last_sent + HEARTBEAT_GAP).min(beats.last_heard + HEARTBEAT_TIMEOUT)
        })
    }

    /// Whether either side still has to accept the other.
    fn is_waiting(&self) -> bool {
        !(self.has_queued_ours && self.has_theirs)
    }

    fn running_heartbeats(&self) -> Option<&Heartbeats> {
        self.heartbeats.as_ref().filter(|_| self.is_waiting())
    }

    fn handle_message(
        &mut self,
        now: Instant,
        bytes: Vec<u8>,
    ) -> Result<Option<Vec<u8>>, ConnectError> {
        if let Some(beats) = &mut self.heartbeats {
            beats.last_heard = now;
        }
        let message = if self.has_messages {
            AdmissionMessage::decode(&bytes).map_err(HandshakeError::from)?
        } else {
            AdmissionMessage::ListEnd(&bytes)
        };
        let (part, is_last) = match message {
            AdmissionMessage::Heartbeat => return Ok(None),
            AdmissionMessage::IdentityInUse => return Err(ConnectError::IdentityInUse),
            AdmissionMessage::ListPart(part) => (part, false),
            AdmissionMessage::ListEnd(part) => (part, true),
        };
        if self.has_theirs {
            return Err(HandshakeError::Forged("it spoke out of turn").into());
        }
        if self.their_parts.len() + part.len() > MAX_FRAME_BYTES {
            return Err(HandshakeError::Forged("its device list is too long").into());
        }
        self.their_parts.extend_from_slice(part);
        self.has_theirs = is_last;
        Ok(is_last.then(|| std::mem::take(&mut self.their_parts)))
    }

    fn poll_heartbeats(
        &mut self,
        now: Instant,
        connection: &Connection,
    ) -> Result<(), ConnectError> {
        let is_waiting = self.is_waiting();
        let Some(beats) = self.heartbeats.as_mut().filter(|_| is_waiting) else { return Ok(()) };
        if now - beats.last_heard >= HEARTBEAT_TIMEOUT {
            let silence = io::Error::new(io::ErrorKind::TimedOut, "the connection went silent");
            return Err(ConnectError::Unreachable(silence));
        }
        if now - beats.last_sent >= HEARTBEAT_GAP {
            beats.last_sent = now;
            // A send that is stuck would hold this one up too.
            if self.sending.is_empty() {
                self.sending.push_back(connection.send(AdmissionMessage::Heartbeat.encode()));
            }
        }
        Ok(())
    }
}
