//! `padlink assign` and `padlink identify`.

use std::str::FromStr;

use padlink_link::ports::Player;

use super::{Format, out_of_step};
use crate::control::{Client, Request, Response};
use crate::home::Home;
use crate::text::printable;

#[derive(Debug, clap::Args)]
pub(crate) struct AssignArgs {
    /// Part of the gamepad's name, or its id. One of this computer's own is assigned where it is used
    device: String,
    /// 1 to 16, or `none`. Several gamepads can be one player [default: only show]
    player: Option<Wanted>,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Args)]
pub(crate) struct IdentifyArgs {
    /// Part of the gamepad's name, or its id [default: the only one]
    device: Option<String>,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, Debug)]
struct Wanted(Option<Player>);

impl FromStr for Wanted {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse().ok().and_then(Player::from_number) {
            None if !text.eq_ignore_ascii_case("none") => {
                Err("give a number from 1 to 16, or `none`")
            }
            player => Ok(Self(player)),
        }
    }
}

pub(super) async fn assign(home: &Home, args: &AssignArgs) -> anyhow::Result<()> {
    let (device, peer) = (args.device.clone(), args.peer.clone());
    let request = match args.player {
        Some(Wanted(player)) => Request::Assign { device, peer, player },
        None => Request::Assignment { device, peer },
    };
    let response = Client::connect(home).await?.ask(&request).await?;
    let Response::Assignment { name, at, players, .. } = &response else { return out_of_step() };
    let players: Vec<_> = players.iter().map(|number| format!("player {number}")).collect();
    let role = if players.is_empty() { "no player".into() } else { players.join(" and ") };
    let at = at.as_ref().map(|consumer| format!(" at {consumer}")).unwrap_or_default();
    args.format.show(&response, &printable(&format!("{name} is {role}{at}.")))
}

pub(super) async fn identify(home: &Home, args: &IdentifyArgs) -> anyhow::Result<()> {
    let request = Request::Identify { device: args.device.clone(), peer: args.peer.clone() };
    let response = Client::connect(home).await?.ask(&request).await?;
    let Response::Identified { name, .. } = &response else { return out_of_step() };
    args.format.show(&response, &format!("Buzzed {}.", printable(name)))
}
