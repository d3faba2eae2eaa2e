//! Encrypts and signs the records that are kept in the DHT.

use padlink_core::Entropy;
use sha1::{Digest, Sha1};

use super::{DhtAddress, Item};
use crate::signalling::{Code, derive, leading};
use crate::trust::cipher::{Cipher, NONCE_BYTES, TAG_BYTES};
use crate::trust::{Identity, PublicKey, Secret};

const VERSION: u8 = 1;

/// An address in the DHT, and the key that encrypts the record kept there.
#[derive(Clone)]
pub struct Mailbox {
    /// Where it is.
    pub address: DhtAddress,
    key: Secret,
    /// For presence: which of the pair publishes here.
    direction: Option<u8>,
}

impl Mailbox {
    /// Where the maker of `code` looks for calls, and the key that signs them.
    pub fn for_calls(code: &Code) -> (Self, Identity) {
        let secret = |label: &str| Secret::derive(code.key_material(), None, &[label.as_bytes()]);
        let signer = Identity::from_seed(&secret("PadForge/code-rdv/seed/v1"));
        let salt = derive(code.key_material(), "PadForge/code-rdv/salt/v1");
        let address = DhtAddress { key: signer.public_key(), salt };
        let key = secret("PadForge/code-rdv/aead/v1");
        (Self { address, key, direction: None }, signer)
    }

    /// Where `publisher` tells its peer where it is. `higher` if it has the higher fingerprint.
    pub fn for_presence(rendezvous: &Secret, publisher: PublicKey, higher: bool) -> Self {
        let direction = u8::from(higher);
        let secret = |label: &[u8]| {
            Secret::derive(rendezvous.expose(), Some(&[label, &[direction]].concat()), &[])
        };
        let salt = leading(secret(b"PadForge/BEP44/slot/v1").expose());
        let address = DhtAddress { key: publisher, salt };
        let key = secret(b"PadForge/BEP44/aead/v1");
        Self { address, key, direction: Some(direction) }
    }

    /// Encrypts `record`, and signs it with the key of the address.
    pub fn seal(
        &self,
        signer: &Identity,
        sequence: i64,
        record: &[u8],
        entropy: &dyn Entropy,
    ) -> Item {
        let mut nonce = [0; NONCE_BYTES];
        let mut body = record.to_vec();
        entropy.fill(&mut nonce);
        let tag = Cipher::new(&self.key).seal(nonce, &self.associated_data(sequence), &mut body);
        let value = [&nonce[..], &body, tag.as_ref()].concat();
        let middle = format!("3:seqi{sequence}e1:v{}:", value.len());
        let signed = [b"4:salt20:", &self.address.salt[..], middle.as_bytes(), &value].concat();
        Item { slot: self.address, sequence, signature: signer.sign(&signed), value }
    }

    /// The record in an item's `value`, if it was sealed for this address and `sequence`.
    pub fn open(&self, sequence: i64, value: &[u8]) -> Option<Vec<u8>> {
        let (nonce, rest) = value.split_first_chunk::<NONCE_BYTES>()?;
        let (body, tag) = rest.split_last_chunk::<TAG_BYTES>()?;
        let associated_data = self.associated_data(sequence);
        let mut record = body.to_vec();
        Cipher::new(&self.key).open(*nonce, &associated_data, &mut record, *tag).ok()?;
        Some(record)
    }

    fn associated_data(&self, sequence: i64) -> Vec<u8> {
        let target = Sha1::new().chain_update(self.address.key.0).chain_update(self.address.salt);
        [&[VERSION], self.direction.as_slice(), &sequence.to_be_bytes(), &target.finalize()]
            .concat()
    }
}
