//! `padlink assign`: shows or changes which players a gamepad is.

use std::process::ExitCode;
use std::str::FromStr;

use padlink_link::ports::Player;

use crate::control::{Client, Request, Response, unexpected_response};
use crate::home::Home;
use crate::output::{Format, exit_with_usage_error, printable};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Part of the gamepad's name, or its id. One of this computer's own is assigned where it is used
    device: String,
    /// 1 to 16, or `none`. Several gamepads can be one player, and one can be several [default: only show]
    #[arg(value_delimiter = ',')]
    player: Vec<PlayerArg>,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    format: Format,
}

/// A player's number, or `none`.
#[derive(Clone, Copy, Debug)]
struct PlayerArg(Option<Player>);

impl FromStr for PlayerArg {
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

pub(super) async fn run(home: &Home, args: &Args) -> anyhow::Result<ExitCode> {
    let device = args.device.clone();
    let peer = args.peer.clone();
    let also: Vec<_> = args.player.iter().skip(1).filter_map(|PlayerArg(player)| *player).collect();
    let request = match args.player[..] {
        [] => Request::Assignment { device, peer },
        [PlayerArg(player)] => Request::Assign { device, peer, player, also },
        [PlayerArg(player @ Some(_)), ref others @ ..] if others.len() == also.len() => {
            Request::Assign { device, peer, player, also }
        }
        _ => exit_with_usage_error("give either `none` or the numbers of players, not both"),
    };
    let response = Client::connect(home).await?.request(&request).await?;
    let Response::Assignment { name, at, players, .. } = &response else {
        return unexpected_response();
    };
    let players: Vec<_> = players.iter().map(|number| format!("player {number}")).collect();
    let role = if players.is_empty() { "no player".into() } else { players.join(" and ") };
    let at = at.as_ref().map(|consumer| format!(" at {consumer}")).unwrap_or_default();
    args.format.show(&response, &printable(&format!("{name} is {role}{at}.")))?;
    Ok(ExitCode::SUCCESS)
}
