//! `padlink devices --test`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::dualsense::{ADDRESS, DualSense};
use crate::support::{failure, padlink};
use crate::uhid::hidraw_node;

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn it_reports_a_dualsense_s_input_and_plays_each_effect() {
    let home = TempDir::new().unwrap();
    let mut command = padlink(home.path());
    command.args(["devices", "--test", "--seconds", "1", "--json"]);
    assert!(failure(&mut command).contains("no gamepad, joystick or wheel was found"));

    let pad = DualSense::plug();
    hidraw_node(ADDRESS);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.any(|line| line.starts_with("Found")));
    pad.report(true, false);
    pad.turn(1000, 4000);
    let shown: Vec<_> = messages.collect();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{shown:?}");

    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [results] = &report["devices"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(results["buttons"], json!([0]));
    assert_eq!(results["sensors"], json!(["battery", "gyro"]));
    assert!(results["effects"].as_array().unwrap().contains(&json!(["green lightbar", "sent"])));
    assert!(!report.to_string().contains("55-66"), "it gives the serial away: {report}");

    let effects = pad.effects();
    let played = |matches: fn(&Vec<u8>) -> bool| effects.iter().rposition(matches);
    let order = [
        played(|body| body[3] > 0 && body[2] == 0),
        played(|body| body[1] & 0x10 != 0 && body[43] & 0x1f == 0x15),
        played(|body| body[10..13] == [1, 0, 200] && body[21..24] == [1, 0, 200]),
        played(|body| body[10] == 5 && body[21] == 5),
        played(|body| body[44..47] == [0, 255, 0]),
        played(|body| body[44..47] == [0, 0, 64]),
    ];
    assert!(order[0].is_some() && order.is_sorted(), "{order:?}");
    assert!(played(|body| body[2] > 0 && body[3] == 0).is_some());
    assert_eq!(pad.motors(), [0, 0]);
}
