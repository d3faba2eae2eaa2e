//! The endpoint's command queue: order, deadlines and cancellation.

use padlink_drpc::model::CommandKind::{self, Assail, Emote, Who};
use padlink_drpc::model::CommandOperation::{Cancel, Query};
use padlink_drpc::model::CommandState::{Accepted, Cancelled, Executed, TimedOut};
use padlink_drpc::model::{
    CommandResult, EventPollResult, LookTarget, MessageCommand, StateEvent, StateUpdate,
};
use padlink_drpc::{ClientOptions, EndpointOptions, Version};
use padlink_sim::drpc::GameFaults;
use padlink_sim::{millis, seconds};

use crate::{Fixture, state};

fn query(fixture: &mut Fixture, command_id: u32) -> CommandResult {
    fixture.command(Query { command_id, wait_ms: 0 })
}

fn stuck() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.rig.set_game_faults(GameFaults { stuck: true, ..GameFaults::default() });
    fixture
}

fn emotes(count: u8) -> impl Iterator<Item = CommandKind> {
    (0..count).map(|code| Emote { code })
}

#[test]
fn commands_start_in_order_one_to_a_tick() {
    let mut fixture = Fixture::new();
    emotes(5).for_each(|emote| _ = fixture.submit(emote, 1000, 0));
    fixture.rig.world.run_for(millis(100));
    let starts = [1, 2, 3, 4, 5].map(|id| query(&mut fixture, id).status()?.started_tick_ms);
    assert!(starts.array_windows().all(|[one, next]| Some(one.unwrap() + 10) == *next));
    assert_eq!(fixture.rig.started(), Vec::from_iter(emotes(5)));
}

#[test]
fn a_queued_command_that_is_late_or_cancelled_never_starts() {
    let mut fixture = Fixture::new();
    emotes(10).for_each(|emote| _ = fixture.submit(emote, 1000, 0));
    fixture.submit(Assail, 20, 0);
    fixture.submit(Assail, 1000, 0);
    assert_eq!(state(&fixture.command(Cancel { command_id: 12 })), Some(Cancelled));
    fixture.rig.world.run_for(seconds(2));
    let states = [10, 11, 12].map(|id| state(&query(&mut fixture, id)));
    assert_eq!(states, [Executed, TimedOut, Cancelled].map(Some));
    assert_eq!(fixture.rig.started(), Vec::from_iter(emotes(10)));
}

#[test]
fn a_reply_is_held_until_the_wait_or_the_deadline_ends() {
    let mut fixture = stuck();
    for (timeout_ms, wait_ms, expected) in [(5000, 300, Accepted), (300, 1000, TimedOut)] {
        let asked = fixture.rig.world.now();
        assert_eq!(state(&fixture.submit(Assail, timeout_ms, wait_ms)), Some(expected));
        assert!((millis(300)..millis(315)).contains(&(fixture.rig.world.now() - asked)));
    }
}

#[test]
fn the_sixty_fifth_is_busy_until_one_has_ended() {
    let mut fixture = stuck();
    assert!(emotes(64).all(|emote| state(&fixture.submit(emote, 5000, 0)) == Some(Accepted)));
    assert_eq!(fixture.submit(Assail, 5000, 0), CommandResult::Busy);
    fixture.command(Cancel { command_id: 7 });
    assert_eq!(fixture.submit(Assail, 5000, 0).status().map(|it| it.command_id), Some(65));
    assert_eq!(query(&mut fixture, 7), CommandResult::NotFound);
}

#[test]
fn an_ended_command_stays_the_same_for_thirty_seconds_and_across_connections() {
    let mut fixture = Fixture::new();
    let ended = fixture.submit(Assail, 1000, 1000);
    assert_eq!(state(&ended), Some(Executed));
    drop(fixture.client);
    fixture.client = fixture.rig.connect(&ClientOptions::default()).unwrap();

    for (span, expected) in [(29, ended), (1, CommandResult::NotFound)] {
        fixture.rig.world.run_for(seconds(span));
        fixture.submit(Assail, 1000, 0);
        assert_eq!(fixture.command(Cancel { command_id: 1 }), expected);
    }
}

#[test]
fn a_question_asked_twice_goes_to_the_server_once() {
    let mut fixture = Fixture::new();
    assert_eq!(state(&fixture.submit(Who, 1000, 20)), Some(Accepted));
    let answer = fixture.submit(Who, 1000, 1000);
    assert!(matches!(answer, CommandResult::Who { list, .. } if list.players.len() == 2));
    assert_eq!(fixture.rig.started(), [Who]);
}

#[test]
fn a_game_with_no_hook_takes_no_operation() {
    let mut fixture = Fixture::new();
    fixture.submit(Assail, 1000, 1000);
    fixture.rig.set_game_faults(GameFaults { unhooked: true, ..GameFaults::default() });
    let results = [
        fixture.submit(Assail, 1000, 0),
        query(&mut fixture, 1),
        fixture.command(Cancel { command_id: 1 }),
    ];
    assert_eq!(results, [const { CommandResult::Unavailable }; 3]);
}

#[test]
fn from_1_10_a_look_is_never_hurried_or_cancelled() {
    let look = CommandKind::Look { target: LookTarget::Ahead };
    for (version, timeout_ms, after_cancel) in
        [(Version::V1_9, 200, Cancelled), (Version::V1_10, 3000, Accepted)]
    {
        let mut options = EndpointOptions::new(0);
        options.versions = version..=version;
        let mut fixture = Fixture::with(options);
        fixture.rig.set_game_faults(GameFaults { stuck: true, ..GameFaults::default() });

        let status = fixture.submit(look.clone(), 200, 50).status().cloned().unwrap();

        assert_eq!(status.deadline_tick_ms - status.enqueued_tick_ms, timeout_ms);
        assert_eq!(state(&fixture.command(Cancel { command_id: 1 })), Some(after_cancel));
    }
}

#[test]
fn a_program_that_knows_only_plain_messages_still_gets_every_line() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.client.version(), Version::V1_10);
    let say = MessageCommand::Say { content: "hi".into() };
    fixture.submit(CommandKind::Message { command: say }, 1000, 1000);

    let Ok(EventPollResult::Events { events }) =
        fixture.rig.world.finish(fixture.client.poll(0, 0))
    else {
        panic!("there are events");
    };
    let is_hi = |event: &StateEvent| matches!(&event.update, StateUpdate::Message { text, .. } if *text == "hi");
    assert!(events.iter().any(is_hi), "{events:?}");
}
