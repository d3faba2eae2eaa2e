//! A scripted peer's end of one connection, which checks everything that the node sends on it.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use padlink_core::{ControlChannel, Entropy};
use padlink_link::Identity;
use padlink_link::testing::{
    AdmissionMessage, Capabilities, Contribution, Extension, Framed, Message, MessageKind, Opened,
    Session, Side, Trailer, descriptions,
};
use padlink_link::wire::assignments::{self, Body};
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use tokio::io::DuplexStream;

use super::script::{PeerIndex, PeerOffer};
use crate::parsers::handshake::run_handshake;
use crate::parsers::input_frame;

pub(super) struct Connection {
    pub(super) peer: PeerIndex,
    /// The node's latest request about player assignments.
    pub(super) last_request: Option<assignments::Message>,
    control: Option<Framed<DuplexStream>>,
    session: Session,
    pub(super) offered: Capabilities,
    sequence: u32,
    last_received: Option<u32>,
    /// The device in each slot that the node has announced.
    slots: BTreeMap<u8, String>,
}

impl Connection {
    /// Completes the real handshake. `None` if the node refuses it.
    pub(super) async fn open(
        (peer, identity): (PeerIndex, &Identity),
        (role, stream): (Side, DuplexStream),
        PeerOffer { capabilities: offered, pads, preamble }: PeerOffer,
        entropy: &dyn Entropy,
    ) -> Option<Self> {
        let mut control = Framed::new(stream);
        let ours = Contribution::new(entropy, identity.public_key(), offered.encode());
        let node = run_handshake(&mut control, role, identity, ours).await.ok()?;
        let ours = node.seal_list(&pads.encode(offered.descriptions));
        let list = if offered.admission {
            exchange_in_parts(&mut control, preamble, &ours).await?
        } else {
            control.send(&ours).await.ok()?;
            control.receive().await.ok()?
        };
        let list = node.open_list_payload(&list).expect("the node's list opens");
        let mut connection = Self {
            peer,
            last_request: None,
            control: Some(control),
            session: node.into_session(),
            offered,
            sequence: 0,
            last_received: None,
            slots: BTreeMap::new(),
        };
        connection.check_list(&list);
        Some(connection)
    }

    pub(super) fn skip(&mut self, sequences: u32) {
        self.sequence = self.sequence.saturating_add(sequences);
        self.session.skip_to(self.sequence);
    }

    pub(super) fn seal(&mut self, message: &Message) -> Option<Vec<u8>> {
        let mut sealed = Vec::new();
        self.session.seal(message, &mut sealed).ok()?;
        self.sequence += 1;
        Some(sealed)
    }

    pub(super) fn send_control(&mut self, sealed: &[u8]) {
        let sent = self.control.as_mut().and_then(|control| control.send(sealed).now_or_never());
        if !matches!(sent, Some(Ok(()))) {
            self.hang_up();
        }
    }

    pub(super) fn hang_up(&mut self) {
        self.control = None;
    }

    /// Checks the goodbye, if one has arrived on the control connection.
    pub(super) fn read_control(&mut self) {
        match self.control.as_mut().and_then(|control| control.receive().now_or_never()) {
            Some(Ok(bytes)) if bytes == AdmissionMessage::Heartbeat.encode() => {
                assert!(self.offered.admission, "a heartbeat went to a peer that did not offer it");
            }
            Some(Ok(sealed)) => assert!(self.receive(&sealed), "a control message does not open"),
            Some(Err(_)) => self.hang_up(),
            None => {}
        }
    }

    /// Checks a message. Returns false if it is not for this connection, or is a replay.
    pub(super) fn receive(&mut self, sealed: &[u8]) -> bool {
        let mut plaintext = Vec::new();
        let Ok(Opened { sequence, message }) = self.session.open(sealed, &mut plaintext) else {
            return false;
        };
        assert!(self.last_received.replace(sequence) < Some(sequence), "the counter went back");
        let Message { kind, slot, payload, .. } = message;
        match kind {
            MessageKind::INPUT => {
                assert!(self.slots.contains_key(&slot), "input for slot {slot}, never announced");
                let frame = if self.offered.recovery {
                    Trailer::split(payload).expect("the node's trailer decodes").0
                } else {
                    payload
                };
                let state = InputState::decode(frame).expect("the node's input decodes");
                assert_eq!(
                    input_frame(&state).len(),
                    frame.len(),
                    "a trailer went to a peer that did not offer to read one"
                );
            }
            MessageKind::OUTPUT => {
                drop(Effect::decode(payload).expect("the node's effect decodes"))
            }
            MessageKind::DEVICE_LIST => self.check_list(payload),
            MessageKind::ASSIGNMENTS => {
                let message = assignments::Message::decode(payload).expect("assignments");
                if !matches!(message.body, Body::Reply(_)) {
                    self.last_request = Some(message);
                }
            }
            MessageKind::EXTENSION => {
                let message = Extension::decode(payload).expect("the node's own message decodes");
                let offered = match message {
                    Extension::Ping(_) | Extension::Pong(_) => self.offered.echo,
                    Extension::SonySum(_) => self.offered.recovery,
                    Extension::Fragment(_) => self.offered.fragments,
                    Extension::WantsMotion(_) => self.offered.motion_choice,
                    Extension::Access(_) => self.offered.access_notices,
                    Extension::Haptics(_) | Extension::PlaysHaptics(_) => self.offered.haptics,
                    _ => self.offered.goodbye,
                };
                assert!(offered, "{message:?} went to a peer that did not offer it");
            }
            _ => assert!(
                matches!(kind, MessageKind::KEEPALIVE | MessageKind::SOURCE_DEMAND),
                "{kind:?}"
            ),
        }
        true
    }

    fn check_list(&mut self, payload: &[u8]) {
        let records = if self.offered.descriptions {
            descriptions::split(payload).expect("descriptions follow the node's list").0
        } else {
            payload
        };
        let list = DeviceList::decode(records).expect("the node's list decodes");
        assert_eq!(
            list.encode(ListBudget::Update).len(),
            records.len(),
            "descriptions went to a peer that did not offer to read them"
        );
        assert!(
            list.devices.is_empty() || !self.offered.owner_only,
            "devices went to an owner-only peer"
        );
        for device in list.devices {
            let holder = self.slots.entry(device.slot).or_insert_with(|| device.id.clone());
            assert_eq!(*holder, device.id, "slot {} was given to another device", device.slot);
        }
    }
}

/// Sends any `preamble` and then our sealed list in two parts, and returns the node's sealed list.
async fn exchange_in_parts(
    control: &mut Framed<DuplexStream>,
    preamble: Option<[u8; 1]>,
    ours: &[u8],
) -> Option<Vec<u8>> {
    let (first, last) = ours.split_at(ours.len() / 2);
    let parts = [AdmissionMessage::ListPart(first), AdmissionMessage::ListEnd(last)];
    for message in preamble.map(Vec::from).into_iter().chain(parts.map(|part| part.encode())) {
        control.send(&message).await.ok()?;
    }
    let mut list = Vec::new();
    loop {
        let bytes = control.receive().await.ok()?;
        match AdmissionMessage::decode(&bytes).expect("the node's admission message decodes") {
            AdmissionMessage::Heartbeat => {}
            AdmissionMessage::IdentityInUse => return None,
            AdmissionMessage::ListPart(part) => list.extend(part),
            AdmissionMessage::ListEnd(part) => return Some([&list, part].concat()),
        }
    }
}
