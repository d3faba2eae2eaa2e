//! ChaCha20-Poly1305, which seals every datagram and every record in the DHT.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use super::Secret;
use crate::refusal::Refusal;

pub(crate) const NONCE_BYTES: usize = 12;
pub(crate) const TAG_BYTES: usize = 16;

/// Encrypts `body` in place. Returns the tag, which also covers `associated_data`.
///
/// A `nonce` must never be used twice with one key.
pub(crate) fn seal(
    key: &Secret,
    nonce: [u8; NONCE_BYTES],
    associated_data: &[u8],
    body: &mut [u8],
) -> impl AsRef<[u8]> + use<> {
    let nonce = Nonce::assume_unique_for_key(nonce);
    let tag = cipher(key).seal_in_place_separate_tag(nonce, Aad::from(associated_data), body);
    tag.expect("the cipher's limit is 256 GB")
}

/// Decrypts `body` in place. If it is not authentic, what is left in it means nothing.
pub(crate) fn open(
    key: &Secret,
    nonce: [u8; NONCE_BYTES],
    associated_data: &[u8],
    body: &mut [u8],
    tag: [u8; TAG_BYTES],
) -> Result<(), Refusal> {
    let nonce = Nonce::assume_unique_for_key(nonce);
    cipher(key)
        .open_in_place_separate_tag(nonce, Aad::from(associated_data), tag.into(), body, 0..)
        .map_err(|_| Refusal::NotAuthentic)?;
    Ok(())
}

/// It is made for each use, which only copies the key: a [`Secret`] is wiped, and this is not.
fn cipher(key: &Secret) -> LessSafeKey {
    let key = UnboundKey::new(&CHACHA20_POLY1305, key.expose());
    LessSafeKey::new(key.expect("a secret has the length of this cipher's keys"))
}
