//! Finds the peer or the device that a person means.

use anyhow::bail;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Fingerprint, Pairings, Status};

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

/// A device, and the peer that owns it unless we do.
pub(super) type OwnedDevice<'a> = (Option<Fingerprint>, &'a DeviceInfo);

/// The one device that `text` selects, or without `text` the only device. With a `peer`, only
/// devices shared by it or with it count.
pub(super) fn find_device<'a>(
    status: &'a Status,
    text: Option<&str>,
    peer: Option<Fingerprint>,
) -> anyhow::Result<OwnedDevice<'a>> {
    let is_chosen_peer = |other| peer.is_none_or(|peer| peer == other);
    let remote = status
        .remote
        .iter()
        .filter(|device| is_chosen_peer(device.peer))
        .map(|device| (Some(device.peer), &device.info));
    let shared = status.shared.iter().filter(|device| {
        peer.is_none() || device.consumers.iter().any(|&(consumer, _)| is_chosen_peer(consumer))
    });
    choose(remote.chain(shared.map(|device| (None, &device.info))).collect(), text)
}

/// The one device of a peer's that `text` names. With a `peer`, only its devices count.
pub(super) fn find_remote<'a>(
    status: &'a Status,
    text: &str,
    peer: Option<Fingerprint>,
) -> anyhow::Result<(Fingerprint, &'a DeviceInfo)> {
    let remote = status.remote.iter().filter(|device| peer.is_none_or(|peer| peer == device.peer));
    let candidates = remote.map(|device| (Some(device.peer), &device.info)).collect();
    let (owner, device) = choose(candidates, Some(text))?;
    Ok((owner.expect("every candidate has an owner"), device))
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
