use std::time::Duration;

use padlink_core::Instant;
use tokio::sync::oneshot;

use super::paths::Paths;
use super::quality::Meter;
use super::{Kind, Message, Opened, Private, Quality, Route, Session};
use crate::event::Path;
use crate::handshake::{Capabilities, Role};
use crate::limits::{
    COLLISION_WINDOW, EXPECTED_AHEAD, KEEPALIVE, LINK_IDLE, LINK_QUIET, PROBE_FIRST, PROBE_GAP,
    REKEY_HEAD_START, REKEY_PATIENCE, REKEY_SEQUENCES_LEFT, SILENCE_NEUTRAL,
};
use crate::pacing::Repeater;

/// Tells one connection to a peer from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinkId(pub(crate) u64);

/// How a connection reached its peer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    /// The other end of the control connection.
    pub(crate) route: Route,
    /// Otherwise the handshake's datagrams took that route, and so can the link's.
    pub(crate) over_tcp: bool,
    /// We asked for it.
    pub(crate) dialled: bool,
    pub(crate) role: Role,
}

/// How a connection came about, which is all that decides between two of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) id: LinkId,
    pub(crate) approach: Approach,
    /// The lower fingerprint leads it.
    pub(crate) canonical: bool,
    pub(crate) ours: Capabilities,
    pub(crate) theirs: Capabilities,
    pub(crate) round_trip: Duration,
}

impl Terms {
    /// Neither side restarted or asked for new keys between the two connections.
    pub(crate) fn same_incarnations(&self, other: &Self) -> bool {
        self.ours.incarnation == other.ours.incarnation
            && self.theirs.incarnation == other.theirs.incarnation
    }
}

/// What the task that holds a link's control connection does before it hangs up.
#[derive(Debug)]
pub(crate) enum Closing {
    /// Send this sealed message.
    Say(Vec<u8>),
    /// Wait, because another connection has taken over.
    Linger,
}

/// What a link's timers call for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Nothing has arrived for so long that the peer is gone.
    Idle,
    /// No rekey has replaced it in time.
    WornOut,
    /// It is time to dial for new keys.
    Rekey,
    /// The handshake worked but no datagram has: something drops UDP.
    NeverHeard,
    /// The direct path has lapsed.
    Relayed,
}

/// A message of the link's own, and the routes that it takes.
pub(super) struct Signal {
    pub(super) routes: [Option<Route>; 2],
    pub(super) kind: Kind,
    pub(super) payload: Vec<u8>,
}

/// One established session with a peer: where it is, and whether it is still there.
pub(crate) struct Link {
    pub(crate) terms: Terms,
    session: Session,
    pub(crate) paths: Paths,
    established: Instant,
    last_heard: Option<Instant>,
    /// The peer streams a device to us, so even a short silence is suspicious.
    expects_stream: bool,
    keepalive: Repeater,
    last_keepalive: Instant,
    silence_reported: bool,
    worn_since: Option<Instant>,
    meter: Meter,
    closer: oneshot::Sender<Closing>,
}

impl Link {
    pub(crate) fn new(
        now: Instant,
        terms: Terms,
        session: Session,
        closer: oneshot::Sender<Closing>,
    ) -> Self {
        // A caller's TCP port says nothing of its UDP port, so that waits until it speaks.
        let Approach { route, over_tcp, dialled, .. } = terms.approach;
        Self {
            terms,
            session,
            paths: Paths::new((dialled || !over_tcp).then_some(route), terms.theirs.traversal),
            established: now,
            last_heard: None,
            expects_stream: false,
            keepalive: Repeater::start(now, PROBE_FIRST),
            last_keepalive: now,
            silence_reported: false,
            worn_since: None,
            meter: Meter::new(terms.round_trip),
            closer,
        }
    }

    pub(crate) fn is_heard(&self) -> bool {
        self.last_heard.is_some()
    }

