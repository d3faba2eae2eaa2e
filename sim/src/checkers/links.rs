//! A link does not time out while the peer's genuine datagrams arrive, whatever else does.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::UnlinkReason;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

/// Well inside a link's timeout of 15 seconds, on any clock.
const RECENT: Duration = seconds(10);

#[derive(Default)]
pub(super) struct Links {
    /// By receiver and sender.
    routes: BTreeMap<(HostId, HostId), Arrivals>,
}

/// What has reached one host from another.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// When the newest datagram to arrive was sent.
    newest: Duration,
    /// When a datagram last arrived.
    last_arrival: Duration,
    /// What `newest` was just before `last_arrival`.
    newest_before: Duration,
    /// When the datagram that brought the link up was sent.
    linked_by: Option<Duration>,
    last_handshake: Duration,
}

impl Checker for Links {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            // A padlink that has no link to this host is trying out a new one.
            TraceEvent::Arrived { from, sent, .. }
                if !view.is_padlink(*from) || view.process(*from).linked.contains(&host) =>
            {
                let route = self.route(host, *from);
                if route.last_arrival < view.now {
                    route.last_arrival = view.now;
                    route.newest_before = route.newest;
                }
                route.newest = route.newest.max(*sent);
            }
            TraceEvent::HandshakeArrived { from } => {
                self.route(host, *from).last_handshake = view.now;
                self.route(*from, host).last_handshake = view.now;
            }
            TraceEvent::Linked(peer) => {
                let route = self.route(host, view.peer(peer));
                route.linked_by = Some(route.newest);
            }
            TraceEvent::Fault(FaultEvent::ClockStep(_)) => {
                self.routes.retain(|&(receiver, _), _| receiver != host)
            }
            TraceEvent::Unlinked(peer, UnlinkReason::Timeout) => {
                let peer = view.peer(peer);
                let route = *self.route(host, peer);
                // After another handshake, a PadForge may be using a key that we never took up.
                let is_readable =
                    view.is_padlink(peer) || route.linked_by >= Some(route.last_handshake);
                // A datagram that arrives in the very instant of the timeout may lose the race.
                let raced = route.last_arrival == view.now;
                let newest = if raced { route.newest_before } else { route.newest };
                if is_readable {
                    view.count(host, Obligation::Timeout);
                }
                let heard = is_readable && !newest.is_zero() && view.now - newest < RECENT;
                require!(host, !heard, "timed {} out while its datagrams arrived", view.name(peer));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Links {
    fn route(&mut self, host: HostId, peer: HostId) -> &mut Arrivals {
        self.routes.entry((host, peer)).or_default()
    }
}
