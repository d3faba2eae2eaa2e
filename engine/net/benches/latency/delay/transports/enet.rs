//! ENet with reliable packets on one channel, each flushed as it is sent.

use std::net::UdpSocket;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rusty_enet::{Event, Host, HostSettings, Packet};

use super::{ButtonLog, REPORT_BYTES, Route, SendButtons};
use crate::host::{spawn_background, wait_for};

/// ENet retransmits only when it is serviced, and its clock counts milliseconds.
const SENDER_POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
/// The receiver's only timer is for its pings.
const RECEIVER_POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
/// With its default of five seconds, ENet hangs up during the bursts.
const TIMEOUT_MS: u32 = 120_000;

type SharedHost = Arc<Mutex<Host<UdpSocket>>>;

pub fn connect(route: Route, seen: ButtonLog) -> Result<SendButtons> {
    let receiver = start(route, RECEIVER_POLL_INTERVAL, seen)?;
    let address = route.to(receiver.lock().socket().local_addr()?);
    let sender = start(route, SENDER_POLL_INTERVAL, ButtonLog::new())?;
    let peer = sender.lock().connect(address, 1, 0)?.id();
    wait_for("ENet to connect", || receiver.lock().connected_peers().next().is_some())?;
    Ok(Box::new(move |buttons| {
        let mut host = sender.lock();
        host.peer_mut(peer).send(0, &Packet::reliable(&[buttons; REPORT_BYTES][..]))?;
        host.flush();
        Ok(())
    }))
}

/// A host that is serviced as soon as a datagram arrives, and otherwise after each `nap`.
fn start(route: Route, poll_interval: Timespec, seen: ButtonLog) -> Result<SharedHost> {
    let socket = UdpSocket::bind((route.local, 0))?;
    let settings = HostSettings { peer_limit: 1, channel_limit: 1, ..HostSettings::default() };
    let host = Host::new(socket.try_clone()?, settings).map_err(|error| anyhow!("{error}"))?;
    let host = Arc::new(Mutex::new(host));
    let serviced = host.clone();
    spawn_background(move || {
        loop {
            poll(&mut [PollFd::new(&socket, PollFlags::IN)], Some(&poll_interval))?;
            let mut host = serviced.lock();
            while let Some(event) = host.service()? {
                match event {
                    Event::Connect { peer, .. } => peer.set_timeout(0, TIMEOUT_MS, TIMEOUT_MS),
                    Event::Receive { packet, .. } => seen.record(packet.data()[0]),
                    Event::Disconnect { .. } => bail!("ENet disconnected"),
                }
            }
        }
    });
    Ok(host)
}
