//! What the doctor says about ports. `ci/kernel` tests what it says about drivers.

use std::fs;
use std::net::{TcpListener, UdpSocket};

use serde_json::Value;

use crate::Desk;
use crate::support::padlink;

/// The check of this name, and the exit status.
fn examine(desk: &Desk, name: &str, args: &[&str]) -> (Value, Option<i32>) {
    let mut command = padlink(&desk.path("den"));
    let output =
        command.args(["doctor", "--json", "--bind", "127.0.0.1"]).args(args).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    (check.unwrap().clone(), output.status.code())
}

#[test]
fn a_port_that_another_program_has_is_a_failure() {
    let desk = Desk::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for address in [tcp.local_addr(), udp.local_addr()] {
        let port = address.unwrap().port().to_string();
        let (check, status) = examine(&desk, "ports", &["--port", &port]);
        assert_eq!((&check["cause"], status), (&"in_use".into(), Some(1)), "{check}");
        assert!(check["fix"][0].as_str().unwrap().ends_with(&port), "{check}");
    }
    assert_eq!(examine(&desk, "ports", &["--port", "0"]).0["status"], "ok");
}

#[test]
fn our_own_node_may_have_the_port() {
    let desk = Desk::new();
    let owner = desk.owner();
    let expected = format!("The running padlink has TCP and UDP port {}", owner.port);
    assert_eq!(examine(&desk, "ports", &[]).0["detail"], expected);
}

#[test]
fn the_settings_give_the_port_and_are_checked_themselves() {
    let (desk, taken) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let settings = desk.path("den").join("settings.toml");
    fs::create_dir(desk.path("den")).unwrap();
    fs::write(&settings, format!("port = {}", taken.local_addr().unwrap().port())).unwrap();
    assert_eq!(examine(&desk, "ports", &[]).0["cause"], "in_use");

    fs::write(&settings, "port = true").unwrap();
    let (check, status) = examine(&desk, "settings", &["--port", "0"]);
    assert_eq!((&check["status"], status), (&"failed".into(), Some(1)));
}
