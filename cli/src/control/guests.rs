//! Carries out the requests that mute and kick.

use anyhow::{Context, ensure};
use padlink_link::ports::Player;
use padlink_link::{Access, Fingerprint, Node};

use super::Response;
use super::lookup::{find_peer, find_remote};
use super::protocol::MuteTarget;
use crate::output::printable;

pub(super) fn mute(
    node: &Node,
    who: &str,
    peer: Option<&str>,
    muted: bool,
) -> anyhow::Result<Response> {
    let peer = peer.map(|text| find_peer(&node.pairings(), text)).transpose()?;
    let targets = find_targets(node, who.trim(), peer)?;
    for target in &targets {
        node.set_muted(target.peer, target.id.as_deref(), muted)?;
    }
    Ok(Response::Mute { muted, targets })
}

pub(super) fn kick(node: &Node, peer: &str, kicked: bool) -> anyhow::Result<Response> {
    let pairings = node.pairings();
    let peer = find_peer(&pairings, peer)?;
    let name = pairings.peers[&peer].label();
    let status = node.status();
    let entry = status.peers.iter().find(|entry| entry.peer.public_key.fingerprint() == peer);
    ensure!(
        kicked || entry.is_none_or(|entry| entry.access != Access::NotChosen),
        "{} is kept out by --only. To let it play, start padlink again without that",
        printable(&name)
    );
    node.set_kicked(peer, kicked)?;
    Ok(Response::Kick { peer, name, kicked })
}

/// What `who` means: a player's number, else a peer, else a device. A number comes first, so that no
/// peer can hide behind one by taking it as a name. With `owner`, only that peer's devices count.
fn find_targets(
    node: &Node,
    who: &str,
    owner: Option<Fingerprint>,
) -> anyhow::Result<Vec<MuteTarget>> {
    let pairings = node.pairings();
    let status = node.status();
    let device_target = |peer, id: &str, name: &str| MuteTarget {
        peer,
        id: Some(id.to_owned()),
        name: name.to_owned(),
    };

    if let Some(player) = who.parse().ok().and_then(Player::from_number) {
        let sources = status.remote.iter().filter(|device| {
            device.players.contains(&player) && owner.is_none_or(|owner| owner == device.peer)
        });
        let targets: Vec<_> =
            sources.map(|it| device_target(it.peer, &it.info.id, &it.info.name)).collect();
        ensure!(
            !targets.is_empty(),
            "nobody is {player} here. `padlink devices` lists the players"
        );
        return Ok(targets);
    }

    if owner.is_none() && !pairings.matching(who).is_empty() {
        let peer = find_peer(&pairings, who)?;
        return Ok(vec![MuteTarget { peer, id: None, name: pairings.peers[&peer].label() }]);
    }

    let (peer, device) = find_remote(&status, who, owner)
        .context("give a player's number, a paired computer or one of its devices")?;
    Ok(vec![device_target(peer, &device.id, &device.name)])
}
