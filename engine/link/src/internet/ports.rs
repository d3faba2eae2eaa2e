//! The traits through which a node reaches its router, relays and the DHT.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::DatagramSocket;

use crate::trust::{Identity, PublicKey};

/// This computer's own interfaces and router.
#[async_trait]
pub trait LocalNetwork: Send + Sync {
    /// Where the node's socket can be reached on this computer, the default route's address first.
    fn addresses(&self) -> Vec<SocketAddr>;

    /// Another socket, on the same address and a port of its own.
    fn open_socket(&self) -> io::Result<Arc<dyn DatagramSocket>>;

    /// Asks the router to forward a port to the node's socket for `lease`, and says which.
    async fn map_port(&self, lease: Duration) -> io::Result<SocketAddr>;

    /// As [`LocalNetwork::map_port`], for a port that knows how long a lease it was granted. This
    /// is the one that the node calls.
    async fn lease_port(&self, lease: Duration) -> io::Result<PortLease> {
        Ok(PortLease::new(self.map_port(lease).await?, lease))
    }

    /// Gives back a forwarded port that would not expire by itself. The node calls it as it exits.
    async fn release_port(&self) {}
}

/// A port that the router forwards to us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PortLease {
    /// Its address on the outside.
    pub address: SocketAddr,
    /// For how long. It may be less than was asked for.
    pub granted: Duration,
}

impl PortLease {
    /// The router forwards `address` for `granted` from now.
    pub fn new(address: SocketAddr, granted: Duration) -> Self {
        Self { address, granted }
    }
}

/// Connects to relays.
#[async_trait]
pub trait Relays: Send + Sync {
    /// Joins the relay called `name`, where `key` is then our address. The caller applies the
    /// time limit.
    async fn join(&self, name: &str, key: &Identity) -> io::Result<Arc<dyn RelayConnection>>;
}

/// One connection to a relay. Dropping it closes it.
#[async_trait]
pub trait RelayConnection: Send + Sync {
    /// Sends soon or not at all. It never waits, and any thread may call it.
    fn send_to(&self, datagram: &[u8], to: PublicKey);

    /// Hands each arriving datagram and its source to `deliver`, until the connection fails or
    /// the relay gives our address to someone else.
    async fn receive_each(
        &self,
        deliver: &mut (dyn for<'a> FnMut(PublicKey, &'a [u8]) + Send),
    ) -> io::Error;

    /// Completes when the relay says that we send more than it allows. It is polled together with
    /// [`RelayConnection::receive_each`].
    async fn until_rate_limited(&self) {
        std::future::pending().await
    }
}

/// A store of BEP 44 mutable items. The caller applies the time limits.
#[async_trait]
pub trait Dht: Send + Sync {
    /// Stores an item, unless its address has a later one.
    async fn put(&self, item: Item) -> io::Result<()>;

    /// The latest item at `address` whose signature is valid.
    async fn get(&self, address: DhtAddress) -> io::Result<Option<Item>>;
}

/// Where a mutable item is kept in the DHT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DhtAddress {
    /// The key that signs its items.
    pub key: PublicKey,
    /// Tells it from that key's other items.
    pub salt: [u8; 20],
}

/// A signed value in the DHT.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Where it is kept.
    pub slot: DhtAddress,
    /// The highest is the latest.
    pub sequence: i64,
    /// The contents.
    pub value: Vec<u8>,
    /// Over the salt, sequence and value, as BEP 44 lays them out.
    pub signature: [u8; 64],
}
