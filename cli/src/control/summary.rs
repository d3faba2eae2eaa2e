//! Each response as a sentence, for the commands, for `watch` and for the node's history.

use std::fmt::Write;

use super::Response;
use super::protocol::SeatedDevice;
use crate::output::{describe_map, printable};

impl Response {
    /// What was done or found, escaped for a terminal. `None` for what takes more than a few lines.
    pub(crate) fn summary(&self) -> Option<String> {
        let sentence = match self {
            Self::Assignment { name, at, players, shared_with, swapped_with, .. } => {
                let at = at.as_ref().map(|consumer| format!(" at {consumer}")).unwrap_or_default();
                let mut text = format!("{name} is {}{at}.", describe_players(players));
                if !shared_with.is_empty() {
                    let others = names(shared_with);
                    _ = write!(text, " It is merged with {others}: the game sees them as one pad.");
                }
                for other in swapped_with {
                    _ = write!(text, " {other} is now {}.", describe_players(&other.players));
                }
                text
            }
            Self::Taken { by } => format!("That player is {}.", names(by)),
            Self::Identified { name, .. } => format!("Buzzed {name}."),
            Self::Mute { muted, targets } => {
                let names = Vec::from_iter(targets.iter().map(|target| target.full_name()));
                format!("{} {}.", if *muted { "Muted" } else { "Unmuted" }, names.join(" and "))
            }
            Self::Kick { peer, name, kicked: true } => {
                format!("Kicked {name}. To let it back, run `padlink unkick {}`.", peer.short())
            }
            Self::Kick { name, .. } => format!("{name} is let back."),
            Self::Map { maps } => {
                let each = maps
                    .iter()
                    .map(|it| format!("{}: {}.", it.target.full_name(), describe_map(&it.map)));
                Vec::from_iter(each).join(" ")
            }
            Self::Switched { name: Some(name), .. } => format!("Switched to {name}."),
            Self::Switched { everyone: true, .. } => "Switched to every linked computer.".into(),
            Self::Switched { .. } => "Taken back. `padlink switch` gives it out again.".into(),
            Self::Settings { settings, changed, awaiting_restart } => {
                let values = changed
                    .iter()
                    .filter_map(|key| Some(format!("{key} = {}", settings.get(key)?)));
                let mut text = match Vec::from_iter(values).join(", ") {
                    none if none.is_empty() => "No setting has changed.".to_owned(),
                    values => format!("Now {values}."),
                };
                if !awaiting_restart.is_empty() {
                    _ = write!(text, " Restart padlink for {}.", awaiting_restart.join(", "));
                }
                text
            }
            Self::PairingOpen { seconds, dialling } => {
                let mut text = format!("Pairing is open for {} minutes.", seconds / 60);
                if let Some(address) = dialling {
                    _ = write!(
                        text,
                        " A paired computer has that name too. Calling the new one, at {address}."
                    );
                }
                text
            }
            Self::PairingClosed => "Pairing is closed.".into(),
            Self::Peer { name, .. } => format!("Updated {name}."),
            _ => return None,
        };
        Some(printable(&sentence))
    }
}

impl std::fmt::Display for SeatedDevice {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}'s {}", self.owner, self.name)
    }
}

fn names(devices: &[SeatedDevice]) -> String {
    Vec::from_iter(devices.iter().map(ToString::to_string)).join(" and ")
}

fn describe_players(numbers: &[u8]) -> String {
    if numbers.is_empty() {
        return "not assigned to a player".into();
    }
    Vec::from_iter(numbers.iter().map(|number| format!("player {number}"))).join(" and ")
}
