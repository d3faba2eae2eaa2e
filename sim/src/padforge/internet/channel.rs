//! The model's reliable channel over datagrams.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use padlink_core::{ControlChannel, before};
use padlink_link::testing::{Frame, Segment};

use super::demux::{Demux, State};
use crate::padforge::driver::ConnectError;
use crate::padforge::link::Route;
use crate::time::millis;

const RESEND: Duration = millis(300);

/// The receiving half of a [`Channel`].
#[derive(Default)]
pub(super) struct Inbound {
    /// Which [`Reservation`] hears it.
    holder: u64,
    /// There is none until the channel is opened, and segments are dropped.
    route: Option<Route>,
    expected: u32,
    unread: Vec<Vec<u8>>,
    acked: Option<u32>,
}

impl Inbound {
    /// Returns the ack to send, if any, and where to.
    pub(super) fn handle(&mut self, segment: Segment<'_>) -> Option<(&Route, Segment<'static>)> {
        let route = self.route.as_ref()?;
        match segment {
            Segment::Ack(sequence) => {
                self.acked = Some(sequence);
                None
            }
            Segment::Data(sequence, message) => {
                if sequence == self.expected {
                    self.unread.insert(0, message.into());
                    self.expected += 1;
                }
                let received = sequence.wrapping_sub(self.expected).cast_signed() < 0;
                received.then_some((route, Segment::Ack(sequence)))
            }
        }
    }
}

/// One attempt's hold on a channel number.
pub(super) struct Reservation {
    demux: Arc<Demux>,
    number: u32,
    holder: u64,
}

impl Reservation {
    /// Fails while another attempt has that number.
    pub(super) fn new(demux: &Arc<Demux>, number: u32) -> Result<Self, ConnectError> {
        if demux.state.lock().channels.contains_key(&number) {
            return Err(ConnectError::Duplicate);
        }
        Ok(Self::take_over(demux, number))
    }

    /// Any attempt that had the number goes on sending, and never hears anything again.
    pub(super) fn take_over(demux: &Arc<Demux>, number: u32) -> Self {
        let mut state = demux.state.lock();
        state.channels_reserved += 1;
        let holder = state.channels_reserved;
        state.channels.insert(number, Inbound { holder, ..Inbound::default() });
        Self { demux: demux.clone(), number, holder }
    }

    pub(super) fn open(self, route: Route) -> Channel {
        if let Some(inbound) = self.inbound(&mut self.demux.state.lock()) {
            inbound.route = Some(route.clone());
        }
        Channel { reservation: self, route, sent: 0 }
    }

    fn inbound<'a>(&self, state: &'a mut State) -> Option<&'a mut Inbound> {
        state.channels.get_mut(&self.number).filter(|inbound| inbound.holder == self.holder)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.demux.state.lock().channels.retain(|_, inbound| inbound.holder != self.holder);
    }
}

/// A channel for one handshake. Sending waits for the ack, and nothing is acked once the channel
/// is dropped.
pub(in crate::padforge) struct Channel {
    reservation: Reservation,
    pub(super) route: Route,
    sent: u32,
}

#[async_trait]
impl ControlChannel for Channel {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let Self { reservation, route, sent } = self;
        let demux = &reservation.demux;
        loop {
            let segment = Segment::Data(*sent, message);
            demux.send(route, &Frame::Control(reservation.number, segment).encode());
            let acked = demux
                .wait_for(|state| reservation.inbound(state)?.acked.filter(|acked| acked == sent));
            if before(&*demux.clock, demux.clock.now() + RESEND, acked).await.is_some() {
                *sent += 1;
                return Ok(());
            }
        }
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let reservation = &self.reservation;
        Ok(reservation.demux.wait_for(|state| reservation.inbound(state)?.unread.pop()).await)
    }
}
