//! Systems that have nothing to check.

use super::Check;

pub(super) fn checks() -> Vec<Check> {
    let detail = "This system can share gamepads, but cannot make virtual ones";
    let fix = "To play here in an emulator, run `padlink use --dsu`";
    vec![Check::warning("virtual_pads", "unsupported", detail).with_fix([fix])]
}
