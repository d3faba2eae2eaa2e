//! Finds out where this computer can be reached, and notices when that changes.
//!
//! It lists our own addresses each second. Every 15 seconds it asks one STUN server, which also
//! keeps our public port open. If either shows a change it asks every server, to learn the new
//! public address and the class of the router.

use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Entropy, Instant};

use super::candidates::LocalCandidates;
use super::stun_query::{Binding, StunQuery, classify};
use crate::actions::{
    Actions, InternetJob, Pending, Reply, TransportHandle, TransportKind, TransportState, pending,
};
use crate::limits::{ADDRESS_POLL, LATEST_PORT_LIFE, STUN_KEEPALIVE};
use crate::pacing::earliest;
use crate::refusal::Refusal;
use crate::route::TransportId;
use crate::signalling::{Nat, stun};

pub(super) struct StunProber {
    servers: Vec<(String, u16)>,
    entropy: Arc<dyn Entropy>,
    state: State,
    candidates: LocalCandidates,
    /// The servers have answered, or had their time, since the last move.
    has_result: bool,
    moves: u32,
    revision: u32,
    /// The first server that answered when all were last asked.
    known_server: Option<SocketAddr>,
    next_keepalive_at: Instant,
    /// Until then, the last port that a sequential router gave out is taken to be its last.
    latest_port_fresh_until: Instant,
    /// Someone is waiting for [`StunProber::request_fresh`] to say yes.
    is_refreshing: bool,
    /// The queries of [`StunProber::check`].
    checks: Vec<(StunQuery, Reply<Vec<Option<Binding>>>)>,
}

enum State {
    Stopped,
    Idle {
        until: Instant,
    },
    ListingAddresses(Pending<Vec<SocketAddr>>),
    /// Asking the known server whether our public address is still the same.
    Verifying {
        query: StunQuery,
        has_moved: bool,
    },
    AskingAll {
        query: StunQuery,
        has_moved: bool,
    },
    /// Asking from a new socket, which makes a sequential router show how far it has counted.
    FindingLatestPort {
        query: StunQuery,
        socket: TransportHandle,
        is_open: bool,
    },
}

impl StunProber {
    pub(super) fn new(servers: Vec<(String, u16)>, entropy: Arc<dyn Entropy>) -> Self {
        Self {
            servers,
            entropy,
            state: State::Stopped,
            candidates: LocalCandidates::default(),
            has_result: false,
            moves: 0,
            revision: 0,
            known_server: None,
            next_keepalive_at: Instant::default(),
            latest_port_fresh_until: Instant::default(),
            is_refreshing: false,
            checks: Vec::new(),
        }
    }

    /// What is known so far.
    pub(super) fn candidates(&self) -> &LocalCandidates {
        &self.candidates
    }

    /// The same, once the servers have answered or had their time.
    pub(super) fn result(&self) -> Option<&LocalCandidates> {
        self.has_result.then_some(&self.candidates)
    }

    /// Counts the changes of address that open connections do not survive.
    pub(super) fn moves(&self) -> u32 {
        self.moves
    }

    /// Changes whenever there are new candidates to offer to peers.
    pub(super) fn revision(&self) -> u32 {
        self.revision
    }

    /// Whether an offer made now would be up to date. If not, the prober sees to it.
    pub(super) fn request_fresh(&mut self, now: Instant) -> bool {
        let is_sequential = matches!(self.candidates.nat, Nat::Sequential { .. });
        let is_fresh = self.has_result && (!is_sequential || now < self.latest_port_fresh_until);
        self.is_refreshing |= !is_fresh;
        is_fresh
    }

    pub(super) fn is_refreshing(&self) -> bool {
        self.is_refreshing
    }

    /// Sets the address that the router forwards to us because we asked.
    pub(super) fn set_mapped(&mut self, mapped: Option<SocketAddr>) {
        if self.candidates.mapped != mapped {
            self.candidates.mapped = mapped;
            self.revision += 1;
        }
    }

    /// Asks every server once, for a person to read. It changes nothing that the prober knows.
    pub(super) fn check(&mut self, actions: &mut Actions) -> Pending<Vec<Option<Binding>>> {
        let (reply, result) = pending();
        self.checks.push((StunQuery::of_names(&self.servers, actions), reply));
        result
    }

