//! Answers an owner that asks which player its device is, or wants another.

use super::Consumer;
use crate::assignments::Recall;
use crate::devices::Role;
use crate::node::context::Context;
use crate::ports::Player;
use crate::session::Kind;
use crate::trust::Fingerprint;
use crate::wire::assignments::{Body, Message, Reply, Slot, Status};

/// PadForge shows this as the name of the consumer's active profile.
const PROFILE: &str = "padlink";

impl Consumer {
    pub(in crate::node) fn answer(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        request: &Message,
    ) {
        let allowed = context.pairings.peers.get(&peer).is_some_and(|it| it.allow_assignments);
        let recall = self.inventories.get(&peer).map(|it| it.answered.recall(request));
        let reply = match recall {
            _ if !allowed => bare(Status::Denied),
            None => bare(Status::Unavailable),
            Some(Recall::Clash) => bare(Status::Invalid),
            Some(Recall::Repeat(reply)) => reply,
            Some(Recall::New) => {
                let reply = self.carry_out(context, peer, request);
                self.inventories.entry(peer).or_default().answered.remember(request, &reply);
                reply
            }
        };
        let message = Message { body: Body::Reply(reply), ..request.clone() };
        context.send(peer, Kind::ASSIGNMENTS, 0, &message.encode());
    }

    fn carry_out(&mut self, context: &mut Context, peer: Fingerprint, request: &Message) -> Reply {
        let id = request.device_id.as_str();
        let (current, can_assign) = match self.device_mut(peer, id) {
            Some(device) if device.online => {
                (device.placement.player(), Role::of(&device.info) == Role::Player)
            }
            Some(_) => return bare(Status::Unavailable),
            None => {
                let kept_out = self.inventories[&peer].kept_out.contains(id);
                return bare(if kept_out { Status::Denied } else { Status::Unavailable });
            }
        };
        let (status, current) = match request.body {
            Body::Set { revision, .. } if revision != self.revision => (Status::Stale, current),
            Body::Set { slot, assigned, .. } => match Player::all().nth(slot.into()) {
                None => (Status::Unavailable, current),
                Some(player) if !assigned && current != Some(player) => (Status::Ok, current),
                Some(player) => {
                    let wanted = assigned.then_some(player);
                    let moved = self.assign(context, (peer, id), wanted);
                    moved.map_or((Status::Unavailable, current), |()| (Status::Ok, wanted))
                }
            },
            _ => (Status::Ok, current),
        };
        let slot = |player: Player| Slot {
            index: player.number() - 1,
            name: format!("Player {}", player.number()),
            assigned: current == Some(player),
            can_assign,
        };
        let slots = Player::all().map(slot).collect();
        Reply { status, revision: self.revision, profile: PROFILE.to_owned(), slots }
    }
}

/// A reply that gives nothing away.
fn bare(status: Status) -> Reply {
    Reply { status, revision: 0, profile: String::new(), slots: Vec::new() }
}
