//! An owner chooses which player its pad is, once the consumer allows that.

use padlink_link::RequestError;
use padlink_link::ports::Player;
use padlink_link::testing::Kind;
use padlink_link::wire::assignments::{Body, Message, Reply, Status};
use padlink_sim::{RawPeer, millis};

use crate::stage::{BAD_WIFI, Stage, keyboard, list_of};

fn allowed(seed: u64) -> Stage {
    let mut stage = Stage::linked(seed);
    stage.edit_peer(stage.office, stage.den, |peer| peer.allow_assignments = true);
    stage
}

/// The den asks for its device to be player `number` in the office, or with 0 no player.
fn ask(stage: &mut Stage, id: &str, number: u8) -> Result<Reply, RequestError> {
    let (den, office) = (stage.world.node(stage.den), stage.world.fingerprint(stage.office));
    stage.world.finish(den.assign_at(office, id, Player::from_number(number)))
}

#[track_caller]
fn refusal(result: Result<Reply, RequestError>) -> Status {
    let Err(RequestError::Refused(status)) = result else { panic!("{result:?}") };
    status
}

fn exchange(stage: &mut Stage, raw: &mut RawPeer, number: u8, body: Body) -> Reply {
    let request = Message { request_id: [number; 16], device_id: "pad".to_owned(), body };
    raw.send(Kind::ASSIGNMENTS, 0, &request.encode());
    stage.settle();
    let heard = raw.hear(&stage.world).into_iter().find(|it| it.kind == Kind::ASSIGNMENTS);
    match heard.map(|it| Message::decode(&it.payload)) {
        Some(Ok(Message { body: Body::Reply(reply), .. })) => reply,
        other => panic!("the answer is {other:?}"),
    }
}

#[test]
fn a_request_is_denied_until_the_consumer_allows_that_peer() {
    let mut stage = Stage::linked(1);
    assert_eq!(refusal(ask(&mut stage, "pad", 4)), Status::Denied);
    stage.assert_seats(stage.office, &[("pad", 1)]);

    stage.edit_peer(stage.office, stage.den, |peer| peer.allow_assignments = true);
    let table = ask(&mut stage, "pad", 4).unwrap().slots;
    assert_eq!(table.iter().filter(|it| it.assigned).map(|it| it.index).collect::<Vec<_>>(), [3]);
    stage.assert_seats(stage.office, &[("pad", 4)]);
    assert_eq!(refusal(ask(&mut stage, "missing", 4)), Status::Unavailable);

    ask(&mut stage, "pad", 0).unwrap();
    stage.assert_seats(stage.office, &[("pad", 0)]);
}

#[test]
fn a_gamepad_only_peer_cannot_assign_a_keyboard() {
    let mut stage = allowed(1);
    stage.world.plug_device(stage.den, keyboard("keys"));
    stage.settle();
    assert_eq!(refusal(ask(&mut stage, "keys", 2)), Status::Denied);
}

#[test]
fn requests_get_through_a_bad_network_and_are_carried_out_once() {
    for seed in 0..4 {
        let mut stage = allowed(seed);
        stage.world.set_conditions(BAD_WIFI);
        for number in 2..=6 {
            ask(&mut stage, "pad", number).unwrap();
            stage.assert_seats(stage.office, &[("pad", number)]);
        }
        assert_eq!(stage.pads_made_and_removed(), (6, 5));
    }
}

#[test]
fn a_repeat_gets_its_old_reply_and_a_stale_or_clashing_request_changes_nothing() {
    let mut stage = Stage::strangers(1);
    let raw = &mut stage.add_raw_peer_of(stage.office, &list_of(&[(0, "pad")]));
    stage.edit_peer(stage.office, raw.host, |peer| peer.allow_assignments = true);
    let set = |revision, slot| Body::Set { revision, slot, assigned: true };

    let first = exchange(&mut stage, raw, 1, Body::Query).revision;
    let moved = exchange(&mut stage, raw, 2, set(first, 4));
    let stale = exchange(&mut stage, raw, 3, set(first, 5));
    assert_eq!((stale.status, &stale.slots), (Status::Stale, &moved.slots));
    assert_eq!(exchange(&mut stage, raw, 4, set(stale.revision, 6)).status, Status::Ok);
    assert_eq!(exchange(&mut stage, raw, 2, set(first, 4)), moved);
    assert_eq!(exchange(&mut stage, raw, 2, set(first, 8)).status, Status::Invalid);
    stage.assert_seats(stage.office, &[("pad", 7)]);
}

#[test]
fn an_unanswered_request_is_repeated_every_half_second_for_five() {
    let mut stage = Stage::strangers(1);
    let mut raw = stage.add_raw_peer_of(stage.den, &list_of(&[]));
    let (den, peer) = (stage.world.node(stage.den), stage.world.fingerprint(raw.host));
    let start = stage.world.now();
    let result = stage.world.finish(den.assignments_at(peer, "pad"));
    assert!(matches!(result, Err(RequestError::NoAnswer)));
    assert_eq!(stage.world.now() - start, millis(5000));

    let mut copies = raw.hear(&stage.world);
    copies.retain(|it| it.kind == Kind::ASSIGNMENTS);
    assert!(copies.iter().map(|it| it.at).eq((0..10).map(|count| start + millis(500) * count)));
    assert!(copies.iter().all(|it| it.payload == copies[0].payload));
}
