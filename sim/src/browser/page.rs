//! A model of the pad page, and of its connection to a node.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::time::Duration;

use futures_util::FutureExt;
use padlink_link::PageConnection;
use serde_json::{Value, json};

use crate::time::millis;
use crate::topology::HostId;
use crate::world::World;

/// The page repeats each pad's state this often.
const REPEAT: Duration = millis(100);

/// A browser with the pad page open. It does nothing by itself: see [`Page::run_for`].
pub struct Page {
    /// Its identity, from which its key and name are made.
    number: u8,
    /// Where it connects from.
    pub address: IpAddr,
    connection: Option<PageConnection>,
    /// Whatever it has been sent but pings, on its latest connection.
    pub received: Vec<Value>,
    /// What it has sent while the network is stalled.
    held_back: Option<VecDeque<Value>>,
    /// The last input of pad 0, and when that was sent.
    input: Option<(Value, Duration)>,
}

impl Page {
    /// A browser that has not connected yet. Two with one `number` are tabs of the same browser.
    pub fn new(number: u8) -> Self {
        Self {
            number,
            address: [198, 51, 100, number].into(),
            connection: None,
            received: Vec::new(),
            held_back: None,
            input: None,
        }
    }

    /// Connects to `host` without a word. Any earlier connection is closed first.
    pub fn connect(&mut self, world: &World, host: HostId) {
        self.close();
        self.received.clear();
        let from = (self.address, 50_000).into();
        self.connection =
            Some(world.node(host).browser_door().connect(from, world.address(host).ip()));
    }

    /// Connects, and says hello with the secret `link`.
    pub fn open(&mut self, world: &World, host: HostId, link: &str) {
        self.connect(world, host);
        let key = hex::encode([self.number; 32]);
        let name = format!("phone {}", self.number);
        self.send(json!({"hello": {"version": 1, "link": link, "key": key, "name": name}}));
    }

    /// Opens the page, waits to be let in, and lists one pad.
    #[track_caller]
    pub fn join(&mut self, world: &mut World, host: HostId, link: &str) {
        self.open(world, host, link);
        let start = world.now();
        while self.last("playing").is_none() {
            assert!(world.now() < start + millis(3000), "not let in: {:?}", self.received);
            self.run_for(world, millis(1));
        }
        self.send(json!({"pads": [{"pad": 0, "name": "Touch"}]}));
        self.hold(world, 0, [0.0; 4]);
    }

    /// Closes the connection without a word, as a reload does.
    pub fn close(&mut self) {
        self.abandon();
    }

    /// Gives up the connection, which the node takes to be open for as long as it is kept.
    pub fn abandon(&mut self) -> Option<PageConnection> {
        self.held_back = None;
        self.input = None;
        self.connection.take()
    }

    /// Whether the node has yet to hang up.
    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// Sends any message, as a shell passes one on.
    pub fn send(&mut self, message: Value) {
        match (&mut self.held_back, &self.connection) {
            (Some(held_back), _) => held_back.push_back(message),
            (None, Some(connection)) => match serde_json::from_value(message) {
                Ok(message) => connection.handle_message(message),
                Err(error) => connection.handle_unreadable(&error.to_string()),
            },
            (None, None) => {}
        }
        self.read();
    }

    /// Puts pad 0 in this state. `buttons` has the bits of the standard gamepad.
    pub fn hold(&mut self, world: &World, buttons: u32, sticks: [f32; 4]) {
        let input = json!({"pad": 0, "buttons": buttons, "sticks": sticks, "triggers": [0, 0]});
        self.send_input(world, input);
    }

    /// Sends an input with the present time, and keeps repeating it.
    pub fn send_input(&mut self, world: &World, mut input: Value) {
        input["at_ms"] = (world.now().as_secs_f64() * 1e3).into();
        self.input = Some((input.clone(), world.now()));
        self.send(json!({"input": input}));
    }

    /// Holds back all that it sends, until [`Page::flow`].
    pub fn stall(&mut self) {
        self.held_back.get_or_insert_default();
    }

    pub(super) fn is_stalled(&self) -> bool {
        self.held_back.is_some()
    }

    /// Delivers at once all that was held back.
    pub fn flow(&mut self) {
        self.held_back.take().into_iter().flatten().for_each(|message| self.send(message));
    }

    /// Lets `span` pass while the page runs. To freeze it, run only the world.
    pub fn run_for(&mut self, world: &mut World, span: Duration) {
        let end = world.now() + span;
        while world.now() < end {
            world.run_for((end - world.now()).min(millis(10)));
            self.step(world);
        }
    }

    /// Reads, answers pings, and repeats its input if that is due.
    pub fn step(&mut self, world: &World) {
        self.read();
        if let Some((input, _)) = self.input.take_if(|(_, sent)| world.now() >= *sent + REPEAT) {
            self.send_input(world, input);
        }
    }

    /// The body of the last message that it received, if that is of this `kind`.
    pub fn last(&self, kind: &str) -> Option<&Value> {
        self.received.last()?.get(kind)
    }

    /// What it was last told of pad 0, or null.
    pub fn news(&self) -> &Value {
        self.last("playing").map_or(&Value::Null, |playing| &playing["pads"][0])
    }

    /// Why it has been sent away, if it has.
    pub fn refusal(&self) -> Option<&str> {
        self.last("refused")?["reason"].as_str()
    }

    fn read(&mut self) {
        while let Some(next) =
            self.connection.as_mut().and_then(|it| it.next_message().now_or_never())
        {
            let Some(message) = next.map(|message| json!(message)) else { return self.close() };
            match message.get("ping") {
                Some(ping) => self.send(json!({"pong": ping["token"]})),
                None => self.received.push(message),
            }
        }
    }
}
