//! Events that own their data, so that they can be queued, kept, or sent to another task.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::{ConnectError, Event, Problem, Prompt, UnlinkReason};
use crate::access::Access;
use crate::controller::DescriptionError;
use crate::discovery::{Destination, Nearby};
use crate::effects::Demand;
use crate::player::{Placement, Player};
use crate::recipient::Recipient;
use crate::route::Path;
use crate::signalling::Code;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Effect;

/// An [`Event`] that owns its data. Each variant means what the one of that name means there.
#[derive(Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are described once, in Event")]
pub enum OwnedEvent {
    Confirm(Prompt),
    ConfirmWithdrawn(Prompt),
    AwaitingApproval(Prompt),
    Paired { peer: Fingerprint, name: String },
    Linked { peer: Fingerprint, name: String, path: Path, round_trip: Duration },
    PathChanged { peer: Fingerprint, path: Path, round_trip: Duration },
    Code(Code),
    Reached { destination: Destination, peer: Fingerprint, name: String },
    Serving { peer: Fingerprint },
    Unlinked { peer: Fingerprint, reason: UnlinkReason },
    DeviceAdded { peer: Fingerprint, device: Arc<DeviceInfo> },
    DeviceChanged { peer: Fingerprint, device: Arc<DeviceInfo> },
    KeptOut { peer: Fingerprint, device: Arc<DeviceInfo> },
    DeviceRemoved { peer: Fingerprint, device: Arc<DeviceInfo> },
    Placed { peer: Fingerprint, device: Arc<DeviceInfo>, placement: Placement },
    Input { peer: Fingerprint, device: Arc<DeviceInfo>, input: Arc<InputState> },
    Effect { peer: Fingerprint, device: Arc<DeviceInfo>, effect: Effect },
    Audio { peer: Fingerprint, device: Arc<DeviceInfo>, pcm: Vec<u8> },
    Demand { peer: Fingerprint, device: Arc<DeviceInfo>, demand: Demand, on: bool },
    Nearby(Nearby),
    Problem(OwnedProblem),
    ConsumersChanged { device: Arc<DeviceInfo>, consumers: Vec<Fingerprint> },
    AccessChanged { peer: Fingerprint, device: Arc<DeviceInfo>, access: Access },
    GuestExpired { peer: Fingerprint, name: String },
    StandIn(Player),
    Switched { device: Arc<DeviceInfo>, to: Recipient },
    Haptics { peer: Fingerprint, device: Arc<DeviceInfo>, pcm: Vec<u8> },
    BrowserArrived { peer: Fingerprint },
    BrowserPadShared { peer: Fingerprint, device: Arc<DeviceInfo> },
    BrowserPadInput { peer: Fingerprint, device: Arc<DeviceInfo>, input: Arc<InputState> },
    BrowserPadGone { peer: Fingerprint, device: Arc<DeviceInfo> },
}

/// A [`Problem`] that owns its data. Each variant means what the one of that name means there.
#[derive(Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are described once, in Problem")]
pub enum OwnedProblem {
    DialFailed { name: String, paired: bool, retrying: bool, error: ConnectError },
    PairingFailed { name: String, error: ConnectError },
    PairingClosed { name: String },
    HandshakesAbandoned { address: Option<SocketAddr> },
    NoDatagrams { peer: Fingerprint, name: String },
    NobodyConsumes { peer: Fingerprint },
    ListTooLarge { peer: Fingerprint },
    ListFits { peer: Fingerprint },
    SaveFailed { error: io::Error },
    BeaconFailed { error: io::Error },
    PadFailed { player: Player, reason: String },
    DescriptionRefused { peer: Fingerprint, device: Arc<DeviceInfo>, error: DescriptionError },
    SharedIdentity { peer: Fingerprint, name: String, address: Option<SocketAddr> },
    IdTooLong { peer: Fingerprint },
    DesktopDeviceFailed { peer: Fingerprint, device: Arc<DeviceInfo>, reason: String },
    RelayRateLimited { relay: String },
    PadMadeAhead { player: Player, device: Arc<DeviceInfo> },
}

