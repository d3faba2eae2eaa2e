//! Writes forces to a wheel or a joystick, from a thread of its own.

use std::rc::Rc;

use padlink_link::render::{EffectStore, ForceFeedback, ForcePlayer, ForceSet, SupportedForces};

use super::Stopwatch;
use crate::gamepads::sdl::{Haptic, Joystick};
use crate::gamepads::writer_thread::WriterThread;

/// A device's force feedback, which is not opened until the renderer asks. Dropping it ends every
/// force.
pub(crate) struct ForceOutput {
    kind: ForceFeedback,
    opener: Option<Box<dyn FnOnce() -> Result<OpenStore, String>>>,
    worker: Option<WriterThread<ForceSet>>,
    haptic: Option<Haptic>,
}

struct OpenStore {
    store: Box<dyn EffectStore + Send>,
    supported: SupportedForces,
    /// Keeps `store` working, if that is SDL's.
    haptic: Option<Haptic>,
}

impl ForceOutput {
    /// For a wheel or a joystick that is driven through evdev.
    #[cfg(target_os = "linux")]
    pub(crate) fn of_evdev<S: EffectStore + Send + 'static>(
        supported: SupportedForces,
        open: impl FnOnce() -> Result<S, String> + 'static,
    ) -> Self {
        Self::new(ForceFeedback::WheelOrJoystick, move || {
            Ok(OpenStore { store: Box::new(open()?), supported, haptic: None })
        })
    }

    pub(crate) fn of_sdl(joystick: Rc<Joystick>, kind: ForceFeedback) -> Self {
        Self::new(kind, move || {
            let haptic = Haptic::open(joystick)?;
            let supported = haptic.supported_forces();
            Ok(OpenStore { store: haptic.effect_store(), supported, haptic: Some(haptic) })
        })
    }

    fn new(
        kind: ForceFeedback,
        open: impl FnOnce() -> Result<OpenStore, String> + 'static,
    ) -> Self {
        Self { kind, opener: Some(Box::new(open)), worker: None, haptic: None }
    }

    pub(super) fn kind(&self) -> ForceFeedback {
        self.kind
    }

    /// A device that turns out to have only motors is closed again.
    pub(super) fn open(&mut self) -> Result<SupportedForces, String> {
        let open = self.opener.take().ok_or("it was opened before")?;
        let OpenStore { mut store, supported, haptic } = open()?;
        if supported.can_push() {
            let mut player = ForcePlayer::new(supported.clone());
            let clock = Stopwatch::start();
            let write = move |forces: &ForceSet| player.play(clock.now(), forces, &mut *store);
            self.worker = WriterThread::start("forces", write);
            self.haptic = haptic;
        }
        Ok(supported)
    }

    /// It never waits, and the latest call wins.
    pub(super) fn play(&self, forces: ForceSet) {
        if let Some(worker) = &self.worker {
            worker.order(forces);
        }
    }
}

impl Drop for ForceOutput {
    fn drop(&mut self) {
        // The last forces must be written before SDL closes the device.
        if self.haptic.is_some()
            && let Some(worker) = self.worker.take()
        {
            worker.finish();
        }
    }
}
