//! The consumer's end: sends a file or a recording to one player's pad.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use padlink_hw::audio::{BYTES_PER_SECOND, Recorder, SoundSystem, decode_wav};
use padlink_hw::priority::{self, Urgency};
use padlink_link::ports::Player;
use padlink_link::{Feedback, Fingerprint, Node, Placement};

use super::find;
use crate::home::Settings;
use crate::output::{Console, printable};

/// 23 minutes in the link's own format.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// One datagram's worth.
const BLOCK_BYTES: u32 = 1024;
const BLOCK: Duration =
    Duration::from_nanos(1_000_000_000 * BLOCK_BYTES as u64 / BYTES_PER_SECOND as u64);
/// Between looks at which pad is the player's.
const SEAT_POLL: Duration = Duration::from_millis(200);

/// A source of sound that has been checked, and the player that it is for.
pub(in crate::daemon) struct Sender {
    source: Source,
    player: Player,
    /// That of its [`Sending`].
    handle: Weak<()>,
}

/// Dropping it ends the sound.
pub(in crate::daemon) struct Sending {
    _handle: Arc<()>,
}

enum Source {
    File(Vec<u8>),
    /// It is opened only while there is a pad to send to.
    Device(String),
}

/// A device's owner and id.
type Pad = (Fingerprint, String);

impl Sender {
    pub(in crate::daemon) fn open(settings: &Settings) -> anyhow::Result<Option<Self>> {
        let source = match (&settings.sound_file, &settings.sound_from) {
            (Some(path), _) => Source::File(
                read_wav(path)
                    .with_context(|| format!("cannot play {} as a WAV file", path.display()))?,
            ),
            (None, Some(name)) => {
                find(&SoundSystem::start().context("cannot record")?.inputs(), name)?;
                Source::Device(name.clone())
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(Self { source, player: settings.sound_to, handle: Weak::new() }))
    }

    pub(in crate::daemon) fn start(
        mut self,
        node: Node,
        console: Console,
    ) -> std::io::Result<Sending> {
        let handle = Arc::new(());
        self.handle = Arc::downgrade(&handle);
        let serve = move || {
            let mut served = None;
            priority::raise_this_thread(Urgency::Support);
            while self.handle.strong_count() > 0 {
                let seated = self.seated(&node);
                if let Some(pad) = seated.as_ref().filter(|_| seated != served)
                    && let Err(error) = self.send(&node, pad)
                {
                    console.warn(&printable(&format!("Cannot record: {error}.")));
                }
                served = seated.filter(|pad| self.seated(&node).as_ref() == Some(pad));
                sleep(SEAT_POLL);
            }
        };
        std::thread::Builder::new().name("sound".into()).spawn(serve)?;
        Ok(Sending { _handle: handle })
    }

    fn seated(&self, node: &Node) -> Option<Pad> {
        let mut devices = node.status().remote.into_iter();
        let device = devices.find(|device| {
            matches!(device.placement, Placement::Seated(_))
                && device.players.contains(&self.player)
        })?;
        Some((device.peer, device.info.id))
    }

    /// Returns when the sound ends, or `pad` is no longer the player's.
    fn send(&self, node: &Node, pad: &Pad) -> anyhow::Result<()> {
        let deliver = |pcm: &[u8]| drop(node.feed_back(pad.0, &pad.1, Feedback::Audio(pcm)));
        let mut due = Instant::now();
        let mut looked = Instant::now();
        let mut next_block = || {
            // After a stall, catching up would only overflow the owner's buffer.
            due = if due.elapsed() > SEAT_POLL { Instant::now() } else { due + BLOCK };
            sleep(due.saturating_duration_since(Instant::now()));
            if looked.elapsed() < SEAT_POLL {
                return true;
            }
            looked = Instant::now();
            self.handle.strong_count() > 0 && self.seated(node).as_ref() == Some(pad)
        };
        match &self.source {
            Source::File(pcm) => {
                pcm.chunks(BLOCK_BYTES as usize).take_while(|_| next_block()).for_each(deliver);
            }
            Source::Device(name) => {
                let system = SoundSystem::start()?;
                let recorder = Recorder::open(&find(&system.inputs(), name)?)?;
                let mut buffer = [0; 8 * BLOCK_BYTES as usize];
                while next_block() {
                    let pcm = recorder.read(&mut buffer)?;
                    // Silence costs no traffic, and lets the owner's queue run down.
                    if pcm.iter().any(|&byte| byte != 0) {
                        deliver(pcm);
                    }
                }
            }
        }
        Ok(())
    }
}

fn read_wav(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut file = Vec::new();
    let length = File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut file)?;
    ensure!(length as u64 <= MAX_FILE_BYTES, "it is larger than 256 MiB");
    Ok(decode_wav(&file)?)
}
