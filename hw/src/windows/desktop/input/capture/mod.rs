//! Decides for each key, click and movement whether it stays here or goes to the hub.

use std::collections::BTreeSet;
use std::sync::Arc;

use padlink_link::grab::{GrabAction, GrabId, GrabPolicy, InputKind};
use padlink_link::ports::{DeviceHub, DeviceKey, NoActuator};
use padlink_link::wire::BitSet;
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;

use crate::DeviceFilter;
use crate::identity::Identities;

/// Which devices another computer uses.
pub(super) enum InUse {
    All,
    /// Those with these ids.
    Only(BTreeSet<String>),
}

/// Whether this computer's programs get an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Pass,
    Hide,
}

/// A key or a mouse button goes down, repeats or comes up.
#[derive(Clone, Copy, Default)]
pub(super) struct Stroke {
    /// Tells it from the device's others. It is below 1024.
    pub(super) code: usize,
    /// Its button on the wire, if it has one.
    pub(super) button: Option<usize>,
    pub(super) is_down: bool,
    /// This computer's programs have seen it go down, and so must see it come up.
    pub(super) is_down_here: bool,
    /// No release will follow.
    pub(super) is_tap: bool,
}

/// The shared keyboard and mouse. Dropping it unplugs them.
pub(super) struct Capture {
    hub: Arc<dyn DeviceHub>,
    policy: GrabPolicy,
    devices: Vec<Device>,
}

struct Device {
    kind: InputKind,
    id: String,
    key: DeviceKey,
    grab: GrabId,
    /// What is held, as far as the hook has seen.
    state: InputState,
    /// The codes whose press was hidden. Their repeats and release are hidden too.
    hidden: BitSet<128>,
    is_used: bool,
    /// A USB device that padlink made is among those of this kind.
    includes_ours: bool,
    is_grabbed: bool,
    /// It will be grabbed once nothing is held.
    awaits_grab: bool,
}

impl Capture {
    /// Plugs the keyboard and the mouse, each if `wanted` accepts it.
    pub(super) fn new(hub: Arc<dyn DeviceHub>, wanted: &DeviceFilter) -> Self {
        let mut capture = Self { hub, policy: GrabPolicy::default(), devices: Vec::new() };
        for kind in [InputKind::Keyboard, InputKind::Mouse] {
            let info = describe(kind);
            if wanted(&info) {
                capture.plug(kind, info);
            }
        }
        capture
    }

    fn plug(&mut self, kind: InputKind, info: DeviceInfo) {
        let id = info.id.clone();
        let name = info.name.clone();
        match self.hub.plug(info, Box::new(NoActuator)) {
            Ok(key) => self.devices.push(Device {
                kind,
                id,
                key,
                grab: self.policy.add_device(),
                state: InputState::default(),
                hidden: BitSet::default(),
                is_used: false,
                includes_ours: false,
                is_grabbed: false,
                awaits_grab: false,
            }),
            Err(error) => tracing::warn!("{name} is not shared: {error}"),
        }
    }

    /// Whether input of this kind has to be watched. While either device is in use both are, since
    /// either chord brings it back.
    pub(super) fn watches(&self, kind: InputKind) -> bool {
        self.index_of(kind).is_some() && self.devices.iter().any(|device| device.is_used)
    }

    pub(super) fn set_in_use(&mut self, in_use: &InUse) {
        for device in &mut self.devices {
            device.is_used = match in_use {
                InUse::All => true,
                InUse::Only(ids) => ids.contains(&device.id),
            };
        }
        self.follow_use();
    }

    /// Says whether a USB device that padlink made is among those of `kind`. Its input cannot be told
    /// from the others' and must not be shared, so all of them then stay here.
    pub(super) fn set_includes_ours(&mut self, kind: InputKind, includes_ours: bool) {
        let Some(index) = self.index_of(kind) else { return };
        let device = &mut self.devices[index];
        if device.includes_ours == includes_ours {
            return;
        }
        device.includes_ours = includes_ours;
        if includes_ours {
            let name = describe(kind).name;
            tracing::warn!(
                "{name} stays here while another computer's is plugged in as a USB device, \
                 because Windows cannot tell them apart"
            );
        }
        self.follow_use();
    }

    fn follow_use(&mut self) {
        self.policy.set_has_consumers(self.devices.iter().any(|device| device.is_used));
        // The keyboard's chord is not heard then, so it could not bring the mouse back.
        let keyboard = self.index_of(InputKind::Keyboard).map(|index| &self.devices[index]);
        let lacks_chord = keyboard.is_some_and(|keyboard| keyboard.includes_ours);
        for device in &self.devices {
            let must_stay = device.includes_ours || lacks_chord;
            self.policy.set_unused(device.grab, !device.is_used || must_stay);
        }
        self.apply_policy();
    }

