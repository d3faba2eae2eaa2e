//! A pad that fills the queue of a reader that has stalled.

use std::path::Path;

use serde_json::{Value, json};

use super::control::ControlClient;
use super::{FedPad, Fifo};

/// Few enough states that no socket drops them.
const BATCH: usize = 50;

pub struct BusyPad {
    pad: FedPad,
    /// A reader that keeps up.
    pub follower: ControlClient,
    position: u16,
}

impl BusyPad {
    /// Plugs it in, and waits until the node in `home` has it. Its long id makes long events.
    pub fn new(fifo: &Fifo, home: &Path) -> Self {
        let id = "busy".repeat(25);
        let mut follower = ControlClient::follow(home);
        let pad = fifo.plug(&id);
        follower.until(|event| event["source"]["id"] == id);
        Self { pad, follower, position: 0 }
    }

    /// Moves it until the node has reported `count` events, and returns its last state.
    pub fn flood(&mut self, count: usize) -> Value {
        let mut state = Value::Null;
        let mut reported = 0;
        while reported < count {
            for _ in 0..BATCH {
                self.position = self.position.wrapping_add(1);
                // No default bindings use these sensors.
                let gyro = [f32::from(self.position), -1234.5625, -1234.5625];
                state = json!({"gyro": gyro, "accel": [-1234.5625, -1234.5625, -1234.5625]});
                self.pad.input(&state);
            }
            let is_last = |event: &Value| event["input"]["gyro"][0] == state["gyro"][0];
            let mut events = self.follower.until(is_last);
            reported += events.len();
            state = events.pop().unwrap()["input"].take();
        }
        state
    }
}
