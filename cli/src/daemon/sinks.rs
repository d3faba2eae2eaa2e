//! Where remote input goes.

use padlink_hw::{Look, VirtualDevices};
use padlink_link::ports::{VirtualDesktop, VirtualPads};

use super::dsu;
use crate::output::Console;

/// The flags of a consumer.
#[derive(Debug, clap::Args)]
#[group(id = "sinks")]
#[command(next_help_heading = "Using")]
pub(super) struct Args {
    /// Print remote input instead of making virtual devices
    #[arg(long)]
    pub(super) print: bool,
    /// Show every gamepad to games as this [default: a DualSense as itself, any other as xbox]
    #[arg(long = "as", value_name = "PAD", conflicts_with = "print")]
    look: Option<PadType>,
    /// Serve players 1 to 4 to emulators by DSU (cemuhook), on this port of 127.0.0.1
    #[arg(long, value_name = "PORT", require_equals = true)]
    #[arg(num_args = 0..=1, default_missing_value = "26760")]
    dsu: Option<u16>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum PadType {
    /// With motion, touchpad, adaptive triggers and lightbar. Wired, as most games expect
    Dualsense,
    /// The same on Bluetooth, for Linux games and emulators that use SDL2
    DualsenseBluetooth,
    /// An Xbox 360 pad, which every game knows
    Xbox,
}

impl Args {
    /// Whether a flag about virtual devices was given.
    pub(super) fn any_given(&self) -> bool {
        self.look.is_some() || self.dsu.is_some()
    }

    /// Whether emulators get every pad's motion, whatever its virtual pad can show.
    pub(super) fn serves_dsu(&self) -> bool {
        self.dsu.is_some()
    }

    fn look(&self) -> Look {
        match self.look {
            None => Look::Auto,
            Some(PadType::Dualsense) => Look::DualSense,
            Some(PadType::DualsenseBluetooth) => Look::DualSenseBluetooth,
            Some(PadType::Xbox) => Look::Xbox,
        }
    }
}

/// The ports that create virtual devices.
#[derive(Default)]
pub(super) struct Sinks {
    pub(super) pads: Option<Box<dyn VirtualPads>>,
    pub(super) desktop: Option<Box<dyn VirtualDesktop>>,
}

impl Sinks {
    pub(super) fn open(args: &Args, console: &Console) -> anyhow::Result<Self> {
        let opened = Self::virtual_devices(args);
        let Some(port) = args.dsu else { return Ok(opened?) };
        let mut sinks = opened.unwrap_or_else(|_| {
            console
                .warn("No virtual gamepads can be made, so only DSU serves. See `padlink doctor`.");
            Self::default()
        });
        sinks.pads = Some(dsu::serve(port, sinks.pads, console)?);
        Ok(sinks)
    }

    fn virtual_devices(args: &Args) -> Result<Self, padlink_hw::Error> {
        if args.print {
            return Ok(Self::default());
        }
        let pads = Box::new(VirtualDevices::open(args.look())?);
        let desktop = std::cfg_select! {
            target_os = "linux" => Some(Box::new(padlink_hw::VirtualDesk::default()) as _),
            _ => None,
        };
        Ok(Self { pads: Some(pads), desktop })
    }
}
