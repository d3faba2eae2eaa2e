//! Turns frames into single events, and repeats a held key as a keyboard's driver would.

use std::time::{Duration, Instant};

use padlink_link::wire::BitSet;

use super::super::keys::{ScanCode, is_modifier, repeats};
use super::frames::Frame;

/// Windows refuses input while it is locked. A refused release is tried again this often.
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
const MOUSE_BUTTONS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// A button of the wire, and whether it goes down.
    Key(usize, bool),
    Button(usize, bool),
    Move([i32; 2]),
    Wheel(i32),
    SideWheel(i32),
}

/// Where events go.
pub(super) trait Desktop {
    /// Returns whether it was taken.
    fn send(&mut self, event: Event) -> bool;

    fn repeat_timing(&self) -> RepeatTiming;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RepeatTiming {
    delay: Duration,
    interval: Duration,
}

impl RepeatTiming {
    /// Windows' delay runs from 0 to 3, for 250 ms to 1 s. Its speed runs from 0 to 31, for 2.5 to 30
    /// repeats a second.
    pub(super) fn from_settings(delay: u32, speed: u32) -> Self {
        let repeats_per_1000_s = 2500 + 27_500 * speed.min(31) / 31;
        Self {
            delay: Duration::from_millis(250) * (delay.min(3) + 1),
            interval: Duration::from_secs(1000) / repeats_per_1000_s,
        }
    }
}

pub(super) struct Presser<D> {
    desktop: D,
    /// The last frame, without its distances.
    wanted: Frame,
    /// What Windows has taken to be down.
    keys: BitSet<32>,
    buttons: BitSet<32>,
    /// The key that was pressed last, and when it next repeats.
    repeat: Option<(usize, Instant)>,
    retry_at: Option<Instant>,
}

impl<D: Desktop> Presser<D> {
    pub(super) fn new(desktop: D) -> Self {
        let none = BitSet::default();
        let wanted = Frame::default();
        Self { desktop, wanted, keys: none, buttons: none, repeat: None, retry_at: None }
    }

    /// A press or a distance that Windows refuses is dropped, and never played late.
    pub(super) fn show(&mut self, frame: &Frame, now: Instant) {
        let before = self.wanted;
        self.wanted = Frame { keys: frame.keys, buttons: frame.buttons, ..Frame::default() };
        if frame.movement != [0; 2] {
            self.desktop.send(Event::Move(frame.movement));
        }
        self.release_unwanted(now);

        // Modifiers go down before the keys and clicks of the same frame.
        let pressed = || frame.keys.iter().filter(|&key| !before.keys.contains(key));
        let modifiers = pressed().filter(|&key| is_modifier(key));
        for key in modifiers.chain(pressed().filter(|&key| !is_modifier(key))) {
            self.press_key(key, now);
        }
        for button in 0..MOUSE_BUTTONS {
            let is_pressed = frame.buttons.contains(button) && !before.buttons.contains(button);
            if is_pressed && self.desktop.send(Event::Button(button, true)) {
                self.buttons.set(button, true);
            }
        }

        let [up, right] = frame.wheel;
        if up != 0 {
            self.desktop.send(Event::Wheel(up));
        }
        if right != 0 {
            self.desktop.send(Event::SideWheel(right));
        }
    }

    /// When to call [`Presser::tick`].
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.repeat.map(|(_, due)| due).into_iter().chain(self.retry_at).min()
    }

    pub(super) fn tick(&mut self, now: Instant) {
        if self.retry_at.is_some_and(|due| due <= now) {
            self.release_unwanted(now);
        }
        if let Some((key, due)) = self.repeat
            && due <= now
        {
            let is_taken = self.desktop.send(Event::Key(key, true));
            self.repeat = is_taken.then(|| (key, now + self.desktop.repeat_timing().interval));
        }
    }

    fn press_key(&mut self, key: usize, now: Instant) {
        if ScanCode::of_button(key).is_some() && self.desktop.send(Event::Key(key, true)) {
            self.keys.set(key, true);
            self.repeat = repeats(key).then(|| (key, now + self.desktop.repeat_timing().delay));
        }
    }

