//! Copies device events to subscribers, such as `padlink record`. With none, nothing is copied.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use padlink_core::sync::Mutex;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::{Event, Status};
use tokio::sync::mpsc;

use super::backlog::Backlog;
use super::{DeviceEvent, DeviceRef};

#[derive(Clone)]
pub(crate) struct Tap {
    subscribers: Arc<Mutex<Vec<Subscriber>>>,
    origin: Instant,
}

/// The tap's end of a [`Subscription`].
struct Subscriber {
    backlog: Arc<Mutex<Backlog>>,
    wake: mpsc::Sender<()>,
}

/// One subscriber's end of a [`Tap`].
pub(crate) struct Subscription {
    backlog: Arc<Mutex<Backlog>>,
    woken: mpsc::Receiver<()>,
}

impl Default for Tap {
    fn default() -> Self {
        Self { subscribers: Arc::default(), origin: Instant::now() }
    }
}

impl Tap {
    pub(crate) fn subscribe(&self) -> Subscription {
        let backlog = Arc::<Mutex<Backlog>>::default();
        let (wake, woken) = mpsc::channel(1);
        let mut subscribers = self.subscribers.lock();
        subscribers.retain(|subscriber| !subscriber.wake.is_closed());
        subscribers.push(Subscriber { backlog: backlog.clone(), wake });
        Subscription { backlog, woken }
    }

    /// Wraps `hub`, so that the events of local devices are published too.
    pub(crate) fn wrap<H: DeviceHub>(&self, hub: H) -> impl DeviceHub + use<H> {
        TappedHub { hub, tap: self.clone(), sources: Mutex::default() }
    }

    /// Publishes the node's events about remote devices, and about the browsers' that it shares.
    pub(crate) fn observe(&self, event: Event<'_>) {
        match event {
            Event::DeviceAdded { peer, device } => {
                self.publish(|| DeviceEvent::device(Some(peer), device))
            }
            Event::Input { peer, device, input } => {
                self.publish(|| self.input(DeviceRef::of(Some(peer), device), input));
            }
            Event::DeviceRemoved { peer, device } => {
                self.publish(|| DeviceEvent::Gone { source: DeviceRef::of(Some(peer), device) });
            }
            Event::BrowserPadShared { device, .. } => {
                self.publish(|| DeviceEvent::device(None, device))
            }
            Event::BrowserPadInput { device, input, .. } => {
                self.publish(|| self.input(DeviceRef::of(None, device), input));
            }
            Event::BrowserPadGone { device, .. } => {
                self.publish(|| DeviceEvent::Gone { source: DeviceRef::of(None, device) });
            }
            _ => {}
        }
    }

    /// Every device and its current input, as events for a new subscriber.
    pub(crate) fn snapshot(&self, status: &Status) -> Vec<DeviceEvent> {
        let local = status.shared.iter().map(|device| (None, &device.info, &device.input));
        let remote =
            status.remote.iter().map(|device| (Some(device.peer), &device.info, &device.input));
        let events = |(peer, device, input)| {
            [DeviceEvent::device(peer, device), self.input(DeviceRef::of(peer, device), input)]
        };
        local.chain(remote).flat_map(events).collect()
    }

    fn input(&self, source: DeviceRef, input: &InputState) -> DeviceEvent {
        let at_us = self.origin.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        DeviceEvent::Input {
            source,
            at_us,
            input: Box::new(input.clone()),
            sensor_us: input.sensor_us,
        }
    }

    fn publish(&self, event: impl Fn() -> DeviceEvent) {
        let mut subscribers = self.subscribers.lock();
        subscribers.retain(|subscriber| !subscriber.wake.is_closed());
        for subscriber in subscribers.iter() {
            let event = event();
            subscriber.backlog.lock().push(event);
            subscriber.wake.try_send(()).ok();
        }
    }
}

impl Subscription {
    /// `None` once every clone of the tap has been dropped. Cancel safe.
    pub(crate) async fn next(&mut self) -> Option<DeviceEvent> {
        loop {
            // A busy pad must not keep other tasks from running.
            tokio::task::consume_budget().await;
            if let Some(event) = self.backlog.lock().pop() {
                return Some(event);
            }
            self.woken.recv().await?;
        }
    }

    /// Records events that the subscriber got some other way, so that it hears when their devices
    /// go.
    pub(super) fn note_delivered(&self, events: &[DeviceEvent]) {
        let mut backlog = self.backlog.lock();
        events.iter().for_each(|event| backlog.note_delivered(event));
    }
}

struct TappedHub<H> {
    hub: H,
    tap: Tap,
    sources: Mutex<BTreeMap<DeviceKey, DeviceRef>>,
}

impl<H: DeviceHub> DeviceHub for TappedHub<H> {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let key = self.hub.plug(info.clone(), actuator)?;
        self.sources.lock().insert(key, DeviceRef::of(None, &info));
        self.tap.publish(|| DeviceEvent::device(None, &info));
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.hub.input(device, state);
        self.tap.publish(|| self.tap.input(self.sources.lock()[&device].clone(), state));
    }

    fn unplug(&self, device: DeviceKey) {
        self.hub.unplug(device);
        // `sources` is released first, since `input` locks it while publishing.
        let source = self.sources.lock().remove(&device);
        if let Some(source) = source {
            self.tap.publish(|| DeviceEvent::Gone { source: source.clone() });
        }
    }
}
