//! Messages that are too long for one datagram, cut up and put together again.
//!
//! Many networks drop IP fragments, so padlinks make their own. A fragment names its message by a
//! digest of the payload. So the fragments of a repeated message fill each other's gaps, and a long
//! device list gets through a loss that would never spare all of one copy.

use std::collections::BTreeMap;

use padlink_core::{DecodeError, Reader, Writer};
use sha2::{Digest, Sha256};

use super::{Message, MessageKind};
use crate::limits::{FRAGMENT_BYTES, MAX_FRAGMENTS};
use crate::refusal::Refusal;

/// One part of a long message. The slot and the timestamp are in its datagram's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fragment<'a> {
    kind: MessageKind,
    digest: [u8; 8],
    index: u8,
    count: u8,
    bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    /// The fragments of a message. There are none if it is too long even for that.
    pub fn split(message: &Message<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let kind = message.kind;
        let digest = *Sha256::digest(message.payload).first_chunk().expect("it has 32 bytes");
        let chunks = message.payload.chunks(FRAGMENT_BYTES);
        let count = u8::try_from(chunks.len()).ok().filter(|&count| count <= MAX_FRAGMENTS);
        let count = count.unwrap_or(0);
        (0..count).zip(chunks).map(move |(index, bytes)| Self { kind, digest, index, count, bytes })
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) {
        writer.u8(self.kind.0).bytes(&self.digest).u8(self.index).u8(self.count).bytes(self.bytes);
    }

    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self, DecodeError> {
        let fragment = Self {
            kind: MessageKind(reader.u8()?),
            digest: reader.array()?,
            index: reader.u8()?,
            count: reader.u8()?,
            bytes: reader.rest(),
        };
        if fragment.kind.0 >= MessageKind::EXTENSION.0 {
            return Err(reader.invalid("a kind that is never fragmented"));
        }
        if fragment.index >= fragment.count || fragment.count > MAX_FRAGMENTS {
            return Err(reader.invalid("an impossible index or count"));
        }
        if fragment.bytes.len() > FRAGMENT_BYTES {
            return Err(reader.invalid("an overlong fragment"));
        }
        Ok(fragment)
    }
}

/// The unfinished messages of one link: the newest of each kind.
#[derive(Debug, Default)]
pub(crate) struct Reassembly(BTreeMap<u8, Unfinished>);

#[derive(Debug)]
struct Unfinished {
    digest: [u8; 8],
    /// The highest among its fragments.
    sequence: u32,
    parts: Vec<Option<Vec<u8>>>,
}

impl Reassembly {
    /// Takes a fragment, and returns the kind and payload of its message if that is now whole.
    pub(crate) fn add(
        &mut self,
        sequence: u32,
        fragment: &Fragment<'_>,
    ) -> Result<Option<(MessageKind, Vec<u8>)>, Refusal> {
        let Fragment { kind, digest, index, count, bytes } = *fragment;
        let empty = || Unfinished { digest, sequence, parts: vec![None; count.into()] };
        let message = self.0.entry(kind.0).or_insert_with(empty);
        if message.digest != digest || message.parts.len() != usize::from(count) {
            if sequence < message.sequence {
                return Err(Refusal::OutOfOrder);
            }
            *message = empty();
        }
        message.sequence = message.sequence.max(sequence);
        message.parts[usize::from(index)] = Some(bytes.to_vec());
        if message.parts.contains(&None) {
            return Ok(None);
        }
        let payload = message.parts.drain(..).flatten().flatten().collect();
        self.0.remove(&kind.0);
        Ok(Some((kind, payload)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_PAYLOAD_BYTES;
    use crate::session::Extension;

    fn fragments(payload: &[u8]) -> Vec<Fragment<'_>> {
        let list = Message { kind: MessageKind::DEVICE_LIST, slot: 0, timestamp_us: 0, payload };
        Fragment::split(&list).collect()
    }

    #[test]
    fn the_longest_list_is_cut_into_payloads_that_fit() {
        let payload: Vec<u8> = (0..=250).cycle().take(65_477).collect();
        let mut reassembly = Reassembly::default();
        let mut whole = None;
        for (sequence, fragment) in (0..).zip(fragments(&payload).into_iter().rev()) {
            let bytes = Extension::Fragment(fragment).encode();
            assert!(bytes.len() <= MAX_PAYLOAD_BYTES);
            assert_eq!(Extension::decode(&bytes), Ok(Extension::Fragment(fragment)));
            whole = reassembly.add(sequence, &fragment).unwrap();
        }
        assert_eq!(whole, Some((MessageKind::DEVICE_LIST, payload)));
    }

    #[test]
    fn repeats_fill_each_other_s_gaps_and_an_older_message_does_not_interfere() {
        let [old, new] = [[1; 2000], [2; 2000]];
        let mut reassembly = Reassembly::default();

        assert_eq!(reassembly.add(1, &fragments(&old)[0]), Ok(None));
        assert_eq!(reassembly.add(4, &fragments(&new)[1]), Ok(None));
        assert_eq!(reassembly.add(2, &fragments(&old)[1]), Err(Refusal::OutOfOrder));
        let whole = reassembly.add(90, &fragments(&new)[0]);

        assert_eq!(whole, Ok(Some((MessageKind::DEVICE_LIST, new.to_vec()))));
    }

    #[test]
    fn a_fragment_that_cannot_be_placed_is_refused() {
        let decodes = |kind, index, count, length| {
            let bytes = [&[8, kind], &[0; 8][..], &[index, count], &vec![0; length]].concat();
            Extension::decode(&bytes).is_ok()
        };
        assert!(decodes(6, 56, 57, FRAGMENT_BYTES));
        assert!(!decodes(15, 0, 2, 1), "fragments do not nest");
        assert!(!decodes(6, 2, 2, 1));
        assert!(!decodes(6, 0, 58, 1));
        assert!(!decodes(6, 0, 2, FRAGMENT_BYTES + 1));
    }
}
