//! `padlink decode`, through the binary.

use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const RUMBLE: &str = "02 ffff 0080 0000 0000 00 00000000 0000 0000 00000000 ff 00";
const BEACON: &str = "50464c4b016c6b0241420364656e";
const REQUEST: &str = "000102030405060708090a0b0c0d0e0f";

fn decode(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_padlink"));
    command.arg("decode").args(args);
    command
}

/// The exit status and standard output for `input`.
fn run(args: &[&str], input: impl AsRef<[u8]>) -> (Option<i32>, String) {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).expect("the input is written");
    let output = decode(args).stdin(file).output().expect("padlink runs");
    (output.status.code(), String::from_utf8(output.stdout).expect("the output is text"))
}

fn answers(kind: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    let (status, output) = run(&[kind, "--json"], input);
    assert_eq!(status, Some(0));
    output.lines().map(|line| serde_json::from_str(line).expect("a JSON line")).collect()
}

#[test]
fn each_kind_answers_with_its_value_and_its_canonical_bytes() {
    let accepted = |value, hex| [json!({"ok": true, "value": value, "reencoded": hex})];
    assert_eq!(answers("input", "0108000101ffff"), accepted(json!({"buttons": [0]}), "0108000101"));
    assert_eq!(
        answers("output", "06ff"),
        accepted(json!({"kind": "guide_led", "percent": 100}), "0664")
    );
    assert_eq!(answers("device-list", "00"), accepted(json!({"devices": []}), "00"));
    let beacon = json!({"link_port": 27500, "fingerprint": "AB", "name": "den"});
    assert_eq!(answers("beacon", format!("{BEACON}ff")), accepted(beacon, BEACON));
    let query = format!("0101{REQUEST}0161");
    let value = json!({"op": "query", "request_id": REQUEST, "device_id": "a"});
    assert_eq!(answers("assignments", &query), accepted(value, &query));
}

#[test]
fn floats_print_as_their_shortest_f32() {
    let (_, output) = run(&["input", "--json"], "010004cdcccc3d");
    assert!(output.contains(r#"{"joycon_ir":0.1}"#), "{output}");
}

#[test]
fn hex_is_read_as_people_paste_it() {
    let pasted = "\u{feff}010800010A\r\n 01 08 00\t01 0a \n01:08:00:01:0a\n0x010800010a\n\
                  0x1, 0x8, 0x0, 0X01, 0xA\n01-08-00-01-0A";
    let frames = answers("input", pasted).into_iter().map(|answer| answer["reencoded"].clone());
    assert_eq!(frames.collect::<Vec<_>>(), ["010800010a"; 6]);
}

#[test]
fn every_bad_line_gets_its_cause_and_the_run_goes_on() {
    let long = vec![b'0'; 33 << 20];
    let lines: [&[u8]; 7] = [b"", b"zz", b"010", b"\xff", &long, b"020000", b"010000"];
    let answers = answers("input", lines.join(&b'\n'));
    let causes = ["cut off", "'z'", "Odd number", "not UTF-8", "longer than", "version"];
    assert_eq!(answers.len(), lines.len());
    for (answer, cause) in answers.iter().zip(causes) {
        assert_eq!(answer["ok"], false);
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!(answers[6]["ok"], true);
}

#[test]
fn an_answer_comes_at_once_and_a_closed_pipe_ends_the_run_quietly() {
    let mut command = decode(&["input", "--json"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, "010000").unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(answer, r#"{"ok":true,"value":{},"reencoded":"010000"}"#);

    // Another test's child may hold the pipe open for an instant, so keep asking until it ends.
    while writeln!(stdin, "010000").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_person_gets_names_and_percentages() {
    let explained = "\
Line 1: input, with a gamepad's names
  buttons              south (0), start (7)
  D-pad                right
  left stick           50% left
  right trigger        100%
Line 2: input, all at rest
";
    let frames = "010d00 210000 0040 ffff 012823 0181\n010000\n";
    assert_eq!(run(&["input"], frames), (Some(0), explained.into()));
}

#[test]
fn a_person_gets_player_numbers_that_count_from_one() {
    let explained = format!(
        "\
Line 1: put a device on player 3
  revision             7
  device               a
  request              {REQUEST}
Line 2: reply: stale, the players have changed
  revision             8
  player 1             X, assigned
  player 16            K, not open to the peer
  device               a
  request              {REQUEST}
"
    );
    let set = format!("0102 {REQUEST} 0161 0700000000000000 02 01");
    let reply = format!("0103 {REQUEST} 0161 03 0800000000000000 00 02 0001580101 0f014b0000");
    assert_eq!(run(&["assignments"], format!("{set}\n{reply}\n")), (Some(0), explained));
}

#[test]
fn without_json_a_refused_frame_fails_the_run() {
    let explained = "\
Line 1: refused: effect kind at byte 1: only kinds 1 to 6 are known
Line 2: vibrate
  low-frequency motor  100%
  high-frequency motor 50%
";
    assert_eq!(run(&["output"], format!("07\n{RUMBLE}\n")), (Some(1), explained.into()));
}

#[test]
fn a_peers_text_cannot_drive_the_terminal() {
    let (_, output) =
        run(&["device-list"], "01 00 0100 61 0700 1b5b324ae280ae 5e04 8e02 061601 41 1500");
    assert!(output.contains(r"Slot 0: \u{1b}[2J\u{202e}"), "{output}");
    assert!(output.contains("045e:028e"), "{output}");
    let (_, output) = run(&["beacon"], "50464c4b 01 6c6b 00 04 1b5b324a");
    assert!(output.contains(r"beacon from \u{1b}[2J"), "{output}");
}

#[test]
fn a_code_is_read_strictly_for_scripts_and_as_pasted_for_people() {
    let code = "041WP-03H19-NPSG5-80416-PV2Y1-7RTGF-0YK4T-QGMY9-040G0";
    let retyped = code.to_lowercase().replace('-', " ");
    let answers = answers("code", format!("{}\n{code}\n\"run {code}\"", json!(retyped)));
    assert_eq!(answers[0]["reencoded"], code);
    assert_eq!(answers[0]["value"]["public_endpoint"], "203.0.113.10:27500");
    assert_eq!([&answers[1]["ok"], &answers[2]["ok"]], [false, false]);

    let (status, output) = run(&["code"], format!("run `padlink use {code}`"));
    assert!(status == Some(0) && output.contains("203.0.113.10:27500"), "{output}");
}

#[test]
fn a_darpc_frame_is_read_by_the_version_that_is_given() {
    let header = |kind, length| format!("445250430100{kind}000100000002000000{length}000000");
    let ping = header("03", "04") + "07000000";
    let value = json!({"sequence": 1, "tick_ms": 2, "message": {"type": "ping", "request_id": 7}});
    assert_eq!(answers("drpc", &ping), [json!({"ok": true, "value": value, "reencoded": ping})]);
    assert!(run(&["drpc"], &ping).1.ends_with("frame 1, at 2 ms\n  type: ping\n  request id: 7\n"));

    // Opening the bulletin board is new in 1.9.
    let open = header("0d", "0f") + "07000000 00 21 00000000 01 e803 0000";
    assert_eq!(run(&["drpc"], &open).0, Some(0));
    let (status, refusal) = run(&["drpc", "--protocol", "1.8"], &open);
    assert!(status == Some(1) && refusal.contains("25"), "{refusal}");
    assert_eq!(run(&["drpc", "--protocol", "2.0"], &ping).0, Some(2));
}
