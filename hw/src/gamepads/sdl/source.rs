//! A device that SDL reads.

use std::io;
use std::rc::Rc;

use padlink_link::controller::ControllerKind;
use padlink_link::models::Fact;
use padlink_link::render::ForceFeedback;
use padlink_link::reports::steam_deck;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::Joystick;
use crate::gamepads::Class;
use crate::gamepads::deck::{SensorWaker, StickTouch};
use crate::gamepads::output::{ForceOutput, OutputHandles};
use crate::gamepads::report::{Change, Reports};
use crate::gamepads::source::{Backend, Opened};
use crate::mapping::Mapping;

pub(in crate::gamepads) struct SdlSource {
    joystick: Rc<Joystick>,
    reports: Reports,
    is_gamepad: bool,
    /// How many axes are read by number, and not by a gamepad's names.
    raw_axes: u8,
    deck: Option<SensorWaker>,
    stick_touch: Option<StickTouch>,
}

impl Opened {
    /// Completes `info`, which is the outline of `joystick`, for a device of this class.
    pub(in crate::gamepads) fn of_sdl(
        joystick: Joystick,
        (info, class): (&mut DeviceInfo, Class),
        path: &str,
    ) -> Self {
        let joystick = Rc::new(joystick);
        let is_gamepad = class == Class::Gamepad;
        let is_mapped = joystick.is_gamepad();
        if is_mapped { Class::Gamepad } else { Class::Controller }.mark(info);
        joystick.describe(info);
        let mut reports = Reports::new(info);
        // SDL sends no events for the state that a device has when it is opened.
        joystick.state(info).into_iter().for_each(|change| reports.amend(change));
        let raw_axes = if is_mapped && !info.extra_axes { 0 } else { info.raw_axes };

        // SDL says only that a device has some effects, and many a gamepad's driver lists some.
        let force_feedback = if !is_mapped || ControllerKind::of(info).is_some() {
            ForceFeedback::WheelOrJoystick
        } else {
            ForceFeedback::Gamepad
        };
        let mapping = (is_gamepad && !is_mapped).then(|| {
            let mapping = Mapping::by_first_state(info, reports.state());
            Class::Gamepad.mark(info);
            mapping.with_spares(info, |_| false)
        });
        let deck = info.is(Fact::SteamDeck).then(|| SensorWaker::new(path));
        let stick_touch = deck.as_ref().and_then(|_| StickTouch::open(path));
        if stick_touch.is_some() {
            info.cap_sense_mask = steam_deck::STICK_TOUCH_CHANNELS;
        }
        let source = SdlSource {
            joystick: joystick.clone(),
            reports,
            is_gamepad: is_mapped,
            raw_axes,
            deck,
            stick_touch,
        };
        let left_out = joystick.left_out(info);
        let forces = info.haptic.then(|| ForceOutput::of_sdl(joystick.clone(), force_feedback));
        let outputs = OutputHandles { forces, joystick: Some(joystick), motors: None };
        Self { backend: Backend::Sdl(Box::new(source), outputs), mapping, left_out }
    }
}

impl SdlSource {
    /// The latest state, which at first is the one that it was found in.
    pub(in crate::gamepads) fn state(&self) -> &InputState {
        self.reports.state()
    }

    /// Gives `send` each state that has come since the last call. An error means that it has gone.
    ///
    /// Sends the last report. A pad that SDL has removed never gets here, which discards the
    /// return to "centre" that SDL makes up for it.
    pub(in crate::gamepads) fn read(
        &mut self,
        send: &mut dyn FnMut(&InputState),
    ) -> io::Result<()> {
        // The node takes a controller's first state to show where its pedals rest.
        if !self.is_gamepad && !self.joystick.has_reported() {
            return Ok(());
        }
        // SDL sends no event for an axis's first value.
        self.joystick.raw_axes(self.raw_axes).for_each(|axis| self.reports.amend(axis));
        if let Some(touch) = self.stick_touch.as_ref().and_then(StickTouch::read) {
            self.reports.amend(touch);
        }
        self.reports.flush(send);
        if let Some(deck) = &mut self.deck {
            deck.watch(self.reports.state());
        }
        Ok(())
    }

    /// Takes one of SDL's events for the device, and gives `send` any state that it completes.
    pub(in crate::gamepads) fn handle_change(
        &mut self,
        timestamp_ns: u64,
        change: Change,
        send: &mut dyn FnMut(&InputState),
    ) {
        self.reports.add(timestamp_ns, change, send);
    }

    /// Called once the device is sure to be shared. Until then nothing may be written to it.
    pub(in crate::gamepads) fn start(&mut self) {
        self.joystick.enable_sensors();
    }
}
