//! What a node makes of a peer's device lists, and which lists it sends to whom.

use padlink_link::Sharing;
use padlink_link::testing::{Extension, GoodbyeReason, Message, MessageKind};
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_sim::{ProblemKind, RawPeer, TraceEvent, gamepad, seconds};

use crate::fixture::{Fixture, list_of, pressed};

fn frame(state: &InputState) -> Vec<u8> {
    let mut payload = Vec::new();
    state.encode(&mut payload);
    payload
}

fn listing(pads: &[(u8, &str)]) -> Vec<u8> {
    list_of(pads).encode(ListBudget::Update)
}

/// A scripted owner holds a button on pad `a`, in slot 0, which is player 1 in the office.
fn raw_owner() -> (Fixture, RawPeer) {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, "a")]));
    raw.send(MessageKind::INPUT, 0, &frame(&pressed()));
    fixture.settle();
    assert!(fixture.sees_press(fixture.office, 1));
    (fixture, raw)
}

fn lists_sent(fixture: &Fixture, raw: &mut RawPeer) -> Vec<DeviceList> {
    let lists = raw
        .new_messages(&fixture.world)
        .into_iter()
        .filter(|it| it.kind == MessageKind::DEVICE_LIST);
    lists.map(|it| DeviceList::decode(&it.payload).expect("a node's list is sound")).collect()
}

#[test]
fn a_change_of_settings_lets_no_overtaken_frame_in() {
    let (mut fixture, mut raw) = raw_owner();
    let payload = &frame(&InputState::default());
    let overtaken =
        raw.seal(&Message { kind: MessageKind::INPUT, slot: 0, timestamp_us: 0, payload });
    raw.send(MessageKind::INPUT, 0, &frame(&pressed()));
    fixture.settle();
    fixture.edit_peer(fixture.office, raw.host, |peer| peer.gamepad_only = false);
    raw.send_sealed(&overtaken);
    fixture.settle();
    assert_eq!(fixture.shown(), [pressed()]);
}

#[test]
fn a_device_that_is_renamed_and_changes_slot_carries_on_in_place() {
    let (mut fixture, mut raw) = raw_owner();
    let mut list = list_of(&[(1, "b"), (7, "a")]);
    list.devices[1].name = "Renamed".to_owned();
    raw.send(MessageKind::DEVICE_LIST, 0, &list.encode(ListBudget::Update));
    fixture.settle();
    fixture.assert_seats(fixture.office, &[("a", 1), ("b", 2)]);
    assert_eq!(fixture.shown(), [pressed()]);
    assert_eq!(
        fixture.count(fixture.office, |it| matches!(it, TraceEvent::DeviceChanged { .. })),
        1
    );

    raw.send(MessageKind::INPUT, 7, &frame(&InputState::default()));
    fixture.settle();
    assert!(!fixture.sees_press(fixture.office, 1));
}

#[test]
fn a_reused_slot_is_a_removal_and_an_addition_and_late_frames_miss_the_newcomer() {
    let (mut fixture, mut raw) = raw_owner();
    let payload = &frame(&pressed());
    let late = raw.seal(&Message { kind: MessageKind::INPUT, slot: 0, timestamp_us: 0, payload });
    raw.send(MessageKind::DEVICE_LIST, 0, &listing(&[(0, "b")]));
    raw.send_sealed(&late);
    fixture.settle();
    fixture.assert_seats(fixture.office, &[("b", 2)]);
    assert_eq!([1, 2].map(|number| fixture.sees_press(fixture.office, number)), [false, false]);

    raw.send(MessageKind::INPUT, 0, payload);
    fixture.settle();
    assert!(fixture.sees_press(fixture.office, 2));
}

#[test]
fn a_list_or_an_input_that_was_overtaken_is_ignored() {
    let (mut fixture, mut raw) = raw_owner();
    let [released, held] = [InputState::default(), pressed()].map(|state| frame(&state));
    let input = |timestamp_us, payload| Message {
        kind: MessageKind::INPUT,
        slot: 0,
        timestamp_us,
        payload,
    };
    let sealed = [
        Message { kind: MessageKind::DEVICE_LIST, ..input(0, &listing(&[])) },
        input(0, &released),
        input(50, &released),
        Message { kind: MessageKind::DEVICE_LIST, ..input(0, &listing(&[(0, "a")])) },
        input(60, &held),
    ]
    .map(|message| raw.seal(&message));
    sealed.iter().rev().for_each(|datagram| raw.send_sealed(datagram));
    fixture.settle();
    fixture.assert_seats(fixture.office, &[("a", 1)]);
    assert_eq!(fixture.shown(), [pressed()]);
}

