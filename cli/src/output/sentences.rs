//! Turns the node's events into sentences.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::wire::device_list::device_type::MIDI;
use padlink_link::wire::output::Effect;
use padlink_link::{
    Access, Event, Fingerprint, Path, Placement, Recipient, Sas, UnlinkReason, fold_name,
};

use super::{class_name, describe_path, json, printable, problems};

/// Anyone can forge beacons, and a message has room for only a few names.
const MAX_NEARBY: usize = 5;

/// Printed after a pairing question that can no longer be answered.
pub(crate) const PROMPT_WITHDRAWN: &str = "(no longer needed)";

/// Formats one node's events. It remembers the peers' names, which most events leave out.
#[derive(Default)]
pub(crate) struct EventFormatter {
    peer_names: BTreeMap<Fingerprint, String>,
    pub(super) port: u16,
    pub(super) nearby_names: BTreeSet<String>,
    /// The PEER that the program gives up on after [`problems::SCRIPT_DIAL_TIMEOUT`], if any.
    pub(super) peer_with_timeout: Option<String>,
    /// Nobody can answer a question here, as under a service manager.
    pub(super) is_unattended: bool,
}

impl EventFormatter {
    pub(crate) fn new(port: u16, peer_with_timeout: Option<String>, is_unattended: bool) -> Self {
        Self { port, peer_with_timeout, is_unattended, ..Self::default() }
    }

    /// The sentence for an event, escaped for a terminal. Many events have none.
    pub(super) fn sentence(&mut self, event: Event<'_>) -> Option<String> {
        let sentence = match event {
            Event::Confirm(prompt) if self.is_unattended => {
                format!("{} asks to pair. To answer, run `padlink pair`.", prompt.name)
            }
            Event::ConfirmWithdrawn(_) if self.is_unattended => return None,
            Event::Confirm(prompt) => {
                pairing_question(&prompt.name, &prompt.sas, prompt.is_browser)
            }
            Event::ConfirmWithdrawn(_) => PROMPT_WITHDRAWN.to_owned(),
            Event::AwaitingApproval(prompt) => awaiting_approval(&prompt.name, &prompt.sas),
            Event::Paired { peer, name, .. } => {
                self.peer_names.insert(peer, name.to_owned());
                format!("Paired with {}.", self.name(peer))
            }
            Event::Linked { peer, name, path, round_trip } => {
                self.peer_names.insert(peer, name.to_owned());
                format!("{}: {}.", self.name(peer), describe_link(path, round_trip))
            }
            Event::PathChanged { peer, path, round_trip } => {
                format!("{}: now {}.", self.name(peer), describe_link(path, round_trip))
            }
            Event::Unlinked { peer, reason: UnlinkReason::Unpaired } => format!(
                "{}: it has unpaired this computer. To pair again, run `padlink pair` there, and \
                 then `padlink pair {}` here.",
                self.name(peer),
                peer.short()
            ),
            Event::GuestExpired { name, .. } => format!("{name} was a guest, and its time is up."),
            Event::AccessChanged { peer, device, access } => {
                format!("{}: {} {}.", self.name(peer), device.name, describe_access(access))
            }
            Event::Unlinked { peer, reason } => {
                format!("{}: {}", self.name(peer), describe_unlink(reason)?)
            }
            Event::Placed { peer, device, placement: Placement::Desktop }
                if device.device_type == MIDI =>
            {
                format!(
                    "{}: {} is a MIDI port here, under \"padlink MIDI\".",
                    self.name(peer),
                    device.name
                )
            }
            Event::Placed { peer, device, placement } => {
                format!("{}: {} {}.", self.name(peer), device.name, describe_placement(placement))
            }
            Event::KeptOut { peer, device } => format!(
                "{}: {} {}, so it is kept out. To let it in, run `padlink peers allow {} keyboard`.",
                self.name(peer),
                device.name,
                if device.device_type == MIDI {
                    "can control programs by MIDI"
                } else {
                    "can type or point"
                },
                peer.short()
            ),
            Event::DeviceRemoved { peer, device } => {
                format!("{}: {} is gone.", self.name(peer), device.name)
            }
            Event::BrowserPadShared { device, .. } => format!("Sharing {}.", device.name),
            Event::Input { peer, device, input } => {
                format!("{}: {} {}", self.name(peer), device.name, json::to_string(input))
            }
            Event::Effect { peer, device, effect: Effect::PlayerIndex(number @ 1..) } => {
                format!("{}: {} is player {number}.", self.name(peer), device.name)
            }
            Event::Effect { peer, device, effect: Effect::PlayerIndex(0) } => {
                format!("{}: {} is no longer a player there.", self.name(peer), device.name)
            }
            Event::StandIn(player) => format!(
                "Nobody is {player}, so an idle pad holds that place for a minute. To fill it, run \
                 `padlink assign WHO {}`.",
                player.number()
            ),
            Event::Switched { device, to } => match to {
                Recipient::Peer(peer) => {
                    format!("{} now goes to {}.", device.name, self.name(peer))
                }
                Recipient::Nobody => format!("{} is back with this computer.", device.name),
                _ => format!("{} now goes to every linked computer.", device.name),
            },
            Event::ConsumersChanged { device, consumers: consumers @ [_, _, ..] }
                if class_name(device) != "other" =>
            {
                let names: Vec<_> = consumers.iter().map(|&peer| self.name(peer)).collect();
                problems::explain_several_games(&device.name, &names)
            }
            Event::Nearby(nearby) if self.nearby_names.len() < MAX_NEARBY => {
                self.nearby_names.insert(nearby.name.clone());
                return None;
            }
            Event::Problem(problem) => return problems::explain(self, problem),
            _ => return None,
        };
        Some(printable(&sentence))
    }

