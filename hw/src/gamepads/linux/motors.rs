//! Rumble for an evdev pad, on a thread of its own.
//!
//! An upload blocks for as long as the driver likes. SDL would hold its one joystick lock
//! meanwhile, and no pad could be read.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use evdev::raw_stream::RawDevice;
use evdev::{FFEffect, FFEffectCode, FFEffectData, FFEffectKind, FFEnvelope, FFWaveform};
use parking_lot::{Condvar, Mutex};

const STOPPED: [u16; 2] = [0, 0];

/// Dropping it erases the effect, which stops the motors, and joins the thread.
pub(crate) struct Motors {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    request: Mutex<Option<Request>>,
    requested: Condvar,
}

enum Request {
    Set([u16; 2]),
    Close,
}

impl Motors {
    pub(super) fn start(device: RawDevice) -> Self {
        let shared = Arc::<Shared>::default();
        let writer = Writer { device, effect: None, playing: STOPPED };
        let spawned = thread::Builder::new().name("motors".into()).spawn({
            let shared = Arc::clone(&shared);
            move || writer.run(&shared)
        });
        if let Err(error) = &spawned {
            tracing::warn!("a gamepad is shared without rumble: {error}");
        }
        Self { shared, thread: spawned.ok() }
    }

    /// Sets the low- and high-frequency motors. It never waits, and the latest call wins.
    pub(crate) fn set(&self, levels: [u16; 2]) {
        self.shared.post(Request::Set(levels));
    }
}

impl Drop for Motors {
    fn drop(&mut self) {
        self.shared.post(Request::Close);
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that drives a gamepad's motors panicked");
        }
    }
}

impl Shared {
    fn post(&self, request: Request) {
        *self.request.lock() = Some(request);
        self.requested.notify_one();
    }

    fn next(&self) -> Request {
        let mut slot = self.request.lock();
        loop {
            match slot.take() {
                Some(request) => return request,
                None => self.requested.wait(&mut slot),
            }
        }
    }
}

struct Writer {
    device: RawDevice,
    effect: Option<FFEffect>,
    playing: [u16; 2],
}

impl Writer {
    fn run(mut self, shared: &Shared) {
        while let Request::Set(levels) = shared.next() {
            if levels == self.playing {
                continue;
            }
            match self.write(levels) {
                Ok(()) => self.playing = levels,
                Err(error) => {
                    tracing::debug!("cannot rumble {:?}: {error}", self.device.name());
                    // Erasing the effect stops it, and the next request starts afresh.
                    (self.effect, self.playing) = (None, STOPPED);
                }
            }
        }
    }

    fn write(&mut self, levels: [u16; 2]) -> io::Result<()> {
        if levels == STOPPED {
            return self.effect.as_mut().map_or(Ok(()), FFEffect::stop);
        }
        let has_rumble =
            self.device.supported_ff().is_some_and(|ff| ff.contains(FFEffectCode::FF_RUMBLE));
        let data = endless_effect(levels, has_rumble);
        match &mut self.effect {
            Some(effect) => effect.update(data).and_then(|()| effect.play(1)),
            None => self.effect.insert(self.device.upload_ff_effect(data)?).play(1),
        }
    }
}

/// A pad without rumble effects gets a sine wave of the motors' mean strength.
fn endless_effect([strong, weak]: [u16; 2], has_rumble: bool) -> FFEffectData {
    let kind = if has_rumble {
        FFEffectKind::Rumble { strong_magnitude: strong, weak_magnitude: weak }
    } else {
        FFEffectKind::Periodic {
            waveform: FFWaveform::Sine,
            period: 20,
            magnitude: (strong.midpoint(weak) / 2).cast_signed(),
            offset: 0,
            phase: 0,
            envelope: FFEnvelope {
                attack_length: 0,
                attack_level: 0,
                fade_length: 0,
                fade_level: 0,
            },
        }
    };
    // A length of 0 is endless.
    let replay = evdev::FFReplay { length: 0, delay: 0 };
    FFEffectData { direction: 0, trigger: evdev::FFTrigger::default(), replay, kind }
}