    pub(crate) fn quality(&self) -> Quality {
        self.meter.quality()
    }

    /// Whether a second connection is only the other half of a simultaneous dial, and loses.
    pub(crate) fn outranks(&self, now: Instant, newer: &Terms) -> bool {
        // PadForge keeps any young link, and both sides must reach the same answer.
        let collision = !newer.theirs.is_padlink()
            || (self.terms.canonical && self.terms.same_incarnations(newer));
        collision && !newer.canonical && now - self.established < COLLISION_WINDOW
    }

    /// Whether a second connection carries on from this one, so that nothing need be told of it.
    pub(crate) fn continues_as(&self, newer: &Terms) -> bool {
        let process = |terms: &Terms| terms.theirs.incarnation.map(|it| it.process);
        process(&self.terms) == process(newer) && (self.is_worn() || process(newer).is_some())
    }

    /// Whether this link could well be the sender of an unopened datagram from a new address.
    pub(super) fn expects(&self, from: Route, sequence: u32) -> bool {
        let ip = |route: Route| route.address().map(|address| address.ip());
        match self.session.highest_received() {
            Some(highest) => sequence.wrapping_sub(highest).wrapping_sub(1) < EXPECTED_AHEAD,
            None => ip(from) == ip(self.terms.approach.route),
        }
    }

