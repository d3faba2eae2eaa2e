//! Prints a running node's events, as JSON or as sentences.

use std::io::{self, IsTerminal};
use std::mem::discriminant;

use padlink_link::{Event, Fingerprint};

use super::queue::{Priority, Subject};
use super::{Console, EventFormatter, history, json, printable};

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
        let is_json = self.console.is_json() && json::write_event(event, &mut self.json_line);
        if is_json {
            self.console.stdout.send_about(|| subject(event), &self.json_line, priority(event));
        }
        let is_input = matches!(event, Event::Input { .. });
        if is_json && is_input {
            return;
        }
        let Some(sentence) = self.formatter.sentence(event) else { return };
        match event {
            Event::Input { .. } | Event::ConfirmWithdrawn(_) => {}
            Event::Confirm(prompt) => {
                history::record(&printable(&format!("{} asked to pair.", prompt.name)));
            }
            _ => history::record(&sentence),
        }
        // A script needs no sentence too.
        if !is_json || matches!(event, Event::Linked { .. }) {
            self.print_sentence(event, sentence);
        }
    }

    fn print_sentence(&mut self, event: Event<'_>, mut sentence: String) {
        match event {
            // The answer is typed on the same line.
            Event::Confirm(_) if !self.formatter.is_unattended => {
                if io::stdout().is_terminal() {
                    self.console.question.open(&sentence);
                }
            }
            Event::ConfirmWithdrawn(_) => {
                self.console.question.close();
                sentence.push('\n');
            }
            _ if self.console.interrupt_question(&sentence) => return,
            _ => sentence.push('\n'),
        }
        let writer = match event {
            Event::Problem(_) => &self.console.stderr,
            _ => self.console.text_writer(),
        };
        writer.send_about(|| subject(event), sentence.as_bytes(), priority(event));
    }
}

fn priority(event: Event<'_>) -> Priority {
    match event {
        Event::Input { .. }
        | Event::Effect { .. }
        | Event::Audio { .. }
        | Event::Haptics { .. }
        | Event::Nearby(_) => Priority::Low,
        _ => Priority::High,
    }
}

/// Events have the same subject if the later one makes the earlier one out of date.
fn subject(event: Event<'_>) -> Option<Subject> {
    let about =
        |topic: &str, peer: Fingerprint, id: &str| Subject::of((topic, peer.as_bytes(), id));
    Some(match event {
        Event::Confirm(_) | Event::ConfirmWithdrawn(_) => Subject::of("prompt"),
        Event::Paired { peer, .. } | Event::GuestExpired { peer, .. } => about("pairing", peer, ""),
        Event::Linked { peer, .. } | Event::Unlinked { peer, .. } => about("link", peer, ""),
        Event::PathChanged { peer, .. } => about("path", peer, ""),
        Event::DeviceAdded { peer, device } | Event::DeviceRemoved { peer, device } => {
            about("presence", peer, &device.id)
        }
        Event::DeviceChanged { peer, device } => about("description", peer, &device.id),
        Event::Placed { peer, device, .. } => about("placement", peer, &device.id),
        Event::AccessChanged { peer, device, .. } => about("access", peer, &device.id),
        Event::Switched { device, .. } => Subject::of(("switch", &device.id)),
        Event::Input { peer, device, .. } => about("input", peer, &device.id),
        Event::Effect { device, effect, .. } => {
            Subject::of(("effect", &device.id, discriminant(effect)))
        }
        Event::Demand { device, demand, .. } => {
            Subject::of(("demand", &device.id, discriminant(&demand)))
        }
        _ => return None,
    })
}
