//! Which of the game's events `watch` shows.

use clap::builder::PossibleValuesParser;
use padlink_drpc::model::StateUpdate;

/// The `type` of each update, as in its JSON.
const UPDATE_TYPES: [&str; 27] = [
    "status",
    "location",
    "effect",
    "object",
    "message",
    "inventory",
    "spellbook",
    "skillbook",
    "movement",
    "ability",
    "action",
    "entity",
    "dialog",
    "group",
    "exchange",
    "legend",
    "lifecycle",
    "audio",
    "command",
    "player",
    "character_profile",
    "planned_route",
    "field_map",
    "message_dialogs",
    "map_download",
    "look",
    "bulletin",
];
/// The events that are no updates, and can be left out too.
const OTHER_EVENTS: [&str; 2] = ["snapshot", "health"];

/// Whatever is said of the connection and of commands is always shown.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct Filter {
    /// Show only these types of event, such as message,movement
    #[arg(long, value_name = "TYPES", value_delimiter = ',', ignore_case = true, value_parser = event_type())]
    only: Vec<String>,
    /// Show all but these types of event
    #[arg(long, value_name = "TYPES", value_delimiter = ',', ignore_case = true, value_parser = event_type())]
    #[arg(conflicts_with = "only", hide_possible_values = true)]
    except: Vec<String>,
}

fn event_type() -> PossibleValuesParser {
    PossibleValuesParser::new(UPDATE_TYPES.into_iter().chain(OTHER_EVENTS))
}

impl Filter {
    pub(super) fn without_updates() -> Self {
        Self { only: OTHER_EVENTS.map(String::from).into(), except: Vec::new() }
    }

    pub(super) fn shows(&self, event_type: &str) -> bool {
        let is_in = |types: &[String]| types.iter().any(|it| it.eq_ignore_ascii_case(event_type));
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.except)
    }

    pub(super) fn shows_update(&self, update: &StateUpdate) -> bool {
        let json = serde_json::json!(update);
        self.shows(json["type"].as_str().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_of_update_can_be_named() {
        let page = include_str!("../../../../docs/drpc-json.md");
        let section = page.split("\n## ").find(|it| it.starts_with("StateUpdate\n")).unwrap();
        let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        let mut documented = Vec::from_iter(rows.skip(1));
        let mut ours = UPDATE_TYPES;
        documented.sort_unstable();
        ours.sort_unstable();
        assert_eq!(documented, ours);
    }
}
