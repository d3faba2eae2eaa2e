//! Extra sockets for a punch from behind a router that picks its ports at random.
//!
//! Each one makes the router open another port, so that the peer's guesses are likely to hit one.

use std::net::SocketAddr;

use super::punches::Punches;
use crate::actions::{Actions, TransportHandle, TransportKind, TransportState};
use crate::limits::SPARE_SOCKETS;
use crate::route::{Route, TransportId};
use crate::signalling::Nonce;

#[derive(Default)]
pub(super) struct SpareSockets(Vec<Spare>);

struct Spare {
    id: TransportId,
    socket: TransportHandle,
    nonce: Nonce,
    /// What to ping from it, until that ping has been queued.
    target: Option<SocketAddr>,
}

impl SpareSockets {
    /// Opens as many sockets as are allowed. Each pings `target` once, for the punch with `nonce`.
    pub(super) fn open(&mut self, nonce: Nonce, target: SocketAddr, actions: &mut Actions) {
        while self.0.len() < SPARE_SOCKETS {
            let id = actions.new_transport_id();
            let socket = TransportHandle::open(id, TransportKind::Socket, actions);
            self.0.push(Spare { id, socket, nonce, target: Some(target) });
        }
    }

    /// Queues the ping of each socket that has opened. When a punch ends its sockets are closed,
    /// except one that a link now uses.
    pub(super) fn poll(
        &mut self,
        punches: &mut Punches,
        is_used_by_link: impl Fn(TransportId) -> bool,
    ) {
        self.0.retain(|spare| punches.is_running(spare.nonce) || is_used_by_link(spare.id));
        for spare in &mut self.0 {
            if let Some(target) =
                spare.target.take_if(|_| spare.socket.poll() == TransportState::Open)
            {
                punches.add_guess(spare.nonce, Route::Udp(spare.id, target));
            }
        }
    }
}
