//! The transports that need nothing but a socket.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use socket2::{Domain, Socket, Type};

use super::{ButtonLog, REPORT_BYTES, Route, SendButtons};
use crate::host::{sleep_until, spawn_background};

const TICK: Duration = Duration::from_millis(8);

/// One datagram for each change.
pub fn udp(route: Route, seen: ButtonLog) -> Result<SendButtons> {
    let sender = UdpSocket::bind((route.local, 0))?;
    let receiver = UdpSocket::bind((route.local, 0))?;
    sender.connect(route.to(receiver.local_addr()?))?;
    spawn_background(move || {
        let mut report = [0; REPORT_BYTES];
        loop {
            receiver.recv(&mut report)?;
            seen.record(report[0]);
        }
    });
    Ok(Box::new(move |buttons| Ok(sender.send(&[buttons; REPORT_BYTES]).map(drop)?)))
}

/// One write for each change.
pub fn tcp(route: Route, seen: ButtonLog) -> Result<SendButtons> {
    let listener = TcpListener::bind((route.local, 0))?;
    let mut sender = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    sender.set_tcp_nodelay(true)?;
    // Linux's usual choice, named so that a machine's own setting does not change the figures.
    sender.set_tcp_congestion(b"cubic").context("the kernel needs tcp_cubic")?;
    sender.connect(&route.to(listener.local_addr()?).into())?;
    let (mut receiver, _) = listener.accept()?;
    spawn_background(move || {
        let mut report = [0; REPORT_BYTES];
        // The stream ends when the measurement is over.
        while receiver.read_exact(&mut report).is_ok() {
            seen.record(report[0]);
        }
        Ok(())
    });
    Ok(Box::new(move |buttons| Ok(sender.write_all(&[buttons; REPORT_BYTES])?)))
}

/// One datagram for each tick, with whatever is held just then.
pub fn tick(route: Route, seen: ButtonLog) -> Result<SendButtons> {
    let mut send = udp(route, seen)?;
    let held = Arc::<AtomicU8>::default();
    let sampled = held.clone();
    let mut due = Instant::now();
    spawn_background(move || {
        loop {
            due += TICK;
            sleep_until(due);
            send(sampled.load(Relaxed))?;
        }
    });
    Ok(Box::new(move |buttons| {
        held.store(buttons, Relaxed);
        Ok(())
    }))
}
