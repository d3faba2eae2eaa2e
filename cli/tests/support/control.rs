//! Speaks to a node's control socket directly.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde_json::{Value, json};

use super::TIMEOUT;

pub struct ControlClient(BufReader<UnixStream>);

impl ControlClient {
    pub fn connect(home: &Path) -> Self {
        let stream = UnixStream::connect(home.join("control")).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn request(&mut self, request: &Value) -> Value {
        self.0.get_mut().write_all(format!("{request}\n").as_bytes()).unwrap();
        self.receive()
    }

    /// A client that is sent every device's events.
    pub fn follow(home: &Path) -> Self {
        let mut client = Self::connect(home);
        assert_eq!(client.request(&json!({"request": "follow"}))["response"], "following");
        client
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Every message up to and including the first that `is_last` accepts.
    pub fn until(&mut self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut messages = Vec::new();
        while !messages.last().is_some_and(&is_last) {
            messages.push(self.receive());
        }
        messages
    }
}
