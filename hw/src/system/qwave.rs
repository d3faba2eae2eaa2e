//! qWAVE, the only way for a Windows program to have its datagrams sent ahead of downloads.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv6Addr, SocketAddr, UdpSocket};
use std::os::windows::io::AsRawSocket;
use std::ptr::{null, null_mut};

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
use socket2::SockAddr;
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::NetworkManagement::QoS::{
    QOS_NON_ADAPTIVE_FLOW, QOS_TRAFFIC_TYPE, QOS_VERSION, QOSTrafficTypeVoice,
};
use windows_sys::Win32::Networking::WinSock::{SOCKADDR, SOCKET};
use windows_sys::core::BOOL;

type Create = unsafe extern "system" fn(*const QOS_VERSION, *mut HANDLE) -> BOOL;
type Add = unsafe extern "system" fn(
    HANDLE,
    SOCKET,
    *const SOCKADDR,
    QOS_TRAFFIC_TYPE,
    u32,
    *mut u32,
) -> BOOL;
type Remove = unsafe extern "system" fn(HANDLE, SOCKET, u32, u32) -> BOOL;
type Close = unsafe extern "system" fn(HANDLE) -> BOOL;

/// Has one socket's datagrams to some peers sent as a call's are, until it is dropped.
pub struct VoiceFlows<'a> {
    socket: &'a UdpSocket,
    handle: HANDLE,
    add: Add,
    remove: Remove,
    close: Close,
    /// Each peer's flow. One that was refused is `None`, and is not tried again.
    flows: BTreeMap<SocketAddr, Option<u32>>,
    /// It is loaded only now, since Windows Server does not have it.
    _library: Library,
}

impl<'a> VoiceFlows<'a> {
    /// `None` if this Windows has no qWAVE.
    pub fn open(socket: &'a UdpSocket) -> Option<Self> {
        let version = QOS_VERSION { MajorVersion: 1, MinorVersion: 0 };
        let mut handle = null_mut();
        // SAFETY: the library is Windows' own, the types are those in qos2.h, and the functions are
        // used only while it is loaded. The call writes only `handle`.
        unsafe {
            let library =
                Library::load_with_flags("qwave.dll", LOAD_LIBRARY_SEARCH_SYSTEM32).ok()?;
            let create = *library.get::<Create>(b"QOSCreateHandle\0").ok()?;
            let add = *library.get::<Add>(b"QOSAddSocketToFlow\0").ok()?;
            let remove = *library.get::<Remove>(b"QOSRemoveSocketFromFlow\0").ok()?;
            let close = *library.get::<Close>(b"QOSCloseHandle\0").ok()?;
            if create(&raw const version, &raw mut handle) == 0 {
                return None;
            }
            let flows = BTreeMap::new();
            Some(Self { socket, handle, add, remove, close, flows, _library: library })
        }
    }

    /// Keeps a flow for each of these, and for no other.
    pub fn set_peers(&mut self, peers: &[SocketAddr]) {
        for (_, flow) in self.flows.extract_if(.., |peer, _| !peers.contains(peer)) {
            if let Some(flow) = flow {
                // SAFETY: the flow is this handle's. With no socket, the whole of it is removed.
                unsafe { (self.remove)(self.handle, 0, flow, 0) };
            }
        }
        for &peer in peers {
            if !self.flows.contains_key(&peer) {
                let log = |error: &_| tracing::debug!("no qWAVE flow to {peer}: {error}");
                self.flows.insert(peer, self.add_peer(peer).inspect_err(log).ok());
            }
        }
    }

    fn add_peer(&self, peer: SocketAddr) -> io::Result<u32> {
        let (SocketAddr::V4(peer), SocketAddr::V6(_)) = (peer, self.socket.local_addr()?) else {
            return self.add_flow(Some(&peer.into()));
        };
        // qWAVE takes an IPv4 peer of an IPv6 socket only while the two are connected. Other peers
        // lose their datagrams for that instant, and recover them.
        self.socket.connect((peer.ip().to_ipv6_mapped(), peer.port()))?;
        let flow = self.add_flow(None);
        if let Err(error) = self.socket.connect((Ipv6Addr::UNSPECIFIED, 0)) {
            tracing::error!("only {peer} can be reached until padlink is restarted: {error}");
        }
        flow
    }

    fn add_flow(&self, to: Option<&SockAddr>) -> io::Result<u32> {
        let socket = self.socket.as_raw_socket().try_into().map_err(io::Error::other)?;
        let to = to.map_or(null(), |to| to.as_ptr().cast());
        let mut flow = 0;
        // SAFETY: the socket is open, `to` is null or an address, and the call writes only `flow`.
        let added = unsafe {
            (self.add)(
                self.handle,
                socket,
                to,
                QOSTrafficTypeVoice,
                QOS_NON_ADAPTIVE_FLOW,
                &raw mut flow,
            )
        };
        if added == 0 { Err(io::Error::last_os_error()) } else { Ok(flow) }
    }
}

impl Drop for VoiceFlows<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and its flows go with it.
        unsafe { (self.close)(self.handle) };
    }
}