    fn release_unwanted(&mut self, now: Instant) {
        let Frame { keys, buttons, .. } = self.wanted;
        self.repeat = self.repeat.filter(|&(key, _)| keys.contains(key));
        self.retry_at = None;
        let down = self.buttons;
        for button in down.iter().filter(|&button| !buttons.contains(button)) {
            let is_released = self.release(Event::Button(button, false), now);
            self.buttons.set(button, !is_released);
        }
        let down = self.keys;
        for key in down.iter().filter(|&key| !keys.contains(key)) {
            let is_released = self.release(Event::Key(key, false), now);
            self.keys.set(key, !is_released);
        }
    }

    fn release(&mut self, event: Event, now: Instant) -> bool {
        let is_taken = self.desktop.send(event);
        if !is_taken {
            self.retry_at = Some(now + RETRY_INTERVAL);
        }
        is_taken
    }
}

#[cfg(test)]
mod tests {
    use super::Event::{Button, Key, Move, SideWheel};
    use super::*;

    const A: usize = 0x41;
    const B: usize = 0x42;
    const SHIFT: usize = 0xA0;

    #[derive(Default)]
    struct Recorder {
        events: Vec<Event>,
        is_locked: bool,
    }

    impl Desktop for Recorder {
        fn send(&mut self, event: Event) -> bool {
            self.events.extend((!self.is_locked).then_some(event));
            !self.is_locked
        }

        fn repeat_timing(&self) -> RepeatTiming {
            RepeatTiming::from_settings(1, 0)
        }
    }

    fn holding(keys: &[usize]) -> Frame {
        Frame { keys: keys.iter().copied().collect(), ..Frame::default() }
    }

    #[test]
    fn a_frame_moves_before_it_clicks_and_shifts_before_it_types() {
        let mut presser = Presser::new(Recorder::default());
        let buttons = [2, 9].into_iter().collect();
        let frame = Frame { buttons, movement: [3, 0], wheel: [0, -60], ..holding(&[A, SHIFT]) };
        presser.show(&frame, Instant::now());
        presser.show(&Frame::default(), Instant::now());
        let down = [Move([3, 0]), Key(SHIFT, true), Key(A, true), Button(2, true), SideWheel(-60)];
        let up = [Button(2, false), Key(A, false), Key(SHIFT, false)];
        assert_eq!(presser.desktop.events, [&down[..], &up].concat());
    }

    #[test]
    fn only_the_last_key_repeats_and_only_while_it_is_held() {
        let mut presser = Presser::new(Recorder::default());
        let start = Instant::now();
        let at = |ms| start + Duration::from_millis(ms);
        presser.show(&holding(&[SHIFT]), at(0));
        assert_eq!(presser.deadline(), None);
        presser.show(&holding(&[A]), at(0));
        presser.show(&holding(&[A, B]), at(100));
        presser.desktop.events.clear();

        presser.tick(at(599));
        presser.tick(at(600));
        assert_eq!(presser.desktop.events, [Key(B, true)]);
        assert_eq!(presser.deadline(), Some(at(1000)));
        presser.show(&holding(&[A]), at(700));
        assert_eq!(presser.deadline(), None);
    }

    #[test]
    fn after_the_lock_screen_a_release_is_made_up_and_a_press_is_not() {
        let mut presser = Presser::new(Recorder::default());
        presser.show(&holding(&[SHIFT]), Instant::now());
        presser.desktop.is_locked = true;
        presser.show(&holding(&[A]), Instant::now());
        presser.tick(presser.deadline().unwrap());

        presser.desktop.is_locked = false;
        presser.tick(presser.deadline().unwrap());
        assert_eq!(presser.desktop.events, [Key(SHIFT, true), Key(SHIFT, false)]);
        assert_eq!(presser.deadline(), None);
    }

    #[test]
    fn sleep_and_codes_that_are_no_key_press_nothing() {
        let mut presser = Presser::new(Recorder::default());
        presser.show(&holding(&[0x01, 0x5F, 0xFF]), Instant::now());
        assert_eq!(presser.desktop.events, []);
    }

    #[test]
    fn the_fastest_setting_repeats_thirty_times_a_second() {
        let RepeatTiming { delay, interval } = RepeatTiming::from_settings(0, 31);
        assert_eq!((delay.as_millis(), interval.as_millis()), (250, 33));
    }
}
