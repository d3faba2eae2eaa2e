//! Completions, man pages, the log and closed pipes.

use std::fs;
use std::process::Command;

use crate::TestDir;
use crate::support::{Node, padlink};

#[test]
fn bash_completes_commands_and_flags() {
    let script = TestDir::new().stdout("den", &["completions", "bash"]);
    let complete = r#"
        complete_line() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _padlink padlink "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[*]}"
        }
        complete_line padlink wa
        complete_line padlink share --inte"#;
    let dir = TestDir::new();
    fs::write(dir.path("script"), script + complete).unwrap();
    let output = Command::new("bash").arg(dir.path("script")).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "watch\n--internet\n");
}

#[test]
fn each_command_has_a_man_page_with_its_examples() {
    let dir = TestDir::new();
    dir.stdout("den", &["man", dir.path("man1").to_str().unwrap()]);
    for (page, example) in
        [("padlink", "padlink use den"), ("padlink-peers-revoke", "padlink peers revoke den")]
    {
        let text = fs::read_to_string(dir.path(&format!("man1/{page}.1"))).unwrap();
        assert!(text.split_once(".SH EXAMPLES\n.nf\n").unwrap().1.contains(example));
    }
}

#[test]
fn the_log_has_details_only_when_asked_and_never_mixes_with_events() {
    let dir = TestDir::new();
    let mut owner = dir.owner();
    let args = ["use", &owner.address(), "--print", "-v"];
    let mut consumer = Node::start(&dir.path("office"), &args);
    owner.pair_with(&mut consumer);
    consumer.message("s DEBUG Linked");
    assert!(padlink(&dir.path("den")).arg("status").output().unwrap().stderr.is_empty());
}

#[test]
fn the_verbose_log_says_why_a_datagram_was_ignored() {
    let dir = TestDir::new();
    let node = Node::start(&dir.path("office"), &["use", "--print", "-v"]);
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();

    socket.send_to(b"junk", node.address()).unwrap();

    let source = socket.local_addr().unwrap();
    node.message(&format!(
        "ignored something from {source}: it is too short to be a sealed message"
    ));
}

#[test]
fn no_command_fails_on_a_closed_pipe() {
    let dir = TestDir::new();
    let _node = dir.owner();
    for line in [
        "status",
        "pair",
        "peers --json",
        "identity",
        "completions zsh",
        "demo",
        "drpc play --print-bindings",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            padlink(&dir.path("den")).args(line.split(' ')).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{line}");
    }
}
