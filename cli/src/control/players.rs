//! Carries out the requests that ask which player a device is, or change that.

use anyhow::{anyhow, bail, ensure};
use padlink_link::ports::Player;
use padlink_link::wire::assignments::Status as ReplyStatus;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Fingerprint, Node, RemoteDevice, RequestError, Status};

use super::lookup::{find_one, label, named_peer};
use super::protocol::SeatedDevice;
use super::{IfTaken, Response};
use crate::output::printable;

/// Reports a device's players, after moving it to `wanted` if that is given. For one of our own
/// devices that means asking its consumer.
pub(super) async fn assign(
    node: &Node,
    who: &str,
    peer: Option<&str>,
    wanted: Option<(&[Player], IfTaken)>,
) -> anyhow::Result<Response> {
    let status = node.status();
    let peer = named_peer(node, peer)?;
    match find_one(&node.pairings(), &status, Some(who), peer)? {
        (Some(owner), device) => assign_here(node, (owner, device), wanted).await,
        (None, device) => {
            let consumer = peer.map_or_else(|| sole_consumer(&status, &device.id), Ok)?;
            assign_there(node, (consumer, device), wanted).await
        }
    }
}

async fn assign_here(
    node: &Node,
    (owner, device): (Fingerprint, &DeviceInfo),
    wanted: Option<(&[Player], IfTaken)>,
) -> anyhow::Result<Response> {
    let is_it = |other: &RemoteDevice| other.peer == owner && other.info.id == device.id;
    let others_on = |players: &[Player]| {
        let feeds_one = |other: &RemoteDevice| other.players.iter().any(|it| players.contains(it));
        seated_where(node, |other| !is_it(other) && feeds_one(other))
    };

    let mut swapped = Vec::new();
    match wanted {
        None => {}
        Some((players, IfTaken::Refuse)) if !others_on(players).is_empty() => {
            return Ok(Response::Taken { by: others_on(players) });
        }
        Some((&[player], IfTaken::Swap)) => {
            swapped = others_on(&[player]);
            node.swap(owner, &device.id, player).await?;
        }
        Some((_, IfTaken::Swap)) => bail!("a swap needs exactly one player"),
        Some((players, _)) => node.assign_players(owner, &device.id, players).await?,
    }

    let now = node.status().remote.into_iter().filter(is_it);
    let players: Vec<_> = now.flat_map(|device| device.players).collect();
    let was_swapped = |other: &RemoteDevice| {
        swapped.iter().any(|it| it.peer == other.peer && it.id == other.info.id)
    };
    Ok(Response::Assignment {
        id: device.id.clone(),
        name: device.name.clone(),
        at: None,
        shared_with: others_on(&players),
        swapped_with: seated_where(node, was_swapped),
        players: players.into_iter().map(Player::number).collect(),
    })
}

async fn assign_there(
    node: &Node,
    (consumer, device): (Fingerprint, &DeviceInfo),
    wanted: Option<(&[Player], IfTaken)>,
) -> anyhow::Result<Response> {
    let at = label(node, consumer);
    ensure!(
        !matches!(wanted, Some((_, IfTaken::Swap))),
        "only the computer with the game can swap two players. Run this on {}",
        printable(&at)
    );
    let table = match wanted {
        Some((players, _)) => node.assign_players_at(consumer, &device.id, players).await,
        None => node.assignments_at(consumer, &device.id).await,
    };
    let slots = table.map_err(|error| explain_refusal(&printable(&at), error))?.slots;
    let assigned = slots.iter().filter(|slot| slot.assigned);
    Ok(Response::Assignment {
        id: device.id.clone(),
        name: device.name.clone(),
        at: Some(at),
        players: assigned.map(|slot| slot.index.saturating_add(1)).collect(),
        shared_with: Vec::new(),
        swapped_with: Vec::new(),
    })
}

fn seated_where(node: &Node, matches: impl Fn(&RemoteDevice) -> bool) -> Vec<SeatedDevice> {
    let seated = |device: RemoteDevice| SeatedDevice {
        peer: device.peer,
        owner: label(node, device.peer),
        id: device.info.id,
        name: device.info.name,
        players: device.players.into_iter().map(Player::number).collect(),
    };
    node.status().remote.into_iter().filter(matches).map(seated).collect()
}

fn sole_consumer(status: &Status, id: &str) -> anyhow::Result<Fingerprint> {
    let shared = status.shared.iter().filter(|device| device.info.id == id);
    match shared.flat_map(|device| &device.consumers).collect::<Vec<_>>()[..] {
        [&(consumer, _)] => Ok(consumer),
        [] => bail!("no linked computer is using that device, so it is no player anywhere"),
        _ => bail!("several computers are using that device. Choose one with --peer"),
    }
}

fn explain_refusal(consumer: &str, error: RequestError) -> anyhow::Error {
    match error {
        RequestError::Refused(ReplyStatus::Denied) => anyhow!(
            "{consumer} does not let this computer assign that device. Allow it there, with \
             `padlink peers allow NAME assignments` or in PadForge's settings for this peer"
        ),
        RequestError::Refused(ReplyStatus::Unavailable) => {
            anyhow!("{consumer} has no such player, or cannot make that device one")
        }
        RequestError::Refused(_) => anyhow!("{consumer} is busy with other changes. Try again"),
        RequestError::NoAnswer => anyhow!(
            "{consumer} did not answer in 5 seconds. It may be a PadForge from before assignments"
        ),
        error => error.into(),
    }
}
