//! What the release wrote still works with the current version.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::computer::{Computer, Version, next_about};
use crate::support::{Node, lines_of};

/// Starts an owner named `den` and a consumer named `office` that dials it.
fn start_both(den: &Computer, office: &Computer) -> (Node, Node) {
    let owner = den.start("share --name den --feed pad");
    let consumer = office.start(&format!("use {} --name office --print", owner.address()));
    (owner, consumer)
}

/// Checks that `current` has every field of the object `released`. It may have more.
#[track_caller]
fn assert_has_fields_of(current: &Value, released: &Value) {
    for (name, value) in released.as_object().unwrap() {
        assert_eq!(current.get(name), Some(value), "`{name}` differs");
    }
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn the_identity_opens() {
    for (protect, unlock) in
        [("open", ""), ("password --new-password-file password", "--password-file password")]
    {
        let mut computer = Computer::new(Version::Released);
        fs::write(computer.path("password"), "correct horse").unwrap();
        let identity = computer.json(&format!("identity protect {protect}"));

        computer.upgrade();
        assert_has_fields_of(&computer.json("identity"), &identity);
        let node = computer.start(&format!("use --print {unlock}"));
        assert_eq!(identity["fingerprint"], node.fingerprint);
    }
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn pairings_and_players_are_kept() {
    let mut den = Computer::new(Version::Released);
    let mut office = Computer::new(Version::Released);
    let (mut owner, mut consumer) = start_both(&den, &office);
    owner.pair_with(&mut consumer);
    let pad = den.fifo.plug("pad");
    consumer.next("placed");
    office.run("assign pad 3");
    office.run("peers allow den keyboard");
    office.run("peers allow den assignments");
    office.run("peers rename den Lounge");
    den.run("peers share office pad");
    // Otherwise each would go on dialling the other's old port, which may become another test's.
    den.run("peers deny office reconnect");
    office.run("peers deny Lounge reconnect");
    office.stop(&mut consumer);
    den.stop(&mut owner);
    drop(pad);

    for computer in [&mut den, &mut office] {
        let released = computer.json("peers");
        computer.upgrade();
        assert_has_fields_of(&computer.json("peers")["peers"][0], &released["peers"][0]);
    }

    let (owner, consumer) = start_both(&den, &office);
    for node in [&owner, &consumer] {
        let events = node.until("linked");
        assert_eq!(events.len(), 1, "it should link with no prompt: {events:?}");
    }
    let _pad = den.fifo.plug("pad");
    assert_eq!(next_about(&consumer, "placed", "pad")["player"], 3);
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn the_settings_apply() {
    let mut computer = Computer::new(Version::Released);
    let path = computer.path("home/settings.toml");
    computer.stop(&mut computer.start("use --print"));
    let template = fs::read_to_string(&path).unwrap();

    computer.upgrade();
    computer.stop(&mut computer.start("use --print"));
    assert_eq!(fs::read_to_string(&path).unwrap(), template);

    // The template has an example of every setting, commented out. The example servers are never
    // contacted, as the node is bound to loopback and not asked to use the internet.
    let enabled: Vec<_> = template
        .lines()
        .map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line))
        // This example names a file that does not exist.
        .filter(|line| !line.starts_with("relay_ca"))
        .map(|line| if line.starts_with("bind") { r#"bind = "127.0.0.1""# } else { line })
        .collect();
    fs::write(&path, enabled.join("\n")).unwrap();
    let _node = computer.start("use --print");
    assert_eq!(computer.json("status")["name"], "den");
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn a_recording_replays() {
    let inputs = [
        json!({"buttons": [1], "gyro": [0.5, 0.0, -1.0]}),
        json!({"axes": {"0": 65535}, "povs": {"0": 9000}}),
    ];
    let mut den = Computer::new(Version::Released);
    record(&den, "recording.jsonl", &inputs);

    den.upgrade();
    let office = Computer::new(Version::Current);
    let mut owner = den.start("share --pair --feed recording.jsonl");
    let mut consumer = office.start(&format!("use {} --print", owner.address()));
    owner.pair_with(&mut consumer);
    let replayed: Vec<_> = (consumer.until("device_removed").iter())
        .filter_map(|event| event.get("input").cloned())
        .filter(|input| *input != json!({}))
        .collect();
    assert_eq!(replayed, inputs);
}

/// Has `den` record a pad that plays `inputs` into `file`.
fn record(den: &Computer, file: &str, inputs: &[Value]) {
    let office = Computer::new(den.version);
    let (mut owner, mut consumer) = start_both(den, &office);
    owner.pair_with(&mut consumer);
    den.run("peers deny office reconnect");
    let mut pad = den.fifo.plug("pad");
    consumer.next("device_added");

    let mut command = den.command(&format!("record {file}"));
    let mut recorder = command.stdout(Stdio::piped()).spawn().unwrap();
    let output = lines_of(recorder.stdout.take().unwrap());
    output.iter().find(|line| line.starts_with("Recording")).unwrap();
    for input in inputs {
        pad.input(input);
        assert_eq!(consumer.next("input")["input"], *input);
    }
    drop(pad);
    assert!(recorder.wait().unwrap().success());
    den.stop(&mut owner);
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn drpc_bindings_work() {
    let mut computer = Computer::new(Version::Released);
    fs::write(computer.path("bindings.toml"), computer.run("drpc play --print-bindings")).unwrap();
    let game = Node::spawn_other(&mut computer.command("drpc serve"));
    game.next("ready");

    computer.upgrade();
    let mut play = computer.command("drpc play --bindings bindings.toml --feed pad");
    let player = Node::spawn_other(&mut play);
    let mut pad = computer.fifo.plug("pad");
    pad.input(&json!({"buttons": [2]}));
    let event = player.next("command");
    assert_eq!(event["command"], json!({"type": "use_skill", "slot": 1}));
    assert_eq!(event["result"]["status"]["failure"], Value::Null, "{event}");
}

#[test]
#[ignore = "needs a released binary: run ci/released"]
fn released_commands_control_the_current_node() {
    let den = Computer::new(Version::Current);
    let mut office = Computer::new(Version::Current);
    let (mut owner, mut consumer) = start_both(&den, &office);
    owner.pair_with(&mut consumer);
    let _pad = den.fifo.plug("pad");
    consumer.next("placed");

    office.version = Version::Released;
    assert_eq!(office.json("status")["peers"][0]["peer"], owner.fingerprint);
    assert_eq!(office.json("assign pad 2")["players"], json!([2]));
    assert_eq!(office.json("devices")["devices"][0]["player"], 2);
    assert_eq!(office.json("identify pad")["id"], "pad");
    assert_eq!(office.json("peers rename den Lounge")["name"], "Lounge");
    office.run("peers revoke Lounge");
    assert_eq!(consumer.next("unlinked")["reason"], "revoked");
}
