//! The race between the lanes. Only the winner carries a handshake, so nobody is asked twice.

use std::future::pending;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use padlink_core::before;

use super::DatagramChannel;
use super::relay::Ring;
use crate::discovery::Target;
use crate::event::ConnectError;
use crate::handshake::Role;
use crate::limits::{CODE_NOTICE, RELAY_HEAD_START};
use crate::node::admission::Proven;
use crate::node::core::Core;
use crate::node::waiting::{beside, first};
use crate::node::{Cleanup, Node};
use crate::session::{Approach, Route};
use crate::traversal::{ChannelId, Listener, Nonce, Prefix};

/// Where a computer can be met.
pub(super) struct Meeting {
    pub(super) target: Target,
    pub(super) prefix: Prefix,
    pub(super) listener: Listener,
    pub(super) channel: u32,
    /// There is none for a peer that was imported without its secret.
    pub(super) nonce: Option<Nonce>,
    pub(super) patience: Duration,
}

impl Node {
    /// Calls at the relays, and soon also punches where `guide` points the punch.
    pub(super) async fn meet(
        &self,
        meeting: Meeting,
        guide: impl Future<Output = ()>,
    ) -> Result<Proven, ConnectError> {
        let Meeting { target, prefix, listener, channel: number, nonce, patience } = meeting;
        let clock = &*self.0.clock;
        let relays = self.with(|core| core.outreach.lines.relays_of(&listener));
        let ring = |relay: &String| self.ring(relay, listener.key.public_key(), number);
        let rings: Vec<_> = relays.iter().filter_map(ring).collect();
        let lines: Vec<_> = rings.iter().map(|ring| ring.route.carrier()).collect();
        let no_relay = |core: &mut Core| {
            lines.iter().all(|&id| core.outreach.lines.get(id).is_none_or(|line| line.failing))
        };
        let cause = |core: &mut Core| {
            let joined = lines.iter().any(|id| core.context.links.carriers.relays.contains_key(id));
            if joined || lines.is_empty() {
                ConnectError::NobodyAnswers
            } else {
                ConnectError::NoRelay
            }
        };

        let by_relay = async {
            let calls = rings.into_iter().map(|ring| self.say_hello(ring, number));
            let answered = calls.collect::<FuturesUnordered<_>>().next().await;
            let Some(ring) = answered else { return pending().await };
            Ok(ring)
        };
        let by_punch = async {
            let Some(nonce) = nonce else { return pending().await };
            let relays_failed = self.when(|core| no_relay(core).then_some(()));
            before(clock, clock.now() + RELAY_HEAD_START, relays_failed).await;
            let (id, route) = self.punch(nonce, guide).await;
            let role = Role::by_rank(self.fingerprint().into(), prefix);
            Ok(Ring { channel: DatagramChannel::new(self, id), route, role })
        };
        let notice = async {
            let Target::Named(typed) = &target else { return };
            self.sleep(CODE_NOTICE).await;
            self.with(|core| {
                let cause = cause(core);
                core.dialling.code_is_unanswered(&mut core.context, typed, &cause);
            });
        };
        let given_up = async {
            let unwanted = self.when(|core| (!core.dialling.wants(&target)).then_some(()));
            match before(clock, clock.now() + patience, unwanted).await {
                Some(()) => Err(ConnectError::Superseded),
                None => Err(self.with(cause)),
            }
        };
        let lanes = first(by_relay, by_punch);
        let Ring { channel, route, role } = beside(notice, first(given_up, lanes)).await?;
        let approach = Approach { route, over_tcp: false, dialled: true, role };
        self.prove(&target, Box::new(channel), approach).await
    }

    /// Punches where `guide` points, until the peer is heard, and opens the channel to it.
    pub(super) async fn punch(
        &self,
        nonce: Nonce,
        guide: impl Future<Output = ()>,
    ) -> (ChannelId, Route) {
        self.when(|core| core.outreach.punches.begin(nonce).then_some(())).await;
        let _ended = Cleanup(self, |core| core.outreach.punches.end(nonce));
        let won = self.when(|core| {
            let route = core.outreach.punches.winner(nonce)?;
            Some((core.outreach.open_punched(core.context.now, route, nonce)?, route))
        });
        beside(guide, won).await
    }
}
