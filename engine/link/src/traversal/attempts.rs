//! The two ways to open a channel to another computer: by a hole punch, and through a relay.

use padlink_core::Instant;

use super::channels::OpenChannel;
use super::connectivity::Connectivity;
use super::punches::Punch;
use crate::actions::Actions;
use crate::limits::{CALL_BACK_GAP, HELLO_FIRST, HELLO_SLOW};
use crate::pacing::Repeater;
use crate::route::TransportId;
use crate::side::Side;
use crate::signalling::{CandidateOffer, Frame, Nonce, Prefix};
use crate::trust::PublicKey;

/// An attempt to open a channel to another computer by a hole punch.
pub(super) struct PunchAttempt {
    nonce: Nonce,
    side: Side,
    /// There is none while another attempt has this nonce.
    punch: Option<Punch>,
}

impl PunchAttempt {
    pub(super) fn new(nonce: Nonce, theirs: Prefix, connectivity: &Connectivity) -> Self {
        Self { nonce, side: Side::by_rank(connectivity.prefix(), theirs), punch: None }
    }

    /// Starts to answer the peer's pings, if the nonce is free. Returns whether it has started.
    pub(super) fn start(&mut self, connectivity: &mut Connectivity) -> bool {
        if self.punch.is_none() {
            self.punch = connectivity.punches.start(self.nonce);
        }
        self.punch.is_some()
    }

    /// Pings the addresses in `theirs`, unless the peer has been heard already.
    pub(super) fn aim(
        &self,
        now: Instant,
        theirs: &CandidateOffer,
        connectivity: &mut Connectivity,
    ) {
        if let Some(punch) = &self.punch
            && connectivity.punches.route_found(punch).is_none()
        {
            connectivity.aim(now, punch, theirs);
        }
    }

    /// Goes on without pings, since the peer is about to punch toward us or is doing so.
    pub(super) fn open_with_pongs(&self, connectivity: &mut Connectivity) {
        if let Some(punch) = &self.punch {
            connectivity.punches.open_with_pongs(punch);
        }
    }

    /// The channel, once the peer has been heard.
    pub(super) fn poll(
        &self,
        now: Instant,
        connectivity: &mut Connectivity,
    ) -> Option<OpenChannel> {
        let route = connectivity.punches.route_found(self.punch.as_ref()?)?;
        connectivity.channels.open_punched(now, route, self.nonce, self.side).ok()
    }
}

/// What a [`RelayAttempt`] sends until it is answered.
#[derive(Clone, Copy)]
pub(super) enum Greeting {
    /// Asks a listener for a handshake on the channel with this number.
    Hello(u32),
    /// Calls back the writer of a call record.
    CallBack(Nonce),
}

/// An attempt to open a channel to another computer through one relay.
pub(super) struct RelayAttempt {
    /// It keeps the relay session open.
    channel: OpenChannel,
    greeting: Greeting,
    greetings: Repeater,
    is_joined: bool,
}

impl RelayAttempt {
    /// Starts to call the address `callee` at `relay`. `None` if that is not one of our relays.
    pub(super) fn start(
        now: Instant,
        relay: &str,
        callee: PublicKey,
        greeting: Greeting,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) -> Option<Self> {
        let (number, first_gap) = match greeting {
            Greeting::Hello(number) => (number, HELLO_FIRST),
            Greeting::CallBack(nonce) => (nonce.channel(), CALL_BACK_GAP),
        };
        let (route, side) = connectivity.open_relay_route(relay, callee, actions)?;
        let channel = connectivity.channels.open(route, number, side).ok()?;
        Some(Self {
            channel,
            greeting,
            greetings: Repeater::start_now(now, first_gap),
            is_joined: false,
        })
    }

    pub(super) fn session(&self) -> TransportId {
        self.channel.route.transport()
    }

    /// Sends any greeting that is due. Returns whether the callee has answered.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        connectivity: &Connectivity,
        actions: &mut Actions,
    ) -> bool {
        if connectivity.channels.has_heard_peer(self.channel.id) {
            return true;
        }
        self.is_joined = connectivity.relays.is_joined(self.session());
        let longest_gap = match self.greeting {
            Greeting::Hello(_) => HELLO_SLOW,
            Greeting::CallBack(_) => CALL_BACK_GAP,
        };
        if self.is_joined && self.greetings.fire(now, longest_gap) {
            self.greet(connectivity, actions);
        }
        false
    }

    pub(super) fn deadline(&self) -> Instant {
        if self.is_joined { self.greetings.due() } else { Instant::NEVER }
    }

    /// Whether it has joined the relay, and so has sent a greeting.
    pub(super) fn has_greeted(&self) -> bool {
        self.is_joined
    }

    pub(super) fn into_channel(self) -> OpenChannel {
        self.channel
    }

    fn greet(&self, connectivity: &Connectivity, actions: &mut Actions) {
        let route = self.channel.route;
        match self.greeting {
            Greeting::Hello(number) => actions.send_unsealed(route, Frame::Hello(number).encode()),
            Greeting::CallBack(nonce) => {
                actions.send_unsealed(route, Frame::CallBack(nonce).encode());
                // Nothing answers a call-back frame, but any peer answers a challenge.
                connectivity.channels.send_challenge(self.channel.id, actions);
            }
        }
    }
}
