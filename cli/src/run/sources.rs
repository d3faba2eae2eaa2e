//! What this computer shares.

use std::path::PathBuf;
use std::sync::Arc;

use padlink_hw::{Claims, Gamepads};
use padlink_link::ports::DeviceHub;

use super::cues::Cues;
use super::shelf::Shelf;
use crate::classes::{ClassRule, ClassRules};
use crate::feed::{self, Feed};
use crate::home::Settings;
use crate::present::Console;
use crate::selector::may_be_named;

/// The flags that choose it.
#[derive(Debug, clap::Args)]
#[group(id = "sources")]
#[command(next_help_heading = "Sharing")]
pub(super) struct Args {
    /// Share only this device: part of its name, its id, or VID:PID. Repeatable. A keyboard or mouse is shared only if this names it
    #[arg(long, conflicts_with = "feed")]
    device: Vec<String>,
    /// Overrule what a device is taken for, as in "8BitDo=gamepad". DEVICE is part of its name or VID:PID. CLASS is gamepad, controller (it crosses as itself) or none. Repeatable
    #[arg(long, value_name = "DEVICE=CLASS", conflicts_with = "feed")]
    class: Vec<ClassRule>,
    /// Share the device that this JSON Lines file or FIFO describes, and no real ones. Repeatable
    #[arg(long, value_name = "FILE")]
    feed: Vec<PathBuf>,
    /// Keep this computer's programs from seeing the shared controllers. `padlink status` says whether it worked
    #[arg(long, conflicts_with = "feed")]
    exclusive: bool,
}

impl Args {
    pub(super) fn are_given(&self) -> bool {
        self.exclusive || !self.class.is_empty() || self.choose_devices()
    }

    fn choose_devices(&self) -> bool {
        !(self.device.is_empty() && self.feed.is_empty())
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        self.feed.iter().try_for_each(|path| feed::check(path))
    }
}

/// The readers of real devices. Dropping them stops the motors.
pub(super) struct Sources {
    gamepads: Option<Gamepads>,
    #[cfg(target_os = "linux")]
    desk: Option<padlink_hw::Desk>,
}

impl Sources {
    /// The flags replace the choice of devices in `settings`, and add to its classes.
    pub(super) fn start(
        args: &Args,
        settings: &Settings,
        hub: Arc<dyn DeviceHub>,
        console: &Console,
        cues: &Arc<Cues>,
    ) -> anyhow::Result<Self> {
        let wanted = if args.choose_devices() { &args.device } else { &settings.devices }.clone();
        let classes = ClassRules::new(&settings.classes, &args.class, &wanted);
        let shelf = Arc::new(Shelf::new(hub, wanted.clone(), console.clone(), cues.clone()));
        let real = args.feed.is_empty();
        let mut options = classes.clone().into_options(console);
        options.exclusive = args.exclusive;
        options.filter = Some(Arc::new({
            let shelf = shelf.clone();
            move |outline| shelf.admits(outline, may_be_named)
        }));
        let gamepads = real.then(|| Gamepads::start_with(shelf.clone(), options)).transpose()?;
        #[cfg(target_os = "linux")]
        let desk = (real && !wanted.is_empty()).then(|| {
            let is_wanted = move |device: &_| {
                let is_named = wanted.iter().any(|text| crate::selector::is_named(device, text));
                is_named && classes.leave_to_the_desk(device)
            };
            padlink_hw::Desk::start(shelf.clone(), Arc::new(is_wanted))
        });
        if real {
            shelf.explain_if_empty();
        }
        for path in &args.feed {
            let (origin, cues) = (cues.first_served.clone(), cues.clone());
            let feed =
                Feed { path: path.clone(), hub: shelf.clone(), console: console.clone(), origin };
            feed.start(move || cues.fatal.notify_one())?;
        }
        Ok(Self {
            gamepads,
            #[cfg(target_os = "linux")]
            desk: desk.transpose()?,
        })
    }

    /// Keyboards and mice stay with this computer until another is there to use them.
    pub(super) fn set_in_use(&self, _in_use: bool) {
        #[cfg(target_os = "linux")]
        self.desk.iter().for_each(|desk| desk.set_in_use(_in_use));
    }

    /// Whether `--exclusive` worked, for each device.
    pub(super) fn claims(&self) -> Claims {
        self.gamepads.as_ref().map(Gamepads::claims).unwrap_or_default()
    }
}
