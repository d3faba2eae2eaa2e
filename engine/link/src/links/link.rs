//! One link: its keys, its phase, and the timers that notice when the peer has gone.

use padlink_core::Instant;

use super::paths::{Destinations, Paths};
use super::quality::Meter;
use super::transports::Transports;
use super::{LinkParams, Origin, Quality};
use crate::actions::{Connection, Received};
use crate::capabilities::Feature;
use crate::limits::{
    CLONE_CALLS_APART, COLLISION_WINDOW, EXPECTED_AHEAD, KEEPALIVE, KEEPALIVE_FAST,
    KEEPALIVE_FIRST, LINK_IDLE, LINK_QUIET, REKEY_HEAD_START, REKEY_SEQUENCES_LEFT, REKEY_TIMEOUT,
    SILENCE_NEUTRAL,
};
use crate::pacing::{Repeater, earliest};
use crate::refusal::Refusal;
use crate::route::{Arrived, Path, Route};
use crate::session::{Extension, Message, MessageKind, Opened, Reassembly, Session};
use crate::wire::device_list::DeviceInfo;

/// How far a link has come. A link that replaces another in mid-play takes over its phase.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Phase {
    /// The keys are agreed, and we wait for the peer's first datagram. The observer knows nothing
    /// of the link yet, and the devices that the peer listed are not in use.
    Probing { devices: Vec<DeviceInfo> },
    /// The observer has been told of the link, and that it takes this path.
    Active { path: Path },
}

/// A timer of a link that has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LinkTimeout {
    /// Nothing has arrived for so long that the peer must be gone.
    Idle,
    /// Few sequence numbers are left, so it is time to dial for new keys.
    RekeyDue,
    /// No new link has replaced this one in time.
    RekeyFailed,
    /// The handshake worked, but no datagram has arrived.
    NoDatagrams,
}

/// A message that only shows that we are there.
pub(super) struct Keepalive {
    pub(super) to: Destinations,
    /// With none, it is an empty message that any peer understands.
    pub(super) extension: Option<Extension<'static>>,
}

/// One established session with a peer.
pub(crate) struct Link {
    params: LinkParams,
    phase: Phase,
    session: Session,
    /// The control connection, if it is of a kind that stays open.
    connection: Option<Connection>,
    paths: Paths,
    meter: Meter,
    reassembly: Reassembly,
    established: Instant,
    last_heard: Option<Instant>,
    idle_at: Instant,
    /// When we sent the latest ping that has been answered. The peer was running after that.
    last_answered_ping: Option<Instant>,
    /// When another process with the peer's identity was first turned away.
    clone_refused_at: Option<Instant>,
    /// The user has been told of that.
    clone_reported: bool,
    /// The peer streams a device to us, so even a short silence is suspicious.
    expects_input: bool,
    /// Paces the keepalives until the peer is first heard.
    first_keepalives: Repeater,
    last_keepalive: Instant,
    silence_reported: bool,
    rekey_requested_at: Option<Instant>,
}

impl Link {
    pub(crate) fn new(now: Instant, params: LinkParams, session: Session, phase: Phase) -> Self {
        // A caller's TCP port says nothing of its UDP port, so that route waits until it speaks.
        let Origin { route, transport, is_outgoing, .. } = params.origin;
        let known_route = (is_outgoing || transport.proves_datagram_route()).then_some(route);
        Self {
            params,
            phase,
            session,
            connection: None,
            paths: Paths::new(known_route, params.theirs.supports(Feature::Traversal)),
            meter: Meter::new(params.round_trip),
            reassembly: Reassembly::default(),
            established: now,
            last_heard: None,
            idle_at: now + LINK_IDLE,
            last_answered_ping: None,
            clone_refused_at: None,
            clone_reported: false,
            expects_input: false,
            first_keepalives: Repeater::start(now, KEEPALIVE_FIRST),
            last_keepalive: now,
            silence_reported: false,
            rekey_requested_at: None,
        }
    }

    pub(crate) fn params(&self) -> &LinkParams {
        &self.params
    }

    pub(crate) fn phase(&self) -> &Phase {
        &self.phase
    }

    pub(crate) fn paths(&self) -> &Paths {
        &self.paths
    }

    pub(crate) fn paths_mut(&mut self) -> &mut Paths {
        &mut self.paths
    }

