//! Reads and writes the messages about player assignments.

use padlink_core::{DecodeError, Reader, Writer};

use super::{Body, MAX_TEXT_BYTES, Message, PlayerSlot, Reply, Status};
use crate::wire::{counted, short_text};

const VERSION: u8 = 1;
const QUERY: u8 = 1;
const SET: u8 = 2;
const REPLY: u8 = 3;
const MAX_SLOTS: u8 = 16;

impl Message {
    /// The payload. Each text is cut to 128 bytes, between characters. Everything else is
    /// written as it is, so it decodes only if each field keeps to its documented range.
    pub fn encode(&self) -> Vec<u8> {
        let mut payload = Vec::new();
        let writer = &mut Writer::new(&mut payload);
        let operation = match self.body {
            Body::Query => QUERY,
            Body::Set { .. } => SET,
            Body::Reply(_) => REPLY,
        };
        writer.u8(VERSION).u8(operation).bytes(&self.request_id);
        short_text::write(writer, &self.device_id, MAX_TEXT_BYTES);
        match self.body {
            Body::Query => {}
            Body::Set { revision, slot, assigned } => {
                writer.i64(revision).u8(slot).u8(assigned.into());
            }
            Body::Reply(ref reply) => reply.write(writer),
        }
        payload
    }

    /// Reads a payload, which must end where the message does.
    pub fn decode(payload: &[u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new("version", payload);
        if reader.u8()? != VERSION {
            return Err(reader.invalid("only version 1 is known"));
        }
        let read_body: fn(&mut Reader) -> _ = match reader.field("operation").u8()? {
            QUERY => |_| Ok(Body::Query),
            SET => read_set,
            REPLY => |reader| Reply::read(reader).map(Body::Reply),
            _ => return Err(reader.invalid("only operations 1 to 3 are known")),
        };
        let request_id = reader.field("request id").array()?;
        if request_id == [0; 16] {
            return Err(reader.invalid("it must not be all zero"));
        }
        let device_id = read_text(reader.field("device id"))?;
        if device_id.is_empty() {
            return Err(reader.invalid("it must not be empty"));
        }
        let body = read_body(reader)?;
        reader.field("end of message").finish()?;
        Ok(Self { request_id, device_id, body })
    }
}

fn read_set(reader: &mut Reader) -> Result<Body, DecodeError> {
    Ok(Body::Set {
        revision: reader.field("revision").i64()?,
        slot: read_slot_index(reader)?,
        assigned: read_flag(reader.field("assigned"))?,
    })
}

impl Reply {
    fn write(&self, writer: &mut Writer) {
        writer.u8(self.status as u8).i64(self.revision);
        short_text::write(writer, &self.profile, MAX_TEXT_BYTES);
        let (count, slots) = counted(&self.slots);
        writer.u8(count);
        for slot in slots {
            short_text::write(writer.u8(slot.index), &slot.name, MAX_TEXT_BYTES);
            writer.u8(slot.assigned.into()).u8(slot.can_assign.into());
        }
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        let status = match reader.field("status").u8()? {
            0 => Status::Ok,
            1 => Status::Denied,
            2 => Status::Unavailable,
            3 => Status::Stale,
            4 => Status::Invalid,
            5 => Status::Busy,
            _ => return Err(reader.invalid("only statuses 0 to 5 are known")),
        };
        let revision = reader.field("revision").i64()?;
        let profile = read_text(reader.field("profile name"))?;
        let count = reader.field("slot count").u8()?;
        if count > MAX_SLOTS {
            return Err(reader.invalid("there are at most 16 slots"));
        }
        let mut slots = Vec::<PlayerSlot>::with_capacity(count.into());
        for _ in 0..count {
            let index = read_slot_index(reader)?;
            if slots.iter().any(|slot| slot.index == index) {
                return Err(reader.invalid("this slot is listed twice"));
            }
            slots.push(PlayerSlot {
                index,
                name: read_text(reader.field("slot name"))?,
                assigned: read_flag(reader.field("assigned"))?,
                can_assign: read_flag(reader.field("can assign"))?,
            });
        }
        Ok(Self { status, revision, profile, slots })
    }
}

fn read_slot_index(reader: &mut Reader) -> Result<u8, DecodeError> {
    match reader.field("slot").u8()? {
        index @ ..MAX_SLOTS => Ok(index),
        _ => Err(reader.invalid("slots are numbered 0 to 15")),
    }
}

fn read_text(reader: &mut Reader) -> Result<String, DecodeError> {
    let bytes = short_text::read(reader, MAX_TEXT_BYTES)?;
    str::from_utf8(bytes).map(str::to_owned).map_err(|_| reader.invalid("the text is not UTF-8"))
}

fn read_flag(reader: &mut Reader) -> Result<bool, DecodeError> {
    match reader.u8()? {
        0 => Ok(false),
        1 => Ok(true),
        _ => Err(reader.invalid("a flag is 0 or 1")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_cut_between_characters() {
        let named = |name: String| {
            let slot =
                PlayerSlot { index: 3, name: name.clone(), assigned: true, can_assign: false };
            let reply = Reply { status: Status::Ok, revision: 1, profile: name, slots: vec![slot] };
            Message { request_id: [7; 16], device_id: "pad".into(), body: Body::Reply(reply) }
        };
        assert_eq!(Message::decode(&named("客".repeat(100)).encode()), Ok(named("客".repeat(42))));
    }
}
