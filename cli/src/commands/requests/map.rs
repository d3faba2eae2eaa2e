//! `padlink map`: changes what a game sees of a pad.

use padlink_link::map::{Control, Invertible, MapChange, Percent, Swap};

use super::Who;
use crate::control::Request;
use crate::daemon::ModelName;

#[derive(Debug, clap::Args)]
pub(in crate::commands) struct Args {
    #[command(flatten)]
    pub(super) who: Who,
    /// Ignore this much of each stick's travel, to stop drift
    #[arg(long, value_name = "PERCENT")]
    dead_zone: Option<Percent>,
    /// The same for triggers and pedals
    #[arg(long, value_name = "PERCENT")]
    trigger_dead_zone: Option<Percent>,
    /// Have two controls change places, as in south=east. Repeatable
    #[arg(long, value_name = "A=B", value_delimiter = ',')]
    swap: Vec<Swap>,
    /// Have an axis run the other way, such as right_y. Repeatable
    #[arg(long, value_name = "AXIS", value_delimiter = ',')]
    invert: Vec<Invertible>,
    /// Hide a control from the game, such as guide. Repeatable
    #[arg(long, value_name = "CONTROL", value_delimiter = ',')]
    block: Vec<Control>,
    /// Undo any swap, inversion or block of a control. Repeatable
    #[arg(long, value_name = "CONTROL", value_delimiter = ',')]
    restore: Vec<Control>,
    /// Play this much of the game's rumble, from 0 to 100
    #[arg(long, value_name = "PERCENT")]
    rumble: Option<Percent>,
    /// Play this much of its force feedback, from 0 to 100
    #[arg(long, value_name = "PERCENT")]
    force: Option<Percent>,
    /// Show it to games as this. They see it unplugged and plugged in again
    #[arg(long = "as", value_name = "PAD")]
    model: Option<ModelName>,
    /// Undo every earlier change first
    #[arg(long)]
    reset: bool,
}

impl Args {
    pub(super) fn request(&self) -> Request {
        let mut change = MapChange::default();
        change.reset = self.reset;
        change.restore.clone_from(&self.restore);
        change.dead_zone = self.dead_zone;
        change.trigger_dead_zone = self.trigger_dead_zone;
        change.swap.clone_from(&self.swap);
        change.invert.clone_from(&self.invert);
        change.block.clone_from(&self.block);
        change.rumble = self.rumble;
        change.force = self.force;
        change.model = self.model.map(Into::into);
        Request::Map { who: self.who.who.clone(), peer: self.who.peer.clone(), change }
    }
}
