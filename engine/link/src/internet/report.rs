//! The result of [`Node::check_internet`](crate::Node::check_internet).

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use crate::signalling::Nat;

/// How long something took to answer, or why it did not.
pub type Check = io::Result<Duration>;

/// What this computer can reach, and how it can be reached.
#[derive(Debug)]
#[non_exhaustive]
pub struct InternetReport {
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
