//! Finds the peer or the device that a person means.

use anyhow::bail;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::{Fingerprint, Pairings, Status};

use crate::selector::is_named;
use crate::text::printable;

pub(crate) fn find_peer(pairings: &Pairings, text: &str) -> anyhow::Result<Fingerprint> {
    match pairings.matching(text.trim())[..] {
        [peer] => Ok(peer),
        [] => bail!("no paired computer is called `{text}`. `padlink peers` lists them"),
        ref several => {
            let keys: Vec<_> = several.iter().map(Fingerprint::short).collect();
            bail!("several computers are called `{text}`. Give a fingerprint: {}", keys.join(", "))
        }
    }
}

/// A device, and the peer that owns it unless we do.
pub(super) type Found<'a> = (Option<Fingerprint>, &'a DeviceInfo);

/// The one device that `text` names, or without `text` the only one there is. With a `peer`, only
/// devices that pass between it and us count.
pub(super) fn find_device<'a>(
    status: &'a Status,
    text: Option<&str>,
    peer: Option<Fingerprint>,
) -> anyhow::Result<Found<'a>> {
    let concerns = |other| peer.is_none_or(|peer| peer == other);
    let remote =
        status.remote.iter().filter(|it| concerns(it.peer)).map(|it| (Some(it.peer), &it.info));
    let shared = status.shared.iter();
    let shared = shared.filter(|it| peer.is_none() || it.consumers.iter().any(|it| concerns(it.0)));
    choose(remote.chain(shared.map(|it| (None, &it.info))).collect(), text)
}

/// The one of our own devices that `text` names.
pub(super) fn find_shared<'a>(status: &'a Status, text: &str) -> anyhow::Result<&'a DeviceInfo> {
    Ok(choose(status.shared.iter().map(|it| (None, &it.info)).collect(), Some(text))?.1)
}

fn choose<'a>(mut found: Vec<Found<'a>>, text: Option<&str>) -> anyhow::Result<Found<'a>> {
    if let Some(text) = text {
        // A whole id wins, since it may also be part of another device's id or name.
        let exact = found.iter().any(|(_, info)| info.id == text);
        found.retain(|(_, info)| if exact { info.id == text } else { is_named(info, text) });
    }
    match (found.as_slice(), text) {
        (&[device], _) => Ok(device),
        ([], None) => bail!("there is no device yet"),
        ([], Some(text)) => bail!("no device matches `{text}`. `padlink devices` lists them"),
        (several, _) => {
            let line = |(owner, info): &Found| {
                let owner = owner.map(|it| format!(" --peer {}", it.short())).unwrap_or_default();
                printable(&format!("  {}{owner}  ({})", info.id, info.name))
            };
            let lines: Vec<_> = several.iter().map(line).collect();
            bail!("that could be any of several devices. Name one by its id:\n{}", lines.join("\n"))
        }
    }
}
