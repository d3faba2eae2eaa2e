use padlink_core::Instant;

use super::desktop::{Desktop, Peripheral};
use super::is_at_rest;
use super::players::Model;
use super::resting::has_own_rest;
use crate::controller::{Basis, Rest, RestTracker};
use crate::effects::{DemandSender, EffectSender};
use crate::handshake::Capabilities;
use crate::limits::{SILENCE_NEUTRAL, SILENCE_OFFLINE};
use crate::ports::Player;
use crate::recovery::{Recovery, Trailer, Transit};
use crate::session::{Message, Opened};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;

/// Where a remote device's input goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "state", content = "player", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Placement {
    /// To this player's pad.
    Seated(Player),
    /// To a virtual keyboard or mouse.
    Desktop,
    /// Nowhere until one of the 16 players is free.
    Waiting,
    /// Nowhere: the user took it off its player.
    Unassigned,
    /// Nowhere: it is unplugged or silent.
    Offline,
    /// Nowhere: there is no virtual device of its kind.
    Unsupported,
}

impl Placement {
    /// The player, if there is one.
    pub fn player(self) -> Option<Player> {
        match self {
            Self::Seated(player) => Some(player),
            _ => None,
        }
    }
}

/// What a silence has just done to a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Silence {
    Released,
    Offline,
}

/// One of a peer's devices, as the consumer sees it.
pub(crate) struct Remote {
    pub(crate) info: DeviceInfo,
    pub(crate) state: InputState,
    pub(crate) online: bool,
    pub(crate) placement: Placement,
    pub(crate) effects: EffectSender,
    pub(crate) demands: DemandSender,
    peripheral: Option<Peripheral>,
    /// Guesses where a controller rests, for as long as its owner does not say.
    guess: Option<Box<RestTracker>>,
    /// Its state is a stand-in: it has sent nothing yet, or has been released since.
    pub(crate) unheard: bool,
    owner: Capabilities,
    intake: Intake,
    /// When it stopped being kept out, until its first frame tells the owner's time.
    let_in_at: Option<Instant>,
    /// Frames up to this sequence predate the list that brought it or took it offline.
    announced: Option<u32>,
    last_sequence: Option<u32>,
    last_timestamp_us: u64,
    /// A device that has sent nothing yet is not silent.
    last_heard: Instant,
}

/// What is kept of a device when its link ends.
pub(crate) struct Bookmark {
    id: String,
    /// Which run of the owner it was, and how far on that one's clock the device had been played.
    ///
    /// An owner that missed the end takes the next link for the same one, and its trailers still
    /// hold presses that have been shown.
    played: Option<(u32, u64)>,
    /// The next link may begin in mid-race, which is a bad time to guess afresh.
    guess: Option<Box<RestTracker>>,
}

/// The frames that have been taken and not yet shown.
#[derive(Debug)]
enum Intake {
    Plain(Option<InputState>, Transit),
    Recovering(Recovery),
}

impl Remote {
    /// `announced` is the sequence of the list that brought it, unless that was the handshake's.
    pub(crate) fn new(info: DeviceInfo, announced: Option<u32>, owner: Capabilities) -> Self {
        Self {
            owner,
            intake: if owner.recovery {
                Intake::Recovering(Recovery::default())
            } else {
                Intake::Plain(None, Transit::default())
            },
            online: info.online,
            state: InputState::default(),
            guess: new_guess(&info),
            info,
            placement: Placement::Offline,
            effects: EffectSender::default(),
            demands: DemandSender::default(),
            peripheral: None,
            unheard: true,
            let_in_at: None,
            announced,
            last_sequence: None,
            last_timestamp_us: 0,
            last_heard: Instant::NEVER,
        }
    }

    pub(crate) fn take_bookmark(&mut self) -> Bookmark {
        let played = match (&self.intake, self.owner.incarnation) {
            (Intake::Recovering(recovery), Some(run)) => Some((run.process, recovery.seen_us())),
            _ => None,
        };
        Bookmark { id: self.info.id.clone(), played, guess: self.guess.take() }
    }

    /// Carries on from its own bookmark, if that is among these.
    pub(crate) fn resume(&mut self, bookmarks: &mut [Bookmark]) {
        let Some(bookmark) = bookmarks.iter_mut().find(|it| it.id == self.info.id) else { return };
        if let Some((process, seen_us)) = bookmark.played
            && self.owner.incarnation.is_some_and(|run| run.process == process)
            && let Intake::Recovering(recovery) = &mut self.intake
        {
            recovery.skip_to(seen_us);
        }
        if self.guess.is_some() && bookmark.guess.is_some() {
            self.guess = bookmark.guess.take();
        }
    }

