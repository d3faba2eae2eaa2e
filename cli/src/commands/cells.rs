//! Table cells for the parts of a [`Report`], shared by `status`, `peers` and `watch`. A peer's
//! text is not escaped here.

use padlink_link::{Access, Path, Placement};

use crate::control::{DeviceReport, PeerReport, Report};
use crate::output::{describe_path, explain_several_games};

pub(crate) const NO_PEERS: &str = "No paired computers.";
pub(crate) const NO_DEVICES: &str =
    "No devices yet. Plug a pad into a computer that runs `padlink share`.";

/// Why a peer has no delay or loss to show.
pub(crate) fn link_problem(peer: &PeerReport) -> Option<&'static str> {
    let Some(link) = &peer.link else { return Some("not linked") };
    (!link.heard && link.path == Path::Direct).then_some("direct, but no UDP arrives")
}

pub(crate) fn path(peer: &PeerReport) -> &'static str {
    link_problem(peer)
        .or(peer.link.as_ref().map(|link| describe_path(link.path)))
        .unwrap_or_default()
}

/// Which program a linked peer runs.
pub(crate) fn version(peer: &PeerReport) -> String {
    match peer.link.as_ref().map(|link| (link.padlink, &link.version)) {
        Some(_) if peer.browser => "a browser".into(),
        Some((_, Some(version))) => format!("padlink {version}"),
        Some((true, None)) => "an older padlink".into(),
        Some((false, None)) => "PadForge".into(),
        None => String::new(),
    }
}

/// A warning for the first of our devices that plays in several games at once.
pub(crate) fn several_games(report: &Report) -> Option<String> {
    report.devices.iter().filter(|device| device.class != "other").find_map(|device| {
        let playing = device.consumers.iter().filter(|it| it.access == Access::Allowed);
        let names: Vec<_> = playing.map(|consumer| report.name_of(consumer.peer)).collect();
        (names.len() > 1).then(|| explain_several_games(&device.name, &names))
    })
}

pub(crate) fn owner(report: &Report, device: &DeviceReport) -> String {
    device.peer.map_or("here".into(), |peer| report.name_of(peer))
}

pub(crate) fn battery(device: &DeviceReport) -> String {
    let level = device.battery_percent.map(|percent| format!("{percent}%"));
    Vec::from_iter(level.into_iter().chain(device.charging.then(|| "charging".into()))).join(", ")
}

/// Why a peer's devices are not played with, if they are not.
pub(crate) fn restriction(access: Access) -> Option<&'static str> {
    match access {
        Access::Allowed => None,
        Access::Muted => Some("muted"),
        Access::Kicked => Some("kicked"),
        _ => Some("kept out"),
    }
}

pub(crate) fn player(report: &Report, device: &DeviceReport) -> String {
    with_remark(place(report, device), device.muted.then_some("muted"))
}

pub(crate) fn with_remark(cell: String, remark: Option<&str>) -> String {
    match remark {
        Some(remark) => format!("{cell} ({remark})"),
        None => cell,
    }
}

fn place(report: &Report, device: &DeviceReport) -> String {
    match device.placement {
        Some(Placement::Seated(_)) if device.players.len() > 1 => {
            Vec::from_iter(device.players.iter().map(u8::to_string)).join(", ")
        }
        Some(Placement::Seated(player)) => player.number().to_string(),
        Some(Placement::Waiting) => "waiting".into(),
        Some(Placement::Offline) => "offline".into(),
        Some(Placement::Failed) => "failed".into(),
        Some(_) => "none".into(),
        None if device.taken_back => "taken back".into(),
        None if device.consumers.is_empty() => "unused".into(),
        None => {
            let at = device.consumers.iter().map(|consumer| {
                let number = consumer.player.map(|number| format!("{number} ")).unwrap_or_default();
                let place = format!("{number}at {}", report.name_of(consumer.peer));
                with_remark(place, restriction(consumer.access))
            });
            at.collect::<Vec<_>>().join(", ")
        }
    }
}
