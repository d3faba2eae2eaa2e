//! What a node does on SIGINT, SIGTERM and SIGHUP.

use rustix::process::Signal;
use serde_json::json;

use crate::TestDir;

#[test]
fn a_signal_at_either_end_stops_the_motors_and_tells_the_peer() {
    const OWNER: usize = 0;
    for (signal, end) in
        [Signal::INT, Signal::TERM].into_iter().flat_map(|signal| [(signal, 0), (signal, 1)])
    {
        let dir = TestDir::new();
        let (owner, mut consumer, _pad) = dir.linked_pair();
        consumer.write_line(json!({"id": "pad", "effect": {"kind": "vibration", "left": 9000}}));
        while owner.next("effect")["effect"]["left"] != 9000 {}

        let mut nodes = [owner, consumer];
        nodes[end].signal(signal);
        assert_eq!(nodes[end].exit_code(), Some(0));
        let is_stop = |event: &serde_json::Value| {
            event["effect"]["kind"] == "vibration" && event["effect"]["left"].is_null()
        };
        for (index, node) in nodes.iter().enumerate() {
            let events = node.until("unlinked");
            let reason = if index == end { "stopping" } else { "goodbye" };
            assert_eq!(events.last().unwrap()["reason"], reason);
            assert!(index != OWNER || events.iter().any(is_stop), "{events:?}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_a_node_outlives_its_terminal() {
    use crate::support::{Node, node_command};

    let dir = TestDir::new();
    let plain = node_command(&dir.path("den"), &["share", "--feed", dir.fifo.arg()]);
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(plain.get_program()).args(plain.get_args());
    let mut owner = Node::spawn(nohup);
    owner.signal(Signal::HUP);
    let mut consumer = dir.consumer(&owner);
    owner.pair_with(&mut consumer);
}
