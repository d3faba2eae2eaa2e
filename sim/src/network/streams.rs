//! Connections like TCP's: ordered, and retransmitted through loss and partitions.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use padlink_link::DEFAULT_PORT;
use rand::RngExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Network, Packet};
use crate::topology::HostId;
use crate::trace::TraceEvent;

/// Linux's shortest retransmission timeout.
pub(super) const RETRANSMIT_AFTER: Duration = Duration::from_millis(200);
/// The source port of every connection. Pipes tell connections apart, so ports need not.
const CALLER_PORT: u16 = 49152;

/// One direction of a connection.
pub(super) struct Pipe {
    from: IpAddr,
    to: SocketAddr,
    queue: VecDeque<Segment>,
    reader: UnboundedSender<Segment>,
    /// The writer lost power, and says nothing until it is back and hears from the other end.
    abandoned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PipeId {
    connection: u64,
    from_caller: bool,
}

impl PipeId {
    fn opposite(self) -> Self {
        Self { from_caller: !self.from_caller, ..self }
    }
}

pub(crate) enum Segment {
    /// Asks for a connection, and brings the end that the listener would get.
    Connect(StreamEnd),
    Accept,
    Data(Vec<u8>),
    /// Ends the connection, or refuses it.
    Close,
}

/// One end of a connection.
pub(crate) struct StreamEnd {
    pub(crate) outgoing: PipeId,
    pub(super) incoming: UnboundedReceiver<Segment>,
}

impl Network {
    /// Starts a connection. The first segment to come back says whether it was accepted.
    pub(crate) fn connect(&mut self, from: IpAddr, to: SocketAddr) -> StreamEnd {
        self.connections += 1;
        let there = PipeId { connection: self.connections, from_caller: true };
        let back = there.opposite();
        let at_listener = self.add_pipe(there, from, to);
        let at_caller = self.add_pipe(back, to.ip(), SocketAddr::new(from, CALLER_PORT));
        self.write(there, Segment::Connect(StreamEnd { outgoing: back, incoming: at_listener }));
        StreamEnd { outgoing: there, incoming: at_caller }
    }

    pub(crate) fn write(&mut self, id: PipeId, segment: Segment) {
        let Some(pipe) = self.pipes.get_mut(&id).filter(|pipe| !pipe.abandoned) else { return };
        if let (Segment::Close, Some(Segment::Connect(_))) = (&segment, pipe.queue.front()) {
            // The caller gave up before anyone heard it.
            return self.forget_connection(id);
        }
        pipe.queue.push_back(segment);
        self.transmit(Duration::ZERO, Packet::Segment(id));
    }

    /// How many connections the host's process is holding open.
    pub(crate) fn connections_of(&self, host: HostId) -> usize {
        let is_its = |pipe: &Pipe| self.interfaces[host.0].local_ips().any(|ip| ip == pipe.to.ip());
        self.pipes.values().filter(|pipe| is_its(pipe) && !pipe.reader.is_closed()).count()
    }

    pub(super) fn abandon_pipes(&mut self, writer: IpAddr) {
        for pipe in self.pipes.values_mut().filter(|pipe| pipe.from == writer) {
            pipe.queue.clear();
            pipe.abandoned = true;
        }
    }

    pub(super) fn deliver_segment(&mut self, id: PipeId) {
        let Some(&Pipe { from, to, ref queue, .. }) = self.pipes.get(&id) else { return };
        let firewalled = matches!(queue.front(), Some(Segment::Connect(_)))
            && self.interface_at(to.ip()).is_some_and(|interface| interface.firewalled);
        if firewalled
            || !self.can_deliver(from, to.ip())
            || self.rng.random_bool(self.conditions.loss)
        {
            return self.transmit(RETRANSMIT_AFTER, Packet::Segment(id));
        }
        match self.pipes.get_mut(&id).and_then(|pipe| pipe.queue.pop_front()) {
            Some(Segment::Connect(end)) => {
                let listener = self.inbox_at(to.ip()).filter(|_| to.port() == DEFAULT_PORT);
                let call = (end, SocketAddr::new(from, CALLER_PORT));
                let taken = listener.is_some_and(|inbox| inbox.calls.send(call).is_ok());
                self.write(id.opposite(), if taken { Segment::Accept } else { Segment::Close });
            }
            Some(Segment::Close) => self.forget_connection(id),
            Some(mut segment) => {
                let route = self.host_at(from).zip(self.host_at(to.ip()));
                if let (Segment::Data(message), Some((from, to))) = (&mut segment, route) {
                    self.tamper_with_message(from, message);
                    self.trace.push(Some(to), TraceEvent::HandshakeArrived { from });
                }
                let reader_gone = self.pipes[&id].reader.send(segment).is_err();
                if reader_gone {
                    self.reset(id.opposite());
                }
            }
            None => {}
        }
    }

    /// Answers a segment for a connection that the computer no longer knows.
    fn reset(&mut self, id: PipeId) {
        self.pipes.entry(id).and_modify(|pipe| pipe.abandoned = false);
        self.write(id, Segment::Close);
    }

    /// Readers see the end of the stream, once they have read what has arrived.
    fn forget_connection(&mut self, id: PipeId) {
        self.pipes.remove(&id);
        self.pipes.remove(&id.opposite());
    }

    fn add_pipe(&mut self, id: PipeId, from: IpAddr, to: SocketAddr) -> UnboundedReceiver<Segment> {
        let (reader, incoming) = unbounded_channel();
        self.pipes.insert(id, Pipe { from, to, queue: VecDeque::new(), reader, abandoned: false });
        incoming
    }
}
