//! Prints what `watch` and `play` learn of the game.

use padlink_drpc::model::{ClientSnapshot, Hello, SnapshotUnavailableReason, StateEvent};
use padlink_drpc::{Health, Update, Version};
use serde::Serialize;

use super::filter::Filter;
use crate::output::{Console, outline, printable};

/// Fields may be added here, and never renamed.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Connected { version: Version, hello: &'a Hello },
    Snapshot { snapshot: &'a ClientSnapshot },
    Update(&'a StateEvent),
    Resyncing { reason: String },
    Unavailable { reason: SnapshotUnavailableReason },
    Health(&'a Health),
    Disconnected { reason: String },
}

pub(super) struct Reporter<'a> {
    console: &'a Console,
    filter: Filter,
    degraded: bool,
    overflows: u64,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(console: &'a Console, filter: Filter) -> Self {
        Self { console, filter, degraded: false, overflows: 0 }
    }

    /// `state` is the controller's, after `update`.
    pub(super) fn report(&mut self, update: &Update, state: Option<&ClientSnapshot>) {
        self.print(update, state);
        // Updates are changes to a snapshot, so a reader that has lost some needs a new one.
        if self.console.overflows() != self.overflows {
            self.overflows = self.console.overflows();
            self.print(&Update::Synchronized, state);
        }
    }

    fn print(&mut self, update: &Update, state: Option<&ClientSnapshot>) {
        let (line, text) = match (update, state) {
            (Update::Connected(hello, version), _) => (
                Line::Connected { version: *version, hello },
                format!("Connected to process {}, speaking daRPC {version}.", hello.process_id),
            ),
            (Update::Synchronized, Some(snapshot)) if self.filter.shows("snapshot") => {
                (Line::Snapshot { snapshot }, summary(snapshot))
            }
            (Update::Events(events), _) => {
                for event in events.iter().filter(|event| self.filter.shows_update(&event.update)) {
                    let text = format!("{:>6}  {}", event.sequence, outline::line(&event.update));
                    self.console.print_event(&Line::Update(event), &text);
                }
                return;
            }
            (Update::Resyncing(cause), _) => (
                Line::Resyncing { reason: cause.to_string() },
                format!("Starting afresh, as {cause}."),
            ),
            (Update::Unavailable(reason), _) => (
                Line::Unavailable { reason: *reason },
                format!(
                    "The game has no snapshot to give ({}). Still trying.",
                    outline::line(reason)
                ),
            ),
            (Update::Health(health), _) if self.filter.shows("health") => {
                let rate = health.ticks_per_second;
                let was_degraded = std::mem::replace(&mut self.degraded, health.degraded);
                let text = match (was_degraded, health.degraded) {
                    (false, true) => format!("The game is slow: {rate:.0} ticks a second."),
                    (true, false) => "The game is up to speed again.".into(),
                    _ => String::new(),
                };
                (Line::Health(health), text)
            }
            (Update::Disconnected(error), _) => (
                Line::Disconnected { reason: error.to_string() },
                format!("Lost the game: {error}. Waiting for it to return."),
            ),
            _ => return,
        };
        self.console.print_event(&line, &printable(&text));
    }
}

fn summary(snapshot: &ClientSnapshot) -> String {
    let Some(character) = &snapshot.character else {
        return format!("No character is playing ({}).", outline::line(&snapshot.lifecycle));
    };
    let name = character.name.as_deref().unwrap_or("The character");
    let at =
        snapshot.position().map(|tile| format!(" at {} {}", tile.x, tile.y)).unwrap_or_default();
    let vitals = &character.vitals;
    format!(
        "{name} is{at} with {}/{} health and {}/{} mana.",
        vitals.health, vitals.max_health, vitals.mana, vitals.max_mana
    )
}
