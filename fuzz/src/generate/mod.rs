//! Values built from a fuzzer's choices. Each is one that its wire format holds exactly.

/// A default value with the named fields set: to the expression given, or else to anything.
macro_rules! build {
    ($source:ident, $start:expr => $($field:ident $(= $value:expr)?),* $(,)?) => {{
        let mut built = $start;
        $(built.$field = build!(@value $source $($value)?);)*
        built
    }};
    (@value $source:ident) => { $source.arbitrary()? };
    (@value $source:ident $value:expr) => { $value };
}

mod descriptions;
mod devices;
mod input;
mod output;

use arbitrary::{Result, Unstructured};
use padlink_link::testing::{Capabilities, Incarnation};
use padlink_link::wire::assignments::{Body, Message, PlayerSlot, Reply, Status};

pub(crate) use descriptions::{Parts, controller, parts};
pub(crate) use devices::device_list;
pub(crate) use input::input;
pub(crate) use output::effect;

pub(crate) fn assignments(source: &mut Unstructured) -> Result<Message> {
    Ok(Message {
        request_id: source.arbitrary::<u128>()?.max(1).to_le_bytes(),
        device_id: format!("id{}", text(source)?),
        body: assignments_body(source)?,
    })
}

pub(crate) fn assignments_body(source: &mut Unstructured) -> Result<Body> {
    // Revisions count up from 1, so only a small one can be current.
    let revision = source.arbitrary::<i8>()?.into();
    Ok(match source.int_in_range(0..=2_u8)? {
        0 => Body::Query,
        1 => Body::Set {
            revision,
            slot: source.int_in_range(0..=15)?,
            assigned: source.arbitrary()?,
        },
        _ => {
            use Status::{Busy, Denied, Invalid, Stale, Unavailable};
            let status =
                *source.choose(&[Status::Ok, Denied, Unavailable, Stale, Invalid, Busy])?;
            let slots = (0..source.int_in_range(0..=16)?).map(|index| {
                let (assigned, can_assign) = source.arbitrary()?;
                Ok(PlayerSlot { index, name: text(source)?, assigned, can_assign })
            });
            let slots = slots.collect::<Result<_>>()?;
            Body::Reply(Reply { status, revision, profile: text(source)?, slots })
        }
    })
}

/// PadForge's offer, or any mix of the extensions.
pub(crate) fn capabilities(source: &mut Unstructured) -> Result<Capabilities> {
    if source.ratio(1_u8, 4)? {
        return Ok(Capabilities::default());
    }
    let (process, rekeys) = source.arbitrary::<(bool, bool)>()?;
    let incarnation = Incarnation { process: process.into(), rekeys: rekeys.into() };
    Ok(build!(source, Capabilities::default() => force_refresh, goodbye, echo, recovery,
        descriptions, fragments, admission, key_overlap, trigger_marks, motion_choice, access_notices,
        haptics,
        incarnation = source.arbitrary::<bool>()?.then_some(incarnation),
        owner_only = source.int_in_range(0..=7_u8)? == 7,
    ))
}

/// Up to `most` items. The count comes first, so that one mutation changes little else.
pub(crate) fn several<'a, T, C: FromIterator<T>>(
    source: &mut Unstructured<'a>,
    most: u8,
    mut item: impl FnMut(&mut Unstructured<'a>) -> Result<T>,
) -> Result<C> {
    (0..source.int_in_range(0..=most)?).map(|_| item(source)).collect()
}

fn maybe<'a, T>(
    source: &mut Unstructured<'a>,
    item: impl FnOnce(&mut Unstructured<'a>) -> Result<T>,
) -> Result<Option<T>> {
    source.arbitrary::<bool>()?.then(|| item(source)).transpose()
}

fn text(source: &mut Unstructured) -> Result<String> {
    several(source, 6, Unstructured::arbitrary::<char>)
}

fn float(source: &mut Unstructured) -> Result<f32> {
    Ok(Some(source.arbitrary::<f32>()?).filter(|value| value.is_finite()).unwrap_or_default())
}
