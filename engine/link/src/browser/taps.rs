//! Makes the shortest tap last long enough for a game to see it.
//!
//! A finger can touch and lift within one frame of the page, and a network can deliver a press
//! together with its release. A game that polls its pad would miss either.

use std::collections::VecDeque;

use padlink_core::Instant;

use super::controls::Controls;
use crate::limits::{BACKLOG, MAX_QUEUED_STEPS, TAP_DWELL};

/// A stick or trigger counts as pressed from here,
const PRESSED_FROM: f32 = 0.6;
/// and until it is back here. The gap keeps a trembling thumb from counting as taps.
const RELEASED_FROM: f32 = 0.2;

/// A bit for each control that is pressed: the buttons, and above them each way that a stick or
/// trigger goes.
type Pressed = u64;

/// Passes on every state, in order. One that undoes a recent change waits until that has lasted.
pub(super) struct TapQueue {
    waiting: VecDeque<Step>,
    /// As of the latest state that came.
    pressed: Pressed,
    /// When each control may change again.
    free_at: [Instant; Pressed::BITS as usize],
}

struct Step {
    controls: Controls,
    changed: Pressed,
    arrived: Instant,
}

impl Default for TapQueue {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), pressed: 0, free_at: [Instant::default(); _] }
    }
}

impl TapQueue {
    pub(super) fn push(&mut self, now: Instant, controls: Controls) {
        let pressed = pressed_in(&controls, self.pressed);
        let changed = pressed ^ std::mem::replace(&mut self.pressed, pressed);
        self.waiting.push_back(Step { controls, changed, arrived: now });
    }

    /// The next state, if it is due.
    pub(super) fn pop(&mut self, now: Instant) -> Option<Controls> {
        if self.deadline() > now {
            return None;
        }
        let step = self.waiting.pop_front()?;
        for control in members(step.changed) {
            self.free_at[control] = now + TAP_DWELL;
        }
        Some(step.controls)
    }

    /// When the next state is due. Nothing waits for longer than [`BACKLOG`].
    pub(super) fn deadline(&self) -> Instant {
        let Some(step) = self.waiting.front() else { return Instant::NEVER };
        if self.waiting.len() > MAX_QUEUED_STEPS {
            return step.arrived;
        }
        let free_at = members(step.changed).map(|control| self.free_at[control]);
        free_at.fold(step.arrived, Instant::max).min(step.arrived + BACKLOG)
    }
}

fn pressed_in(controls: &Controls, before: Pressed) -> Pressed {
    let both_ways = controls.sticks.into_iter().flat_map(|position| [position, -position]);
    let mut pressed = Pressed::from(controls.buttons);
    for (control, travel) in (u32::BITS..).zip(both_ways.chain(controls.triggers)) {
        let bit = 1 << control;
        let threshold = if before & bit == 0 { PRESSED_FROM } else { RELEASED_FROM };
        if travel >= threshold {
            pressed |= bit;
        }
    }
    pressed
}

fn members(set: Pressed) -> impl Iterator<Item = usize> {
    (0..Pressed::BITS as usize).filter(move |control| set & (1 << control) != 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;

    fn buttons(buttons: u32) -> Controls {
        Controls { buttons, ..Controls::default() }
    }

    fn stick(position: f32) -> Controls {
        Controls { sticks: [position, 0.0, 0.0, 0.0], ..Controls::default() }
    }

    /// When each state is passed on, if they all arrive at 100 ms.
    fn shown_at_ms(states: &[Controls]) -> Vec<u64> {
        let mut queue = TapQueue::default();
        states.iter().for_each(|&state| queue.push(at_ms(100), state));
        let mut shown = Vec::new();
        for ms in 100..1000 {
            while let Some(state) = queue.pop(at_ms(ms)) {
                assert_eq!(state, states[shown.len()]);
                shown.push(ms);
            }
        }
        shown
    }

    #[test]
    fn a_press_is_shown_at_once_and_lasts_as_does_the_gap_after_it() {
        assert_eq!(shown_at_ms(&[1, 0, 1, 0].map(buttons)), [100, 120, 140, 160]);
    }

    #[test]
    fn another_button_does_not_wait() {
        assert_eq!(shown_at_ms(&[1, 3, 7].map(buttons)), [100; 3]);
    }

    #[test]
    fn a_flick_of_a_stick_lasts_and_its_trembling_does_not_wait() {
        assert_eq!(shown_at_ms(&[-1.0, 0.0].map(stick)), [100, 120]);
        assert_eq!(shown_at_ms(&[0.59, 0.61, 0.59, 0.61, 0.3].map(stick)), [100; 5]);
    }

    #[test]
    fn a_flood_of_taps_falls_no_more_than_250_ms_behind() {
        let shown = shown_at_ms(&Vec::from_iter((1..=100).map(|step| buttons(step % 2))));
        assert_eq!((shown.len(), shown[99]), (100, 350));
    }
}
