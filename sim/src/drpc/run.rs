//! Runs one seed: commands under faults, and then recovery with none.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use padlink_core::Clock;
use padlink_drpc::model::{CommandKind, CommandResult, CommandState};
use padlink_drpc::{ClientOptions, CommandError, EndpointOptions, Update, Version};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::checker::CheckResult;
use super::commands::draw_command;
use super::rig::ControllerLog;
use super::{GameFaults, RarePath, Rig};
use crate::conditions::Conditions;
use crate::time::{millis, seconds};
use crate::topology::HostId;

const FAULTS_PER_RUN: usize = 6;
/// A pause before retrying, a snapshot that times out, another pause, and room to spare.
const RECOVERY: Duration = seconds(3);
const TICKS_WRAP: Duration = millis(1 << 32);

/// The result of one seed.
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Run {
    /// The first thing that was wrong.
    pub violation: Option<String>,
    /// The faults that were injected, in order.
    pub faults: Vec<String>,
    /// The rare paths that they led to.
    pub reached: BTreeSet<RarePath>,
    /// In hex. It covers the time at which each piece of each frame arrived.
    pub trace_digest: String,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    SplitWrites,
    Tear,
    StallRequests,
    StallReplies,
    RestartGame,
    RestartController,
    Burst,
    Game(GameFaults),
}

/// Who sent a command, the command, and what came back.
type Answer = (Rc<RefCell<ControllerLog>>, CommandKind, Result<CommandResult, CommandError>);

struct Runner {
    rig: Rig,
    controller: HostId,
    rng: ChaCha8Rng,
    in_flight: FuturesUnordered<LocalBoxFuture<'static, Answer>>,
}

impl Run {
    /// Plays commands through the faults that `seed` picks, and then lets the controller catch up.
    pub fn of(seed: u64) -> Self {
        let mut runner = Runner::new(seed);
        let mut faults = Vec::new();
        for _ in 0..FAULTS_PER_RUN {
            let pause = millis(runner.rng.random_range(0..1500));
            runner.play_for(pause);
            let (fault, span) = runner.draw_fault();
            faults.push(format!("{:.2?}: {fault:?} for {span:?}", runner.rig.world.now()));
            runner.inject(fault, span);
        }
        let violation = runner.recover().err();
        let Rig { world, pipe_faults, .. } = &runner.rig;
        let mut reached = pipe_faults.lock().reached.clone();
        for log in runner.rig.logs() {
            reached.extend(&log.borrow().checker.reached);
        }
        Self { violation, faults, reached, trace_digest: hex::encode(world.trace().digest()) }
    }
}

impl Runner {
    fn new(seed: u64) -> Self {
        let mut rng: ChaCha8Rng = rand::SeedableRng::seed_from_u64(!seed);
        let mut options = EndpointOptions::new(0);
        let newest = [Version::V1_7, Version::V1_8, Version::V1_9, Version::V1_10, Version::V1_10];
        options.versions = Version::V1_7..=newest[rng.random_range(0..newest.len())];
        if rng.random() {
            options.queue_bytes = rng.random_range(200..2000);
        }
        if rng.random() {
            options.counters = u32::MAX - rng.random_range(0..40);
        }
        let mut rig = Rig::new(seed, options);
        let uptime = rig.world.host(rig.game).clock.now() - padlink_core::Instant::default();
        let until_wrap = millis(rng.random_range(0..30_000));
        rig.world.step_clock(rig.game, TICKS_WRAP - uptime - until_wrap);
        rig.world.set_conditions(Conditions { jitter: millis(2), ..Conditions::WIRED });
        let controller = rig.follow(ClientOptions::default());
        if rng.random() {
            rig.follow_as_guest(controller);
        }
        Self { rig, controller, rng, in_flight: FuturesUnordered::new() }
    }

    fn draw_fault(&mut self) -> (Fault, Duration) {
        let none = GameFaults::default();
        // With their longest spans. A controller waits 5 s, and a poll holds 192 events.
        let faults = [
            (Fault::SplitWrites, 3000),
            (Fault::Tear, 200),
            (Fault::StallRequests, 7000),
            (Fault::StallReplies, 7000),
            (Fault::RestartGame, 1500),
            (Fault::RestartController, 1500),
            (Fault::Burst, 500),
            (Fault::Game(GameFaults { chat_lines: 191, ..none }), 600),
            (Fault::Game(GameFaults { chat_lines: 30, changing_map: true, ..none }), 2500),
            (Fault::Game(GameFaults { chat_lines: 60, batch_length: 40, ..none }), 600),
            (Fault::Game(GameFaults { unhooked: true, ..none }), 1500),
            (Fault::Game(GameFaults { stuck: true, ..none }), 1500),
        ];
        let &(fault, longest) = faults.choose(&mut self.rng).expect("there are some");
        (fault, millis(self.rng.random_range(longest / 4..longest)))
    }

