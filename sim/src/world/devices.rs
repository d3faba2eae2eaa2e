//! Input to a real pad at one end of a link, and the game at the other.

use std::cell::RefMut;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use padlink_link::controller::Rest;
use padlink_link::map::PadModel;
use padlink_link::ports::{PadFeedback, Player, RumbleCommand};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;

use super::World;
use crate::host::{PadOutputs, RealPad, gamepad};
use crate::topology::HostId;
use crate::trace::TraceEvent;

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

    /// Plugs in a device that has a sound device for a game's haptics.
    pub fn plug_with_haptics(&mut self, host: HostId, info: DeviceInfo) -> PadId {
        let real = RealPad::new(info, InputState::default());
        real.plays_haptics.store(true, Ordering::Relaxed);
        self.plug_real(host, real)
    }

    /// Plugs in a wheel or the like whose first state is `found`. Its rest is guessed from that, as
    /// the reader of a real device does.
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
        let recorder = &self.hosts[pad.host.0].recorder;
        let mut real = self.real_pad(pad);
        recorder.record(TraceEvent::Plugged { id: real.info.id.clone() });
        real.plugged = true;
        if let Some(hub) = self.processes[pad.host.0].device_hub() {
            real.offer_to(&*hub, recorder);
        }
    }

    /// Pulls a pad out.
    pub fn unplug(&mut self, pad: PadId) {
        let recorder = &self.hosts[pad.host.0].recorder;
        let mut real = self.real_pad(pad);
        recorder.record(TraceEvent::Unplugged { id: real.info.id.clone() });
        real.plugged = false;
        if let Some(key) = real.key.take()
            && let Some(hub) = self.processes[pad.host.0].device_hub()
        {
            hub.unplug(key);
        }
    }

    /// Changes a real pad's state, and tells its node as a reader thread would.
    pub fn set_input(&mut self, pad: PadId, change: impl FnOnce(&mut InputState)) {
        let recorder = &self.hosts[pad.host.0].recorder;
        let mut real = self.real_pad(pad);
        change(&mut real.state);
        let state = recorder.share(&real.state);
        recorder.record(TraceEvent::InputSet { id: real.info.id.clone(), state });
        if let Some(key) = real.key
            && let Some(hub) = self.processes[pad.host.0].device_hub()
        {
            hub.input(key, &real.state);
        }
    }

    /// Moves a mouse to the right, once.
    pub fn move_mouse(&mut self, mouse: PadId, counts: i32) {
        self.set_input(mouse, |state| state.mouse_raw = [counts, 0]);
        self.real_pad(mouse).state.mouse_raw = [0, 0];
    }

    /// The state that a real pad is in.
    pub fn real_state(&self, pad: PadId) -> InputState {
        self.real_pad(pad).state.clone()
    }

    /// Each effect that a real pad was told to play, and when.
    pub fn effects(&self, pad: PadId) -> Vec<(Duration, Effect)> {
        let wanted = &self.real_pad(pad).info.id;
        self.trace.select(pad.host, |event| match event {
            TraceEvent::Actuated { id, effect } if id == wanted => Some((**effect).clone()),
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

    /// The model that was asked for, for the pad of player `number` on `host`.
    pub fn virtual_model(&self, host: HostId, number: u8) -> Option<PadModel> {
        self.hosts[host.0].game_pads.model(Player::from_number(number)?)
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

    /// Has a game on `host` play `pcm` on the sound device of player `number`.
    #[track_caller]
    pub fn play_haptics(&mut self, host: HostId, number: u8, pcm: &[u8]) {
        self.feedback(host, number).haptics(pcm);
    }

    /// Mends or breaks a real pad's sound device. Its node finds out when it next uses the pad.
    pub fn set_plays_haptics(&mut self, pad: PadId, plays_haptics: bool) {
        self.real_pad(pad).plays_haptics.store(plays_haptics, Ordering::Relaxed);
    }

    /// What the pad of player `number` on `host` tells its node through.
    #[track_caller]
    pub fn feedback(&self, host: HostId, number: u8) -> Arc<dyn PadFeedback> {
        let pads = &self.hosts[host.0].game_pads;
        let feedback = Player::from_number(number).and_then(|player| pads.feedback(player));
        feedback.expect("the player has a pad")
    }

    /// What a real pad's motors and force feedback are doing.
    pub fn pad_outputs(&self, pad: PadId) -> PadOutputs {
        self.real_pad(pad).outputs(self.now())
    }

    /// Has the driver of player `number`'s virtual pad take no input until it is resumed.
    pub fn stall_driver(&mut self, host: HostId, number: u8) {
        let player = Player::from_number(number).expect("players are 1 to 16");
        self.hosts[host.0].game_pads.stall(player);
    }

    /// Gives a stalled driver the input that has waited for it.
    pub fn resume_driver(&mut self, host: HostId, number: u8) {
        let player = Player::from_number(number).expect("players are 1 to 16");
        self.hosts[host.0].game_pads.resume(player);
    }

    fn real_pad(&self, pad: PadId) -> RefMut<'_, RealPad> {
        RefMut::map(self.hosts[pad.host.0].real_pads.borrow_mut(), |pads| &mut pads[pad.index])
    }
}
