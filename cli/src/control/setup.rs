//! How the control socket reaches the settings and the pages of the node that serves it.

use std::net::IpAddr;

use padlink_hw::Claims;

use crate::home::{Role, SettingValues};
use crate::output::PadLink;

/// The running node's wiring. The first two may take a second, as devices are opened.
pub(crate) trait Reconfigure: Send + Sync {
    /// Makes all of these changes, or fails and makes none.
    fn configure(&self, changes: &SettingValues) -> anyhow::Result<Reconfigured>;

    /// Makes the changes that the settings file has had since it was last read.
    fn reload(&self) -> anyhow::Result<Reconfigured>;

    /// It never waits.
    fn setup(&self) -> Setup;
}

/// The running node's pages. With `renew`, a link gets a new secret.
pub(crate) trait ServePages: Send + Sync {
    /// There is none while the pad page is off.
    fn pad_port(&self) -> Option<u16>;

    fn pad_link(&self, renew: bool) -> Option<PadLink>;

    /// The control page is served from the first time that this is asked.
    fn control_url(&self, renew: bool) -> anyhow::Result<String>;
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
    pub(crate) bind: Option<IpAddr>,
    /// Whether `--exclusive` worked, for each device.
    pub(crate) claims: Claims,
}
