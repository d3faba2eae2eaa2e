//! Which way one link's datagrams go.
//!
//! With no relay, they follow the peer to wherever its newest datagram came from. With one, a
//! direct route carries data only once it is proven, and is probed from then on. While it is in
//! doubt both carry everything, and the replay window drops whichever copy comes second.

use std::net::IpAddr;
use std::time::Duration;

use padlink_core::Instant;

use crate::limits::{
    DIRECT_GRACE, LINK_QUIET, PATH_PROBE_GAP, PATH_PROBE_SLOW_GAP, PATH_PROBE_TIMEOUT,
};
use crate::route::{Arrived, Path, Route};

/// What is known of the direct route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Health {
    /// Something has arrived on it, but it is not known to work in both directions.
    Unproven,
    Good,
    /// It was good, and a pong is overdue.
    Doubtful,
    /// There is none, or it has stopped working.
    Down,
}

/// Where one message goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Destinations {
    pub(super) routes: [Option<Route>; 2],
    /// Our address to send it from. With none, the system chooses.
    pub(super) source: Option<IpAddr>,
}

pub(crate) struct Paths {
    direct: Option<Route>,
    /// How the newest datagram came that was not relayed. A firewall in front of the peer lets in
    /// only what comes from the address that the peer sends to.
    newest_direct: Option<Arrived>,
    relay: Option<Route>,
    health: Health,
    /// The peer answers a ping along the route that brought it, which proves both directions.
    /// Otherwise all that can be known is that its datagrams arrive.
    peer_echoes: bool,
    /// When the direct route falls into doubt, unless it is proven again first.
    doubt_at: Instant,
    probed_at: Instant,
    sent_since_probe: bool,
}

impl Paths {
    pub(super) fn new(route: Option<Route>, peer_echoes: bool) -> Self {
        let relay = route.filter(|route| route.is_relay());
        Self {
            direct: route.filter(|route| !route.is_relay()),
            newest_direct: None,
            relay,
            health: if relay.is_some() { Health::Down } else { Health::Good },
            peer_echoes,
            doubt_at: Instant::NEVER,
            probed_at: Instant::default(),
            sent_since_probe: false,
        }
    }

    pub(crate) fn path(&self) -> Path {
        match self.health {
            Health::Good | Health::Doubtful => Path::Direct,
            Health::Unproven | Health::Down => Path::Relay,
        }
    }

    /// The direct route, if it is in use.
    pub(crate) fn direct(&self) -> Option<Route> {
        self.direct.filter(|_| self.path() == Path::Direct)
    }

    pub(crate) fn relay(&self) -> Option<Route> {
        self.relay
    }

    /// The relay, if it alone carries the link.
    pub(super) fn sole_relay(&self) -> Option<Route> {
        self.relay.filter(|_| self.path() == Path::Relay)
    }

    /// The relay, if it carries the link, alone or beside a direct route that is in doubt.
    pub(crate) fn relay_in_use(&self) -> Option<Route> {
        self.relay.filter(|_| self.health != Health::Good)
    }

    /// Every route that is in use or may come back into it.
    pub(super) fn known(&self) -> impl Iterator<Item = Route> + use<> {
        [self.direct, self.relay].into_iter().flatten()
    }

    /// Where a message goes now.
    pub(super) fn for_sending(&mut self) -> Destinations {
        self.sent_since_probe = true;
        let relay = self.relay_in_use();
        Destinations { routes: [self.direct(), relay], source: self.source_for(self.direct) }
    }

    /// The destination of a message that must take one route.
    pub(super) fn only(&self, route: Option<Route>) -> Destinations {
        Destinations { routes: [route, None], source: self.source_for(route) }
    }

    /// Notes an authentic datagram. One that came late never moves a route that is known.
    pub(super) fn handle_datagram(&mut self, now: Instant, arrived: Arrived, is_newest: bool) {
        let from = arrived.from;
        if !from.is_relay() && (is_newest || self.newest_direct.is_none()) {
            self.newest_direct = Some(arrived);
        }
        if from.is_relay() {
            if is_newest || self.relay.is_none() {
                self.relay = Some(from);
            }
        } else if self.relay.is_none() {
            if is_newest || self.direct.is_none() {
                self.direct = Some(from);
            }
        } else if !self.peer_echoes && (is_newest || self.direct == Some(from)) {
            self.set_direct(from, Health::Good, now + LINK_QUIET);
        } else if is_newest {
            self.try_direct(now, from);
        }
    }

    /// Starts to probe a route that has let something through, unless the present one is good.
    pub(crate) fn try_direct(&mut self, now: Instant, route: Route) {
        if self.health != Health::Good && self.direct != Some(route) {
            self.set_direct(route, Health::Unproven, now);
        }
    }

    /// Notes a pong that came by `route`, which proves that route.
    pub(super) fn confirm(&mut self, route: Route) {
        let is_wanted = self.direct == Some(route) || self.health != Health::Good;
        if self.peer_echoes && !route.is_relay() && is_wanted {
            self.set_direct(route, Health::Good, Instant::NEVER);
        }
    }

    /// Gives a link that began direct a relay to fall back on.
    pub(crate) fn add_fallback(&mut self, relay: Route) {
        self.relay.get_or_insert(relay);
    }

    /// Updates the health of the direct route, and returns that route if a probe is due on it.
    pub(super) fn poll(&mut self, now: Instant, round_trip: Duration) -> Option<Route> {
        if now >= self.degrade_at() {
            self.degrade();
        }
        if now < self.probe_at() {
            return None;
        }
        self.probed_at = now;
        self.sent_since_probe = false;
        if self.peer_echoes {
            self.doubt_at = self.doubt_at.min(now + round_trip + PATH_PROBE_TIMEOUT);
        }
        self.direct
    }

    pub(super) fn deadline(&self) -> Instant {
        self.degrade_at().min(self.probe_at())
    }

    fn source_for(&self, route: Option<Route>) -> Option<IpAddr> {
        self.newest_direct.filter(|newest| Some(newest.from) == route)?.at
    }

    fn set_direct(&mut self, route: Route, health: Health, doubt_at: Instant) {
        self.direct = Some(route);
        self.health = health;
        self.doubt_at = doubt_at;
    }

    fn degrade(&mut self) {
        if self.health == Health::Good {
            self.health = Health::Doubtful;
            return;
        }
        // Probes on a route that works only one way would keep a PadForge on it.
        let keeps_probing = self.peer_echoes && self.health == Health::Doubtful;
        if !keeps_probing {
            self.direct = None;
        }
        self.health = Health::Down;
    }

    fn degrade_at(&self) -> Instant {
        match self.health {
            Health::Good => self.doubt_at,
            Health::Doubtful | Health::Unproven => self.doubt_at + DIRECT_GRACE,
            Health::Down => Instant::NEVER,
        }
    }

    fn probe_at(&self) -> Instant {
        if self.relay.is_none() || self.direct.is_none() {
            return Instant::NEVER;
        }
        let awaits_pong = self.doubt_at != Instant::NEVER;
        let is_urgent = match self.health {
            Health::Unproven => true,
            Health::Good | Health::Doubtful => {
                self.peer_echoes && (self.sent_since_probe || awaits_pong)
            }
            Health::Down => false,
        };
        self.probed_at + if is_urgent { PATH_PROBE_GAP } else { PATH_PROBE_SLOW_GAP }
    }
}
