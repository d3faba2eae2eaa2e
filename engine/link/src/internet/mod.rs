//! The ports that take a node beyond its own network.
//!
//! A node calls none of them until its user has asked for the internet: by
//! [`Node::allow_internet`](crate::Node::allow_internet), by dialling a code, or by having paired
//! that way.

pub(crate) mod mailbox;
mod ports;
mod report;

pub(crate) use mailbox::Mailbox;
pub use ports::{Dht, DhtAddress, Item, LocalNetwork, PortLease, RelayConnection, Relays};
pub use report::{Check, InternetReport};

pub use crate::signalling::{Code, CodeError, Nat};

/// The earlier name of [`DhtAddress`].
pub use ports::DhtAddress as Slot;
/// The earlier name of [`LocalNetwork`].
pub use ports::LocalNetwork as Surroundings;
/// The earlier name of [`InternetReport`].
pub use report::InternetReport as Reach;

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

/// The DHT bootstrap nodes that PadForge uses.
pub const DEFAULT_DHT_ROUTERS: [&str; 4] = [
    "router.bittorrent.com:6881",
    "dht.transmissionbt.com:6881",
    "router.utorrent.com:6881",
    "dht.libtorrent.org:25401",
];

/// What a node may use to cross the internet. It uses only what it is given.
pub struct Internet {
    pub(crate) local_network: Box<dyn LocalNetwork>,
    pub(crate) stun_servers: Vec<(String, u16)>,
    pub(crate) relays: Option<(Box<dyn Relays>, Vec<String>)>,
    pub(crate) dht: Option<Box<dyn Dht>>,
}

impl Internet {
    /// With no servers, a code reaches only a computer that can be reached directly.
    pub fn new(local_network: Box<dyn LocalNetwork>) -> Self {
        Self { local_network, stun_servers: Vec::new(), relays: None, dht: None }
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

    /// Publishes and looks up addresses in the DHT, for when no relay answers.
    #[must_use]
    pub fn with_dht(self, dht: Box<dyn Dht>) -> Self {
        Self { dht: Some(dht), ..self }
    }

    pub(crate) fn relay_names(&self) -> &[String] {
        self.relays.as_ref().map_or(&[], |(_, names)| names)
    }
}
