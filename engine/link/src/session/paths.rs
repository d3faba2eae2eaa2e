//! Which way one link's datagrams go.
//!
//! With no relay, they follow the peer to wherever its newest datagram came from. With one, a
//! direct route carries data only once it is proven, and is watched from then on. While it is in
//! doubt both carry everything, and the replay window drops whichever copy comes second.

use std::time::Duration;

use padlink_core::Instant;

use super::Route;
use crate::event::Path;
use crate::limits::{DIRECT_GRACE, LINK_QUIET, WATCH_GAP, WATCH_PATIENCE, WATCH_SLOW_GAP};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Health {
    Untried,
    Good,
    Doubtful,
    Lapsed,
}

pub(crate) struct Paths {
    direct: Option<Route>,
    relay: Option<Route>,
    health: Health,
    /// The peer answers a ping along the route that brought it, which proves both directions.
    /// Otherwise all that can be known is that its datagrams arrive.
    peer_echoes: bool,
    /// When the direct route falls into doubt, unless it is proven again first.
    doubt_at: Instant,
    watched_at: Instant,
    /// Something has been sent since then.
    busy: bool,
}

impl Paths {
    pub(super) fn new(route: Option<Route>, peer_echoes: bool) -> Self {
        let relay = route.filter(|route| route.is_relay());
        Self {
            direct: route.filter(|route| !route.is_relay()),
            relay,
            health: if relay.is_some() { Health::Lapsed } else { Health::Good },
            peer_echoes,
            doubt_at: Instant::NEVER,
            watched_at: Instant::default(),
            busy: false,
        }
    }

    pub(crate) fn path(&self) -> Path {
        match self.health {
            Health::Good | Health::Doubtful => Path::Direct,
            Health::Untried | Health::Lapsed => Path::Relay,
        }
    }

    /// The direct route, if it is in use.
    pub(crate) fn direct(&self) -> Option<Route> {
        self.direct.filter(|_| self.path() == Path::Direct)
    }

    pub(crate) fn relay(&self) -> Option<Route> {
        self.relay
    }

    /// Every route that is in use or may come back into it.
    pub(crate) fn known(&self) -> impl Iterator<Item = Route> + use<> {
        [self.direct, self.relay].into_iter().flatten()
    }

    /// Where a message goes now.
    pub(super) fn for_sending(&mut self) -> [Option<Route>; 2] {
        self.busy = true;
        [self.direct(), self.relay.filter(|_| self.health != Health::Good)]
    }

    /// Notes an authentic datagram, which was the `newest` so far or came late.
    pub(super) fn hear(&mut self, now: Instant, from: Route, newest: bool) {
        if from.is_relay() {
            self.relay = self.relay.filter(|_| !newest).or(Some(from));
        } else if self.relay.is_none() {
            self.direct = self.direct.filter(|_| !newest).or(Some(from));
        } else if !self.peer_echoes && (newest || self.direct == Some(from)) {
            (self.direct, self.health, self.doubt_at) =
                (Some(from), Health::Good, now + LINK_QUIET);
        } else if newest {
            self.consider(now, from);
        }
    }

    /// Tries a route that has let something through, unless the present one is fine.
    pub(crate) fn consider(&mut self, now: Instant, route: Route) {
        if self.health != Health::Good && self.direct != Some(route) {
            (self.direct, self.health, self.doubt_at) = (Some(route), Health::Untried, now);
        }
    }

    /// Notes a pong that came by `route`.
    pub(crate) fn confirm(&mut self, route: Route) {
        let acceptable = self.direct == Some(route) || self.health != Health::Good;
        if self.peer_echoes && !route.is_relay() && acceptable {
            (self.direct, self.health, self.doubt_at) = (Some(route), Health::Good, Instant::NEVER);
        }
    }

    /// Gives a link that began direct something to fall back on.
    pub(crate) fn stand_by(&mut self, relay: Route) {
        self.relay.get_or_insert(relay);
    }

    /// Judges the direct route, and returns it if a sign of life should be sent along it.
    pub(super) fn poll(&mut self, now: Instant, round_trip: Duration) -> Option<Route> {
        if now >= self.verdict_at() {
            if self.health == Health::Good {
                self.health = Health::Doubtful;
            } else {
                // Datagrams on a route that only works one way would keep a PadForge on it.
                let worth_watching = self.peer_echoes && self.health == Health::Doubtful;
                (self.direct, self.health) =
                    (self.direct.filter(|_| worth_watching), Health::Lapsed);
            }
        }
        if now < self.watch_at() {
            return None;
        }
        (self.watched_at, self.busy) = (now, false);
        if self.peer_echoes {
            self.doubt_at = self.doubt_at.min(now + round_trip + WATCH_PATIENCE);
        }
        self.direct
    }

    pub(super) fn deadline(&self) -> Instant {
        self.verdict_at().min(self.watch_at())
    }

    fn verdict_at(&self) -> Instant {
        match self.health {
            Health::Good => self.doubt_at,
            Health::Doubtful | Health::Untried => self.doubt_at + DIRECT_GRACE,
            Health::Lapsed => Instant::NEVER,
        }
    }

    fn watch_at(&self) -> Instant {
        let closely = match self.health {
            _ if self.relay.is_none() || self.direct.is_none() => return Instant::NEVER,
            Health::Untried => true,
            Health::Lapsed => false,
            _ => self.peer_echoes && (self.busy || self.doubt_at != Instant::NEVER),
        };
        self.watched_at + if closely { WATCH_GAP } else { WATCH_SLOW_GAP }
    }
}