impl OwnedEvent {
    /// The same event, as an [`Observer`](super::Observer) gets it.
    pub fn as_event(&self) -> Event<'_> {
        match *self {
            Self::Confirm(ref prompt) => Event::Confirm(prompt),
            Self::ConfirmWithdrawn(ref prompt) => Event::ConfirmWithdrawn(prompt),
            Self::AwaitingApproval(ref prompt) => Event::AwaitingApproval(prompt),
            Self::Paired { peer, ref name } => Event::Paired { peer, name },
            Self::Linked { peer, ref name, path, round_trip } => {
                Event::Linked { peer, name, path, round_trip }
            }
            Self::PathChanged { peer, path, round_trip } => {
                Event::PathChanged { peer, path, round_trip }
            }
            Self::Code(ref code) => Event::Code(code),
            Self::Reached { ref destination, peer, ref name } => {
                Event::Reached { destination, peer, name }
            }
            Self::Serving { peer } => Event::Serving { peer },
            Self::Unlinked { peer, reason } => Event::Unlinked { peer, reason },
            Self::DeviceAdded { peer, ref device } => Event::DeviceAdded { peer, device },
            Self::DeviceChanged { peer, ref device } => Event::DeviceChanged { peer, device },
            Self::KeptOut { peer, ref device } => Event::KeptOut { peer, device },
            Self::DeviceRemoved { peer, ref device } => Event::DeviceRemoved { peer, device },
            Self::Placed { peer, ref device, placement } => {
                Event::Placed { peer, device, placement }
            }
            Self::Input { peer, ref device, ref input } => Event::Input { peer, device, input },
            Self::Effect { peer, ref device, ref effect } => Event::Effect { peer, device, effect },
            Self::Audio { peer, ref device, ref pcm } => Event::Audio { peer, device, pcm },
            Self::Haptics { peer, ref device, ref pcm } => Event::Haptics { peer, device, pcm },
            Self::BrowserArrived { peer } => Event::BrowserArrived { peer },
            Self::BrowserPadShared { peer, ref device } => Event::BrowserPadShared { peer, device },
            Self::BrowserPadInput { peer, ref device, ref input } => {
                Event::BrowserPadInput { peer, device, input }
            }
            Self::BrowserPadGone { peer, ref device } => Event::BrowserPadGone { peer, device },
            Self::Demand { peer, ref device, demand, on } => {
                Event::Demand { peer, device, demand, on }
            }
            Self::Nearby(ref nearby) => Event::Nearby(nearby),
            Self::Problem(ref problem) => Event::Problem(problem.as_problem()),
            Self::ConsumersChanged { ref device, ref consumers } => {
                Event::ConsumersChanged { device, consumers }
            }
            Self::AccessChanged { peer, ref device, access } => {
                Event::AccessChanged { peer, device, access }
            }
            Self::GuestExpired { peer, ref name } => Event::GuestExpired { peer, name },
            Self::StandIn(player) => Event::StandIn(player),
            Self::Switched { ref device, to } => Event::Switched { device, to },
        }
    }
}

impl OwnedProblem {
    /// The same problem, as an [`Observer`](super::Observer) gets it.
    pub fn as_problem(&self) -> Problem<'_> {
        match *self {
            Self::DialFailed { ref name, paired, retrying, ref error } => {
                Problem::DialFailed { name, paired, retrying, error }
            }
            Self::PairingFailed { ref name, ref error } => Problem::PairingFailed { name, error },
            Self::PairingClosed { ref name } => Problem::PairingClosed { name },
            Self::HandshakesAbandoned { address } => Problem::HandshakesAbandoned { address },
            Self::NoDatagrams { peer, ref name } => Problem::NoDatagrams { peer, name },
            Self::NobodyConsumes { peer } => Problem::NobodyConsumes { peer },
            Self::ListTooLarge { peer } => Problem::ListTooLarge { peer },
            Self::ListFits { peer } => Problem::ListFits { peer },
            Self::SaveFailed { ref error } => Problem::SaveFailed { error },
            Self::BeaconFailed { ref error } => Problem::BeaconFailed { error },
            Self::PadFailed { player, ref reason } => Problem::PadFailed { player, reason },
            Self::DescriptionRefused { peer, ref device, ref error } => {
                Problem::DescriptionRefused { peer, device, error }
            }
            Self::SharedIdentity { peer, ref name, address } => {
                Problem::SharedIdentity { peer, name, address }
            }
            Self::RelayRateLimited { ref relay } => Problem::RelayRateLimited { relay },
            Self::PadMadeAhead { player, ref device } => Problem::PadMadeAhead { player, device },
            Self::IdTooLong { peer } => Problem::IdTooLong { peer },
            Self::DesktopDeviceFailed { peer, ref device, ref reason } => {
                Problem::DesktopDeviceFailed { peer, device, reason }
            }
        }
    }
}
