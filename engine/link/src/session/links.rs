use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::{DatagramSocket, Instant};

use super::link::Signal;
use super::seal::claimed_sequence;
use super::{
    CarrierId, Carriers, Closing, Farewell, Kind, Link, Message, Opened, Private, Route, Verdict,
};
use crate::limits::{FAREWELL_COPIES, TRIAL_BURST, TRIAL_REFILL};
use crate::pacing::Budget;
use crate::trust::Fingerprint;

/// Every link, and the carriers that they share.
pub(crate) struct Links {
    pub(crate) carriers: Carriers,
    links: BTreeMap<Fingerprint, Link>,
    /// Who was last heard at each address, since a datagram does not name its link.
    last_heard_at: BTreeMap<Route, Fingerprint>,
    trials: Budget,
    /// Reused for every datagram sent.
    sealed: Vec<u8>,
}

/// An authentic message, and what its arrival changed.
pub(crate) struct Arrival<'a> {
    pub(crate) peer: Fingerprint,
    pub(crate) opened: Opened<'a>,
    /// It is the first datagram on its link.
    pub(crate) first: bool,
    /// The direct route is now another, or has just come into use.
    pub(crate) moved: bool,
}

impl Links {
    pub(crate) fn new(socket: Arc<dyn DatagramSocket>) -> Self {
        Self {
            carriers: Carriers::new(socket),
            links: BTreeMap::new(),
            last_heard_at: BTreeMap::new(),
            trials: Budget::new(TRIAL_BURST, TRIAL_REFILL),
            sealed: Vec::new(),
        }
    }

    pub(crate) fn get(&self, peer: Fingerprint) -> Option<&Link> {
        self.links.get(&peer)
    }

    pub(crate) fn get_mut(&mut self, peer: Fingerprint) -> Option<&mut Link> {
        self.links.get_mut(&peer)
    }

    pub(crate) fn peers(&self) -> Vec<Fingerprint> {
        self.links.keys().copied().collect()
    }

    /// Starts using `link`, in place of any earlier one to that peer.
    pub(crate) fn insert(&mut self, now: Instant, peer: Fingerprint, link: Link) {
        if let Some(replaced) = self.take(peer) {
            replaced.close(Closing::Linger);
        }
        self.links.insert(peer, link);
        self.send_keepalive(now, peer);
    }

    /// Ends the link, with a goodbye if one is given and the peer understands it.
    pub(crate) fn remove(&mut self, now: Instant, peer: Fingerprint, farewell: Option<Farewell>) {
        let understood = self.get(peer).is_some_and(|link| link.terms.theirs.goodbye);
        let Some(farewell) = farewell.filter(|_| understood) else {
            self.take(peer);
            return;
        };
        let payload = &Private::Goodbye(farewell).encode();
        let goodbye =
            Message { kind: Kind::PRIVATE, slot: 0, timestamp_us: now.as_micros(), payload };
        (0..FAREWELL_COPIES).for_each(|_| self.send(peer, &goodbye));
        // A copy goes down the control connection too, or its close could arrive first.
        if let Some(mut link) = self.take(peer)
            && link.seal(&goodbye, &mut self.sealed).is_some()
        {
            link.close(Closing::Say(self.sealed.clone()));
        }
    }

    /// Seals and sends at once. Without a link or a route, the message is dropped.
    pub(crate) fn send(&mut self, peer: Fingerprint, message: &Message<'_>) {
        if let Some(routes) = self.links.get_mut(&peer).map(|link| link.paths.for_sending()) {
            self.send_by(peer, routes, message);
        }
    }

    /// Answers a ping along the route that brought it, if the peer expects that.
    pub(crate) fn send_pong(&mut self, now: Instant, peer: Fingerprint, from: Route, token: u64) {
        let payload = &Private::Pong(token).encode();
        let pong = Message { kind: Kind::PRIVATE, slot: 0, timestamp_us: now.as_micros(), payload };
        match self.get(peer).is_some_and(|link| link.paths.relay().is_some()) {
            true => self.send_by(peer, [Some(from), None], &pong),
            false => self.send(peer, &pong),
        }
    }

