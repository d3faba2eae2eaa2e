//! A frame: the 20-byte header, and the message that follows it.

use padlink_core::Reader;
use serde::{Deserialize, Serialize};

use crate::Version;
use crate::codec::forms::In;
use crate::codec::{CodecError, Decoder, Encoder, Result, Union, enforce, fields, require};
use crate::limits::{HEADER_BYTES, MAX_PAYLOAD_BYTES};
use crate::model::Message;

const MAGIC: [u8; 4] = *b"DRPC";
const FRAME_VERSION: u16 = 1;
const TYPE_OFFSET: usize = 6;
const LENGTH_OFFSET: usize = 16;

/// One message, with the two values that its header adds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    /// Counts its sender's frames on this connection from 0, and wraps.
    pub sequence: u16,
    /// Its sender's clock in milliseconds, which wraps.
    pub tick_ms: u32,
    /// The contents.
    pub message: Message,
}

struct Header {
    kind: u8,
    sequence: u16,
    tick_ms: u32,
    payload_bytes: usize,
}

impl Frame {
    /// Reads exactly one frame, as `version` lays it out.
    pub fn decode(bytes: &[u8], version: Version) -> Result<Self> {
        let from = &mut Decoder { reader: Reader::new("frame", bytes), version };
        let Header { kind, sequence, tick_ms, payload_bytes } = Header::read(from)?;
        let present = from.reader.rest().len();
        if present != payload_bytes {
            let problem = format_args!("says {payload_bytes} bytes, and {present} follow");
            return Err(CodecError::new(LENGTH_OFFSET, problem).within("header.length"));
        }
        let message = Message::read_variant(kind, TYPE_OFFSET, from)?;
        from.reader.finish()?;
        Ok(Self { sequence, tick_ms, message })
    }

    /// The frame's bytes. It fails for any value that [`Frame::decode`] would refuse. A field that
    /// `version` does not have yet is left out.
    pub fn encode(&self, version: Version) -> Result<Vec<u8>> {
        let mut to = Encoder { bytes: Vec::with_capacity(128), version };
        let mut header = to.writer();
        header.bytes(&MAGIC).u16(FRAME_VERSION).u16(self.message.tag().into());
        header.u16(self.sequence).u16(0).u32(self.tick_ms).u32(0);
        self.message.write_variant(TYPE_OFFSET, &mut to)?;

        let payload_bytes = to.offset() - HEADER_BYTES;
        check_length(payload_bytes)?;
        to.bytes[LENGTH_OFFSET..HEADER_BYTES]
            .copy_from_slice(&(payload_bytes as u64).to_le_bytes()[..4]);
        Ok(to.bytes)
    }

    /// The size of the whole frame that starts with this header, if the header is valid.
    pub(crate) fn size(header: &[u8]) -> Result<usize> {
        let from = &mut Decoder { reader: Reader::new("frame", header), version: Version::NEWEST };
        Header::read(from).map(|header| HEADER_BYTES + header.payload_bytes)
    }
}

impl Header {
    #[inline]
    fn read(from: &mut Decoder<'_>) -> Result<Self> {
        let magic = fields!(read from, "header.magic", [u8; 4]);
        enforce(0, require(magic == MAGIC, "must be DRPC"))
            .map_err(|error| error.within("header.magic"))?;
        fields!(read from, "header.version", u16 as In<1, 1>);
        let [kind, _] = fields!(read from, "header.type", u16 as In<1, 16>).to_le_bytes();
        let sequence = fields!(read from, "header.sequence", u16);
        fields!(read from, "header.flags", u16 as In<0, 0>);
        let tick_ms = fields!(read from, "header.tick", u32);
        let payload_bytes = fields!(read from, "header.length", u32) as usize;
        check_length(payload_bytes)?;
        Ok(Self { kind, sequence, tick_ms, payload_bytes })
    }
}

fn check_length(payload_bytes: usize) -> Result {
    let result = require(payload_bytes <= MAX_PAYLOAD_BYTES, "a payload must fit in 4 MiB");
    enforce(LENGTH_OFFSET, result).map_err(|error| error.within("header.length"))
}
