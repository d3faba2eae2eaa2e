//! Identifies a Mac.

/// This Mac's hardware UUID.
pub fn hardware_id() -> Option<[u8; 16]> {
    let mut id = [0; 16];
    let timeout = libc::timespec { tv_sec: 5, tv_nsec: 0 };
    // SAFETY: it writes 16 bytes to `id`.
    (unsafe { libc::gethostuuid(id.as_mut_ptr(), &timeout) } == 0).then_some(id)
}
