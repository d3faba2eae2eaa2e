//! Reads WAV files.

use std::{ptr, slice};

use sdl3_sys::audio::{SDL_ConvertAudioSamples, SDL_LoadWAV_IO};
use sdl3_sys::iostream::SDL_IOFromConstMem;
use sdl3_sys::stdinc::SDL_free;

use super::{Error, LINK_FORMAT};

/// The sound in a WAV file of any rate, depth and number of channels, in the link's format.
pub fn decode_wav(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut spec = LINK_FORMAT;
    let mut samples = ptr::null_mut();
    let mut length = 0;
    let mut converted = ptr::null_mut();
    let mut converted_length = 0;
    // SAFETY: `file` outlives the reader, which the load closes. Each call that succeeds leaves a
    // buffer of the length that it states, which is ours to free. Freeing null does nothing.
    unsafe {
        let reader = SDL_IOFromConstMem(file.as_ptr().cast(), file.len());
        let done = SDL_LoadWAV_IO(reader, true, &raw mut spec, &raw mut samples, &raw mut length)
            && SDL_ConvertAudioSamples(
                &raw const spec,
                samples,
                length.cast_signed(),
                &LINK_FORMAT,
                &raw mut converted,
                &raw mut converted_length,
            );
        let pcm = match usize::try_from(converted_length) {
            Ok(length @ 1..) if done => Ok(slice::from_raw_parts(converted, length).to_vec()),
            _ if done => Err(Error("it holds no sound".into())),
            _ => Err(Error::last()),
        };
        SDL_free(samples.cast());
        SDL_free(converted.cast());
        pcm
    }
}
