//! Carries out the requests that change something.

use anyhow::{Context, anyhow, bail};
use padlink_link::ports::Player;
use padlink_link::wire::assignments::Status as ReplyStatus;
use padlink_link::{Fingerprint, Node, RequestError, Status};

use super::lookup::{find_device, find_peer, find_shared};
use super::{PeerChange, Response};
use crate::output::printable;

pub(super) async fn revoke(node: &Node, peer: &str) -> anyhow::Result<Response> {
    let pairings = node.pairings();
    let peer = find_peer(&pairings, peer)?;
    node.revoke(peer).await?;
    Ok(Response::Peer { peer, name: pairings.peers[&peer].label() })
}

pub(super) async fn change_peer(
    node: &Node,
    peer: &str,
    mut change: PeerChange,
) -> anyhow::Result<Response> {
    let peer = find_peer(&node.pairings(), peer)?;
    if let PeerChange::ShareOnly(devices) = &mut change {
        let status = node.status();
        for device in devices {
            *device = find_shared(&status, device)?.id.clone();
        }
    }
    node.edit_peer(peer, |record| change.apply(record)).await?;
    Ok(Response::Peer { peer, name: label(node, peer) })
}

/// Reports a device's players, after moving it to `wanted` if that is given. For one of our own
/// devices that means asking its consumer.
pub(super) async fn assign(
    node: &Node,
    device: &str,
    peer: Option<&str>,
    wanted: Option<&[Player]>,
) -> anyhow::Result<Response> {
    let status = node.status();
    let peer = named_peer(node, peer)?;
    let (owner, device) = find_device(&status, Some(device), peer)?;
    let id = device.id.clone();
    let name = device.name.clone();
    if let Some(owner) = owner {
        if let Some(players) = wanted {
            node.assign_players(owner, &id, players).await?;
        }
        let players = players_of(node, owner, &id);
        return Ok(Response::Assignment { id, name, at: None, players });
    }

    let consumer = match peer {
        Some(peer) => peer,
        None => sole_consumer(&status, &id)?,
    };
    let at = label(node, consumer);
    let table = match wanted {
        Some(players) => node.assign_players_at(consumer, &id, players).await,
        None => node.assignments_at(consumer, &id).await,
    };
    let slots = table.map_err(|error| explain_refusal(&printable(&at), error))?.slots;
    let players = slots
        .iter()
        .filter(|slot| slot.assigned)
        .map(|slot| slot.index.saturating_add(1))
        .collect();
    Ok(Response::Assignment { id, name, at: Some(at), players })
}

pub(super) async fn identify(
    node: &Node,
    device: Option<&str>,
    peer: Option<&str>,
) -> anyhow::Result<Response> {
    let status = node.status();
    let (owner, device) = find_device(&status, device, named_peer(node, peer)?)?;
    let name = printable(&device.name);
    if !(device.rumble || device.haptic) {
        bail!(
            "{name} has no motors to buzz. To find it, press a button under `padlink use --print`"
        );
    }
    let buzzed = node.identify(owner.unwrap_or(node.fingerprint()), &device.id).await;
    buzzed.with_context(|| format!("cannot buzz {name}"))?;
    Ok(Response::Identified { id: device.id.clone(), name: device.name.clone() })
}

fn named_peer(node: &Node, text: Option<&str>) -> anyhow::Result<Option<Fingerprint>> {
    text.map(|text| find_peer(&node.pairings(), text)).transpose()
}

fn label(node: &Node, peer: Fingerprint) -> String {
    node.pairings().peers.get(&peer).map_or_else(|| peer.short(), |record| record.label())
}

/// The numbers of the players that a peer's device is here, or will be once its pads can be made.
fn players_of(node: &Node, owner: Fingerprint, id: &str) -> Vec<u8> {
    let device = node.status().remote.into_iter().filter(|it| it.peer == owner && it.info.id == id);
    device.flat_map(|device| device.players).map(Player::number).collect()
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
