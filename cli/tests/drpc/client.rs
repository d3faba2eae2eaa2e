//! `padlink drpc`: queries, commands and `watch`.

use serde_json::json;

use crate::Computer;

#[test]
fn every_query_is_answered_by_the_only_game_that_runs() {
    let computer = Computer::new();
    computer.assert_fails("ping", 1, "padlink drpc serve");
    let game = computer.serve("");

    let greeting = computer.json("hello");
    assert_eq!(
        (&greeting["version"], &greeting["hello"]["process_id"]),
        (&json!("1.10"), &json!(game.child.id()))
    );
    assert!(computer.stdout("ping").starts_with("Pong in "));
    assert_eq!(computer.stdout("echo 'a\x1b[2J' b"), "a\\u{1b}[2J b\n");
    computer.assert_fails(&format!("echo {}", "x".repeat(4097)), 1, "4096");
    assert_eq!(computer.json("health")["installed"], true);
    assert!(computer.stdout("diagnostics").starts_with("Timing is off"));
    assert_eq!(computer.json("diagnostics enable")["mode"], "hook_timing");
    assert_eq!(
        computer.json("snapshot")["character"]["location"]["position"],
        json!({"x": 10, "y": 10})
    );
    assert!(computer.stdout("snapshot").contains("\n  name: Tamsin\n"));

    let _second = computer.serve("");
    computer.assert_fails("ping", 1, "with --pid");
    computer.stdout(&format!("ping --pid {}", game.child.id()));
}

#[test]
fn the_version_is_negotiated_and_no_overlap_is_explained() {
    let computer = Computer::new();
    let _game = computer.serve("--socket old --protocol 1.7");
    assert_eq!(computer.json("hello --socket old")["version"], "1.7");
    computer.assert_fails("hello --socket old --protocol 1.9", 1, "speaks daRPC 1.7 to 1.7");
    computer.assert_fails(
        "command --socket old bulletin open",
        1,
        "version of daRPC that was agreed",
    );
    computer.assert_fails("hello --socket old --pid 1", 1, "not the one that was asked for");
}

#[test]
fn a_socket_is_taken_over_only_from_a_game_that_is_dead() {
    let computer = Computer::new();
    let mut game = computer.serve("--socket game");
    computer.assert_fails("serve --socket game", 1, "is taken");
    game.kill();
    computer.serve("--socket game").terminate();
    assert!(!computer.0.path().join("game").exists());

    std::fs::write(computer.0.path().join("notes"), "mine").unwrap();
    computer.assert_fails("serve --socket notes", 1, "is taken");
    assert_eq!(std::fs::read(computer.0.path().join("notes")).unwrap(), b"mine");
}

#[test]
fn commands_are_given_in_words_or_json_and_awaited() {
    let computer = Computer::new();
    let _game = computer.serve("");
    assert_eq!(computer.stdout("command turn West"), "Command 1: executed.\n");
    assert_eq!(
        computer.json("command query 1")["status"]["kind"],
        json!({"type": "turn", "direction": "west"})
    );
    assert!(computer.stdout("command who").contains("Tamsin"));
    assert_eq!(computer.json("command spell 1")["status"]["state"], "executed");

    let swap =
        json!({"type": "swap_slots", "swap": {"type": "skillbook", "source": 1, "destination": 9}});
    assert_eq!(computer.json(&format!("command json '{swap}'"))["status"]["kind"], swap);
    computer.assert_fails("command skill 1", 1, "failed (invalid skill)");
    computer.stdout("command skill 9");

    computer.assert_fails("command cancel 99", 1, "no such command");
    computer.assert_fails("command skill 91", 2, "slot");
    computer.assert_fails("command walk up", 2, "`north`");
    computer.assert_fails("command say grüß dich", 2, "ASCII");
}

#[test]
fn watching_shows_events_takes_commands_and_outlives_the_game() {
    let computer = Computer::new();
    let mut game = computer.serve("--socket game");
    let mut watch = computer.start("watch --commands --socket game");
    let first = watch.next("connected")["hello"]["dll_instance_id"].take();
    watch.write_line("dance");
    watch.message("unrecognized subcommand 'dance'");
    watch.write_line("say it's me");
    while watch.next("update")["update"]["text"] != "it's me" {}

    game.kill();
    watch.next("disconnected");
    let _game = computer.serve("--socket game");
    assert_ne!(watch.next("connected")["hello"]["dll_instance_id"], first);
    assert_eq!(watch.next("snapshot")["snapshot"]["character"]["name"], "Tamsin");
    watch.terminate();
}

#[test]
fn watching_finds_an_unnamed_game_again_under_its_new_process_id() {
    let computer = Computer::new();
    let mut game = computer.serve("");
    let mut watch = computer.start("watch");
    assert_eq!(watch.next("connected")["hello"]["process_id"], game.child.id());
    watch.next("snapshot");

    game.kill();
    watch.next("disconnected");
    let restarted = computer.serve("");
    assert_eq!(watch.next("connected")["hello"]["process_id"], restarted.child.id());
    watch.terminate();
}

#[test]
fn a_tile_with_one_coordinate_is_explained() {
    Computer::new().assert_fails("command walk 12", 2, "a tile is two numbers");
}

#[test]
fn a_game_that_speaks_only_1_10_says_who_spoke_and_an_older_one_does_not() {
    for (version, sender_id, sender_type) in
        [("1.10", json!(1), json!("player")), ("1.9", json!(null), json!(null))]
    {
        let computer = Computer::new();
        let _game = computer.serve(&format!("--protocol {version}"));
        let mut watch = computer.start("watch --commands --only message");
        assert_eq!(watch.next("connected")["version"], version);
        watch.write_line("say hi");
        let update = watch.next("update")["update"].take();
        assert_eq!([&update["type"], &update["sender"]], ["message", "Tamsin"]);
        assert_eq!([&update["sender_id"], &update["sender_type"]], [&sender_id, &sender_type]);
    }
}