#[test]
fn malformed_payloads_and_unoffered_private_messages_do_nothing_under_a_valid_key() {
    let (mut fixture, mut raw) = raw_owner();
    fixture.world.plug(fixture.office, "own");
    let before_len = fixture.world.trace().records().len();
    for kind in (0..16).map(MessageKind) {
        for payload in [&[][..], &[0xff], &[0xff; 40]] {
            raw.send(kind, if kind == MessageKind::AUDIO { 9 } else { 0 }, payload);
        }
    }
    for pads in [[(0, "x"), (0, "y")], [(0, "x"), (1, "x")], [(0, "x"), (1, "")]] {
        raw.send(MessageKind::DEVICE_LIST, 0, &listing(&pads));
    }
    raw.send(MessageKind::INPUT, 9, &frame(&InputState::default()));
    raw.send(MessageKind::EXTENSION, 0, &Extension::Goodbye(GoodbyeReason::Stopping).encode());
    fixture.settle();
    for record in &fixture.world.trace().records()[before_len..] {
        assert!(
            matches!(record.event, TraceEvent::Sent(_) | TraceEvent::Arrived { .. }),
            "{record:?}"
        );
    }
    assert!(fixture.sees_press(fixture.office, 1));
}

#[test]
fn a_peer_gets_full_lists_only_if_its_own_was_one() {
    for extended in [false, true] {
        let mut fixture = Fixture::unpaired(1);
        let mut list = list_of(&[]);
        list.extended = extended;
        let mut raw = fixture.add_raw_peer_of(fixture.den, &list);
        assert_eq!(raw.first_list.machine_name, "den");
        fixture.world.run_for(seconds(10));
        let lists = lists_sent(&fixture, &mut raw);
        assert!(lists.len() >= 5, "it is repeated");
        assert!(lists.iter().all(|list| list.extended == extended && list.devices.len() == 1));
    }
}

#[test]
fn a_list_too_large_for_an_old_peer_is_withheld_and_reported_once() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.den, &DeviceList::default());
    let pads: Vec<_> = (0..100)
        .map(|number| fixture.world.plug_device(fixture.den, gamepad(&format!("{number:032}"))))
        .collect();
    fixture.world.run_for(seconds(5));
    assert_eq!(fixture.problems(fixture.den), [ProblemKind::ListTooLarge]);
    assert!(raw.new_messages(&fixture.world).iter().all(|heard| heard.payload.len() <= 3800));

    pads.into_iter().for_each(|pad| fixture.world.unplug(pad));
    assert_eq!(fixture.problems(fixture.den), [ProblemKind::ListTooLarge, ProblemKind::ListFits]);
    assert_eq!(lists_sent(&fixture, &mut raw).last().unwrap().devices.len(), 1);
}

#[test]
fn no_private_message_reaches_a_peer_that_did_not_offer_them() {
    for ending in 0..3 {
        let mut fixture = Fixture::unpaired(1);
        let mut raw = fixture.add_raw_peer_of(fixture.den, &list_of(&[]));
        raw.send(MessageKind::EXTENSION, 0, &Extension::Ping(1).encode());
        fixture.world.run_for(seconds(7));
        fixture.edit_peer(fixture.den, raw.host, |peer| peer.sharing = Sharing::Only([].into()));
        fixture.edit_peer(fixture.den, raw.host, |peer| peer.sharing = Sharing::All);
        let den = fixture.world.node(fixture.den);
        let peer = fixture.world.fingerprint(raw.host);
        match ending {
            0 => den.stop(),
            1 => fixture.world.finish(den.revoke(peer)).unwrap(),
            _ => (0..256).for_each(|number| {
                let device = fixture.world.plug(fixture.den, &format!("{number}"));
                fixture.world.unplug(device);
            }),
        }
        fixture.world.run_for(seconds(5));
        assert_eq!(fixture.links_made_and_ended(fixture.den), (1, 1));
        let heard = raw.new_messages(&fixture.world);
        assert!(heard.iter().any(|it| it.kind == MessageKind::KEEPALIVE));
        assert!(heard.iter().all(|it| it.kind != MessageKind::EXTENSION));
    }
}
