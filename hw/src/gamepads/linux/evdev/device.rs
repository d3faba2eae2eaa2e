//! Opens an evdev controller, and decides whether to share it as a gamepad or unmapped.

use std::io;
use std::path::Path;
use std::sync::Arc;

use evdev::FFEffectCode;
use evdev::raw_stream::RawDevice;
use padlink_link::wire::device_list::DeviceInfo;

use super::battery::BatteryWatch;
use super::controls::Controls;
use super::forces::EvdevForces;
use super::gamepad;
use super::motion::Motion;
use super::source::{EvdevSource, EventNode};
use super::thread::EvdevDevice;
use crate::capabilities::Capabilities;
use crate::gamepads::Class;
use crate::gamepads::os::{Motors, Node};
use crate::gamepads::source::{Backend, Opened};
use crate::mapping::Codes;
use crate::wakeup::Wakeup;

/// A node that is to be shared.
pub(super) struct EvdevController<'a> {
    pub(super) path: &'a Path,
    pub(super) capabilities: &'a Capabilities,
    pub(super) can_type: bool,
    /// The user's choice, if there is one.
    pub(super) class: Option<Class>,
    /// Its line in SDL's database of gamepads, if it has one.
    pub(super) listed_mapping: Option<String>,
}

impl EvdevController<'_> {
    /// Completes `info`, which is the device's outline, and gives `node` the descriptors to wait
    /// on.
    pub(super) fn open(&self, info: &mut DeviceInfo, node: &mut Node) -> io::Result<Opened> {
        let events = EventNode::open(self.path)?;
        node.add_reader(self.path, events.duplicate_descriptor()?);
        let controls =
            Controls::new(self.capabilities, &events.device.get_abs_state()?, self.can_type);
        let codes = controls.codes();
        self.describe(&controls, info)?;
        let left_out = self.left_out(info, &codes);
        let source = EvdevSource::new(events, controls)?;

        let listed = self.listed_mapping.as_deref();
        let mapping = match self.class {
            Some(Class::Gamepad) => Ok(gamepad::any_mapping(info, &codes, listed, source.state())),
            Some(_) => Err("the user says so"),
            None => gamepad::known_mapping(info, &codes, listed),
        };
        let log = |reason: &&str| tracing::debug!("{:?} is shared unmapped: {reason}", info.name);
        let mapping = mapping.inspect_err(log).ok().map(|it| gamepad::complete(it, info, &codes));
        let device = EvdevDevice {
            source,
            motion: mapping.as_ref().and_then(|_| open_motion(info, node)),
            battery: node.hardware.as_ref().map(BatteryWatch::start),
            motors: self.motors(info)?,
            forces: info.haptic.then(|| self.forces()),
            wakeup: Arc::new(Wakeup::new()?),
        };
        Ok(Opened { backend: Backend::Evdev(Box::new(device)), mapping, left_out })
    }

    /// Fills in `info` for the unmapped device.
    fn describe(&self, controls: &Controls, info: &mut DeviceInfo) -> io::Result<()> {
        let description = controls.describe(self.capabilities).map_err(io::Error::other)?;
        let counts =
            [description.axes().len(), description.buttons().len(), description.hat_count()];
        [info.axes, info.buttons, info.hats] = counts.map(|it| it.try_into().unwrap_or(u8::MAX));
        info.raw_axes = info.axes;
        info.raw_buttons = info.buttons;
        info.description = Some(description);
        Class::Controller.mark(info);

        let has = |feature: FFEffectCode| self.capabilities.forces.contains(&feature.0);
        info.rumble = has(FFEffectCode::FF_RUMBLE) || has(FFEffectCode::FF_SINE);
        // The kernel lists waves for any device with motors, so only a constant force proves force
        // feedback.
        info.haptic = has(FFEffectCode::FF_CONSTANT);
        Ok(())
    }

    fn left_out(&self, info: &DeviceInfo, codes: &Codes) -> Vec<String> {
        let axes = self.capabilities.axes.len() - codes.hats.len();
        let parts = [
            (codes.buttons.len() > info.buttons.into())
                .then(|| format!("its buttons past the first {}", info.buttons)),
            (axes > info.axes.into()).then(|| format!("its axes past the first {}", info.axes)),
            (!self.capabilities.relative_axes.is_empty())
                .then(|| "its trackball or dial, which could move the pointer".into()),
            self.can_type.then(|| "its keyboard".into()),
        ];
        parts.into_iter().flatten().collect()
    }

    fn motors(&self, info: &DeviceInfo) -> io::Result<Option<Motors>> {
        let has_motors = info.rumble && !info.haptic;
        Ok(if has_motors { Motors::start(RawDevice::open(self.path)?) } else { None })
    }

    fn forces(&self) -> EvdevForces {
        EvdevForces { path: self.path.to_owned(), features: self.capabilities.forces.clone() }
    }
}

/// A node that this user may not open is reported with the pad's other lost features.
fn open_motion(info: &mut DeviceInfo, node: &mut Node) -> Option<Motion> {
    let path = node.hardware.as_ref()?.motion_node()?;
    let motion = Motion::open(&path, info).ok()?;
    node.add_reader(&path, motion.node.duplicate_descriptor().ok()?);
    Some(motion)
}
