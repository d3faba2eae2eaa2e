//! Connections that others make to us.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, select};
use padlink_core::{ControlChannel, Stream, before};
use parking_lot::Mutex;

use super::lobby::Lobby;
use crate::event::{ConnectError, Problem};
use crate::handshake::{Commitment, Framed, HandshakeError, respond};
use crate::limits::HANDSHAKE_TIMEOUT;
use crate::node::Node;
use crate::node::admission::Proven;
use crate::trust::Ticket;

impl Node {
    /// Gives a caller its place in the lobby, and returns the task that sees it through.
    pub(super) fn answer_call<'a>(
        &'a self,
        lobby: &'a Mutex<Lobby>,
        stream: Box<dyn Stream>,
        address: SocketAddr,
    ) -> BoxFuture<'a, ()> {
        let (number, evicted) = lobby.lock().enter(address.ip());
        async move {
            let mut ticket = None;
            let proven = {
                let spoke = || lobby.lock().spoke(number);
                let handshake = pin!(self.prove_caller(stream, address, &mut ticket, spoke));
                let deadline = self.0.clock.now() + HANDSHAKE_TIMEOUT;
                match before(&*self.0.clock, deadline, select(handshake, evicted)).await {
                    Some(Either::Left((proven, _))) => proven
                        .inspect_err(
                            |error| tracing::debug!(%address, %error, "a handshake failed"),
                        )
                        .ok(),
                    _ => None,
                }
            };
            match (proven, ticket) {
                (Some(proven), ticket) => self.admit_caller(proven, ticket).await,
                (None, Some(ticket)) => self.with(|core| {
                    if core.doorway.gate.forfeit(ticket) {
                        core.context.report(Problem::HandshakesAbandoned { address });
                    }
                }),
                (None, None) => {}
            }
        }
        .boxed()
    }

    async fn prove_caller(
        &self,
        stream: Box<dyn Stream>,
        address: SocketAddr,
        ticket: &mut Option<Ticket>,
        spoke: impl FnOnce(),
    ) -> Result<Proven, HandshakeError> {
        let mut channel = Box::new(Framed::new(stream));
        let commitment = Commitment::decode(&channel.receive().await?)?;
        spoke();
        *ticket = self.with(|core| core.doorway.issue_ticket(core.context.now));

        let (opening, ours) = self.open_handshake();
        let (started, mut round_trip) = (self.0.clock.now(), Duration::ZERO);
        let on_reply = || round_trip = self.0.clock.now() - started;
        let peer = respond(&mut *channel, &self.0.identity, ours, commitment, on_reply).await?;
        Ok(opening.proven(channel, peer, address, round_trip))
    }

    async fn admit_caller(&self, proven: Proven, ticket: Option<Ticket>) {
        let (peer, address) = (proven.peer.peer_key().fingerprint(), proven.terms.address);
        let may_pair = ticket.is_some();
        let known_as = self.with(|core| {
            let name = core.context.pairings.peers.get(&peer)?.label();
            ticket
                .into_iter()
                .for_each(|ticket| core.doorway.gate.refund(ticket, core.context.now));
            Some(name)
        });
        let stranger = known_as.is_none();
        let name = &known_as.unwrap_or_else(|| self.hinted_name(peer, address));
        match self.admit(proven, name.clone(), may_pair).await {
            Ok(held) => self.hold(held).await,
            Err(ConnectError::PairingClosed) => {}
            Err(ref error) if stranger => {
                self.with(|core| core.context.report(Problem::PairingFailed { name, error }));
            }
            Err(error) => tracing::debug!(?peer, %error, "a paired peer's call came to nothing"),
        }
    }
}
