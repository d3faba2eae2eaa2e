//! A scripted peer, for sending what no real node would.

use std::net::SocketAddr;
use std::time::Duration;

use padlink_core::{ControlChannel, DatagramSocket, Dialer};
use padlink_link::testing::{
    Capabilities, Contribution, Framed, Message, MessageKind, Session, initiate,
};
use padlink_link::wire::device_list::{DeviceList, ListBudget};

use crate::network::Sockets;
use crate::topology::HostId;
use crate::trace::TraceEvent;
use crate::world::World;

/// What PadForge offers in its hello: no extensions.
const PLAIN_CAPABILITIES: [u8; 2] = [1, 0];

/// A paired peer that sends only what a scenario tells it to.
///
/// It sends no keepalives, so its link ends after 15 seconds of silence.
pub struct RawPeer {
    /// The computer that it runs on, in place of a node.
    pub host: HostId,
    /// The list that ended the node's handshake.
    pub first_list: DeviceList,
    /// Its bytes, with whatever followed it.
    pub first_payload: Vec<u8>,
    node: HostId,
    node_address: SocketAddr,
    session: Session,
    sockets: Sockets,
    _control: Box<dyn ControlChannel>,
    /// How many of the trace's records [`RawPeer::new_messages`] has read.
    read: usize,
}

/// A message that a node sent to a [`RawPeer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SentMessage {
    /// When it was sent.
    pub at: Duration,
    /// What the payload is.
    pub kind: MessageKind,
    /// The device that it concerns, or 0.
    pub slot: u8,
    /// The contents.
    pub payload: Vec<u8>,
}

impl RawPeer {
    /// Adds a computer that pairs with `node` as a PadForge, offers `list`, and sends one
    /// keepalive.
    #[track_caller]
    pub fn pair(world: &mut World, name: &str, node: HostId, list: &DeviceList) -> Self {
        let list = list.encode(ListBudget::Handshake);
        Self::pair_with(world, name, node, PLAIN_CAPABILITIES.into(), &list)
    }

    /// The same, for a peer that has these capabilities and ends its handshake with these bytes.
    #[track_caller]
    pub fn pair_offering(
        world: &mut World,
        name: &str,
        node: HostId,
        capabilities: Capabilities,
        list: &[u8],
    ) -> Self {
        Self::pair_with(world, name, node, capabilities.encode(), list)
    }

    #[track_caller]
    fn pair_with(
        world: &mut World,
        name: &str,
        node: HostId,
        capabilities: Vec<u8>,
        list: &[u8],
    ) -> Self {
        let host = world.add_host(name);
        world.kill(host);
        world.open_pairing(node);
        let computer = world.host(host);
        let node_address = world.address(node);
        let sockets = computer.bind();
        let identity = &computer.identity;
        let hello = Contribution::new(&*computer.entropy, identity.public_key(), capabilities);
        let linked = world.finish(async {
            let mut control = Box::new(Framed::new(sockets.dialer.dial(node_address).await?));
            let proof = initiate(&mut *control, identity, hello, || ()).await?;
            control.send(&proof.seal_list(list)).await?;
            let payload = proof.open_list_payload(&control.receive().await?)?;
            Ok::<_, padlink_link::HandshakeError>((control, payload, proof.into_session()))
        });
        let (_control, first_payload, session) = linked.expect("the node takes a new peer");
        let first_list = DeviceList::decode(&first_payload).expect("the node's list decodes");
        let read = world.trace().records().len();
        let mut peer = Self {
            host,
            first_list,
            first_payload,
            node,
            node_address,
            session,
            sockets,
            _control,
            read,
        };
        peer.send(MessageKind::KEEPALIVE, 0, &[]);
        peer
    }

    /// Sends any payload under the link's key, with no timestamp.
    pub fn send(&mut self, kind: MessageKind, slot: u8, payload: &[u8]) {
        let sealed = self.seal(&Message { kind, slot, timestamp_us: 0, payload });
        self.send_sealed(&sealed);
    }

    /// Gives a message the next sequence number, so that it can be sent late.
    pub fn seal(&mut self, message: &Message<'_>) -> Vec<u8> {
        let mut sealed = Vec::new();
        self.session.seal(message, &mut sealed).expect("a scenario cannot use up the counter");
        sealed
    }

    /// Sends what [`RawPeer::seal`] made.
    pub fn send_sealed(&self, sealed: &[u8]) {
        self.sockets.udp.send_to(sealed, self.node_address).expect("a simulated send cannot fail");
    }

    /// All that the node has sent it since the last call, whatever the network did to it.
    pub fn new_messages(&mut self, world: &World) -> Vec<SentMessage> {
        let address = world.address(self.host);
        let records = world.trace().records();
        let unread = &records[self.read..];
        self.read = records.len();
        let mut heard = Vec::new();
        let mut plaintext = Vec::new();
        for record in unread.iter().filter(|record| record.host == Some(self.node)) {
            if let TraceEvent::Sent(datagram) = &record.event
                && datagram.to == address
            {
                let opened = self.session.open(&datagram.bytes, &mut plaintext);
                let Message { kind, slot, payload, .. } = opened.expect("it is authentic").message;
                heard.push(SentMessage { at: record.at, kind, slot, payload: payload.into() });
            }
        }
        heard
    }
}
