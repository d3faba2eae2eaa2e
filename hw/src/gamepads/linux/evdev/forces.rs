//! A wheel's or a stick's force feedback, through the kernel's own interface.
//!
//! The evdev crate gives a damper and inertia no parameters, so this makes the calls. The device's
//! gain is left as its user has set it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use evdev::{EventType, FFEffectCode as Code, InputEvent};
use libc::{_IOW, Ioctl, c_int, c_ulong, ff_effect};
use padlink_link::ports::{Condition, Waveform};
use padlink_link::render::{DeviceForce, Direction, EffectStore, ForceKind, SupportedForces};

use crate::gamepads::output::ForceOutput;

const EVIOCSFF: Ioctl = _IOW::<ff_effect>(b'E' as u32, 0x80);
const EVIOCRMFF: Ioctl = _IOW::<c_int>(b'E' as u32, 0x81);

/// Asks the kernel to choose an effect's number.
const NEW_EFFECT: i16 = -1;
/// A wheel feels only what comes from the side.
const FROM_THE_SIDE: u16 = 0x4000;

/// A node's force feedback, before it is opened.
pub(super) struct EvdevForces {
    pub(super) path: PathBuf,
    pub(super) features: BTreeSet<u16>,
}

impl EvdevForces {
    pub(super) fn into_output(self) -> ForceOutput {
        let Self { path, features } = self;
        ForceOutput::of_evdev(supported_forces(&features), move || {
            EvdevEffects::open(&path, features)
                .map_err(|error| format!("cannot write to {}: {error}", path.display()))
        })
    }
}

/// The kernel erases every effect as this is closed.
struct EvdevEffects {
    node: File,
    features: BTreeSet<u16>,
}

impl EvdevEffects {
    /// Lets go of the device's own centring spring, which a game asks for if it wants it.
    fn open(path: &Path, features: BTreeSet<u16>) -> io::Result<Self> {
        let node = File::options().read(true).write(true).open(path)?;
        let mut effects = Self { node, features };
        effects.set_auto_center(0);
        Ok(effects)
    }

    fn upload(&self, id: i16, force: &DeviceForce) -> io::Result<i16> {
        let mut effect = effect_of(id, force);
        // SAFETY: the request takes this struct, and follows its pointer only for a custom wave.
        match unsafe { libc::ioctl(self.node.as_raw_fd(), EVIOCSFF, &raw mut effect) } {
            ..0 => Err(io::Error::last_os_error()),
            _ => Ok(effect.id),
        }
    }

    fn send(&self, code: u16, value: i32) -> io::Result<()> {
        let event = InputEvent::new(EventType::FORCEFEEDBACK.0, code, value);
        // SAFETY: an `InputEvent` is the kernel's `input_event`, which is integers without padding.
        let bytes =
            unsafe { std::mem::transmute::<InputEvent, [u8; size_of::<InputEvent>()]>(event) };
        (&self.node).write_all(&bytes)
    }
}

impl EffectStore for EvdevEffects {
    fn start(&mut self, force: &DeviceForce) -> Option<i32> {
        let log = |error: &io::Error| tracing::debug!("cannot play {force:?}: {error}");
        let id = self.upload(NEW_EFFECT, force).inspect_err(log).ok()?;
        if self.send(id.cast_unsigned(), 1).inspect_err(log).is_err() {
            self.end(id.into());
            return None;
        }
        Some(id.into())
    }

    fn change(&mut self, id: i32, force: &DeviceForce) -> bool {
        i16::try_from(id).is_ok_and(|id| self.upload(id, force).is_ok())
    }

    /// The kernel stops an effect as it erases it. That fails only for a device that has gone.
    fn end(&mut self, id: i32) {
        // SAFETY: the request takes a number, and touches no memory of ours.
        unsafe { libc::ioctl(self.node.as_raw_fd(), EVIOCRMFF, c_ulong::from(id.cast_unsigned())) };
    }

    fn set_auto_center(&mut self, strength: u16) {
        if self.features.contains(&Code::FF_AUTOCENTER.0)
            && let Err(error) = self.send(Code::FF_AUTOCENTER.0, strength.into())
        {
            tracing::debug!("cannot set the centring spring: {error}");
        }
    }
}

fn supported_forces(features: &BTreeSet<u16>) -> SupportedForces {
    SupportedForces::matching(|kind| features.contains(&feature_of(kind).0))
}

fn feature_of(kind: ForceKind) -> Code {
    match kind {
        ForceKind::Constant => Code::FF_CONSTANT,
        ForceKind::Wave(Waveform::Square) => Code::FF_SQUARE,
        ForceKind::Wave(Waveform::Triangle) => Code::FF_TRIANGLE,
        ForceKind::Wave(Waveform::SawUp) => Code::FF_SAW_UP,
        ForceKind::Wave(Waveform::SawDown) => Code::FF_SAW_DOWN,
        ForceKind::Wave(_) => Code::FF_SINE,
        ForceKind::Condition(Condition::Damper) => Code::FF_DAMPER,
        ForceKind::Condition(Condition::Inertia) => Code::FF_INERTIA,
        ForceKind::Condition(Condition::Friction) => Code::FF_FRICTION,
        ForceKind::Condition(_) => Code::FF_SPRING,
    }
}

/// The effect is endless, which the kernel writes as a length of 0.
fn effect_of(id: i16, force: &DeviceForce) -> ff_effect {
    let feature = feature_of(force.kind());
    let (kind, fields) = match *force {
        DeviceForce::Constant { level, .. } => (feature, vec![level.cast_unsigned()]),
        DeviceForce::Wave { magnitude, period_ms, .. } => {
            (Code::FF_PERIODIC, vec![feature.0, period_ms, magnitude.cast_unsigned()])
        }
        DeviceForce::Condition { axes, .. } => {
            let fields = axes.map(|axis| {
                let [right, left] = axis.coefficient.map(i16::cast_unsigned);
                let [right_limit, left_limit] = axis.saturation;
                [right_limit, left_limit, right, left, axis.dead_band, axis.center.cast_unsigned()]
            });
            (feature, fields.concat())
        }
    };
    let mut effect = ff_effect {
        type_: kind.0,
        id,
        direction: direction_of(force.direction()),
        trigger: libc::ff_trigger { button: 0, interval: 0 },
        replay: libc::ff_replay { length: 0, delay: 0 },
        u: Default::default(),
    };
    // SAFETY: libc declares the union as words, with room for the twelve fields of a condition.
    unsafe { effect.u.as_mut_ptr().cast::<u16>().copy_from(fields.as_ptr(), fields.len()) };
    effect
}

fn direction_of(direction: Direction) -> u16 {
    match direction {
        Direction::Steering => FROM_THE_SIDE,
        Direction::Polar { centidegrees } => {
            u16::try_from(u32::from(centidegrees % 36_000) * 0x1_0000 / 36_000).unwrap_or(0)
        }
    }
}
