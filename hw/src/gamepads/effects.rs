//! Effects on their way from the node to a pad.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use padlink_link::ports::Actuator;
use padlink_link::wire::output::Effect;
use parking_lot::Mutex;

use super::Control;
use super::os::Motors;
use super::sdl::Gamepad;
use super::sony::SonyModel;

/// SDL ends any rumble after 65 s, unless it is asked for again.
const RENEW_RUMBLE_AFTER: Duration = Duration::from_secs(30);

/// The effects that wait for the reader: the latest of each kind, oldest first.
#[derive(Clone)]
pub(super) struct Mailbox {
    pending: Arc<Mutex<Vec<Effect>>>,
    control: Arc<Control>,
}

impl Mailbox {
    pub(super) fn new(control: Arc<Control>) -> Self {
        Self { pending: Arc::default(), control }
    }

    pub(super) fn take(&self) -> Vec<Effect> {
        mem::take(&mut self.pending.lock())
    }
}

impl Actuator for Mailbox {
    fn apply(&mut self, effect: &Effect) {
        let mut pending = self.pending.lock();
        pending.retain(|older| older.kind() != effect.kind());
        pending.push(effect.clone());
        drop(pending);
        self.control.wakeup.ring();
    }
}

/// Plays effects on one pad.
pub(super) struct Output {
    sony_model: Option<SonyModel>,
    /// Present where SDL would write to the pad with its joystick lock held.
    motors: Option<Motors>,
    rumble: [u16; 2],
    trigger_rumble: [u16; 2],
    renewed: Instant,
    /// SDL does not know about rumble that a Sony effect started, so only another can stop it.
    sony_stop: Option<Vec<u8>>,
}

impl Output {
    pub(super) fn new(sony_model: Option<SonyModel>, motors: Option<Motors>) -> Self {
        let (rumble, trigger_rumble, renewed) = ([0; 2], [0; 2], Instant::now());
        Self { sony_model, motors, rumble, trigger_rumble, renewed, sony_stop: None }
    }

    pub(super) fn play(&mut self, gamepad: &Gamepad, effect: &Effect) {
        match effect {
            Effect::Vibration(it) => {
                self.vibrate(gamepad, [it.left, it.right], [it.left_trigger, it.right_trigger]);
            }
            Effect::SonyEffect(body) => self.play_sony(gamepad, body),
            Effect::PlayerIndex(number) => gamepad.set_player_index(number.checked_sub(1)),
            // The other kinds are for hardware that is not advertised.
            _ => {}
        }
    }

    /// Keeps a rumble going for as long as it is not replaced.
    pub(super) fn sustain(&mut self, gamepad: &Gamepad) {
        let running = [self.rumble, self.trigger_rumble] != [[0; 2]; 2];
        if running && self.renewed.elapsed() > RENEW_RUMBLE_AFTER {
            self.write_rumble(gamepad);
        }
    }

    pub(super) fn stop(&mut self, gamepad: &Gamepad) {
        self.vibrate(gamepad, [0; 2], [0; 2]);
    }

    fn vibrate(&mut self, gamepad: &Gamepad, rumble: [u16; 2], trigger_rumble: [u16; 2]) {
        if let Some(stop) = self.sony_stop.take() {
            self.send_sony(gamepad, &stop);
        }
        (self.rumble, self.trigger_rumble) = (rumble, trigger_rumble);
        self.write_rumble(gamepad);
    }

    fn play_sony(&mut self, gamepad: &Gamepad, body: &[u8]) {
        let model = self.sony_model.unwrap_or_else(|| SonyModel::by_length(body));
        if self.send_sony(gamepad, body) {
            self.sony_stop = model.stop_for(body);
        } else if let Some(motors) = model.motors(body) {
            self.vibrate(gamepad, motors, self.trigger_rumble);
        }
    }

    /// SDL passes an effect to any pad as raw bytes, so a peer's must reach only Sony's.
    fn send_sony(&self, gamepad: &Gamepad, body: &[u8]) -> bool {
        let effect = self.sony_model.and_then(|model| model.sdl_effect(body));
        effect.is_some_and(|effect| gamepad.send_effect(effect))
    }

    fn write_rumble(&mut self, gamepad: &Gamepad) {
        self.renewed = Instant::now();
        match &self.motors {
            Some(motors) => motors.set(self.rumble),
            None => gamepad.rumble(self.rumble, self.trigger_rumble),
        }
    }
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::output::Vibration;

    use super::super::os::Wakeup;
    use super::*;

    #[test]
    fn the_latest_effect_of_each_kind_waits_in_order() {
        let control = Control { stopping: false.into(), wakeup: Wakeup::new().unwrap() };
        let mut mailbox = Mailbox::new(Arc::new(control));
        let rumble = |level| Effect::Vibration(Vibration::rumble(level, 0));
        for effect in [rumble(9), Effect::PlayerIndex(2), rumble(0)] {
            mailbox.apply(&effect);
        }
        assert_eq!(mailbox.take(), [Effect::PlayerIndex(2), rumble(0)]);
        assert_eq!(mailbox.take(), []);
    }
}
