//! Sound for a pad's speaker, at both ends of the link.

mod playback;
mod sender;

use anyhow::Context;
use padlink_hw::audio::SoundDevice;

pub(crate) use playback::WithSpeakers;
pub(super) use sender::{Sender, Sending};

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
