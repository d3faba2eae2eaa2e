//! PadForge's stored form of an identity: base64 of a version, a mode and the wrapped seed.

use std::fmt;
use std::str::FromStr;

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};
use base64::prelude::{BASE64_STANDARD, Engine};
use padlink_core::Entropy;
use pbkdf2::{Algorithm, Params, pbkdf2_hmac, pbkdf2_hmac_with_params};
use sha2::Sha256;
use zeroize::Zeroizing;

use super::{Identity, Secret};

const VERSION: u8 = 1;
const MODE_DPAPI: u8 = 1;
const MODE_PASSWORD: u8 = 2;
const MODE_OPEN: u8 = 3;
const WRITTEN_ITERATIONS: u32 = 600_000;
const MAX_ITERATIONS: u32 = 100_000_000;

/// An [`Identity`] as PadForge stores it. Parse one from its base64 text.
#[derive(Clone, PartialEq, Eq)]
pub struct IdentityBlob(Protection);

#[derive(Clone, PartialEq, Eq)]
enum Protection {
    Dpapi(Vec<u8>),
    Password(EncryptedSeed),
    Open(Secret),
}

/// Why an [`IdentityBlob`] does not give an identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BlobError {
    /// There is no text at all.
    #[error("there is no identity")]
    Empty,
    /// The text is not a blob of any known version and mode.
    #[error("the identity is damaged")]
    Corrupt,
    /// It has a password, and none was given.
    #[error("the identity needs its password")]
    NeedsPassword,
    /// The password is wrong, or the ciphertext was altered: the two cannot be told apart.
    #[error("the password is wrong")]
    WrongPassword,
    /// Only the Windows computer that made it can open it. See [`IdentityBlob::dpapi`].
    #[error("the identity is bound to another computer")]
    WrongMachine,
}

impl IdentityBlob {
    /// The entropy that DPAPI is given, in machine scope, along with the seed.
    pub const DPAPI_ENTROPY: &[u8] = b"PadForge.RemoteLink.Identity.v1";

    /// A blob that holds the seed unencrypted.
    pub fn open(identity: &Identity) -> Self {
        Self(Protection::Open(identity.seed()))
    }

    /// A blob that holds the seed encrypted with `password`. Deriving the key is slow on purpose.
    /// An empty password could never unlock it, so that is refused with
    /// [`BlobError::NeedsPassword`].
    pub fn with_password(
        identity: &Identity,
        password: &str,
        entropy: &dyn Entropy,
    ) -> Result<Self, BlobError> {
        if password.is_empty() {
            return Err(BlobError::NeedsPassword);
        }
        Ok(Self(Protection::Password(EncryptedSeed::new(&identity.seed(), password, entropy))))
    }

    /// A blob that holds a seed which Windows' DPAPI has already encrypted.
    pub fn from_dpapi(protected: Vec<u8>) -> Self {
        Self(Protection::Dpapi(protected))
    }

    /// The bytes to hand to DPAPI, if that is what protects this blob.
    pub fn dpapi(&self) -> Option<&[u8]> {
        match &self.0 {
            Protection::Dpapi(protected) => Some(protected),
            _ => None,
        }
    }

    /// Whether [`IdentityBlob::unlock`] needs a password.
    pub fn has_password(&self) -> bool {
        matches!(self.0, Protection::Password(_))
    }

    /// The identity inside. An empty password counts as none, and a needless one is ignored.
    pub fn unlock(&self, password: Option<&str>) -> Result<Identity, BlobError> {
        let seed = match (&self.0, password) {
            (Protection::Dpapi(_), _) => return Err(BlobError::WrongMachine),
            (Protection::Password(_), None | Some("")) => return Err(BlobError::NeedsPassword),
            (Protection::Password(encrypted), Some(password)) => &encrypted.open(password)?,
            (Protection::Open(seed), _) => seed,
        };
        Ok(Identity::from_seed(seed))
    }

    /// The text to store. For an open blob it is as secret as the key itself.
    pub fn to_base64(&self) -> Zeroizing<String> {
        let bytes = Zeroizing::new(match &self.0 {
            Protection::Dpapi(protected) => [&[VERSION, MODE_DPAPI], &protected[..]].concat(),
            Protection::Password(encrypted) => {
                [&[VERSION, MODE_PASSWORD], &encrypted.encode()[..]].concat()
            }
            Protection::Open(seed) => [&[VERSION, MODE_OPEN], &seed.expose()[..]].concat(),
        });
        Zeroizing::new(BASE64_STANDARD.encode(&*bytes))
    }
}

