//! Where remote input goes.

use padlink_hw::{Look, VirtualDevices};
use padlink_link::ports::{VirtualDesktop, VirtualPads};

/// The flags that choose it.
#[derive(Debug, clap::Args)]
#[group(id = "sinks")]
#[command(next_help_heading = "Using")]
pub(super) struct Args {
    /// Print remote input instead of making virtual devices
    #[arg(long)]
    pub(super) print: bool,
    /// Show every gamepad to games as this [default: a DualSense as itself, any other as xbox]
    #[arg(long = "as", value_name = "PAD", conflicts_with = "print")]
    look: Option<Pad>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Pad {
    /// With motion, touchpad, adaptive triggers and lightbar
    Dualsense,
    /// An Xbox 360 pad, which every game knows
    Xbox,
}

impl Args {
    fn look(&self) -> Look {
        match self.look {
            None => Look::Auto,
            Some(Pad::Dualsense) => Look::DualSense,
            Some(Pad::Xbox) => Look::Xbox,
        }
    }
}

/// The makers of virtual devices.
#[derive(Default)]
pub(super) struct Sinks {
    pub(super) pads: Option<Box<dyn VirtualPads>>,
    pub(super) desktop: Option<Box<dyn VirtualDesktop>>,
}

impl Sinks {
    pub(super) fn open(args: &Args) -> Result<Self, padlink_hw::Error> {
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
