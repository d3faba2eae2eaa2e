//! The flags of `share`, `use` and `up`.

use std::net::IpAddr;

use super::{Role, parse_peer};
use crate::home::identity::PasswordSource;
use crate::output::exit_with_usage_error;

/// The flags of `share`, `use` and `up`.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The other computer: a name, host[:port] or its code. Either side may name the other
    pub(super) peer: Vec<String>,
    /// Play with PEER's pads alone. Without this, every paired computer that is sharing joins in
    #[arg(long, requires = "peer", help_heading = "Using")]
    pub(super) only: bool,
    /// Show a code that works from anywhere. This contacts STUN servers, relays and the DHT
    #[arg(long)]
    pub(super) internet: bool,
    /// Keep every socket on this address [default: all addresses]
    #[arg(long, value_name = "ADDR")]
    pub(super) bind: Option<IpAddr>,
    /// The TCP and UDP port; 0 picks a free one [default: 27500]
    #[arg(long, value_name = "N")]
    pub(super) port: Option<u16>,
    /// What other computers call this one [default: its host name]
    #[arg(long)]
    pub(super) name: Option<String>,
    /// Let a new computer ask to pair during the next ten minutes
    #[arg(long)]
    pub(super) pair: bool,
    /// Write one JSON event a line, and read answers from standard input
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(crate) password: PasswordSource,
    /// Run as a service does: never open pairing unasked, and never exit over PEER
    #[arg(long)]
    pub(super) service: bool,
    #[command(flatten)]
    pub(super) sources: super::sources::Args,
    #[command(flatten)]
    pub(super) sinks: super::sinks::Args,
    #[command(flatten)]
    pub(super) sound: super::sound::Args,
}

impl Args {
    /// Exits with a usage error if a flag would do nothing in this role.
    pub(crate) fn check_role(&self, role: Role) {
        match role {
            Role::Consumer if self.sources.any_given() || self.sound.speaker.is_some() => {
                exit_with_usage_error(
                    "`padlink use` shares nothing. For --feed, --device, --class, --exclusive or \
                 --speaker, run `padlink up`",
                )
            }
            Role::Owner if self.sinks.any_given() || self.sound.sends() => exit_with_usage_error(
                "`padlink share` uses no pads. Give --as, --dsu, --sound-file or --sound-from to \
                 `padlink use` on the other computer, or run `padlink up`",
            ),
            Role::Owner if self.only => exit_with_usage_error(
                "--only is for the computer with the game. To choose who gets this one's pads, run \
                 `padlink peers share`",
            ),
            _ => {}
        }
    }

    /// Fails for flags that make sense only once. A service would repeat them at every start.
    pub(crate) fn check_for_service(&self) -> anyhow::Result<()> {
        let has_code = parse_peer(&self.peer).is_some_and(|peer| peer.code().is_some());
        anyhow::ensure!(
            !(self.pair || has_code),
            "a service takes neither --pair nor a code. Leave that out, and once it runs, use `padlink pair`"
        );
        Ok(())
    }
}
