//! Commands whose node has been suspended, as by Ctrl-Z, or never finishes a request.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use rustix::process::Signal;

use crate::TestDir;
use crate::support::{Node, failure_of, lines_of, padlink};

#[test]
fn every_wait_for_a_suspended_node_ends_but_a_wait_for_a_person_does_not() {
    let idle_dir = TestDir::new();
    let mut idle = idle_dir.owner();
    let mut patient = Node::spawn_other(padlink(&idle_dir.path("den")).args(["pair", "--wait"]));

    let dir = TestDir::new();
    let node = dir.owner();
    let start = |args: &[&str]| {
        let mut command = padlink(&dir.path("den"));
        command.current_dir(dir.path("")).args(args);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut clients = vec![start(&["pair", "--wait"]), start(&["record", "early"])];
    let outputs = clients.iter_mut().map(|client| lines_of(client.stdout.take().unwrap()));
    let outputs: Vec<_> = outputs.collect();
    for output in &outputs {
        output.recv().unwrap();
    }
    node.signal(Signal::STOP);
    let commands = [
        "status",
        "devices",
        "peers",
        "peers revoke x",
        "assign x",
        "identify",
        "pair",
        "record late",
    ];
    clients.extend(commands.map(|line| start(&Vec::from_iter(line.split(' ')))));
    for client in clients {
        let message = failure_of(client);
        assert!(message.contains("is not answering") && message.contains("`fg`"), "{message}");
    }

    // This one has waited longer than any of those.
    let mut consumer = idle_dir.consumer(&idle);
    patient.next("confirm");
    patient.write_line("y");
    consumer.write_line("y");
    assert_eq!(patient.exit_code(), Some(0));
    idle.terminate();
}

/// As a node whose disk has hung does.
fn answer_only_pings(mut client: &UnixStream) {
    for request in BufReader::new(client).lines().map_while(Result::ok) {
        if request.contains(r#""ping""#) {
            writeln!(client, r#"{{"response":"pong"}}"#).ok();
        }
    }
}

#[test]
fn a_request_that_a_live_node_never_finishes_fails_after_a_minute() {
    let dir = TestDir::new();
    fs::create_dir(dir.path("den")).unwrap();
    let listener = UnixListener::bind(dir.path("den/control")).unwrap();
    thread::spawn(move || {
        for client in listener.incoming().map(Result::unwrap) {
            thread::spawn(move || answer_only_pings(&client));
        }
    });

    let mut status = padlink(&dir.path("den"));
    let mut client = status.arg("status").stderr(Stdio::piped()).spawn().unwrap();
    let message = lines_of(client.stderr.take().unwrap()).recv_timeout(Duration::from_secs(120));
    if message.is_err() {
        client.kill().unwrap();
    }
    assert_eq!(client.wait().unwrap().code(), Some(1), "{message:?}");
    assert!(message.as_ref().unwrap().contains("not finished that in a minute"), "{message:?}");
}
