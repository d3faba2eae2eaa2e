//! `padlink drpc play`: a gamepad drives the game.

mod bindings;
mod controls;
mod presses;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use padlink_drpc::Commander;
use padlink_drpc::model::{ClientSnapshot, CommandResult};
use padlink_link::wire::input::InputState;
use tokio::sync::Notify;

use super::GameArgs;
use super::watch::{Watcher, submit};
use crate::commands::device_stream::{self, DeviceStream};
use crate::control::{DeviceEvent, DeviceRef};
use crate::home::Home;
use crate::output::{Console, describe_device, print};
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

/// State shared by the three tasks that read pads, follow the game and send commands.
struct Play<'a> {
    console: &'a Console,
    presses: RefCell<Presses<DeviceRef>>,
    changed: Notify,
    is_walking: Cell<bool>,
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
    let mut watcher = Watcher::synchronized(game_args.find()?, console, false).await?;
    let devices = DeviceStream::open(home, &args.devices, console).await?;
    let commander = watcher.commander();
    console.say("Waiting for a gamepad. For what its controls do, see --print-bindings.");

    let play = Play {
        console,
        presses,
        changed: Notify::new(),
        is_walking: Cell::new(false),
        feed_ended: Cell::new(false),
    };
    let track_walking = |state: Option<&ClientSnapshot>| {
        let character = state.and_then(|state| state.character.as_ref());
        play.is_walking.set(character.is_some_and(|character| character.movement_source.is_some()));
    };
    tokio::select! {
        Err(error) = play.read(devices) => Err(error),
        () = play.send(commander) => Ok(()),
        () = watcher.follow(track_walking) => Ok(()),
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
    async fn send(&self, commander: Commander) {
        loop {
            let next = self.presses.borrow_mut().take(Instant::now(), self.is_walking.get());
            let is_step_held = self.presses.borrow().held_step().is_some();
            match next {
                Some(command) => {
                    let result = submit(&commander, &command, self.console, false).await;
                    if result == Ok(CommandResult::Busy) {
                        tokio::time::sleep(BUSY_BACKOFF).await;
                    }
                }
                None if self.feed_ended.get() => return,
                None if is_step_held => {
                    _ = tokio::time::timeout(STEP_POLL, self.changed.notified()).await
                }
                None => self.changed.notified().await,
            }
        }
    }
}
