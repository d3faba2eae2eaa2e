//! Finds out what this computer lacks for reading and making devices, and how to fix it.

#[cfg(any(windows, test))]
mod drivers;
#[cfg(any(windows, test))]
mod firewall;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "other.rs")]
mod os;
mod priority;

#[cfg(target_os = "linux")]
pub use os::SYSTEM_FILES;
pub use priority::priority;

/// Looks at the drivers, permissions and Wi-Fi settings. It changes nothing.
pub fn run() -> Vec<Check> {
    os::checks()
}

/// Whether Windows Firewall lets other computers reach this program on `port`, by TCP and UDP.
#[cfg(windows)]
pub fn firewall(port: u16) -> Check {
    firewall::check(port)
}

/// What was found about one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// A fixed name for what was checked, such as `uinput`.
    pub name: &'static str,
    /// Whether anything is wrong, and how much it matters.
    pub verdict: Verdict,
    /// A fixed name for what is wrong, such as `missing_module`.
    pub cause: Option<&'static str>,
    /// What was found, in words. It may quote a device's name.
    pub detail: String,
    /// The steps that fix it, in order. Most are commands.
    pub fix: Vec<String>,
    /// On Windows, how a program can fix it.
    pub repair: Option<Repair>,
}

/// PowerShell commands that fix a finding, to be run only if the user agrees.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// What to ask the user.
    pub question: String,
    /// What to run, in order and in one session.
    pub commands: Vec<String>,
    /// Whether PowerShell itself must run as an administrator.
    pub needs_administrator: bool,
    /// What the user still has to do.
    pub afterwards: Option<&'static str>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing is wrong.
    Ok,
    /// padlink works, with a feature missing or more delay.
    Warning,
    /// Sharing or using will not work.
    Failed,
}

impl Check {
    /// Nothing is wrong.
    pub fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { name, verdict: Verdict::Ok, cause: None, detail, fix: Vec::new(), repair: None }
    }

    /// Something is wrong that padlink can do without.
    pub fn warning(name: &'static str, cause: &'static str, detail: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, cause: Some(cause), ..Self::ok(name, detail) }
    }

    /// Something is wrong that padlink needs.
    pub fn failed(name: &'static str, cause: &'static str, detail: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failed, ..Self::warning(name, cause, detail) }
    }

    /// Adds steps to the fix.
    #[must_use]
    pub fn with_fix(mut self, steps: impl IntoIterator<Item: Into<String>>) -> Self {
        self.fix.extend(steps.into_iter().map(Into::into));
        self
    }

    #[cfg(any(windows, test))]
    fn with_repair(self, repair: Repair) -> Self {
        Self { repair: Some(repair), ..self }
    }
}
