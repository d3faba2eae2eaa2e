//! Events as sentences.

use std::collections::{BTreeMap, BTreeSet};

use padlink_link::internet::Nat;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;
use padlink_link::{Event, Fingerprint, Path, Placement, Sas, UnlinkReason};

use super::{json, problems};
use crate::text::printable;

/// Anyone can forge beacons, and a message has room for only a few names.
const MAX_NEARBY: usize = 5;

/// Tells the story of one node. It remembers the peers' names, which most events leave out.
#[derive(Default)]
pub(crate) struct Narrator {
    names: BTreeMap<Fingerprint, String>,
    pub(super) port: u16,
    pub(super) nearby: BTreeSet<String>,
    /// A PEER that the program will give up on if it stays unreachable.
    pub(super) impatient_with: Option<String>,
}

impl Narrator {
    pub(crate) fn new(port: u16, impatient_with: Option<String>) -> Self {
        Self { port, impatient_with, ..Self::default() }
    }

    /// The sentence for an event, if it deserves one, made safe for a terminal.
    pub(crate) fn tell(&mut self, event: Event<'_>) -> Option<String> {
        let sentence = match event {
            Event::Confirm(it) => question(&it.name, &it.sas),
            Event::ConfirmWithdrawn(_) => "(no longer needed)".to_owned(),
            Event::AwaitingApproval(it) => waiting(&it.name, &it.sas),
            Event::Paired { name, .. } => format!("Paired with {name}."),
            Event::Linked { peer, name, path, round_trip } => {
                self.names.insert(peer, name.to_owned());
                format!(
                    "{name}: {}, {:.1} ms.",
                    describe_path(path),
                    round_trip.as_secs_f64() * 1e3
                )
            }
            Event::PathChanged { peer, path, round_trip } => format!(
                "{}: now {}, {:.1} ms.",
                self.name(peer),
                describe_path(path),
                round_trip.as_secs_f64() * 1e3
            ),
            Event::Unlinked { peer, reason } => format!("{}: {}", self.name(peer), ending(reason)?),
            Event::Placed { peer, device, placement } => {
                format!("{}: {} {}.", self.name(peer), device.name, place(placement))
            }
            Event::KeptOut { peer, device } => format!(
                "{}: {} can type or point, so it is kept out. To let it in, run `padlink peers \
                 allow {} keyboard`.",
                self.name(peer),
                device.name,
                peer.short()
            ),
            Event::DeviceRemoved { peer, device } => {
                format!("{}: {} is gone.", self.name(peer), device.name)
            }
            Event::Input { peer, device, input } => {
                format!("{}: {} {}", self.name(peer), device.name, json::text(input))
            }
            Event::Effect { peer, device, effect: Effect::PlayerIndex(number @ 1..) } => {
                format!("{}: {} is player {number}.", self.name(peer), device.name)
            }
            Event::Nearby(nearby) if self.nearby.len() < MAX_NEARBY => {
                self.nearby.insert(nearby.name.clone());
                return None;
            }
            Event::Problem(problem) => {
                return problems::explain(self, problem);
            }
            _ => return None,
        };
        Some(printable(&sentence))
    }

    pub(super) fn name(&self, peer: Fingerprint) -> String {
        self.names.get(&peer).cloned().unwrap_or_else(|| peer.short())
    }
}

pub(crate) fn question(name: &str, sas: &Sas) -> String {
    format!("Does {name} show {sas:#}? [y/N] ")
}

pub(crate) fn waiting(name: &str, sas: &Sas) -> String {
    format!("Waiting for {name} to confirm {sas:#}.")
}

/// A device's name and features, such as "DualSense (gyro, touchpad, rumble)".
pub(crate) fn describe_device(device: &DeviceInfo) -> String {
    let features = [
        (device.gyro, "gyro"),
        (device.touchpad, "touchpad"),
        (device.rumble, "rumble"),
        (device.trigger_rumble, "trigger rumble"),
        (device.haptic, "force feedback"),
    ];
    let features: Vec<_> = features.into_iter().filter_map(|(has, it)| has.then_some(it)).collect();
    match features.join(", ").as_str() {
        "" => printable(&device.name),
        features => format!("{} ({features})", printable(&device.name)),
    }
}

pub(crate) fn describe_path(path: Path) -> &'static str {
    if path == Path::Relay { "by relay" } else { "direct" }
}

pub(crate) fn describe_nat(nat: Nat) -> String {
    match nat {
        Nat::Cone => "cone NAT: it keeps one port for every destination".into(),
        Nat::Sequential { step } => {
            format!("symmetric NAT: each destination gets a new port, {step} after the last")
        }
        Nat::Random => "symmetric NAT: each destination gets a new port, at random".into(),
        _ => "unknown: telling takes answers from two STUN servers".into(),
    }
}

fn place(placement: Placement) -> String {
    match placement {
        Placement::Seated(player) => format!("is {player}"),
        Placement::Waiting => "is waiting, as all 16 players are taken".to_owned(),
        Placement::Unassigned => "is no player".to_owned(),
        Placement::Desktop => "controls this desktop".to_owned(),
        Placement::Unsupported => "has no driver here, so only --print shows it".to_owned(),
        _ => "is offline".to_owned(),
    }
}

fn ending(reason: UnlinkReason) -> Option<&'static str> {
    Some(match reason {
        UnlinkReason::Goodbye => "stopped.",
        UnlinkReason::Closed => "the connection closed. Waiting for it to return.",
        UnlinkReason::Timeout => "nothing heard for 15 seconds. Waiting for it to return.",
        UnlinkReason::Revoked => "no longer paired.",
        UnlinkReason::Unpaired => {
            "it has unpaired this computer. To pair again, run `padlink pair` there."
        }
        _ => return None,
    })
}
