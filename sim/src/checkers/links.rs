//! A link does not time out while the peer's genuine datagrams arrive, whatever else does.

use std::collections::BTreeMap;
use std::time::Duration;

use padlink_link::UnlinkReason;

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::time::seconds;
use crate::trace::{Fault, Happening};

/// Well inside a link's timeout of 15 seconds, on any clock.
const RECENT: Duration = seconds(10);

#[derive(Default)]
pub(super) struct Links {
    routes: BTreeMap<(HostId, HostId), Route>,
}

#[derive(Clone, Copy, Default)]
struct Route {
    /// When the newest datagram to arrive was sent.
    newest: Duration,
    /// When a datagram last arrived, and what `newest` was before that instant.
    arrival: (Duration, Duration),
    /// When the datagram that brought the link up was sent.
    proven: Option<Duration>,
    last_handshake: Duration,
}

impl Checker for Links {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Arrived { from, sent, .. } => {
                let route = self.route(host, *from);
                if route.arrival.0 < scene.now {
                    route.arrival = (scene.now, route.newest);
                }
                route.newest = route.newest.max(*sent);
            }
            Happening::Streamed { from } => {
                self.route(host, *from).last_handshake = scene.now;
                self.route(*from, host).last_handshake = scene.now;
            }
            Happening::Linked(peer) => {
                let route = self.route(host, scene.peer(peer));
                route.proven = Some(route.newest);
            }
            Happening::Fault(Fault::ClockStep(_)) => self.routes.retain(|&(it, _), _| it != host),
            Happening::Unlinked(peer, UnlinkReason::Timeout) => {
                let peer = scene.peer(peer);
                let route = *self.route(host, peer);
                // After another handshake, the peer may be using a key that we never took up.
                let same_key = route.proven >= Some(route.last_handshake);
                // A datagram that arrives in the very instant of the timeout may lose the race.
                let (arrived, before) = route.arrival;
                let newest = if arrived == scene.now { before } else { route.newest };
                let heard = same_key && scene.now - newest < RECENT;
                require!(
                    host,
                    !heard,
                    "timed {} out while its datagrams arrived",
                    scene.name(peer)
                );
            }
            _ => {}
        }
        Ok(())
    }
}

impl Links {
    fn route(&mut self, host: HostId, peer: HostId) -> &mut Route {
        self.routes.entry((host, peer)).or_default()
    }
}
