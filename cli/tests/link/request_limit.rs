//! The limit on the size of a control request.

use std::process::Stdio;

use serde_json::json;

use crate::TestDir;
use crate::support::control::ControlClient;
use crate::support::{failure_of, padlink};

#[test]
fn a_node_takes_a_request_of_64_kib_and_refuses_a_longer_one() {
    let dir = TestDir::new();
    let _node = dir.owner();
    let mut client = ControlClient::connect(&dir.path("den"));
    let mut status = |bytes: usize| {
        let empty = json!({"request": "status", "padding": ""}).to_string();
        client.request(&json!({"request": "status", "padding": "x".repeat(bytes - empty.len())}))
    };
    for bytes in [65_537, 4 << 20] {
        let response = status(bytes);
        let message = response["message"].as_str().unwrap_or_default();
        assert!(message.contains("longer than 64 KiB"), "{response}");
    }
    assert_eq!(status(65_536)["response"], "status");
}

#[test]
fn a_command_refuses_to_send_too_long_a_request() {
    let dir = TestDir::new();
    let node = dir.owner();
    // The refusal cannot come from a node that is stopped.
    node.signal(rustix::process::Signal::STOP);
    let mut command = padlink(&dir.path("den"));
    command.arg("identify").arg("x".repeat(70_000)).stderr(Stdio::piped());
    let message = failure_of(command.spawn().unwrap());
    assert!(message.contains("longer than 64 KiB"), "{message}");
}
