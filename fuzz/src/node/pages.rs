//! Browsers at a real node, whose pages send whatever JSON the fuzzer likes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use padlink_core::Clock;
use padlink_link::wire::device_list::device_type;
use padlink_link::wire::input::InputState;
use padlink_link::{Config, Events, Node, NodeBuilder, OwnedEvent, PageConnection};
use serde_json::json;

use super::ports::{Network, Store};
use crate::clock::ManualClock;
use crate::entropy::FixedEntropy;
use crate::executor::Executor;

const MAX_LINES: usize = 60;
/// A line has this in place of the link's secret, which the fuzzer could not guess.
const LINK: &str = "$";
/// The longest that a silent pad may hold anything.
const SILENCE: Duration = Duration::from_millis(500);

struct Party {
    node: Node,
    events: Events,
    executor: Executor,
    clock: Arc<ManualClock>,
    link: String,
    pages: BTreeMap<u8, PageConnection>,
    approves: bool,
    approvals: usize,
}

/// Each line is one step. Its first byte says which, and a page's JSON may follow.
pub(crate) fn check(script: &[u8]) {
    let (_network, mut party) = Party::open();
    for line in script.split(|&byte| byte == b'\n').take(MAX_LINES) {
        if let Some((&step, json)) = line.split_first() {
            party.perform(step, json);
        }
    }
    party.wait(SILENCE);
    let status = party.node.status();
    let remote = status.remote.iter().map(|device| (&device.info, &device.input));
    for (info, input) in remote.chain(status.shared.iter().map(|it| (&it.info, &it.input))) {
        assert_eq!(info.device_type, device_type::GAMEPAD, "P2: a browser has more than a gamepad");
        assert_eq!(*input, InputState::default(), "P4: a silent pad sticks");
    }
    assert!(status.peers.len() <= party.approvals, "P1: a browser got in unasked");

    party.pages.clear();
    party.wait(SILENCE);
    let status = party.node.status();
    assert!(status.remote.is_empty() && status.shared.is_empty(), "a pad has outlived its page");
    assert!(status.peers.iter().all(|peer| peer.link.is_none()));
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let hello = |key: &str| json!({"hello": {"version": 1, "link": LINK, "key": key.repeat(64), "name": "a"}});
    let pads = json!({"pads": [{"pad": 0, "name": "a"}, {"pad": 1, "name": "b", "motion": true}]});
    let input = |pad, buttons| {
        let motion = json!({"gyro": [1, 2, 3], "accel": [0, 9.8, 0]});
        let (sticks, triggers) = ([1.0, -0.5, 0.0, 0.0], [0, 1]);
        json!({"input": {"pad": pad, "at_ms": 1, "buttons": buttons, "sticks": sticks, "triggers": triggers, "motion": motion}})
    };
    let [first, second] = [hello("1"), hello("2")];
    let play = format!("0{first}\n0{pads}\n0{}\n0{}\n0{}\n", input(0, 1), input(0, 0), input(1, 9));
    let endings = [
        "w\nk\nw\nk\n0{\"pong\":0}\nW\n".to_owned(),
        format!("s\n0{}\ns\n0\"leave\"\n", input(1, 3)),
        format!("1{first}\n1{pads}\nn\n2{second}\nl\nr\nA\n"),
    ];
    endings.map(|ending| format!("{play}{ending}").into_bytes()).into()
}

impl Party {
    fn open() -> (Network, Self) {
        let clock = Arc::<ManualClock>::default();
        let (network, socket, dialer, listener) = Network::new();
        let (node, events) = NodeBuilder::new(
            Config::new("node"),
            clock.clone(),
            Arc::<FixedEntropy>::default(),
            Arc::new(socket),
            Box::new(dialer),
            Box::new(listener),
        )
        .store(Store, Default::default())
        .build();
        let executor = Executor::default();
        let running = node.clone();
        executor.spawn(async move { running.run().await });
        let link = node.browser_door().open();
        let pages = BTreeMap::new();
        (network, Self { node, events, executor, clock, link, pages, approves: true, approvals: 0 })
    }

    fn perform(&mut self, step: u8, json: &[u8]) {
        let first_peer = self.node.pairings().peers.into_keys().next();
        match (step, first_peer) {
            (b'0'..=b'3', _) => self.send(step - b'0', json),
            (b'A'..=b'D', _) => drop(self.pages.remove(&(step - b'A'))),
            (b'w', _) => self.wait(Duration::from_millis(15)),
            (b'W', _) => self.wait(Duration::from_secs(4)),
            (b'n', _) => self.approves = !self.approves,
            (b'l', _) => self.link = self.node.browser_door().open(),
            (b's', _) => self.node.reconfigure(|config| config.consume = !config.consume),
            (b'k', Some(peer)) => drop(self.node.set_kicked(peer, json.is_empty())),
            (b'r', Some(peer)) => drop(self.executor.run(self.node.revoke(peer))),
            _ => {}
        }
        self.run_until_idle();
    }

    fn send(&mut self, number: u8, json: &[u8]) {
        let connect = || {
            let from = ([192, 0, 2, number], 1).into();
            self.node.browser_door().connect(from, [192, 0, 2, 0].into())
        };
        let page = self.pages.entry(number).or_insert_with(connect);
        match serde_json::from_str(&String::from_utf8_lossy(json).replace(LINK, &self.link)) {
            Ok(message) => page.handle_message(message),
            Err(error) => page.handle_unreadable(&error.to_string()),
        }
    }

    fn wait(&mut self, span: Duration) {
        let until = self.clock.now() + span;
        self.run_until_idle();
        while self.clock.now() < until {
            self.clock.set(self.clock.next_deadline().min(until));
            self.run_until_idle();
        }
    }

    /// Runs the node, answers its prompts, and reads what it sends to each page.
    fn run_until_idle(&mut self) {
        self.executor.run_until_idle();
        while let Some(Some(event)) = self.events.recv().now_or_never() {
            if let OwnedEvent::Confirm(prompt) = event {
                self.approvals +=
                    usize::from(self.node.answer(&prompt, self.approves) && self.approves);
                self.executor.run_until_idle();
            }
        }
        self.pages.retain(|_, page| {
            loop {
                match page.next_message().now_or_never() {
                    Some(Some(message)) => assert!(json!(message).is_object()),
                    Some(None) => return false,
                    None => return true,
                }
            }
        });
    }
}
