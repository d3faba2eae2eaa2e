//! The setting that most scenarios share, and ways to read its trace.

use std::ops::RangeInclusive;
use std::time::Duration;

use padlink_link::ports::RumbleCommand;
use padlink_link::wire::input::{InputState, axis, button};
use padlink_sim::{Conditions, Datagram, Happening, HostId, PadId, World, millis, seconds};

/// A fifth of all packets lost, and the rest late, shuffled and sometimes doubled.
pub const BAD_WIFI: Conditions =
    Conditions { jitter: millis(15), loss: 0.2, duplication: 0.1, ..Conditions::WIRED };

/// How hard [`Stage::start_rumble`] rumbles.
pub const STRENGTH: u16 = 40_000;

/// A pad in the den is player 1 of a game in the office.
pub struct Stage {
    pub world: World,
    pub den: HostId,
    pub office: HostId,
    pub pad: PadId,
}

impl Stage {
    /// Two computers that have never met.
    pub fn strangers(seed: u64) -> Self {
        let mut world = World::new(seed);
        let (den, office) = (world.add_host("den"), world.add_host("office"));
        let pad = world.plug(den, "pad");
        Self { world, den, office, pad }
    }

    /// Paired, and long enough ago for the link to be quiet.
    pub fn linked(seed: u64) -> Self {
        let mut stage = Self::strangers(seed);
        stage.world.pair(stage.office, stage.den);
        stage.world.run_for(seconds(30));
        stage
    }

    /// Linked, with a button held down that the game has seen.
    pub fn holding(seed: u64) -> Self {
        let mut stage = Self::linked(seed);
        stage.world.play(stage.pad, press);
        stage.wait_until_in_step(millis(1));
        stage
    }

    /// Lets time pass until the game sees the real pad's state.
    #[track_caller]
    pub fn wait_until_in_step(&mut self, limit: Duration) {
        let real = Some(self.world.real_state(self.pad));
        self.world.run_until(limit, |world| world.virtual_state(self.office, 1) == real);
    }

    /// Holds a button and moves the stick one step right each millisecond.
    pub fn sweep_stick(&mut self, steps: u16) {
        for _ in 0..steps {
            self.world.play(self.pad, |state| {
                press(state);
                state.axes[axis::LEFT_X] += 1;
            });
            self.world.run_for(millis(1));
        }
    }

    pub fn start_rumble(&mut self, length: Option<Duration>) {
        let delay = Duration::ZERO;
        let upload = RumbleCommand::Upload { id: 0, strong: STRENGTH, weak: 0, delay, length };
        self.world.rumble(self.office, 1, upload);
        self.world.rumble(self.office, 1, RumbleCommand::Play { id: 0, count: 1 });
    }

    /// Every state that the game has seen.
    pub fn shown(&self) -> Vec<InputState> {
        untimed(self.world.trace().select(self.office, |what| match what {
            Happening::PadShowed(_, state) => Some((**state).clone()),
            _ => None,
        }))
    }

    /// Every datagram that `host` has sent.
    pub fn sent(&self, host: HostId) -> Vec<Datagram> {
        untimed(self.world.trace().select(host, |what| match what {
            Happening::Sent(datagram) => Some(datagram.clone()),
            _ => None,
        }))
    }

    pub fn count(&self, host: HostId, matches: impl Fn(&Happening) -> bool) -> usize {
        self.world.trace().times(host, matches).len()
    }

    /// How many virtual pads the office has made, and how many it has removed.
    pub fn pads_made_and_removed(&self) -> (usize, usize) {
        let made = self.count(self.office, |it| matches!(it, Happening::PadCreated(_)));
        (made, self.count(self.office, |it| matches!(it, Happening::PadDestroyed(_))))
    }

    /// How many problems that mention `word` the host has reported.
    pub fn problems(&self, host: HostId, word: &str) -> usize {
        self.count(host, |it| matches!(it, Happening::Problem(text) if text.contains(word)))
    }
}

pub fn press(state: &mut InputState) {
    state.buttons.set(button::SOUTH, true);
}

pub fn untimed<T>(timed: Vec<(Duration, T)>) -> Vec<T> {
    timed.into_iter().map(|(_, value)| value).collect()
}

#[track_caller]
pub fn assert_millis(span: Duration, expected: RangeInclusive<u128>) {
    assert!(expected.contains(&span.as_millis()), "{span:?} is not in {expected:?} ms");
}
