//! The game's side: one controller at a time is served from the queues that each tick fills.

mod commands;
mod events;
mod game;
mod serving;
mod timing;

use std::io;
use std::ops::RangeInclusive;
use std::pin::pin;
use std::sync::Arc;

use futures_util::future::select;
use padlink_core::{Clock, Entropy, LocalListener};
use parking_lot::Mutex;
use tokio::sync::Notify;

use commands::Commands;
use events::Events;
pub use game::{Game, Outcome, Reports};

use crate::counter::tick_ms;
use crate::limits::{EVENT_QUEUE_BYTES, TICK};
use crate::model::{Architecture, Diagnostics, DiagnosticsMode, Hello, HookStage};
use crate::{SessionError, Version};

/// The one build of the game that the reference's controllers accept.
const CLIENT_VERSION: u32 = 741;
const CLIENT_FINGERPRINT: &str = "054a5d6adc56099c6bfd9d2a58675aff62dc788b63209a3d906492f5b89e96c6";
/// The seconds from 1601, where a Windows `FILETIME` starts, to 1970.
const FILETIME_TO_UNIX_S: u64 = 11_644_473_600;

/// How an [`Endpoint`] behaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndpointOptions {
    /// The versions to offer. Default: all that are supported.
    pub versions: RangeInclusive<Version>,
    /// The process to claim to be in.
    pub process_id: u32,
    /// The room for events that have not been polled, up to the default of 1 MiB. Unstable.
    #[cfg(feature = "testing")]
    pub queue_bytes: usize,
    /// The starting value of sequences, revisions, command ids and ticks. Default: 0. Unstable.
    #[cfg(feature = "testing")]
    pub counters: u32,
}

impl EndpointOptions {
    /// The defaults, for an endpoint in this process.
    pub fn new(process_id: u32) -> Self {
        Self {
            versions: Version::SUPPORTED,
            process_id,
            #[cfg(feature = "testing")]
            queue_bytes: EVENT_QUEUE_BYTES,
            #[cfg(feature = "testing")]
            counters: 0,
        }
    }
}

/// Serves a [`Game`] as the real DLL would. Its instance id, events and commands outlast each
/// connection.
pub struct Endpoint<G> {
    hello: Hello,
    clock: Arc<dyn Clock>,
    state: Mutex<State<G>>,
    ticked: Notify,
}

struct State<G> {
    game: G,
    events: Events,
    commands: Commands,
    diagnostics: Diagnostics,
    tick_count: u32,
}

impl<G: Game> Endpoint<G> {
    /// An endpoint with a new instance id.
    pub fn new(
        game: G,
        clock: Arc<dyn Clock>,
        entropy: &dyn Entropy,
        options: &EndpointOptions,
    ) -> Self {
        let mut dll_instance_id = [0; 16];
        entropy.fill(&mut dll_instance_id);
        let hello = Hello {
            protocol_min: *options.versions.start(),
            protocol_max: *options.versions.end(),
            dll_instance_id,
            process_id: options.process_id,
            process_creation_time: (clock.unix_time().as_secs() + FILETIME_TO_UNIX_S) * 10_000_000,
            architecture: Architecture::X86,
            major: options.versions.end().major.into(),
            minor: options.versions.end().minor.into(),
            patch: 0,
            executable_fingerprint: hex::FromHex::from_hex(CLIENT_FINGERPRINT).expect("it is hex"),
            client_version: CLIENT_VERSION,
        };
        let (counters, queue_bytes) = cfg_select! {
            feature = "testing" => (options.counters, options.queue_bytes.min(EVENT_QUEUE_BYTES)),
            _ => (0, EVENT_QUEUE_BYTES),
        };
        let state = State {
            game,
            events: Events::new(counters, queue_bytes),
            commands: Commands::new(counters, *options.versions.end()),
            diagnostics: Diagnostics::zeroed(DiagnosticsMode::Disabled),
            tick_count: counters,
        };
        Self { hello, clock, state: state.into(), ticked: Notify::new() }
    }

    /// Ticks every 10 ms and serves each controller in turn, until the listener fails. `on_end`
    /// is told why each connection ended.
    pub async fn run(
        &self,
        listener: &dyn LocalListener,
        mut on_end: impl FnMut(SessionError),
    ) -> io::Error {
        let ticks = async {
            loop {
                let due = self.clock.now() + TICK;
                self.tick();
                self.clock.sleep_until(due).await;
            }
        };
        let connections = async {
            loop {
                match listener.accept().await {
                    Ok(stream) => on_end(self.serve(stream).await),
                    Err(error) => return error,
                }
            }
        };
        select(pin!(ticks), pin!(connections)).await.factor_first().0
    }

    /// Runs one tick of the game, and at most one command. With [`Endpoint::serve`], this is for a
    /// game that has a loop of its own.
    pub fn tick(&self) {
        let State { game, events, commands, diagnostics, tick_count } = &mut *self.state.lock();
        let clock = &self.clock;
        if !game.is_hooked() {
            return;
        }
        let began = clock.now();
        let mut reports = Reports::default();
        if let Some((id, command)) = commands.start_next(began) {
            let outcome = game.execute(id, &command, &mut reports);
            reports.outcomes.extend(outcome.map(|outcome| (id, outcome)));
            diagnostics.record(HookStage::Commands, clock.now() - began);
        }
        game.tick(began, &mut reports);
        let now = clock.now();
        for update in reports.updates {
            events.push(tick_ms(now), update);
        }
        for (id, outcome) in reports.outcomes {
            commands.finish(now, id, outcome);
        }
        diagnostics.record(HookStage::Event, clock.now() - now);
        diagnostics.record(HookStage::Tick, clock.now() - began);
        *tick_count = tick_count.wrapping_add(1);
        self.ticked.notify_waiters();
    }
}
