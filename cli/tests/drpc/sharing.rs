//! Commands share the one connection of a `watch` or `play`.

use serde_json::json;

use crate::Computer;
use crate::support::Fifo;

#[test]
fn every_query_and_command_works_beside_a_watch_which_misses_nothing() {
    for flags in ["", "--socket game"] {
        let computer = Computer::new();
        let game = computer.serve(flags);
        let watch = computer.start(&format!("watch --only snapshot,message {flags}"));
        watch.next("snapshot");

        assert_eq!(
            computer.json(&format!("hello {flags}"))["hello"]["process_id"],
            game.child.id()
        );
        for query in ["ping", "echo hi", "health", "diagnostics enable", "command skill Kick"] {
            computer.stdout(&format!("{query} {flags}"));
        }
        computer.stdout(&format!("command {flags} drop-gold 20"));
        assert_eq!(computer.json(&format!("snapshot {flags}"))["character"]["gold"], 480);
        computer.stdout(&format!("command {flags} say hello"));
        let events = watch.until("update");
        assert!(events.iter().all(|event| event["event"] == "update"), "{events:?}");
    }
}

#[test]
fn a_command_works_beside_play() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let _fifo = Fifo::new(computer.0.path().join("pad"));
    let play = computer.start("play --feed pad");
    play.next("snapshot");
    assert_eq!(computer.json("command look 4 3")["seen"], "Merchant");
}

#[test]
fn watches_that_start_together_all_get_the_events() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let watches = [(); 3].map(|()| computer.start("watch --only snapshot,message"));
    for watch in &watches {
        watch.next("snapshot");
    }
    computer.stdout("command say hello");
    for watch in &watches {
        assert_eq!(watch.next("update")["update"]["text"], "hello");
    }
}

#[test]
fn a_guest_takes_over_the_connection_when_its_host_is_killed() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let mut host = computer.start("watch");
    host.next("snapshot");
    let guest = computer.start("watch --only snapshot,message");
    guest.next("snapshot");

    host.kill();
    guest.next("disconnected");
    guest.next("snapshot");
    computer.stdout("command say hello");
    assert_eq!(guest.next("update")["update"]["text"], json!("hello"));
}

#[test]
fn a_walk_that_is_waited_for_can_be_cancelled_by_another_command() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let walk = computer
        .drpc("command walk 0 19 --wait")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    crate::support::eventually(|| {
        !computer.json("snapshot")["character"]["movement_source"].is_null()
    });
    computer.stdout("command walk cancel");
    assert!(crate::support::failure_of(walk).contains("did not arrive"));
}

#[test]
fn a_walk_is_waited_for_to_its_end_though_its_host_ends_first() {
    let computer = Computer::new();
    let _game = computer.serve("");
    let mut host = computer.start("watch --only snapshot,movement");
    host.next("snapshot");
    let mut walk = computer.drpc("command walk 1 10 --wait");
    let walk = walk.stdout(std::process::Stdio::piped()).spawn().unwrap();
    // By the answer to a later command, the walk's own has been passed on.
    host.next("update");
    computer.stdout("command diagnostic");
    host.kill();

    let output = walk.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "Command 1: executed. Arrived at 1 10.\n"
    );
}
