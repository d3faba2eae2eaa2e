//! Rumble for an evdev pad, on a thread of its own.
//!
//! An upload blocks for as long as the driver likes, and no pad could be read meanwhile.

use std::io;

use evdev::raw_stream::RawDevice;
use evdev::{FFEffect, FFEffectCode, FFEffectData, FFEffectKind, FFEnvelope, FFWaveform};

use crate::gamepads::writer_thread::WriterThread;

const STOPPED: [u16; 2] = [0, 0];

/// Dropping it has the thread erase the effect, which stops the motors.
pub(crate) struct Motors(WriterThread<[u16; 2]>);

impl Motors {
    pub(super) fn start(device: RawDevice) -> Option<Self> {
        let mut writer = Writer { device, effect: None };
        let worker = WriterThread::start("motors", move |&levels| {
            writer.set(levels);
            None
        });
        worker.map(Self)
    }

    /// Sets the low- and high-frequency motors. It never waits, and the latest call wins.
    /// The same levels again renew them, for a pad that stops by itself.
    pub(crate) fn set(&self, levels: [u16; 2]) {
        self.0.order(levels);
    }
}

struct Writer {
    device: RawDevice,
    effect: Option<FFEffect>,
}

impl Writer {
    fn set(&mut self, levels: [u16; 2]) {
        if let Err(error) = self.write(levels) {
            tracing::debug!("cannot rumble {:?}: {error}", self.device.name());
            // Erasing the effect stops it, and the next request starts afresh.
            self.effect = None;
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
    // A wheel feels only what comes from the side.
    FFEffectData { direction: 0x4000, trigger: evdev::FFTrigger::default(), replay, kind }
}
