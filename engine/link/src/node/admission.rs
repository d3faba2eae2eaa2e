//! From a connection to a link: the handshake, approval, the exchange of lists, and the save.

use std::convert::Infallible;
use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use padlink_core::{ControlChannel, before};
use tokio::sync::oneshot;

use super::core::{Admitted, Core, host_name};
use super::{Cleanup, Node};
use crate::devices::{Offer, decode_list};
use crate::event::{ConnectError, Event, Prompt};
use crate::handshake::{
    Authenticated, Capabilities, Commitment, Contribution, HandshakeError, Role, initiate, respond,
};
use crate::limits::{
    APPROVAL_NOTICE, APPROVAL_TIMEOUT, CHANNEL_LINGER, PROMPT_TIMEOUT, SUPERSEDED_LINGER,
};
use crate::session::{Approach, Closing, Terms};
use crate::trust::{Fingerprint, Peer};
use crate::wire::device_list::DeviceList;

/// A connection whose handshake is done.
pub(super) struct Proven {
    pub(super) channel: Box<dyn ControlChannel>,
    pub(super) peer: Authenticated,
    pub(super) terms: Terms,
}

/// The control connection of a link, or of one that lost to another and must linger.
pub(super) struct Held {
    channel: Box<dyn ControlChannel>,
    peer: Fingerprint,
    terms: Terms,
    closing: Option<oneshot::Receiver<Closing>>,
}

impl Node {
    /// Runs the handshake. `on_first_word` is called once the peer has spoken, before it can know
    /// the six digits. The caller applies the time limit.
    pub(super) async fn shake_hands(
        &self,
        mut channel: Box<dyn ControlChannel>,
        approach: Approach,
        on_first_word: impl FnOnce(),
    ) -> Result<Proven, HandshakeError> {
        let (identity, clock) = (&self.0.identity, &*self.0.clock);
        let commitment = match approach.role {
            Role::Initiator => None,
            Role::Responder => Some(Commitment::decode(&channel.receive().await?)?),
        };
        let (id, ours) = self.with(Core::next_connection);
        let hello = Contribution::new(&*self.0.entropy, identity.public_key(), ours.encode());
        let (started, mut round_trip) = (clock.now(), Duration::ZERO);
        let mut on_reply = || round_trip = clock.now() - started;
        let peer = if let Some(commitment) = commitment {
            on_first_word();
            respond(&mut *channel, identity, hello, commitment, on_reply).await?
        } else {
            let on_reply = || {
                on_reply();
                on_first_word();
            };
            initiate(&mut *channel, identity, hello, on_reply).await?
        };

        let theirs = Capabilities::decode(peer.peer_capabilities());
        // At a relay the roles are a toss-up, and two connections could both count as the lower's.
        let leads = match approach.route.is_relay() && theirs.is_padlink() {
            true => approach.dialled,
            false => approach.role == Role::Initiator,
        };
        let canonical = leads == (self.fingerprint() < peer.peer_key().fingerprint());
        Ok(Proven {
            channel,
            peer,
            terms: Terms { id, approach, canonical, ours, theirs, round_trip },
        })
    }

    /// Links with a proven peer. A stranger is asked about only if it `may_pair`, under `name`.
    pub(super) async fn admit(
        &self,
        Proven { mut channel, peer: proof, terms }: Proven,
        name: String,
        may_pair: bool,
    ) -> Result<Held, ConnectError> {
        let peer = proof.peer_key().fingerprint();
        let prompt = Prompt { peer, name, sas: proof.sas().clone() };
        let held = |channel, closing| Ok(Held { channel, peer, terms, closing });
        let claim =
            self.with(|core| core.doorway.claim(&mut core.context, &prompt, terms, may_pair));
        let claim = match claim {
            Err(ConnectError::Superseded) => return held(channel, None),
            claim => claim?,
        };
        let _place = Cleanup(self, |core| core.doorway.vacate(peer, terms.id));

        let exchange = self.exchange_lists(&mut *channel, &proof, terms, &prompt, claim.stranger);
        let lists = match select(claim.cancelled, pin!(exchange)).await {
            Either::Left(_) => None,
            Either::Right((lists, _)) => Some(lists?),
        };
        let Some((offer, list)) = lists else { return held(channel, None) };
        // The peer's list is the only sign that its user approved, so trust is saved only now.
        if claim.stranger {
            self.pair(&proof, &list, terms.approach).await?;
        }
        let closing =
            self.update(|core| core.install(Admitted { peer: proof, terms, offer, list })).ok();
        held(channel, closing)
    }

