//! Open sound devices, for playing and for recording.

use std::ptr::{self, NonNull};

use sdl3_sys::audio::{
    SDL_AudioSpec, SDL_AudioStream, SDL_DestroyAudioStream, SDL_GetAudioStreamData,
    SDL_GetAudioStreamQueued, SDL_OpenAudioDeviceStream, SDL_PutAudioStreamData,
    SDL_ResumeAudioStreamDevice,
};

use super::{Error, LINK_FORMAT, SoundDevice, SoundSystem};

/// An open output. It plays silence while nothing is queued.
pub struct Speaker(Stream);

/// An open input.
pub struct Recorder(Stream);

struct Stream {
    raw: NonNull<SDL_AudioStream>,
    _system: SoundSystem,
}

impl Speaker {
    /// Opens one of [`SoundSystem::outputs`].
    pub fn open(device: &SoundDevice) -> Result<Self, Error> {
        Self::open_as(device, &LINK_FORMAT)
    }

    pub(super) fn open_as(device: &SoundDevice, format: &SDL_AudioSpec) -> Result<Self, Error> {
        Stream::open(device, format).map(Self)
    }

    /// How much is waiting to be played.
    pub fn queued_bytes(&self) -> usize {
        // SAFETY: the stream is open.
        usize::try_from(unsafe { SDL_GetAudioStreamQueued(self.0.raw.as_ptr()) }).unwrap_or(0)
    }

    /// Plays `pcm` after all that is waiting.
    pub fn queue(&self, pcm: &[u8]) -> Result<(), Error> {
        let stream = self.0.raw.as_ptr();
        let length = i32::try_from(pcm.len()).unwrap_or(0);
        // SAFETY: the stream is open, and SDL copies no more than `pcm` holds.
        let queued = unsafe { SDL_PutAudioStreamData(stream, pcm.as_ptr().cast(), length) };
        if queued { Ok(()) } else { Err(Error::last()) }
    }
}

impl Recorder {
    /// Opens one of [`SoundSystem::inputs`].
    pub fn open(device: &SoundDevice) -> Result<Self, Error> {
        Stream::open(device, &LINK_FORMAT).map(Self)
    }

    /// As much as has been recorded and fits in `buffer`. It does not wait.
    pub fn read<'a>(&self, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
        let stream = self.0.raw.as_ptr();
        let room = i32::try_from(buffer.len()).unwrap_or(0);
        // SAFETY: the stream is open, and SDL writes no more than `buffer` holds.
        let length = unsafe { SDL_GetAudioStreamData(stream, buffer.as_mut_ptr().cast(), room) };
        Ok(&buffer[..usize::try_from(length).map_err(|_| Error::last())?])
    }
}

impl Stream {
    fn open(device: &SoundDevice, format: &SDL_AudioSpec) -> Result<Self, Error> {
        let system = SoundSystem::start()?;
        // SAFETY: the subsystem is up, and SDL checks the id.
        let raw = unsafe { SDL_OpenAudioDeviceStream(device.id, format, None, ptr::null_mut()) };
        let stream = Self { raw: NonNull::new(raw).ok_or_else(Error::last)?, _system: system };
        // SAFETY: the stream is open.
        unsafe { SDL_ResumeAudioStreamDevice(raw) }.then_some(stream).ok_or_else(Error::last)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is open, and is not used again.
        unsafe { SDL_DestroyAudioStream(self.raw.as_ptr()) };
    }
}
