use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::Instant;
use tokio::sync::oneshot;

use super::quality::Meter;
use super::{Kind, Message, Opened, Private, Quality, Session};
use crate::handshake::{Capabilities, Role};
use crate::limits::{
    COLLISION_WINDOW, EXPECTED_AHEAD, KEEPALIVE, LINK_IDLE, LINK_QUIET, PROBE_FIRST, PROBE_GAP,
    REKEY_HEAD_START, REKEY_PATIENCE, REKEY_SEQUENCES_LEFT, SILENCE_NEUTRAL,
};
use crate::pacing::Repeater;

/// Tells one connection to a peer from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinkId(pub(crate) u64);

/// How a connection came about, which is all that decides between two of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) id: LinkId,
    pub(crate) role: Role,
    /// The other end of the control connection.
    pub(crate) address: SocketAddr,
    /// The lower fingerprint dialled it.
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
}

/// One established session with a peer: where it is, and whether it is still there.
pub(crate) struct Link {
    pub(crate) terms: Terms,
    session: Session,
    /// A responder does not know this until the peer speaks.
    endpoint: Option<SocketAddr>,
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
        Self {
            terms,
            session,
            endpoint: (terms.role == Role::Initiator).then_some(terms.address),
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

    pub(crate) fn endpoint(&self) -> Option<SocketAddr> {
        self.endpoint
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
    pub(super) fn expects(&self, from: SocketAddr, sequence: u32) -> bool {
        match self.session.highest_received() {
            Some(highest) => sequence.wrapping_sub(highest).wrapping_sub(1) < EXPECTED_AHEAD,
            None => from.ip() == self.terms.address.ip(),
        }
    }

    /// Opens a message, and follows the peer to `from` if it is the first or the newest.
    pub(super) fn open<'a>(
        &mut self,
        now: Instant,
        from: Option<SocketAddr>,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        let before = self.session.highest_received();
        let opened = self.session.open(sealed, plaintext)?;
        if from.is_none() {
            return Some(opened);
        }
        let newest = self.session.highest_received() != before;
        let advance = before.map_or(1, |before| opened.sequence.wrapping_sub(before));
        self.meter.count(now, &opened, if newest { advance } else { 0 });
        if newest || self.endpoint.is_none() {
            self.endpoint = from;
        }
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

    pub(crate) fn time_round_trip(&mut self, sample: Duration) {
        if sample < LINK_IDLE {
            self.meter.time_round_trip(sample);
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
    pub(super) fn next_keepalive(&mut self, now: Instant) -> (Kind, Vec<u8>) {
        self.last_keepalive = now;
        if now >= self.dial_me_at() {
            (Kind::PRIVATE, Private::DialMe.encode())
        } else if self.terms.theirs.echo && self.is_heard() {
            (Kind::PRIVATE, Private::Ping(now.as_micros()).encode())
        } else {
            (Kind::KEEPALIVE, Vec::new())
        }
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
        let settled = self.is_heard() || self.silence_reported;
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
        let terms = Terms {
            id: LinkId(1),
            role: Role::Responder,
            address: ([10, 0, 0, 9], 27500).into(),
            canonical: true,
            ours: Capabilities::default(),
            theirs: Capabilities::default(),
            round_trip: Duration::ZERO,
        };
        let mut link = Link::new(now, terms, Session::new(&key, terms.role), oneshot::channel().0);
        link.open(now, None, &newer, &mut Vec::new()).unwrap();
        link.open(now, Some(terms.address), &older, &mut Vec::new()).unwrap();
        assert_eq!(link.endpoint(), Some(terms.address));
    }
}
