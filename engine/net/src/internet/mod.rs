//! The ports that a node needs to reach peers across the internet. Creating them opens no socket
//! and resolves no name.

mod dht;
mod extra_socket;
mod local_network;
mod outbox;
mod port_mapping;
mod relay;

use std::error::Error;
use std::io;

use padlink_link::internet::Internet;

pub use relay::{Authorities, RelayNameError, check_relay_name};

use crate::Sockets;

/// The third-party servers that a node may contact. The default is none, and an empty list turns
/// that part off.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Servers {
    /// The hosts and ports of STUN servers.
    pub stun: Vec<(String, u16)>,
    /// Host names, which mean HTTPS, or URLs.
    pub relays: Vec<String>,
    /// The certificate authorities to trust for relays, besides the public ones.
    pub relay_authorities: Authorities,
    /// The hosts and ports of the DHT's bootstrap nodes.
    pub dht_routers: Vec<(String, u16)>,
    /// Whether the router may be asked to forward a port.
    pub port_mapping: bool,
}

impl Sockets {
    /// What a node on these sockets needs to reach `servers`. If the sockets are on loopback,
    /// only servers on loopback are used.
    pub fn internet(&self, servers: Servers) -> Internet {
        let bound = self.address;
        let network = local_network::HostNetwork::new(bound, self.port, servers.port_mapping);
        let relays = relay::IrohRelays::new(bound, servers.relay_authorities);
        let internet = Internet::new(Box::new(network))
            .with_stun(servers.stun)
            .with_relays(Box::new(relays), servers.relays);
        if servers.dht_routers.is_empty() {
            return internet;
        }
        internet.with_dht(Box::new(dht::Mainline::new(bound, servers.dht_routers)))
    }
}

/// The innermost cause, which is the one that a person can act on.
fn root_cause(error: impl Error) -> io::Error {
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    io::Error::other(cause.to_string())
}
