//! The punches under way, and the one budget that paces all their probes.

use std::collections::{BTreeMap, VecDeque};

use padlink_core::Instant;

use super::{Aim, Frame, Nonce, Prefix, Probe};
use crate::limits::{
    GUESS_AFTER, PING_BURST, PING_EAGER_FOR, PING_GAP, PING_REFILL, PING_SLOW_GAP, PING_TICK,
};
use crate::pacing::Budget;
use crate::session::{Carriers, Route};

pub(crate) struct Punches {
    ours: Prefix,
    attempts: BTreeMap<Nonce, Attempt>,
    pings: Budget,
    polled_at: Instant,
}

#[derive(Default)]
struct Attempt {
    aimed_at: Instant,
    endpoints: Vec<Route>,
    next_round: Instant,
    /// What is left of this round over the endpoints.
    round: VecDeque<Route>,
    guesses: VecDeque<Route>,
    won: Option<Route>,
}

impl Punches {
    pub(crate) fn new(ours: Prefix) -> Self {
        let pings = Budget::new(PING_BURST, PING_REFILL);
        Self { ours, attempts: BTreeMap::new(), pings, polled_at: Instant::default() }
    }

    /// Starts to answer pings with this nonce. Says whether that is new.
    pub(crate) fn begin(&mut self, nonce: Nonce) -> bool {
        let new = !self.has(nonce);
        self.attempts.entry(nonce).or_default();
        new
    }

    pub(crate) fn end(&mut self, nonce: Nonce) {
        self.attempts.remove(&nonce);
    }

    pub(crate) fn has(&self, nonce: Nonce) -> bool {
        self.attempts.contains_key(&nonce)
    }

    /// Starts an attempt over, with these targets.
    pub(crate) fn aim(&mut self, now: Instant, nonce: Nonce, aim: &Aim) {
        let Some(attempt) = self.attempts.get_mut(&nonce) else { return };
        *attempt = Attempt {
            aimed_at: now,
            endpoints: aim.endpoints.iter().copied().map(Route::direct).collect(),
            guesses: aim.guesses.iter().copied().map(Route::direct).collect(),
            ..Attempt::default()
        };
    }

    pub(crate) fn add_guess(&mut self, nonce: Nonce, guess: Route) {
        self.attempts.entry(nonce).and_modify(|attempt| attempt.guesses.push_back(guess));
    }

    /// Notes a probe from the peer, which ends our own. Says whether it is the first.
    pub(crate) fn hear(&mut self, nonce: Nonce, from: Route) -> bool {
        let open = self.attempts.get_mut(&nonce).filter(|attempt| attempt.won.is_none());
        open.map(|attempt| *attempt = Attempt { won: Some(from), ..Attempt::default() }).is_some()
    }

    /// The way to the peer, once one is known.
    pub(crate) fn winner(&self, nonce: Nonce) -> Option<Route> {
        self.attempts.get(&nonce)?.won
    }

    pub(crate) fn probe(&self, nonce: Nonce, pong: bool) -> Vec<u8> {
        Frame::Probe(Probe { pong, sender: self.ours, nonce }).encode()
    }

    /// Sends the pings that are due and affordable, advertised endpoints before guesses.
    pub(crate) fn tick(&mut self, now: Instant, carriers: &Carriers) {
        self.polled_at = now;
        for guessing in [false, true] {
            for (&nonce, attempt) in &mut self.attempts {
                let Some(queue) = attempt.queue(now, guessing) else { continue };
                while let Some(target) = queue.pop_front_if(|_| self.pings.take(now)) {
                    let ping = Probe { pong: false, sender: self.ours, nonce };
                    carriers.send(target, &Frame::Probe(ping).encode());
                }
            }
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        let soon = self.polled_at + PING_TICK;
        self.attempts.values().map(|attempt| attempt.deadline(soon)).min().unwrap_or(Instant::NEVER)
    }
}

impl Attempt {
    fn queue(&mut self, now: Instant, guessing: bool) -> Option<&mut VecDeque<Route>> {
        if guessing {
            return (now >= self.aimed_at + GUESS_AFTER).then_some(&mut self.guesses);
        }
        if now >= self.next_round {
            let eager = now - self.aimed_at < PING_EAGER_FOR;
            self.next_round = now + if eager { PING_GAP } else { PING_SLOW_GAP };
            self.round = self.endpoints.iter().copied().collect();
        }
        Some(&mut self.round)
    }

    fn deadline(&self, soon: Instant) -> Instant {
        let times = [
            (!self.round.is_empty()).then_some(soon),
            (!self.endpoints.is_empty()).then_some(self.next_round),
            (!self.guesses.is_empty()).then_some(soon.max(self.aimed_at + GUESS_AFTER)),
        ];
        times.into_iter().flatten().min().unwrap_or(Instant::NEVER)
    }
}
