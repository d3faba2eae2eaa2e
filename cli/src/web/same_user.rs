//! Which user is at the other end of a loopback connection, on Linux.
//!
//! The control page's link goes to the browser on a command line, which every user there can read.
//! So its secret alone would not keep them out.

use std::fs;
use std::net::{IpAddr, SocketAddr};

const ANOTHER_USER: &str =
    "This page is only for the user who runs padlink, and this browser is another user's.";
const ROOT: u32 = 0;
/// The state of a connection that is open. A closed one's row says that it is root's.
const ESTABLISHED: &str = "01";

/// Lets in the same users as the control socket does: ours, and root.
pub(super) fn check(client: SocketAddr, server: SocketAddr) -> Result<(), &'static str> {
    // A client may reach an IPv4 address through an IPv6 socket.
    let as_ipv6 = |address: SocketAddr| match address.ip() {
        IpAddr::V4(ip) => SocketAddr::new(ip.to_ipv6_mapped().into(), address.port()),
        IpAddr::V6(_) => address,
    };
    let look_up = |path, client, server| owner_in(&fs::read_to_string(path).ok()?, client, server);
    let user = look_up("/proc/net/tcp", client, server)
        .or_else(|| look_up("/proc/net/tcp6", as_ipv6(client), as_ipv6(server)))
        .ok_or("padlink cannot tell which user this browser is. Reload the page.")?;
    let is_ours = user == rustix::process::geteuid().as_raw();
    if is_ours || user == ROOT { Ok(()) } else { Err(ANOTHER_USER) }
}

/// The user of the socket at `near` that is connected to `far`, in one of the kernel's tables.
fn owner_in(table: &str, near: SocketAddr, far: SocketAddr) -> Option<u32> {
    let wanted = [as_listed(near), as_listed(far), ESTABLISHED.to_owned()];
    table.lines().find_map(|row| match Vec::from_iter(row.split_whitespace())[..] {
        [_, near, far, state, _, _, _, user, ..] if [near, far, state] == wanted => {
            user.parse().ok()
        }
        _ => None,
    })
}

/// The kernel prints an address as 32-bit words, each in this processor's byte order.
fn as_listed(address: SocketAddr) -> String {
    let bytes = match address.ip() {
        IpAddr::V4(ip) => ip.octets().to_vec(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let words = bytes.as_chunks().0.iter().map(|&word| format!("{:08X}", u32::from_ne_bytes(word)));
    format!("{}:{:04X}", words.collect::<String>(), address.port())
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn our_own_connection_is_let_in_only_while_it_is_open() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let stream = TcpStream::connect(server).unwrap();
        let client = stream.local_addr().unwrap();
        assert_eq!(check(client, server), Ok(()));
        stream.shutdown(std::net::Shutdown::Both).unwrap();
        assert!(check(client, server).is_err());
    }

    #[test]
    fn the_user_is_that_of_the_client_s_row_and_not_the_server_s() {
        let [client, server] = ["127.0.0.1:50000", "127.0.0.1:8000"].map(|it| it.parse().unwrap());
        let row = |near, far, user| {
            let [near, far] = [near, far].map(as_listed);
            format!("  0: {near} {far} 01 00000000:00000000 00:00000000 00000000  {user} 0 7\n")
        };
        let table = row(server, client, 1000) + &row(client, server, 1001);
        assert_eq!(owner_in(&table, client, server), Some(1001));
    }
}
