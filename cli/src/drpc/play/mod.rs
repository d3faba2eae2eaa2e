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

use super::Place;
use super::watch::{Watcher, submit};
use crate::home::Home;
use crate::pads::{self, Pads, Source, Traffic};
use crate::present::{Console, describe_device, print};
use presses::Presses;

/// How often a held direction looks whether its next step is due.
const STEP_POLL: Duration = Duration::from_millis(10);
/// The rest that a game with a full queue is given.
const BUSY_PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A TOML file of what each control does
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,
    /// Print the default bindings, as a file to edit
    #[arg(long, conflicts_with = "bindings")]
    print_bindings: bool,
    #[command(flatten)]
    pads: pads::Args,
}

/// What the reader of pads, the follower of the game and the sender of commands share.
struct Play<'a> {
    console: &'a Console,
    presses: RefCell<Presses<Source>>,
    changed: Notify,
    is_walking: Cell<bool>,
    feed_ended: Cell<bool>,
}

pub(super) async fn run(
    home: &Home,
    args: &Args,
    place: &Place,
    console: &Console,
) -> anyhow::Result<()> {
    if args.print_bindings {
        return print(bindings::DEFAULT.as_bytes());
    }
    let presses = Presses::new(bindings::load(args.bindings.as_deref())?, Instant::now()).into();
    let mut watcher = Watcher::synchronized(place.find()?, console, false).await?;
    let (pads, commander) = (Pads::open(home, &args.pads, console).await?, watcher.commander());
    console.say("Waiting for a gamepad. For what its controls do, see --print-bindings.");

    let (changed, is_walking, feed_ended) = Default::default();
    let play = Play { console, presses, changed, is_walking, feed_ended };
    let note_walk = |state: Option<&ClientSnapshot>| {
        let character = state.and_then(|state| state.character.as_ref());
        play.is_walking.set(character.is_some_and(|it| it.movement_source.is_some()));
    };
    tokio::select! {
        Err(error) = play.read(pads) => Err(error),
        () = play.send(commander) => Ok(()),
        () = watcher.follow(note_walk) => Ok(()),
    }
}

impl Play<'_> {
    async fn read(&self, mut pads: Pads) -> anyhow::Result<()> {
        while let Some(traffic) = pads.next().await? {
            let (presses, now) = (&mut *self.presses.borrow_mut(), Instant::now());
            match traffic {
                Traffic::Device { device, .. } => {
                    self.console.say(&format!("Playing with {}.", describe_device(&device)));
                }
                Traffic::Input { source, input, .. } => presses.update(now, &source, &input),
                Traffic::Gone { source } => presses.update(now, &source, &InputState::default()),
                Traffic::Overflow { .. } => {}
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
                    if submit(&commander, &command, self.console, false).await
                        == Ok(CommandResult::Busy)
                    {
                        tokio::time::sleep(BUSY_PAUSE).await;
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
