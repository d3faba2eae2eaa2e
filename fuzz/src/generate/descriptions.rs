//! Controller descriptions and rests, both valid and invalid.

use arbitrary::{Result, Unstructured};
use padlink_link::controller::{Axis, AxisRest, Description, Rest};
use padlink_link::wire::device_list::{DeviceInfo, device_type};

use super::{maybe, several};

/// What a description is made of, before anything has checked it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    pub(crate) ids: (u16, u16),
    pub(crate) name: Vec<u8>,
    pub(crate) buttons: Vec<u16>,
    pub(crate) axes: Vec<Axis>,
    pub(crate) hats: Vec<u16>,
}

impl Parts {
    pub(crate) fn checked(self) -> Option<Description> {
        Description::new(self.ids, self.name, self.buttons, self.axes, self.hats).ok()
    }

    /// A joystick with these controls, with no description or rest.
    pub(crate) fn record(&self, slot: u8) -> DeviceInfo {
        let count = |items: usize| u8::try_from(items).expect("a few controls");
        let mut hats: Vec<_> = self.hats.iter().map(|half| half / 2).collect();
        hats.sort_unstable();
        hats.dedup();
        let mut device = DeviceInfo::default();
        device.slot = slot;
        device.id = slot.to_string();
        device.device_type = device_type::JOYSTICK;
        [device.axes, device.buttons, device.hats] =
            [self.axes.len(), self.buttons.len(), hats.len()].map(count);
        device
    }
}

/// A joystick that may have a description and a rest, both valid.
pub(crate) fn controller(source: &mut Unstructured, slot: u8) -> Result<DeviceInfo> {
    let parts = valid_parts(source)?;
    let mut device = parts.record(slot);
    let description = parts.checked().expect("a joystick's own codes are allowed");
    device.description = source.ratio(3_u8, 4)?.then_some(description);
    device.rest = maybe(source, rest)?;
    Ok(device)
}

/// A valid description with up to two things changed to arbitrary values.
pub(crate) fn parts(source: &mut Unstructured) -> Result<Parts> {
    let mut parts = valid_parts(source)?;
    for _ in 0..source.int_in_range(0..=2_u8)? {
        match source.int_in_range(0..=5_u8)? {
            0 | 1 => parts.buttons.push(source.int_in_range(0..=0x310)?),
            2 => parts.axes.push(Axis::new(source.int_in_range(0..=0x48)?, 0, 255)),
            3 => parts.hats.push(source.int_in_range(0..=0x48)?),
            4 => parts.name.push(source.arbitrary()?),
            _ => parts
                .axes
                .push(build!(source, Axis::new(0x2d, 0, 1) => minimum, maximum, flat, resolution)),
        }
    }
    Ok(parts)
}

fn valid_parts(source: &mut Unstructured) -> Result<Parts> {
    let name: Vec<_> = several(source, 12, Unstructured::arbitrary::<u8>)?;
    let axis = |source: &mut Unstructured, code| {
        let minimum = source.arbitrary::<i16>()?.into();
        let span = source.int_in_range(1..=1 << 20)?;
        Ok(build!(source, Axis::new(code, minimum, minimum + span) =>
            flat = source.int_in_range(0..=span)?,
            resolution = source.arbitrary::<u8>()?.into(),
        ))
    };
    let axis_codes = some_of(source, (0..0x0b).chain(0x28..0x2d))?;
    Ok(Parts {
        ids: source.arbitrary()?,
        name: Description::safe_name(&name),
        buttons: some_of(source, (0x120..0x13f).chain(0x2c0..0x2d8).chain(0x100..0x109))?,
        hats: some_of(source, 0x10..0x18)?,
        axes: axis_codes.into_iter().map(|code| axis(source, code)).collect::<Result<_>>()?,
    })
}

/// Any subset of `codes`, of which there are at most 64.
fn some_of(source: &mut Unstructured, codes: impl Iterator<Item = u16>) -> Result<Vec<u16>> {
    let mask: u64 = source.arbitrary()?;
    Ok(codes.zip(0..64).filter(|(_, bit)| mask >> bit & 1 == 1).map(|(code, _)| code).collect())
}

fn rest(source: &mut Unstructured) -> Result<Rest> {
    let mut rest = Rest::default();
    for _ in 0..source.int_in_range(0..=6_u8)? {
        let index = source.choose_index(rest.axes.len())?;
        let (stays, value) = source.arbitrary()?;
        rest.axes[index] = if stays { AxisRest::Stays(value) } else { AxisRest::Returns(value) };
    }
    rest.latched = several(source, 5, |source| source.int_in_range(0..=255_usize))?;
    Ok(rest)
}
