//! The socket between a node and its attacher.
//!
//! The node sends one byte, which is a device's speed. The attacher answers with the number of a
//! port and the socket that is attached to it, or with the reason why there is none.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

/// The attacher's first message, unless it has a reason to give up.
pub(super) const READY: &[u8] = b"ready";

/// One end.
pub(super) struct Channel(pub(super) OwnedFd);

impl Channel {
    pub(super) fn pair() -> io::Result<(Self, Self)> {
        let (one, other) =
            socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        Ok((Self(one), Self(other)))
    }

    pub(super) fn send(&self, message: &[u8], socket: Option<BorrowedFd<'_>>) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut rights = SendAncillaryBuffer::new(&mut space);
        if socket.is_some() {
            rights.push(SendAncillaryMessage::ScmRights(socket.as_slice()));
        }
        sendmsg(&self.0, &[IoSlice::new(message)], &mut rights, SendFlags::NOSIGNAL)?;
        Ok(())
    }

    /// The message is empty once the other end has closed.
    pub(super) fn receive(&self) -> io::Result<(Vec<u8>, Option<OwnedFd>)> {
        let mut message = [0; 1024];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut rights = RecvAncillaryBuffer::new(&mut space);
        let received = rustix::io::retry_on_intr(|| {
            recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut message)],
                &mut rights,
                RecvFlags::CMSG_CLOEXEC,
            )
        })?;
        let socket = rights.drain().find_map(|item| match item {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        Ok((message[..received.bytes].to_vec(), socket))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
