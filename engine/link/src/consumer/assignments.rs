//! Answers an owner that asks which player its device is, or wants another.

use super::{Consumer, Move};
use crate::assignments::Cached;
use crate::devices::DeviceUsage;
use crate::outbox::Outbox;
use crate::peers::PeerStore;
use crate::player::Player;
use crate::session::MessageKind;
use crate::trust::Fingerprint;
use crate::wire::assignments::{Body, Message, PlayerSlot, Reply, Status};

/// PadForge shows this as the name of the consumer's active profile.
const PROFILE: &str = "padlink";

/// Sends the reply to a request. One that is repeated is not carried out again.
pub(crate) fn answer_assignment_request(
    consumer: &mut Consumer,
    outbox: &mut Outbox,
    peers: &mut PeerStore,
    peer: Fingerprint,
    request: &Message,
) {
    let cached =
        consumer.inventories.get_mut(peer).map(|inventory| inventory.replies().look_up(request));
    let reply = match cached {
        _ if !peers.may_choose_players(peer) => refusal(Status::Denied),
        None => refusal(Status::Unavailable),
        Some(Cached::IdReused) => refusal(Status::Invalid),
        Some(Cached::Repeat(reply)) => reply,
        Some(Cached::New) => {
            let reply = carry_out(consumer, outbox, peers, peer, request);
            if let Some(inventory) = consumer.inventories.get_mut(peer) {
                inventory.replies().insert(request, &reply);
            }
            reply
        }
    };
    let message = Message { body: Body::Reply(reply), ..request.clone() };
    outbox.send(peer, MessageKind::ASSIGNMENTS, 0, &message.encode());
}

fn carry_out(
    consumer: &mut Consumer,
    outbox: &mut Outbox,
    peers: &mut PeerStore,
    peer: Fingerprint,
    request: &Message,
) -> Reply {
    let id = request.device_id.as_str();
    if consumer.inventories.get_mut(peer).is_some_and(|inventory| inventory.is_kept_out(id)) {
        return refusal(Status::Denied);
    }
    let Some(device) = consumer.inventories.find(peer, id).filter(|device| device.is_online())
    else {
        return refusal(Status::Unavailable);
    };
    let can_assign = device.usage() == DeviceUsage::Player;
    let mut current = device.players();

    let status = match request.body {
        Body::Set { revision, .. } if revision != consumer.revision => Status::Stale,
        Body::Set { slot, assigned, .. } => match Player::all().nth(slot.into()) {
            None => Status::Unavailable,
            Some(player) if current.contains(player) == assigned => Status::Ok,
            Some(player) => {
                let wanted = current.with(player, assigned);
                match consumer.move_device(outbox, peers, (peer, id), Move::Onto(wanted)) {
                    Ok(()) => {
                        current = wanted;
                        Status::Ok
                    }
                    Err(_) => Status::Unavailable,
                }
            }
        },
        _ => Status::Ok,
    };
    let slot = |player: Player| PlayerSlot {
        index: player.number() - 1,
        name: format!("Player {}", player.number()),
        assigned: current.contains(player),
        can_assign,
    };
    Reply {
        status,
        revision: consumer.revision,
        profile: PROFILE.to_owned(),
        slots: Player::all().map(slot).collect(),
    }
}

/// A reply that says nothing about this computer's players.
fn refusal(status: Status) -> Reply {
    Reply { status, revision: 0, profile: String::new(), slots: Vec::new() }
}