    pub(super) fn handle_stroke(&mut self, kind: InputKind, stroke: Stroke) -> Fate {
        let Some(index) = self.index_of(kind) else { return Fate::Pass };
        let device = &self.devices[index];
        let awaited_grab = device.awaits_grab;
        let mut is_hidden = device.hidden.contains(stroke.code)
            || (device.is_grabbed && stroke.is_down && !stroke.is_down_here);

        // Presses that stay here are followed only to notice a chord.
        let is_followed =
            !stroke.is_down || (!device.includes_ours && (is_hidden || !device.is_grabbed));
        if let Some(button) = stroke.button.filter(|_| is_followed) {
            self.set_button(index, button, stroke.is_down);
            if stroke.is_tap {
                self.set_button(index, button, false);
            }
        }

        let device = &mut self.devices[index];
        // This press completed the chord that sends the device away. Ctrl and Esc would open Start.
        is_hidden |= stroke.is_down && device.awaits_grab && !awaited_grab;
        device.hidden.set(stroke.code, is_hidden && stroke.is_down && !stroke.is_tap);
        if is_hidden { Fate::Hide } else { Fate::Pass }
    }

    /// What becomes of the mouse's movement and scrolling now.
    pub(super) fn fate_of_travel(&self) -> Fate {
        match self.index_of(InputKind::Mouse) {
            Some(index) if self.devices[index].is_grabbed => Fate::Hide,
            _ => Fate::Pass,
        }
    }

    pub(super) fn handle_travel(&mut self, movement: [i32; 2], wheel: [i32; 2]) {
        let Some(index) = self.index_of(InputKind::Mouse) else { return };
        let state = &mut self.devices[index].state;
        state.mouse_raw = movement;
        state.mouse_wheel = wheel;
        self.report(index);
        let state = &mut self.devices[index].state;
        state.mouse_raw = [0; 2];
        state.mouse_wheel = [0; 2];
    }

    /// Takes everything to have been released, for when the hooks may miss that.
    pub(super) fn forget_held(&mut self) {
        for index in 0..self.devices.len() {
            let device = &mut self.devices[index];
            device.hidden = BitSet::default();
            if !std::mem::take(&mut device.state.buttons).is_empty() {
                self.report(index);
            }
        }
    }

    fn set_button(&mut self, index: usize, button: usize, is_down: bool) {
        let buttons = &mut self.devices[index].state.buttons;
        if buttons.contains(button) != is_down {
            buttons.set(button, is_down);
            self.report(index);
        }
    }

    fn report(&mut self, index: usize) {
        let device = &self.devices[index];
        if self.policy.handle_report(device.grab, device.kind, &device.state) {
            self.hub.input(device.key, &device.state);
        }
        self.apply_policy();
    }

    fn apply_policy(&mut self) {
        for device in &mut self.devices {
            device.awaits_grab = false;
        }
        while let Some(action) = self.policy.poll_action(|id| {
            // The policy asks only about a device that it wants to grab.
            let device = find(&mut self.devices, id);
            device.awaits_grab = !device.state.buttons.is_empty();
            device.awaits_grab
        }) {
            match action {
                GrabAction::Grab(id) => find(&mut self.devices, id).is_grabbed = true,
                GrabAction::Release(id) => find(&mut self.devices, id).is_grabbed = false,
                GrabAction::SendNeutral(id) => {
                    self.hub.input(find(&mut self.devices, id).key, &InputState::default());
                }
            }
        }
    }

    fn index_of(&self, kind: InputKind) -> Option<usize> {
        self.devices.iter().position(|device| device.kind == kind)
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        for device in &self.devices {
            self.hub.unplug(device.key);
        }
    }
}

fn find(devices: &mut [Device], id: GrabId) -> &mut Device {
    devices.iter_mut().find(|device| device.grab == id).expect("the policy has the same devices")
}

fn describe(kind: InputKind) -> DeviceInfo {
    let mut device = DeviceInfo::default();
    if kind == InputKind::Keyboard {
        device.name = "Every keyboard".into();
        device.device_type = device_type::KEYBOARD;
        device.buttons = u8::MAX;
    } else {
        device.name = "Every mouse".into();
        device.device_type = device_type::MOUSE;
        device.axes = 3;
        device.buttons = 5;
    }
    // The two differ in nothing else that an id is made from.
    let mut model = device.clone();
    model.serial = format!("/{}", device.device_type);
    device.id = Identities::default().assign(&model, "", |_| false);
    device
}

#[cfg(test)]
mod tests;
