use std::sync::Arc;

use padlink_core::Instant;

use crate::controller::{Description, Rest};
use crate::effects::{Dialect, Wishes};
use crate::handshake::Capabilities;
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
    /// Its source's, as the port was last told.
    rest: Rest,
    /// What it shows while no source is heard.
    resting: InputState,
    wishes: Wishes,
}

/// What a device must share with another to use the same virtual pad.
#[derive(PartialEq)]
pub(super) struct Model {
    is_gamepad: bool,
    usb_ids: [u16; 2],
    /// Its axes, buttons and hats, unless it is a gamepad.
    counts: [u8; 3],
    description: Option<Description>,
}

impl Model {
    pub(super) fn of(device: &DeviceInfo) -> Self {
        let is_gamepad = device.has_gamepad_layout();
        let counts = [device.axis_count(), device.button_count(), device.hats];
        Self {
            is_gamepad,
            usb_ids: [device.vendor_id, device.product_id],
            counts: if is_gamepad { [0; 3] } else { counts },
            description: device.description.clone(),
        }
    }
}

impl Pad {
    /// A game that is using a gamepad keeps it, whichever other gamepad takes over.
    fn suits(&self, device: &DeviceInfo) -> bool {
        let model = Model::of(device);
        model == self.model || (self.sources > 0 && model.is_gamepad && self.model.is_gamepad)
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
                model: Model::of(device),
                moves_pointer: false,
                rest: Rest::default(),
                resting: device.rest.as_ref().map(Rest::untouched).unwrap_or_default(),
                wishes: Wishes::default(),
            });
        }
        if let Some(pad) = pad {
            pad.sources = sources.len();
            pad.wishes.mixer.shudders =
                sources.iter().any(|it| Dialect::of(it, Capabilities::default()).is_for_wheel());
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
        if let (Some(port), Some(_)) = (&mut self.port, &self.pads[player.index()]) {
            port.update(player, state);
        }
    }

    /// Shows the player's pad with nobody touching it.
    pub(crate) fn show_at_rest(&mut self, player: Player) {
        if let (Some(port), Some(pad)) = (&mut self.port, &self.pads[player.index()]) {
            port.update(player, &pad.resting);
        }
    }

    /// Passes on where the pad's source rests, if that is news.
    pub(crate) fn set_rest(&mut self, player: Player, rest: &Rest) {
        if let (Some(port), Some(pad)) = (&mut self.port, &mut self.pads[player.index()])
            && pad.rest != *rest
        {
            pad.rest.clone_from(rest);
            port.set_rest(player, rest);
        }
    }

    pub(crate) fn rest(&self, player: Player) -> Option<&Rest> {
        self.pads[player.index()].as_ref().map(|pad| &pad.rest)
    }

    /// Keeps the state in which a source was let go, for the pad to show until one is heard.
    ///
    /// That of another model is no use: a gamepad's would press a wheel's pedals.
    pub(crate) fn set_resting(&mut self, player: Player, source: &DeviceInfo, state: &InputState) {
        if let Some(pad) = self.pads[player.index()].as_mut().filter(|pad| pad.suits(source)) {
            pad.resting.clone_from(state);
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