    /// Where its controls rest, unless that is a gamepad's neutral or is not known yet.
    pub(crate) fn rest(&self) -> Option<&Rest> {
        self.info.rest.as_ref().or_else(|| self.guess.as_ref()?.rest())
    }

    /// Plays back nothing from before `now`, until when it was kept out.
    pub(crate) fn let_in(&mut self, now: Instant) {
        self.let_in_at = Some(now);
    }

    /// Takes frames from a new link, whose sequences and timestamps may start over.
    pub(crate) fn relink(&mut self, now: Instant) {
        (self.announced, self.last_sequence, self.last_timestamp_us) = (None, None, 0);
        self.effects.restart(now);
    }

    /// Takes a later description of the same device, in place.
    pub(crate) fn relist(&mut self, info: DeviceInfo, sequence: Option<u32>) {
        let unplugged = self.info.online && !info.online;
        if unplugged || info.slot != self.info.slot {
            self.announced = sequence;
        }
        if info.online != self.info.online {
            self.online = info.online;
        }
        if info.device_type != self.info.device_type {
            self.peripheral = None;
        }
        if Model::of(&info) != Model::of(&self.info) {
            self.guess = new_guess(&info);
        }
        self.info = info;
    }

    /// Takes an input frame, if it is sound and newer than all before it. What it changes comes out
    /// of [`Remote::advance`].
    pub(crate) fn take_frame(&mut self, now: Instant, frame: &Opened<'_>) -> Option<()> {
        let (sequence, Message { timestamp_us, payload, .. }) =
            (Some(frame.sequence), frame.message);
        let newer = match timestamp_us {
            0 => sequence > self.last_sequence,
            _ => timestamp_us > self.last_timestamp_us,
        };
        if !newer || sequence <= self.announced {
            return None;
        }
        match &mut self.intake {
            Intake::Plain(latest, transit) => {
                if timestamp_us != 0 {
                    transit.delay(now, timestamp_us)?;
                }
                let state = latest.insert(InputState::decode(payload).ok()?);
                // The same rate again is more movement, though it is no change.
                if let Some(peripheral) = &mut self.peripheral {
                    let at_us = if timestamp_us == 0 { now.as_micros() } else { timestamp_us };
                    peripheral.show_rates(at_us, state);
                }
            }
            Intake::Recovering(recovery) => {
                if let Some(let_in_at) = self.let_in_at.take() {
                    let allowed_us = now.as_micros() - let_in_at.as_micros();
                    recovery.skip_to(timestamp_us.saturating_sub(allowed_us));
                }
                let (payload, trailer) = Trailer::split(payload).ok()?;
                recovery.take(now, timestamp_us, InputState::decode(payload).ok()?, &trailer)?;
            }
        }
        self.last_sequence = self.last_sequence.max(sequence);
        self.last_timestamp_us = self.last_timestamp_us.max(timestamp_us);
        (self.last_heard, self.unheard) = (now, false);
        Some(())
    }

    /// Moves the state on by one change that is due, and says whether there was one.
    pub(crate) fn advance(&mut self, now: Instant) -> bool {
        let changed = self.take_next_change(now);
        if let Some(guess) = self.guess.as_mut().filter(|_| changed && self.info.rest.is_none()) {
            guess.observe(now, &self.state);
        }
        changed
    }

    fn take_next_change(&mut self, now: Instant) -> bool {
        match &mut self.intake {
            Intake::Recovering(recovery) => {
                let changed = recovery.advance(now, &mut self.state);
                if let Some(peripheral) = self.peripheral.as_ref().filter(|_| changed) {
                    peripheral.show(&self.state);
                }
                changed
            }
            Intake::Plain(latest, _) => {
                let changed = latest.take().filter(|latest| *latest != self.state);
                changed.map(|latest| self.state = latest).is_some()
            }
        }
    }

    /// When [`Remote::advance`] will next have something.
    pub(crate) fn advances_at(&self) -> Instant {
        match &self.intake {
            Intake::Recovering(recovery) => recovery.deadline(&self.state),
            Intake::Plain(..) => Instant::NEVER,
        }
    }

    /// Gives it a virtual keyboard or mouse if its place calls for one, and otherwise none.
    pub(crate) fn fit_peripheral(&mut self, desktop: &mut Desktop) {
        if self.placement != Placement::Desktop {
            self.peripheral = None;
        } else if self.peripheral.is_none() {
            self.peripheral = desktop.attach(&self.info);
        }
    }

