//! Copies device events to subscribers, such as `padlink record`. With none, nothing is copied.

use std::collections::BTreeMap;
use std::time::Instant;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::{Event, Fingerprint, Status};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{self};

/// How many events a subscriber may fall behind by: one second of the fastest pads.
const BACKLOG: usize = 1024;

/// Identifies a local or remote device.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DeviceRef {
    /// Its owner, unless that is this computer.
    peer: Option<Fingerprint>,
    id: String,
}

/// One thing that a device did. It crosses the control socket, so fields are never renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum DeviceEvent {
    /// The device is present. This may be repeated.
    Device {
        source: DeviceRef,
        device: Box<DeviceInfo>,
    },
    /// `at_us` counts from when the tap was made.
    Input {
        source: DeviceRef,
        at_us: u64,
        input: Box<InputState>,
        sensor_us: Option<u64>,
    },
    Gone {
        source: DeviceRef,
    },
    /// The subscriber fell behind and missed this many events.
    Overflow {
        dropped: u64,
    },
}

#[derive(Clone)]
pub(crate) struct Tap {
    sender: broadcast::Sender<DeviceEvent>,
    origin: Instant,
}

/// One subscriber's end of a [`Tap`].
pub(crate) struct Subscription(broadcast::Receiver<DeviceEvent>);

impl Default for Tap {
    fn default() -> Self {
        Self { sender: broadcast::Sender::new(BACKLOG), origin: Instant::now() }
    }
}

impl Tap {
    pub(crate) fn subscribe(&self) -> Subscription {
        Subscription(self.sender.subscribe())
    }

    /// Wraps `hub`, so that the events of local devices are published too.
    pub(crate) fn wrap<H: DeviceHub>(&self, hub: H) -> impl DeviceHub + use<H> {
        TappedHub { hub, tap: self.clone(), sources: Mutex::default() }
    }

    /// Publishes the node's events about remote devices.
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

    fn publish(&self, event: impl FnOnce() -> DeviceEvent) {
        if self.sender.receiver_count() > 0 {
            self.sender.send(event()).ok();
        }
    }
}

impl Subscription {
    /// `None` once every clone of the tap has been dropped. Cancel safe.
    pub(crate) async fn next(&mut self) -> Option<DeviceEvent> {
        match self.0.recv().await {
            Ok(event) => Some(event),
            Err(RecvError::Lagged(dropped)) => Some(DeviceEvent::Overflow { dropped }),
            Err(RecvError::Closed) => None,
        }
    }
}

impl DeviceRef {
    fn of(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self { peer, id: device.id.clone() }
    }
}

impl DeviceEvent {
    fn device(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self::Device { source: DeviceRef::of(peer, device), device: Box::new(device.clone()) }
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
        if let Some(source) = self.sources.lock().remove(&device) {
            self.tap.publish(|| DeviceEvent::Gone { source });
        }
    }
}