    pub(crate) fn send_keepalive(&mut self, now: Instant, peer: Fingerprint) {
        if let Some(signal) = self.links.get_mut(&peer).map(|link| link.next_keepalive(now)) {
            self.signal(peer, &signal);
        }
    }

    pub(crate) fn uses(&self, carrier: CarrierId) -> bool {
        self.links.values().flat_map(|link| link.paths.known()).any(|it| it.carrier() == carrier)
    }

    /// Finds the link that a datagram belongs to, and opens it into `plaintext`.
    ///
    /// The link last heard at that address is tried first, then any that expects this sequence.
    /// Further tries come out of a budget, so a flood costs about one decryption per datagram.
    pub(crate) fn receive<'a>(
        &mut self,
        now: Instant,
        from: Route,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Arrival<'a>> {
        let sequence = claimed_sequence(sealed)?;
        let mut try_link = |peer: Fingerprint, link: &mut Link| {
            let (first, endpoint) = (!link.is_heard(), link.paths.direct());
            let Opened { sequence, message } = link.open(now, Some(from), sealed, plaintext)?;
            let opened = Opened { sequence, message: Message { payload: &[], ..message } };
            Some(Arrival { peer, opened, first, moved: first || link.paths.direct() != endpoint })
        };
        let usual = self.last_heard_at.get(&from).copied();
        let mut arrival = usual.and_then(|peer| try_link(peer, self.links.get_mut(&peer)?));
        if arrival.is_none() {
            let others = self.links.iter_mut().filter(|(peer, _)| Some(**peer) != usual);
            arrival = others
                .filter(|(_, link)| link.expects(from, sequence) || self.trials.take(now))
                .find_map(|(peer, link)| try_link(*peer, link));
        }
        let mut arrival: Arrival<'a> = arrival?;
        if usual != Some(arrival.peer) {
            let is_known = |route| self.links[&arrival.peer].paths.known().any(|it| it == route);
            self.last_heard_at.retain(|&route, peer| *peer != arrival.peer || is_known(route));
            self.last_heard_at.insert(from, arrival.peer);
        }
        arrival.opened.message.payload = plaintext;
        Some(arrival)
    }

    /// Opens a message that came down the link's control connection.
    pub(crate) fn receive_control<'a>(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        sealed: &[u8],
        plaintext: &'a mut Vec<u8>,
    ) -> Option<Opened<'a>> {
        self.links.get_mut(&peer)?.open(now, None, sealed, plaintext)
    }

    /// Sends the keepalives that are due, and returns what else the timers call for.
    pub(crate) fn tick(&mut self, now: Instant) -> Vec<(Fingerprint, Verdict)> {
        let (mut due, mut verdicts) = (Vec::new(), Vec::new());
        for (&peer, link) in &mut self.links {
            let (path, watch) = (link.paths.path(), link.poll_watch(now));
            let keepalive = link.poll_keepalive(now).then(|| link.next_keepalive(now));
            due.extend(keepalive.into_iter().chain(watch).map(|signal| (peer, signal)));
            verdicts.extend((link.paths.path() != path).then_some((peer, Verdict::Relayed)));
            verdicts.extend(link.poll_verdict(now).map(|verdict| (peer, verdict)));
        }
        due.into_iter().for_each(|(peer, signal)| self.signal(peer, &signal));
        verdicts
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.links.values().map(Link::deadline).min().unwrap_or(Instant::NEVER)
    }

    fn signal(&mut self, peer: Fingerprint, Signal { routes, kind, payload }: &Signal) {
        self.send_by(peer, *routes, &Message { kind: *kind, slot: 0, timestamp_us: 0, payload });
    }

    fn send_by(&mut self, peer: Fingerprint, routes: [Option<Route>; 2], message: &Message<'_>) {
        if let Some(link) = self.links.get_mut(&peer)
            && routes.iter().any(Option::is_some)
            && link.seal(message, &mut self.sealed).is_some()
        {
            routes.into_iter().flatten().for_each(|route| self.carriers.send(route, &self.sealed));
        }
    }

    fn take(&mut self, peer: Fingerprint) -> Option<Link> {
        self.last_heard_at.retain(|_, heard| *heard != peer);
        self.links.remove(&peer)
    }
}
