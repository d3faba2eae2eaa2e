//! The hole punches under way, and the one rate limit that paces all their pings.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use padlink_core::Instant;

use super::arq::any_challenge;
use super::targets::PunchTargets;
use crate::actions::Actions;
use crate::limits::{
    GUESS_AFTER, PING_BURST, PING_EAGER_FOR, PING_GAP, PING_REFILL, PING_SLOW_GAP, PING_TICK,
};
use crate::pacing::{TokenBucket, earliest};
use crate::route::Route;
use crate::signalling::{Frame, Nonce, Prefix, Probe};

/// Keeps one punch going. Dropping it ends the punch.
pub(super) struct Punch(Arc<Nonce>);

/// What a punch sends to open our router.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Opening {
    /// A peer answers these even if it is not expecting us.
    Pings,
    /// For a peer that is punching toward us. Up to 5.2, a PadForge would take a ping for a new
    /// caller, and start a second handshake that breaks its first. A pong is not answered, so each is
    /// followed by a challenge, which is once the peer has opened its channel.
    Pongs,
}

pub(super) struct Punches {
    ours: Prefix,
    running: BTreeMap<Nonce, Running>,
    pings: TokenBucket,
    /// When the pings that the rate limit held back are tried again.
    next_batch_at: Instant,
}

struct Running {
    handle: Weak<Nonce>,
    opening: Opening,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    aimed_at: Instant,
    /// The addresses that the peer advertised. Each round pings them all.
    endpoints: Vec<Route>,
    next_round_at: Instant,
    left_in_round: VecDeque<Route>,
    /// Each of these is pinged once.
    guesses: VecDeque<Route>,
    /// Where the peer's first probe came from.
    found: Option<Route>,
}

impl Punches {
    pub(super) fn new(ours: Prefix) -> Self {
        Self {
            ours,
            running: BTreeMap::new(),
            pings: TokenBucket::new(PING_BURST, PING_REFILL),
            next_batch_at: Instant::default(),
        }
    }

    /// Starts to answer pings with this nonce. `None` if a punch has it already.
    pub(super) fn start(&mut self, nonce: Nonce) -> Option<Punch> {
        if self.is_running(nonce) {
            return None;
        }
        let punch = Punch(Arc::new(nonce));
        let running = Running {
            handle: Arc::downgrade(&punch.0),
            opening: Opening::Pings,
            progress: Progress::default(),
        };
        self.running.insert(nonce, running);
        Some(punch)
    }

    pub(super) fn is_running(&self, nonce: Nonce) -> bool {
        self.running.get(&nonce).is_some_and(Running::is_wanted)
    }

    /// Starts a punch over, with these targets.
    pub(super) fn aim(&mut self, now: Instant, punch: &Punch, targets: &PunchTargets) {
        if let Some(running) = self.running.get_mut(&punch.0) {
            running.progress = Progress {
                aimed_at: now,
                endpoints: targets.endpoints.iter().copied().map(Route::direct).collect(),
                guesses: targets.guesses.iter().copied().map(Route::direct).collect(),
                ..Progress::default()
            };
        }
    }

    /// Goes on without pings, since the peer is about to punch toward us or is doing so.
    pub(super) fn open_with_pongs(&mut self, punch: &Punch) {
        if let Some(running) = self.running.get_mut(&punch.0) {
            running.opening = Opening::Pongs;
        }
    }

    /// The nonce of the punch that a segment on this channel is the answer to, if any.
    pub(super) fn awaiting_segment(&self, channel: u32) -> Option<Nonce> {
        let mut by_pongs =
            self.running.iter().filter(|(_, running)| running.opening == Opening::Pongs);
        by_pongs.find(|(nonce, _)| nonce.channel() == channel).map(|(&nonce, _)| nonce)
    }

    pub(super) fn add_guess(&mut self, nonce: Nonce, guess: Route) {
        if let Some(running) = self.running.get_mut(&nonce) {
            running.progress.guesses.push_back(guess);
        }
    }

    /// Notes a probe from the peer. The first one ends our own pings.
    pub(super) fn handle_probe(&mut self, nonce: Nonce, from: Route) {
        if let Some(running) = self.running.get_mut(&nonce)
            && running.progress.found.is_none()
        {
            running.progress = Progress { found: Some(from), ..Progress::default() };
        }
    }

    /// Sends the pong for a probe, if it is a ping.
    pub(super) fn answer(&self, probe: Probe, from: Route, actions: &mut Actions) {
        if !probe.pong {
            let pong = Probe { pong: true, sender: self.ours, nonce: probe.nonce };
            actions.send_unsealed(from, Frame::Probe(pong).encode());
        }
    }

    /// The route to the peer, once it has been heard.
    pub(super) fn route_found(&self, punch: &Punch) -> Option<Route> {
        self.running.get(&punch.0)?.progress.found
    }

    /// Forgets the punches whose handle has been dropped. Returns whether there were any.
    pub(super) fn remove_ended(&mut self) -> bool {
        self.running.extract_if(.., |_, running| !running.is_wanted()).count() > 0
    }

    /// Sends the pings that are due and that the rate limit allows, guesses last.
    pub(super) fn poll(&mut self, now: Instant, actions: &mut Actions) {
        if now >= self.next_batch_at {
            self.next_batch_at = now + PING_TICK;
        }
        let mut send = |nonce: Nonce, opening, queue: &mut VecDeque<Route>| {
            while let Some(target) = queue.pop_front_if(|_| self.pings.take(now)) {
                let probe = Probe { pong: opening == Opening::Pongs, sender: self.ours, nonce };
                actions.send_unsealed(target, Frame::Probe(probe).encode());
                if probe.pong {
                    actions.send_unsealed(target, any_challenge(nonce.channel()));
                }
            }
        };
        for (&nonce, Running { opening, progress, .. }) in &mut self.running {
            progress.start_round_if_due(now);
            send(nonce, *opening, &mut progress.left_in_round);
        }
        for (&nonce, Running { opening, progress, .. }) in &mut self.running {
            if now >= progress.aimed_at + GUESS_AFTER {
                send(nonce, *opening, &mut progress.guesses);
            }
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.running.values().map(|running| running.progress.deadline(self.next_batch_at)))
    }
}

impl Running {
    fn is_wanted(&self) -> bool {
        self.handle.strong_count() > 0
    }
}

impl Progress {
    fn start_round_if_due(&mut self, now: Instant) {
        if now >= self.next_round_at {
            let is_young = now - self.aimed_at < PING_EAGER_FOR;
            self.next_round_at = now + if is_young { PING_GAP } else { PING_SLOW_GAP };
            self.left_in_round = self.endpoints.iter().copied().collect();
        }
    }

    fn deadline(&self, next_batch_at: Instant) -> Instant {
        let times = [
            (!self.left_in_round.is_empty()).then_some(next_batch_at),
            (!self.endpoints.is_empty()).then_some(self.next_round_at),
            (!self.guesses.is_empty()).then_some(next_batch_at.max(self.aimed_at + GUESS_AFTER)),
        ];
        earliest(times.into_iter().flatten())
    }
}
