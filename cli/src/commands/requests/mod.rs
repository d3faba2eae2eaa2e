//! The commands that make one request of the running node, and report its answer. `watch` takes the
//! same words.

mod assign;
mod map;
mod set;

use std::process::ExitCode;

use crate::control::{Client, Request, Response, SwitchTo, unexpected_response};
use crate::home::Home;
use crate::output::{Format, exit_with_usage_error};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Show or change which player a gamepad is
    Assign(assign::Args),
    /// Buzz a gamepad, to tell which one it is
    Identify(Identify),
    /// Ignore a player, a computer or a device. The game sees a pad that nobody touches
    Mute(Who),
    /// Undo `mute`
    Unmute(Who),
    /// Take a computer's pads out of the game until `unkick` or a restart. It stays paired
    Kick(Kick),
    /// Let a kicked computer's pads back in
    Unkick(Kick),
    /// Change what the game sees of a pad: dead zones, buttons, rumble. It is remembered
    Map(map::Args),
    /// Give this computer's pads to one other computer at a time
    Switch(Switch),
    /// Show the running padlink's settings, or change one until it stops
    Set(set::Args),
    /// Have the running padlink take up changes to settings.toml
    Reload(Format),
}

#[derive(Debug, clap::Args)]
pub(super) struct Identify {
    /// A player's number, part of a gamepad's name, or the computer that has it [default: the only one]
    #[arg(value_name = "WHO")]
    device: Option<String>,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Args)]
pub(super) struct Who {
    /// A player's number, a paired computer, or part of a device's name
    who: String,
    /// The computer that the device is plugged into, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Args)]
pub(super) struct Kick {
    /// A paired computer, by its name or the start of its fingerprint
    peer: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Args)]
pub(super) struct Switch {
    /// The computer that gets them [default: the next one that is linked]
    #[arg(group = "to")]
    peer: Option<String>,
    /// Take them back, so that no other computer gets them
    #[arg(long, group = "to")]
    back: bool,
    /// Give them to every linked computer, as at the start
    #[arg(long, group = "to")]
    all: bool,
    /// Move only this device: part of its name, or its id
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Command {
    /// Fails with the mistake, if its words contradict each other.
    pub(super) fn request(&self) -> Result<Request, &'static str> {
        let mute = |Who { who, peer, .. }: &Who, muted| Request::Mute {
            who: who.clone(),
            peer: peer.clone(),
            muted,
        };
        Ok(match self {
            Self::Assign(args) => args.request()?,
            Self::Identify(args) => {
                Request::Identify { device: args.device.clone(), peer: args.peer.clone() }
            }
            Self::Mute(who) => mute(who, true),
            Self::Unmute(who) => mute(who, false),
            Self::Kick(args) => Request::Kick { peer: args.peer.clone(), kicked: true },
            Self::Unkick(args) => Request::Kick { peer: args.peer.clone(), kicked: false },
            Self::Map(args) => args.request(),
            Self::Switch(args) => Request::Switch { to: args.to(), device: args.device.clone() },
            Self::Set(args) => args.request()?,
            Self::Reload(_) => Request::Reload,
        })
    }

    fn format(&self) -> Format {
        match self {
            Self::Assign(args) => args.format,
            Self::Identify(args) => args.format,
            Self::Mute(who) | Self::Unmute(who) => who.format,
            Self::Kick(args) | Self::Unkick(args) => args.format,
            Self::Map(args) => args.who.format,
            Self::Switch(args) => args.format,
            Self::Set(args) => args.format,
            Self::Reload(format) => *format,
        }
    }
}

impl Switch {
    fn to(&self) -> SwitchTo {
        match &self.peer {
            Some(peer) => SwitchTo::Peer(peer.clone()),
            None if self.back => SwitchTo::Here,
            None if self.all => SwitchTo::Everyone,
            None => SwitchTo::Next,
        }
    }
}

pub(super) async fn run(home: &Home, command: &Command) -> anyhow::Result<ExitCode> {
    let request = command.request().unwrap_or_else(|mistake| exit_with_usage_error(mistake));
    let mut client = Client::connect(home).await?;
    let response = match command {
        Command::Assign(args) => assign::ask_if_taken(&mut client, args, request).await?,
        _ => client.request(&request).await?,
    };
    let text = match (command, &response) {
        (Command::Set(args), Response::Settings { settings, .. }) => args.listing(settings)?,
        _ => None,
    };
    let Some(text) = text.or_else(|| response.summary()) else { return unexpected_response() };
    command.format().show(&response, &text)?;
    Ok(ExitCode::SUCCESS)
}
