//! Sound for a pad's speaker, at both ends of the link.

mod playback;
mod sender;

use std::path::PathBuf;

use anyhow::Context;
use padlink_hw::audio::SoundDevice;
use padlink_link::ports::Player;

pub(crate) use playback::WithSpeakers;
pub(super) use sender::Sender;

/// The flags about sound.
#[derive(Debug, clap::Args)]
#[group(id = "sound")]
#[command(next_help_heading = "Using")]
pub(super) struct Args {
    /// Send this WAV file to a remote pad's speaker, each time that the pad arrives
    #[arg(long, value_name = "FILE", conflicts_with = "sound_from")]
    sound_file: Option<PathBuf>,
    /// Send what this sound device records: part of its name, or "default"
    #[arg(long, value_name = "DEVICE")]
    sound_from: Option<String>,
    /// The player whose pad gets the sound
    #[arg(long, value_name = "PLAYER", default_value = "1", value_parser = player)]
    sound_to: Player,
    /// Play the sound sent to our pads on this device [default: each pad's own]
    #[arg(long, value_name = "DEVICE", help_heading = "Sharing")]
    pub(super) speaker: Option<String>,
}

impl Args {
    pub(super) fn sends(&self) -> bool {
        self.sound_file.is_some() || self.sound_from.is_some()
    }
}

fn player(text: &str) -> Result<Player, &'static str> {
    text.parse().unwrap_or(0).try_into()
}

/// The device called `name`, or else the first whose name contains it.
fn find(devices: &[SoundDevice], name: &str) -> anyhow::Result<SoundDevice> {
    let wanted = name.trim().to_lowercase();
    let matching = devices.iter().filter(|it| it.name().to_lowercase().contains(&wanted));
    let best = matching.min_by_key(|it| it.name().to_lowercase() != wanted);
    best.cloned().with_context(|| {
        let names: Vec<_> = devices.iter().map(SoundDevice::name).collect();
        format!("no sound device has {name:?} in its name. There are: {}", names.join(", "))
    })
}
