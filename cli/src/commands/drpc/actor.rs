//! Carries out a command in plain words: finds what its names mean, sends it, and awaits its end.

use std::collections::VecDeque;
use std::time::Duration;

use padlink_core::{Clock, before};
use padlink_drpc::model::{
    ClientSnapshot, CommandKind, CommandResult, CommandState, StateUpdate, Text, WalkTarget,
};
use padlink_drpc::{CommandError, Commander, Update, WalkEnd, WalkTracker};
use padlink_net::SystemClock;
use serde::Serialize;
use tokio::sync::watch;

use super::words::{NotYet, Words};

/// How long the game may hold each reply. It is short, since no events arrive meanwhile. It also
/// paces the commands that stay pending, so that at most ten of them fill the game's 64 places.
pub(super) const REPLY_WAIT_MS: u16 = 100;
/// How long the game gets to be reached again, give its state, open a window or answer a look.
const GAME_TIMEOUT: Duration = Duration::from_secs(3);
/// The answers to looks that are kept, as other controllers' come too.
const KEPT_LOOKS: usize = 16;

type InstanceId = [u8; 16];

/// What the controller has learned that a command can depend on.
#[derive(Default)]
pub(super) struct GameView {
    pub(super) state: Option<ClientSnapshot>,
    /// Tells one run of the game from the next. There is one only while there is a connection.
    instance: Option<InstanceId>,
    /// The latest answers, each with the id of its command.
    looks: VecDeque<(u32, Text)>,
}

impl GameView {
    /// `state` is the controller's, after `update`.
    pub(super) fn record(&mut self, update: &Update, state: Option<&ClientSnapshot>) {
        self.state = state.cloned();
        match update {
            Update::Connected(hello, _) => {
                self.instance = Some(hello.dll_instance_id);
                // Another run of the game uses the same ids again.
                self.looks.clear();
            }
            Update::Disconnected(_) => self.instance = None,
            Update::Events(events) => {
                for event in events {
                    if let StateUpdate::Look { command_id, text, .. } = &event.update {
                        self.looks.push_front((*command_id, text.clone()));
                    }
                }
                self.looks.truncate(KEPT_LOOKS);
            }
            _ => {}
        }
    }
}

/// What came of a command.
#[derive(Serialize)]
pub(super) struct Outcome {
    #[serde(skip)]
    pub(super) result: CommandResult,
    /// What a look found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) seen: Option<Text>,
    /// How a walk that was waited for ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) walk: Option<WalkEnd>,
}

impl From<CommandResult> for Outcome {
    fn from(result: CommandResult) -> Self {
        Self { result, seen: None, walk: None }
    }
}

impl Outcome {
    pub(super) fn is_success(&self) -> bool {
        let state = self.result.status().map(|status| status.state);
        matches!(state, Some(CommandState::Executed | CommandState::Accepted))
            && !matches!(self.walk, Some(WalkEnd::Stopped { .. }))
    }
}

/// Sends commands through a watcher's controller. That watcher must be following the game meanwhile.
pub(super) struct Actor {
    pub(super) commander: Commander,
    pub(super) view: watch::Receiver<GameView>,
}

impl Actor {
    /// The command that `words` mean at this moment.
    pub(super) fn command_now(&self, words: &Words) -> anyhow::Result<CommandKind> {
        words.command(self.view.borrow().state.as_ref())
    }

    /// The same, after a short wait if the game lacks something that they need.
    pub(super) async fn command(&self, words: &Words) -> anyhow::Result<CommandKind> {
        let is_decided = |view: &GameView| {
            !words.command(view.state.as_ref()).is_err_and(|error| error.is::<NotYet>())
        };
        self.wait_for(is_decided).await;
        self.command_now(words)
    }

    /// Waits a little for the state, and fails if there is not even a connection. A command that is
    /// queued without one would run on whichever game answers next, before its first snapshot.
    pub(super) async fn synchronized(&self) -> Result<(), CommandError> {
        self.wait_for(|view| view.state.is_some()).await;
        self.instance().map(drop)
    }

    /// Sends a command, and waits until it has ended.
    pub(super) async fn carry_out(
        &self,
        command: &CommandKind,
        timeout_ms: u16,
        waits_for_arrival: bool,
    ) -> Result<Outcome, CommandError> {
        if matches!(command, CommandKind::Look { .. }) {
            // A snapshot that came after it would swallow the event that answers it.
            self.synchronized().await?;
        }
        let start = self.view.borrow().state.clone();
        let submitted = self.commander.submit(command.clone(), timeout_ms, REPLY_WAIT_MS).await?;
        let mut outcome = Outcome::from(self.until_ended(submitted).await?);
        let status = outcome.result.status();
        let Some(status) = status.filter(|status| status.state == CommandState::Executed) else {
            return Ok(outcome);
        };

        let command_id = status.command_id;
        match (command, start) {
            (CommandKind::Look { .. }, _) => outcome.seen = self.seen_by(command_id).await,
            (CommandKind::Walk { target }, Some(start)) if waits_for_arrival => {
                outcome.walk = self.end_of_walk(command_id, target, &start).await?;
            }
            _ => {}
        }
        Ok(outcome)
    }

    pub(super) async fn until_ended(
        &self,
        mut result: CommandResult,
    ) -> Result<CommandResult, CommandError> {
        if result.pending_id().is_none() {
            return Ok(result);
        }
        let instance = self.instance()?;
        while let Some(command_id) = result.pending_id() {
            match self.commander.query(command_id, REPLY_WAIT_MS).await {
                Err(CommandError::Disconnected) => self.reconnected(instance).await?,
                answer => result = answer?,
            }
        }
        Ok(result)
    }

    fn instance(&self) -> Result<InstanceId, CommandError> {
        self.view.borrow().instance.ok_or(CommandError::Disconnected)
    }

    /// Fails unless the same run of the game is connected, now or soon. It keeps its commands when a
    /// connection ends, as ours does whenever the padlink whose connection we share has finished.
    async fn reconnected(&self, instance: InstanceId) -> Result<(), CommandError> {
        self.wait_for(|view| view.instance.is_some()).await;
        if self.instance()? == instance { Ok(()) } else { Err(CommandError::Disconnected) }
    }

    async fn seen_by(&self, command_id: u32) -> Option<Text> {
        let seen = |view: &GameView| {
            view.looks.iter().find(|(id, _)| *id == command_id).map(|(_, text)| text.clone())
        };
        self.wait_for(|view| seen(view).is_some()).await;
        seen(&self.view.borrow())
    }

    async fn end_of_walk(
        &self,
        command_id: u32,
        target: &WalkTarget,
        start: &ClientSnapshot,
    ) -> Result<Option<WalkEnd>, CommandError> {
        let instance = self.instance()?;
        let Some(mut walk) = WalkTracker::new(SystemClock.now(), command_id, target, start) else {
            return Ok(None);
        };
        let mut view = self.view.clone();
        loop {
            self.reconnected(instance).await?;
            let end = walk.observe(SystemClock.now(), view.borrow_and_update().state.as_ref());
            if end.is_some() {
                return Ok(end);
            }
            if let Some(Err(_)) = before(&SystemClock, walk.deadline(), view.changed()).await {
                return Err(CommandError::Disconnected);
            }
        }
    }

    /// Returns when `is_ready`, or after [`GAME_TIMEOUT`].
    async fn wait_for(&self, is_ready: impl FnMut(&GameView) -> bool) {
        let mut view = self.view.clone();
        tokio::time::timeout(GAME_TIMEOUT, view.wait_for(is_ready)).await.ok();
    }
}
