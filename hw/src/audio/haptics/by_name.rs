//! A DualSense's sound device as SDL lists it: by a name, which does not say whose it is.

#[cfg(not(target_os = "linux"))]
use padlink_link::wire::device_list::{DeviceInfo, LinkType};
use sdl3_sys::audio::SDL_AudioSpec;

use super::playback::Output;
use crate::audio::{LINK_FORMAT, SoundDevice, SoundSystem, Speaker};
use crate::sdl::set_hint;

const FORMAT: SDL_AudioSpec = SDL_AudioSpec { channels: 4, ..LINK_FORMAT };

/// Where a wired pad's sound device is to be looked for, which is anywhere.
#[cfg(not(target_os = "linux"))]
#[derive(Clone)]
pub(super) struct Location;

#[cfg(not(target_os = "linux"))]
impl Location {
    pub(super) fn of(info: &DeviceInfo, _paths: &[String]) -> Option<Self> {
        (info.link_type == LinkType::Wired).then_some(Self)
    }

    pub(super) fn open(&self) -> Result<Box<dyn Output>, String> {
        open_the_only_one()
    }
}

/// Opens the sound device of this computer's one DualSense.
pub(super) fn open_the_only_one() -> Result<Box<dyn Output>, String> {
    if crate::usb::makes_sound_devices() {
        return Err("its sound device cannot be told from those that --haptics makes here".into());
    }
    let system = SoundSystem::start().map_err(|error| error.to_string())?;
    let outputs = system.outputs();
    let device = the_only_one(&outputs)?;
    // With fewer, the system would mix the actuators into the speaker.
    if device.channels() != Some(FORMAT.channels) {
        return Err("its sound device is not set to four channels".into());
    }
    // SDL's own choice takes 21 ms of sound at a time.
    set_hint(c"SDL_AUDIO_DEVICE_SAMPLE_FRAMES", c"480");
    let speaker = Speaker::open_as(device, &FORMAT).map_err(|error| error.to_string())?;
    Ok(Box::new(speaker))
}

fn the_only_one(outputs: &[SoundDevice]) -> Result<&SoundDevice, &'static str> {
    let is_a_pad = |it: &&SoundDevice| it.name().to_lowercase().contains("wireless controller");
    let mut pads = outputs.iter().filter(is_a_pad);
    match (pads.next(), pads.next()) {
        (Some(device), None) => Ok(device),
        (None, _) => Err("it has no sound device"),
        _ => Err("its sound device cannot be told from another pad's"),
    }
}

impl Output for Speaker {
    fn head_start_ms(&self) -> usize {
        25
    }

    fn queued_bytes(&self) -> usize {
        Speaker::queued_bytes(self)
    }

    fn queue(&mut self, pcm: &[u8]) -> Result<(), String> {
        Speaker::queue(self, pcm).map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choice(names: &[&str]) -> Result<String, &'static str> {
        let device = |name: &&str| SoundDevice { id: Default::default(), name: (*name).into() };
        let outputs: Vec<_> = names.iter().map(device).collect();
        the_only_one(&outputs).map(|it| it.name.clone())
    }

    #[test]
    fn nothing_is_played_on_what_may_be_another_pad() {
        let first = "Speakers (DualSense Wireless Controller)";
        let second = "Speakers (2- Wireless Controller)";
        assert_eq!(choice(&["default", first]), Ok(first.into()));
        assert!(choice(&["default"]).is_err());
        assert!(choice(&["default", first, second]).is_err());
    }
}