impl FromStr for IdentityBlob {
    type Err = BlobError;

    fn from_str(text: &str) -> Result<Self, BlobError> {
        let mut digits = Zeroizing::new(text.to_owned());
        digits.retain(|character| !character.is_ascii_whitespace());
        let bytes = BASE64_STANDARD.decode(&*digits).map_err(|_| BlobError::Corrupt)?;
        let protection = match Zeroizing::new(bytes).as_slice() {
            [] => return Err(BlobError::Empty),
            [VERSION, MODE_DPAPI, body @ ..] => Some(Protection::Dpapi(body.to_vec())),
            [VERSION, MODE_PASSWORD, body @ ..] => {
                EncryptedSeed::decode(body).map(Protection::Password)
            }
            [VERSION, MODE_OPEN, body @ ..] => Secret::from_slice(body).map(Protection::Open),
            _ => None,
        };
        protection.map(Self).ok_or(BlobError::Corrupt)
    }
}

impl fmt::Debug for IdentityBlob {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("IdentityBlob(..)")
    }
}

/// A seed encrypted with AES-256-GCM, whose key comes from PBKDF2-HMAC-SHA256. The fields are in
/// their stored order.
#[derive(Clone, Default, PartialEq, Eq)]
struct EncryptedSeed {
    iterations: u32,
    salt: [u8; 16],
    nonce: [u8; 12],
    tag: [u8; 16],
    ciphertext: [u8; 32],
}

impl EncryptedSeed {
    fn new(seed: &Secret, password: &str, entropy: &dyn Entropy) -> Self {
        let mut encrypted =
            Self { iterations: WRITTEN_ITERATIONS, ciphertext: *seed.expose(), ..Self::default() };
        entropy.fill(&mut encrypted.salt);
        entropy.fill(&mut encrypted.nonce);
        encrypted.tag = encrypted
            .cipher(password)
            .encrypt_inout_detached(
                &encrypted.nonce.into(),
                &[],
                (&mut encrypted.ciphertext[..]).into(),
            )
            .expect("32 bytes is within GCM's limit")
            .into();
        encrypted
    }

    fn open(&self, password: &str) -> Result<Secret, BlobError> {
        if !(1..=MAX_ITERATIONS).contains(&self.iterations) {
            return Err(BlobError::Corrupt);
        }
        let mut seed = Zeroizing::new(self.ciphertext);
        self.cipher(password)
            .decrypt_inout_detached(
                &self.nonce.into(),
                &[],
                (&mut seed[..]).into(),
                &self.tag.into(),
            )
            .map_err(|_| BlobError::WrongPassword)?;
        Ok(Secret::filled_by(|secret| *secret = *seed))
    }

    fn cipher(&self, password: &str) -> Aes256Gcm {
        let password = password.as_bytes();
        let salt = &self.salt;
        let recommended = Params::recommended_for(Algorithm::Pbkdf2Sha256);
        let key = Secret::filled_by(|key| {
            if self.iterations == recommended.rounds() {
                // The same function, but not generic, so it is optimised even in a debug build.
                pbkdf2_hmac_with_params(password, salt, Algorithm::Pbkdf2Sha256, recommended, key);
            } else {
                pbkdf2_hmac::<Sha256>(password, salt, self.iterations, key);
            }
        });
        Aes256Gcm::new(key.expose().into())
    }

    fn decode(body: &[u8]) -> Option<Self> {
        let (iterations, rest) = body.split_first_chunk()?;
        let (&salt, rest) = rest.split_first_chunk()?;
        let (&nonce, rest) = rest.split_first_chunk()?;
        let (&tag, rest) = rest.split_first_chunk()?;
        let iterations = u32::from_le_bytes(*iterations);
        Some(Self { iterations, salt, nonce, tag, ciphertext: rest.try_into().ok()? })
    }

    fn encode(&self) -> Vec<u8> {
        let Self { iterations, salt, nonce, tag, ciphertext } = self;
        [&iterations.to_le_bytes()[..], salt, nonce, tag, ciphertext].concat()
    }
}
