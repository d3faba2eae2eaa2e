//! One real device, while it is shared.

use std::sync::Arc;

use padlink_link::ports::{DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use sdl3_sys::joystick::SDL_JoystickID;

use super::candidate::{Candidate, Way};
use super::os::Node;
use super::output::{Mailbox, Output};
use super::report::{Change, Reports};
use super::sdl::Joystick;
use super::{Context, Driver, hid};

/// A device that is shared until this is dropped.
pub(super) struct Pad {
    context: Context,
    info: DeviceInfo,
    key: DeviceKey,
    reports: Reports,
    mailbox: Mailbox,
    output: Output,
    driver: Driver,
    node: Node,
    joystick: Joystick,
}

impl Pad {
    pub(super) fn plug(
        candidate: Candidate,
        joystick: Joystick,
        context: &Context,
    ) -> Result<Self, PlugError> {
        let Candidate { path, mut node, info, .. } = candidate;
        let mailbox = Mailbox::new(Arc::clone(&context.control));
        let key = context.hub.plug(info.clone(), Box::new(mailbox.clone()))?;

        let halves = hid::joy_con_halves(&info);
        let driver = Driver::of(&if halves.is_empty() { vec![path] } else { halves });
        joystick.enable_sensors();
        if let Err(error) = node.listen() {
            tracing::debug!("{:?} will be polled: {error}", info.name);
        }
        driver.listen(&mut node, info.gyro || info.accel);
        node.warn_of_lost_features(&info.name);
        let output = Output::new(&info, &joystick, &driver, node.take_motors());
        let (context, reports) = (context.clone(), Reports::new(&info));
        let mut pad = Self { context, info, key, reports, mailbox, output, driver, node, joystick };
        pad.claim();

        // SDL sends no events for the state that a pad has when it is opened.
        pad.joystick.state(&pad.info).into_iter().for_each(|change| pad.reports.amend(change));
        pad.end_of_pump();
        Ok(pad)
    }

    pub(super) fn id(&self) -> &str {
        &self.info.id
    }

    pub(super) fn sdl_id(&self) -> SDL_JoystickID {
        self.joystick.id()
    }

    pub(super) fn node(&self) -> &Node {
        &self.node
    }

    pub(super) fn way(&self) -> Way<'_> {
        Way(&self.node, &self.info)
    }

    /// A device's nodes appear, and are given to the user, one after another. This claims any that
    /// are new, and says whether the pad has gained sensors, which SDL finds only as it opens one.
    pub(super) fn notice_new_nodes(&mut self) -> bool {
        if !self.driver.may_have_changed(&self.node) {
            return false;
        }
        self.claim();
        !(self.info.gyro || self.info.accel) && self.driver.has_motion_node()
    }

    fn claim(&mut self) {
        if self.context.options.exclusive {
            self.context.claims.record(&self.info, self.driver.claim(&mut self.node));
        }
    }

    pub(super) fn change(&mut self, timestamp_ns: u64, change: Change) {
        self.reports.add(timestamp_ns, change, |state| self.context.hub.input(self.key, state));
    }

    /// Sends the last report. A pad that SDL has removed never gets here, which discards the
    /// return to "centre" that SDL makes up for it.
    pub(super) fn end_of_pump(&mut self) {
        // A consumer takes a joystick's first frame to show where its pedals rest.
        if !self.info.has_gamepad_layout() && !self.joystick.has_reported() {
            return;
        }
        if !self.info.has_gamepad_layout() || self.info.extra_axes {
            // SDL sends no event for an axis's first value, which is where a pedal rests.
            self.joystick.raw_axes(self.info.raw_axes).for_each(|axis| self.reports.amend(axis));
        }
        if let Some(battery) = self.node.battery_change() {
            self.reports.set_battery(battery);
        }
        self.reports.flush(|state| self.context.hub.input(self.key, state));
    }

    pub(super) fn play_effects(&mut self) {
        for effect in self.mailbox.take() {
            self.output.play(&self.joystick, &effect);
        }
        self.output.sustain(&self.joystick);
    }

    pub(super) fn stop_motors(&mut self) {
        self.output.stop(&self.joystick);
    }
}

impl Drop for Pad {
    fn drop(&mut self) {
        self.context.hub.unplug(self.key);
        self.context.claims.forget(&self.info.id);
        self.stop_motors();
    }
}
