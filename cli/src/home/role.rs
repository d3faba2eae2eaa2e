//! Whether the node shares devices, uses them, or both.

use std::net::{IpAddr, SocketAddr};

use padlink_link::{DEFAULT_PORT, Destination};
use serde::{Deserialize, Serialize};

use crate::output::printable;

/// Which way devices go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    #[serde(rename = "share")]
    Owner,
    #[serde(rename = "use")]
    Consumer,
    #[serde(rename = "up")]
    Both,
}

impl Role {
    pub(crate) fn shares(self) -> bool {
        self != Self::Consumer
    }

    pub(crate) fn consumes(self) -> bool {
        self != Self::Owner
    }

    /// The role that a command asks for. `up` leaves it to the settings.
    pub(crate) fn or_setting(self, setting: Self) -> Self {
        if self == Self::Both { setting } else { self }
    }

    /// What a node in this role does, to follow its name.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Owner => "shares its pads",
            Self::Consumer => "uses other computers' pads",
            Self::Both => "shares its pads and uses other computers'",
        }
    }

    /// The command that suits the other computer.
    pub(crate) fn counterpart(self) -> &'static str {
        match self {
            Self::Owner => "use",
            Self::Consumer => "share",
            Self::Both => "up",
        }
    }

    /// Tells the user what to run on the other computer to reach this one.
    pub(crate) fn connect_hint(self, name: &str, bind: Option<IpAddr>, port: u16) -> String {
        let address_text = match bind.filter(|address| !address.is_unspecified()) {
            Some(address) => Destination::from(SocketAddr::new(address, port)).to_string(),
            None if port == DEFAULT_PORT => printable(name),
            None => format!("{}:{port}", printable(name)),
        };
        let address_text = shlex::try_quote(&address_text).unwrap_or_default();
        format!("On the other computer, run: padlink {} {address_text}", self.counterpart())
    }
}
