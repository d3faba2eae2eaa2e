//! Gives a place on the gamepad to every control that a mapping leaves out, so that none is lost.

use std::collections::BTreeSet;

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{MAX_AXES, button};

use super::{Control, Mapping, SPARE_AXES};

/// A frame's buttons from this one on have no names.
const FIRST_UNNAMED_BUTTON: usize = button::MISC6 + 1;

impl Mapping {
    /// Binds what is left of `device`, except for buttons that are mere duplicates of something
    /// bound, and gives it the controls of the gamepad that results.
    pub(crate) fn with_spares(
        mut self,
        device: &mut DeviceInfo,
        is_duplicate: impl Fn(usize) -> bool,
    ) -> Self {
        let (buttons, axes) = self.unbound(device);
        let buttons = buttons
            .into_iter()
            .filter(|it| !matches!(*it, Control::Button(it) if is_duplicate(it)));
        self.bindings.extend(buttons.zip((FIRST_UNNAMED_BUTTON..255).map(Control::Button)));
        let spare_axes = SPARE_AXES.map(Control::whole_axis);
        self.bindings.extend(axes.into_iter().zip(spare_axes));
        self.describe(device);
        self
    }

    /// The controls of `device` that nothing is bound to: buttons and the directions of hats, and
    /// axes.
    pub(crate) fn unbound(&self, device: &DeviceInfo) -> (Vec<Control>, Vec<Control>) {
        let is_unbound = |control: &Control| {
            self.bindings.iter().all(|&(source, _)| match (source, *control) {
                (Control::Axis { index, .. }, Control::Axis { index: other, .. }) => index != other,
                _ => source != *control,
            })
        };
        let buttons = (0..device.button_count().into()).map(Control::Button);
        let hats = (0..device.hats.min(4).into())
            .flat_map(|index| (0..4).map(move |direction| Control::Hat { index, direction }));
        let axes = (0..usize::from(device.axis_count()).min(MAX_AXES)).map(Control::whole_axis);
        (buttons.chain(hats).filter(is_unbound).collect(), axes.filter(is_unbound).collect())
    }

    fn describe(&self, device: &mut DeviceInfo) {
        let mut buttons = BTreeSet::new();
        let mut axes = BTreeSet::new();
        for &(_, target) in &self.bindings {
            match target {
                Control::Button(index) => buttons.extend(u16::try_from(index)),
                Control::Axis { index, .. } => axes.extend(u16::try_from(index)),
                Control::Hat { .. } => {}
            }
        }
        let count = |used: &BTreeSet<u16>| used.last().map_or(0, |last| last.to_le_bytes()[0] + 1);
        device.raw_axes = count(&axes);
        device.raw_buttons = count(&buttons);
        device.axes = 6;
        device.buttons = 22;
        device.hats = 1;
        device.extra_axes = device.raw_axes > device.axes;
        device.supported_axes = Some(axes);
        device.supported_buttons = Some(buttons);
        device.description = None;
    }
}