    /// Lets go of every control. Says whether that changed anything.
    pub(crate) fn release(&mut self, now: Instant) -> bool {
        if let Intake::Recovering(recovery) = &mut self.intake {
            recovery.abandon();
        }
        self.peripheral.iter().for_each(|peripheral| peripheral.show(&InputState::default()));
        if std::mem::replace(&mut self.unheard, true) {
            return false;
        }
        // Only the time for which it was heard counts toward a guess.
        self.guess.iter_mut().for_each(|guess| guess.tick(now.min(self.last_heard)));
        let resting = self.resting();
        std::mem::replace(&mut self.state, resting) != self.state
    }

    /// What its state becomes when it is let go.
    fn resting(&self) -> InputState {
        self.rest().map_or_else(InputState::default, |rest| rest.let_go(&self.state))
    }

    pub(crate) fn poll_silence(&mut self, now: Instant) -> Option<Silence> {
        if now >= self.release_at() {
            return Some(Silence::Released);
        }
        if now < self.offline_at() {
            return None;
        }
        self.last_heard = Instant::NEVER;
        Some(Silence::Offline)
    }

    pub(crate) fn deadline(&self) -> Instant {
        let repeats = self.effects.deadline().min(self.demands.deadline());
        self.release_at().min(self.offline_at()).min(repeats).min(self.advances_at())
    }

    /// A padlink's pad at rest speaks so seldom that one loss is a silence, and has nothing that
    /// could stick.
    fn release_at(&self) -> Instant {
        let harmless = if self.rest().is_some() {
            self.unheard
        } else if self.owner.is_padlink() {
            is_at_rest(&self.state)
        } else {
            self.state == InputState::default()
        };
        if harmless { Instant::NEVER } else { self.last_heard + SILENCE_NEUTRAL }
    }

    fn offline_at(&self) -> Instant {
        self.last_heard + SILENCE_OFFLINE
    }
}

fn new_guess(device: &DeviceInfo) -> Option<Box<RestTracker>> {
    let is_needed = has_own_rest(device) && !device.has_gamepad_layout();
    is_needed.then(|| Box::new(RestTracker::new(device, Basis::Peer)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::session::Kind;

    const HELD: &[u8] = &[1, 0x08, 0, 1, 1];

    fn frame(sequence: u32, timestamp_us: u64, payload: &[u8]) -> Opened<'_> {
        Opened { sequence, message: Message { kind: Kind::INPUT, slot: 0, timestamp_us, payload } }
    }

    #[test]
    fn only_frames_newer_than_the_list_and_the_last_frame_are_read() {
        let mut remote = Remote::new(DeviceInfo::default(), Some(10), Capabilities::default());
        let frames = [(9, 50), (12, 100), (13, 100), (11, 90), (15, 0), (14, 0), (16, 101)];
        let read = frames.map(|(sequence, timestamp_us)| {
            remote.take_frame(at_ms(0), &frame(sequence, timestamp_us, HELD)).is_some()
        });
        assert_eq!(read, [false, true, false, false, true, false, true]);
    }

    #[test]
    fn a_frame_from_before_an_unplug_is_not_read() {
        let mut remote = Remote::new(
            DeviceInfo { online: true, ..DeviceInfo::default() },
            None,
            Capabilities::default(),
        );
        remote.relist(DeviceInfo::default(), Some(8));
        assert!(remote.take_frame(at_ms(0), &frame(7, 1, HELD)).is_none());
    }

    #[test]
    fn a_padlink_s_drifting_stick_survives_a_lost_repeat() {
        let mut remote = Remote::new(
            DeviceInfo::default(),
            None,
            Capabilities { echo: true, ..Capabilities::default() },
        );
        remote.state.axes[0] += 500;
        remote.last_heard = at_ms(0);
        assert_eq!(remote.deadline(), at_ms(3000));
    }

    #[test]
    fn a_malformed_frame_is_no_sign_of_life() {
        let mut remote = Remote::new(DeviceInfo::default(), None, Capabilities::default());
        assert_eq!(remote.deadline(), Instant::NEVER);
        remote.take_frame(at_ms(0), &frame(1, 1, HELD)).unwrap();
        assert!(remote.advance(at_ms(0)));
        assert!(remote.take_frame(at_ms(400), &frame(2, 2, &[9])).is_none());

        assert_eq!(remote.poll_silence(at_ms(449)), None);
        assert_eq!(remote.poll_silence(at_ms(450)), Some(Silence::Released));
        assert!(remote.release(at_ms(450)));
        assert_eq!(remote.poll_silence(at_ms(2999)), None);
        assert_eq!(remote.poll_silence(at_ms(3000)), Some(Silence::Offline));
    }
}
