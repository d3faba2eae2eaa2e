//! What a node makes of a peer's device lists, and which lists it sends to whom.

use padlink_link::Sharing;
use padlink_link::testing::{Farewell, Kind, Message, Private};
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_sim::{Happening, RawPeer, Trouble, gamepad, seconds};

use crate::stage::{Stage, list_of, pressed};

fn frame(state: &InputState) -> Vec<u8> {
    let mut payload = Vec::new();
    state.encode(&mut payload);
    payload
}

fn listing(pads: &[(u8, &str)]) -> Vec<u8> {
    list_of(pads).encode(ListBudget::Update)
}

/// A scripted owner holds a button on pad `a`, in slot 0, which is player 1 in the office.
fn raw_owner() -> (Stage, RawPeer) {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.office, &list_of(&[(0, "a")]));
    raw.send(Kind::INPUT, 0, &frame(&pressed()));
    stage.settle();
    assert!(stage.sees_press(stage.office, 1));
    (stage, raw)
}

fn lists_heard(stage: &Stage, raw: &mut RawPeer) -> Vec<DeviceList> {
    let lists = raw.hear(&stage.world).into_iter().filter(|it| it.kind == Kind::DEVICE_LIST);
    lists.map(|it| DeviceList::decode(&it.payload).expect("a node's list is sound")).collect()
}

#[test]
fn a_change_of_settings_lets_no_overtaken_frame_in() {
    let (mut stage, mut raw) = raw_owner();
    let payload = &frame(&InputState::default());
    let overtaken = raw.seal(&Message { kind: Kind::INPUT, slot: 0, timestamp_us: 0, payload });
    raw.send(Kind::INPUT, 0, &frame(&pressed()));
    stage.settle();
    stage.edit_peer(stage.office, raw.host, |peer| peer.gamepad_only = false);
    raw.send_sealed(&overtaken);
    stage.settle();
    assert_eq!(stage.shown(), [pressed()]);
}

#[test]
fn a_device_that_is_renamed_and_changes_slot_carries_on_in_place() {
    let (mut stage, mut raw) = raw_owner();
    let mut list = list_of(&[(1, "b"), (7, "a")]);
    list.devices[1].name = "Renamed".to_owned();
    raw.send(Kind::DEVICE_LIST, 0, &list.encode(ListBudget::Update));
    stage.settle();
    stage.assert_seats(stage.office, &[("a", 1), ("b", 2)]);
    assert_eq!(stage.shown(), [pressed()]);
    assert_eq!(stage.count(stage.office, |it| matches!(it, Happening::DeviceChanged { .. })), 1);

    raw.send(Kind::INPUT, 7, &frame(&InputState::default()));
    stage.settle();
    assert!(!stage.sees_press(stage.office, 1));
}

#[test]
fn a_reused_slot_is_a_removal_and_an_addition_and_late_frames_miss_the_newcomer() {
    let (mut stage, mut raw) = raw_owner();
    let payload = &frame(&pressed());
    let late = raw.seal(&Message { kind: Kind::INPUT, slot: 0, timestamp_us: 0, payload });
    raw.send(Kind::DEVICE_LIST, 0, &listing(&[(0, "b")]));
    raw.send_sealed(&late);
    stage.settle();
    stage.assert_seats(stage.office, &[("b", 2)]);
    assert_eq!([1, 2].map(|number| stage.sees_press(stage.office, number)), [false, false]);

    raw.send(Kind::INPUT, 0, payload);
    stage.settle();
    assert!(stage.sees_press(stage.office, 2));
}

#[test]
fn a_list_or_an_input_that_was_overtaken_is_ignored() {
    let (mut stage, mut raw) = raw_owner();
    let [released, held] = [InputState::default(), pressed()].map(|state| frame(&state));
    let input =
        |timestamp_us, payload| Message { kind: Kind::INPUT, slot: 0, timestamp_us, payload };
    let sealed = [
        Message { kind: Kind::DEVICE_LIST, ..input(0, &listing(&[])) },
        input(0, &released),
        input(50, &released),
        Message { kind: Kind::DEVICE_LIST, ..input(0, &listing(&[(0, "a")])) },
        input(60, &held),
    ]
    .map(|message| raw.seal(&message));
    sealed.iter().rev().for_each(|datagram| raw.send_sealed(datagram));
    stage.settle();
    stage.assert_seats(stage.office, &[("a", 1)]);
    assert_eq!(stage.shown(), [pressed()]);
}

