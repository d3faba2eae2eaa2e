//! `padlink assign`: shows or changes which players a gamepad is.

use std::io::{self, IsTerminal};
use std::str::FromStr;

use padlink_link::ports::Player;

use crate::control::{Client, IfTaken, Request, Response};
use crate::output::{Format, print};
use crate::stdin::read_lines;

#[derive(Debug, clap::Args)]
pub(in crate::commands) struct Args {
    /// A player's number, part of a gamepad's name, or the computer that has it. For a pad of this computer's, the one with the game is asked
    #[arg(value_name = "WHO")]
    device: String,
    /// 1 to 16, or `none` to unplug it from the game. One gamepad can be several players [default: only show]
    #[arg(value_delimiter = ',')]
    player: Vec<PlayerArg>,
    /// If another pad is that player, the two change places
    #[arg(long, requires = "player")]
    swap: bool,
    /// If another pad is that player, the game sees the two as one [default in a script]
    #[arg(long, requires = "player", conflicts_with = "swap")]
    merge: bool,
    /// The other computer, if there are several
    #[arg(long)]
    peer: Option<String>,
    #[command(flatten)]
    pub(super) format: Format,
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

impl Args {
    pub(super) fn request(&self) -> Result<Request, &'static str> {
        let device = self.device.clone();
        let peer = self.peer.clone();
        let Some((&PlayerArg(player), others)) = self.player.split_first() else {
            return Ok(Request::Assignment { device, peer });
        };
        let also: Vec<_> = others.iter().filter_map(|&PlayerArg(player)| player).collect();
        if also.len() < others.len() || (player.is_none() && !also.is_empty()) {
            return Err("give either `none` or the numbers of players, not both");
        }
        let if_taken = if self.swap { IfTaken::Swap } else { IfTaken::Merge };
        Ok(Request::Assign { device, peer, player, also, if_taken })
    }
}

/// Makes the request. A person who has not said what to do about a taken player is asked.
pub(super) async fn ask_if_taken(
    client: &mut Client,
    args: &Args,
    mut request: Request,
) -> anyhow::Result<Response> {
    let has_chosen = args.swap || args.merge || args.player.len() != 1;
    let is_person = io::stdin().is_terminal() && io::stdout().is_terminal() && !args.format.json;
    if has_chosen || !is_person {
        return client.request(&request).await;
    }
    set_if_taken(&mut request, IfTaken::Refuse);
    let response = client.request(&request).await?;
    let (Response::Taken { .. }, Some(taken)) = (&response, response.summary()) else {
        return Ok(response);
    };

    print(
        format!("{taken}\nSwap the two, or merge them into one player? [S/m/cancel] ").as_bytes(),
    )?;
    let answer = read_lines().recv().await.map(|line| line.to_lowercase());
    match answer.as_deref() {
        Some("" | "s" | "swap" | "y" | "yes") => set_if_taken(&mut request, IfTaken::Swap),
        Some("m" | "merge") => set_if_taken(&mut request, IfTaken::Merge),
        _ => anyhow::bail!("nothing was changed"),
    }
    client.request(&request).await
}

fn set_if_taken(request: &mut Request, choice: IfTaken) {
    if let Request::Assign { if_taken, .. } = request {
        *if_taken = choice;
    }
}
