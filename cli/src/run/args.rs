use std::net::IpAddr;

/// The flags of `share`, `use` and `up`.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The other computer: a name, host[:port] or its code. Either side may name the other
    pub(super) peer: Vec<String>,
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
    pub(super) password: crate::identity::PasswordSource,
    /// Run as a service does: never open pairing unasked, and never give up on PEER
    #[arg(long)]
    pub(super) service: bool,
    #[command(flatten)]
    pub(super) sources: super::sources::Args,
    #[command(flatten)]
    pub(super) sinks: super::sinks::Args,
    /// Serve players 1 to 4 to emulators by DSU (cemuhook), on this port of 127.0.0.1
    #[arg(long, help_heading = "Using", value_name = "PORT", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "26760")]
    pub(super) dsu: Option<u16>,
    #[command(flatten)]
    pub(super) sound: super::sound::Args,
}

impl Args {
    /// Fails for flags that would be wrong at every later start.
    pub(crate) fn check_for_service(&self) -> anyhow::Result<()> {
        let has_code =
            crate::peer_words::destination(&self.peer).is_some_and(|it| it.code().is_some());
        anyhow::ensure!(
            !(self.pair || has_code),
            "a service takes neither --pair nor a code. Leave that out, and once it runs, use `padlink pair`"
        );
        Ok(())
    }
}
