//! Binds an identity to this computer.

pub(super) use platform::{bind, unbind};

/// DPAPI in machine scope, as PadForge uses it.
#[cfg(windows)]
mod platform {
    use padlink_link::{Identity, IdentityBlob, Secret};
    use windows_dpapi::{Scope, decrypt_data, encrypt_data};
    use zeroize::Zeroizing;

    const ENTROPY: Option<&[u8]> = Some(IdentityBlob::DPAPI_ENTROPY);

    pub(crate) fn bind(identity: &Identity) -> anyhow::Result<IdentityBlob> {
        encrypt_data(identity.seed().expose(), Scope::Machine, ENTROPY)
            .map(IdentityBlob::from_dpapi)
    }

    pub(crate) fn unbind(blob: &IdentityBlob) -> Option<Identity> {
        let seed = Zeroizing::new(decrypt_data(blob.dpapi()?, Scope::Machine, ENTROPY).ok()?);
        Secret::from_slice(&seed).map(|seed| Identity::from_seed(&seed))
    }
}

/// A password blob whose password is the machine id, which needs no root, keyring or D-Bus.
#[cfg(not(windows))]
mod platform {
    use anyhow::Context;
    use padlink_link::{Identity, IdentityBlob};
    use padlink_net::OsEntropy;
    use zeroize::Zeroizing;

    const NO_ID: &str = cfg_select! {
        target_os = "macos" => {
            "this Mac does not give its hardware UUID to bind the identity to. Use \
             `padlink identity protect password`"
        }
        _ => {
            "this computer has no id in /etc/machine-id to bind the identity to. Make one with \
             `systemd-machine-id-setup`, or use `padlink identity protect password`"
        }
    };

    pub(crate) fn bind(identity: &Identity) -> anyhow::Result<IdentityBlob> {
        let password = machine_password().context(NO_ID)?;
        Ok(IdentityBlob::with_password(identity, &password, &OsEntropy)?)
    }

    pub(crate) fn unbind(blob: &IdentityBlob) -> Option<Identity> {
        blob.unlock(Some(&machine_password()?)).ok()
    }

    /// `None` too for the empty or placeholder ids of system images, which every copy shares.
    fn machine_password() -> Option<Zeroizing<String>> {
        let text = Zeroizing::new(cfg_select! {
            target_os = "macos" => hex::encode(padlink_hw::system::hardware_id()?),
            _ => std::fs::read_to_string("/etc/machine-id").ok()?,
        });
        let id = text.trim();
        let real = id.len() == 32 && u128::from_str_radix(id, 16).is_ok_and(|id| id != 0);
        real.then(|| Zeroizing::new(["padlink identity ", id].concat()))
    }
}
