//! The same taps through every contestant, interleaved, over one link.

mod contestants;
mod score;
mod taps;
mod wire;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

pub use contestants::Contestant;
pub use score::Score;
pub use wire::Link;

use crate::host::sleep_until;
use contestants::Input;
use score::{Log, Tally};
use wire::Wire;

const SEED: u64 = 1;
/// Each has a connection of its own, which gives many presses at a human rate.
const PLAYERS: usize = 8;
/// Presses before this are not scored, while TCP and ENet learn the round trip.
const WARM_UP: Duration = Duration::from_secs(2);
const PLAY: Duration = Duration::from_secs(27);
/// For the last retransmissions.
const DRAIN: Duration = Duration::from_secs(2);
/// The sender sleeps after each send, as a pad's reader does, and the next waits its turn.
const TURN: Duration = Duration::from_micros(150);

#[derive(Serialize, Deserialize)]
pub struct Race {
    pub link: Link,
    /// The share of all packets that the link dropped.
    pub dropped: f64,
    /// In the order of [`Contestant::ALL`].
    pub scores: Vec<Score>,
}

impl Race {
    pub fn score(&self, contestant: Contestant) -> &Score {
        &self.scores[contestant as usize]
    }
}

/// One player's connection through one contestant.
struct Lane {
    input: Input,
    sent: Log,
    seen: Log,
}

pub fn run(link: Link) -> Result<Race> {
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    let changes = taps::script(&mut random, PLAYERS, PLAY);
    let wire = Wire::lay(link, random.clone())?;
    let connect = |contestant: Contestant| {
        let (sent, seen) = (Log::new(), Log::new());
        Ok(Lane { input: contestant.connect(wire.route, seen.clone())?, sent, seen })
    };
    let player = |_| Contestant::ALL.into_iter().map(connect).collect();
    let mut players = (0..PLAYERS).map(player).collect::<Result<Vec<Vec<Lane>>>>()?;

    let (began, mut order) = (wire.start_losing(), Contestant::ALL);
    for change in changes {
        sleep_until(began + change.at);
        // Whoever goes first finds the machine coldest.
        order.shuffle(&mut random);
        for contestant in order {
            let lane = &mut players[change.player][contestant as usize];
            let now = Instant::now();
            (lane.input)(change.buttons)?;
            thread::sleep(TURN);
            lane.sent.note_at(now, change.buttons);
        }
    }
    thread::sleep(DRAIN);

    let score = |contestant: Contestant| {
        let mut tally = Tally::new(began + WARM_UP, link.one_way());
        for Lane { sent, seen, .. } in players.iter().map(|lanes| &lanes[contestant as usize]) {
            let reliable = matches!(contestant, Contestant::Enet | Contestant::Tcp);
            tally.add(sent, &if reliable { seen.caught_up_with(sent) } else { seen.clone() })?;
        }
        tally.score()
    };
    let scores = Contestant::ALL.into_iter().map(score).collect::<Result<_>>()?;
    Ok(Race { link, dropped: wire.dropped(), scores })
}
