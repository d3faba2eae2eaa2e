//! This computer's long-lived signing key.

use std::fmt;

use ed25519_dalek::{Signer, SigningKey};
use padlink_core::Entropy;

use super::{Fingerprint, PublicKey, Secret};

/// The long-lived key that peers know this computer by. It is wiped when dropped.
#[derive(Clone)]
pub struct Identity(SigningKey);

impl Identity {
    /// A new identity.
    pub fn generate(entropy: &dyn Entropy) -> Self {
        Self::from_seed(&Secret::random(entropy))
    }

    /// The identity that [`Identity::seed`] came from.
    pub fn from_seed(seed: &Secret) -> Self {
        Self(SigningKey::from_bytes(seed.expose()))
    }

    /// The secret from which the key is derived. It is all that must be stored.
    pub fn seed(&self) -> Secret {
        Secret::filled_by(|seed| seed.copy_from_slice(self.0.as_bytes()))
    }

    /// The public key, which peers store when they pair.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    /// The public key's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.public_key().fingerprint()
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Identity").field(&self.fingerprint()).finish()
    }
}
