//! The network between two nodes on loopback. It can lose datagrams and refuse connections, and it
//! notices new keys.

use std::collections::BTreeSet;
use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use crate::support::Node;

/// Where a datagram's header has its sequence number. See docs/protocol.md.
const SEQUENCE_OFFSET: usize = 2;
const MAX_DATAGRAM_BYTES: usize = 65_536;

/// Each node knows the other only by an address of the proxy, so all their traffic passes through.
pub struct Proxy {
    pub to_owner: Arc<Direction>,
    pub to_consumer: Arc<Direction>,
}

/// The address that stands for one node, and the traffic towards that node.
pub struct Direction {
    listener: TcpListener,
    socket: UdpSocket,
    lossy: AtomicBool,
    refusing: AtomicBool,
    connections: AtomicUsize,
    sequence_restarted: AtomicBool,
}

impl Proxy {
    pub fn bind() -> Self {
        Self { to_owner: Arc::new(Direction::bind()), to_consumer: Arc::new(Direction::bind()) }
    }

    /// Starts forwarding, on threads that last as long as the process. Until then, a dial waits.
    pub fn join(&self, owner: &Node, consumer: &Node) {
        forward(&self.to_owner, &self.to_consumer, owner);
        forward(&self.to_consumer, &self.to_owner, consumer);
    }
}

fn forward(direction: &Arc<Direction>, reverse: &Arc<Direction>, node: &Node) {
    let destination: SocketAddr = node.address().parse().unwrap();
    let tcp = direction.clone();
    thread::spawn(move || tcp.forward_connections(destination));
    let udp = direction.clone();
    let reverse = reverse.clone();
    thread::spawn(move || udp.forward_datagrams(&reverse.socket, destination));
}

impl Direction {
    /// Finds a port that is free for both TCP and UDP.
    fn bind() -> Self {
        let bind_both = || {
            let socket = UdpSocket::bind("127.0.0.1:0").ok()?;
            let listener = TcpListener::bind(socket.local_addr().ok()?).ok()?;
            Some((listener, socket))
        };
        let (listener, socket) = (0..100).find_map(|_| bind_both()).expect("no free port");
        Self {
            listener,
            socket,
            lossy: AtomicBool::new(false),
            refusing: AtomicBool::new(false),
            connections: AtomicUsize::new(0),
            sequence_restarted: AtomicBool::new(false),
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().unwrap()
    }

    pub fn lose_two_datagrams_in_three(&self) {
        self.lossy.store(true, SeqCst);
    }

    /// Closes each new connection at once, as a firewall would.
    pub fn refuse_connections(&self) {
        self.refusing.store(true, SeqCst);
    }

    /// How many connections have been forwarded.
    pub fn connections(&self) -> usize {
        self.connections.load(SeqCst)
    }

    /// Whether a sequence number has come twice, which happens only with new keys.
    pub fn sequence_restarted(&self) -> bool {
        self.sequence_restarted.load(SeqCst)
    }

    fn forward_connections(&self, destination: SocketAddr) {
        for caller in self.listener.incoming().map_while(Result::ok) {
            if self.refusing.load(SeqCst) {
                continue;
            }
            // The node has exited, and its port may soon be another test's.
            let Ok(callee) = TcpStream::connect(destination) else { return };
            self.connections.fetch_add(1, SeqCst);
            copy_in_background(&caller, &callee);
            copy_in_background(&callee, &caller);
        }
    }

    /// Sends from `source`, the socket that stands for the sender, so that replies come back there.
    fn forward_datagrams(&self, source: &UdpSocket, destination: SocketAddr) {
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        let mut sequences = BTreeSet::new();
        for count in 0_u64.. {
            let Ok(length) = self.socket.recv(&mut buffer) else { return };
            let datagram = &buffer[..length];
            let sequence = u32::from_le_bytes(*datagram[SEQUENCE_OFFSET..].first_chunk().unwrap());
            if !sequences.insert(sequence) {
                self.sequence_restarted.store(true, SeqCst);
            }
            if !self.lossy.load(SeqCst) || count.is_multiple_of(3) {
                source.send_to(datagram, destination).ok();
            }
        }
    }
}

fn copy_in_background(from: &TcpStream, to: &TcpStream) {
    let mut from = from.try_clone().unwrap();
    let mut to = to.try_clone().unwrap();
    thread::spawn(move || {
        io::copy(&mut from, &mut to).ok();
        to.shutdown(Shutdown::Write).ok();
    });
}
