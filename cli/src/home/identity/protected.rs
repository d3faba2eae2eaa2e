//! An identity as it is stored: open, behind a password, or bound to this computer.

use std::fmt;

use padlink_link::{BlobError, Fingerprint, Identity, IdentityBlob, PublicKey};
use padlink_net::OsEntropy;
use serde::{Deserialize, Serialize};

use super::machine_binding;

/// An identity at rest. Its public half can be read without unlocking it.
#[derive(Clone, PartialEq)]
pub(crate) struct ProtectedIdentity {
    protection: Protection,
    public_key: PublicKey,
    blob: IdentityBlob,
}

/// What it takes to use a copy of the key.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protection {
    /// Anyone who can read the file has the key
    Open,
    /// A password is needed at every start
    Password,
    /// The file opens on this computer only
    Computer,
}

impl ProtectedIdentity {
    /// A new identity, with the platform's default protection.
    pub(crate) fn generate() -> anyhow::Result<Self> {
        let identity = Identity::generate(&OsEntropy);
        if cfg!(windows) { Self::for_this_computer(&identity) } else { Ok(Self::open(&identity)) }
    }

    pub(crate) fn open(identity: &Identity) -> Self {
        Self::from_padforge(identity, IdentityBlob::open(identity))
    }

    pub(crate) fn with_password(identity: &Identity, password: &str) -> Result<Self, BlobError> {
        let blob = IdentityBlob::with_password(identity, password, &OsEntropy)?;
        Ok(Self::from_padforge(identity, blob))
    }

    pub(crate) fn for_this_computer(identity: &Identity) -> anyhow::Result<Self> {
        let blob = machine_binding::bind(identity)?;
        Ok(Self { protection: Protection::Computer, public_key: identity.public_key(), blob })
    }

    /// Wraps a PadForge `blob` that holds `identity`. The blob's mode decides the protection.
    pub(crate) fn from_padforge(identity: &Identity, blob: IdentityBlob) -> Self {
        Self { protection: Protection::of(&blob), public_key: identity.public_key(), blob }
    }

    /// Puts stored parts together, checking as much as can be checked without a secret.
    pub(crate) fn from_parts(
        protection: Protection,
        public_key: PublicKey,
        blob: IdentityBlob,
    ) -> Result<Self, BlobError> {
        let stored = Self { protection, public_key, blob };
        match (protection, Protection::of(&stored.blob)) {
            (Protection::Open, Protection::Open) => stored.unlock(None).map(|_| stored),
            (Protection::Password | Protection::Computer, Protection::Password)
            | (Protection::Computer, Protection::Computer) => Ok(stored),
            _ => Err(BlobError::Corrupt),
        }
    }

    pub(crate) fn unlock(&self, password: Option<&str>) -> Result<Identity, BlobError> {
        let identity = match self.protection {
            Protection::Computer => {
                machine_binding::unbind(&self.blob).ok_or(BlobError::WrongMachine)?
            }
            _ => self.blob.unlock(password)?,
        };
        if identity.public_key() != self.public_key {
            return Err(BlobError::Corrupt);
        }
        Ok(identity)
    }

    pub(crate) fn protection(&self) -> Protection {
        self.protection
    }

    pub(crate) fn public_key(&self) -> PublicKey {
        self.public_key
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.public_key.fingerprint()
    }

    pub(crate) fn blob(&self) -> &IdentityBlob {
        &self.blob
    }
}

/// Opens a blob of PadForge's in any of its modes.
pub(crate) fn unlock_blob(
    blob: &IdentityBlob,
    password: Option<&str>,
) -> Result<Identity, BlobError> {
    match blob.dpapi() {
        Some(_) => machine_binding::unbind(blob).ok_or(BlobError::WrongMachine),
        None => blob.unlock(password),
    }
}

impl Protection {
    fn of(blob: &IdentityBlob) -> Self {
        match (blob.dpapi(), blob.has_password()) {
            (Some(_), _) => Self::Computer,
            (None, true) => Self::Password,
            (None, false) => Self::Open,
        }
    }
}

impl fmt::Display for Protection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Open => "open (anyone who can read the file has the key)",
            Self::Password => "password (needed at every start)",
            Self::Computer => "computer (the file opens on one computer only)",
        })
    }
}
