//! A person who plays on a browser, and all that goes wrong for them.

use std::time::Duration;

use padlink_link::PageConnection;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::checker::Checker;
use super::page::Page;
use crate::time::millis;
use crate::topology::HostId;
use crate::world::World;

/// A stall up to this long loses nothing.
const HARMLESS_STALL: Duration = millis(200);

pub(super) struct BrowserPlayer {
    pub(super) page: Page,
    pub(super) checker: Checker,
    /// Where its page comes from.
    host: HostId,
    is_down: bool,
    next_tap_at: Duration,
    fault: Option<(Fault, Duration)>,
    /// Connections that have died without closing.
    dead_connections: Vec<PageConnection>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// The network holds everything back, and then delivers it all at once.
    Stall,
    /// The page does not run, as when the phone is locked.
    Freeze,
    /// The page is gone, and will be opened again.
    Away,
}

impl BrowserPlayer {
    pub(super) fn join(world: &mut World, host: HostId, link: &str, number: u8) -> Self {
        let mut page = Page::new(number);
        page.join(world, host, link);
        Self {
            page,
            checker: Checker::default(),
            host,
            is_down: false,
            next_tap_at: Duration::ZERO,
            fault: None,
            dead_connections: Vec::new(),
        }
    }

    /// When it `is_calm`, faults end, and none begins.
    pub(super) fn step(&mut self, world: &mut World, random: &mut ChaCha8Rng, is_calm: bool) {
        let now = world.now();
        if let Some((fault, _)) = self.fault.take_if(|(_, until)| is_calm || now >= *until) {
            self.recover(world, fault);
        } else if self.fault.is_none() && !is_calm && random.random_ratio(1, 500) {
            self.begin_fault(now, random);
        }
        if self.fault.is_some_and(|(fault, _)| fault != Fault::Stall) {
            return;
        }
        self.page.step(world);
        if !is_calm && now >= self.next_tap_at {
            self.next_tap_at = now + millis(random.random_range(45..200));
            self.toggle(world);
            if random.random_ratio(1, 3) {
                self.toggle(world);
            }
        }
        if !self.page.is_stalled() {
            self.checker.note_delivery(now);
        }
    }

    pub(super) fn toggle(&mut self, world: &World) {
        self.is_down = !self.is_down;
        let sticks = self.checker.note_change(world.now(), self.is_down);
        self.page.hold(world, self.is_down.into(), sticks);
    }

    fn begin_fault(&mut self, now: Duration, random: &mut ChaCha8Rng) {
        let fault =
            [Fault::Stall, Fault::Stall, Fault::Freeze, Fault::Away][random.random_range(0..4)];
        let longest_ms = [200, 200, 1000, 4000, 20_000][random.random_range(0..5)];
        let span = millis(random.random_range(10..=longest_ms));
        match fault {
            Fault::Stall => self.page.stall(),
            Fault::Freeze => {}
            Fault::Away if random.random() => self.page.close(),
            Fault::Away => self.dead_connections.extend(self.page.abandon()),
        }
        if fault != Fault::Stall || span > HARMLESS_STALL {
            self.checker.excuse(now..now + span);
        }
        self.fault = Some((fault, now + span));
    }

    fn recover(&mut self, world: &mut World, fault: Fault) {
        if fault == Fault::Stall {
            self.page.flow();
        }
        self.page.step(world);
        self.checker.note_delivery(world.now());
        if !self.page.is_connected() {
            // It has been approved, so it needs no link.
            self.page.join(world, self.host, "");
        }
    }
}
