//! Trying each part of the internet lane once, for a person to read about.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all, join4};

use super::survey::class_of;
use crate::internet::Slot;
use crate::limits::{CHECK_LEASE, DHT_TIMEOUT, MAPPING_TIMEOUT, RELAY_TIMEOUT};
use crate::node::Node;
use crate::traversal::Nat;
use crate::trust::Identity;

/// How long something took to answer, or why it did not.
pub type Check = io::Result<Duration>;

/// What this computer can reach, and how it can be reached.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reach {
    /// The node's own addresses.
    pub local: Vec<SocketAddr>,
    /// Each STUN server, and the address that it saw if it answered.
    pub stun: Vec<(String, Option<SocketAddr>)>,
    /// The router's class.
    pub nat: Nat,
    /// What the router forwards when asked.
    pub mapped: io::Result<SocketAddr>,
    /// Joining each relay.
    pub relays: Vec<(String, Check)>,
    /// A lookup in the DHT, if there is one.
    pub dht: Option<Check>,
}

impl Node {
    /// Contacts every configured server. The node must be running. `None` if it has no
    /// [`Internet`](crate::internet::Internet).
    pub async fn check_internet(&self) -> Option<Reach> {
        let internet = self.0.internet.as_ref()?;
        let key = Identity::generate(&*self.0.entropy);
        let joins = internet.relays.iter().flat_map(|(relays, names)| {
            names.iter().map(|name| async {
                (name.clone(), self.time(RELAY_TIMEOUT, relays.join(name, &key)).await)
            })
        });
        let joins = join_all(joins);
        let slot = Slot { key: key.public_key(), salt: [0; 20] };
        let lookup = internet.dht.as_ref().map(|dht| self.time(DHT_TIMEOUT, dht.get(slot)));
        let mapping = self.within(MAPPING_TIMEOUT, internet.surroundings.map_port(CHECK_LEASE));
        let (answers, relays, dht, mapped) =
            join4(self.ask_named(internet), joins, OptionFuture::from(lookup), mapping).await;

        let nat = class_of(&answers.iter().copied().flatten().collect::<Vec<_>>());
        let names = internet.stun_servers.iter().map(|(host, port)| format!("{host}:{port}"));
        let stun =
            names.zip(answers.into_iter().map(|it| it.map(|(_, seen_as)| seen_as))).collect();
        Some(Reach { local: internet.surroundings.addresses(), stun, nat, mapped, relays, dht })
    }

    async fn time<T>(&self, limit: Duration, work: impl Future<Output = io::Result<T>>) -> Check {
        let started = self.0.clock.now();
        self.within(limit, work).await.map(|_| self.0.clock.now() - started)
    }
}
