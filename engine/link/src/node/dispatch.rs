//! Which part of the router takes each kind of sealed message.

use padlink_core::Instant;

use super::parts::Parts;
use crate::consumer::answer_assignment_request;
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::route::Route;
use crate::session::{Extension, GoodbyeReason, Message, MessageKind, Opened};
use crate::trust::Fingerprint;
use crate::wire::assignments::{self, Body};

/// What a message was, as far as the router needs to know.
pub(super) enum Dispatched {
    /// An input frame, and the deadline that it creates.
    Input {
        deadline: Instant,
    },
    /// A block of haptics, likewise. They come too often for the router to settle after each.
    Haptics {
        deadline: Instant,
    },
    DeviceList,
    /// The router must end the link.
    Goodbye(GoodbyeReason),
    Other,
}

pub(super) fn dispatch(
    parts: Parts<'_>,
    peer: Fingerprint,
    from: Route,
    opened: &Opened<'_>,
) -> Result<Dispatched, Refusal> {
    if opened.message.kind == MessageKind::EXTENSION {
        return dispatch_extension(parts, peer, from, opened);
    }
    let Parts { now, peers, links, owner, consumer, traversal, requests, actions, .. } = parts;
    let outbox = &mut Outbox::new(now, links, actions);
    match opened.message.kind {
        MessageKind::INPUT => {
            let deadline = consumer.handle_input(outbox, peers, peer, opened)?;
            return Ok(Dispatched::Input { deadline });
        }
        MessageKind::DEVICE_LIST => {
            consumer.handle_list(outbox, peers, peer, opened)?;
            return Ok(Dispatched::DeviceList);
        }
        MessageKind::KEEPALIVE => {}
        MessageKind::OUTPUT => owner.handle_effect(outbox, peer, opened)?,
        MessageKind::AUDIO => owner.handle_audio(outbox, peer, opened)?,
        MessageKind::SOURCE_DEMAND => owner.handle_demand(outbox, peer, opened)?,
        MessageKind::PATH_OFFER => {
            traversal.handle_path_offer(now, peer, opened.message.payload)?
        }
        MessageKind::ASSIGNMENTS => {
            let message = assignments::Message::decode(opened.message.payload)?;
            match &message.body {
                Body::Reply(reply) => requests.handle_reply(peer, &message, reply)?,
                _ => answer_assignment_request(consumer, outbox, peers, peer, &message),
            }
        }
        MessageKind(unknown) => return Err(Refusal::UnknownKind(unknown)),
    }
    Ok(Dispatched::Other)
}

fn dispatch_extension(
    parts: Parts<'_>,
    peer: Fingerprint,
    from: Route,
    opened: &Opened<'_>,
) -> Result<Dispatched, Refusal> {
    let now = parts.now;
    match parts.links.decode_extension(peer, opened.message.payload)? {
        Extension::Goodbye(reason) => return Ok(Dispatched::Goodbye(reason)),
        Extension::Withdrawn(id) => parts.with_consumer(|consumer, outbox, peers| {
            consumer.handle_withdrawal(outbox, peers, peer, id)
        }),
        Extension::SonySum(sum) => {
            parts.with_owner(|owner, outbox| owner.handle_sony_sum(outbox, peer, opened, sum))?
        }
        Extension::WantsMotion(is_wanted) => parts.with_owner(|owner, outbox| {
            owner.handle_motion_request(outbox, peer, opened.message.slot, is_wanted)
        })?,
        Extension::Access(access) => {
            parts.with_owner(|owner, outbox| owner.handle_access(outbox, peer, opened, access))?
        }
        Extension::Haptics(block) => {
            let deadline = parts
                .with_owner(|owner, outbox| owner.handle_haptics(outbox, peer, opened, &block))?;
            return Ok(Dispatched::Haptics { deadline });
        }
        Extension::PlaysHaptics(plays) => {
            parts.consumer.handle_haptics_notice(peer, opened.message.slot, plays)?
        }
        Extension::DialMe => parts.connector.handle_dial_request(now, peer, parts.peers),
        Extension::Offer(digest, offer) => {
            parts.traversal.handle_offer(now, peer, digest, offer, parts.peers)?
        }
        Extension::Fragment(fragment) => {
            let link = parts.links.get_mut(peer).ok_or(Refusal::NotAuthentic)?;
            if let Some((kind, payload)) = link.reassembly().add(opened.sequence, &fragment)? {
                let message = Message { kind, payload: &payload, ..opened.message };
                return dispatch(parts, peer, from, &Opened { message, ..*opened });
            }
        }
        Extension::Ping(token) => parts.links.send_pong(now, peer, from, token),
        Extension::Pong(token) => {
            if let Some(link) = parts.links.get_mut(peer) {
                // Our pings carry the time at which they were sent.
                link.handle_pong(now, from, Instant::from_micros(token));
            }
        }
    }
    Ok(Dispatched::Other)
}
