//! Which presses arrived, and how late.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::taps::BUTTONS;

/// More changes than one player makes, so that a log never grows while delays are measured.
const LOG_CAPACITY: usize = 4096;

/// The delays are those of the presses that arrived.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Score {
    pub p50: Duration,
    pub p99: Duration,
    pub presses: usize,
    pub lost: usize,
}

impl Score {
    pub fn of(mut delays: Vec<Duration>, lost: usize) -> Result<Self> {
        ensure!(!delays.is_empty(), "no press arrived");
        delays.sort_unstable();
        let [p50, p99] = [50, 99].map(|percent| delays[delays.len() * percent / 100]);
        Ok(Self { p50, p99, presses: delays.len() + lost, lost })
    }
}

/// When the buttons changed at one end of a connection.
#[derive(Clone)]
pub struct ButtonLog(Arc<Mutex<Vec<(Instant, u8)>>>);

impl ButtonLog {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Vec::with_capacity(LOG_CAPACITY))))
    }

    pub fn record(&self, buttons: u8) {
        self.record_at(Instant::now(), buttons);
    }

    pub fn record_at(&self, at: Instant, buttons: u8) {
        let mut changes = self.0.lock();
        if changes.last().is_none_or(|(_, last)| *last != buttons) {
            changes.push((at, buttons));
        }
    }

    /// A copy in which the undelivered part of `sent` arrives now. A reliable transport would
    /// deliver it in the end, but after bursts of loss TCP can take a minute to.
    pub fn caught_up_with(&self, sent: &Self) -> Self {
        let mut changes = self.0.lock().clone();
        let now = Instant::now();
        let delivered = changes.len();
        changes.extend(sent.0.lock().iter().skip(delivered).map(|&(_, buttons)| (now, buttons)));
        Self(Arc::new(Mutex::new(changes)))
    }

    /// The times at which `button` went down.
    fn presses(&self, button: u8) -> Vec<Instant> {
        let mut down = false;
        let press = |&(at, buttons): &(Instant, u8)| {
            let was_down = std::mem::replace(&mut down, buttons >> button & 1 != 0);
            (down && !was_down).then_some(at)
        };
        self.0.lock().iter().filter_map(press).collect()
    }
}

/// Collects the delays of one transport, over all its connections.
pub struct Scorer {
    scored_from: Instant,
    one_way: Duration,
    delays: Vec<Duration>,
    lost: usize,
}

impl Scorer {
    pub fn new(scored_from: Instant, one_way: Duration) -> Self {
        Self { scored_from, one_way, delays: Vec::new(), lost: 0 }
    }

    /// Matches presses from last to first. Each that was seen is paired with the latest one sent
    /// that could have caused it. That is exact if none was lost, and otherwise gives the least delay.
    pub fn add(&mut self, sent: &ButtonLog, seen: &ButtonLog) -> Result<()> {
        for button in 0..BUTTONS {
            let mut seen = seen.presses(button);
            for pressed in sent.presses(button).into_iter().rev() {
                match seen.pop_if(|arrived| pressed + self.one_way <= *arrived) {
                    _ if pressed < self.scored_from => {}
                    Some(arrived) => self.delays.push(arrived - pressed),
                    None => self.lost += 1,
                }
            }
            ensure!(seen.is_empty(), "{} presses were seen that nobody made", seen.len());
        }
        Ok(())
    }

    pub fn score(self) -> Result<Score> {
        Score::of(self.delays, self.lost)
    }
}
