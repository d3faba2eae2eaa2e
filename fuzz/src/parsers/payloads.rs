//! The binary formats: whatever decodes can be encoded again, and printed as JSON.

use arbitrary::{Result, Unstructured};
use padlink_link::Access;
use padlink_link::testing::{
    AdmissionMessage, Capabilities, Extension, Fragment, GoodbyeReason, HapticsBlock, Message,
    MessageKind, Trailer,
};
use padlink_link::wire::assignments;
use padlink_link::wire::beacon::Beacon;
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::{assert_json_round_trip, assert_stable, effect_frame, input_frame};
use crate::{entropy, generate};

pub(crate) fn input(frame: &[u8]) {
    let Ok(state) = InputState::decode(frame) else { return };
    let ours = input_frame(&state);
    assert!(ours.len() <= frame.len(), "our frame is never the longer one");
    assert_json_round_trip(&state);
    assert_eq!(InputState::decode(&ours), Ok(state));
}

pub(crate) fn output(frame: &[u8]) {
    let Ok(effect) = Effect::decode(frame) else { return };
    assert_eq!(effect.kind(), frame[0]);
    assert_json_round_trip(&effect);
    assert_stable(&effect, |effect| Effect::decode(&effect_frame(effect)));
}

pub(crate) fn device_list(payload: &[u8]) {
    let Ok(list) = DeviceList::decode(payload) else { return };
    assert_json_round_trip(&list);
    let essential_bytes = without_optional_parts(list.clone()).encode(ListBudget::Update).len();
    for budget in [ListBudget::Handshake, ListBudget::Update] {
        assert!(list.encode(budget).len() <= budget.bytes().max(essential_bytes), "{budget:?}");
        let sent = assert_stable(&list, |list| DeviceList::decode(&list.encode(budget)));
        let mut pairs = sent.devices.iter().zip(&list.devices);
        assert_eq!(sent.devices.len(), list.devices.len());
        assert!(pairs.all(|(sent, read)| sent.slot == read.slot && read.id.starts_with(&sent.id)));
    }
}

fn without_optional_parts(mut list: DeviceList) -> DeviceList {
    for device in &mut list.devices {
        device.objects.clear();
        device.ds3_identity.clear();
        device.analog_key_order = None;
        device.rest_mask = None;
        device.cap_sense_mask = 0;
        device.voice_phrases = false;
    }
    list
}

pub(crate) fn beacon(datagram: &[u8]) {
    let Ok(beacon) = Beacon::decode(datagram) else { return };
    assert_json_round_trip(&beacon);
    // A replacement character is longer than the byte that it stands for, so a name may be cut.
    let sent = assert_stable(&beacon, |beacon| Beacon::decode(&beacon.encode()));
    assert!(beacon.name.starts_with(&sent.name));
    assert_eq!((sent.link_port, sent.fingerprint), (beacon.link_port, beacon.fingerprint));
}

pub(crate) fn beacon_seeds() -> Vec<Vec<u8>> {
    let mut beacon = Beacon::default();
    beacon.link_port = 27500;
    beacon.fingerprint = "A7".repeat(32);
    beacon.name = "客厅".into();
    vec![beacon.encode()]
}

pub(crate) fn assignments(payload: &[u8]) {
    let Ok(message) = assignments::Message::decode(payload) else { return };
    assert_json_round_trip(&message);
    assert_eq!(message.encode(), payload, "a message has only one form");
}

pub(crate) fn assignments_seeds() -> Vec<Vec<u8>> {
    generated(|source| Ok(generate::assignments(source)?.encode()))
}

pub(crate) fn capabilities(bytes: &[u8]) {
    let offered = Capabilities::decode(bytes);
    assert_eq!(Capabilities::decode(&offered.encode()), offered);
    assert!(offered == Capabilities::default() || bytes[2..].starts_with(b"PLNK"));
}

pub(crate) fn capabilities_seeds() -> Vec<Vec<u8>> {
    generated(|source| Ok(generate::capabilities(source)?.encode()))
}

pub(crate) fn trailer(payload: &[u8]) {
    let Ok((frame, trailer)) = Trailer::split(payload) else { return };
    let mut ours = frame.to_vec();
    trailer.append(trailer.transitions(), trailer.trigger_marks(), &mut ours);
    let (same_frame, same) = Trailer::split(&ours).expect("our own trailer decodes");
    assert_eq!(same_frame, frame);
    assert!(same.transitions().eq(trailer.transitions()));
    assert!(same.trigger_marks().eq(trailer.trigger_marks()));
    let totals = |it: &Trailer| (it.epoch, it.travel, it.turn, it.is_motion_withheld);
    assert_eq!(totals(&same), totals(&trailer));
}

pub(crate) fn private(payload: &[u8]) {
    let Ok(message) = Extension::decode(payload) else { return };
    let ours = message.encode();
    assert_eq!(Extension::decode(&ours), Ok(message));
    // A reason that is not known reads as one of these.
    let stand_ins =
        [Extension::Goodbye(GoodbyeReason::Stopping), Extension::Access(Access::NotChosen)];
    assert!(payload.starts_with(&ours) || stand_ins.contains(&message));
    if let Extension::Haptics(block) = message {
        let pcm = block.unpack();
        assert_eq!(HapticsBlock::pack(0, pcm.as_chunks().0, &mut Vec::new()).unpack(), pcm);
    }
}

pub(crate) fn private_seeds() -> Vec<Vec<u8>> {
    let samples = &mut Vec::new();
    let goodbye = Extension::Goodbye(GoodbyeReason::Unpaired);
    let others =
        [Extension::Withdrawn(b"pad"), Extension::Ping(1), Extension::Pong(1), Extension::DialMe];
    let list =
        Message { kind: MessageKind::DEVICE_LIST, slot: 0, timestamp_us: 0, payload: b"list" };
    let fragments = Fragment::split(&list).map(Extension::Fragment);
    let haptics = Extension::Haptics(HapticsBlock::pack(144, &[[1; 8], [2; 8]], samples));
    let all = others
        .into_iter()
        .chain([goodbye, Extension::SonySum(&[0, 4]), Extension::WantsMotion(false)])
        .chain([Extension::Access(Access::Muted), haptics, Extension::PlaysHaptics(true)])
        .chain(fragments);
    all.map(|message| message.encode()).collect()
}

pub(crate) fn admission(bytes: &[u8]) {
    let Ok(message) = AdmissionMessage::decode(bytes) else { return };
    assert!(bytes.starts_with(&message.encode()));
    assert_eq!(AdmissionMessage::decode(&message.encode()), Ok(message));
}

pub(crate) fn admission_seeds() -> Vec<Vec<u8>> {
    use AdmissionMessage::{Heartbeat, IdentityInUse, ListEnd, ListPart};
    [Heartbeat, ListPart(b"li"), ListEnd(b"st"), IdentityInUse].map(|it| it.encode()).into()
}

/// Seeds for a format that has no golden frames.
fn generated(frame: fn(&mut Unstructured) -> Result<Vec<u8>>) -> Vec<Vec<u8>> {
    entropy::seeds().iter().flat_map(|choices| frame(&mut Unstructured::new(choices))).collect()
}
