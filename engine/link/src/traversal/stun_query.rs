//! One question to the STUN servers, repeated until they answer or their time is up.

use std::net::SocketAddr;

use padlink_core::{Entropy, Instant};

use crate::actions::{Actions, Job, Pending};
use crate::limits::{STUN_GAP, STUN_TRIES};
use crate::route::{Route, TransportId};
use crate::signalling::stun::{self, Transaction};
use crate::signalling::{Nat, classify_nat};

/// One server's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub(crate) server: SocketAddr,
    /// Our address, as that server sees it.
    pub(crate) public: SocketAddr,
}

/// The class of the router that gave these bindings, in this order.
pub(crate) fn classify(bindings: &[Binding]) -> Nat {
    let mut servers = Vec::new();
    let mut ports = Vec::new();
    for binding in bindings {
        // Two names for one server would make any router look like a cone.
        if !servers.contains(&binding.server) {
            servers.push(binding.server);
            ports.push(binding.public.port());
        }
    }
    classify_nat(&ports)
}

pub(super) struct StunQuery {
    socket: TransportId,
    /// One for each server, in order. That is the order in which a router gives out its ports.
    requests: Vec<Request>,
    sends_left: u32,
    next_send_at: Instant,
}

enum Request {
    /// The server's name is being looked up. Nothing is sent until every lookup has ended.
    Resolving(Pending<Vec<SocketAddr>>),
    Unresolved,
    Ready(SocketAddr),
    Sent(SocketAddr, Transaction),
    Answered(Binding),
}

impl StunQuery {
    /// Asks servers by name, from the main socket.
    pub(super) fn of_names(servers: &[(String, u16)], actions: &mut Actions) -> Self {
        let resolve = |(host, port): &(String, u16)| {
            let job = |reply| Job::Resolve { host: host.clone(), port: *port, reply };
            Request::Resolving(actions.start(job))
        };
        Self::new(TransportId::MAIN, servers.iter().map(resolve).collect())
    }

    /// Asks one server whose address is known.
    pub(super) fn of_address(socket: TransportId, server: SocketAddr) -> Self {
        Self::new(socket, vec![Request::Ready(server)])
    }

    fn new(socket: TransportId, requests: Vec<Request>) -> Self {
        Self { socket, requests, sends_left: STUN_TRIES, next_send_at: Instant::default() }
    }

    /// Takes an answer. Returns whether it is to one of this query's requests.
    pub(super) fn handle_answer(
        &mut self,
        from: SocketAddr,
        answered: Transaction,
        public: SocketAddr,
    ) -> bool {
        for request in &mut self.requests {
            if let Request::Sent(server, transaction) = *request
                && transaction == answered
                && server.ip() == from.ip()
            {
                *request = Request::Answered(Binding { server, public });
                return true;
            }
        }
        false
    }

    /// Sends what is due. Once the query is over, returns each server's answer, if it gave one.
    pub(super) fn poll(
        &mut self,
        now: Instant,
        entropy: &dyn Entropy,
        actions: &mut Actions,
    ) -> Option<Vec<Option<Binding>>> {
        self.requests.iter_mut().for_each(Request::poll_lookup);
        if self.is_resolving() {
            return None;
        }
        let is_open = |request: &Request| matches!(request, Request::Ready(_) | Request::Sent(..));
        let is_due = now >= self.next_send_at;
        if !self.requests.iter().any(is_open) || (is_due && self.sends_left == 0) {
            return Some(self.requests.iter().map(Request::binding).collect());
        }
        if is_due {
            self.sends_left -= 1;
            self.next_send_at = now + STUN_GAP;
            self.send(entropy, actions);
        }
        None
    }

    pub(super) fn deadline(&self) -> Instant {
        if self.is_resolving() { Instant::NEVER } else { self.next_send_at }
    }

    fn is_resolving(&self) -> bool {
        self.requests.iter().any(|request| matches!(request, Request::Resolving(_)))
    }

    fn send(&mut self, entropy: &dyn Entropy, actions: &mut Actions) {
        for request in &mut self.requests {
            if let Request::Ready(server) = *request {
                let mut transaction = Transaction::default();
                entropy.fill(&mut transaction);
                *request = Request::Sent(server, transaction);
            }
            if let Request::Sent(server, transaction) = *request {
                actions.send_unsealed(Route::Udp(self.socket, server), stun::request(transaction));
            }
        }
    }
}

impl Request {
    fn poll_lookup(&mut self) {
        if let Self::Resolving(lookup) = self
            && let Some(result) = lookup.poll()
        {
            let server = result.unwrap_or_default().into_iter().find(SocketAddr::is_ipv4);
            *self = server.map_or(Self::Unresolved, Self::Ready);
        }
    }

    fn binding(&self) -> Option<Binding> {
        match self {
            Self::Answered(binding) => Some(*binding),
            _ => None,
        }
    }
}
