//! Carries out the requests that mute, kick and map what peers bring.

use anyhow::{bail, ensure};
use padlink_link::map::MapChange;
use padlink_link::{Access, Node, Status};

use super::Response;
use super::lookup::{find_peer, find_targets, label};
use super::protocol::{Target, TargetMap};
use crate::output::{class_name, printable};

pub(super) fn mute(
    node: &Node,
    who: &str,
    peer: Option<&str>,
    muted: bool,
) -> anyhow::Result<Response> {
    let targets = find_targets(node, who, peer)?;
    for target in &targets {
        node.set_muted(target.peer, target.id.as_deref(), muted)?;
    }
    Ok(Response::Mute { muted, targets })
}

pub(super) fn kick(node: &Node, peer: &str, kicked: bool) -> anyhow::Result<Response> {
    let peer = find_peer(&node.pairings(), peer)?;
    let name = label(node, peer);
    let status = node.status();
    let entry = status.peers.iter().find(|entry| entry.peer.public_key.fingerprint() == peer);
    ensure!(
        kicked || entry.is_none_or(|entry| entry.access != Access::NotChosen),
        "{} is kept out by --only. To let it play, run `padlink set only false`",
        printable(&name)
    );
    node.set_kicked(peer, kicked)?;
    Ok(Response::Kick { peer, name, kicked })
}

pub(super) async fn map(
    node: &Node,
    who: &str,
    peer: Option<&str>,
    change: &MapChange,
) -> anyhow::Result<Response> {
    let targets = find_targets(node, who, peer)?;
    let status = node.status();
    targets.iter().try_for_each(|target| check_controls(&status, target, change))?;

    let mut maps = Vec::new();
    for target in targets {
        let id = target.id.as_deref();
        let mut map = Default::default();
        node.edit_peer(target.peer, |record| {
            record.maps.change(id, change);
            map = record.maps.get(id).clone();
        })
        .await?;
        maps.push(TargetMap { target, map });
    }
    Ok(Response::Map { maps })
}

/// Fails if the target is a device that cannot have some control, which would be changed in vain.
fn check_controls(status: &Status, target: &Target, change: &MapChange) -> anyhow::Result<()> {
    let mut devices = status.remote.iter().filter(|device| device.peer == target.peer);
    let Some(device) = devices.find(|device| Some(&device.info.id) == target.id.as_ref()) else {
        return Ok(());
    };
    let name = printable(&target.name);
    ensure!(
        matches!(class_name(&device.info), "gamepad" | "controller"),
        "{name} is no game controller, so it has no map"
    );
    let is_gamepad = device.info.has_gamepad_layout();
    match change.controls().find(|control| !control.is_found_on(is_gamepad)) {
        None => Ok(()),
        Some(control) if is_gamepad => {
            bail!(
                "{name} is a gamepad, so it has no {control}. Its controls have names, such as south"
            )
        }
        Some(control) => bail!(
            "{name} is no gamepad, so it has no {control}. Its controls are numbered, such as \
             button_0 and axis_1"
        ),
    }
}