    pub(crate) fn is_heard(&self) -> bool {
        self.last_heard.is_some()
    }

    pub(crate) fn quality(&self) -> Quality {
        self.meter.quality()
    }

    pub(crate) fn reassembly(&mut self) -> &mut Reassembly {
        &mut self.reassembly
    }

    pub(super) fn highest_received(&self) -> Option<u32> {
        self.session.highest_received()
    }

    /// Whether the peer has been silent for longer than it is on a healthy link.
    pub(crate) fn is_quiet(&self, now: Instant) -> bool {
        now >= self.quiet_at()
    }

    /// Whether the peer has answered a ping that was sent at `moment` or later.
    pub(crate) fn has_answered_since(&self, moment: Instant) -> bool {
        self.last_answered_ping >= Some(moment)
    }

    /// Notes that another process with the peer's identity was turned away. Returns `true` once,
    /// when that shows a clone. One call does not: it may be the last, late message of the process
    /// that ran before this link's.
    pub(crate) fn note_clone(&mut self, now: Instant) -> bool {
        let has_called_again = now - *self.clone_refused_at.get_or_insert(now) >= CLONE_CALLS_APART;
        has_called_again && !std::mem::replace(&mut self.clone_reported, true)
    }

    /// Notes a sign of life.
    pub(super) fn postpone_idle(&mut self, now: Instant) {
        self.idle_at = now + LINK_IDLE;
    }

    /// Ends the probing phase, and returns the peer's devices. `None` if it had ended before.
    pub(crate) fn activate(&mut self) -> Option<Vec<DeviceInfo>> {
        let Phase::Probing { devices } = &mut self.phase else { return None };
        let devices = std::mem::take(devices);
        self.phase = Phase::Active { path: self.paths.path() };
        Some(devices)
    }

    /// The link's path, if the observer was last told of another.
    pub(super) fn poll_path_change(&mut self) -> Option<Path> {
        let current = self.paths.path();
        match &mut self.phase {
            // A link that has just replaced another has no path worth reporting until it is heard.
            Phase::Active { path } if *path != current && self.last_heard.is_some() => {
                *path = current;
                Some(current)
            }
            _ => None,
        }
    }

    /// Whether this link should be kept, because a `newer` connection is only the other half of a
    /// simultaneous dial.
    pub(super) fn outranks(&self, now: Instant, newer: &LinkParams) -> bool {
        if newer.is_preferred || now - self.established >= COLLISION_WINDOW {
            return false;
        }
        // Both sides must reach the same answer, and PadForge keeps any young link.
        if !newer.theirs.supports(Feature::CollisionRule) {
            return true;
        }
        self.params.is_preferred && self.params.has_same_incarnations(newer)
    }

    /// Whether a `newer` connection comes from the same run of the peer, so that it can replace
    /// this link without the observer or the game noticing.
    pub(crate) fn is_continued_by(&self, newer: &LinkParams) -> bool {
        let process = |params: &LinkParams| params.theirs.incarnation.map(|run| run.process);
        match (process(&self.params), process(newer)) {
            (Some(earlier), Some(later)) => earlier == later,
            // PadForge does not say which run it is. We can tell only if we asked for the rekey.
            (None, None) => self.rekey_requested_at.is_some(),
            _ => false,
        }
    }

    /// Notes that the link needs new keys. Returns `false` if that was known already.
    pub(crate) fn request_rekey(&mut self, now: Instant) -> bool {
        let is_first = self.rekey_requested_at.is_none();
        self.rekey_requested_at.get_or_insert(now);
        is_first
    }

    /// Notes that the peer has no device for us, so that its silence is no longer suspicious.
    pub(crate) fn expect_no_input(&mut self) {
        self.expects_input = false;
    }

    /// Takes a pong that came by `route`.
    pub(crate) fn handle_pong(&mut self, now: Instant, route: Route, pinged_at: Instant) {
        let round_trip = now - pinged_at;
        if pinged_at > now || round_trip >= LINK_IDLE {
            return;
        }
        self.last_answered_ping = self.last_answered_ping.max(Some(pinged_at));
        self.paths.confirm(route);
        let path = self.paths.path();
        let took_current_path = route.is_relay() == (path == Path::Relay);
        if took_current_path {
            self.meter.record_round_trip(path, round_trip);
        }
    }

