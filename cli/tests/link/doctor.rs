//! What the doctor says about ports. `ci/kernel` tests what it says about drivers.

use std::fs;
use std::net::{TcpListener, UdpSocket};

use serde_json::Value;

use crate::TestDir;
use crate::support::padlink;

/// The check of this name, and the exit status.
fn run_doctor(dir: &TestDir, name: &str, args: &[&str]) -> (Value, Option<i32>) {
    let mut command = padlink(&dir.path("den"));
    let output =
        command.args(["doctor", "--json", "--bind", "127.0.0.1"]).args(args).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    (check.unwrap().clone(), output.status.code())
}

#[test]
fn a_port_that_another_program_has_is_a_failure() {
    let dir = TestDir::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    for address in [tcp.local_addr(), udp.local_addr()] {
        let port = address.unwrap().port().to_string();
        let (check, status) = run_doctor(&dir, "ports", &["--port", &port]);
        assert_eq!((&check["cause"], status), (&"in_use".into(), Some(1)), "{check}");
        assert!(check["fix"][0].as_str().unwrap().ends_with(&port), "{check}");
    }
    assert_eq!(run_doctor(&dir, "ports", &["--port", "0"]).0["status"], "ok");
}

#[test]
fn our_own_node_may_have_the_port() {
    let dir = TestDir::new();
    let owner = dir.owner();
    let expected = format!("The running padlink has TCP and UDP port {}.", owner.port);
    let detail = run_doctor(&dir, "ports", &[]).0["detail"].to_string();
    assert!(detail.contains(&expected) && detail.contains("UDP port 27501"), "{detail}");
}

#[test]
fn the_settings_give_the_port_and_are_checked_themselves() {
    let dir = TestDir::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = dir.path("den").join("settings.toml");
    fs::create_dir(dir.path("den")).unwrap();
    fs::write(&settings, format!("port = {}", taken.local_addr().unwrap().port())).unwrap();
    assert_eq!(run_doctor(&dir, "ports", &[]).0["cause"], "in_use");

    fs::write(&settings, "port = true").unwrap();
    let (check, status) = run_doctor(&dir, "settings", &["--port", "0"]);
    assert_eq!((&check["status"], status), (&"failed".into(), Some(1)));
}
