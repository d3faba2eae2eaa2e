//! Connections that others make to us.

use std::net::SocketAddr;
use std::pin::pin;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, select};
use padlink_core::{ControlChannel, Stream, before};

use super::internet::DatagramChannel;
use crate::event::{ConnectError, Problem};
use crate::handshake::{Framed, Role};
use crate::limits::HANDSHAKE_TIMEOUT;
use crate::node::Node;
use crate::node::admission::Proven;
use crate::node::outreach::{Caller, Welcome};
use crate::session::{Approach, Route};
use crate::trust::Ticket;

impl Node {
    pub(super) fn answer_stream(
        &self,
        stream: Box<dyn Stream>,
        from: SocketAddr,
    ) -> BoxFuture<'_, ()> {
        let (route, role) = (Route::direct(from), Role::Responder);
        let approach = Approach { route, over_tcp: true, dialled: false, role };
        self.answer_call(Box::new(Framed::new(stream)), approach, Welcome::Anyone)
    }

    pub(super) fn answer_caller(&self, caller: Caller) -> BoxFuture<'_, ()> {
        let channel = DatagramChannel::new(self, caller.channel);
        self.answer_call(Box::new(channel), caller.approach, caller.welcome)
    }

    /// Gives a caller its place in the lobby, and returns the task that sees it through.
    fn answer_call(
        &self,
        channel: Box<dyn ControlChannel>,
        approach: Approach,
        welcome: Welcome,
    ) -> BoxFuture<'_, ()> {
        let address = approach.route.address();
        let (number, evicted) = self.0.lobby.lock().enter(address.map(|address| address.ip()));
        async move {
            let mut ticket = None;
            let proven = {
                let on_first_word = || {
                    self.0.lobby.lock().spoke(number);
                    if welcome == Welcome::Anyone {
                        ticket = self.with(|core| core.doorway.issue_ticket(core.context.now));
                    }
                };
                let handshake = pin!(self.shake_hands(channel, approach, on_first_word));
                let deadline = self.0.clock.now() + HANDSHAKE_TIMEOUT;
                match before(&*self.0.clock, deadline, select(handshake, evicted)).await {
                    Some(Either::Left((proven, _))) => proven
                        .inspect_err(
                            |error| tracing::debug!(?address, %error, "a handshake failed"),
                        )
                        .ok(),
                    _ => None,
                }
            };
            match (proven, ticket) {
                (Some(proven), ticket) => self.admit_caller(proven, ticket, welcome).await,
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

    async fn admit_caller(&self, proven: Proven, ticket: Option<Ticket>, welcome: Welcome) {
        let (peer, route) = (proven.peer.peer_key().fingerprint(), proven.terms.approach.route);
        if welcome == Welcome::Paired && !self.with(|core| core.may_go_abroad(peer)) {
            return tracing::debug!(?peer, "a caller came by a way that is not for it");
        }
        let may_pair = ticket.is_some();
        let known_as = self.with(|core| {
            let name = core.context.pairings.peers.get(&peer)?.label();
            ticket
                .into_iter()
                .for_each(|ticket| core.doorway.gate.refund(ticket, core.context.now));
            Some(name)
        });
        let stranger = known_as.is_none();
        let name = &known_as.unwrap_or_else(|| self.hinted_name(peer, route));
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
