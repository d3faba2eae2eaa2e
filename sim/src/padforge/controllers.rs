//! The model's virtual controllers, and which remote device feeds each.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::Fingerprint;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::assignments::{Body, PlayerSlot, Reply, Status};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::game::Game;

/// Each has one source, which it keeps until an assignment takes that away. A source can feed
/// several.
pub(super) struct Controllers {
    pub(super) by_player: BTreeMap<Player, Controller>,
    pads: Box<dyn VirtualPads>,
    /// Makes the handle by which a player's pad reports the game's rumble.
    make_feedback: Box<dyn Fn(Player) -> Arc<dyn PadFeedback> + Send>,
    /// Counts the changes, so that a peer cannot assign on old knowledge.
    revision: i64,
}

/// One virtual controller's source, and its game.
pub(super) struct Controller {
    pub(super) peer: Fingerprint,
    pub(super) id: String,
    pub(super) game: Game,
    /// The levels last sent, whether or not they arrived.
    pub(super) motors: [u16; 2],
}

impl Controllers {
    pub(super) fn new(
        pads: Box<dyn VirtualPads>,
        make_feedback: impl Fn(Player) -> Arc<dyn PadFeedback> + Send + 'static,
    ) -> Self {
        let make_feedback = Box::new(make_feedback);
        Self { by_player: BTreeMap::new(), pads, make_feedback, revision: 1 }
    }

    /// Gives a device the first free controller, as the model's user does, unless it has one.
    pub(super) fn map_new_device(&mut self, peer: Fingerprint, device: &DeviceInfo) {
        let free = Player::all().find(|player| !self.by_player.contains_key(player));
        if let Some(player) = free.filter(|_| self.fed_by(peer, &device.id).is_empty()) {
            self.add(player, peer, device);
        }
    }

    pub(super) fn show(&mut self, peer: Fingerprint, id: &str, state: &InputState) {
        for player in self.fed_by(peer, id) {
            self.pads.update(player, state);
        }
    }

    /// Carries out an owner's request about its `device`. The model's user allows every peer that.
    pub(super) fn answer(
        &mut self,
        peer: Fingerprint,
        device: &DeviceInfo,
        request: &Body,
    ) -> Reply {
        let status = match *request {
            Body::Set { revision, .. } if revision != self.revision => Status::Stale,
            Body::Set { slot, assigned, .. } => self.set(peer, device, slot, assigned),
            _ => Status::Ok,
        };
        let fed = self.fed_by(peer, &device.id);
        let slot = |player: Player| PlayerSlot {
            index: player.number() - 1,
            name: format!("Xbox {}", player.number()),
            assigned: fed.contains(&player),
            can_assign: true,
        };
        let slots = Player::all().map(slot).collect();
        Reply { status, revision: self.revision, profile: "Default".into(), slots }
    }

    fn set(&mut self, peer: Fingerprint, device: &DeviceInfo, slot: u8, assigned: bool) -> Status {
        let Some(player) = Player::all().nth(slot.into()) else { return Status::Unavailable };
        match (self.fed_by(peer, &device.id).contains(&player), assigned) {
            (false, true) if self.by_player.contains_key(&player) => return Status::Unavailable,
            (false, true) => self.add(player, peer, device),
            (true, false) => {
                self.by_player.remove(&player);
                self.pads.destroy(player);
                self.revision += 1;
            }
            _ => {}
        }
        Status::Ok
    }

    fn add(&mut self, player: Player, peer: Fingerprint, device: &DeviceInfo) {
        let id = device.id.clone();
        self.by_player
            .insert(player, Controller { peer, id, game: Game::default(), motors: [0; 2] });
        self.pads.create(player, device, (self.make_feedback)(player));
        self.revision += 1;
    }

    fn fed_by(&self, peer: Fingerprint, id: &str) -> Vec<Player> {
        let fed = self.by_player.iter().filter(|(_, it)| it.peer == peer && it.id == id);
        fed.map(|(&player, _)| player).collect()
    }
}
