use std::sync::Arc;

use padlink_core::Instant;

use crate::effects::Mixer;
use crate::limits::PAD_LINGER;
use crate::ports::{PadFeedback, Player, RumbleCommand, VirtualPads};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Vibration;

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
    mixer: Mixer,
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
        if let (None, Some(device)) = (&pad, sources.first()) {
            self.generations += 1;
            port.create(player, device, (self.feedback)(player, self.generations));
            let (generation, mixer) = (self.generations, Mixer::default());
            *pad = Some(Pad { generation, sources: 0, remove_at: Instant::NEVER, mixer });
        }
        if let Some(pad) = pad {
            pad.sources = sources.len();
            let linger_until = pad.remove_at.min(now + PAD_LINGER);
            pad.remove_at = if sources.is_empty() { linger_until } else { Instant::NEVER };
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

    /// Removes the player's pad without lingering, unless something feeds it.
    pub(crate) fn dismiss(&mut self, player: Player) {
        if self.pads[player.index()].take_if(|pad| pad.sources == 0).is_some()
            && let Some(port) = &mut self.port
        {
            port.destroy(player);
        }
    }

    pub(crate) fn command(&mut self, now: Instant, pad: (Player, u64), command: RumbleCommand) {
        let (player, generation) = pad;
        if let Some(pad) = &mut self.pads[player.index()]
            && pad.generation == generation
        {
            pad.mixer.handle(now, command);
        }
    }

    /// What the game wants the player's motors to do.
    pub(crate) fn rumble(&self, player: Player) -> Option<Vibration> {
        self.pads[player.index()].as_ref().map(|pad| pad.mixer.level())
    }

    /// Removes the pads whose time is up, and returns the players whose rumble has changed.
    pub(crate) fn tick(&mut self, now: Instant) -> Vec<Player> {
        let mut changed = Vec::new();
        for player in Player::all() {
            let Some(pad) = &mut self.pads[player.index()] else { continue };
            if now >= pad.remove_at {
                self.dismiss(player);
            } else if pad.mixer.advance(now) {
                changed.push(player);
            }
        }
        changed
    }

    pub(crate) fn deadline(&self) -> Instant {
        let deadlines =
            self.pads.iter().flatten().map(|pad| pad.remove_at.min(pad.mixer.deadline()));
        deadlines.min().unwrap_or(Instant::NEVER)
    }

    /// Removes every pad, and gives up the port so that it can be dropped outside the node's lock.
    pub(crate) fn shut_down(&mut self) -> Option<Box<dyn VirtualPads>> {
        Player::all().for_each(|player| self.dismiss(player));
        self.port.take()
    }
}