    pub(super) fn keep_connection(&mut self, connection: Connection) {
        self.connection = Some(connection);
    }

    pub(super) fn take_connection(&mut self) -> Option<Connection> {
        self.connection.take()
    }

    pub(super) fn has_connection(&self) -> bool {
        self.connection.is_some()
    }

    /// Whether the peer has closed the connection that should stay open beside the link.
    pub(super) fn is_hung_up(&self) -> bool {
        self.params.origin.transport.stays_open() && !self.has_connection()
    }

    pub(super) fn poll_connection(&mut self) -> Option<Received> {
        let received = self.connection.as_mut()?.receive()?;
        if matches!(received, Received::Closed) {
            self.connection = None;
        }
        Some(received)
    }

    /// Whether this link is a likely sender of a datagram that came from a new address.
    pub(super) fn expects(&self, from: Route, sequence: u32) -> bool {
        let ip = |route: Route| route.address().map(|address| address.ip());
        match self.session.highest_received() {
            Some(highest) => (1..=EXPECTED_AHEAD).contains(&sequence.wrapping_sub(highest)),
            None => ip(from) == ip(self.params.origin.route),
        }
    }

    /// Opens a datagram, and takes it as a sign of where the peer is.
    pub(super) fn open_datagram<'a>(
        &mut self,
        now: Instant,
        arrived: Arrived,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Result<Opened<'a>, Refusal> {
        let highest_before = self.session.highest_received();
        let opened = self.session.open(sealed, plaintext)?;
        let is_newest = self.session.highest_received() != highest_before;
        let advance = highest_before.map_or(1, |highest| opened.sequence.wrapping_sub(highest));

