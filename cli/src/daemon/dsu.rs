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
    Ok(Box::new(FanOut { virtual_pads, server }))
}

/// Passes each call on to any virtual pads, and then to the DSU server.
struct FanOut {
    virtual_pads: Option<Box<dyn VirtualPads>>,
    server: DsuServer,
}

impl FanOut {
    fn each(&mut self, mut call: impl FnMut(&mut dyn VirtualPads)) {
        if let Some(virtual_pads) = &mut self.virtual_pads {
            call(virtual_pads.as_mut());
        }
        call(&mut self.server);
    }
}

impl VirtualPads for FanOut {
    fn create(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        self.each(|pads| pads.create(player, device, feedback.clone()));
    }

    fn update(&mut self, player: Player, state: &InputState) {
        self.each(|pads| pads.update(player, state));
    }

    fn destroy(&mut self, player: Player) {
        self.each(|pads| pads.destroy(player));
    }

    /// The DSU server never fails, and an emulator must not lose its pad at every try.
    fn remake(&mut self, player: Player, device: &DeviceInfo, feedback: Arc<dyn PadFeedback>) {
        if let Some(virtual_pads) = &mut self.virtual_pads {
            virtual_pads.remake(player, device, feedback);
        }
    }

    fn set_rest(&mut self, player: Player, rest: &Rest) {
        self.each(|pads| pads.set_rest(player, rest));
    }

    fn allow_pointer(&mut self, player: Player, allowed: bool) {
        self.each(|pads| pads.allow_pointer(player, allowed));
    }
}
