//! Common mistakes, and the message that each gets.

use std::net::{TcpListener, UdpSocket};

use crate::TestDir;
use crate::support::{Node, failure, node_command};

#[track_caller]
fn assert_one_message(message: &str, parts: &[&str]) {
    assert_eq!(message.lines().count(), 1, "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_busy_port_is_named_with_its_protocol() {
    let dir = TestDir::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    // Below the ports that the system hands out, so that no other test takes the same one for TCP.
    let mut free_for_tcp =
        (21_000..22_000).filter(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    let udp = free_for_tcp.find_map(|port| UdpSocket::bind(("127.0.0.1", port)).ok()).unwrap();
    for (protocol, address) in [("TCP", tcp.local_addr()), ("UDP", udp.local_addr())] {
        let port = address.unwrap().port().to_string();
        let message =
            failure(&mut node_command(&dir.path("den"), &["use", "--print", "--port", &port]));
        assert_one_message(&message, &[&format!("{protocol} port {port}"), "in use", "--port"]);
    }
}

#[test]
fn a_second_node_on_one_home_is_refused() {
    let dir = TestDir::new();
    let _first = dir.owner();
    let message = failure(&mut node_command(&dir.path("den"), &["use", "--print"]));
    assert_one_message(&message, &["already running", "--home"]);
}

#[test]
fn an_unreachable_peer_is_explained_once() {
    let dir = TestDir::new();
    let message = failure(&mut node_command(&dir.path("den"), &["use", "127.0.0.1:9", "--print"]));
    let message = message.strip_prefix("Looking for 127.0.0.1:9.\n").unwrap();
    assert_one_message(message, &["127.0.0.1:9", "refused", "running there", "firewall"]);
}

#[test]
fn misuse_exits_with_2() {
    let dir = TestDir::new();
    for args in [
        &["use", "den:http"][..],
        &["use", "--feed", "x"],
        &["share", "--dsu"],
        &["share", "--port", "70000"],
    ] {
        let output = node_command(&dir.path("den"), args).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{args:?}");
    }
}

#[test]
fn two_that_both_use_or_both_share_are_told_what_the_other_should_run() {
    for (verb, advice) in [("use", "runs `padlink share`"), ("share", "run `padlink use` instead")]
    {
        let dir = TestDir::new();
        let flags: &[&str] = if verb == "use" { &["--print"] } else { &["--feed", dir.fifo.arg()] };
        let mut first = Node::start(&dir.path("den"), &[&[verb], flags].concat());
        let mut second =
            Node::start(&dir.path("office"), &[&[verb, &first.address()], flags].concat());
        first.pair_with(&mut second);
        first.message(advice);
        second.message(advice);
    }
}

#[test]
fn a_blank_name_is_the_host_s() {
    let dir = TestDir::new();
    let _node = Node::start(&dir.path("den"), &["use", "--print", "--name", " "]);
    assert_eq!(dir.json("den", &["status"])["name"], *gethostname::gethostname().to_string_lossy());
}
