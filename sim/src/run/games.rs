//! What games and programs ask of a peer's devices.

use std::time::Duration;

use padlink_link::Feedback;
use padlink_link::ports::{Envelope, Force, Player, RumbleCommand, Shape};
use padlink_link::wire::output::Effect;

use crate::plan::{DevicePlan, GAME_GREEN_AND_BLUE};
use crate::topology::HostId;
use crate::trace::{TraceEvent, UserAction};
use crate::world::World;

const RUMBLE_ID: u8 = 0;
const PUSH_ID: u8 = 1;
const LEFT: u16 = 0x4000;
const SOUND_BLOCK_BYTES: usize = 1024;
const HAPTICS_FRAMES: i16 = 1440;

/// The game on one computer that is running.
pub(super) struct Game<'a> {
    pub(super) world: &'a mut World,
    pub(super) host: HostId,
}

impl Game<'_> {
    pub(super) fn rumble(&mut self, player: Player, strong: u16) {
        let delay = Duration::ZERO;
        let upload = RumbleCommand::Upload { id: RUMBLE_ID, strong, weak: 0, delay, length: None };
        let action = UserAction::Rumbled(player, strong);
        self.play(player, action, RUMBLE_ID, (strong > 0).then_some(upload));
    }

    pub(super) fn push(&mut self, wheel: &DevicePlan, level: i16) {
        let Some(player) = self.player_of(wheel) else { return };
        let shape = Shape::Constant { level };
        let force = Force::Directional { shape, direction: LEFT, envelope: Envelope::default() };
        let delay = Duration::ZERO;
        let upload = RumbleCommand::UploadForce { id: PUSH_ID, force, delay, length: None };
        let action = UserAction::Pushed(player, level);
        self.play(player, action, PUSH_ID, (level != 0).then_some(upload));
    }

    pub(super) fn stop_every_force(&mut self) {
        for player in Player::all() {
            self.rumble(player, 0);
            if self.has_pad(player) && self.world.generation(self.host).is_none() {
                let stop = RumbleCommand::Play { id: PUSH_ID, count: 0 };
                self.world.rumble(self.host, player.number(), stop);
            }
        }
    }

    pub(super) fn light(&mut self, dualsense: &DevicePlan, red: u8) {
        let Some(player) = self.player_of(dualsense).filter(|&it| self.has_pad(it)) else { return };
        let [green, blue] = GAME_GREEN_AND_BLUE;
        let mut report = vec![0; 47];
        // The flags for the right trigger and the lightbar, and then their fields.
        report[..2].copy_from_slice(&[0x04, 0x04]);
        report[10] = 0x21;
        report[44..].copy_from_slice(&[red, green, blue]);
        self.record(UserAction::Lit([red, green, blue]));
        self.world.set_effect(self.host, player.number(), &Effect::SonyEffect(report));
    }

    pub(super) fn play_sound(&mut self, device: &DevicePlan, sample: u8) {
        let pcm = vec![sample; SOUND_BLOCK_BYTES];
        self.record(UserAction::PlayedSound(device.id.clone(), pcm.clone()));
        self.world.feed_back(self.host, (device.owner, &device.id), Feedback::Audio(&pcm));
    }

    /// The speaker's channels hold the time and a count, so that no two frames of a run are alike.
    pub(super) fn play_haptics(&mut self, device: &DevicePlan, level: i16) {
        let Some(player) = self.player_of(device).filter(|&it| self.has_pad(it)) else { return };
        let [low, high, ..] = self.world.now().as_millis().to_le_bytes();
        let time = i16::from_le_bytes([low, high]);
        let samples = (1..=HAPTICS_FRAMES).flat_map(|count| [time, count, level, level]);
        let pcm: Vec<_> = samples.flat_map(i16::to_le_bytes).collect();
        self.record(UserAction::PlayedHaptics(pcm.clone()));
        self.world.play_haptics(self.host, player.number(), &pcm);
    }

    /// Starts the effect that `upload` describes, or with none stops it.
    fn play(&mut self, player: Player, action: UserAction, id: u8, upload: Option<RumbleCommand>) {
        if !self.has_pad(player) {
            return;
        }
        self.record(action);
        let play = RumbleCommand::Play { id, count: upload.is_some().into() };
        for command in upload.into_iter().chain([play]) {
            self.world.rumble(self.host, player.number(), command);
        }
    }

    fn has_pad(&self, player: Player) -> bool {
        self.world.virtual_state(self.host, player.number()).is_some()
    }

    /// A PadForge model does not say.
    fn player_of(&self, device: &DevicePlan) -> Option<Player> {
        let remote = self.world.running_node(self.host)?.status().remote;
        remote.into_iter().find(|it| it.info.id == device.id)?.placement.player()
    }

    fn record(&self, action: UserAction) {
        self.world.trace().push(Some(self.host), TraceEvent::User(action));
    }
}
