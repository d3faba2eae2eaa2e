//! The ports that take a node across the internet. Making them opens and resolves nothing.

mod dht;
mod outbox;
mod relay;
mod router;
mod spare;
mod surroundings;

use std::error::Error;
use std::io;

use padlink_link::internet::Internet;

pub use relay::{Authorities, RelayNameError, check_relay_name};

use crate::Sockets;

/// Whom a node may turn to. The default is nobody, and an empty list turns that part off.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Servers {
    /// The hosts and ports of STUN servers.
    pub stun: Vec<(String, u16)>,
    /// Host names, which mean HTTPS, or URLs.
    pub relays: Vec<String>,
    /// Who may vouch for a relay, besides the public authorities.
    pub relay_authorities: Authorities,
    /// The hosts and ports of ways into the DHT.
    pub dht_routers: Vec<(String, u16)>,
    /// Whether the router may be asked to forward a port.
    pub port_mapping: bool,
}

impl Sockets {
    /// What a node on these sockets needs to reach `servers`. If the sockets are on loopback,
    /// only servers on loopback are used.
    pub fn internet(&self, servers: Servers) -> Internet {
        let bound = self.address;
        let surroundings = surroundings::Machine::new(bound, self.port, servers.port_mapping);
        let relays = relay::IrohRelays::new(bound, servers.relay_authorities);
        let internet = Internet::new(Box::new(surroundings))
            .with_stun(servers.stun)
            .with_relays(Box::new(relays), servers.relays);
        match servers.dht_routers {
            routers if routers.is_empty() => internet,
            routers => internet.with_dht(Box::new(dht::Mainline::new(bound, routers))),
        }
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
