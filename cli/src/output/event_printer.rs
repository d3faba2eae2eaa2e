//! Prints a running node's events, as JSON or as sentences.

use padlink_link::Event;

use super::writer::Priority;
use super::{Console, EventFormatter, json};

pub(crate) struct EventPrinter {
    console: Console,
    formatter: EventFormatter,
    /// Whether `--print` was given.
    print_input: bool,
    /// Reused for every JSON line, so that printing input does not allocate.
    json_line: Vec<u8>,
}

impl EventPrinter {
    pub(crate) fn new(console: Console, formatter: EventFormatter, print_input: bool) -> Self {
        Self { console, formatter, print_input, json_line: Vec::new() }
    }

    /// The sentence for an event, without printing it.
    pub(crate) fn sentence(&mut self, event: Event<'_>) -> Option<String> {
        self.formatter.sentence(event)
    }

    pub(crate) fn print(&mut self, event: Event<'_>) {
        if matches!(event, Event::Input { .. }) && !self.print_input {
            return;
        }
        if self.console.is_json() && json::write_event(event, &mut self.json_line) {
            self.console.stdout.send(&self.json_line, priority(event));
            // A script needs no sentence too, but the formatter learns peers' names from these.
            if !matches!(event, Event::Linked { .. } | Event::Nearby(_)) {
                return;
            }
        }
        self.print_sentence(event);
    }

    fn print_sentence(&mut self, event: Event<'_>) {
        let Some(mut sentence) = self.formatter.sentence(event) else { return };
        // The answer to a question is typed on the same line.
        if !matches!(event, Event::Confirm(_)) {
            sentence.push('\n');
        }
        let writer = match event {
            Event::Problem(_) => &self.console.stderr,
            _ => self.console.text_writer(),
        };
        writer.send(sentence.as_bytes(), priority(event));
    }
}

fn priority(event: Event<'_>) -> Priority {
    match event {
        Event::Input { .. } | Event::Effect { .. } | Event::Audio { .. } | Event::Nearby(_) => {
            Priority::Low
        }
        _ => Priority::High,
    }
}