#[test]
fn malformed_payloads_and_unoffered_private_messages_do_nothing_under_a_valid_key() {
    let (mut stage, mut raw) = raw_owner();
    stage.world.plug(stage.office, "own");
    let calm = stage.world.trace().records().len();
    for kind in (0..16).map(Kind) {
        for payload in [&[][..], &[0xff], &[0xff; 40]] {
            raw.send(kind, if kind == Kind::AUDIO { 9 } else { 0 }, payload);
        }
    }
    for pads in [[(0, "x"), (0, "y")], [(0, "x"), (1, "x")], [(0, "x"), (1, "")]] {
        raw.send(Kind::DEVICE_LIST, 0, &listing(&pads));
    }
    raw.send(Kind::INPUT, 9, &frame(&InputState::default()));
    raw.send(Kind::PRIVATE, 0, &Private::Goodbye(Farewell::Stopping).encode());
    stage.settle();
    for record in &stage.world.trace().records()[calm..] {
        assert!(
            matches!(record.what, Happening::Sent(_) | Happening::Arrived { .. }),
            "{record:?}"
        );
    }
    assert!(stage.sees_press(stage.office, 1));
}

#[test]
fn a_peer_gets_full_lists_only_if_its_own_was_one() {
    for extended in [false, true] {
        let (mut stage, mut list) = (Stage::strangers(1), list_of(&[]));
        list.extended = extended;
        let mut raw = stage.add_raw_peer_of(stage.den, &list);
        assert_eq!(raw.first_list.machine_name, "den");
        stage.world.run_for(seconds(10));
        let lists = lists_heard(&stage, &mut raw);
        assert!(lists.len() >= 5, "it is repeated");
        assert!(lists.iter().all(|list| list.extended == extended && list.devices.len() == 1));
    }
}

#[test]
fn a_list_too_large_for_an_old_peer_is_withheld_and_reported_once() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.den, &DeviceList::default());
    let crowd: Vec<_> = (0..100)
        .map(|number| stage.world.plug_device(stage.den, gamepad(&format!("{number:032}"))))
        .collect();
    stage.world.run_for(seconds(5));
    assert_eq!(stage.troubles(stage.den), [Trouble::ListTooLarge]);
    assert!(raw.hear(&stage.world).iter().all(|heard| heard.payload.len() <= 3800));

    crowd.into_iter().for_each(|pad| stage.world.unplug(pad));
    assert_eq!(stage.troubles(stage.den), [Trouble::ListTooLarge, Trouble::ListFits]);
    assert_eq!(lists_heard(&stage, &mut raw).last().unwrap().devices.len(), 1);
}

#[test]
fn no_private_message_reaches_a_peer_that_did_not_offer_them() {
    for ending in 0..3 {
        let mut stage = Stage::strangers(1);
        let mut raw = stage.add_raw_peer_of(stage.den, &list_of(&[]));
        raw.send(Kind::PRIVATE, 0, &Private::Ping(1).encode());
        stage.world.run_for(seconds(7));
        stage.edit_peer(stage.den, raw.host, |peer| peer.sharing = Sharing::Only([].into()));
        stage.edit_peer(stage.den, raw.host, |peer| peer.sharing = Sharing::All);
        let (den, peer) = (stage.world.node(stage.den), stage.world.fingerprint(raw.host));
        match ending {
            0 => den.stop(),
            1 => stage.world.finish(den.revoke(peer)).unwrap(),
            _ => (0..256).for_each(|number| {
                let visitor = stage.world.plug(stage.den, &format!("{number}"));
                stage.world.unplug(visitor);
            }),
        }
        stage.world.run_for(seconds(5));
        assert_eq!(stage.links_made_and_ended(stage.den), (1, 1));
        let heard = raw.hear(&stage.world);
        assert!(heard.iter().any(|it| it.kind == Kind::KEEPALIVE));
        assert!(heard.iter().all(|it| it.kind != Kind::PRIVATE));
    }
}
