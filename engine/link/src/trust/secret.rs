//! Key material that is kept out of logs and wiped from memory.

use std::fmt;

use hkdf::Hkdf;
use padlink_core::Entropy;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

/// 32 secret bytes: wiped when dropped, compared in constant time, and never printed.
#[derive(Clone)]
pub struct Secret(Zeroizing<[u8; 32]>);

impl Secret {
    /// Copies `bytes`, if there are exactly 32.
    pub fn from_slice(bytes: &[u8]) -> Option<Self> {
        (bytes.len() == 32).then(|| Self::filled_by(|secret| secret.copy_from_slice(bytes)))
    }

    /// The bytes, for a cipher or for storage.
    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    pub(crate) fn random(entropy: &dyn Entropy) -> Self {
        Self::filled_by(|secret| entropy.fill(secret))
    }

    /// HKDF-SHA256, with the parts of `info` joined.
    pub(crate) fn derive(material: &[u8], salt: Option<&[u8]>, info: &[&[u8]]) -> Self {
        Self::filled_by(|secret| {
            Hkdf::<Sha256>::new(salt, material)
                .expand_multi_info(info, secret)
                .expect("32 bytes is within HKDF's limit");
        })
    }

    /// A secret that `fill` writes in place, so that no copy of it is left behind.
    pub(crate) fn filled_by(fill: impl FnOnce(&mut [u8; 32])) -> Self {
        let mut secret = Self(Zeroizing::new([0; 32]));
        fill(&mut secret.0);
        secret
    }
}

/// As 64 hex digits, for the file that keeps it.
impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Zeroizing::new(hex::encode(self.expose())))
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = Zeroizing::new(String::deserialize(deserializer)?);
        let mut secret = Self(Zeroizing::new([0; 32]));
        hex::decode_to_slice(&*digits, &mut *secret.0)
            .map_err(|_| serde::de::Error::custom("expected 64 hex digits"))?;
        Ok(secret)
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose().ct_eq(other.expose()).into()
    }
}

impl Eq for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_does_not_print() {
        assert_eq!(format!("{:?}", Secret::from_slice(&[7; 32]).unwrap()), "Secret(..)");
    }
}
