//! The controller keeps its state right through restarts and overflows.

use padlink_drpc::model::{BulletinAction, CommandKind, CommandResult, TransferTarget};
use padlink_drpc::{ClientOptions, CommandError, EndpointOptions, Update, Version};
use padlink_sim::drpc::{GameFaults, Rig};
use padlink_sim::{millis, seconds};

use crate::followed;

fn submit(rig: &mut Rig, kind: CommandKind) -> Result<CommandResult, CommandError> {
    let commander = rig.commander();
    rig.world.finish(commander.submit(kind, 1000, 1000))
}

fn gold(rig: &mut Rig) -> Option<u32> {
    assert_eq!(rig.converge(seconds(2)), Ok(()));
    Some(rig.state()?.character?.gold)
}

/// The names of the updates that are not routine.
fn notable_updates(rig: &Rig) -> Vec<String> {
    let updates = rig.updates();
    let notable = updates.iter().filter(|it| !matches!(it, Update::Events(_) | Update::Health(_)));
    notable
        .map(|it| format!("{it:?}").chars().take_while(char::is_ascii_alphabetic).collect())
        .collect()
}

#[test]
fn a_new_instance_replaces_the_state_and_knows_no_old_command() {
    let mut rig = followed(EndpointOptions::new(0));
    let gift = CommandKind::GiveGold { amount: 100, target: TransferTarget::Object { id: 2 } };
    submit(&mut rig, gift).unwrap();
    assert_eq!(gold(&mut rig), Some(400));

    rig.world.kill(rig.game);
    rig.world.run_for(seconds(3));
    assert_eq!(rig.state(), None);
    assert_eq!(submit(&mut rig, CommandKind::Assail), Err(CommandError::Disconnected));
    rig.world.start(rig.game);
    assert_eq!(gold(&mut rig), Some(500));

    let commander = rig.commander();
    assert_eq!(rig.world.finish(commander.query(1, 0)), Ok(CommandResult::NotFound));
    assert_eq!(rig.started(), []);
    let expected = ["Connected", "Synchronized", "Disconnected", "Connected", "Synchronized"];
    assert_eq!(notable_updates(&rig), expected);
    let ids = Vec::from_iter(rig.updates().iter().filter_map(|update| match update {
        Update::Connected(hello, _) => Some(hello.dll_instance_id),
        _ => None,
    }));
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn an_overflow_during_a_change_of_map_costs_a_snapshot_and_not_the_connection() {
    let mut options = EndpointOptions::new(0);
    options.queue_bytes = 100;
    let mut rig = followed(options);
    rig.set_game_faults(GameFaults { chat_lines: 10, changing_map: true, ..GameFaults::default() });
    submit(&mut rig, CommandKind::Diagnostic).unwrap();
    rig.world.run_for(seconds(5));
    rig.set_game_faults(GameFaults::default());
    assert_eq!(gold(&mut rig), Some(500));
    assert_eq!(notable_updates(&rig)[2..], ["Resyncing", "Unavailable", "Synchronized"]);
}

#[test]
fn a_command_that_the_version_lacks_is_refused_before_it_is_sent() {
    let mut options = EndpointOptions::new(0);
    options.versions = Version::V1_8..=Version::V1_8;
    let mut rig = followed(options);
    let open = CommandKind::Bulletin { revision: 0, action: BulletinAction::OpenServerList };
    assert!(matches!(submit(&mut rig, open), Err(CommandError::Invalid(_))));
    submit(&mut rig, CommandKind::Assail).unwrap();
    assert_eq!((rig.started(), notable_updates(&rig).len()), (vec![CommandKind::Assail], 2));
}

#[test]
fn a_controller_that_is_waiting_its_turn_learns_at_once_that_the_game_has_ended() {
    let mut rig = Rig::new(0, EndpointOptions::new(0));
    let _served = rig.connect(&ClientOptions::default()).unwrap();
    rig.follow(ClientOptions::default());
    rig.world.run_for(millis(100));

    rig.world.kill(rig.game);
    rig.world.start(rig.game);

    assert_eq!(rig.converge(millis(1000)), Ok(()));
}
