//! Turns the states of pads into commands, no faster than the game takes them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use padlink_link::wire::input::InputState;

use super::bindings::{Binding, Bindings};
use super::controls::Control;

/// Presses that may wait for their turn. One more pushes out the oldest.
const MAX_WAITING: usize = 8;
/// An older press is dropped, since the player no longer expects its effect.
const MAX_PRESS_AGE: Duration = Duration::from_secs(1);
/// The least time between the steps of a held direction.
const STEP_INTERVAL: Duration = Duration::from_millis(200);

/// The queue of presses. `P` identifies a pad.
pub(super) struct Presses<P> {
    bindings: Bindings,
    /// The latest is last.
    held: Vec<(P, Control)>,
    waiting: VecDeque<(Instant, Control)>,
    next_step: Instant,
}

impl<P: Clone + PartialEq> Presses<P> {
    pub(super) fn new(bindings: Bindings, now: Instant) -> Self {
        Self { bindings, held: Vec::new(), waiting: VecDeque::new(), next_step: now }
    }

    pub(super) fn update(&mut self, now: Instant, pad: &P, state: &InputState) {
        self.held.retain(|(owner, control)| owner != pad || control.is_down(state, true));
        for &control in self.bindings.keys().filter(|control| control.is_down(state, false)) {
            let press = (pad.clone(), control);
            if !self.held.contains(&press) {
                self.held.push(press);
                if self.waiting.len() == MAX_WAITING {
                    self.waiting.pop_front();
                }
                self.waiting.push_back((now, control));
            }
        }
    }

    /// The next press, or else another step in the direction that is held.
    pub(super) fn take(&mut self, now: Instant, is_walking: bool) -> Option<Binding> {
        self.waiting.retain(|&(pressed, _)| now - pressed < MAX_PRESS_AGE);
        let pressed = self.waiting.pop_front().map(|(_, control)| &self.bindings[&control]);
        let repeated = self.held_step().filter(|_| !is_walking && now >= self.next_step);
        let binding = pressed.or(repeated)?.clone();
        if binding.is_step {
            self.next_step = now + STEP_INTERVAL;
        }
        Some(binding)
    }

    pub(super) fn held_step(&self) -> Option<&Binding> {
        self.held
            .iter()
            .rev()
            .map(|(_, control)| &self.bindings[control])
            .find(|binding| binding.is_step)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::bindings;
    use super::*;

    fn start() -> (Presses<u8>, Instant) {
        let now = Instant::now();
        (Presses::new(bindings::load(None).unwrap(), now), now)
    }

    fn take(presses: &mut Presses<u8>, now: Instant, is_walking: bool) -> Option<String> {
        presses.take(now, is_walking).map(|binding| binding.line)
    }

    fn state(input: Value) -> InputState {
        serde_json::from_value(input).unwrap()
    }

    #[test]
    fn a_held_direction_steps_again_once_the_character_has_arrived() {
        let (mut presses, now) = start();
        presses.update(now, &0, &state(json!({"povs": {"0": 9000}, "buttons": [0]})));
        let taken = [(); 3].map(|()| take(&mut presses, now, false));
        assert_eq!(taken, [Some("assail".into()), Some("walk east".into()), None]);

        assert_eq!(take(&mut presses, now + STEP_INTERVAL, true), None);
        assert_eq!(take(&mut presses, now + STEP_INTERVAL, false), Some("walk east".into()));
        presses.update(now, &0, &InputState::default());
        assert_eq!(take(&mut presses, now + STEP_INTERVAL * 9, false), None);
    }

    #[test]
    fn mashing_keeps_the_last_eight_presses_for_a_second() {
        let (mut presses, now) = start();
        for _ in 0..100 {
            presses.update(now, &0, &state(json!({"buttons": [0]})));
            presses.update(now, &0, &InputState::default());
        }
        assert_eq!(std::iter::from_fn(|| take(&mut presses, now, false)).count(), 8);
        presses.update(now, &0, &state(json!({"buttons": [0]})));
        assert_eq!(take(&mut presses, now + MAX_PRESS_AGE, false), None);
    }

    #[test]
    fn a_trembling_trigger_presses_once() {
        let (mut presses, now) = start();
        for depth in [30000, 40000, 38000, 40000, 27000, 65535] {
            presses.update(now, &0, &state(json!({"axes": {"5": depth}})));
        }
        assert_eq!(
            [(); 2].map(|()| take(&mut presses, now, false)),
            [Some("spell 2 --on nearest".into()), None]
        );
    }
}
