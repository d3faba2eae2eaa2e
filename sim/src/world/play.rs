//! Hands on a real pad at one end, and a game at the other.

use std::cell::RefMut;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::controller::Rest;
use padlink_link::ports::{PadFeedback, Player, RumbleCommand};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::World;
use crate::host::{HostId, RealPad, gamepad};
use crate::trace::Happening;

/// Names a real pad to the [`World`] that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PadId {
    host: HostId,
    index: usize,
}

impl World {
    /// Plugs a new gamepad into the host.
    pub fn plug(&mut self, host: HostId, id: &str) -> PadId {
        self.plug_device(host, gamepad(id))
    }

    /// Plugs a new device of any kind into the host.
    pub fn plug_device(&mut self, host: HostId, info: DeviceInfo) -> PadId {
        self.plug_real(host, RealPad::new(info, InputState::default()))
    }

    /// Plugs in a wheel or the like that is `found` in this state, and tells its rest from that as
    /// a reader of real devices does.
    pub fn plug_controller(
        &mut self,
        host: HostId,
        mut info: DeviceInfo,
        found: InputState,
    ) -> PadId {
        info.rest = Some(Rest::of_device(&info, &found));
        self.plug_real(host, RealPad::new(info, found))
    }

    fn plug_real(&mut self, host: HostId, real: RealPad) -> PadId {
        let pad = PadId { host, index: self.hosts[host.0].real_pads.borrow().len() };
        self.hosts[host.0].real_pads.borrow_mut().push(real);
        self.replug(pad);
        pad
    }

    /// Plugs a pad back in.
    pub fn replug(&mut self, pad: PadId) {
        let (host, mut pad) = (&self.hosts[pad.host.0], self.real_pad(pad));
        host.recorder.record(Happening::Plugged { id: pad.info.id.clone() });
        pad.plugged = true;
        if let Some(node) = host.hub() {
            pad.offer_to(&*node, &host.recorder);
        }
    }

    /// Pulls a pad out.
    pub fn unplug(&mut self, pad: PadId) {
        let (host, mut pad) = (&self.hosts[pad.host.0], self.real_pad(pad));
        host.recorder.record(Happening::Unplugged { id: pad.info.id.clone() });
        pad.plugged = false;
        if let Some((node, key)) = host.hub().zip(pad.key.take()) {
            node.unplug(key);
        }
    }

    /// Changes a real pad's state, and tells its node as a reader thread would.
    pub fn play(&mut self, pad: PadId, change: impl FnOnce(&mut InputState)) {
        let (host, mut pad) = (&self.hosts[pad.host.0], self.real_pad(pad));
        change(&mut pad.state);
        let (id, state) = (pad.info.id.clone(), host.recorder.keep(&pad.state));
        host.recorder.record(Happening::Played { id, state });
        if let Some((node, key)) = host.hub().zip(pad.key) {
            node.input(key, &pad.state);
        }
    }

    /// The state that a real pad is in.
    pub fn real_state(&self, pad: PadId) -> InputState {
        self.real_pad(pad).state.clone()
    }

    /// Each effect that a real pad was told to play, and when.
    pub fn effects(&self, pad: PadId) -> Vec<(Duration, Effect)> {
        let wanted = &self.real_pad(pad).info.id;
        self.trace.select(pad.host, |what| match what {
            Happening::Actuated { id, effect } if id == wanted => Some((**effect).clone()),
            _ => None,
        })
    }

    /// Each level that a real pad's strong motor was set to, and when.
    pub fn motor_levels(&self, pad: PadId) -> Vec<(Duration, u16)> {
        let level = |(at, effect)| match effect {
            Effect::Vibration(vibration) => Some((at, vibration.left)),
            _ => None,
        };
        self.effects(pad).into_iter().filter_map(level).collect()
    }

    /// What a game on `host` reads from player `number`, if there is such a pad.
    pub fn virtual_state(&self, host: HostId, number: u8) -> Option<InputState> {
        self.hosts[host.0].game_pads.state(Player::from_number(number)?)
    }

    /// The device that the pad of player `number` on `host` was made from.
    pub fn virtual_source(&self, host: HostId, number: u8) -> Option<DeviceInfo> {
        self.hosts[host.0].game_pads.source(Player::from_number(number)?)
    }

    /// Where the pad of player `number` on `host` has been told that its controls rest.
    pub fn virtual_rest(&self, host: HostId, number: u8) -> Option<Rest> {
        self.hosts[host.0].game_pads.rest(Player::from_number(number)?)
    }

    /// Has a game on `host` send a command to the pad of player `number`.
    #[track_caller]
    pub fn rumble(&mut self, host: HostId, number: u8, command: RumbleCommand) {
        self.feedback(host, number).rumble(command);
    }

    /// Has a game on `host` set the motors or lights of player `number` outright.
    #[track_caller]
    pub fn set_effect(&mut self, host: HostId, number: u8, effect: &Effect) {
        self.feedback(host, number).effect(effect);
    }

    #[track_caller]
    fn feedback(&self, host: HostId, number: u8) -> Arc<dyn PadFeedback> {
        let pads = &self.hosts[host.0].game_pads;
        let feedback = Player::from_number(number).and_then(|player| pads.feedback(player));
        feedback.expect("the player has a pad")
    }

    fn real_pad(&self, pad: PadId) -> RefMut<'_, RealPad> {
        RefMut::map(self.hosts[pad.host.0].real_pads.borrow_mut(), |pads| &mut pads[pad.index])
    }
}
