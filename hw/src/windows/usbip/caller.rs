//! Which process is at the other end of a connection on loopback.

use std::io;
use std::net::TcpStream;

use windows_sys::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, NO_ERROR};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, TCP_TABLE_OWNER_PID_CONNECTIONS,
};
use windows_sys::Win32::Networking::WinSock::AF_INET;

/// The process that owns a driver's sockets.
const SYSTEM: u32 = 4;
/// Stands for no process. Under Wine, it is any program outside Wine.
const NOBODY: u32 = 0;

/// Fails for a connection that a program made, and not the kernel.
pub(super) fn require_the_kernel(stream: &TcpStream) -> io::Result<()> {
    let theirs = [stream.peer_addr()?.port(), stream.local_addr()?.port()];
    let port = |word: u32| u16::from_be_bytes([word.to_ne_bytes()[0], word.to_ne_bytes()[1]]);
    let table = connections()?;
    let (rows, _) = table[1..].as_chunks::<6>();
    let owners = rows.iter().take(table[0] as usize).filter_map(|row| {
        let &[_state, _, local_port, _, remote_port, process] = row;
        ([local_port, remote_port].map(port) == theirs).then_some(process)
    });
    // Of several rows for the same ports, a program's counts: it has a higher number than these two.
    match owners.max() {
        Some(SYSTEM | NOBODY) => Ok(()),
        Some(process) => {
            Err(io::Error::other(format!("it is process {process}, and not the driver")))
        }
        None => Err(io::Error::other("Windows does not say whose it is")),
    }
}

/// A count, and then six words for each IPv4 connection.
fn connections() -> io::Result<Vec<u32>> {
    let mut size_bytes = 4096;
    loop {
        let mut table = vec![0_u32; (size_bytes as usize).div_ceil(4)];
        let (family, class) = (AF_INET.into(), TCP_TABLE_OWNER_PID_CONNECTIONS);
        // SAFETY: `table` has room for `size_bytes`, and is aligned for the words that it gets.
        match unsafe {
            GetExtendedTcpTable(table.as_mut_ptr().cast(), &mut size_bytes, 0, family, class, 0)
        } {
            NO_ERROR => return Ok(table),
            ERROR_INSUFFICIENT_BUFFER => {}
            code => return Err(io::Error::from_raw_os_error(code.cast_signed())),
        }
    }
}
