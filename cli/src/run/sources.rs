//! What this computer shares.

use std::path::PathBuf;
use std::sync::Arc;

use padlink_hw::Gamepads;
use padlink_link::ports::DeviceHub;

use super::cues::Cues;
use super::feed;
use super::shelf::Shelf;
use crate::present::Console;

/// The flags that choose it.
#[derive(Debug, clap::Args)]
#[group(id = "sources")]
#[command(next_help_heading = "Sharing")]
pub(super) struct Args {
    /// Share only this device: part of its name, its id, or VID:PID. Repeatable
    #[arg(long, conflicts_with = "feed")]
    device: Vec<String>,
    /// Share the device that this JSON Lines file or FIFO describes, and no real ones. Repeatable
    #[arg(long, value_name = "FILE")]
    feed: Vec<PathBuf>,
}

impl Args {
    pub(super) fn are_given(&self) -> bool {
        !(self.device.is_empty() && self.feed.is_empty())
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        self.feed.iter().try_for_each(|path| feed::check(path))
    }
}

/// The readers of real devices. Dropping them stops the motors.
pub(super) struct Sources {
    _gamepads: Option<Gamepads>,
}

impl Sources {
    /// `configured` is the choice of devices in the settings, which the flags replace.
    pub(super) fn start(
        args: &Args,
        configured: Vec<String>,
        hub: Arc<dyn DeviceHub>,
        console: &Console,
        cues: &Arc<Cues>,
    ) -> anyhow::Result<Self> {
        let wanted = if args.are_given() { args.device.clone() } else { configured };
        let shelf = Arc::new(Shelf::new(hub, wanted, console.clone()));
        let real = args.feed.is_empty();
        let gamepads = real.then(|| Gamepads::start(shelf.clone())).transpose()?;
        if real {
            shelf.explain_if_empty();
        }
        for path in &args.feed {
            feed::start(path.clone(), shelf.clone(), console.clone(), cues.clone())?;
        }
        Ok(Self { _gamepads: gamepads })
    }
}
