//! Whether input can run ahead of a game.

use super::Check;
use crate::priority;

/// Either is enough. The first is what desktops have for their sound.
const FIXES: &[&str] = cfg_select! {
    target_os = "linux" => &[
        "On a desktop, install the rtkit package",
        "Otherwise: echo \"$USER - rtprio 4\" | sudo tee /etc/security/limits.d/padlink.conf, and log in again",
    ],
    windows => &["As an administrator: sc.exe start MMCSS"],
    _ => &[],
};

/// What priority the system would grant a node's input threads. It asks for a thread of its own.
pub fn priority() -> Check {
    let priority = priority::available();
    if priority.is_real_time() {
        return Check::ok("priority", format!("Input gets {priority}"));
    }
    let detail = format!("Input gets {priority}, so a busy game can delay it by milliseconds");
    Check::warning("priority", priority.name(), detail).with_fix(FIXES.iter().copied())
}