    /// The peer's name, with its short fingerprint if another has that name too. One that has not
    /// linked yet has only the fingerprint.
    pub(super) fn name(&self, peer: Fingerprint) -> String {
        let Some(name) = self.peer_names.get(&peer) else { return peer.short() };
        let mut others = self.peer_names.iter().filter(|&(&other, _)| other != peer);
        if others.any(|(_, other)| fold_name(other) == fold_name(name)) {
            return format!("{name} ({})", peer.short());
        }
        name.clone()
    }
}

pub(crate) fn pairing_question(name: &str, sas: &Sas, is_browser: bool) -> String {
    let start = if is_browser { "A browser asks to play. " } else { "" };
    format!("{start}Does {name} show {sas:#}? [y/N] ")
}

pub(crate) fn awaiting_approval(name: &str, sas: &Sas) -> String {
    format!("Waiting for {name} to confirm {sas:#}.")
}

fn describe_link(path: Path, round_trip: Duration) -> String {
    // A browser is let in before its delay has been measured.
    if round_trip.is_zero() {
        return describe_path(path).to_owned();
    }
    format!("{}, {:.1} ms", describe_path(path), round_trip.as_secs_f64() * 1e3)
}

fn describe_placement(placement: Placement) -> String {
    match placement {
        Placement::Seated(player) => format!("is {player}"),
        Placement::Waiting => "is waiting, as all 16 players are taken".to_owned(),
        Placement::Unassigned => {
            "is out of the game until `padlink assign` gives it a player".to_owned()
        }
        Placement::Desktop => "controls this desktop".to_owned(),
        Placement::Unsupported => "has no driver here, so only --print shows it".to_owned(),
        Placement::Failed => "has no virtual device yet. Still trying".to_owned(),
        _ => "is offline".to_owned(),
    }
}

/// For a device's owner, about the computer with the game.
fn describe_access(access: Access) -> &'static str {
    match access {
        Access::Allowed => "can play again",
        Access::Muted => "is muted there, so the game ignores it",
        Access::Kicked => "is out of the game, as this computer was kicked",
        Access::NeedsPermission => {
            "is not allowed there, so it stays here. `padlink peers allow NAME keyboard` there lets it in"
        }
        _ => "is not used there, as it is playing with another computer alone",
    }
}

/// `None` for a reason that the user need not hear of, such as this node stopping.
fn describe_unlink(reason: UnlinkReason) -> Option<&'static str> {
    Some(match reason {
        UnlinkReason::Goodbye => "stopped.",
        UnlinkReason::Closed => "the connection closed. Waiting for it to return.",
        UnlinkReason::Timeout => "nothing heard for 15 seconds. Waiting for it to return.",
        UnlinkReason::Revoked => "no longer paired.",
        _ => return None,
    })
}
