//! The absolute axes of a touchpad or a tablet.

use evdev::{AbsoluteAxisCode as Abs, Device};

/// One axis, as the kernel described it when the device was opened.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SurfaceAxis {
    pub(super) minimum: i32,
    pub(super) maximum: i32,
    /// For a tilt, its units to a radian. It is 0 if the driver does not say.
    pub(super) resolution: i32,
    /// Its value then.
    pub(super) first_value: i32,
}

impl SurfaceAxis {
    pub(super) fn of(device: &Device, code: Abs) -> Option<Self> {
        let (_, axis) = device.get_absinfo().ok()?.find(|(found, _)| *found == code)?;
        Some(Self {
            minimum: axis.minimum(),
            maximum: axis.maximum(),
            resolution: axis.resolution(),
            first_value: axis.value(),
        })
    }

    /// How far along its range `value` is, from 0 to 65535.
    pub(super) fn to_wire(self, value: i32) -> u16 {
        let span = (i64::from(self.maximum) - i64::from(self.minimum)).max(1);
        let along = (i64::from(value) - i64::from(self.minimum)).clamp(0, span);
        u16::try_from((along * 0xffff + span / 2) / span).unwrap_or(u16::MAX)
    }
}
