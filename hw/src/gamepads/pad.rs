//! One real pad, from when SDL offers it until it is unplugged.

use std::io;
use std::sync::Arc;

use padlink_link::ports::{DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use sdl3_sys::joystick::{SDL_JoystickID, SDL_JoystickType as Type};

use super::Control;
use super::effects::{Mailbox, Output};
use super::identity::Model;
use super::os::Node;
use super::report::{self, Change, Reports};
use super::sdl::{Gamepad, Sdl};

/// A pad that is open, and not yet shared.
pub(super) struct Candidate {
    gamepad: Gamepad,
    node: Node,
}

impl Candidate {
    /// Gives `None` for a pad that a padlink made.
    pub(super) fn open(sdl: &Sdl, id: SDL_JoystickID) -> io::Result<Option<Self>> {
        let Some(mut node) = Node::inspect(&sdl.path(id))? else { return Ok(None) };
        let gamepad = sdl.open(id).map_err(io::Error::other)?;
        node.listen()?;
        Ok(Some(Self { gamepad, node }))
    }

    pub(super) fn node(&self) -> &Node {
        &self.node
    }

    pub(super) fn name(&self) -> String {
        self.gamepad.name()
    }

    pub(super) fn model(&self) -> Model {
        let (vendor_id, product_id) = self.gamepad.usb_ids();
        let serial = self.gamepad.serial().or_else(|| self.node.serial()).unwrap_or_default();
        Model { vendor_id, product_id, serial }
    }

    pub(super) fn plug(
        self,
        id: String,
        hub: &Arc<dyn DeviceHub>,
        control: &Arc<Control>,
    ) -> Result<Pad, PlugError> {
        let mailbox = Mailbox::new(Arc::clone(control));
        let key = hub.plug(self.describe(id.clone()), Box::new(mailbox.clone()))?;
        let Self { gamepad, mut node } = self;
        let output = Output::new(gamepad.sony_model(), node.take_motors());
        if gamepad.sony_model().is_some() {
            node.warn_if_hidraw_is_denied(&gamepad.name());
        }
        let sensors = report::SENSORS.into_iter().filter(|&sensor| gamepad.has_sensor(sensor));
        sensors.for_each(|sensor| gamepad.enable_sensor(sensor));
        let mut reports = Reports::default();
        // SDL sends no events for the state that a pad has when it is opened.
        gamepad.state().for_each(|change| reports.amend(change));
        reports.flush(|state| hub.input(key, state));
        Ok(Pad { id, hub: Arc::clone(hub), key, reports, mailbox, output, node, gamepad })
    }

    fn describe(&self, id: String) -> DeviceInfo {
        let gamepad = &self.gamepad;
        let Model { vendor_id, product_id, serial } = self.model();
        let mut info = DeviceInfo::default();
        (info.id, info.name, info.serial) = (id, gamepad.name(), serial);
        (info.vendor_id, info.product_id) = (vendor_id, product_id);
        info.sdl_guid = gamepad.guid();
        info.device_type = device_type_of(gamepad.joystick_type());
        info.gamepad_layout = (info.device_type != device_type::GAMEPAD).then_some(true);
        (info.axes, info.buttons, info.hats) = (6, 22, 1);
        (info.raw_axes, info.raw_buttons) = gamepad.raw_axes_and_buttons();
        let axes = (0..).zip(report::AXES).filter(|&(_, axis)| gamepad.has_axis(axis));
        info.supported_axes = Some(axes.map(|(index, _)| index).collect());
        let buttons = (0..).zip(report::BUTTONS).filter(|&(_, button)| gamepad.has_button(button));
        info.supported_buttons = Some(buttons.map(|(slot, _)| slot).collect());
        (info.rumble, info.trigger_rumble) = gamepad.has_rumble_and_trigger_rumble();
        [info.gyro, info.accel] = report::SENSORS.map(|sensor| gamepad.has_sensor(sensor));
        info
    }
}

fn device_type_of(joystick: Type) -> u16 {
    match joystick {
        Type::GAMEPAD | Type::ARCADE_PAD => device_type::GAMEPAD,
        Type::WHEEL => device_type::DRIVING,
        Type::FLIGHT_STICK | Type::THROTTLE => device_type::FLIGHT,
        Type::DANCE_PAD | Type::GUITAR | Type::DRUM_KIT => device_type::SUPPLEMENTAL,
        _ => device_type::JOYSTICK,
    }
}

/// A pad that is shared until this is dropped.
pub(super) struct Pad {
    id: String,
    hub: Arc<dyn DeviceHub>,
    key: DeviceKey,
    reports: Reports,
    mailbox: Mailbox,
    output: Output,
    node: Node,
    gamepad: Gamepad,
}

impl Pad {
    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn sdl_id(&self) -> SDL_JoystickID {
        self.gamepad.id()
    }

    pub(super) fn node(&self) -> &Node {
        &self.node
    }

    pub(super) fn change(&mut self, timestamp_ns: u64, change: Change) {
        self.reports.add(timestamp_ns, change, |state| self.hub.input(self.key, state));
    }

    /// Sends the last report. A pad that SDL has removed never gets here, which discards the
    /// return to "centre" that SDL makes up for it.
    pub(super) fn end_of_pump(&mut self) {
        self.reports.flush(|state| self.hub.input(self.key, state));
    }

    pub(super) fn play_effects(&mut self) {
        for effect in self.mailbox.take() {
            self.output.play(&self.gamepad, &effect);
        }
        self.output.sustain(&self.gamepad);
    }

    pub(super) fn stop_motors(&mut self) {
        self.output.stop(&self.gamepad);
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        self.hub.unplug(self.key);
        self.stop_motors();
    }
}
