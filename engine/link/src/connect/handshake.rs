//! Starts a handshake on a connection, and works out the link's parameters from its result.

use crate::actions::{
    Actions, CompletedHandshake, Connection, ControlStream, HandshakeJob, Job, Pending, pending,
};
use crate::capabilities::{Capabilities, Feature};
use crate::handshake::{Authenticated, HandshakeError};
use crate::links::{ControlTransport, LinkParams, Origin};
use crate::side::Side;
use crate::traversal::OpenChannel;
use crate::trust::Fingerprint;

/// This computer, as it presents itself in a handshake.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub(super) fingerprint: Fingerprint,
    pub(super) capabilities: Capabilities,
}

/// A handshake that the driver is running. Dropping it closes the connection.
pub(super) struct RunningHandshake {
    local: Local,
    origin: Origin,
    first_message: Option<Pending<()>>,
    result: Pending<CompletedHandshake, HandshakeError>,
}

/// A connection whose peer has proved that it holds its key. It may still be a stranger.
pub(crate) struct AuthenticatedConnection {
    pub(crate) connection: Connection,
    pub(crate) handshake: Authenticated,
    pub(crate) params: LinkParams,
}

impl AuthenticatedConnection {
    pub(crate) fn peer(&self) -> Fingerprint {
        self.handshake.peer_key().fingerprint()
    }
}

impl Local {
    pub(super) fn start_handshake(
        &self,
        stream: ControlStream,
        origin: Origin,
        actions: &mut Actions,
    ) -> RunningHandshake {
        let (on_first_message, first_message) = pending();
        let result = actions.start(|reply| {
            Job::Handshake(HandshakeJob {
                stream,
                side: origin.side,
                capabilities: self.capabilities,
                first_message: on_first_message,
                reply,
            })
        });
        RunningHandshake { local: *self, origin, first_message: Some(first_message), result }
    }

    pub(super) fn start_handshake_on(
        &self,
        channel: OpenChannel,
        is_outgoing: bool,
        actions: &mut Actions,
    ) -> RunningHandshake {
        let OpenChannel { end, route, side, .. } = channel;
        let origin = Origin { route, transport: ControlTransport::Datagrams, is_outgoing, side };
        self.start_handshake(ControlStream::Channel(end), origin, actions)
    }
}

impl RunningHandshake {
    pub(super) fn origin(&self) -> Origin {
        self.origin
    }

    /// Returns `true` once, when the peer has first spoken. It cannot know the six digits yet.
    pub(super) fn poll_first_message(&mut self) -> bool {
        let Some(result) = self.first_message.as_mut().and_then(Pending::poll) else {
            return false;
        };
        self.first_message = None;
        result.is_ok()
    }

    pub(super) fn poll(&mut self) -> Option<Result<AuthenticatedConnection, HandshakeError>> {
        Some(self.result.poll()?.map(|completed| self.complete(completed)))
    }

    fn complete(&self, completed: CompletedHandshake) -> AuthenticatedConnection {
        let CompletedHandshake { peer: handshake, round_trip, connection } = completed;
        let theirs = Capabilities::decode(handshake.peer_capabilities());
        // At a relay the sides follow from random keys, so they do not show who called.
        let we_started = if self.origin.route.is_relay() && theirs.supports(Feature::CollisionRule)
        {
            self.origin.is_outgoing
        } else {
            self.origin.side == Side::Initiator
        };
        let we_are_lower = self.local.fingerprint < handshake.peer_key().fingerprint();
        let params = LinkParams {
            origin: self.origin,
            is_preferred: we_started == we_are_lower,
            ours: self.local.capabilities,
            theirs,
            round_trip,
        };
        AuthenticatedConnection { connection, handshake, params }
    }
}
