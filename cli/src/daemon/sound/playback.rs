//! The owner's end: plays what arrives on the pad's own sound device.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use padlink_hw::audio::{BYTES_PER_SECOND, SoundSystem, Speaker};
use padlink_link::models::Fact;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use crate::output::{Console, printable};

/// Blocks that wait while the device opens: half a second of the usual ones.
const MAX_WAITING_BLOCKS: usize = 96;
/// More than this behind, sound is dropped, as PadForge does.
const MAX_QUEUED_BYTES: usize = BYTES_PER_SECOND as usize / 2;
/// Sound starts after 30 ms of silence, so that jitter does not break it up.
const HEAD_START: [u8; BYTES_PER_SECOND as usize * 30 / 1000] = [0; _];
/// The device is closed after this long without sound, and looked for again after a failure.
const IDLE: Duration = Duration::from_secs(10);

/// A hub whose devices have their speakers attached.
pub(crate) struct WithSpeakers {
    pub(crate) hub: Arc<dyn DeviceHub>,
    /// The sound device for all of them, in place of each one's own.
    pub(crate) speaker: Option<String>,
    pub(crate) console: Console,
}

impl DeviceHub for WithSpeakers {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let own_name = if info.is(Fact::Sony) { "Wireless Controller" } else { &info.name };
        let playback = Playback {
            pad: printable(&info.name),
            device: self.speaker.clone().unwrap_or_else(|| own_name.to_owned()),
            console: self.console.clone(),
        };
        let uses_own_speaker = self.speaker.is_none();
        self.hub.plug(
            info,
            Box::new(ActuatorWithSound { actuator, playback, uses_own_speaker, blocks: None }),
        )
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.hub.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.hub.unplug(device);
    }
}

struct ActuatorWithSound {
    actuator: Box<dyn Actuator>,
    playback: Playback,
    uses_own_speaker: bool,
    /// Most pads never get any sound, so the thread that plays it starts with the first.
    blocks: Option<SyncSender<Vec<u8>>>,
}

impl Actuator for ActuatorWithSound {
    fn apply(&mut self, effect: &Effect) {
        self.actuator.apply(effect);
    }

    fn play_audio(&mut self, pcm: &[u8]) {
        let blocks = self.blocks.get_or_insert_with(|| self.playback.clone().start());
        // If the sound device is that far behind, the block is dropped.
        blocks.try_send(pcm.to_vec()).ok();
    }

    fn uses_own_speaker(&self) -> bool {
        self.uses_own_speaker
    }

    fn plays_haptics(&self) -> bool {
        self.actuator.plays_haptics()
    }

    fn play_haptics(&mut self, pcm: &[u8]) {
        self.actuator.play_haptics(pcm);
    }
}

#[derive(Clone)]
struct Playback {
    pad: String,
    device: String,
    console: Console,
}

impl Playback {
    /// Starts a thread that plays the blocks that are sent to it.
    fn start(self) -> SyncSender<Vec<u8>> {
        let (sender, blocks) = sync_channel(MAX_WAITING_BLOCKS);
        let thread = std::thread::Builder::new().name("speaker".into());
        if let Err(error) = thread.spawn(move || self.run(&blocks)) {
            tracing::warn!("cannot play sound: {error}");
        }
        sender
    }

    fn run(&self, blocks: &Receiver<Vec<u8>>) {
        let mut warned = false;
        while let Ok(first) = blocks.recv() {
            let mut burst =
                std::iter::once(first).chain(std::iter::from_fn(|| blocks.recv_timeout(IDLE).ok()));
            let Err(error) = self.play(&mut burst) else { continue };
            if !std::mem::replace(&mut warned, true) {
                let pad = &self.pad;
                let error = printable(&error.to_string());
                self.console.warn(&format!(
                    "Cannot play the sound sent to {pad}: {error}. A pad is a sound device only \
                     over USB. To play it elsewhere, add --speaker DEVICE."
                ));
            }
            let failed_at = std::time::Instant::now();
            burst.find(|_| failed_at.elapsed() >= IDLE);
        }
    }

    fn play(&self, burst: impl Iterator<Item = Vec<u8>>) -> anyhow::Result<()> {
        let system = SoundSystem::start()?;
        let speaker = Speaker::open(&super::find(&system.outputs(), &self.device)?)?;
        for block in burst {
            match speaker.queued_bytes() {
                0 => speaker.queue(&HEAD_START)?,
                1..=MAX_QUEUED_BYTES => {}
                _ => continue,
            }
            speaker.queue(&block)?;
        }
        Ok(())
    }
}