    /// Opens a message, and notes where it came `from` unless that was the control connection.
    pub(super) fn open<'a>(
        &mut self,
        now: Instant,
        from: Option<Route>,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        let before = self.session.highest_received();
        let opened = self.session.open(sealed, plaintext)?;
        let Some(from) = from else { return Some(opened) };
        let newest = self.session.highest_received() != before;
        let advance = before.map_or(1, |before| opened.sequence.wrapping_sub(before));
        self.meter.count(now, &opened, if newest { advance } else { 0 });
        self.paths.hear(now, from, newest);
        self.last_heard = Some(now);
        self.expects_stream |= opened.message.kind == Kind::INPUT;
        Some(opened)
    }

    pub(super) fn seal(&mut self, message: &Message<'_>, sealed: &mut Vec<u8>) -> Option<()> {
        self.session.seal(message, sealed)
    }

    pub(crate) fn expect_no_stream(&mut self) {
        self.expects_stream = false;
    }

    /// Takes a pong that came by `route`, this long after its ping.
    pub(crate) fn take_pong(&mut self, route: Route, round_trip: Duration) {
        if round_trip >= LINK_IDLE {
            return;
        }
        self.paths.confirm(route);
        let path = self.paths.path();
        if route.is_relay() == (path == Path::Relay) {
            self.meter.time_round_trip(path, round_trip);
        }
    }

    /// Notes that the link needs replacing. Says whether that is news.
    pub(crate) fn wear_out(&mut self, now: Instant) -> bool {
        let news = self.worn_since.is_none();
        self.worn_since.get_or_insert(now);
        news
    }

    pub(crate) fn is_worn(&self) -> bool {
        self.worn_since.is_some()
    }

    /// The next sign of life: a ping where that is understood, as it also measures the link.
    /// On a link that our own dial has failed to replace, it asks the peer to try.
    pub(super) fn next_keepalive(&mut self, now: Instant) -> Signal {
        self.last_keepalive = now;
        if now >= self.dial_me_at() {
            let (routes, payload) = (self.paths.for_sending(), Private::DialMe.encode());
            return Signal { routes, kind: Kind::PRIVATE, payload };
        }
        // A direct route with a relay behind it gets signs of life of its own.
        self.sign_of_life(now, self.paths.relay().or(self.paths.direct()))
    }

    /// Judges the direct route, and returns any sign of life that is due on it.
    pub(super) fn poll_watch(&mut self, now: Instant) -> Option<Signal> {
        let route = self.paths.poll(now, self.quality().round_trip)?;
        Some(self.sign_of_life(now, Some(route)))
    }

    fn sign_of_life(&self, now: Instant, route: Option<Route>) -> Signal {
        let (kind, payload) = match self.terms.theirs.echo && self.is_heard() {
            true => (Kind::PRIVATE, Private::Ping(now.as_micros()).encode()),
            false => (Kind::KEEPALIVE, Vec::new()),
        };
        Signal { routes: [route, None], kind, payload }
    }

    pub(super) fn poll_keepalive(&mut self, now: Instant) -> bool {
        if self.is_heard() {
            now >= self.keepalive_due()
        } else {
            self.keepalive.fire(now, PROBE_GAP)
        }
    }

    pub(super) fn poll_verdict(&mut self, now: Instant) -> Option<Verdict> {
        if now >= self.idle_at() {
            Some(Verdict::Idle)
        } else if now >= self.worn_out_at() {
            Some(Verdict::WornOut)
        } else if self.session.sequences_left() < REKEY_SEQUENCES_LEFT && !self.is_worn() {
            Some(Verdict::Rekey)
        } else if now >= self.silence_report_at() {
            self.silence_reported = true;
            Some(Verdict::NeverHeard)
        } else {
            None
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.keepalive_due()
            .min(self.idle_at())
            .min(self.worn_out_at())
            .min(self.silence_report_at())
            .min(self.paths.deadline())
    }

    pub(crate) fn close(self, closing: Closing) {
        // If the task has gone, so has the connection.
        self.closer.send(closing).ok();
    }

    fn keepalive_due(&self) -> Instant {
        let Some(heard) = self.last_heard else { return self.keepalive.due() };
        let quiet_at = heard + if self.expects_stream { SILENCE_NEUTRAL * 2 } else { LINK_QUIET };
        let urgent_at = quiet_at.min(self.dial_me_at());
        (self.last_keepalive + KEEPALIVE).min(urgent_at.max(self.last_keepalive + PROBE_GAP))
    }

    fn dial_me_at(&self) -> Instant {
        let worn_since = self.worn_since.filter(|_| self.terms.theirs.goodbye);
        worn_since.map_or(Instant::NEVER, |since| since + REKEY_HEAD_START)
    }

    fn idle_at(&self) -> Instant {
        self.last_heard.unwrap_or(self.established) + LINK_IDLE
    }

    fn worn_out_at(&self) -> Instant {
        self.worn_since.map_or(Instant::NEVER, |since| since + REKEY_PATIENCE)
    }

    fn silence_report_at(&self) -> Instant {
        let settled = self.is_heard() || self.silence_reported || !self.terms.approach.over_tcp;
        if settled { Instant::NEVER } else { self.established + LINK_QUIET }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trust::Secret;

    #[test]
    fn the_first_datagram_gives_an_address_even_if_a_control_message_overtook_it() {
        let (key, now) = (Secret::from_slice(&[9; 32]).unwrap(), Instant::default());
        let mut peer = Session::new(&key, Role::Initiator);
        let [older, newer] = [(); 2].map(|()| {
            let keepalive =
                Message { kind: Kind::KEEPALIVE, slot: 0, timestamp_us: 0, payload: &[] };
            let mut sealed = Vec::new();
            peer.seal(&keepalive, &mut sealed).map(|()| sealed).unwrap()
        });
        let (route, role) = (Route::direct(([10, 0, 0, 9], 27500).into()), Role::Responder);
        let terms = Terms {
            id: LinkId(1),
            approach: Approach { route, over_tcp: true, dialled: false, role },
            canonical: true,
            ours: Capabilities::default(),
            theirs: Capabilities::default(),
            round_trip: Duration::ZERO,
        };
        let mut link = Link::new(now, terms, Session::new(&key, role), oneshot::channel().0);
        link.open(now, None, &newer, &mut Vec::new()).unwrap();
        link.open(now, Some(route), &older, &mut Vec::new()).unwrap();
        assert_eq!(link.paths.direct(), Some(route));
    }
}
