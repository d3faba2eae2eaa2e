//! The delay of a press: the same taps are sent through every transport, interleaved, over one link.

mod emulator;
mod radios;
mod score;
mod taps;
mod transports;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

pub use emulator::Link;
pub use score::Score;
pub use transports::Transport;

use crate::host::sleep_until;
use emulator::Emulator;
use score::{ButtonLog, Scorer};
use transports::SendButtons;

const SEED: u64 = 1;
/// Each player has a connection of its own. That gives many presses, though each taps at a human rate.
const PLAYERS: usize = 8;
/// Presses before this are not scored, while TCP and ENet learn the round trip.
const WARM_UP: Duration = Duration::from_secs(2);
const PLAY_TIME: Duration = Duration::from_secs(27);
/// The wait after the last tap, in which retransmissions can arrive.
const DRAIN_TIME: Duration = Duration::from_secs(2);
/// The sender sleeps after each send, as a pad's reader does. It also keeps the transports apart.
const SEND_GAP: Duration = Duration::from_micros(150);

/// The results for one link.
#[derive(Serialize, Deserialize)]
pub struct Delays {
    pub link: Link,
    /// The share of all packets that the link dropped.
    pub dropped: f64,
    /// The p99 of how late the emulator was, if there is one.
    pub lateness: Option<Duration>,
    /// In the order of [`Transport::ALL`].
    pub scores: Vec<Score>,
}

impl Delays {
    pub fn score(&self, transport: Transport) -> &Score {
        &self.scores[transport as usize]
    }
}

/// One player's connection through one transport.
struct Connection {
    send: SendButtons,
    sent: ButtonLog,
    seen: ButtonLog,
}

pub fn run(link: Link) -> Result<Delays> {
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    let changes = match link {
        Link::Wifi => taps::with_long_pauses(&mut random, PLAYERS, WARM_UP),
        _ => taps::script(&mut random, PLAYERS, PLAY_TIME),
    };
    let emulator = Emulator::start(link, random.clone())?;
    let connect = |transport: Transport| {
        let sent = ButtonLog::new();
        let seen = ButtonLog::new();
        Ok(Connection { send: transport.connect(emulator.route, seen.clone())?, sent, seen })
    };
    let player = |_| Transport::ALL.into_iter().map(connect).collect();
    let mut players = (0..PLAYERS).map(player).collect::<Result<Vec<Vec<Connection>>>>()?;

    let began = emulator.start_losing();
    let mut order = Transport::ALL;
    for change in changes {
        sleep_until(began + change.at);
        // The first to send finds cold caches, so the order must not favour any.
        order.shuffle(&mut random);
        for transport in order {
            let connection = &mut players[change.player][transport as usize];
            let now = Instant::now();
            (connection.send)(change.buttons)?;
            thread::sleep(SEND_GAP);
            connection.sent.record_at(now, change.buttons);
        }
    }
    thread::sleep(DRAIN_TIME);

    let score = |transport: Transport| {
        let mut scorer = Scorer::new(began + WARM_UP, link.one_way());
        for Connection { sent, seen, .. } in
            players.iter().map(|connections| &connections[transport as usize])
        {
            let reliable = matches!(transport, Transport::Enet | Transport::Tcp);
            let seen = if reliable { seen.caught_up_with(sent) } else { seen.clone() };
            scorer.add(sent, &seen)?;
        }
        scorer.score()
    };
    let scores = Transport::ALL.into_iter().map(score).collect::<Result<_>>()?;
    Ok(Delays { link, dropped: emulator.dropped(), lateness: emulator.lateness(), scores })
}
