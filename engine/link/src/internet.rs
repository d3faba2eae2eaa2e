//! The ports that take a node beyond its own network.
//!
//! A node calls none of them until its user has asked for the internet: by
//! [`Node::allow_internet`](crate::Node::allow_internet), by dialling a code, or by having paired
//! that way.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::DatagramSocket;

pub use crate::node::{Check, Reach};
pub use crate::traversal::{Code, CodeError, Nat};
use crate::trust::{Identity, PublicKey};

/// The STUN servers that PadForge uses.
pub const DEFAULT_STUN_SERVERS: [&str; 3] =
    ["stun.l.google.com:19302", "stun.cloudflare.com:3478", "stun.nextcloud.com:3478"];

/// The relays that PadForge uses, in its order.
pub const DEFAULT_RELAYS: [&str; 4] = [
    "use1-1.relay.n0.iroh.link",
    "usw1-1.relay.n0.iroh.link",
    "euc1-1.relay.n0.iroh.link",
    "aps1-1.relay.n0.iroh.link",
];

/// The ways into the DHT that PadForge uses.
pub const DEFAULT_DHT_ROUTERS: [&str; 4] = [
    "router.bittorrent.com:6881",
    "dht.transmissionbt.com:6881",
    "router.utorrent.com:6881",
    "dht.libtorrent.org:25401",
];

/// What a node may use to cross the internet. It uses only what it is given.
pub struct Internet {
    pub(crate) surroundings: Box<dyn Surroundings>,
    pub(crate) stun_servers: Vec<(String, u16)>,
    pub(crate) relays: Option<(Box<dyn Relays>, Vec<String>)>,
    pub(crate) dht: Option<Box<dyn Dht>>,
}

impl Internet {
    /// With no servers, a code reaches only a computer that can be reached directly.
    pub fn new(surroundings: Box<dyn Surroundings>) -> Self {
        Self { surroundings, stun_servers: Vec::new(), relays: None, dht: None }
    }

    /// Learns the public address from these hosts and ports. Two or more also give the NAT class.
    #[must_use]
    pub fn with_stun(self, stun_servers: Vec<(String, u16)>) -> Self {
        Self { stun_servers, ..self }
    }

    /// Meets peers at the relays with these `names`, which must be the same list at both ends.
    #[must_use]
    pub fn with_relays(self, relays: Box<dyn Relays>, names: Vec<String>) -> Self {
        Self { relays: (!names.is_empty()).then_some((relays, names)), ..self }
    }

    /// Leaves and finds addresses in the DHT, for when no relay answers.
    #[must_use]
    pub fn with_dht(self, dht: Box<dyn Dht>) -> Self {
        Self { dht: Some(dht), ..self }
    }

    pub(crate) fn relay_names(&self) -> &[String] {
        self.relays.as_ref().map_or(&[], |(_, names)| names)
    }
}

/// This computer's own interfaces and router.
#[async_trait]
pub trait Surroundings: Send + Sync {
    /// Where the node's socket can be reached on this computer, the default route's address first.
    fn addresses(&self) -> Vec<SocketAddr>;

    /// Another socket, on the same address and a port of its own.
    fn open_socket(&self) -> io::Result<Arc<dyn DatagramSocket>>;

    /// Asks the router to forward a port to the node's socket for `lease`, and says which.
    async fn map_port(&self, lease: Duration) -> io::Result<SocketAddr>;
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
}

/// A store of BEP 44 mutable items. The caller applies the time limits.
#[async_trait]
pub trait Dht: Send + Sync {
    /// Stores an item, unless its slot has a later one.
    async fn put(&self, item: Item) -> io::Result<()>;

    /// The latest item in `slot` whose signature is sound.
    async fn get(&self, slot: Slot) -> io::Result<Option<Item>>;
}

/// A place in the DHT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// The key that signs its items.
    pub key: PublicKey,
    /// Tells it from that key's other slots.
    pub salt: [u8; 20],
}

/// A signed value in the DHT.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Where it is kept.
    pub slot: Slot,
    /// The highest is the latest.
    pub sequence: i64,
    /// The contents.
    pub value: Vec<u8>,
    /// Over the salt, sequence and value, as BEP 44 lays them out.
    pub signature: [u8; 64],
}
