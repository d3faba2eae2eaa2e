//! Finds the peer or the device that a person means.

use anyhow::{Context, bail, ensure};
use padlink_link::ports::Player;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Fingerprint, Node, Pairings, Status};

use super::protocol::Target;
use crate::control::selector;
use crate::output::printable;

pub(crate) fn find_peer(pairings: &Pairings, text: &str) -> anyhow::Result<Fingerprint> {
    match pairings.matching(text.trim())[..] {
        [peer] => Ok(peer),
        [] => bail!("no paired computer is called `{text}`. `padlink peers` lists them"),
        ref several => {
            // Sixteen digits, since a peer can make a key whose first eight match another's.
            let line = |peer: &Fingerprint| {
                printable(&format!(
                    "  {}  ({})",
                    &peer.to_string()[..16],
                    pairings.peers[peer].label()
                ))
            };
            let lines: Vec<_> = several.iter().map(line).collect();
            bail!(
                "`{text}` could be any of several computers. Give a fingerprint:\n{}",
                lines.join("\n")
            )
        }
    }
}

pub(super) fn named_peer(node: &Node, text: Option<&str>) -> anyhow::Result<Option<Fingerprint>> {
    text.map(|text| find_peer(&node.pairings(), text)).transpose()
}

pub(super) fn label(node: &Node, peer: Fingerprint) -> String {
    node.pairings().distinct_labels().remove(&peer).unwrap_or_else(|| peer.short())
}

/// A device, and the peer that owns it unless we do.
pub(super) type OwnedDevice<'a> = (Option<Fingerprint>, &'a DeviceInfo);

/// The one device that `who` means: the one with that whole id, else that of a player, else one that
/// it selects or that of a peer. Those last two must agree, as a peer chooses its devices' names.
/// Without `who` it is the only device. With a `peer`, only devices shared by it or with it count.
pub(super) fn find_one<'a>(
    pairings: &Pairings,
    status: &'a Status,
    who: Option<&str>,
    peer: Option<Fingerprint>,
) -> anyhow::Result<OwnedDevice<'a>> {
    let candidates = devices_with(status, peer);
    let Some(who) = who else { return choose(candidates, None) };
    if candidates.iter().any(|(_, info)| info.id == who) {
        return choose(candidates, Some(who));
    }
    let players_devices = devices_of_player(status, who, peer);
    if !players_devices.is_empty() {
        return choose(players_devices, None);
    }
    let selected = || candidates.iter().filter(|(_, info)| selector::matches(info, who));
    let selects_any = selected().next().is_some();
    let named_peers = if peer.is_none() { pairings.matching(who.trim()) } else { Vec::new() };
    if !selects_any && !named_peers.is_empty() {
        return choose(devices_with(status, Some(find_peer(pairings, who)?)), None);
    }
    let has_devices = |named: &_| status.remote.iter().any(|device| device.peer == *named);
    let is_another_s = |(owner, _): &OwnedDevice| owner.is_none_or(|it| !named_peers.contains(&it));
    ensure!(
        !(named_peers.iter().any(has_devices) && selected().any(is_another_s)),
        "`{who}` is both a computer and part of the name of another's device. Give a player's number"
    );
    if !selects_any && let Some(player) = player_numbered(who) {
        bail!(no_remote_device(status, player));
    }
    choose(candidates, Some(who))
}

/// What `who` means: a player's number, else a peer, else a peer's device. A number comes first, so
/// that no peer can hide behind one by taking it as a name. With `owner`, only its devices count.
pub(super) fn find_targets(
    node: &Node,
    who: &str,
    owner: Option<&str>,
) -> anyhow::Result<Vec<Target>> {
    let owner = named_peer(node, owner)?;
    let pairings = node.pairings();
    let status = node.status();
    let target = |(peer, device): OwnedDevice<'_>| {
        let owner = Some(label(node, peer?));
        Some(Target { peer: peer?, owner, id: Some(device.id.clone()), name: device.name.clone() })
    };

    if let Some(player) = player_numbered(who) {
        let devices = devices_of_player(&status, who, owner);
        let targets: Vec<_> = devices.into_iter().filter_map(target).collect();
        ensure!(!targets.is_empty(), no_remote_device(&status, player));
        return Ok(targets);
    }
    if owner.is_none() && !pairings.matching(who.trim()).is_empty() {
        let peer = find_peer(&pairings, who)?;
        return Ok(vec![Target { peer, owner: None, id: None, name: label(node, peer) }]);
    }
    let mut remote = devices_with(&status, owner);
    remote.retain(|(peer, _)| peer.is_some());
    let device = choose(remote, Some(who))
        .context("give a player's number, a paired computer or one of its devices")?;
    Ok(target(device).into_iter().collect())
}

fn player_numbered(text: &str) -> Option<Player> {
    Player::from_number(text.trim().parse().ok()?)
}

