//! Carries out the requests that change a peer, or buzz or switch a device.

use anyhow::{Context, bail, ensure};
use padlink_link::{Node, Recipient};

use super::lookup::{find_one, find_peer, find_shared, label, named_peer};
use super::{PeerChange, Response, SwitchTo};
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

pub(super) async fn identify(
    node: &Node,
    device: Option<&str>,
    peer: Option<&str>,
) -> anyhow::Result<Response> {
    let status = node.status();
    let (owner, device) = find_one(&node.pairings(), &status, device, named_peer(node, peer)?)?;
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

pub(super) fn switch(node: &Node, to: SwitchTo, device: Option<&str>) -> anyhow::Result<Response> {
    let status = node.status();
    let id = device.map(|text| find_shared(&status, text)).transpose()?.map(|it| it.id.as_str());
    ensure!(
        !status.shared.is_empty(),
        "this computer shares no device. Run `padlink switch` on the one that the pad is plugged into"
    );
    let to = match to {
        SwitchTo::Next => None,
        SwitchTo::Peer(text) => Some(Recipient::Peer(find_peer(&node.pairings(), &text)?)),
        SwitchTo::Here => Some(Recipient::Nobody),
        SwitchTo::Everyone => Some(Recipient::Everyone),
    };
    let recipient = node.switch(id, to)?;
    let peer = if let Recipient::Peer(peer) = recipient { Some(peer) } else { None };
    let name = peer.map(|peer| label(node, peer));
    Ok(Response::Switched { peer, name, everyone: recipient == Recipient::Everyone })
}
