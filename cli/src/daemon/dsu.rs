//! `--dsu`: serves the players' pads to emulators, in addition to any virtual pads.

use std::sync::Arc;

use anyhow::Context;
use padlink_hw::DsuServer;
use padlink_link::controller::Rest;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use crate::output::Console;

pub(super) fn serve(
    port: u16,
    virtual_pads: Option<Box<dyn VirtualPads>>,
    console: &Console,
) -> anyhow::Result<Box<dyn VirtualPads>> {
    let server = DsuServer::bind(port).with_context(|| {
        format!("cannot serve DSU on UDP port {port}. Stop the other server, or use --dsu=PORT")
    })?;
    console.say(&format!("Emulators get players 1 to 4 by DSU at {}.", server.address()));
    Ok(Box::new(FanOut(virtual_pads.into_iter().chain([Box::new(server) as _]).collect())))
}

/// Passes each call on to several sinks, of which the DSU server is the last.
struct FanOut(Vec<Box<dyn VirtualPads>>);

impl VirtualPads for FanOut {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.0.iter_mut().for_each(|pads| pads.create(player, device, feedback.clone()));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.0.iter_mut().for_each(|pads| pads.update(player, state));
    }

    fn destroy(&mut self, player: Player) {
        self.0.iter_mut().for_each(|pads| pads.destroy(player));
    }

    /// The DSU server never fails, and an emulator must not lose its pad at every try.
    fn remake(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        let others = self.0.iter_mut().rev().skip(1);
        others.for_each(|pads| pads.remake(player, device, feedback.clone()));
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.0.iter_mut().for_each(|pads| pads.set_rest(player, rest));
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.0.iter_mut().for_each(|pads| pads.allow_pointer(player, allowed));
    }
}