        self.meter.count(now, &opened, if is_newest { advance } else { 0 });
        self.paths.handle_datagram(now, arrived, is_newest);
        self.last_heard = Some(now);
        self.postpone_idle(now);
        self.expects_input |= opened.message.kind == MessageKind::INPUT;
        Ok(opened)
    }

    /// Opens a message from the control connection, which says nothing about datagrams.
    pub(super) fn open_control<'a>(
        &mut self,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Result<Opened<'a>, Refusal> {
        self.session.open(sealed, plaintext)
    }

    pub(super) fn seal(
        &mut self,
        message: &Message<'_>,
        sealed: &mut Vec<u8>,
    ) -> Result<(), Refusal> {
        self.session.seal(message, sealed)
    }

    /// Seals and sends one datagram. Without a route or a sequence number, it is dropped.
    pub(super) fn transmit(
        &mut self,
        to: Destinations,
        message: &Message<'_>,
        transports: &mut Transports,
    ) {
        let mut sealed = std::mem::take(&mut transports.buffer);
        if to.routes.iter().any(Option::is_some) && self.seal(message, &mut sealed).is_ok() {
            for route in to.routes.into_iter().flatten() {
                transports.send_from(to.source, route, &sealed);
            }
        }
        transports.buffer = sealed;
    }

    /// The next keepalive. If our own dial has failed to replace a link that needs new keys, it
    /// asks the peer to dial.
    pub(super) fn next_keepalive(&mut self, now: Instant) -> Keepalive {
        self.last_keepalive = now;
        if now >= self.dial_request_at() {
            return Keepalive { to: self.paths.for_sending(), extension: Some(Extension::DialMe) };
        }
        // A direct route that has a relay behind it is probed separately.
        self.keepalive_on(now, self.paths.relay().or(self.paths.direct()))
    }

    /// A keepalive for an address that the peer may have moved to, if it has gone quiet at another.
    pub(super) fn keepalive_for_hint(&self, now: Instant, route: Route) -> Option<Keepalive> {
        let may_have_moved = self.is_quiet(now) && self.paths.direct() != Some(route);
        may_have_moved.then(|| self.keepalive_on(now, Some(route)))
    }

    pub(super) fn poll_keepalive(&mut self, now: Instant) -> Option<Keepalive> {
        let is_due = if self.is_heard() {
            now >= self.keepalive_at()
        } else {
            self.first_keepalives.fire(now, KEEPALIVE_FAST)
        };
        is_due.then(|| self.next_keepalive(now))
    }

    /// Updates the health of the direct route, and returns any probe that is due on it.
    pub(super) fn poll_path_probe(&mut self, now: Instant) -> Option<Keepalive> {
        let route = self.paths.poll(now, self.quality().round_trip)?;
        Some(self.keepalive_on(now, Some(route)))
    }

    pub(super) fn poll_timeout(&mut self, now: Instant) -> Option<LinkTimeout> {
        let is_running_out = self.session.sequences_left() < REKEY_SEQUENCES_LEFT;
        if now >= self.idle_at {
            Some(LinkTimeout::Idle)
        } else if now >= self.rekey_fails_at() {
            Some(LinkTimeout::RekeyFailed)
        } else if is_running_out && self.rekey_requested_at.is_none() {
            Some(LinkTimeout::RekeyDue)
        } else if now >= self.silence_report_at() {
            self.silence_reported = true;
            Some(LinkTimeout::NoDatagrams)
        } else {
            None
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest([
            self.keepalive_at(),
            self.idle_at,
            self.rekey_fails_at(),
            self.silence_report_at(),
            self.paths.deadline(),
        ])
    }

    /// A ping where that is understood, since a ping also measures the link.
    fn keepalive_on(&self, now: Instant, route: Option<Route>) -> Keepalive {
        let can_ping = self.params.theirs.supports(Feature::Echo) && self.is_heard();
        let extension = can_ping.then(|| Extension::Ping(now.as_micros()));
        let mut to = self.paths.only(route);
        if self.is_quiet(now) {
            // Our address that the peer knows may be one that has lost its network.
            to.source = None;
        }
        Keepalive { to, extension }
    }

    fn keepalive_at(&self) -> Instant {
        if !self.is_heard() {
            return self.first_keepalives.due();
        }
        let usual_at = self.last_keepalive + KEEPALIVE;

        // Once the peer is quiet or is needed to dial, keepalives go faster.
        let urgent_from = self.quiet_at().min(self.dial_request_at());
        let urgent_at = urgent_from.max(self.last_keepalive + KEEPALIVE_FAST);
        usual_at.min(urgent_at)
    }

    /// When the peer will have been silent for longer than it is on a healthy link.
    fn quiet_at(&self) -> Instant {
        let quiet_after = if self.expects_input { SILENCE_NEUTRAL * 2 } else { LINK_QUIET };
        self.last_heard.map_or(Instant::NEVER, |last_heard| last_heard + quiet_after)
    }

    fn dial_request_at(&self) -> Instant {
        match self.rekey_requested_at {
            Some(requested_at) if self.params.theirs.supports(Feature::DialRequest) => {
                requested_at + REKEY_HEAD_START
            }
            _ => Instant::NEVER,
        }
    }

    fn rekey_fails_at(&self) -> Instant {
        // Hanging up is the only way to make a PadForge dial. A padlink is asked, and plays on.
        let can_play_on =
            self.params.theirs.supports(Feature::DialRequest) && self.session.sequences_left() > 0;
        match self.rekey_requested_at {
            Some(requested_at) if !can_play_on => requested_at + REKEY_TIMEOUT,
            _ => Instant::NEVER,
        }
    }

    fn silence_report_at(&self) -> Instant {
        if self.is_heard() || self.silence_reported {
            return Instant::NEVER;
        }
        self.established + LINK_QUIET
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::side::Side;
    use crate::test_support::{link_params, session};

    #[test]
    fn the_first_datagram_gives_an_address_even_if_a_control_message_overtook_it() {
        let mut peer = session(Side::Initiator);
        let [older, newer] = [(); 2].map(|()| {
            let keepalive =
                Message { kind: MessageKind::KEEPALIVE, slot: 0, timestamp_us: 0, payload: &[] };
            let mut sealed = Vec::new();
            peer.seal(&keepalive, &mut sealed).unwrap();
            sealed
        });
        let params = link_params(Default::default());
        let phase = Phase::Probing { devices: Vec::new() };
        let mut link = Link::new(at_ms(0), params, session(Side::Responder), phase);

        link.open_control(&newer, &mut Vec::new()).unwrap();
        link.open_datagram(at_ms(0), params.origin.route.into(), &older, &mut Vec::new()).unwrap();

        assert_eq!(link.paths.direct(), Some(params.origin.route));
    }
}
