//! What the server promises, as checks on what the driver and the game see. The driver's own
//! [`Host`](padlink_usb::testing::Host) checks the form of each reply, and that none comes twice.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::wire::output::Effect;
use padlink_usb::Feedback;
use padlink_usb::testing::{CANCELLED, Reply, Request};

use super::Pad;
use super::driver::SOUND_PACKET_BYTES;
use super::stream::LONGEST_STALL;

/// The most that the stream adds to a request and its reply, with stalls that follow each other.
const STREAM_DELAY: Duration = LONGEST_STALL.saturating_mul(4);
/// The oldest press that a game may be shown, other than the latest.
const MAX_BACKLOG: Duration = Duration::from_millis(250);
/// How far sound may run ahead, to make up for a transfer that came late.
const MAX_CATCH_UP: Duration = Duration::from_millis(20);

/// What the player holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Held {
    pub(super) is_down: bool,
    /// Counts the changes, and wraps. It is also where the stick is.
    pub(super) count: u8,
}

impl Default for Held {
    fn default() -> Self {
        Self { is_down: false, count: 128 }
    }
}

/// How often a run reached each thing that is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Presses and releases that reached the game.
    pub changes: usize,
    /// Those that were dropped because no game was reading.
    pub stale_changes: usize,
    /// Milliseconds of sound that were played.
    pub sound_ms: usize,
    /// Transfers that were cancelled while they waited.
    pub cancellations: usize,
    /// Rumble levels that came back.
    pub rumbles: usize,
}

pub(super) struct Checker {
    pad: Pad,
    counts: Counts,
    /// When each request was sent, by its number.
    sent_at: BTreeMap<u32, Instant>,
    /// The changes that the game has not seen, and when each was made.
    unseen: VecDeque<(Instant, Held)>,
    seen: Held,
    /// When the driver last asked for a report, and when it last did so after a break.
    read_at: Instant,
    resumed_at: Instant,
    /// What the game has written, and the server has not passed on.
    unheard: VecDeque<Request>,
    /// The earliest that the sound that has been answered can have ended.
    played_until: Instant,
}

fn require(holds: bool, broken: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(broken.into()) }
}

impl Checker {
    pub(super) fn new(pad: Pad) -> Self {
        Self {
            pad,
            counts: Counts::default(),
            sent_at: BTreeMap::new(),
            unseen: VecDeque::new(),
            seen: Held::default(),
            read_at: Instant::default(),
            resumed_at: Instant::default(),
            unheard: VecDeque::new(),
            played_until: Instant::default(),
        }
    }

    pub(super) fn note_change(&mut self, now: Instant, held: Held) {
        self.unseen.push_back((now, held));
    }

    pub(super) fn note_request(&mut self, now: Instant, sequence: u32, request: &Request) {
        self.sent_at.insert(sequence, now);
        match request {
            Request::Write { .. } | Request::Play { .. } => self.unheard.push_back(request.clone()),
            Request::Read { .. } if now - self.read_at > MAX_BACKLOG - STREAM_DELAY => {
                self.resumed_at = now
            }
            _ => {}
        }
    }

    pub(super) fn check_feedback(&mut self, feedback: Feedback) -> Result<(), String> {
        let is_as_written = match (self.unheard.pop_front(), feedback) {
            (Some(Request::Play { data, .. }), Feedback::Sound(pcm)) => pcm == data,
            (Some(Request::Write { data, .. }), Feedback::Effect(effect)) => {
                self.counts.rumbles += 1;
                match effect {
                    Effect::Vibration(levels) => levels.left == u16::from(data[3]) * 257,
                    Effect::SonyEffect(body) => body.starts_with(&data[1..]),
                    _ => false,
                }
            }
            _ => false,
        };
        require(is_as_written, "feedback is not what the game wrote next")
    }

    pub(super) fn check_reply(&mut self, now: Instant, reply: &Reply) -> Result<(), String> {
        let sent_at = self.sent_at[&reply.sequence];
        match &reply.request {
            Request::Read { .. } => self.check_report(now, &reply.data),
            Request::Play { data, .. } => {
                self.check_pace(now, sent_at, data.len() / usize::from(SOUND_PACKET_BYTES))
            }
            _ => {
                self.counts.cancellations += usize::from(reply.status == CANCELLED);
                require(now - sent_at <= STREAM_DELAY, "a request that needs no waiting was held")
            }
        }
    }

    pub(super) fn finish(self, unanswered: &BTreeMap<u32, Request>) -> Result<Counts, String> {
        require(self.unseen.is_empty(), "at the end, the game's state is not the player's")?;
        require(self.unheard.is_empty(), "something that the game wrote never came back")?;
        let only_reads = unanswered.values().all(|request| matches!(request, Request::Read { .. }));
        require(only_reads, "a request was never answered").map(|()| self.counts)
    }

    fn check_report(&mut self, now: Instant, report: &[u8]) -> Result<(), String> {
        self.read_at = now;
        let held = match self.pad {
            Pad::Xbox360 => Held { is_down: report[3] & 0x10 != 0, count: report[7] ^ 0x80 },
            Pad::DualSense => Held { is_down: report[8] & 0x20 != 0, count: report[1] },
        };
        let position = self.unseen.iter().rposition(|&(_, made)| made == held);
        let Some(position) = position.filter(|_| held != self.seen) else {
            return require(held == self.seen, "a report is invented, or out of order");
        };
        let excused_until = self.resumed_at + STREAM_DELAY;
        let is_excused = self.unseen.drain(..position).all(|(made_at, _)| made_at <= excused_until);
        require(is_excused, "a press was lost in play")?;

        let made_at = self.unseen.pop_front().map_or(now, |(made_at, _)| made_at);
        let was_latest =
            self.unseen.front().is_none_or(|&(next_at, _)| now - next_at <= STREAM_DELAY);
        require(
            was_latest || now - made_at <= MAX_BACKLOG + STREAM_DELAY,
            "an old press was replayed",
        )?;
        self.seen = held;
        self.counts.changes += 1;
        self.counts.stale_changes += position;
        Ok(())
    }

    fn check_pace(
        &mut self,
        now: Instant,
        sent_at: Instant,
        length_ms: usize,
    ) -> Result<(), String> {
        self.counts.sound_ms += length_ms;
        let earliest_start = Instant::default() + (sent_at - (Instant::default() + MAX_CATCH_UP));
        let length = Duration::from_millis(length_ms as u64);
        self.played_until = self.played_until.max(earliest_start) + length;
        require(now >= self.played_until, "sound was played faster than real time")?;
        // Two other transfers, of up to 10 ms each, may be ahead of it.
        let longest = STREAM_DELAY + length + Duration::from_millis(20);
        require(now - sent_at <= longest, "sound was held up")
    }
}
