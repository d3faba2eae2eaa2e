//! A copy of what devices do, for whoever follows it. While nobody does, no copy is made.

use std::collections::BTreeMap;
use std::time::Instant;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::{Event, Fingerprint, Status};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast::{self, error::RecvError};

/// What a follower may fall behind by: a second of the fastest pads.
const BACKLOG: usize = 1024;

/// Which device.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Source {
    /// Its owner, unless that is this computer.
    peer: Option<Fingerprint>,
    id: String,
}

/// One thing that a device did. It crosses the control socket, so fields are never renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Traffic {
    /// It is here. This may be repeated.
    Device {
        source: Source,
        device: Box<DeviceInfo>,
    },
    /// `at_us` counts from when the tap was made.
    Input {
        source: Source,
        at_us: u64,
        input: Box<InputState>,
        sensor_us: Option<u64>,
    },
    Gone {
        source: Source,
    },
    /// The follower was too slow for this many.
    Overflow {
        dropped: u64,
    },
}

#[derive(Clone)]
pub(crate) struct Tap {
    sender: broadcast::Sender<Traffic>,
    origin: Instant,
}

/// One follower's end of a [`Tap`].
pub(crate) struct Follower(broadcast::Receiver<Traffic>);

impl Default for Tap {
    fn default() -> Self {
        Self { sender: broadcast::Sender::new(BACKLOG), origin: Instant::now() }
    }
}

impl Tap {
    pub(crate) fn follow(&self) -> Follower {
        Follower(self.sender.subscribe())
    }

    /// `hub`, with a copy made of what our own devices tell it.
    pub(crate) fn before<H: DeviceHub>(&self, hub: H) -> impl DeviceHub + use<H> {
        Tapped { hub, tap: self.clone(), sources: Mutex::default() }
    }

    /// Copies what a node says of its peers' devices.
    pub(crate) fn observe(&self, event: Event<'_>) {
        match event {
            Event::DeviceAdded { peer, device } => {
                self.copy(|| Traffic::device(Some(peer), device))
            }
            Event::Input { peer, device, input } => {
                self.copy(|| self.input(Source::of(Some(peer), device), input));
            }
            Event::DeviceRemoved { peer, device } => {
                self.copy(|| Traffic::Gone { source: Source::of(Some(peer), device) });
            }
            _ => {}
        }
    }

    /// What brings a new follower up to date.
    pub(crate) fn recap(&self, status: &Status) -> Vec<Traffic> {
        let ours = status.shared.iter().map(|it| (None, &it.info, &it.input));
        let theirs = status.remote.iter().map(|it| (Some(it.peer), &it.info, &it.input));
        let both = |(peer, device, input)| {
            [Traffic::device(peer, device), self.input(Source::of(peer, device), input)]
        };
        ours.chain(theirs).flat_map(both).collect()
    }

    fn input(&self, source: Source, input: &InputState) -> Traffic {
        let at_us = self.origin.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        Traffic::Input { source, at_us, input: Box::new(input.clone()), sensor_us: input.sensor_us }
    }

    fn copy(&self, traffic: impl FnOnce() -> Traffic) {
        if self.sender.receiver_count() > 0 {
            self.sender.send(traffic()).ok();
        }
    }
}

impl Follower {
    /// `None` once the tap and all that feeds it are gone. Cancelling loses nothing.
    pub(crate) async fn next(&mut self) -> Option<Traffic> {
        match self.0.recv().await {
            Ok(traffic) => Some(traffic),
            Err(RecvError::Lagged(dropped)) => Some(Traffic::Overflow { dropped }),
            Err(RecvError::Closed) => None,
        }
    }
}

impl Source {
    fn of(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self { peer, id: device.id.clone() }
    }
}

impl Traffic {
    fn device(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self::Device { source: Source::of(peer, device), device: Box::new(device.clone()) }
    }
}

struct Tapped<H> {
    hub: H,
    tap: Tap,
    sources: Mutex<BTreeMap<DeviceKey, Source>>,
}

impl<H: DeviceHub> DeviceHub for Tapped<H> {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let key = self.hub.plug(info.clone(), actuator)?;
        self.sources.lock().insert(key, Source::of(None, &info));
        self.tap.copy(|| Traffic::device(None, &info));
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.hub.input(device, state);
        self.tap.copy(|| self.tap.input(self.sources.lock()[&device].clone(), state));
    }

    fn unplug(&self, device: DeviceKey) {
        self.hub.unplug(device);
        if let Some(source) = self.sources.lock().remove(&device) {
            self.tap.copy(|| Traffic::Gone { source });
        }
    }
}
