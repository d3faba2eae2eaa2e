//! Plays scenes on a wheel or a joystick, from a thread of its own.

use std::mem;
use std::time::{Duration, Instant};

use sdl3_sys::haptic::SDL_HapticEffectID;

use super::scene::{Abilities, Force, Scene};
use crate::gamepads::sdl::{Effects, Haptic, Joystick};
use crate::gamepads::worker::Worker;

/// Five samples for each period of the fastest rumble.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(4);

/// Dropping it ends every force. Drop it before its joystick.
pub(super) struct Forces {
    worker: Worker<Scene>,
    _haptic: Haptic,
}

impl Forces {
    /// Gives `None` for a device that turns out to have only motors.
    pub(super) fn open(joystick: &Joystick) -> Result<Option<Self>, String> {
        let haptic = Haptic::open(joystick)?;
        let (effects, started) = (haptic.effects(), Instant::now());
        let abilities = effects.abilities();
        if !abilities.has_forces() {
            return Ok(None);
        }
        let mut player = Player { effects, abilities, playing: Vec::new(), auto_center: 0 };
        let worker = Worker::start("forces", move |scene: &Scene| {
            player.play(scene.fit(&player.abilities, started.elapsed()));
            scene.needs_sampling(&player.abilities).then_some(SAMPLE_INTERVAL)
        });
        Ok(Some(Self { worker, _haptic: haptic }))
    }

    /// It never waits, and the latest call wins.
    pub(super) fn play(&self, scene: Scene) {
        self.worker.order(scene);
    }
}

struct Player {
    effects: Effects,
    abilities: Abilities,
    playing: Vec<(Force, SDL_HapticEffectID)>,
    auto_center: u16,
}

impl Player {
    /// Writes only what differs. A force is changed in place, since a restart would be felt.
    fn play(&mut self, scene: Scene) {
        let (mut old, mut new) = (mem::take(&mut self.playing), Vec::new());
        for force in scene.forces {
            match old.iter().position(|(playing, _)| playing.kind() == force.kind()) {
                Some(at) if old[at].0 == force || self.effects.change(old[at].1, &force) => {
                    self.playing.push((force, old.remove(at).1));
                }
                _ => new.push(force),
            }
        }
        // The old go first, as a device has room for only a few.
        old.into_iter().for_each(|(_, id)| self.effects.end(id));
        let started = new.into_iter().filter_map(|it| Some((it, self.effects.start(&it)?)));
        self.playing.extend(started);
        if mem::replace(&mut self.auto_center, scene.auto_center) != scene.auto_center {
            self.effects.set_auto_center(scene.auto_center);
        }
    }
}
