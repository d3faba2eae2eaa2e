//! Connections that we make.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use padlink_core::{ControlChannel, before};

use crate::discovery::{Destination, Target};
use crate::event::ConnectError;
use crate::handshake::{Framed, HandshakeError, Role};
use crate::limits::{CANDIDATE_STAGGER, CONNECT_TIMEOUT, HANDSHAKE_TIMEOUT, RESOLVE_TIMEOUT};
use crate::node::Node;
use crate::node::admission::Proven;
use crate::node::dialling::DialOrder;
use crate::session::{Approach, Route};

impl Node {
    /// Carries out one dial, and holds the link if one comes of it.
    pub(super) async fn dial(&self, DialOrder { target, candidates }: DialOrder) {
        let proven = match &target {
            Target::Abroad(peer) => self.search_for(*peer).await,
            Target::Named(typed) if let Some(code) = typed.code() => {
                self.call_code(typed, &code).await
            }
            _ => self.first_success(candidates.iter().map(|at| self.reach(&target, at))).await,
        };
        let reached = proven.as_ref().ok().map(|proven| proven.peer.peer_key().fingerprint());
        let admitted = async {
            let proven = proven?;
            let name = match &target {
                Target::Named(destination) if destination.is_name() => destination.host.clone(),
                Target::Named(_) => self
                    .hinted_name(proven.peer.peer_key().fingerprint(), proven.terms.approach.route),
                Target::Peer(peer) | Target::Abroad(peer) => {
                    self.with(|core| core.context.label(*peer))
                }
            };
            self.admit(proven, name, matches!(target, Target::Named(_))).await
        };
        let admitted = admitted.await;
        self.update(|core| {
            let got_in =
                |peer| core.context.links.get(peer).is_some() || core.doorway.has_place_for(peer);
            let error = admitted.as_ref().err().filter(|_| !reached.is_some_and(got_in));
            core.dialling.dial_ended(&mut core.context, &target, reached, error);
        });
        if let Ok(held) = admitted {
            self.hold(held).await;
        }
    }

    async fn reach(&self, target: &Target, at: &Destination) -> Result<Proven, ConnectError> {
        let lookup = self.within(RESOLVE_TIMEOUT, self.0.dialer.resolve(&at.host, at.port())).await;
        let addresses = lookup.map_err(|error| match error.kind() {
            io::ErrorKind::AddrNotAvailable => ConnectError::Unreachable(error),
            _ => ConnectError::NotFound,
        })?;
        self.first_success(addresses.into_iter().map(|address| self.connect_to(target, address)))
            .await
    }

    async fn connect_to(
        &self,
        target: &Target,
        address: SocketAddr,
    ) -> Result<Proven, ConnectError> {
        let stream = self.within(CONNECT_TIMEOUT, self.0.dialer.dial(address)).await;
        let channel = Box::new(Framed::new(stream.map_err(ConnectError::Unreachable)?));
        let (route, role) = (Route::direct(address), Role::Initiator);
        self.prove(target, channel, Approach { route, over_tcp: true, dialled: true, role }).await
    }

    pub(super) async fn prove(
        &self,
        target: &Target,
        channel: Box<dyn ControlChannel>,
        approach: Approach,
    ) -> Result<Proven, ConnectError> {
        let handshake = self.shake_hands(channel, approach, || ());
        let proven = self.within::<_, HandshakeError>(HANDSHAKE_TIMEOUT, handshake).await?;

        // An address is only a hint, so a dial for a paired peer or a code takes no other key.
        let found = proven.peer.peer_key().fingerprint();
        let expected = match target {
            Target::Peer(peer) | Target::Abroad(peer) => *peer == found,
            Target::Named(typed) => typed.code().is_none_or(|code| code.prefix() == found.into()),
        };
        if expected { Ok(proven) } else { Err(ConnectError::WrongIdentity(found)) }
    }

    /// Starts each attempt a little after the one before, so that a dead or hostile address delays
    /// the rest only briefly. If all fail, returns the error that says most.
    async fn first_success<F: Future<Output = Result<Proven, ConnectError>>>(
        &self,
        attempts: impl Iterator<Item = F>,
    ) -> Result<Proven, ConnectError> {
        let (mut waiting, mut running) = (attempts.collect::<Vec<_>>(), FuturesUnordered::new());
        waiting.reverse();
        let mut failure = ConnectError::NotFound;
        loop {
            running.extend(waiting.pop());
            let wait = if waiting.is_empty() { Duration::MAX } else { CANDIDATE_STAGGER };
            match before(&*self.0.clock, self.0.clock.now() + wait, running.next()).await {
                Some(Some(Ok(proven))) => return Ok(proven),
                Some(None) => return Err(failure),
                Some(Some(Err(error))) if weight(&error) > weight(&failure) => failure = error,
                _ => {}
            }
        }
    }
}

fn weight(error: &ConnectError) -> u8 {
    match error {
        ConnectError::NotFound => 0,
        ConnectError::Unreachable(_) => 1,
        _ => 2,
    }
}
