//! A joystick's force feedback.

use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::ports::{Condition, Waveform};
use padlink_link::render::{DeviceForce, Direction, EffectStore, ForceKind, SupportedForces};
use sdl3_sys::everything::*;

use super::Joystick;
use crate::sdl::{last_error, start_subsystem, stop_subsystem};

/// Keeps the force feedback open. SDL needs the joystick to outlive it, so this holds an `Rc` to the
/// joystick, which is dropped only after [`Drop::drop`] has closed the force feedback.
pub(crate) struct Haptic {
    shared: SharedHaptic,
    _joystick: Rc<Joystick>,
}

/// Plays forces, from any thread: these calls can block, but take none of SDL's locks. They do
/// nothing once the [`Haptic`] is dropped.
#[derive(Clone)]
struct SharedHaptic(Arc<Mutex<Option<Handle>>>);

struct Handle(NonNull<SDL_Haptic>);

// SAFETY: SDL ties an open haptic device to no thread, and the mutex keeps its users apart.
unsafe impl Send for Handle {}

impl Haptic {
    /// Opens a joystick's force feedback. SDL also sets full gain, and turns auto-centring off.
    pub(crate) fn open(joystick: Rc<Joystick>) -> Result<Self, String> {
        start_subsystem(SDL_INIT_HAPTIC)?;
        // SAFETY: the subsystem is running, and the joystick is open.
        let Some(raw) = NonNull::new(unsafe { SDL_OpenHapticFromJoystick(joystick.raw()) }) else {
            let reason = last_error();
            // SAFETY: it was started above, and nothing was opened.
            unsafe { stop_subsystem(SDL_INIT_HAPTIC) };
            return Err(reason);
        };
        let shared = SharedHaptic(Arc::new(Mutex::new(Some(Handle(raw)))));
        Ok(Self { shared, _joystick: joystick })
    }

    pub(crate) fn supported_forces(&self) -> SupportedForces {
        // SAFETY: `with` gives an open device.
        let features = self.shared.with(|raw| unsafe { SDL_GetHapticFeatures(raw) }).unwrap_or(0);
        SupportedForces::matching(|kind| features & u32::from(effect_type(kind).0) != 0)
    }

    pub(crate) fn effect_store(&self) -> Box<dyn EffectStore + Send> {
        Box::new(self.shared.clone())
    }
}

impl Drop for Haptic {
    fn drop(&mut self) {
        let Some(Handle(raw)) = self.shared.0.lock().take() else { return };
        // SAFETY: it and its joystick are open, and no other thread can reach it any more.
        unsafe {
            SDL_CloseHaptic(raw.as_ptr());
            stop_subsystem(SDL_INIT_HAPTIC);
        }
    }
}

impl EffectStore for SharedHaptic {
    fn start(&mut self, force: &DeviceForce) -> Option<i32> {
        // SAFETY: `with` gives an open device, and SDL copies the effect.
        let start = |raw| unsafe {
            let id = SDL_CreateHapticEffect(raw, &effect(force));
            if id.0 >= 0 && SDL_RunHapticEffect(raw, id, 1) {
                return Some(id.0);
            }
            tracing::debug!("cannot play {force:?}: {}", last_error());
            // SDL ignores the invalid id of an effect that was not created.
            SDL_DestroyHapticEffect(raw, id);
            None
        };
        self.with(start).flatten()
    }

    fn change(&mut self, id: i32, force: &DeviceForce) -> bool {
        let id = SDL_HapticEffectID(id);
        // SAFETY: `with` gives an open device, and SDL checks the id and copies the effect.
        self.with(|raw| unsafe { SDL_UpdateHapticEffect(raw, id, &effect(force)) }) == Some(true)
    }

    fn end(&mut self, id: i32) {
        // SAFETY: `with` gives an open device, and SDL checks the id.
        self.with(|raw| unsafe {
            SDL_StopHapticEffect(raw, SDL_HapticEffectID(id));
            SDL_DestroyHapticEffect(raw, SDL_HapticEffectID(id));
        });
    }

    fn set_auto_center(&mut self, strength: u16) {
        let percent = (i32::from(strength) * 100 + 32767) / 65535;
        // SAFETY: `with` gives an open device.
        self.with(|raw| unsafe { SDL_SetHapticAutocenter(raw, percent) });
    }
}

impl SharedHaptic {
    fn with<T>(&self, call: impl FnOnce(*mut SDL_Haptic) -> T) -> Option<T> {
        self.0.lock().as_ref().map(|handle| call(handle.0.as_ptr()))
    }
}

fn effect_type(kind: ForceKind) -> SDL_HapticEffectType {
    match kind {
        ForceKind::Constant => SDL_HAPTIC_CONSTANT,
        ForceKind::Wave(Waveform::Square) => SDL_HAPTIC_SQUARE,
        ForceKind::Wave(Waveform::Triangle) => SDL_HAPTIC_TRIANGLE,
        ForceKind::Wave(Waveform::SawUp) => SDL_HAPTIC_SAWTOOTHUP,
        ForceKind::Wave(Waveform::SawDown) => SDL_HAPTIC_SAWTOOTHDOWN,
        // A sine, or a waveform that SDL lacks.
        ForceKind::Wave(_) => SDL_HAPTIC_SINE,
        ForceKind::Condition(Condition::Damper) => SDL_HAPTIC_DAMPER,
        ForceKind::Condition(Condition::Inertia) => SDL_HAPTIC_INERTIA,
        ForceKind::Condition(Condition::Friction) => SDL_HAPTIC_FRICTION,
        // A spring, or a condition that SDL lacks.
        ForceKind::Condition(_) => SDL_HAPTIC_SPRING,
    }
}

fn effect(force: &DeviceForce) -> SDL_HapticEffect {
    let r#type = effect_type(force.kind());
    let length = SDL_HAPTIC_INFINITY;
    let direction = match force.direction() {
        Direction::Steering => {
            SDL_HapticDirection { r#type: SDL_HAPTIC_STEERING_AXIS, dir: [0; 3] }
        }
        Direction::Polar { centidegrees } => {
            SDL_HapticDirection { r#type: SDL_HAPTIC_POLAR, dir: [centidegrees.into(), 0, 0] }
        }
    };
    let mut effect = SDL_HapticEffect::default();
    match *force {
        DeviceForce::Constant { level, .. } => {
            effect.constant =
                SDL_HapticConstant { r#type, direction, length, level, ..Default::default() };
        }
        DeviceForce::Wave { magnitude, period_ms: period, .. } => {
            let defaults = SDL_HapticPeriodic::default();
            effect.periodic =
                SDL_HapticPeriodic { r#type, direction, length, period, magnitude, ..defaults };
        }
        DeviceForce::Condition { axes: [x, y], .. } => {
            effect.condition = SDL_HapticCondition {
                r#type,
                direction,
                length,
                right_sat: [x.saturation[0], y.saturation[0], 0],
                left_sat: [x.saturation[1], y.saturation[1], 0],
                right_coeff: [x.coefficient[0], y.coefficient[0], 0],
                left_coeff: [x.coefficient[1], y.coefficient[1], 0],
                deadband: [x.dead_band, y.dead_band, 0],
                center: [x.center, y.center, 0],
                ..Default::default()
            };
        }
    }
    effect
}
