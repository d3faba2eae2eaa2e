//! `padlink drpc watch`, and the lines that it shares with `play`.

use padlink_drpc::model::{
    ClientSnapshot, CommandKind, CommandResult, Hello, SnapshotUnavailableReason, StateEvent,
};
use padlink_drpc::{CommandError, Commander, Controller, Health, Update, Version};
use serde::Serialize;

use super::command::describe_result;
use super::game::{Game, GameArgs};
use super::parser;
use crate::output::{Console, outline, printable};
use crate::stdin::read_lines;

const COMMAND_TIMEOUT_MS: u16 = 1000;
/// Short, since no events arrive meanwhile. It also paces the commands that stay pending, so that
/// at most ten of them fill the game's 64 places.
const COMMAND_WAIT_MS: u16 = 100;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Also send each line of standard input as a command, since the game serves one controller at a time
    #[arg(long)]
    commands: bool,
}

/// Fields may be added here, and never renamed.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Connected { version: Version, hello: &'a Hello },
    Snapshot { snapshot: &'a ClientSnapshot },
    Update(&'a StateEvent),
    Resyncing { reason: String },
    Unavailable { reason: SnapshotUnavailableReason },
    Health(&'a Health),
    Disconnected { reason: String },
    Command { command: &'a CommandKind, result: &'a CommandResult },
    CommandFailed { command: &'a CommandKind, error: String },
}

pub(super) async fn run(
    args: &Args,
    game_args: &GameArgs,
    console: &Console,
) -> anyhow::Result<()> {
    let mut watcher = Watcher::synchronized(game_args.find()?, console, true).await?;
    let commander = watcher.commander();
    let typed = async {
        if args.commands {
            submit_stdin_lines(&commander, console).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        () = watcher.follow(|_| {}) => Ok(()),
        () = typed => Ok(()),
    }
}

async fn submit_stdin_lines(commander: &Commander, console: &Console) {
    let mut lines = read_lines();
    while let Some(line) = lines.recv().await {
        match parser::parse(&line) {
            Ok(command) => _ = submit(commander, &command, console, true).await,
            Err(_) if line.is_empty() => {}
            Err(error) => console.warn(&printable(&format!("That is no command: {error:#}"))),
        }
    }
}

/// Sends a command and prints its result. Without `report_success`, only failures get a sentence.
pub(super) async fn submit(
    commander: &Commander,
    command: &CommandKind,
    console: &Console,
    report_success: bool,
) -> Result<CommandResult, CommandError> {
    let answer = commander.submit(command.clone(), COMMAND_TIMEOUT_MS, COMMAND_WAIT_MS).await;
    let name = outline::line(command);
    match &answer {
        Ok(result) => {
            let should_report = report_success || !super::command::succeeded(result);
            let text = if should_report {
                format!("{name}: {}.", describe_result(result))
            } else {
                String::new()
            };
            console.print_event(&Line::Command { command, result }, &text);
        }
        Err(error) => {
            let text = format!("{name}: {error}.");
            console.print_event(&Line::CommandFailed { command, error: error.to_string() }, &text);
        }
    }
    answer
}

/// A controller that reports what it learns.
pub(super) struct Watcher<'a> {
    game: Game,
    controller: Controller,
    console: &'a Console,
    shows_events: bool,
    degraded: bool,
}

impl<'a> Watcher<'a> {
    /// Returns once the state is known. Only the first connection has to succeed.
    pub(super) async fn synchronized(
        game: Game,
        console: &'a Console,
        shows_events: bool,
    ) -> anyhow::Result<Self> {
        let controller = game.controller();
        let mut watcher = Self { game, controller, console, shows_events, degraded: false };
        while watcher.controller.state().is_none() {
            match watcher.controller.next().await {
                Update::Disconnected(error) => return Err(watcher.game.explain(&error)),
                update => watcher.report(&update),
            }
        }
        Ok(watcher)
    }

    pub(super) fn commander(&self) -> Commander {
        self.controller.commander()
    }

    /// Gives `on_change` the state after each update. Never completes.
    pub(super) async fn follow(&mut self, mut on_change: impl FnMut(Option<&ClientSnapshot>)) {
        let mut overflows = 0;
        loop {
            let update = self.controller.next().await;
            self.report(&update);
            // Updates are changes to a snapshot, so a reader that has lost some needs a new one.
            if self.console.overflows() != overflows {
                overflows = self.console.overflows();
                self.report(&Update::Synchronized);
            }
            on_change(self.controller.state());
        }
    }

    fn report(&mut self, update: &Update) {
        let (line, text) = match (update, self.controller.state()) {
            (Update::Connected(hello, version), _) => (
                Line::Connected { version: *version, hello },
                format!("Connected to process {}, speaking daRPC {version}.", hello.process_id),
            ),
            (Update::Synchronized, Some(snapshot)) => {
                (Line::Snapshot { snapshot }, summary(snapshot))
            }
            (Update::Events(events), _) if self.shows_events => {
                for event in events {
                    let text = format!("{:>6}  {}", event.sequence, outline::line(&event.update));
                    self.console.print_event(&Line::Update(event), &text);
                }
                return;
            }
            (Update::Resyncing(cause), _) => (
                Line::Resyncing { reason: cause.to_string() },
                format!("Starting afresh, as {cause}."),
            ),
            (Update::Unavailable(reason), _) => (
                Line::Unavailable { reason: *reason },
                format!(
                    "The game has no snapshot to give ({}). Still trying.",
                    outline::line(reason)
                ),
            ),
            (Update::Health(health), _) => {
                let rate = health.ticks_per_second;
                let was_degraded = std::mem::replace(&mut self.degraded, health.degraded);
                let text = match (was_degraded, health.degraded) {
                    (false, true) => format!("The game is slow: {rate:.0} ticks a second."),
                    (true, false) => "The game is up to speed again.".into(),
                    _ => String::new(),
                };
                (Line::Health(health), text)
            }
            (Update::Disconnected(error), _) => (
                Line::Disconnected { reason: error.to_string() },
                format!("Lost the game: {error}. Waiting for it to return."),
            ),
            _ => return,
        };
        self.console.print_event(&line, &printable(&text));
    }
}

fn summary(snapshot: &ClientSnapshot) -> String {
    let Some(character) = &snapshot.character else {
        return format!("No character is playing ({}).", outline::line(&snapshot.lifecycle));
    };
    let name = character.name.as_deref().unwrap_or("The character");
    let position = character.location.as_ref().and_then(|location| location.position);
    let at = position.map(|tile| format!(" at {} {}", tile.x, tile.y)).unwrap_or_default();
    let vitals = &character.vitals;
    format!(
        "{name} is{at} with {}/{} health and {}/{} mana.",
        vitals.health, vitals.max_health, vitals.mana, vitals.max_mana
    )
}
