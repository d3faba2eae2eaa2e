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
        Ok(Self { pads: Some(Box::new(VirtualDevices::open(Look::Auto)?)), desktop: None })
    }
}
