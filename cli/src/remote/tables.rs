//! Reports as people read them.

use std::time::Duration;

use crate::control::{DeviceReport, PeerReport, Report};
use crate::present::cells::{NO_DEVICES, NO_PEERS, battery, owner, path, player, trouble};
use crate::present::{table, time_left};
use crate::text::{printable, printable_lines};

pub(super) fn status(report: &Report) -> String {
    let pairing = if report.pairing_open { "open" } else { "closed" };
    let (name, key, port) = (printable(&report.name), report.fingerprint.short(), report.port);
    let mut parts = vec![format!("{name} ({key}) is on port {port}. Pairing is {pairing}.")];
    if let Some((code, expiry)) = report.code.as_ref().zip(report.code_expiry_unix) {
        parts.push(format!("Its code {}: {code}", time_left(Duration::from_secs(expiry))));
    }

    let links = report.peers.iter().map(|peer| {
        let mut row = vec![peer.name.clone(), path(peer).into()];
        if let Some(link) = peer.link.as_ref().filter(|_| trouble(peer).is_none()) {
            row.extend([
                format!("{:.1} ms", link.round_trip_ms),
                format!("{:.1} ms", link.jitter_ms),
                format!("{:.1}%", link.loss * 100.0),
            ]);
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
    parts.push(table(&["DEVICE", "EXCLUSIVE"], claims, ""));

    let strangers =
        report.nearby.iter().filter(|it| report.peers.iter().all(|p| p.peer != it.peer));
    let strangers = strangers.map(|it| vec![it.name.clone(), it.address.to_string()]);
    parts.push(table(&["NEARBY, NOT PAIRED", "ADDRESS"], strangers, ""));
    parts.extend(report.notice.as_deref().map(printable_lines));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

pub(super) fn devices(report: &Report) -> String {
    let row = |device: &DeviceReport| {
        vec![
            device.name.clone(),
            owner(report, device),
            player(report, device),
            battery(device),
            device.id.clone(),
            device.class.clone(),
        ]
    };
    let header = ["DEVICE", "OWNER", "PLAYER", "BATTERY", "ID", "CLASS"];
    table(&header, report.devices.iter().map(row), NO_DEVICES)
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
