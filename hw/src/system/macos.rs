//! Identifies a Mac.

/// This Mac's hardware UUID.
pub fn hardware_id() -> Option<[u8; 16]> {
    let mut id = [0; 16];
    let timeout = libc::timespec { tv_sec: 5, tv_nsec: 0 };
    // SAFETY: it writes 16 bytes to `id`.
    (unsafe { libc::gethostuuid(id.as_mut_ptr(), &timeout) } == 0).then_some(id)
}

/// Has Wi-Fi send this socket's datagrams as it does a call's. It is only a hint, and cannot fail.
pub fn mark_as_voice(socket: &std::net::UdpSocket) {
    const SO_NET_SERVICE_TYPE: libc::c_int = 0x1116;
    const NET_SERVICE_TYPE_VO: libc::c_int = 4;
    let socket = std::os::fd::AsRawFd::as_raw_fd(socket);
    let voice = std::ptr::from_ref(&NET_SERVICE_TYPE_VO).cast();
    // SAFETY: the option takes one integer of 4 bytes.
    unsafe { libc::setsockopt(socket, libc::SOL_SOCKET, SO_NET_SERVICE_TYPE, voice, 4) };
}
