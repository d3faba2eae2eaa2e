//! Says what an import did.

use padlink_link::Peer;
use serde_json::{Map, Value, json};

use super::padforge::Skipped;
use crate::home::ImportOutcome;
use crate::output::printable;

pub(super) struct Report {
    pub(super) outcome: ImportOutcome,
    pub(super) skipped: Vec<Skipped>,
    /// PadForge's settings that differ from ours. They are reported, not applied.
    pub(super) settings: Map<String, Value>,
}

impl Report {
    pub(super) fn to_json(&self) -> Value {
        let ImportOutcome { identity, identity_changed, added, already_paired, backup } =
            &self.outcome;
        let named =
            |peer: &Peer| json!({"peer": peer.public_key.fingerprint(), "name": peer.label()});
        let with_rights = |peer: &Peer| {
            let mut value = named(peer);
            value["gamepad_only"] = peer.gamepad_only.into();
            value["allow_assignments"] = peer.allow_assignments.into();
            value
        };
        json!({
            "fingerprint": identity.fingerprint(),
            "protection": identity.protection(),
            "identity_changed": identity_changed,
            "added": Value::from_iter(added.iter().map(with_rights)),
            "already_paired": Value::from_iter(already_paired.iter().map(named)),
            "skipped": self.skipped,
            "backup": backup.as_ref().map(|path| path.to_string_lossy()),
            "settings": self.settings,
        })
    }

    pub(super) fn to_text(&self) -> String {
        let ImportOutcome { identity, identity_changed, added, already_paired, backup } =
            &self.outcome;
        let verb = if *identity_changed { "Took over" } else { "This computer already has" };
        let mut lines = vec![
            format!("{verb} the identity {}.", identity.fingerprint().grouped()),
            format!("Protection: {}.", identity.protection()),
        ];
        lines.extend(backup.iter().map(|path| format!("The old files are in {}.", path.display())));
        lines.extend(
            added.iter().map(|peer| format!("Paired with {}: {}.", peer.label(), rights(peer))),
        );
        lines.extend(
            already_paired.iter().map(|peer| format!("Already paired with {}.", peer.label())),
        );
        for Skipped { entry, name, reason } in &self.skipped {
            lines.push(format!("Skipped peer {entry}, \"{name}\": {reason}."));
        }
        for (key, value) in &self.settings {
            lines.push(format!("To do as PadForge did, put `{key} = {value}` in settings.toml."));
        }
        if *identity_changed {
            lines.push(
                "Peers cannot tell the two apart, so turn off Remote Link in that PadForge.".into(),
            );
        }
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

fn rights(peer: &Peer) -> &'static str {
    match (peer.gamepad_only, peer.allow_assignments) {
        (true, false) => "gamepads only",
        (true, true) => "gamepads only, and may assign players",
        (false, false) => "may use keyboard and mouse here too",
        (false, true) => "may use keyboard and mouse here too, and may assign players",
    }
}
