//! Plays scenes on a wheel or a joystick, from a thread of its own.

use std::mem;
use std::time::{Duration, Instant};

use super::scene::{Abilities, Force, Scene};
use crate::gamepads::worker::Worker;

/// Five samples for each period of the fastest rumble.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(4);

/// A device's store of effects. Each call can block.
pub(crate) trait Effects: Send {
    fn abilities(&self) -> Abilities;

    /// Starts a force that plays until it is ended, and gives its number.
    fn start(&mut self, force: &Force) -> Option<i32>;

    /// Changes a force for another of its kind, and says whether that worked.
    fn change(&mut self, id: i32, force: &Force) -> bool;

    fn end(&mut self, id: i32);

    /// 65535 is full strength.
    fn set_auto_center(&mut self, strength: u16);
}

/// Dropping it ends every force.
pub(super) struct Forces {
    worker: Worker<Scene>,
}

impl Forces {
    /// Gives `None` for a device that turns out to have only motors.
    pub(super) fn start(effects: Box<dyn Effects>) -> Option<Self> {
        let (abilities, started) = (effects.abilities(), Instant::now());
        if !abilities.has_forces() {
            return None;
        }
        let mut player = Player { effects, abilities, playing: Vec::new(), auto_center: 0 };
        let worker = Worker::start("forces", move |scene: &Scene| {
            player.play(scene.fit(&player.abilities, started.elapsed()));
            scene.needs_sampling(&player.abilities).then_some(SAMPLE_INTERVAL)
        });
        Some(Self { worker })
    }

    /// It never waits, and the latest call wins.
    pub(super) fn play(&self, scene: Scene) {
        self.worker.order(scene);
    }
}

struct Player {
    effects: Box<dyn Effects>,
    abilities: Abilities,
    playing: Vec<(Force, i32)>,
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
