//! `padlink status`: the running node's links and devices, as tables.

use std::process::ExitCode;
use std::time::Duration;

use super::cells::{
    NO_DEVICES, NO_PEERS, battery, link_problem, owner, path, player, restriction, several_games,
    version, with_remark,
};
use crate::control::{Client, DeviceReport, Report};
use crate::home::Home;
use crate::output::{Format, describe_map, printable, printable_lines, table, time_left};

pub(super) async fn run(home: &Home, format: Format) -> anyhow::Result<ExitCode> {
    let report = Client::connect(home).await?.status().await?;
    format.show(&report, &to_text(&report))?;
    Ok(ExitCode::SUCCESS)
}

fn to_text(report: &Report) -> String {
    let name = printable(&report.name);
    let key = report.fingerprint.short();
    let port = report.port;
    let pairing = if report.pairing_open { "open" } else { "closed" };
    let mut heading = format!("{name} ({key}) is on port {port}. Pairing is {pairing}.");
    if let Some((version, role)) = report.version.as_ref().zip(report.role) {
        heading += &format!("\nIt runs padlink {}, and {}.", printable(version), role.describe());
    }
    if let Some(priority) = &report.priority_text {
        heading += &format!("\nInput has {}.", printable(priority));
    }
    if let Some(port) = report.web_port {
        heading += &format!("\nThe pad page is on port {port}. `padlink web` shows its link.");
    }
    let mut sections = vec![heading];
    if let Some((code, expiry)) = report.code.as_ref().zip(report.code_expiry_unix) {
        sections.push(format!("Its code {}: {code}", time_left(Duration::from_secs(expiry))));
    }
    sections.push(link_table(report));
    sections.push(device_table(report));
    sections.push(exclusive_table(report));
    sections.push(map_table(report));
    sections.push(nearby_table(report));
    sections.extend(several_games(report).as_deref().map(printable));
    sections.extend(report.notice.as_deref().map(printable_lines));

    sections.retain(|section| !section.is_empty());
    sections.join("\n\n")
}

fn link_table(report: &Report) -> String {
    let rows = report.peers.iter().map(|peer| {
        let mut row =
            vec![peer.label().into(), with_remark(path(peer).into(), restriction(peer.access))];
        if let Some(link) = &peer.link
            && link_problem(peer).is_none()
        {
            row.extend([
                format!("{:.1} ms", link.round_trip_ms),
                format!("{:.1} ms", link.jitter_ms),
                format!("{:.1}%", link.loss * 100.0),
                version(peer),
            ]);
        }
        row
    });
    table(&["PEER", "PATH", "ROUND TRIP", "JITTER", "LOSS", "RUNS"], rows, NO_PEERS)
}

pub(super) fn device_table(report: &Report) -> String {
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
    let local = report.local.iter().map(|pad| {
        let cells = [&pad.name, "here", &pad.player.to_string(), "", "", "gamepad"];
        cells.map(str::to_owned).into()
    });
    table(&header, local.chain(report.devices.iter().map(row)), NO_DEVICES)
}

fn map_table(report: &Report) -> String {
    let rows = report.devices.iter().filter_map(|device| {
        Some(vec![device.name.clone(), owner(report, device), describe_map(device.map.as_ref()?)])
    });
    table(&["DEVICE", "OWNER", "MAP"], rows, "")
}

fn exclusive_table(report: &Report) -> String {
    let rows = report.devices.iter().filter_map(|device| {
        let exclusive = device.exclusive.as_ref()?;
        let cell = match &exclusive.reason {
            Some(reason) => format!("{}: {reason}", exclusive.hidden),
            None => exclusive.hidden.clone(),
        };
        Some(vec![device.name.clone(), cell])
    });
    table(&["DEVICE", "EXCLUSIVE"], rows, "")
}

fn nearby_table(report: &Report) -> String {
    let is_paired = |fingerprint| report.peers.iter().any(|paired| paired.peer == fingerprint);
    let unpaired = report.nearby.iter().filter(|nearby| !is_paired(nearby.peer));
    let rows = unpaired.map(|nearby| vec![nearby.name.clone(), nearby.address.to_string()]);
    table(&["NEARBY, NOT PAIRED", "ADDRESS"], rows, "")
}
