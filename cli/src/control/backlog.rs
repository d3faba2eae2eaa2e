//! The device events that one subscriber has yet to read.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{DeviceEvent, DeviceRef};

/// How many events a subscriber may fall behind by: one second of the fastest pads.
const CAPACITY: usize = 1024;

/// A bounded queue that loses history, but never a device's state. The subscriber reads an
/// overflow, then what the dropped events changed, and then the events that were kept.
#[derive(Default)]
pub(super) struct Backlog {
    events: VecDeque<DeviceEvent>,
    dropped: u64,
    missed: BTreeMap<DeviceRef, Missed>,
    /// The devices that the subscriber takes to be present.
    known: BTreeSet<DeviceRef>,
}

/// The last dropped event of each kind for one device, in the order to deliver them.
#[derive(Default)]
struct Missed {
    gone: Option<DeviceEvent>,
    device: Option<DeviceEvent>,
    input: Option<DeviceEvent>,
}

impl Backlog {
    pub(super) fn push(&mut self, event: DeviceEvent) {
        if self.events.len() == CAPACITY
            && let Some(oldest) = self.events.pop_front()
        {
            self.dropped += 1;
            self.keep_change(oldest);
        }
        self.events.push_back(event);
    }

    pub(super) fn pop(&mut self) -> Option<DeviceEvent> {
        if self.dropped > 0 {
            return Some(DeviceEvent::Overflow { dropped: std::mem::take(&mut self.dropped) });
        }
        let event = self.pop_missed().or_else(|| self.events.pop_front())?;
        self.note_delivered(&event);
        Some(event)
    }

    pub(super) fn note_delivered(&mut self, event: &DeviceEvent) {
        match event {
            DeviceEvent::Device { source, .. } => _ = self.known.insert(source.clone()),
            DeviceEvent::Gone { source } => _ = self.known.remove(source),
            DeviceEvent::Input { .. } | DeviceEvent::Overflow { .. } => {}
        }
    }

    fn keep_change(&mut self, event: DeviceEvent) {
        match &event {
            DeviceEvent::Device { source, .. } => {
                let missed = self.missed.entry(source.clone()).or_default();
                missed.device = Some(event);
            }
            DeviceEvent::Input { source, .. } => {
                let missed = self.missed.entry(source.clone()).or_default();
                missed.input = Some(event);
            }
            DeviceEvent::Gone { source } if self.known.contains(source) => {
                self.missed
                    .insert(source.clone(), Missed { gone: Some(event), ..Missed::default() });
            }
            // A device that came and went unseen leaves nothing, which keeps the table bounded.
            DeviceEvent::Gone { source } => _ = self.missed.remove(source),
            DeviceEvent::Overflow { .. } => {}
        }
    }

    fn pop_missed(&mut self) -> Option<DeviceEvent> {
        while let Some(mut entry) = self.missed.first_entry() {
            let Missed { gone, device, input } = entry.get_mut();
            if let Some(event) = [gone, device, input].into_iter().find_map(Option::take) {
                return Some(event);
            }
            entry.remove();
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn event(name: &str, id: &str, at_us: u64) -> DeviceEvent {
        let source = json!({"peer": null, "id": id});
        let fields = json!({
            "event": name, "source": source, "at_us": at_us, "input": {},
            "device": {"id": id, "name": "Pad"},
        });
        serde_json::from_value(fields).unwrap()
    }

    /// What is read between the overflow and the events that were kept, once `dropped` have been.
    fn restated(dropped: &[DeviceEvent]) -> Value {
        let mut backlog = Backlog::default();
        backlog.note_delivered(&event("device", "known", 0));
        dropped.iter().for_each(|event| backlog.push(event.clone()));
        (0..CAPACITY).for_each(|_| backlog.push(event("input", "busy", 0)));
        let read = Vec::from_iter(std::iter::from_fn(|| backlog.pop()));
        assert_eq!(json!(read[0]), json!({"event": "overflow", "dropped": dropped.len()}));
        json!(read[1..read.len() - CAPACITY])
    }

    #[test]
    fn only_the_last_dropped_state_is_restated() {
        let dropped = [event("input", "known", 1), event("input", "known", 2)];
        assert_eq!(restated(&dropped), json!(dropped[1..]));
    }

    #[test]
    fn a_replug_is_restated_in_order() {
        let dropped = ["input", "gone", "device", "input"].map(|name| event(name, "known", 0));
        assert_eq!(restated(&dropped), json!(dropped[1..]));
    }

    #[test]
    fn a_device_that_came_and_went_is_forgotten() {
        let dropped = ["device", "input", "gone"].map(|name| event(name, "new", 0));
        assert_eq!(restated(&dropped), json!([]));
    }
}
