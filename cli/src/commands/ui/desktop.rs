//! Being started from a desktop, by a person who has no terminal.

use std::io::{self, IsTerminal, Write};

use crate::home::Home;
use crate::output::{error_chain, printable_lines};

const FAILURE_FILE: &str = "why-padlink-did-not-start.txt";

/// The programs that run a file which is double-clicked, as in `/proc/PID/comm`. If the desktop
/// double-forks, the parent is `systemd` or `init`.
#[cfg(target_os = "linux")]
const LAUNCHERS: [&str; 17] = [
    "caja",
    "cinnamon",
    "cosmic-files",
    "dolphin",
    "gjs",
    "gnome-shell",
    "init",
    "krunner",
    "nautilus",
    "nemo",
    "nemo-desktop",
    "pcmanfm",
    "pcmanfm-qt",
    "plasmashell",
    "systemd",
    "thunar",
    "xfdesktop",
];

/// Whether a double click has started this process, and not a terminal or a script.
pub(crate) fn is_double_click() -> bool {
    cfg_select! {
        target_os = "linux" => {
            let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
            let has_display = is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
            let parent = format!("/proc/{}/comm", std::os::unix::process::parent_id());
            let parent = std::fs::read_to_string(parent).unwrap_or_default().trim().to_lowercase();
            has_display && has_no_terminal() && LAUNCHERS.contains(&parent.as_str())
        }
        windows => has_no_terminal() && io::stderr().is_terminal(),
        // The Finder opens a Terminal for it.
        _ => false,
    }
}

/// Whether an error would go unread. On Windows, a console that is ours alone closes at the exit.
pub(super) fn has_no_terminal() -> bool {
    cfg_select! {
        windows => padlink_hw::system::has_own_console(),
        _ => !io::stdin().is_terminal() && !io::stderr().is_terminal(),
    }
}

/// Shows the error in the browser that was to show the page. Standard error has it too.
pub(super) fn show_failure(home: &Home, error: &anyhow::Error) {
    let show = || {
        let message = printable_lines(&error_chain(error));
        writeln!(home.create_file(FAILURE_FILE)?, "padlink: {message}")?;
        let path = std::path::absolute(home.path().join(FAILURE_FILE))?;
        anyhow::Ok(webbrowser::open(&path.to_string_lossy())?)
    };
    show().ok();
}
