//! `identity.json`: this computer's key.

use padlink_link::{Identity, Secret};
use padlink_net::OsEntropy;
use serde::{Deserialize, Serialize};

use super::{Lock, versioned};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    seed: Secret,
}

impl Lock {
    /// The stored identity, or a new one if there is no file at all.
    pub(crate) fn identity(&self) -> anyhow::Result<Identity> {
        let path = self.home.path().join("identity.json");
        if let Some(Stored { seed }) = versioned::read(&path, VERSION)? {
            return Ok(Identity::from_seed(&seed));
        }
        let identity = Identity::generate(&OsEntropy);
        versioned::write(&path, VERSION, &Stored { seed: identity.seed() })?;
        Ok(identity)
    }
}
