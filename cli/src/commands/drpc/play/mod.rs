//! `padlink drpc play`: a gamepad drives the game.

mod bindings;
mod controls;
mod presses;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use padlink_drpc::model::CommandResult;
use padlink_link::wire::input::InputState;
use tokio::sync::Notify;

use super::GameArgs;
use super::actor::{Actor, Outcome, REPLY_WAIT_MS};
use super::filter::Filter;
use super::outcome::{report, report_refusal};
use super::reporter::Reporter;
use super::watcher::Watcher;
use crate::commands::device_stream::{self, DeviceStream};
use crate::control::{DeviceEvent, DeviceRef};
use crate::home::Home;
use crate::output::{Console, describe_device, print};
use bindings::Binding;
use presses::Presses;

/// While a direction is held, how often to check whether the next step is due.
const STEP_POLL: Duration = Duration::from_millis(10);
/// How long to wait after the game reports a full queue.
const BUSY_BACKOFF: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A TOML file of what each control does
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,
    /// Print the default bindings, as a file to edit
    #[arg(long, conflicts_with = "bindings")]
    print_bindings: bool,
    #[command(flatten)]
    devices: device_stream::Args,
}

/// State shared by the two tasks that read pads and send commands.
struct Play<'a> {
    console: &'a Console,
    presses: RefCell<Presses<DeviceRef>>,
    changed: Notify,
    actor: Actor,
    feed_ended: Cell<bool>,
}

pub(super) async fn run(
    home: &Home,
    args: &Args,
    game_args: &GameArgs,
    console: &Console,
) -> anyhow::Result<()> {
    if args.print_bindings {
        return print(bindings::DEFAULT.as_bytes());
    }
    let presses = Presses::new(bindings::load(args.bindings.as_deref())?, Instant::now()).into();
    let mut reporter = Reporter::new(console, Filter::without_updates());
    let mut watcher = Watcher::synchronized(game_args.find()?, &mut reporter).await?;
    let devices = DeviceStream::open(home, &args.devices, console).await?;
    console.say("Waiting for a gamepad. For what its controls do, see --print-bindings.");

    let play = Play {
        console,
        presses,
        changed: Notify::new(),
        actor: watcher.actor(),
        feed_ended: Cell::new(false),
    };
    tokio::select! {
        Err(error) = play.read(devices) => Err(error),
        () = play.send() => Ok(()),
        () = watcher.follow(&mut reporter) => Ok(()),
    }
}

impl Play<'_> {
    async fn read(&self, mut devices: DeviceStream) -> anyhow::Result<()> {
        while let Some(event) = devices.next().await? {
            let presses = &mut *self.presses.borrow_mut();
            let now = Instant::now();
            match event {
                DeviceEvent::Device { device, .. } => {
                    self.console.say(&format!("Playing with {}.", describe_device(&device)));
                }
                DeviceEvent::Input { source, input, .. } => presses.update(now, &source, &input),
                DeviceEvent::Gone { source } => {
                    presses.update(now, &source, &InputState::default())
                }
                // What the dropped events changed comes next.
                DeviceEvent::Overflow { .. } => {}
            }
            self.changed.notify_one();
        }
        self.feed_ended.set(true);
        self.changed.notify_one();
        Ok(())
    }

    /// Keeps one command in flight. Completes when a feed has ended and its presses are sent.
    async fn send(&self) {
        loop {
            let next = self.presses.borrow_mut().take(Instant::now(), self.is_walking());
            let is_step_held = self.presses.borrow().held_step().is_some();
            match next {
                Some(binding) => self.submit(&binding).await,
                None if self.feed_ended.get() => return,
                None if is_step_held => {
                    _ = tokio::time::timeout(STEP_POLL, self.changed.notified()).await
                }
                None => self.changed.notified().await,
            }
        }
    }

    /// Does not wait for the command's end, as the next press would have to.
    async fn submit(&self, binding: &Binding) {
        let command = match self.actor.command_now(&binding.words) {
            Ok(command) => command,
            Err(error) => return report_refusal(self.console, &binding.line, &error),
        };
        let timeout_ms = command.usual_timeout_ms();
        let answer = self.actor.commander.submit(command.clone(), timeout_ms, REPLY_WAIT_MS).await;
        let is_busy = answer == Ok(CommandResult::Busy);
        report(self.console, &command, &answer.map(Outcome::from), false);
        if is_busy {
            tokio::time::sleep(BUSY_BACKOFF).await;
        }
    }

    fn is_walking(&self) -> bool {
        let view = self.actor.view.borrow();
        let character = view.state.as_ref().and_then(|state| state.character.as_ref());
        character.is_some_and(|character| character.movement_source.is_some())
    }
}
