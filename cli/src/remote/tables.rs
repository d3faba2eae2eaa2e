//! Reports as people read them.

use std::time::Duration;

use padlink_link::{Path, Placement};

use crate::control::{DeviceReport, PeerReport, Report};
use crate::present::{describe_path, table, time_left};
use crate::text::printable;

pub(super) fn status(report: &Report) -> String {
    let pairing = if report.pairing_open { "open" } else { "closed" };
    let (name, key, port) = (printable(&report.name), report.fingerprint.short(), report.port);
    let mut parts = vec![format!("{name} ({key}) is on port {port}. Pairing is {pairing}.")];
    if let Some((code, expiry)) = report.code.as_ref().zip(report.code_expiry_unix) {
        parts.push(format!("Its code {}: {code}", time_left(Duration::from_secs(expiry))));
    }

    let links = report.peers.iter().map(|peer| {
        let mut row = vec![peer.name.clone()];
        match &peer.link {
            None => row.push("not linked".into()),
            Some(link) if !link.heard && link.path == Path::Direct => {
                row.push("direct, but no UDP arrives".into())
            }
            Some(link) => row.extend([
                describe_path(link.path).into(),
                format!("{:.1} ms", link.round_trip_ms),
                format!("{:.1} ms", link.jitter_ms),
                format!("{:.1}%", link.loss * 100.0),
            ]),
        }
        row
    });
    parts.push(table(&["PEER", "PATH", "ROUND TRIP", "JITTER", "LOSS"], links, NO_PEERS));
    parts.push(devices(report));

    let claims = report.devices.iter().filter_map(|device| {
        let claim = device.exclusive.as_ref()?;
        let reason = claim.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        Some(vec![device.name.clone(), format!("{}{reason}", claim.hidden)])
    });
    parts.extend(Some(table(&["DEVICE", "EXCLUSIVE"], claims, "")).filter(|it| !it.is_empty()));

    let strangers =
        report.nearby.iter().filter(|it| report.peers.iter().all(|p| p.peer != it.peer));
    let strangers = strangers.map(|it| vec![it.name.clone(), it.address.to_string()]);
    parts.push(table(&["NEARBY, NOT PAIRED", "ADDRESS"], strangers, ""));
    parts.join("\n\n").trim_end().to_owned()
}

pub(super) fn devices(report: &Report) -> String {
    let row = |device: &DeviceReport| {
        let owner = device.peer.map_or("here".into(), |peer| report.name_of(peer));
        let level = device.battery_percent.map(|percent| format!("{percent}%"));
        let battery: Vec<_> =
            level.into_iter().chain(device.charging.then(|| "charging".into())).collect();
        vec![
            device.name.clone(),
            owner,
            player(report, device),
            battery.join(", "),
            device.id.clone(),
        ]
    };
    let header = ["DEVICE", "OWNER", "PLAYER", "BATTERY", "ID"];
    table(&header, report.devices.iter().map(row), "No devices.")
}

pub(super) fn peers(peers: &[PeerReport]) -> String {
    let row = |peer: &PeerReport| {
        let permissions = [
            (!peer.gamepad_only, "keyboard"),
            (peer.allow_assignments, "assignments"),
            (peer.reconnect, "reconnect"),
            (peer.internet, "internet"),
        ];
        let allowed: Vec<_> = permissions.iter().filter_map(|&(on, it)| on.then_some(it)).collect();
        let gets = match &peer.share_only {
            None => "all devices".into(),
            Some(ids) if ids.is_empty() => "no devices".into(),
            Some(ids) => Vec::from_iter(ids.iter().cloned()).join(", "),
        };
        let address = peer.address.map(|it| it.to_string()).unwrap_or_default();
        let linked = if peer.linked { "yes" } else { "no" }.into();
        vec![peer.name.clone(), peer.peer.short(), linked, address, allowed.join(", "), gets]
    };
    let header = ["PEER", "FINGERPRINT", "LINKED", "ADDRESS", "ALLOWED", "GETS"];
    table(&header, peers.iter().map(row), NO_PEERS)
}

const NO_PEERS: &str = "No paired computers.";

fn player(report: &Report, device: &DeviceReport) -> String {
    match device.placement {
        Some(Placement::Seated(player)) => player.number().to_string(),
        Some(Placement::Waiting) => "waiting".into(),
        Some(Placement::Offline) => "offline".into(),
        Some(_) => "none".into(),
        None if device.consumers.is_empty() => "unused".into(),
        None => {
            let at = device.consumers.iter().map(|consumer| {
                let number = consumer.player.map(|it| format!("{it} ")).unwrap_or_default();
                format!("{number}at {}", report.name_of(consumer.peer))
            });
            at.collect::<Vec<_>>().join(", ")
        }
    }
}
