use std::sync::Arc;

use padlink_core::Instant;

use super::rest::Rest;
use crate::effects::{Dialect, Wishes};
use crate::limits::PAD_LINGER;
use crate::ports::{PadFeedback, Player, VirtualPads};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// Makes the way back to the node for a player's pad of a given generation.
pub(crate) type FeedbackFactory = Box<dyn Fn(Player, u64) -> Arc<dyn PadFeedback> + Send>;

/// The virtual pads: when each exists, and what the game is playing on it.
pub(crate) struct Players {
    port: Option<Box<dyn VirtualPads>>,
    feedback: FeedbackFactory,
    pads: [Option<Pad>; Player::COUNT as usize],
    generations: u64,
}

struct Pad {
    /// Tells its feedback from a predecessor's that is still on its way.
    generation: u64,
    sources: usize,
    remove_at: Instant,
    /// The source that it was made in the likeness of.
    model: Model,
    moves_pointer: bool,
    rest: Rest,
    wishes: Wishes,
}

/// Whether a device has the gamepad layout, its USB ids, and its axes, buttons and hats.
type Model = (bool, [u16; 2], [u8; 3]);

fn model_of(it: &DeviceInfo) -> Model {
    let controls = if it.has_gamepad_layout() {
        [0; 3]
    } else {
        [it.axis_count(), it.button_count(), it.hats]
    };
    (it.has_gamepad_layout(), [it.vendor_id, it.product_id], controls)
}

impl Pad {
    /// A game that is using a gamepad keeps it, whichever other gamepad takes over.
    fn suits(&self, device: &DeviceInfo) -> bool {
        let model = model_of(device);
        model == self.model || (self.sources > 0 && model.0 && self.model.0)
    }
}

impl Players {
    /// Without a port, no pad is ever made.
    pub(crate) fn new(port: Option<Box<dyn VirtualPads>>, feedback: FeedbackFactory) -> Self {
        Self { port, feedback, pads: Default::default(), generations: 0 }
    }

    /// Says which devices feed `player` now. A pad that loses its last one lingers.
    pub(crate) fn set_sources(&mut self, now: Instant, player: Player, sources: &[&DeviceInfo]) {
        let Some(port) = &mut self.port else { return };
        let pad = &mut self.pads[player.index()];
        if !sources.is_empty()
            && pad.take_if(|pad| !sources.iter().any(|it| pad.suits(it))).is_some()
        {
            port.destroy(player);
        }
        if let (None, Some(device)) = (&pad, sources.first()) {
            self.generations += 1;
            port.create(player, device, (self.feedback)(player, self.generations));
            *pad = Some(Pad {
                generation: self.generations,
                sources: 0,
                remove_at: Instant::NEVER,
                model: model_of(device),
                moves_pointer: false,
                rest: Rest::of(device),
                wishes: Wishes::default(),
            });
        }
        if let Some(pad) = pad {
            pad.sources = sources.len();
            pad.wishes.mixer.shudders =
                sources.iter().any(|it| Dialect::of(it, false).is_for_wheel());
            let linger_until = pad.remove_at.min(now + PAD_LINGER);
            pad.remove_at = if sources.is_empty() { linger_until } else { Instant::NEVER };
        }
    }

    pub(crate) fn allow_pointer(&mut self, player: Player, allowed: bool) {
        if let (Some(port), Some(pad)) = (&mut self.port, &mut self.pads[player.index()])
            && std::mem::replace(&mut pad.moves_pointer, allowed) != allowed
        {
            port.allow_pointer(player, allowed);
        }
    }

    /// Whether several sources feed `player`, so that their states need merging.
    pub(crate) fn is_shared(&self, player: Player) -> bool {
        self.pads[player.index()].as_ref().is_some_and(|pad| pad.sources > 1)
    }

    pub(crate) fn has_pad(&self, player: Player) -> bool {
        self.pads[player.index()].is_some()
    }

    pub(crate) fn show(&mut self, player: Player, state: &InputState) {
        if let (Some(port), Some(pad)) = (&mut self.port, &mut self.pads[player.index()]) {
            pad.rest.learn(state);
            port.update(player, state);
        }
    }

    /// Shows the player's pad with nobody touching it.
    pub(crate) fn show_at_rest(&mut self, player: Player) {
        if let (Some(port), Some(pad)) = (&mut self.port, &self.pads[player.index()]) {
            port.update(player, &pad.rest.state());
        }
    }

    /// Removes the player's pad without lingering, unless something feeds it.
    pub(crate) fn dismiss(&mut self, player: Player) {
        if self.pads[player.index()].take_if(|pad| pad.sources == 0).is_some()
            && let Some(port) = &mut self.port
        {
            port.destroy(player);
        }
    }

    /// What the game wants of a pad, unless that generation of it has gone.
    pub(crate) fn wishes_mut(
        &mut self,
        (player, generation): (Player, u64),
    ) -> Option<&mut Wishes> {
        let pad = self.pads[player.index()].as_mut().filter(|pad| pad.generation == generation);
        pad.map(|pad| &mut pad.wishes)
    }

    pub(crate) fn wishes(&self, player: Player) -> Option<&Wishes> {
        self.pads[player.index()].as_ref().map(|pad| &pad.wishes)
    }

    /// Removes the pads whose time is up, and returns the players whose rumble has changed.
    pub(crate) fn tick(&mut self, now: Instant) -> Vec<Player> {
        let mut changed = Vec::new();
        for player in Player::all() {
            let Some(pad) = &mut self.pads[player.index()] else { continue };
            if now >= pad.remove_at {
                self.dismiss(player);
            } else if pad.wishes.mixer.advance(now) {
                changed.push(player);
            }
        }
        changed
    }

    pub(crate) fn deadline(&self) -> Instant {
        let deadlines =
            self.pads.iter().flatten().map(|pad| pad.remove_at.min(pad.wishes.mixer.deadline()));
        deadlines.min().unwrap_or(Instant::NEVER)
    }

    /// Removes every pad, and gives up the port so that it can be dropped outside the node's lock.
    pub(crate) fn shut_down(&mut self) -> Option<Box<dyn VirtualPads>> {
        Player::all().for_each(|player| self.dismiss(player));
        self.port.take()
    }
}
