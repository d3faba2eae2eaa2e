//! An owner chooses which player its pad is, once the consumer allows that.

use padlink_link::RequestError;
use padlink_link::ports::Player;
use padlink_link::testing::MessageKind;
use padlink_link::wire::assignments::{Body, Message, Reply, Status};
use padlink_sim::{RawPeer, millis, seconds};

use crate::fixture::{BAD_WIFI, Fixture, keyboard, list_of, press};

fn allowed(seed: u64) -> Fixture {
    let mut fixture = Fixture::linked(seed);
    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.allow_assignments = true);
    fixture
}

/// The den asks for its device to be player `number` in the office, or with 0 no player.
fn ask(fixture: &mut Fixture, id: &str, number: u8) -> Result<Reply, RequestError> {
    let den = fixture.world.node(fixture.den);
    let office = fixture.world.fingerprint(fixture.office);
    fixture.world.finish(den.assign_at(office, id, Player::from_number(number)))
}

/// The numbers of the players that the den's pad feeds.
fn players(fixture: &Fixture) -> Vec<u8> {
    let device = fixture.world.node(fixture.office).status().remote.remove(0);
    device.players.into_iter().map(Player::number).collect()
}

/// The office makes the pad these players.
fn assign(fixture: &mut Fixture, numbers: &[u8]) {
    let office = fixture.world.node(fixture.office);
    let den = fixture.world.fingerprint(fixture.den);
    let players: Vec<_> = numbers.iter().copied().filter_map(Player::from_number).collect();
    fixture.world.finish(office.assign_players(den, "pad", &players)).expect("the pad is there");
}

#[track_caller]
fn refusal(result: Result<Reply, RequestError>) -> Status {
    let Err(RequestError::Refused(status)) = result else { panic!("{result:?}") };
    status
}

fn exchange(fixture: &mut Fixture, raw: &mut RawPeer, number: u8, body: Body) -> Reply {
    let request = Message { request_id: [number; 16], device_id: "pad".to_owned(), body };
    raw.send(MessageKind::ASSIGNMENTS, 0, &request.encode());
    fixture.settle();
    let heard =
        raw.new_messages(&fixture.world).into_iter().find(|it| it.kind == MessageKind::ASSIGNMENTS);
    match heard.map(|it| Message::decode(&it.payload)) {
        Some(Ok(Message { body: Body::Reply(reply), .. })) => reply,
        other => panic!("the answer is {other:?}"),
    }
}

#[test]
fn a_request_is_denied_until_the_consumer_allows_that_peer() {
    let mut fixture = Fixture::linked(1);
    assert_eq!(refusal(ask(&mut fixture, "pad", 4)), Status::Denied);
    fixture.assert_seats(fixture.office, &[("pad", 1)]);

    fixture.edit_peer(fixture.office, fixture.den, |peer| peer.allow_assignments = true);
    let table = ask(&mut fixture, "pad", 4).unwrap().slots;
    assert_eq!(table.iter().filter(|it| it.assigned).map(|it| it.index).collect::<Vec<_>>(), [3]);
    fixture.assert_seats(fixture.office, &[("pad", 4)]);
    assert_eq!(refusal(ask(&mut fixture, "missing", 4)), Status::Unavailable);

    ask(&mut fixture, "pad", 0).unwrap();
    fixture.assert_seats(fixture.office, &[("pad", 0)]);
}

#[test]
fn a_gamepad_only_peer_cannot_assign_a_keyboard() {
    let mut fixture = allowed(1);
    fixture.world.plug_device(fixture.den, keyboard("keys"));
    fixture.settle();
    assert_eq!(refusal(ask(&mut fixture, "keys", 2)), Status::Denied);
}

#[test]
fn requests_get_through_a_bad_network_and_are_carried_out_once() {
    for seed in 0..4 {
        let mut fixture = allowed(seed);
        fixture.world.set_conditions(BAD_WIFI);
        for number in 2..=6 {
            ask(&mut fixture, "pad", number).unwrap();
            fixture.assert_seats(fixture.office, &[("pad", number)]);
        }
        assert_eq!(fixture.pads_made_and_removed(), (6, 5));
    }
}

#[test]
fn a_repeat_gets_its_old_reply_and_a_stale_or_clashing_request_changes_nothing() {
    let mut fixture = Fixture::unpaired(1);
    let raw = &mut fixture.add_raw_peer_of(fixture.office, &list_of(&[(0, "pad")]));
    fixture.edit_peer(fixture.office, raw.host, |peer| peer.allow_assignments = true);
    let set = |revision, slot| Body::Set { revision, slot, assigned: true };

    let first = exchange(&mut fixture, raw, 1, Body::Query).revision;
    let moved = exchange(&mut fixture, raw, 2, set(first, 4));
    let stale = exchange(&mut fixture, raw, 3, set(first, 5));
    assert_eq!((stale.status, &stale.slots), (Status::Stale, &moved.slots));
    assert_eq!(exchange(&mut fixture, raw, 4, set(stale.revision, 6)).status, Status::Ok);
    assert_eq!(exchange(&mut fixture, raw, 2, set(first, 4)), moved);
    assert_eq!(exchange(&mut fixture, raw, 2, set(first, 8)).status, Status::Invalid);
    assert_eq!(players(&fixture), [1, 5, 7]);
}

#[test]
fn an_unanswered_request_is_repeated_every_half_second_for_five() {
    let mut fixture = Fixture::unpaired(1);
    let mut raw = fixture.add_raw_peer_of(fixture.den, &list_of(&[]));
    let den = fixture.world.node(fixture.den);
    let peer = fixture.world.fingerprint(raw.host);
    let start = fixture.world.now();
    let result = fixture.world.finish(den.assignments_at(peer, "pad"));
    assert!(matches!(result, Err(RequestError::NoAnswer)));
    assert_eq!(fixture.world.now() - start, millis(5000));

    let mut copies = raw.new_messages(&fixture.world);
    copies.retain(|it| it.kind == MessageKind::ASSIGNMENTS);
    assert!(copies.iter().map(|it| it.at).eq((0..10).map(|count| start + millis(500) * count)));
    assert!(copies.iter().all(|it| it.payload == copies[0].payload));
}

#[test]
fn one_pad_feeds_several_players_beside_another_and_still_does_after_a_restart() {
    let mut fixture = Fixture::linked(1);
    fixture.world.plug(fixture.den, "second");
    fixture.settle();
    assign(&mut fixture, &[1, 2, 4]);
    fixture.world.stop(fixture.office);
    fixture.world.start(fixture.office);
    fixture.wait_until_linked(seconds(5));

    fixture.world.set_input(fixture.pad, press);
    fixture.settle();
    let seen =
        |fixture: &Fixture| [1, 2, 3, 4].map(|number| fixture.sees_press(fixture.office, number));
    assert_eq!(seen(&fixture), [true, true, false, true]);

    assign(&mut fixture, &[4]);
    assert_eq!(seen(&fixture), [false, false, false, true]);
    assert_eq!(fixture.world.virtual_state(fixture.office, 1), None);
}

#[test]
fn such_a_pad_plays_one_player_s_rumble_at_a_time_and_never_their_sum() {
    let mut fixture = Fixture::linked(1);
    assign(&mut fixture, &[1, 2]);
    fixture.rumble_at((fixture.office, 2), 30_000, Some(millis(300)));
    fixture.world.run_for(millis(100));
    fixture.rumble_at((fixture.office, 1), 20_000, Some(millis(100)));
    fixture.world.run_for(seconds(1));
    assert_eq!(fixture.levels(fixture.pad), [30_000, 20_000, 30_000, 0]);
}
