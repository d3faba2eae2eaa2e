//! The shipped USB server against a simulated driver, a player and a game, all drawn from a seed.
//!
//! The stream between them is late, stalls, and cuts messages anywhere. The game opens and closes
//! the pad, and starts and stops its sound, at any moment. The server is woken only by bytes and by
//! its own deadline, as in the binary.

mod checker;
mod driver;
mod stream;

use std::time::Duration;

use padlink_core::Instant;
use padlink_link::ports::Player;
use padlink_link::reports::dualsense::Address;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, button};
use padlink_usb::testing::System;
use padlink_usb::{Attachment, Device, Serial};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use checker::Counts;
use checker::{Checker, Held};
use driver::Driver;
use stream::Stream;

const STEP: Duration = Duration::from_micros(250);
const PLAY_TIME: Duration = Duration::from_secs(3);
/// With no faults, and nobody touching anything.
const CALM_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pad {
    Xbox360,
    DualSense,
}

struct Run {
    random: ChaCha8Rng,
    now: Instant,
    server: Attachment,
    to_server: Stream,
    to_driver: Stream,
    driver: Driver,
    checker: Checker,
    held: Held,
}

/// Plays one seed. An error says when which promise was broken.
pub fn play(seed: u64) -> Result<Counts, String> {
    let mut run = Run::new(seed);
    let calm_from = run.now + PLAY_TIME;
    while run.now < calm_from + CALM_TIME {
        let at_us = run.now.as_micros();
        run.step(run.now >= calm_from).map_err(|broken| format!("at {at_us} µs, {broken}"))?;
    }
    run.checker.finish(run.driver.host.unanswered())
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let now = Instant::default();
        let system = if random.random() { System::Linux } else { System::Windows };
        let pad = if random.random_ratio(1, 3) { Pad::Xbox360 } else { Pad::DualSense };
        let address = Address::of_virtual_pad(Player::all().next().expect("there are players"), 0);
        let device = match pad {
            Pad::Xbox360 => Device::xbox360(Serial(1)),
            Pad::DualSense => Device::dualsense(&DeviceInfo::default(), address, true, now),
        };
        Self {
            random,
            now,
            server: Attachment::new(device),
            to_server: Stream::default(),
            to_driver: Stream::default(),
            driver: Driver::new(system, pad),
            checker: Checker::new(pad),
            held: Held::default(),
        }
    }

    fn step(&mut self, is_calm: bool) -> Result<(), String> {
        self.now = self.now + STEP;
        let Self { now, ref mut random, .. } = *self;
        for request in self.driver.act(random, is_calm) {
            let (sequence, bytes) = self.driver.host.send(request.clone());
            self.checker.note_request(now, sequence, &request);
            self.to_server.write(&bytes);
        }

        let arrived = self.to_server.read(now, random, is_calm);
        if !arrived.is_empty() {
            self.server.receive(now, &arrived).map_err(|it| format!("the server refused {it}"))?;
        }
        if self.server.deadline() <= now {
            self.server.tick(now);
        }
        if self.server.deadline() <= now {
            return Err("the server's deadline has passed, so its thread would spin".into());
        }
        let unsent_bytes = self.server.unsent().len();
        self.server.tick(now);
        if self.server.unsent().len() != unsent_bytes {
            return Err("something was due before the server's deadline".into());
        }
        if !is_calm && random.random_ratio(1, 40) {
            self.press_or_release();
        }
        while let Some(feedback) = self.server.next_feedback() {
            self.checker.check_feedback(feedback)?;
        }
        self.to_driver.write(self.server.unsent());
        self.server.mark_sent(usize::MAX);

        let arrived = self.to_driver.read(now, &mut self.random, is_calm);
        let replies = self.driver.host.receive(&arrived)?;
        replies.iter().try_for_each(|reply| self.checker.check_reply(now, reply))
    }

    /// The stick counts the changes, so that the checker knows each report.
    fn press_or_release(&mut self) {
        self.held.is_down = !self.held.is_down;
        self.held.count = self.held.count.wrapping_add(1);
        let mut state = InputState::default();
        state.buttons.set(button::SOUTH, self.held.is_down);
        state.axes[0] = u16::from(self.held.count) * 257;
        self.server.show(self.now, &state);
        self.checker.note_change(self.now, self.held);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_keep_every_promise_and_reach_each_check() {
        let runs = Vec::from_iter((0..16).map(|seed| play(seed).map_err(|it| (seed, it)).unwrap()));
        let total = |count: fn(&Counts) -> usize| runs.iter().map(count).sum::<usize>();
        assert!(total(|it| it.changes) > 2000 && total(|it| it.stale_changes) > 100);
        assert!(total(|it| it.sound_ms) > 5000 && total(|it| it.rumbles) > 1000);
        assert!(total(|it| it.cancellations) > 50);
        assert_eq!(play(3), Ok(runs[3]));
    }
}
