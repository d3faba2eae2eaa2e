//! Whether the node shares devices, uses them, or both.

use std::net::{IpAddr, SocketAddr};

use padlink_link::{DEFAULT_PORT, Destination};

use crate::output::printable;

/// Which way devices go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Owner,
    Consumer,
    Both,
}

impl Role {
    /// The command that suits the other computer.
    pub(super) fn counterpart(self) -> &'static str {
        match self {
            Self::Owner => "use",
            Self::Consumer => "share",
            Self::Both => "up",
        }
    }

    /// Tells the user what to run on the other computer to reach this one.
    pub(super) fn connect_hint(self, name: &str, bind: Option<IpAddr>, port: u16) -> String {
        let address_text = match bind.filter(|address| !address.is_unspecified()) {
            Some(address) => Destination::from(SocketAddr::new(address, port)).to_string(),
            None if port == DEFAULT_PORT => printable(name),
            None => format!("{}:{port}", printable(name)),
        };
        let address_text = shlex::try_quote(&address_text).unwrap_or_default();
        format!("On the other computer, run: padlink {} {address_text}", self.counterpart())
    }
}
