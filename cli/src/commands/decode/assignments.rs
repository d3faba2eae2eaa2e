//! `decode assignments`: requests and replies about player numbers.

use padlink_link::wire::assignments::{Body, Message, Reply, Status};

use super::explanation::Explanation;
use super::{Args, Frame, pasted_hex};

impl Frame for Message {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        hex::encode(self.encode())
    }

    fn explain(&self, explanation: &mut Explanation) {
        match self.body {
            Body::Query => explanation.heading("ask which players a device feeds"),
            Body::Set { revision, slot, assigned } => {
                let change = if assigned { "put a device on" } else { "take a device off" };
                explanation.heading(format!("{change} {}", player(slot)));
                explanation.row("revision", revision);
            }
            Body::Reply(ref reply) => explain_reply(reply, explanation),
            _ => explanation.heading("another operation"),
        }
        explanation.row("device", &self.device_id);
        explanation.row("request", hex::encode(self.request_id));
    }
}

fn explain_reply(reply: &Reply, explanation: &mut Explanation) {
    explanation.heading(match reply.status {
        Status::Ok => "reply: ok",
        Status::Denied => "reply: denied, the peer may not do that",
        Status::Unavailable => "reply: unavailable, no such device or player",
        Status::Stale => "reply: stale, the players have changed",
        Status::Invalid => "reply: invalid, the request id was used for something else",
        Status::Busy => "reply: busy, too many requests are open",
        _ => "reply: another status",
    });
    explanation.row("revision", reply.revision);
    explanation.row_if(!reply.profile.is_empty(), "profile", &reply.profile);
    for slot in &reply.slots {
        let assigned = if slot.assigned { ", assigned" } else { "" };
        let locked = if slot.can_assign { "" } else { ", not open to the peer" };
        explanation.row(player(slot.index), format!("{}{assigned}{locked}", slot.name));
    }
}

/// The wire counts from 0, and people from 1.
fn player(slot: u8) -> String {
    format!("player {}", u16::from(slot) + 1)
}