fn no_remote_device(status: &Status, player: Player) -> String {
    if status.local.iter().any(|&(local, _)| local == player) {
        return format!("{player} is a pad that is plugged in here, which padlink leaves alone");
    }
    format!("nobody is {player} here. `padlink devices` lists the players")
}

/// Every device, or only those shared by `peer` or with it.
fn devices_with(status: &Status, peer: Option<Fingerprint>) -> Vec<OwnedDevice<'_>> {
    let is_chosen = |other| peer.is_none_or(|peer| peer == other);
    let remote = status.remote.iter().filter(|device| is_chosen(device.peer));
    let shared = status.shared.iter().filter(|device| {
        peer.is_none() || device.consumers.iter().any(|&(consumer, _)| is_chosen(consumer))
    });
    let remote = remote.map(|device| (Some(device.peer), &device.info));
    remote.chain(shared.map(|device| (None, &device.info))).collect()
}

/// The peers' devices that are the player numbered `text` here, or else ours that are it elsewhere.
fn devices_of_player<'a>(
    status: &'a Status,
    text: &str,
    peer: Option<Fingerprint>,
) -> Vec<OwnedDevice<'a>> {
    let Some(player) = player_numbered(text) else { return Vec::new() };
    let is_chosen = |other| peer.is_none_or(|peer| peer == other);
    // Among one peer's devices, a whole id can mean nothing else.
    let mut with_id = devices_with(status, peer);
    with_id.retain(|(_, info)| peer.is_some() && info.id == text);
    let remote =
        status.remote.iter().filter(|it| is_chosen(it.peer) && it.players.contains(&player));
    let is_it_there = |&(at, number): &_| is_chosen(at) && number == Some(player.number());
    let shared = status.shared.iter().filter(|device| device.consumers.iter().any(is_it_there));
    let in_order = [
        with_id,
        remote.map(|device| (Some(device.peer), &device.info)).collect(),
        shared.map(|device| (None, &device.info)).collect(),
    ];
    in_order.into_iter().find(|devices| !devices.is_empty()).unwrap_or_default()
}

/// The one of our own devices that `text` names.
pub(super) fn find_shared<'a>(status: &'a Status, text: &str) -> anyhow::Result<&'a DeviceInfo> {
    Ok(choose(status.shared.iter().map(|device| (None, &device.info)).collect(), Some(text))?.1)
}

fn choose<'a>(
    mut candidates: Vec<OwnedDevice<'a>>,
    text: Option<&str>,
) -> anyhow::Result<OwnedDevice<'a>> {
    if let Some(text) = text {
        // A whole id wins, since it may also be part of another device's id or name. But a peer
        // chooses its ids, so they win only among its own devices.
        let with_id = candidates.iter().filter(|(_, info)| info.id == text);
        let id_owners: Vec<_> = with_id.map(|&(owner, _)| owner).collect();
        candidates.retain(|(owner, info)| {
            let is_outranked = id_owners.contains(&None) || id_owners.contains(owner);
            info.id == text || (!is_outranked && selector::matches(info, text))
        });
    }
    match (candidates.as_slice(), text) {
        (&[device], _) => Ok(device),
        ([], None) => bail!("there is no device yet"),
        ([], Some(text)) => bail!("no device matches `{text}`. `padlink devices` lists them"),
        (several, _) => {
            let line = |(owner, info): &OwnedDevice| {
                let owner =
                    owner.map(|peer| format!(" --peer {}", peer.short())).unwrap_or_default();
                printable(&format!("  {}{owner}  ({})", info.id, info.name))
            };
            let lines: Vec<_> = several.iter().map(line).collect();
            bail!("that could be any of several devices. Name one by its id:\n{}", lines.join("\n"))
        }
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::{Identity, Secret};

    use super::*;

    #[test]
    fn a_peer_cannot_draw_a_name_to_its_own_device_by_using_it_as_an_id() {
        let peer =
            |byte| Identity::from_seed(&Secret::from_slice(&[byte; 32]).unwrap()).fingerprint();
        let [den, guest] = [1, 2].map(|byte| Some(peer(byte)));
        let [real, bait] = [("74d96d35", "DualSense"), ("dualsense", "Pad")].map(|(id, name)| {
            let mut device = DeviceInfo::default();
            (device.id, device.name) = (id.into(), name.into());
            device
        });
        let chosen = |[real_owner, bait_owner]: [_; 2]| {
            let candidates = vec![(real_owner, &real), (bait_owner, &bait)];
            choose(candidates, Some("dualsense")).ok().map(|(_, device)| device.id.as_str())
        };

        assert_eq!([[den, guest], [None, guest]].map(chosen), [None; 2]);
        assert_eq!([[guest, guest], [guest, None]].map(chosen), [Some("dualsense"); 2]);
    }
}
