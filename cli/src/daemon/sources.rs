//! What this computer shares.

use std::path::PathBuf;
use std::sync::Arc;

use padlink_hw::{Claims, Gamepads};
use padlink_link::ports::DeviceHub;

use super::device_filter::DeviceFilter;
use super::{ClassRules, Notifications};
use crate::control::selector;
use crate::daemon::feed::{self, Feed};
use crate::home::{ClassRule, Settings};
use crate::output::Console;

/// The flags of an owner.
#[derive(Debug, clap::Args)]
#[group(id = "sources")]
#[command(next_help_heading = "Sharing")]
pub(super) struct Args {
    /// Share only this device: part of its name, its id, or VID:PID. Repeatable. A keyboard, pointer or MIDI device is shared only if this names it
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
    pub(super) fn any_given(&self) -> bool {
        self.exclusive || !self.class.is_empty() || self.selects_devices()
    }

    fn selects_devices(&self) -> bool {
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
    keyboard_mouse: Option<padlink_hw::Desk>,
    #[cfg(target_os = "linux")]
    _midi: Option<padlink_hw::MidiInputs>,
}

impl Sources {
    /// The flags replace the choice of devices in `settings`, and add to its classes.
    pub(super) fn start(
        args: &Args,
        settings: &Settings,
        hub: Arc<dyn DeviceHub>,
        console: &Console,
        notifications: &Arc<Notifications>,
    ) -> anyhow::Result<Self> {
        let selectors =
            if args.selects_devices() { &args.device } else { &settings.devices }.clone();
        let classes = ClassRules::new(&settings.classes, &args.class, &selectors);
        let filter = Arc::new(DeviceFilter::new(hub, selectors.clone(), console.clone()));
        let use_hardware = args.feed.is_empty();
        let mut options = classes.clone().into_options(console);
        options.exclusive = args.exclusive;
        options.filter = Some(Arc::new({
            let filter = filter.clone();
            move |outline| filter.admits(outline, selector::may_match)
        }));
        let gamepads =
            use_hardware.then(|| Gamepads::start_with(filter.clone(), options)).transpose()?;
        #[cfg(target_os = "linux")]
        let midi = (use_hardware && !selectors.is_empty())
            .then(|| start_midi(&filter, selectors.clone(), console));
        #[cfg(target_os = "linux")]
        let keyboard_mouse = (use_hardware && !selectors.is_empty()).then(|| {
            let is_wanted = move |device: &_| {
                let is_selected = selector::matches_any(device, &selectors);
                is_selected && classes.stays_keyboard_or_mouse(device)
            };
            padlink_hw::Desk::start(filter.clone(), Arc::new(is_wanted))
        });
        if use_hardware {
            filter.explain_if_empty();
        }
        for path in &args.feed {
            let origin = notifications.first_served.clone();
            let notifications = notifications.clone();
            let feed =
                Feed { path: path.clone(), hub: filter.clone(), console: console.clone(), origin };
            feed.start(move || notifications.fatal.notify_one())?;
        }
        Ok(Self {
            gamepads,
            #[cfg(target_os = "linux")]
            keyboard_mouse: keyboard_mouse.transpose()?,
            #[cfg(target_os = "linux")]
            _midi: midi.flatten(),
        })
    }

    /// Keyboards and mice are grabbed only while a consumer is using them.
    pub(super) fn set_in_use(&self, _ids: &std::collections::BTreeSet<String>) {
        #[cfg(target_os = "linux")]
        self.keyboard_mouse
            .iter()
            .for_each(|keyboard_mouse| keyboard_mouse.set_ids_in_use(_ids.clone()));
    }

    /// Whether `--exclusive` worked, for each device.
    pub(super) fn claims(&self) -> Claims {
        self.gamepads.as_ref().map(Gamepads::claims).unwrap_or_default()
    }
}

/// Most computers have no MIDI device, and there a sequencer that cannot be opened is no news.
#[cfg(target_os = "linux")]
fn start_midi(
    hub: &Arc<DeviceFilter>,
    selectors: Vec<String>,
    console: &Console,
) -> Option<padlink_hw::MidiInputs> {
    let is_wanted = move |device: &_| selector::matches_any(device, &selectors);
    let started = padlink_hw::MidiInputs::start(hub.clone(), Arc::new(is_wanted));
    if let Err(error) = &started
        && padlink_hw::MidiInputs::has_hardware()
    {
        console.warn(&format!("No MIDI device can be shared: {error}"));
    }
    started.ok()
}
