//! Controllers that share another's connection.

use padlink_drpc::model::{CommandKind, CommandOperation, CommandState, SnapshotResult};
use padlink_drpc::{Client, ClientOptions, EndpointOptions, SessionError, Update};
use padlink_sim::drpc::{GameFaults, Rig};
use padlink_sim::{HostId, seconds};

use crate::state;

fn hosted() -> (Rig, HostId) {
    let mut rig = Rig::new(0, EndpointOptions::new(0));
    let host = rig.follow(ClientOptions::default());
    assert_eq!(rig.converge(seconds(1)), Ok(()));
    (rig, host)
}

fn guest(rig: &mut Rig, host: HostId) -> Client {
    rig.connect_to(host, &ClientOptions::default()).expect("the proxy has room")
}

#[test]
fn a_guest_s_snapshot_costs_its_host_nothing() {
    let (mut rig, host) = hosted();
    let mut guest = guest(&mut rig, host);
    assert!(matches!(rig.world.finish(guest.snapshot()), Ok(SnapshotResult::Ready { .. })));

    rig.world.run_for(seconds(3));
    assert_eq!(rig.converge(seconds(1)), Ok(()));
    assert!(!rig.updates().iter().any(|update| matches!(update, Update::Resyncing(_))));
}

#[test]
fn events_go_on_while_a_guest_waits_for_its_command() {
    let (mut rig, host) = hosted();
    let mut guest = guest(&mut rig, host);
    rig.set_game_faults(GameFaults { stuck: true, chat_lines: 1, ..GameFaults::default() });
    let began = rig.world.now();
    let updates_before = rig.updates().len();

    let submit =
        CommandOperation::Submit { kind: CommandKind::Assail, timeout_ms: 5000, wait_ms: 1000 };
    let result = rig.world.finish(guest.command(submit)).unwrap();

    assert_eq!(state(&result), Some(CommandState::Accepted));
    assert!(rig.world.now() - began >= seconds(1));
    assert!(format!("{:?}", &rig.updates()[updates_before..]).contains("Rumour 0"));
}

#[test]
fn a_guest_of_one_run_of_the_game_cannot_command_the_next() {
    let (mut rig, host) = hosted();
    let mut guest = guest(&mut rig, host);
    rig.world.kill(rig.game);
    rig.world.start(rig.game);
    assert_eq!(rig.converge(seconds(2)), Ok(()));

    let submit =
        CommandOperation::Submit { kind: CommandKind::Assail, timeout_ms: 1000, wait_ms: 1000 };
    assert!(matches!(rig.world.finish(guest.command(submit)), Err(SessionError::Closed)));
    rig.world.run_for(seconds(1));
    assert_eq!(rig.started(), []);
}

#[test]
fn a_seventeenth_guest_waits_for_a_place() {
    let (mut rig, host) = hosted();
    let mut guests = Vec::from_iter((0..16).map(|_| guest(&mut rig, host)));
    assert!(matches!(rig.connect_to(host, &ClientOptions::default()), Err(SessionError::TimedOut)));
    guests.pop();
    assert!(rig.connect_to(host, &ClientOptions::default()).is_ok());
}
