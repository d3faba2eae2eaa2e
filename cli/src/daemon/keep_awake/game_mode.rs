//! Recognises Steam's Game Mode, where sleep must never be refused.
//!
//! Steam blanks the screen before it asks the system to sleep, and does not recover from a refusal.
//! A Steam Deck would look asleep, stay on, and overheat in its case.

use std::fs;
use std::path::Path;

/// The `ID`s in `os-release` of systems that start in Game Mode.
const GAMING_SYSTEMS: [&str; 3] = ["steamos", "bazzite", "chimeraos"];
/// Game Mode's compositor. Its process is called `gamescope` or `gamescope-wl`.
const COMPOSITOR: &str = "gamescope";

/// Prefers a false positive, which at worst lets a desktop sleep in mid-game.
pub(super) fn is_likely() -> bool {
    std::env::var("XDG_CURRENT_DESKTOP").is_ok_and(|desktop| desktop == COMPOSITOR)
        || is_gaming_system(Path::new("/etc/os-release"))
        || is_compositor_running(Path::new("/proc"))
}

fn is_gaming_system(os_release: &Path) -> bool {
    let text = fs::read_to_string(os_release).unwrap_or_default();
    let id = text.lines().find_map(|line| line.strip_prefix("ID="));
    id.is_some_and(|id| GAMING_SYSTEMS.contains(&id.trim_matches(['"', '\''])))
}

fn is_compositor_running(processes: &Path) -> bool {
    let processes = fs::read_dir(processes).into_iter().flatten().flatten();
    let mut names =
        processes.filter_map(|process| fs::read_to_string(process.path().join("comm")).ok());
    names.any(|name| name.starts_with(COMPOSITOR))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_system_is_known_by_its_own_id_with_or_without_quotes() {
        let directory = TempDir::new().unwrap();
        let file = directory.path().join("os-release");
        assert!(!is_gaming_system(&file));
        for (text, expected) in [
            ("NAME=\"SteamOS\"\nID=steamos\nID_LIKE=arch\n", true),
            ("VERSION_ID=42\nID=\"bazzite\"\n", true),
            ("VARIANT_ID=steamos\nID=arch\n", false),
        ] {
            fs::write(&file, text).unwrap();
            assert_eq!(is_gaming_system(&file), expected, "{text}");
        }
    }

    #[test]
    fn the_compositor_is_found_among_the_processes() {
        let processes = TempDir::new().unwrap();
        for (pid, name, expected) in [("1", "systemd\n", false), ("812", "gamescope-wl\n", true)] {
            fs::create_dir(processes.path().join(pid)).unwrap();
            fs::write(processes.path().join(pid).join("comm"), name).unwrap();
            assert_eq!(is_compositor_running(processes.path()), expected, "{name}");
        }
    }
}