    /// Keeps `fault` in force for `span`, while commands are submitted.
    fn inject(&mut self, fault: Fault, span: Duration) {
        let game = self.rig.game;
        let controller = self.controller;
        match fault {
            // It lasts until the end, so that it meets the other faults.
            Fault::SplitWrites => self.rig.pipe_faults.lock().splitting = true,
            Fault::Tear => self.rig.pipe_faults.lock().tearing = true,
            Fault::StallRequests => self.rig.world.cut(controller, game),
            Fault::StallReplies => self.rig.world.cut(game, controller),
            Fault::RestartGame => self.rig.world.kill(game),
            Fault::RestartController => self.rig.world.kill(controller),
            Fault::Burst => (0..20).for_each(|_| self.submit()),
            Fault::Game(game_faults) => self.rig.set_game_faults(game_faults),
        }
        self.play_for(span);
        match fault {
            Fault::StallRequests | Fault::StallReplies => self.rig.world.heal(),
            Fault::RestartGame => self.rig.world.start(game),
            Fault::RestartController => self.rig.world.start(controller),
            _ => self.rig.set_game_faults(GameFaults::default()),
        }
    }

    fn play_for(&mut self, span: Duration) {
        let end = self.rig.world.now() + span;
        while self.rig.world.now() < end {
            self.submit();
            self.collect_answers();
            self.rig.world.run_for(millis(self.rng.random_range(1..200)));
        }
    }

    fn submit(&mut self) {
        let kind = draw_command(&mut self.rng, self.rig.state().as_ref());
        let timeout_ms = if self.rng.random_ratio(1, 8) { 3 } else { 1000 };
        let guest = self.rig.guest_log.as_ref().filter(|_| self.rng.random_ratio(1, 3));
        let sender = guest.unwrap_or(&self.rig.log).clone();
        let commander = sender.borrow().commander.clone().expect("it has been started");
        let wait_ms = self.rng.random_range(0..40);
        self.in_flight.push(Box::pin(async move {
            (sender, kind.clone(), commander.submit(kind, timeout_ms, wait_ms).await)
        }));
    }

    fn collect_answers(&mut self) {
        while let Some(Some((sender, kind, answer))) = self.in_flight.next().now_or_never() {
            let log = &mut *sender.borrow_mut();
            let instances = &self.rig.game_log.lock().instances;
            let result = log.checker.check_answer(instances, &kind, &answer);
            log.record(result);
        }
    }

    /// With the faults over, the controller catches up, gets every answer, and then stays in step.
    fn recover(&mut self) -> CheckResult {
        self.rig.pipe_faults.lock().tearing = false;
        self.collect_answers();
        self.rig.converge(RECOVERY)?;
        self.rig.world.run_for(RECOVERY);
        self.collect_answers();
        if !self.in_flight.is_empty() {
            return Err(format!("{} commands were never answered", self.in_flight.len()));
        }

        let logs = Vec::from_iter(self.rig.logs().cloned());
        logs.iter().for_each(|log| log.borrow_mut().updates.clear());
        for log in &logs {
            let commander = log.borrow().commander.clone().expect("it has been started");
            let answer = self.rig.world.finish(commander.submit(CommandKind::Assail, 1000, 1000));
            let state = answer.as_ref().ok().and_then(CommandResult::status).map(|it| it.state);
            if state != Some(CommandState::Executed) {
                return Err(format!("a command after the faults got {answer:?}"));
            }
        }
        self.rig.converge(RECOVERY)?;
        let is_unexpected =
            |update: &&Update| !matches!(update, Update::Events(_) | Update::Health(_));
        for log in &logs {
            if let Some(update) = log.borrow().updates.iter().find(is_unexpected) {
                return Err(format!("{update:?} came with no fault"));
            }
        }
        let checker = &mut self.rig.log.borrow_mut().checker;
        self.rig
            .game_log
            .lock()
            .instances
            .iter()
            .try_for_each(|instance| checker.check_order(instance))
    }
}
