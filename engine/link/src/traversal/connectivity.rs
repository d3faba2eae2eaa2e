//! The means of opening a channel, which all calls share: our addresses, relays and hole punches.

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Entropy, Instant};

use super::Servers;
use super::channels::{ChannelId, Channels};
use super::punches::{Punch, Punches};
use super::relay_set::RelaySet;
use super::spare_sockets::SpareSockets;
use super::stun_prober::StunProber;
use super::targets::PunchTargets;
use crate::actions::Actions;
use crate::limits::{SPRAY_BURST, SPRAY_REFILL};
use crate::links::Links;
use crate::pacing::{TokenBucket, earliest};
use crate::refusal::Refusal;
use crate::route::Route;
use crate::side::Side;
use crate::signalling::{CandidateOffer, Nonce, Prefix, Probe};
use crate::trust::{Fingerprint, Identity, PublicKey};

/// Each public field is a state machine that guards its own state.
pub(super) struct Connectivity {
    pub(super) prober: StunProber,
    pub(super) relays: RelaySet,
    pub(super) channels: Channels,
    pub(super) punches: Punches,
    pub(super) spare_sockets: SpareSockets,
    our_key: PublicKey,
    our_fingerprint: Fingerprint,
    has_dht: bool,
    entropy: Arc<dyn Entropy>,
    /// Limits the port spraying that codes and DHT records can start. Each link has its own limit.
    sprays: TokenBucket,
}

impl Connectivity {
    pub(super) fn new(our_key: PublicKey, servers: Servers, entropy: Arc<dyn Entropy>) -> Self {
        Self {
            prober: StunProber::new(servers.stun, entropy.clone()),
            relays: RelaySet::new(servers.relays),
            channels: Channels::new(entropy.clone()),
            punches: Punches::new(our_key.fingerprint().into()),
            spare_sockets: SpareSockets::default(),
            our_key,
            our_fingerprint: our_key.fingerprint(),
            has_dht: servers.has_dht,
            entropy,
            sprays: TokenBucket::new(SPRAY_BURST, SPRAY_REFILL),
        }
    }

    pub(super) fn our_key(&self) -> PublicKey {
        self.our_key
    }

    pub(super) fn fingerprint(&self) -> Fingerprint {
        self.our_fingerprint
    }

    pub(super) fn prefix(&self) -> Prefix {
        self.our_fingerprint.into()
    }

    pub(super) fn has_dht(&self) -> bool {
        self.has_dht
    }

    pub(super) fn entropy(&self) -> &dyn Entropy {
        &*self.entropy
    }

    /// Whether a probe is one of ours that a router has sent back.
    pub(super) fn is_own_probe(&self, source: SocketAddr, probe: Probe) -> bool {
        probe.sender == self.prefix() || self.prober.candidates().contains(source)
    }

    /// Whether a probe belongs to a punch of ours, under way or just finished.
    pub(super) fn expects_probe(&self, from: Route, nonce: Nonce) -> Result<bool, Refusal> {
        if !self.channels.is_open(ChannelId::new(from, nonce.channel())) {
            return Ok(self.punches.is_running(nonce));
        }
        // One attempt for each nonce: a second would share the first one's channel.
        if !self.channels.awaits_peer_after(nonce) {
            return Err(Refusal::ChannelInUse);
        }
        Ok(true)
    }

    /// Aims a punch at a computer that is not choosing its own pings to match ours.
    pub(super) fn aim(&mut self, now: Instant, punch: &Punch, theirs: &CandidateOffer) {
        let targets = PunchTargets::new(self.prober.candidates(), theirs, None);
        self.punches.aim(now, punch, &targets.limited_by(&mut self.sprays, now));
    }

    /// Opens a session at `relay` under a new key, unless it is not one of our relays. Returns the
    /// route to `callee` through it, and our side in a handshake there.
    ///
    /// Each call has a key of its own, since PadForge ignores one that has called lately.
    pub(super) fn open_relay_route(
        &mut self,
        relay: &str,
        callee: PublicKey,
        actions: &mut Actions,
    ) -> Option<(Route, Side)> {
        let key = Identity::generate(self.entropy());
        let side = Side::by_rank(key.public_key(), callee);
        let session = self.relays.open_outgoing(relay, key, actions)?;
        Some((Route::Relay(session, callee), side))
    }

    /// Sends what is due on punches and channels, and closes whatever nothing uses any more.
    /// Returns whether that freed a nonce or a channel number.
    pub(super) fn flush(&mut self, now: Instant, links: &Links, actions: &mut Actions) -> bool {
        let ended_punches = self.punches.remove_ended();
        self.spare_sockets.poll(&mut self.punches, |socket| links.uses(socket));
        self.punches.poll(now, actions);
        let closed_channels = self.channels.poll(now, actions);
        self.relays.close_unused(|session| links.uses(session) || self.channels.uses(session));
        ended_punches || closed_channels
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest([
            self.prober.deadline(),
            self.relays.deadline(),
            self.channels.deadline(),
            self.punches.deadline(),
        ])
    }
}
