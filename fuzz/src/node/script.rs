//! The steps that a fuzzer's input decodes to.
//!
//! The order of fields and variants decides what an input means, so changing it outdates a corpus.

use std::sync::LazyLock;
use std::time::Duration;

use arbitrary::{Arbitrary, Result, Unstructured};
use padlink_link::controller::{AxisRest, Rest};
use padlink_link::ports::RumbleCommand;
use padlink_link::testing::{
    Capabilities, Extension, GoodbyeReason, HapticsBlock, MessageKind, Trailer, Transition,
    TriggerMark, Turn, descriptions,
};
use padlink_link::wire::assignments::{self, Body};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, ListBudget, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::parsers::{effect_frame, input_frame};
use crate::{generate, golden};

/// How the node starts. It always has one device, and a link to the first peer.
#[derive(Arbitrary, Debug)]
pub(super) struct Setup {
    pub(super) owner_only: RareFlag,
    pub(super) near_last_sequence: RareFlag,
    pub(super) redials: bool,
    pub(super) offer: PeerOffer,
}

#[derive(Arbitrary, Debug)]
pub(super) enum Step {
    Send(SendStep),
    /// A datagram that was sealed earlier arrives, perhaps again, perhaps from another port.
    Redeliver {
        age: u8,
        port: SmallIndex,
    },
    Connect {
        peer: PeerIndex,
        answers: bool,
        offer: PeerOffer,
    },
    HangUp {
        connection: SmallIndex,
    },
    /// Time passes, and each timer fires when it is due.
    Wait(Span),
    /// The computer sleeps, and every timer fires late.
    Sleep(Span),
    Plug(DeviceIndex),
    Unplug(DeviceIndex),
    Input(DeviceIndex, #[arbitrary(with = state)] Box<InputState>),
    Rumble {
        pad: SmallIndex,
        command: Command,
    },
    /// A virtual pad breaks.
    BreakPad(SmallIndex),
    Request {
        peer: PeerIndex,
        device: DeviceIndex,
        request: Request,
    },
    /// A game plays copies of a frame on a pad's sound device. The last may be cut short.
    Haptics {
        pad: SmallIndex,
        frame: [u8; 8],
        bytes: u16,
    },
}

impl Step {
    /// Messages are most of what happens to a node, so they are half of all steps.
    pub(super) fn choose(source: &mut Unstructured) -> Result<Self> {
        if source.arbitrary()? { source.arbitrary().map(Self::Send) } else { source.arbitrary() }
    }
}

/// What the node's user asks of it.
#[derive(Arbitrary, Debug)]
pub(super) enum Request {
    Permit { gamepad_only: bool, assignments: bool, only_this_device: bool },
    Assign { player: u8 },
    AssignThere { player: u8 },
    Play(#[arbitrary(with = generate::effect)] Effect),
    Demand(bool),
    Identify { ours: bool },
    Revoke(RareFlag),
}

/// What a peer offers in its handshake.
#[derive(Arbitrary, Debug)]
pub(super) struct PeerOffer {
    #[arbitrary(with = generate::capabilities)]
    pub(super) capabilities: Capabilities,
    pub(super) pads: DeviceListSpec,
    /// An admission message before its list, of any kind.
    pub(super) preamble: Option<[u8; 1]>,
}

/// A peer seals a message on one of its connections, counted from the newest.
#[derive(Arbitrary, Debug)]
pub(super) struct SendStep {
    pub(super) connection: SmallIndex,
    pub(super) slot: SmallIndex,
    pub(super) fault: Option<SendFault>,
    pub(super) payload: Payload,
}

/// Something unusual about how a message is sent.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub(super) enum SendFault {
    /// It is sealed, but delivered only by a later [`Step::Redeliver`].
    Delayed,
    /// It goes over the control connection, and not as a datagram.
    OverControl,
    Slot(u8),
    TimestampUs(u64),
    /// Two to this power sequence numbers are skipped first.
    Skip(u8),
    /// It goes in two fragments. With `true` the first is delayed.
    Fragmented(bool),
}

#[derive(Arbitrary, Debug)]
pub(super) enum Payload {
    Input(#[arbitrary(with = state)] Box<InputState>, Option<TrailerSpec>),
    SonySum(#[arbitrary(with = short_bytes)] Vec<u8>),
    WantsMotion(bool),
    Access(u8),
    Effect(#[arbitrary(with = generate::effect)] Effect),
    ShortList(DeviceListSpec),
    List(#[arbitrary(with = generate::device_list)] DeviceList),
    Assignments(SmallIndex, DeviceIndex, #[arbitrary(with = generate::assignments_body)] Body),
    Extension(SmallIndex, DeviceIndex),
    Golden(u16),
    Raw(u8, #[arbitrary(with = short_bytes)] Vec<u8>),
    /// Copies of one frame. Its position is near the start, or with `is_far` near the very end.
    Haptics {
        position: u8,
        is_far: RareFlag,
        frame: [u8; 8],
        frame_count: u8,
    },
    PlaysHaptics(bool),
}

static GOLDEN: LazyLock<Vec<(MessageKind, Vec<u8>)>> = LazyLock::new(|| {
    [
        (MessageKind::INPUT, "input"),
        (MessageKind::OUTPUT, "output"),
        (MessageKind::DEVICE_LIST, "device-list"),
    ]
    .into_iter()
    .flat_map(|(kind, name)| golden::frames(name).into_iter().map(move |it| (kind, it)))
    .collect()
});

impl Payload {
    /// A reply answers `last_request`, the node's latest assignments request, if there is one.
    /// A list `is_described` if its connection offered descriptions.
    pub(super) fn encode(
        self,
        last_request: Option<&assignments::Message>,
        is_described: bool,
    ) -> (MessageKind, Vec<u8>) {
        match self {
            Self::Input(state, trailer) => {
                let mut frame = input_frame(&state);
                if let Some(trailer) = trailer {
                    trailer.append_to(&mut frame);
                }
                (MessageKind::INPUT, frame)
            }
            Self::WantsMotion(is_wanted) => {
                (MessageKind::EXTENSION, Extension::WantsMotion(is_wanted).encode())
            }
            Self::Access(byte) => {
                let mut payload = Extension::Access(padlink_link::Access::Allowed).encode();
                payload[1] = byte % 8;
                (MessageKind::EXTENSION, payload)
            }
            Self::SonySum(body) => (MessageKind::EXTENSION, Extension::SonySum(&body).encode()),
            Self::Haptics { position, is_far: RareFlag(is_far), frame, frame_count } => {
                let position = if is_far { !u64::from(position) } else { position.into() };
                let frames = vec![frame; frame_count.into()];
                let samples = &mut Vec::new();
                let block = HapticsBlock::pack(position, &frames, samples);
                (MessageKind::EXTENSION, Extension::Haptics(block).encode())
            }
            Self::PlaysHaptics(plays) => {
                (MessageKind::EXTENSION, Extension::PlaysHaptics(plays).encode())
            }
            Self::Effect(effect) => (MessageKind::OUTPUT, effect_frame(&effect)),
            Self::ShortList(pads) => (MessageKind::DEVICE_LIST, pads.encode(is_described)),
            Self::List(list) => (MessageKind::DEVICE_LIST, list_payload(&list, is_described)),
            Self::Assignments(SmallIndex(number), id, body) => {
                let (request_id, device_id) = match (&body, last_request) {
                    (Body::Reply(_), Some(request)) => {
                        (request.request_id, request.device_id.clone())
                    }
                    _ => ([number; 16], id.text()),
                };
                (
                    MessageKind::ASSIGNMENTS,
                    assignments::Message { request_id, device_id, body }.encode(),
                )
            }
            Self::Extension(SmallIndex(choice), id) => {
                let id = id.text();
                let message = match choice {
                    0 => Extension::Withdrawn(id.as_bytes()),
                    1 => Extension::Ping(1),
                    2 => Extension::DialMe,
                    _ => Extension::Goodbye(GoodbyeReason::Stopping),
                };
                (MessageKind::EXTENSION, message.encode())
            }
            Self::Golden(index) => GOLDEN[usize::from(index) % GOLDEN.len()].clone(),
            Self::Raw(kind, bytes) => (MessageKind(kind % 16), bytes),
        }
    }
}

/// A trailer, which need not agree with any frame before it.
#[derive(Arbitrary, Debug)]
pub(super) struct TrailerSpec {
    epoch: bool,
    transitions: [Option<(u8, SmallIndex, Option<bool>)>; 6],
    trigger_marks: [Option<(u8, bool, bool, u16)>; 4],
    is_motion_withheld: bool,
    travel: Option<[i32; 4]>,
    turn: Option<(u64, u32, [[i32; 3]; 2])>,
}

impl TrailerSpec {
    fn append_to(self, frame: &mut Vec<u8>) {
        let mut trailer = Trailer::default();
        trailer.epoch = self.epoch.into();
        trailer.travel = self.travel.unwrap_or_default();
        trailer.turn = self.turn.map(|(sensor_us, interval_us, angles_urad)| Turn {
            sensor_us,
            interval_us,
            angles_urad,
        });
        let transition = |(age_ms, SmallIndex(index), hat): (u8, SmallIndex, Option<bool>)| {
            let flip = hat.map_or(Transition::Button(index), |held| {
                Transition::Hat(index, held.then_some(0))
            });
            (u32::from(age_ms) * 1000, flip)
        };
        let mark = |(age_ms, is_right, is_pull, position): (u8, bool, bool, u16)| {
            (u32::from(age_ms) * 1000, TriggerMark { is_right, is_pull, position })
        };
        trailer.is_motion_withheld = self.is_motion_withheld;
        let transitions = self.transitions.into_iter().flatten().map(transition);
        trailer.append(transitions, self.trigger_marks.into_iter().flatten().map(mark), frame);
    }
}

/// A device list in a few bytes: a run of ids in a run of slots, with one device that differs.
#[derive(Arbitrary, Debug)]
pub(super) struct DeviceListSpec {
    first_id: DeviceIndex,
    count: u8,
    /// The slot of the device that differs.
    special: SmallIndex,
    special_is_keyboard: bool,
    special_is_offline: bool,
    records_only: bool,
    /// `Some` makes it a wheel, and `Some(true)` also lists the wheel's rest.
    special_is_wheel: Option<bool>,
}

impl DeviceListSpec {
    pub(super) fn encode(&self, is_described: bool) -> Vec<u8> {
        let device = |slot| {
            let mut device = DeviceIndex(self.first_id.0 + slot).gamepad();
            let special = slot == self.special.0;
            device.slot = slot;
            device.online = !(special && self.special_is_offline);
            if special && self.special_is_keyboard {
                device.device_type = device_type::KEYBOARD;
            } else if let Some(lists_rest) = self.special_is_wheel.filter(|_| special) {
                device.device_type = device_type::DRIVING;
                device.axes = 4;
                device.buttons = 8;
                device.rest = lists_rest.then(wheel_rest);
            }
            device
        };
        // Mostly a few, and now and then more than there are players.
        let count = if self.count < 224 { (self.count + 1) % 4 } else { self.count % 20 };
        let mut list = DeviceList::default();
        list.extended = !self.records_only;
        list.devices = (0..count).map(device).collect();
        list_payload(&list, is_described)
    }
}

/// A pedal that rests high, a lever, and a switch.
fn wheel_rest() -> Rest {
    let mut rest = Rest::default();
    rest.axes[1] = AxisRest::Returns(u16::MAX);
    rest.axes[2] = AxisRest::Stays(9000);
    rest.latched.set(3, true);
    rest
}

fn list_payload(list: &DeviceList, is_described: bool) -> Vec<u8> {
    let mut payload = list.encode(ListBudget::Update);
    if is_described {
        descriptions::append(&list.devices, &mut payload);
    }
    payload
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) enum Command {
    Upload { id: SmallIndex, strong: u16, delay_ms: u8, length_ms: Option<u8> },
    Play { id: SmallIndex, count: u8 },
    Erase(SmallIndex),
    Gain(u16),
}

impl From<Command> for RumbleCommand {
    fn from(command: Command) -> Self {
        let millis = |count: u8| Duration::from_millis(count.into());
        match command {
            Command::Upload { id: SmallIndex(id), strong, delay_ms, length_ms } => {
                let delay = millis(delay_ms);
                let length = length_ms.map(millis);
                Self::Upload { id, strong, weak: !strong, delay, length }
            }
            Command::Play { id: SmallIndex(id), count } => Self::Play { id, count: count.into() },
            Command::Erase(SmallIndex(id)) => Self::Erase { id },
            Command::Gain(gain) => Self::Gain(gain),
        }
    }
}

/// One of a few device ids, so that steps often concern the same device.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DeviceIndex(#[arbitrary(with = small_index)] pub(super) u8);

impl DeviceIndex {
    pub(super) fn text(self) -> String {
        format!("pad {}", self.0)
    }

    pub(super) fn gamepad(self) -> DeviceInfo {
        let mut device = DeviceInfo::default();
        device.id = self.text();
        device.device_type = device_type::GAMEPAD;
        device
    }
}

/// From 0 to 3.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) struct SmallIndex(#[arbitrary(with = small_index)] pub(super) u8);

/// The first or the second peer.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub(super) struct PeerIndex(pub(super) bool);

/// True one time in eight.
#[derive(Arbitrary, Debug)]
pub(super) struct RareFlag(#[arbitrary(with = rarely)] pub(super) bool);

/// From nothing to 76 s, which outlasts a lingering pad. Short spans are the likeliest.
#[derive(Arbitrary, Debug)]
pub(super) struct Span(#[arbitrary(with = span)] pub(super) Duration);

fn small_index(source: &mut Unstructured) -> Result<u8> {
    source.int_in_range(0..=3)
}

fn rarely(source: &mut Unstructured) -> Result<bool> {
    Ok(source.int_in_range(0..=7_u8)? == 7)
}

fn span(source: &mut Unstructured) -> Result<Duration> {
    let unit_us = *source.choose(&[1, 100, 100, 1000, 1000, 4000, 20_000, 300_000])?;
    Ok(Duration::from_micros(unit_us) * source.arbitrary::<u8>()?.into())
}

fn short_bytes(source: &mut Unstructured) -> Result<Vec<u8>> {
    generate::several(source, 63, Unstructured::arbitrary::<u8>)
}

fn state(source: &mut Unstructured) -> Result<Box<InputState>> {
    generate::input(source).map(Box::new)
}
