use std::net::{IpAddr, SocketAddr};

use padlink_link::{DEFAULT_PORT, Destination};

use crate::text::printable;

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

    /// What to run there, to reach this one.
    pub(super) fn invitation(self, name: &str, bind: Option<IpAddr>, port: u16) -> String {
        let place = match bind.filter(|address| !address.is_unspecified()) {
            Some(address) => Destination::from(SocketAddr::new(address, port)).to_string(),
            None if port == DEFAULT_PORT => printable(name),
            None => format!("{}:{port}", printable(name)),
        };
        let place = shlex::try_quote(&place).unwrap_or_default();
        format!("On the other computer, run: padlink {} {place}", self.counterpart())
    }
}
