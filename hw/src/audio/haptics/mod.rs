//! Plays a game's haptics on the sound device that a DualSense has while it is on a cable.

#[cfg(target_os = "linux")]
mod alsa;
mod by_name;
#[cfg(target_os = "linux")]
mod card;
mod playback;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

#[cfg(not(target_os = "linux"))]
use by_name::Location;
#[cfg(target_os = "linux")]
use card::Location;
use padlink_link::models::Fact;
use padlink_link::ports::Actuator;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;

use crate::priority::{self, Urgency};

/// Blocks that wait while the sound device opens: a tenth of a second.
const MAX_WAITING_BLOCKS: usize = 32;
/// Between tries at a sound device that has failed.
const RETRY_GAP: Duration = Duration::from_secs(5);

/// `actuator`, which also plays haptics if the device at `paths` is a DualSense on a cable.
pub(crate) fn with_haptics(
    actuator: impl Actuator + 'static,
    info: &DeviceInfo,
    paths: &[String],
) -> Box<dyn Actuator> {
    match info.is(Fact::DualSense).then(|| Location::of(info, paths)).flatten() {
        Some(location) => {
            let is_working = Arc::new(AtomicBool::new(true));
            let player = Player { pad: info.name.clone(), location, is_working };
            Box::new(WithHaptics { actuator, player, blocks: None })
        }
        None => Box::new(actuator),
    }
}

struct WithHaptics<A> {
    actuator: A,
    player: Player,
    /// Most games have no haptics, so the thread that plays them starts with the first.
    blocks: Option<SyncSender<Vec<u8>>>,
}

impl<A: Actuator> Actuator for WithHaptics<A> {
    fn apply(&mut self, effect: &Effect) {
        self.actuator.apply(effect);
    }

    fn plays_haptics(&self) -> bool {
        self.player.is_working.load(Ordering::Relaxed)
    }

    fn play_haptics(&mut self, pcm: &[u8]) {
        let blocks = self.blocks.get_or_insert_with(|| self.player.start());
        // If the sound device is that far behind, the block is dropped.
        blocks.try_send(pcm.to_vec()).ok();
    }
}

#[derive(Clone)]
struct Player {
    pad: String,
    location: Location,
    /// While this is false, the node asks for rumble in place of sound.
    is_working: Arc<AtomicBool>,
}

impl Player {
    /// Starts a thread that plays the blocks that are sent to it, until the sender is dropped.
    fn start(&self) -> SyncSender<Vec<u8>> {
        let (sender, blocks) = sync_channel(MAX_WAITING_BLOCKS);
        let player = self.clone();
        let thread = std::thread::Builder::new().name("haptics".into());
        if let Err(error) = thread.spawn(move || player.run(&blocks)) {
            self.is_working.store(false, Ordering::Relaxed);
            self.warn(&error.to_string());
        }
        sender
    }

    fn run(&self, blocks: &Receiver<Vec<u8>>) {
        priority::raise_this_thread(Urgency::Support);
        let mut last_reason = None;
        while let Ok(first) = blocks.recv() {
            let opened = self.location.open();
            let played = opened.and_then(|mut it| playback::play(&mut *it, first, blocks));
            let Err(reason) = played else { continue };
            self.is_working.store(false, Ordering::Relaxed);
            if last_reason.as_ref() != Some(&reason) {
                self.warn(&reason);
            }
            last_reason = Some(reason);
            self.wait_until_it_opens(blocks);
        }
    }

    /// It also returns when the pad goes.
    fn wait_until_it_opens(&self, blocks: &Receiver<Vec<u8>>) {
        loop {
            match blocks.recv_timeout(RETRY_GAP) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if self.location.open().is_ok() => break,
                _ => {}
            }
        }
        self.is_working.store(true, Ordering::Relaxed);
    }

    fn warn(&self, reason: &str) {
        tracing::warn!("{:?} plays a game's haptics as rumble for now: {reason}", self.pad);
    }
}