    /// Watches a control connection until either side ends its link.
    pub(super) async fn hold(&self, Held { mut channel, peer, terms, closing }: Held) {
        if !terms.approach.over_tcp {
            return self.linger(peer, CHANNEL_LINGER, pending::<()>()).await;
        }
        let closing = match closing {
            None => Some(Closing::Linger),
            Some(closing) => {
                let watch = async {
                    while let Ok(message) = channel.receive().await {
                        self.with(|core| core.handle_control(peer, &message));
                    }
                    self.with(|core| core.handle_close(peer, terms.id));
                };
                match select(closing, pin!(watch)).await {
                    Either::Left((closing, _)) => closing.ok(),
                    Either::Right(_) => None,
                }
            }
        };
        match closing {
            Some(Closing::Say(goodbye)) => {
                self.linger(peer, SUPERSEDED_LINGER, channel.send(&goodbye)).await
            }
            Some(Closing::Linger) => {
                let closed = async { while channel.receive().await.is_ok() {} };
                self.linger(peer, SUPERSEDED_LINGER, closed).await;
            }
            None => {}
        }
    }

    /// Waits for a connection's `last_work`, for `limit` at most, and while there is room.
    async fn linger(&self, peer: Fingerprint, limit: Duration, last_work: impl Future) {
        let (clock, evicted) = (&*self.0.clock, self.with(|core| core.doorway.let_linger(peer)));
        before(clock, clock.now() + limit, select(pin!(last_work), evicted)).await;
    }

    async fn exchange_lists(
        &self,
        channel: &mut dyn ControlChannel,
        proof: &Authenticated,
        terms: Terms,
        prompt: &Prompt,
        stranger: bool,
    ) -> Result<(Offer, DeviceList), ConnectError> {
        let mut theirs = None;
        if stranger {
            // Keep reading while our user thinks, so that a peer that gives up ends the prompt.
            let watch = async {
                theirs = Some(receive_list(channel, proof, terms).await?);
                channel.receive().await.map_err(|_| ConnectError::TurnedAway)?;
                Err::<Infallible, ConnectError>(
                    HandshakeError::Forged("it spoke out of turn").into(),
                )
            };
            match select(pin!(watch), pin!(self.ask(prompt))).await {
                Either::Left((Err(error), _)) => return Err(error),
                Either::Right((answer, _)) => answer?,
            }
        }

        let (offer, ours) = self.with(|core| {
            let record = core.context.pairings.peers.get(&prompt.peer);
            let sharing = record.map(|record| record.sharing.clone()).unwrap_or_default();
            core.owner.open_offer(&core.config.name, &sharing, terms.theirs)
        });
        let clock = &*self.0.clock;
        let started = clock.now();
        let mut rest = pin!(async {
            channel.send(&proof.seal_list(&ours)).await.map_err(|_| ConnectError::TurnedAway)?;
            match theirs {
                Some(list) => Ok(list),
                None => receive_list(channel, proof, terms).await,
            }
        });
        let mut list = before(clock, started + APPROVAL_NOTICE, &mut rest).await;
        if list.is_none() {
            // If only the peer has forgotten us, its user needs a code to compare with.
            self.with(|core| core.context.emit(Event::AwaitingApproval(prompt)));
            list = before(clock, started + APPROVAL_TIMEOUT, rest).await;
        }
        Ok((offer, list.ok_or(ConnectError::Unanswered)??))
    }

    async fn ask(&self, prompt: &Prompt) -> Result<(), ConnectError> {
        let asking = async {
            let _turn = self.0.prompt_turn.lock().await;
            self.0.clock.sleep_until(self.with(|core| core.doorway.next_prompt_at)).await;
            let _prompt = Cleanup(self, |core| core.doorway.withdraw_prompt(&mut core.context));
            self.with(|core| core.doorway.ask(&mut core.context, prompt)).await
        };
        match before(&*self.0.clock, self.0.clock.now() + PROMPT_TIMEOUT, asking).await {
            Some(Ok(true)) => Ok(()),
            Some(_) => Err(ConnectError::Declined),
            None => Err(ConnectError::Unanswered),
        }
    }

    /// Stores a new peer, and only then trusts it.
    async fn pair(
        &self,
        proof: &Authenticated,
        list: &DeviceList,
        approach: Approach,
    ) -> Result<(), ConnectError> {
        let record = Peer {
            host_name: host_name(list).unwrap_or_default(),
            paired_unix_s: self.0.clock.unix_time().as_secs(),
            internet: !approach.over_tcp,
            rendezvous: Some(proof.rendezvous().clone()),
            ..Peer::new(proof.peer_key())
        };
        let store = self.0.store.lock().await;
        let mut pairings = self.pairings();
        pairings.insert(record.clone());
        store.save(&pairings).await.map_err(ConnectError::NotSaved)?;
        self.with(|core| {
            let (peer, name) = (record.public_key.fingerprint(), &record.label());
            core.context.pairings.insert(record);
            core.context.emit(Event::Paired { peer, name });
        });
        Ok(())
    }
}

async fn receive_list(
    channel: &mut dyn ControlChannel,
    proof: &Authenticated,
    terms: Terms,
) -> Result<DeviceList, ConnectError> {
    let sealed = channel.receive().await.map_err(|_| ConnectError::TurnedAway)?;
    let list = decode_list(&proof.open_list_payload(&sealed)?, terms.theirs.descriptions);
    Ok(list.map_err(HandshakeError::from)?)
}
