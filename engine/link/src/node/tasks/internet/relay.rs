//! Staying connected to relays, and calling through them.

use super::DatagramChannel;
use crate::handshake::Role;
use crate::internet::Internet;
use crate::limits::{HELLO_FIRST, HELLO_SLOW, REJOIN_FIRST, REJOIN_SLOW, RELAY_TIMEOUT};
use crate::node::waiting::beside;
use crate::node::{Cleanup, Node};
use crate::session::{CarrierId, Route};
use crate::traversal::Frame;
use crate::trust::{Identity, PublicKey};

/// A channel to someone at a relay who has not answered yet. It keeps its line open.
pub(super) struct Ring {
    pub(super) channel: DatagramChannel,
    pub(super) route: Route,
    pub(super) role: Role,
}

impl Node {
    /// Joins a line's relay, and again whenever the connection ends.
    pub(super) async fn keep_line(&self, internet: &Internet, id: CarrierId) {
        let line = self
            .with(|core| core.outreach.lines.get(id).map(|it| (it.relay.clone(), it.key.clone())));
        let (Some((relays, _)), Some((relay, key))) = (&internet.relays, line) else { return };
        let mut wait = REJOIN_FIRST;
        loop {
            let joined = self.within(RELAY_TIMEOUT, relays.join(&relay, &key)).await;
            self.update(|core| core.outreach.lines.get(id).map(|it| it.failing = joined.is_err()));
            let since = self.0.clock.now();
            let error = match joined {
                Ok(connection) => {
                    self.update(|core| {
                        core.context.links.carriers.relays.insert(id, connection.clone())
                    });
                    let _lost =
                        Cleanup(self, |core| drop(core.context.links.carriers.relays.remove(&id)));
                    let mut deliver =
                        |from, datagram: &[u8]| self.deliver(Route::Relay(id, from), datagram);
                    connection.receive_each(&mut deliver).await
                }
                Err(error) => error,
            };
            tracing::debug!(relay, %error, "a relay connection ended");
            if self.0.clock.now() - since >= REJOIN_SLOW {
                wait = REJOIN_FIRST;
            }
            self.sleep(wait).await;
            wait = (wait * 2).min(REJOIN_SLOW);
        }
    }

    /// Opens a line and a channel to `key`, if `relay` is one of ours. Each call has its own
    /// address, since PadForge ignores one that has called lately.
    pub(super) fn ring(&self, relay: &str, key: PublicKey, number: u32) -> Option<Ring> {
        let ours = Identity::generate(&*self.0.entropy);
        let role = Role::by_rank(ours.public_key(), key);
        let (id, route) = self.update(|core| {
            let line = core.outreach.lines.open(&mut core.context.links.carriers, relay, ours)?;
            let route = Route::Relay(line, key);
            Some((core.outreach.open_channel(route, number)?, route))
        })?;
        Some(Ring { channel: DatagramChannel::new(self, id), route, role })
    }

    /// Calls a listener until it answers.
    pub(super) async fn say_hello(&self, ring: Ring, number: u32) -> Ring {
        let hellos = async {
            let mut gap = HELLO_FIRST;
            loop {
                self.send_when_joined(ring.route, &Frame::Hello(number).encode()).await;
                self.sleep(gap).await;
                gap = (gap * 2).min(HELLO_SLOW);
            }
        };
        beside(hellos, ring.channel.answered()).await;
        ring
    }

    pub(super) async fn send_when_joined(&self, route: Route, datagram: &[u8]) {
        self.when(|core| {
            let carriers = &core.context.links.carriers;
            carriers.relays.contains_key(&route.carrier()).then(|| carriers.send(route, datagram))
        })
        .await;
    }
}
