//! The events of the scripting contract. Fields may be added here, and never renamed.

use std::net::SocketAddr;

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use padlink_link::{
    Access, Demand, Event, Fingerprint, Path, Placement, Prompt, Recipient, Sas, UnlinkReason,
};
use serde::Serialize;

use super::{Invitation, escaped_json};

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Ready {
        port: u16,
        fingerprint: Fingerprint,
    },
    Code(&'a Invitation),
    Web {
        url: &'a str,
    },
    Confirm {
        sas: &'a Sas,
        peer: Fingerprint,
        name: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        browser: bool,
    },
    ConfirmWithdrawn {
        sas: &'a Sas,
        peer: Fingerprint,
    },
    AwaitingApproval {
        sas: &'a Sas,
        peer: Fingerprint,
    },
    Paired {
        peer: Fingerprint,
        name: &'a str,
    },
    Linked {
        peer: Fingerprint,
        name: &'a str,
        path: Path,
    },
    Path {
        peer: Fingerprint,
        path: Path,
        round_trip_ms: f64,
    },
    Unlinked {
        peer: Fingerprint,
        reason: UnlinkReason,
    },
    DeviceAdded {
        peer: Fingerprint,
        device: &'a DeviceInfo,
    },
    DeviceChanged {
        peer: Fingerprint,
        device: &'a DeviceInfo,
    },
    DeviceRemoved {
        peer: Fingerprint,
        device: &'a DeviceInfo,
    },
    Placed {
        peer: Fingerprint,
        id: &'a str,
        #[serde(flatten)]
        placement: Placement,
    },
    Input {
        peer: Fingerprint,
        id: &'a str,
        input: &'a InputState,
        #[serde(skip_serializing_if = "Option::is_none")]
        sensor_us: Option<u64>,
    },
    Effect {
        peer: Fingerprint,
        id: &'a str,
        effect: &'a Effect,
    },
    Audio {
        peer: Fingerprint,
        id: &'a str,
        #[serde(with = "hex")]
        pcm: &'a [u8],
    },
    Haptics {
        peer: Fingerprint,
        id: &'a str,
        #[serde(with = "hex")]
        pcm: &'a [u8],
    },
    Demand {
        peer: Fingerprint,
        id: &'a str,
        demand: Demand,
        on: bool,
    },
    Access {
        peer: Fingerprint,
        id: &'a str,
        access: Access,
    },
    GuestExpired {
        peer: Fingerprint,
        name: &'a str,
    },
    Switched {
        id: &'a str,
        peer: Option<Fingerprint>,
        everyone: bool,
    },
    Nearby {
        peer: Fingerprint,
        name: &'a str,
        address: SocketAddr,
    },
    Overflow {
        dropped: usize,
    },
}

/// Overwrites `line` with the event's JSON. Returns false if the event is not part of the contract.
pub(super) fn write_event(event: Event<'_>, line: &mut Vec<u8>) -> bool {
    let fields = match event {
        Event::Confirm(Prompt { peer, name, sas, is_browser, .. }) => {
            Line::Confirm { sas, peer: *peer, name, browser: *is_browser }
        }
        Event::ConfirmWithdrawn(prompt) => {
            Line::ConfirmWithdrawn { sas: &prompt.sas, peer: prompt.peer }
        }
        Event::AwaitingApproval(prompt) => {
            Line::AwaitingApproval { sas: &prompt.sas, peer: prompt.peer }
        }
        Event::Paired { peer, name } => Line::Paired { peer, name },
        Event::Linked { peer, name, path, .. } => Line::Linked { peer, name, path },
        Event::PathChanged { peer, path, round_trip } => {
            Line::Path { peer, path, round_trip_ms: round_trip.as_micros() as f64 / 1e3 }
        }
        Event::Unlinked { peer, reason } => Line::Unlinked { peer, reason },
        Event::DeviceAdded { peer, device } => Line::DeviceAdded { peer, device },
        Event::DeviceChanged { peer, device } => Line::DeviceChanged { peer, device },
        Event::DeviceRemoved { peer, device } => Line::DeviceRemoved { peer, device },
        Event::Placed { peer, device, placement } => {
            Line::Placed { peer, id: &device.id, placement }
        }
        Event::Input { peer, device, input } => {
            Line::Input { peer, id: &device.id, input, sensor_us: input.sensor_us }
        }
        Event::Effect { peer, device, effect } => Line::Effect { peer, id: &device.id, effect },
        Event::Audio { peer, device, pcm } => Line::Audio { peer, id: &device.id, pcm },
        Event::Haptics { peer, device, pcm } => Line::Haptics { peer, id: &device.id, pcm },
        Event::Demand { peer, device, demand, on } => {
            Line::Demand { peer, id: &device.id, demand, on }
        }
        Event::AccessChanged { peer, device, access } => {
            Line::Access { peer, id: &device.id, access }
        }
        Event::GuestExpired { peer, name } => Line::GuestExpired { peer, name },
        Event::Switched { device, to } => {
            let peer = if let Recipient::Peer(peer) = to { Some(peer) } else { None };
            Line::Switched { id: &device.id, peer, everyone: to == Recipient::Everyone }
        }
        Event::Nearby(nearby) => {
            Line::Nearby { peer: nearby.peer, name: &nearby.name, address: nearby.address }
        }
        _ => return false,
    };
    line.clear();
    escaped_json::write(line, &fields).expect("every map in an event has string keys");
    line.push(b'\n');
    true
}

pub(super) fn ready(port: u16, fingerprint: Fingerprint) -> String {
    to_string(&Line::Ready { port, fingerprint })
}

pub(super) fn web(url: &str) -> String {
    to_string(&Line::Web { url })
}

pub(super) fn code(invitation: &Invitation) -> String {
    to_string(&Line::Code(invitation))
}

pub(super) fn overflow(dropped: usize) -> String {
    to_string(&Line::Overflow { dropped })
}

pub(super) fn to_string(value: &impl Serialize) -> String {
    escaped_json::to_string(value).expect("every map in our values has string keys")
}
