//! What a device did, as the control socket reports it.

use padlink_link::Fingerprint;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use serde::{Deserialize, Serialize};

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
    /// The subscriber fell behind and missed this many events. What they changed follows.
    Overflow {
        dropped: u64,
    },
}

impl DeviceRef {
    pub(super) fn of(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self { peer, id: device.id.clone() }
    }
}

impl DeviceEvent {
    pub(super) fn device(peer: Option<Fingerprint>, device: &DeviceInfo) -> Self {
        Self::Device { source: DeviceRef::of(peer, device), device: Box::new(device.clone()) }
    }
}
