use padlink_link::Event;

use super::{Console, Narrator, json};
use crate::outlet::Worth;

/// Prints a running node's events.
pub(crate) struct Presenter {
    console: Console,
    narrator: Narrator,
    print_input: bool,
    /// Reused for every JSON line.
    line: Vec<u8>,
}

impl Presenter {
    pub(crate) fn new(console: Console, narrator: Narrator, print_input: bool) -> Self {
        Self { console, narrator, print_input, line: Vec::new() }
    }

    pub(crate) fn sentence(&mut self, event: Event<'_>) -> Option<String> {
        self.narrator.tell(event)
    }

    pub(crate) fn show(&mut self, event: Event<'_>) {
        let passing = matches!(
            event,
            Event::Input { .. } | Event::Effect { .. } | Event::Audio { .. } | Event::Nearby(_)
        );
        let worth = if passing { Worth::Passing } else { Worth::Lasting };
        if matches!(event, Event::Input { .. }) && !self.print_input {
            return;
        }
        if self.console.is_json() && json::write(event, &mut self.line) {
            self.console.out.send(&self.line, worth);
            // A script needs no commentary, but the narrator learns peers' names from these.
            if !matches!(event, Event::Linked { .. } | Event::Nearby(_)) {
                return;
            }
        }
        let Some(mut sentence) = self.narrator.tell(event) else { return };
        // The answer to a question is typed on the same line.
        if !matches!(event, Event::Confirm(_)) {
            sentence.push('\n');
        }
        let trouble = matches!(event, Event::Problem(_));
        let outlet = if trouble { &self.console.err } else { self.console.for_people() };
        outlet.send(sentence.as_bytes(), worth);
    }
}
