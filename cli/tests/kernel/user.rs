//! Runs padlink as somebody who is not root.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::padlink;

/// A user with a copy of the binary that they can reach.
pub struct User {
    directory: TempDir,
    groups: &'static str,
}

/// What `padlink doctor --fix` installs, until this is dropped.
pub struct InstalledRules;

pub fn has_udev() -> bool {
    Path::new("/run/udev/control").exists()
}

pub fn shell(line: &str) {
    assert!(Command::new("sh").args(["-c", line]).status().unwrap().success(), "{line}");
}

/// Waits until udevd, if it runs, has set the permissions of every node.
pub fn udev_settle() {
    assert!(!has_udev() || Command::new("udevadm").arg("settle").status().unwrap().success());
}

impl User {
    pub fn unprivileged() -> Self {
        Self::new("--clear-groups")
    }

    pub fn in_input_group() -> Self {
        Self::new("--groups=input")
    }

    fn new(groups: &'static str) -> Self {
        let directory = TempDir::new().unwrap();
        fs::set_permissions(&directory, Permissions::from_mode(0o755)).unwrap();
        fs::copy(env!("CARGO_BIN_EXE_padlink"), directory.path().join("padlink")).unwrap();
        Self { directory, groups }
    }

    /// Gives them `home`, and has them run padlink with the arguments of `command`.
    pub fn command(&self, home: &Path, command: &Command) -> Command {
        std::os::unix::fs::chown(home, Some(65534), Some(65534)).unwrap();
        let mut theirs = Command::new("setpriv");
        theirs.args(["--reuid=65534", "--regid=65534", self.groups, "--"]);
        theirs.arg(self.directory.path().join("padlink")).args(command.get_args());
        theirs
    }
}

impl InstalledRules {
    pub fn new() -> Self {
        assert!(
            Path::new("/run/job").exists(),
            "this changes the system: run it only in the guest"
        );
        let home = TempDir::new().unwrap();
        let fix = "doctor --fix --bind 127.0.0.1 --port 0";
        let output = padlink(home.path()).args(fix.split(' ')).output().unwrap();
        let mode = fs::metadata("/dev/uinput").unwrap().permissions().mode();
        assert!(output.status.success() && mode & 0o060 == 0o060, "{mode:o}: {output:?}");
        Self
    }
}

impl Drop for InstalledRules {
    fn drop(&mut self) {
        let undo = "rm /etc/udev/rules.d/60-padlink.rules && udevadm control --reload &&
                    chown root:root /dev/uinput /dev/uhid && chmod 600 /dev/uinput /dev/uhid";
        Command::new("sh").args(["-c", undo]).status().ok();
    }
}
