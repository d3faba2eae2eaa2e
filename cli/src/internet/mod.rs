//! What differs between a build with the `internet` feature and one without.

#[cfg_attr(feature = "internet", path = "enabled.rs")]
#[cfg_attr(not(feature = "internet"), path = "disabled.rs")]
mod feature;

pub(crate) use feature::{check_relay_name, open};

/// Fails if this build cannot do what the user has just asked for.
pub(crate) fn require() -> anyhow::Result<()> {
    anyhow::ensure!(
        cfg!(feature = "internet"),
        "this padlink was built without the `internet` feature, which codes, --internet and \
         netcheck need. Install one with the default features"
    );
    Ok(())
}
