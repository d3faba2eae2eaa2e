//! daRPC against the frames that its reference implementation wrote or judged.

mod chat;
mod described;
mod frames;
mod reducer;
mod refusals;
mod session;

use padlink_drpc::model::{ClientSnapshot, EventPollResult, Message, SnapshotResult, StateEvent};
use padlink_drpc::{CodecError, Frame, Version};
use padlink_golden::{bytes, get, rows};

struct Row {
    name: String,
    version: Version,
    bytes: Vec<u8>,
    accepted: bool,
    canonical: bool,
    describes: String,
}

impl Row {
    fn all() -> impl Iterator<Item = Self> {
        rows("drpc").into_iter().map(|row| Self {
            name: get(&row["name"]),
            version: get(&row["protocol"]),
            bytes: bytes(&row["hex"]),
            accepted: row["expect"] == "accept",
            canonical: get(&row["canonical"]),
            describes: get(&row["describes"]),
        })
    }

    fn accepted() -> impl Iterator<Item = Self> {
        Self::all().filter(|row| row.accepted)
    }

    fn named(name: &str) -> Self {
        Self::all().find(|row| row.name == name).unwrap_or_else(|| panic!("no row is {name}"))
    }

    fn decode(&self) -> Result<Frame, CodecError> {
        Frame::decode(&self.bytes, self.version)
    }

    fn frame(&self) -> Frame {
        self.decode().unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    fn json(&self) -> String {
        serde_json::to_string(&self.frame()).expect("a frame serializes")
    }

    fn snapshot(&self) -> ClientSnapshot {
        match self.frame().message {
            Message::SnapshotResponse { result: SnapshotResult::Ready { snapshot }, .. } => {
                *snapshot
            }
            _ => panic!("{} is no snapshot", self.name),
        }
    }

    fn events(&self) -> Vec<StateEvent> {
        match self.frame().message {
            Message::EventPollResponse { result: EventPollResult::Events { events }, .. } => events,
            _ => panic!("{} has no events", self.name),
        }
    }
}
