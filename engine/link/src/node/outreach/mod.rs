//! What the core knows of the internet: where we are, which codes are live, and who is being met.

mod duties;
mod frames;
mod lines;
mod upgrades;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use padlink_core::{Entropy, Instant};

pub(super) use duties::Duty;
pub(super) use frames::{Caller, Welcome};
use lines::Lines;
use upgrades::Relayed;

use super::context::Context;
use crate::event::Event;
use crate::limits::{
    CALLER_BURST, CALLER_REFILL, LATEST_PORT_LIFE, MAX_LIVE_CODES, SPRAY_BURST, SPRAY_REFILL,
};
use crate::pacing::Budget;
use crate::session::{CarrierId, Route};
use crate::traversal::stun::Transaction;
use crate::traversal::{
    Aim, ChannelId, Channels, Code, Knocks, Nat, Nonce, Offer, Prefix, Punches, Whereabouts,
};
use crate::trust::{Fingerprint, PublicKey};

pub(super) struct Outreach {
    pub(super) ours: PublicKey,
    entropy: Arc<dyn Entropy>,
    pub(super) survey: Survey,
    /// The codes that are answered, the newest last, each until its instant.
    codes: Vec<(Code, Instant)>,
    pub(super) lines: Lines,
    pub(super) channels: Channels,
    pub(super) punches: Punches,
    /// Extra sockets, each with the punch that it is for and the address that it probes.
    spares: BTreeMap<CarrierId, (Nonce, SocketAddr)>,
    relayed: BTreeMap<Fingerprint, Relayed>,
    knocks: Knocks,
    /// For the punches that codes and records start. Each link has its own.
    sprays: Budget,
    /// Callers whose channels are open, for the connection task to collect.
    pub(super) callers: Vec<Caller>,
    /// Apart, so that strangers cannot use up the turns of paired peers.
    paired_callers: Budget,
    other_callers: Budget,
}

/// What has been found out about this computer's place on the internet.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) whereabouts: Whereabouts,
    /// The STUN servers have answered, or had their time.
    pub(super) done: bool,
    /// Counts the changes of address that connections do not survive.
    pub(super) moves: u32,
    /// Each open request's server, and its answer once that has come.
    pub(super) requests: BTreeMap<Transaction, (SocketAddr, Option<SocketAddr>)>,
    /// An offer is waiting to learn how far our router has counted.
    pub(super) wants_latest: bool,
    latest_until: Instant,
}

impl Survey {
    pub(super) fn note_latest(&mut self, now: Instant, latest: Option<SocketAddr>) {
        self.whereabouts.latest = latest.or(self.whereabouts.latest);
        (self.wants_latest, self.latest_until) = (false, now + LATEST_PORT_LIFE);
    }

    /// Whether an offer made now would be right. If not, the survey task is asked to see to it.
    pub(super) fn is_fresh(&mut self, context: &Context) -> bool {
        let counts = matches!(self.whereabouts.nat, Nat::Sequential { .. });
        let fresh = self.done && !(counts && context.now >= self.latest_until);
        if !fresh && !std::mem::replace(&mut self.wants_latest, true) {
            context.wake_tasks();
        }
        fresh
    }
}

impl Outreach {
    pub(super) fn new(ours: PublicKey, relays: Vec<String>, entropy: Arc<dyn Entropy>) -> Self {
        Self {
            ours,
            entropy,
            survey: Survey::default(),
            codes: Vec::new(),
            lines: Lines::new(relays),
            channels: Channels::default(),
            punches: Punches::new(ours.fingerprint().into()),
            spares: BTreeMap::new(),
            relayed: BTreeMap::new(),
            knocks: Knocks::default(),
            sprays: Budget::new(SPRAY_BURST, SPRAY_REFILL),
            callers: Vec::new(),
            paired_callers: Budget::new(CALLER_BURST, CALLER_REFILL),
            other_callers: Budget::new(CALLER_BURST, CALLER_REFILL),
        }
    }

    pub(super) fn prefix(&self) -> Prefix {
        self.ours.fingerprint().into()
    }

    /// The code that is shown.
    pub(super) fn code(&self) -> Option<&Code> {
        self.codes.last().map(|(code, _)| code)
    }

    pub(super) fn show_code(&mut self, context: &mut Context, code: Code, until: Instant) {
        context.emit(Event::Code(&code));
        self.codes.retain(|(older, _)| *older != code);
        self.codes.push((code, until));
        self.codes.drain(..self.codes.len().saturating_sub(MAX_LIVE_CODES));
    }

    /// Opens a channel that says nothing until the peer does.
    pub(super) fn open_channel(&mut self, route: Route, number: u32) -> Option<ChannelId> {
        self.channels.open((route, number), self.random(), None)
    }

    /// Opens the channel that follows a punch, and starts to talk on it.
    pub(super) fn open_punched(
        &mut self,
        now: Instant,
        route: Route,
        nonce: Nonce,
    ) -> Option<ChannelId> {
        let id = self.channels.open((route, nonce.channel()), self.random(), Some(nonce))?;
        self.channels.get(id)?.wake(now);
        Some(id)
    }

    /// Points a punch at a computer that is not choosing its probes to match ours.
    pub(super) fn aim(&mut self, now: Instant, nonce: Nonce, theirs: &Offer) {
        if self.punches.winner(nonce).is_none() {
            let aim = Aim::new(&self.survey.whereabouts, theirs, None);
            self.punches.aim(now, nonce, &aim.within(&mut self.sprays, now));
        }
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        let now = context.now;
        self.tick_upgrades(context);
        self.punches.tick(now, &context.links.carriers);
        let hung_up = self.channels.tick(now, &context.links.carriers);
        let expired = self.codes.extract_if(.., |(_, until)| now >= *until).count();
        if hung_up || expired > 0 {
            context.wake_tasks();
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let meetings = self.punches.deadline().min(self.channels.deadline());
        let expiries = self.codes.iter().map(|(_, until)| *until);
        expiries.fold(meetings.min(self.upgrades_deadline()), Instant::min)
    }

    fn random(&self) -> u32 {
        let mut bytes = [0; 4];
        self.entropy.fill(&mut bytes);
        u32::from_le_bytes(bytes)
    }
}