    pub(super) fn handle_answer(
        &mut self,
        from: SocketAddr,
        datagram: &[u8],
    ) -> Result<(), Refusal> {
        let (transaction, public) = stun::answer(datagram)?;
        let own_query = match &mut self.state {
            State::Verifying { query, .. }
            | State::AskingAll { query, .. }
            | State::FindingLatestPort { query, .. } => Some(query),
            _ => None,
        };
        let mut queries =
            own_query.into_iter().chain(self.checks.iter_mut().map(|(query, _)| query));
        if !queries.any(|query| query.handle_answer(from, transaction, public)) {
            return Err(Refusal::UnexpectedReply);
        }
        Ok(())
    }

    /// Does what is due. Unless it `is_needed`, it stops and contacts nobody.
    pub(super) fn poll(&mut self, now: Instant, is_needed: bool, actions: &mut Actions) {
        self.poll_checks(now, actions);
        if !is_needed {
            self.state = State::Stopped;
            self.has_result = false;
            return;
        }
        while let Some(next) = self.advance(now, actions) {
            self.state = next;
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let own = match &self.state {
            State::Idle { .. } if self.is_refreshing => Instant::default(),
            State::Idle { until } => *until,
            State::Verifying { query, .. }
            | State::AskingAll { query, .. }
            | State::FindingLatestPort { query, is_open: true, .. } => query.deadline(),
            _ => Instant::NEVER,
        };
        own.min(earliest(self.checks.iter().map(|(query, _)| query.deadline())))
    }

    fn poll_checks(&mut self, now: Instant, actions: &mut Actions) {
        for (mut query, reply) in std::mem::take(&mut self.checks) {
            match query.poll(now, &*self.entropy, actions) {
                Some(bindings) => reply.send(Ok(bindings)),
                None if reply.is_cancelled() => {}
                None => self.checks.push((query, reply)),
            }
        }
    }

    /// The next state, if the present one is over.
    fn advance(&mut self, now: Instant, actions: &mut Actions) -> Option<State> {
        let idle = State::Idle { until: now + ADDRESS_POLL };
        match &mut self.state {
            State::Stopped => {
                self.known_server = None;
                self.next_keepalive_at = now;
                Some(list_addresses(actions))
            }
            State::Idle { .. } if self.is_refreshing => Some(self.find_latest_port(now, actions)),
            State::Idle { until } => (now >= *until).then(|| list_addresses(actions)),
            State::ListingAddresses(listing) => {
                let addresses = listing.poll()?.unwrap_or_default();
                let has_moved = self.set_local_addresses(addresses);
                let is_due = has_moved || now >= self.next_keepalive_at;
                Some(if is_due { self.verify(has_moved, actions) } else { idle })
            }
            &mut State::Verifying { ref mut query, has_moved } => {
                let public = only_public_address(query.poll(now, &*self.entropy, actions)?);
                if public.is_none() || public != self.candidates.public {
                    return Some(self.ask_all(has_moved, actions));
                }
                self.next_keepalive_at = now + STUN_KEEPALIVE;
                Some(idle)
            }
            &mut State::AskingAll { ref mut query, has_moved } => {
                let answers = query.poll(now, &*self.entropy, actions)?;
                let bindings: Vec<_> = answers.into_iter().flatten().collect();
                self.set_bindings(now, &bindings, has_moved);
                self.next_keepalive_at = now + STUN_KEEPALIVE;
                Some(idle)
            }
            State::FindingLatestPort { query, socket, is_open } => {
                let latest = match socket.poll() {
                    TransportState::Opening => return None,
                    TransportState::Open => {
                        *is_open = true;
                        only_public_address(query.poll(now, &*self.entropy, actions)?)
                    }
                    TransportState::Failed | TransportState::Closed => None,
                };
                self.set_latest_port(now, latest);
                Some(list_addresses(actions))
            }
        }
    }

    fn verify(&self, has_moved: bool, actions: &mut Actions) -> State {
        let Some(server) = self.known_server else { return self.ask_all(has_moved, actions) };
        State::Verifying { query: StunQuery::of_address(TransportId::MAIN, server), has_moved }
    }

    fn ask_all(&self, has_moved: bool, actions: &mut Actions) -> State {
        State::AskingAll { query: StunQuery::of_names(&self.servers, actions), has_moved }
    }

    fn find_latest_port(&mut self, now: Instant, actions: &mut Actions) -> State {
        let Some(server) = self.known_server else {
            self.set_latest_port(now, None);
            return list_addresses(actions);
        };
        let id = actions.new_transport_id();
        let socket = TransportHandle::open(id, TransportKind::Socket, actions);
        State::FindingLatestPort {
            query: StunQuery::of_address(id, server),
            socket,
            is_open: false,
        }
    }

    /// Returns whether the default route's address has changed.
    fn set_local_addresses(&mut self, addresses: Vec<SocketAddr>) -> bool {
        let has_moved = self.candidates.local.first() != addresses.first();
        self.candidates.local = addresses;
        if has_moved && self.has_result {
            self.has_result = false;
            self.candidates.public = None;
            self.moves += 1;
        }
        has_moved
    }

    fn set_bindings(&mut self, now: Instant, bindings: &[Binding], has_moved: bool) {
        let had_result = std::mem::replace(&mut self.has_result, true);
        self.known_server = bindings.first().map(|binding| binding.server);
        // Unless we have moved, silence is more likely an outage than a change.
        if bindings.is_empty() && !has_moved {
            return;
        }
        let public = bindings.first().map(|binding| binding.public);
        if had_result
            && let (Some(before), Some(after)) = (self.candidates.public, public)
            && before.ip() != after.ip()
        {
            self.moves += 1;
        }
        self.candidates.public = public;
        self.candidates.nat = classify(bindings);
        self.candidates.latest = None;
        self.set_latest_port(now, bindings.last().map(|binding| binding.public));
        self.revision += 1;
    }

    /// With no answer the port that we knew is kept, so that nobody waits for ever.
    fn set_latest_port(&mut self, now: Instant, latest: Option<SocketAddr>) {
        self.candidates.latest = latest.or(self.candidates.latest);
        self.latest_port_fresh_until = now + LATEST_PORT_LIFE;
        self.is_refreshing = false;
    }
}

fn list_addresses(actions: &mut Actions) -> State {
    State::ListingAddresses(actions.start(InternetJob::ListAddresses))
}

/// The answer to a query of one server.
fn only_public_address(answers: Vec<Option<Binding>>) -> Option<SocketAddr> {
    answers.into_iter().flatten().next().map(|binding| binding.public)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::actions::Job;
    use crate::pacing::at_ms;
    use crate::test_support::{address, counting_entropy, stun_answer};

    /// A prober, and a pretend network that answers it at once.
    struct Fixture {
        prober: StunProber,
        actions: Actions,
        local: SocketAddr,
        public_ip: &'static str,
        /// The router gives each request a port this much higher than the last.
        port_step: u16,
        last_port: u16,
        is_online: bool,
        requests_at_ms: Vec<u64>,
        open_sockets: Vec<Reply<()>>,
    }

    impl Fixture {
        fn new(port_step: u16) -> Self {
            let servers = vec![("198.51.100.1".into(), 3478), ("198.51.100.2".into(), 3478)];
            Self {
                prober: StunProber::new(servers, counting_entropy()),
                actions: Actions::default(),
                local: address("10.0.0.2:27500"),
                public_ip: "203.0.113.7",
                port_step,
                last_port: 40_000,
                is_online: true,
                requests_at_ms: Vec::new(),
                open_sockets: Vec::new(),
            }
        }

        /// Runs the prober at each of its deadlines in `span_ms`.
        fn run(&mut self, span_ms: std::ops::Range<u64>) {
            let mut now = at_ms(span_ms.start);
            while now < at_ms(span_ms.end) {
                self.prober.poll(now, true, &mut self.actions);
                if !self.serve(now) {
                    now = self.prober.deadline().max(now);
                }
            }
        }

        /// Does what the prober has asked for, and returns whether there was anything.
        fn serve(&mut self, now: Instant) -> bool {
            let jobs = self.actions.take_jobs();
            let datagrams = self.actions.take_datagrams();
            let has_work = !jobs.is_empty() || !datagrams.is_empty();
            for job in jobs {
                match job {
                    Job::Internet(InternetJob::ListAddresses(reply)) => {
                        reply.send(Ok(vec![self.local]))
                    }
                    Job::Resolve { host, port, reply } => {
                        reply.send(Ok(vec![address(&format!("{host}:{port}"))]))
                    }
                    Job::Internet(InternetJob::OpenTransport(job)) => {
                        job.opened.send(Ok(()));
                        self.open_sockets.push(job.closed);
                    }
                    _ => panic!("the prober has no other jobs"),
                }
            }
            for (to, request) in datagrams {
                self.requests_at_ms.push(now.as_micros() / 1000);
                self.last_port += self.port_step;
                let public = address(&format!("{}:{}", self.public_ip, self.last_port));
                if self.is_online {
                    self.prober
                        .handle_answer(to.address().unwrap(), &stun_answer(&request, public))
                        .unwrap();
                }
            }
            has_work
        }
    }

    #[test]
    fn it_asks_every_server_once_and_then_one_every_15_seconds() {
        let mut fixture = Fixture::new(0);
        fixture.run(0..31_000);

        assert_eq!(fixture.requests_at_ms, [0, 0, 15_000, 30_000]);
        let result = fixture.prober.result().unwrap();
        assert_eq!(result.public, Some(address("203.0.113.7:40000")));
        assert_eq!(result.nat, Nat::Cone);
    }

    #[test]
    fn it_contacts_nobody_until_it_is_needed() {
        let mut fixture = Fixture::new(0);
        fixture.prober.poll(at_ms(0), false, &mut fixture.actions);

        assert!(!fixture.serve(at_ms(0)));
        assert_eq!(fixture.prober.deadline(), Instant::NEVER);
    }

    #[test]
    fn a_new_local_or_public_address_is_a_move_and_an_outage_is_not() {
        let mut fixture = Fixture::new(0);
        fixture.run(0..1000);
        fixture.is_online = false;
        fixture.run(1000..20_000);
        assert_eq!(fixture.prober.moves(), 0);
        assert_eq!(fixture.prober.result().unwrap().public, Some(address("203.0.113.7:40000")));

        fixture.is_online = true;
        fixture.public_ip = "203.0.113.8";
        fixture.run(20_000..40_000);
        assert_eq!(fixture.prober.moves(), 1);

        fixture.local = address("10.9.9.9:27500");
        fixture.run(40_000..41_500);
        assert_eq!(fixture.prober.moves(), 2);
    }

    #[test]
    fn silent_servers_get_three_tries_and_then_count_as_a_result() {
        let mut fixture = Fixture { is_online: false, ..Fixture::new(0) };
        fixture.run(0..1500);
        assert_eq!(fixture.prober.result(), None);

        fixture.run(1500..1501);
        assert_eq!(fixture.requests_at_ms, [0, 0, 500, 500, 1000, 1000]);
        assert_eq!(fixture.prober.result().unwrap().public, None);
    }

    #[test]
    fn behind_a_sequential_router_a_late_offer_waits_for_the_latest_port() {
        let mut fixture = Fixture::new(2);
        fixture.run(0..5000);
        assert_eq!(fixture.prober.candidates().nat, Nat::Sequential { step: 2 });

        assert!(!fixture.prober.request_fresh(at_ms(5000)));
        fixture.run(5000..5001);

        assert!(fixture.prober.request_fresh(at_ms(5000)));
        assert_eq!(fixture.prober.candidates().latest, Some(address("203.0.113.7:40006")));
        assert!(fixture.open_sockets[0].is_cancelled(), "the extra socket is closed again");
    }

    #[test]
    fn an_answer_from_another_host_is_refused() {
        let mut fixture = Fixture::new(0);
        for _ in 0..2 {
            fixture.prober.poll(at_ms(0), true, &mut fixture.actions);
            fixture.serve(at_ms(0));
        }
        fixture.prober.poll(at_ms(0), true, &mut fixture.actions);
        let (_, request) = fixture.actions.take_datagrams().remove(0);

        let forged = stun_answer(&request, address("192.0.2.66:1"));
        let result = fixture.prober.handle_answer(address("192.0.2.66:3478"), &forged);

        assert_eq!(result, Err(Refusal::UnexpectedReply));
    }
}
