//! ChaCha20-Poly1305, which seals every datagram and every record in the DHT.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use super::Secret;
use crate::refusal::Refusal;

pub(crate) const NONCE_BYTES: usize = 12;
pub(crate) const TAG_BYTES: usize = 16;

/// The cipher, with one key. That stays where it was put, and is wiped when this is dropped.
pub(crate) struct Cipher(Box<LessSafeKey>);

impl Cipher {
    pub(crate) fn new(key: &Secret) -> Self {
        Self(Box::new(ring_key(key.expose())))
    }

    /// Encrypts `body` in place. Returns the tag, which also covers `associated_data`.
    ///
    /// A `nonce` must never be used twice with one key.
    pub(crate) fn seal(
        &self,
        nonce: [u8; NONCE_BYTES],
        associated_data: &[u8],
        body: &mut [u8],
    ) -> impl AsRef<[u8]> + use<> {
        let nonce = Nonce::assume_unique_for_key(nonce);
        let tag = self.0.seal_in_place_separate_tag(nonce, Aad::from(associated_data), body);
        tag.expect("the cipher's limit is 256 GB")
    }

    /// Decrypts `body` in place. If it is not authentic, what is left in it means nothing.
    pub(crate) fn open(
        &self,
        nonce: [u8; NONCE_BYTES],
        associated_data: &[u8],
        body: &mut [u8],
        tag: [u8; TAG_BYTES],
    ) -> Result<(), Refusal> {
        let nonce = Nonce::assume_unique_for_key(nonce);
        self.0
            .open_in_place_separate_tag(nonce, Aad::from(associated_data), tag.into(), body, 0..)
            .map_err(|_| Refusal::NotAuthentic)?;
        Ok(())
    }
}

impl Drop for Cipher {
    fn drop(&mut self) {
        // ring has no way to wipe a key but to put another in its place.
        *self.0 = ring_key(&[0; 32]);
        std::hint::black_box(&*self.0);
    }
}

fn ring_key(key: &[u8; 32]) -> LessSafeKey {
    let key = UnboundKey::new(&CHACHA20_POLY1305, key);
    LessSafeKey::new(key.expect("this cipher's keys have 32 bytes"))
}
