//! How the control socket reads and changes the settings of the node that serves it.

use padlink_hw::Claims;

use crate::home::{Role, SettingValues};

/// The running node's wiring. The first two may take a second, as devices are opened.
pub(crate) trait Reconfigure: Send + Sync {
    /// Makes all of these changes, or fails and makes none.
    fn configure(&self, changes: &SettingValues) -> anyhow::Result<Reconfigured>;

    /// Makes the changes that the settings file has had since it was last read.
    fn reload(&self) -> anyhow::Result<Reconfigured>;

    /// It never waits.
    fn setup(&self) -> Setup;
}

pub(crate) struct Reconfigured {
    pub(crate) settings: SettingValues,
    pub(crate) changed: Vec<String>,
    pub(crate) awaiting_restart: Vec<String>,
}

/// What a status report says of the settings in force.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) name: String,
    pub(crate) role: Role,
    /// Whether `--exclusive` worked, for each device.
    pub(crate) claims: Claims,
}
