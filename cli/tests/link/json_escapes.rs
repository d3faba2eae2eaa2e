//! JSON that is safe to show on a terminal.

use std::io::{BufRead, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::TestDir;
use crate::support::{Node, node_command, padlink};

const CONTROLS: [char; 6] = ['\u{7f}', '\u{80}', '\u{9b}', '\u{202e}', '\u{2066}', '\u{2028}'];

fn hostile_name() -> String {
    format!("Zoë{}🎮", String::from_iter(CONTROLS))
}

#[track_caller]
fn parse_escaped(line: &str) -> Value {
    assert!(!line.contains(CONTROLS) && line.contains("Zoë"), "{line:?}");
    serde_json::from_str(line).unwrap()
}

#[test]
fn events_and_answers_escape_a_peer_s_controls() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let command = node_command(&dir.path("office"), &["use", &owner.address(), "--print"]);
    let (mut consumer, stdout) = Node::spawn_unread(command);
    owner.write_line("y");
    consumer.write_line("y");
    let _pad = dir.fifo.plug_device(json!({"id": "pad", "name": hostile_name()}));

    let mut lines = stdout.lines().map(Result::unwrap);
    let added = lines.find(|line| line.contains("device_added")).unwrap();
    assert_eq!(parse_escaped(&added)["device"]["name"], hostile_name());
    for command in ["status", "devices"] {
        let answer = parse_escaped(&dir.stdout("office", &[command, "--json"]));
        assert_eq!(answer["devices"][0]["name"], hostile_name());
    }
}

#[test]
fn decode_escapes_them() {
    let name = hostile_name();
    let beacon =
        [&b"PFLK\x01\x6c\x6b"[..], &[0], &[u8::try_from(name.len()).unwrap()], name.as_bytes()];
    let dir = TestDir::new();
    let mut command = padlink(&dir.path("den"));
    command.args(["decode", "beacon", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{}", hex::encode(beacon.concat())).unwrap();
    let answer = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(parse_escaped(&answer)["value"]["name"], name);
}
