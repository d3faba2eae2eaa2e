//! Decides which callers get a channel: those at our relay addresses, and those that ping us unasked.

use std::collections::VecDeque;

use padlink_core::Instant;

use super::InternetUse;
use super::channels::{ChannelId, OpenChannel};
use super::connectivity::Connectivity;
use super::relay_set::Purpose;
use crate::actions::Actions;
use crate::limits::{
    CALL_RECORD_ANSWERED_WITHIN, CALLER_BURST, CALLER_REFILL, MAX_UNSOLICITED_SOURCES,
    UNSOLICITED_PINGS,
};
use crate::pacing::TokenBucket;
use crate::peers::{Among, PeerStore};
use crate::refusal::Refusal;
use crate::route::Route;
use crate::side::Side;
use crate::signalling::{Frame, Nonce, Prefix, Probe, RelayListener};
use crate::trust::Fingerprint;

/// Who may be admitted on a connection, given the address or the nonce that it came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    /// Paired peers, and strangers while pairing is open.
    Anyone,
    /// Only the paired peers that may use the internet.
    InternetPeers,
}

/// What the nonce of an unsolicited ping says of its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    audience: Audience,
    /// The nonce comes from a pair's secret, so the sender is that peer or has overheard it.
    knows_secret: bool,
}

pub(super) struct IncomingCalls {
    /// How many unsolicited pings each source has sent, the most recent source first.
    ping_counts: VecDeque<((Route, Nonce), u8)>,
    /// Two limits, so that strangers cannot use up the turns of paired peers.
    paired_callers: TokenBucket,
    other_callers: TokenBucket,
    /// The maker of the last code that we reached, and until when it may yet answer our record.
    called: Option<(Prefix, Instant)>,
}

impl Default for IncomingCalls {
    fn default() -> Self {
        Self {
            ping_counts: VecDeque::new(),
            paired_callers: TokenBucket::new(CALLER_BURST, CALLER_REFILL),
            other_callers: TokenBucket::new(CALLER_BURST, CALLER_REFILL),
            called: None,
        }
    }
}

/// Works out who may have sent a probe that belongs to no punch of ours. We are inviting while we
/// show a code and pairing is open.
pub(super) fn identify(
    probe: Probe,
    ours: Prefix,
    is_inviting: bool,
    internet_use: &InternetUse,
    peers: &PeerStore,
) -> Result<Claim, Refusal> {
    if probe.pong {
        return Err(Refusal::UnsolicitedPong);
    }
    let may_call = |peer: &Fingerprint| {
        let is_allowed = peers.get(*peer).is_some_and(|record| record.internet);
        is_allowed || internet_use.hosts_code || internet_use.peers.contains(peer)
    };
    let is_code_nonce = probe.nonce == Nonce::for_code(ours, probe.sender);
    let peer = peers.with_prefix(probe.sender).filter(may_call);
    if let Some(peer) = peer {
        let knows_secret = peers.rendezvous_secret(peer).map(Nonce::for_pair) == Some(probe.nonce);
        if knows_secret || is_code_nonce {
            return Ok(Claim { audience: Audience::InternetPeers, knows_secret });
        }
    } else if is_inviting && is_code_nonce {
        return Ok(Claim { audience: Audience::Anyone, knows_secret: false });
    }
    Err(Refusal::UnknownNonce)
}

impl IncomingCalls {
    /// Notes that our call to a code has been answered.
    pub(super) fn note_own_call(&mut self, now: Instant, callee: Prefix) {
        self.called = Some((callee, now + CALL_RECORD_ANSWERED_WITHIN));
    }

    /// Refuses a ping that only answers our own call, from one of the peers that it has `reached`.
    pub(super) fn check_not_late_answer(
        &self,
        now: Instant,
        probe: Probe,
        claim: Claim,
        mut reached: impl Iterator<Item = Fingerprint>,
    ) -> Result<(), Refusal> {
        let was_called =
            self.called.is_some_and(|(callee, until)| callee == probe.sender && now < until);
        if was_called && !claim.knows_secret && reached.any(|peer| probe.sender == peer.into()) {
            return Err(Refusal::AlreadyReached);
        }
        Ok(())
    }

    /// Answers a hello at a relay. Returns the caller, unless it is only repeating itself.
    pub(super) fn handle_hello(
        &mut self,
        now: Instant,
        from: Route,
        number: u32,
        peers: &PeerStore,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Result<Option<(OpenChannel, Audience)>, Refusal> {
        let Route::Relay(session, their_key) = from else { return Err(Refusal::WrongTransport) };
        let (purpose, our_key) =
            connectivity.relays.listener(session).ok_or(Refusal::NotListening)?;
        let audience = match purpose {
            Purpose::Code(_) => Audience::Anyone,
            Purpose::Identity(_) => Audience::InternetPeers,
        };

        let mut caller = None;
        if !connectivity.channels.is_open(ChannelId::new(from, number)) {
            let mut secrets =
                peers.recent(Among::All).iter().filter_map(|&peer| peers.rendezvous_secret(peer));
            let knows_secret = secrets.any(|secret| RelayListener::pair_channel(secret) == number);
            self.take_turn(now, knows_secret)?;
            let side = Side::by_rank(our_key, their_key);
            caller = Some((connectivity.channels.accept(now, from, number, side)?, audience));
        }
        actions.send_unsealed(from, Frame::HelloAnswer(number).encode());
        Ok(caller)
    }

    /// Opens a channel to the source of an unsolicited ping.
    ///
    /// That source may be forged. So it gets nothing until it has sent as many bytes as our answer
    /// can come to, and no handshake until it has shown that it hears us.
    pub(super) fn handle_unsolicited_ping(
        &mut self,
        now: Instant,
        from: Route,
        probe: Probe,
        claim: Claim,
        connectivity: &mut Connectivity,
    ) -> Result<(OpenChannel, Audience), Refusal> {
        self.count_ping(from, probe.nonce)?;
        self.take_turn(now, claim.knows_secret)?;
        let side = Side::by_rank(connectivity.prefix(), probe.sender);
        let channel = connectivity.channels.open_punched(now, from, probe.nonce, side)?;
        connectivity.channels.require_address_proof(channel.id);
        Ok((channel, claim.audience))
    }

    /// Succeeds for every third ping from one source.
    fn count_ping(&mut self, from: Route, nonce: Nonce) -> Result<(), Refusal> {
        let source = (from, nonce);
        let index = self.ping_counts.iter().position(|(counted, _)| *counted == source);
        let earlier = index.and_then(|index| self.ping_counts.remove(index));
        let count = earlier.map_or(1, |(_, count)| count + 1);
        if count < UNSOLICITED_PINGS {
            self.ping_counts.push_front((source, count));
            self.ping_counts.truncate(MAX_UNSOLICITED_SOURCES);
            return Err(Refusal::TooFewPings);
        }
        Ok(())
    }

    fn take_turn(&mut self, now: Instant, knows_secret: bool) -> Result<(), Refusal> {
        let turns = if knows_secret { &mut self.paired_callers } else { &mut self.other_callers };
        if !turns.take(now) {
            return Err(Refusal::TooManyCallers);
        }
        Ok(())
    }
}
