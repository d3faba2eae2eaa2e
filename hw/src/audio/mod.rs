//! Sound for a pad's speaker, through SDL. All of it is the link's own format: 48 kHz stereo, as
//! little-endian `i16`. Only a game's haptics have four channels.

mod haptics;
mod stream;
mod wav;

use sdl3_sys::audio::{
    SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, SDL_AUDIO_DEVICE_DEFAULT_RECORDING, SDL_AUDIO_S16LE,
    SDL_AudioDeviceID, SDL_AudioSpec, SDL_GetAudioDeviceFormat, SDL_GetAudioDeviceName,
    SDL_GetAudioPlaybackDevices, SDL_GetAudioRecordingDevices,
};
use sdl3_sys::init::SDL_INIT_AUDIO;
use sdl3_sys::stdinc::SDL_free;

pub(crate) use haptics::with_haptics;
pub use stream::{Recorder, Speaker};
pub use wav::decode_wav;

use crate::sdl::{copy_text, last_error, set_hint, start_subsystem, stop_subsystem};

/// The length of one second of sound.
pub const BYTES_PER_SECOND: u32 = 48_000 * 4;

const LINK_FORMAT: SDL_AudioSpec =
    SDL_AudioSpec { format: SDL_AUDIO_S16LE, channels: 2, freq: 48_000 };

/// Why sound cannot be played, recorded or read, in SDL's words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn last() -> Self {
        Self(last_error())
    }
}

/// This computer's sound system, which is up for as long as any of these exists.
pub struct SoundSystem(());

/// Something that plays or records.
#[derive(Clone)]
pub struct SoundDevice {
    id: SDL_AudioDeviceID,
    name: String,
}

impl SoundDevice {
    /// What the system calls it. The system's own choice is called `default`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many channels the system gives it.
    fn channels(&self) -> Option<i32> {
        let mut format = LINK_FORMAT;
        // SAFETY: SDL checks the id, and takes null for a result that is not wanted.
        let is_known =
            unsafe { SDL_GetAudioDeviceFormat(self.id, &raw mut format, std::ptr::null_mut()) };
        is_known.then_some(format.channels)
    }
}

impl SoundSystem {
    /// Connects to it.
    pub fn start() -> Result<Self, Error> {
        set_hint(c"SDL_APP_NAME", c"padlink");
        start_subsystem(SDL_INIT_AUDIO).map(|()| Self(())).map_err(Error)
    }

    /// Everything that plays.
    pub fn outputs(&self) -> Vec<SoundDevice> {
        list(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, SDL_GetAudioPlaybackDevices)
    }

    /// Everything that records.
    pub fn inputs(&self) -> Vec<SoundDevice> {
        list(SDL_AUDIO_DEVICE_DEFAULT_RECORDING, SDL_GetAudioRecordingDevices)
    }
}

impl Drop for SoundSystem {
    fn drop(&mut self) {
        // SAFETY: this matches the call in `start`, and every stream holds a `SoundSystem`.
        unsafe { stop_subsystem(SDL_INIT_AUDIO) };
    }
}

fn list(
    default: SDL_AudioDeviceID,
    query: unsafe extern "C" fn(*mut i32) -> *mut SDL_AudioDeviceID,
) -> Vec<SoundDevice> {
    let mut devices = vec![SoundDevice { id: default, name: "default".into() }];
    let mut count = 0;
    // SAFETY: SDL returns `count` ids, in memory that is ours to free. On failure there are none.
    unsafe {
        let ids = query(&raw mut count);
        for id in (0..usize::try_from(count).unwrap_or(0)).map(|index| ids.add(index).read()) {
            let name = copy_text(SDL_GetAudioDeviceName(id)).unwrap_or_default();
            devices.push(SoundDevice { id, name });
        }
        SDL_free(ids.cast());
    }
    devices
}

#[cfg(test)]
mod tests {
    use sdl3_sys::audio::{SDL_GetAudioDriver, SDL_GetNumAudioDrivers};

    use super::*;

    #[test]
    fn real_back_ends_are_compiled_in() {
        // SAFETY: these need no initialisation, and the index is in range.
        let drivers: Vec<_> = unsafe {
            (0..SDL_GetNumAudioDrivers())
                .filter_map(|index| copy_text(SDL_GetAudioDriver(index)))
                .collect()
        };
        let needed: &[&str] = match std::env::consts::OS {
            "windows" => &["wasapi"],
            "macos" => &["coreaudio"],
            _ => &["alsa", "pulseaudio"],
        };
        assert!(
            needed.iter().all(|name| drivers.iter().any(|driver| driver == name)),
            "SDL has only {drivers:?}. Run ci/setup, then `cargo clean -p sdl3-sys`"
        );
    }
}
