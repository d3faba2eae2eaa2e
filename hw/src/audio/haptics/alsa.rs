//! Plays four channels on one ALSA card. The library is loaded when it is needed, as SDL loads it,
//! so that padlink also starts on a computer without it.

use std::ffi::{CString, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::sync::LazyLock;
use std::{io, ptr};

use libloading::Library;

use super::playback::{FRAME_BYTES, Output};

const STREAM_PLAYBACK: c_int = 0;
const MODE_NONBLOCK: c_int = 1;
const FORMAT_S16_LE: c_int = 2;
const ACCESS_RW_INTERLEAVED: c_int = 3;
const STATE_PREPARED: c_int = 2;
const STATE_RUNNING: c_int = 3;
const CHANNELS: c_uint = 4;
const RATE_HZ: c_uint = 48_000;
const NO_RESAMPLING: c_int = 0;
/// The card's buffer. It is more than is ever queued, so it adds no delay.
const BUFFER_US: c_uint = 100_000;

type Handle = *mut c_void;

/// An open card.
pub(super) struct Pcm {
    handle: Handle,
    alsa: &'static Alsa,
}

/// The functions of `alsa/pcm.h` that are used here.
struct Alsa {
    open: unsafe extern "C" fn(*mut Handle, *const c_char, c_int, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Handle, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    writei: unsafe extern "C" fn(Handle, *const c_void, c_ulong) -> c_long,
    delay: unsafe extern "C" fn(Handle, *mut c_long) -> c_int,
    state: unsafe extern "C" fn(Handle) -> c_int,
    prepare: unsafe extern "C" fn(Handle) -> c_int,
    start: unsafe extern "C" fn(Handle) -> c_int,
    close: unsafe extern "C" fn(Handle) -> c_int,
    _library: Library,
}

impl Alsa {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: loading ALSA has no preconditions, each field has the type that its header gives
        // the function, and the library stays loaded for as long as they exist.
        unsafe {
            let library = Library::new("libasound.so.2")?;
            Ok(Self {
                open: *library.get("snd_pcm_open")?,
                set_params: *library.get("snd_pcm_set_params")?,
                writei: *library.get("snd_pcm_writei")?,
                delay: *library.get("snd_pcm_delay")?,
                state: *library.get("snd_pcm_state")?,
                prepare: *library.get("snd_pcm_prepare")?,
                start: *library.get("snd_pcm_start")?,
                close: *library.get("snd_pcm_close")?,
                _library: library,
            })
        }
    }
}

impl Pcm {
    pub(super) fn open(card: u32) -> io::Result<Self> {
        // It is never unloaded, since that would leak the configuration that it has read.
        static ALSA: LazyLock<Option<Alsa>> = LazyLock::new(|| Alsa::load().ok());
        let alsa =
            ALSA.as_ref().ok_or_else(|| io::Error::other("libasound.so.2 is not installed"))?;
        let name = CString::new(format!("hw:{card}"))?;
        let mut handle = ptr::null_mut();
        // SAFETY: the name ends in NUL.
        check(unsafe {
            (alsa.open)(&raw mut handle, name.as_ptr(), STREAM_PLAYBACK, MODE_NONBLOCK)
        })?;
        let pcm = Self { handle, alsa };
        // SAFETY: the handle is open.
        check(unsafe {
            (pcm.alsa.set_params)(
                pcm.handle,
                FORMAT_S16_LE,
                ACCESS_RW_INTERLEAVED,
                CHANNELS,
                RATE_HZ,
                NO_RESAMPLING,
                BUFFER_US,
            )
        })?;
        Ok(pcm)
    }

    fn state(&self) -> c_int {
        // SAFETY: the handle is open.
        unsafe { (self.alsa.state)(self.handle) }
    }

    fn write(&mut self, pcm: &[u8]) -> io::Result<()> {
        if ![STATE_PREPARED, STATE_RUNNING].contains(&self.state()) {
            // SAFETY: the handle is open.
            check(unsafe { (self.alsa.prepare)(self.handle) })?;
        }
        let frames = (pcm.len() / FRAME_BYTES) as c_ulong;
        // SAFETY: the handle is open, and `pcm` holds that many frames.
        let written = unsafe { (self.alsa.writei)(self.handle, pcm.as_ptr().cast(), frames) };
        check(c_int::try_from(written).unwrap_or(0))?;
        // By itself it would start only when its buffer was full.
        if self.state() == STATE_PREPARED {
            // SAFETY: the handle is open.
            check(unsafe { (self.alsa.start)(self.handle) })?;
        }
        Ok(())
    }
}

impl Output for Pcm {
    fn head_start_ms(&self) -> usize {
        15
    }

    fn queued_bytes(&self) -> usize {
        let mut frames = 0;
        // SAFETY: the handle is open.
        let is_known = unsafe { (self.alsa.delay)(self.handle, &raw mut frames) } == 0;
        if is_known { usize::try_from(frames).unwrap_or(0) * FRAME_BYTES } else { 0 }
    }

    fn queue(&mut self, pcm: &[u8]) -> Result<(), String> {
        let mut result = self.write(pcm);
        // It ran out of sound just as this was written.
        if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            result = self.write(pcm);
        }
        match result {
            Err(error) if !is_passing(&error) => Err(format!("its sound card failed: {error}")),
            _ => Ok(()),
        }
    }
}

impl Drop for Pcm {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { (self.alsa.close)(self.handle) };
    }
}

/// Whether the card has only run out of sound or of room, which costs one block.
fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::WouldBlock)
}

/// ALSA returns an error as a negative `errno`.
fn check(result: c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::from_raw_os_error(-result)) } else { Ok(()) }
}
