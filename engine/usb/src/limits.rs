//! The server's bounds and timers.

use std::time::Duration;

/// The most packets in one isochronous transfer, which is also Windows' limit.
pub(crate) const MAX_PACKETS: u32 = 1024;

/// The longest transfer. [`MAX_PACKETS`] of a DualSense's sound are 392 KiB.
pub(crate) const MAX_TRANSFER_BYTES: u32 = 512 * 1024;

/// The most transfers that may wait for an answer. Linux keeps about 20 waiting while sound plays
/// both ways.
pub(crate) const MAX_WAITING: usize = 256;

/// The most that the host may leave unread.
pub(crate) const MAX_UNSENT_BYTES: usize = 4 * 1024 * 1024;

/// A host that asks for no input report for this long has no game behind it. What was pressed
/// meanwhile is dropped, and not replayed.
pub(crate) const MAX_READ_GAP: Duration = Duration::from_millis(250);

/// How often a joystick that nobody moves repeats its report. Linux ignores the reports of the
/// first 50 ms after a game opens it, and takes each axis for 0 until one comes.
pub(crate) const JOYSTICK_REPEAT: Duration = Duration::from_millis(20);

/// How long after the host starts to read a device reports what is held again, for the same reason.
pub(crate) const RESTATE_AFTER: Duration = Duration::from_millis(100);

/// The most presses and releases of a mouse's buttons that wait for a slow host. Beyond that the
/// oldest are dropped, but not the movement between them.
pub(crate) const MAX_MOUSE_STEPS: usize = 256;

/// The time that one isochronous packet holds.
pub(crate) const PACKET_TIME: Duration = Duration::from_millis(1);

/// Sound that resumes within this time keeps its beat. After a longer gap it starts afresh.
pub(crate) const MAX_SOUND_GAP: Duration = Duration::from_millis(20);
