//! P10: a virtual pad is a copy of the real one, with its ids, its sensors, and every control's
//! code and range. That each control then moves is checked in `convergence`.

use padlink_link::wire::device_list::DeviceInfo;

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::topology::HostId;
use crate::trace::TraceEvent;

pub(super) struct Copies;

impl Checker for Copies {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let TraceEvent::PadCopies(copy) = event else { return Ok(()) };
        let Some(device) = view.device(&copy.id) else { return Ok(()) };
        let real = view.plan.devices[device.0].info();
        let id = &real.id;
        view.count(host, Obligation::Copy);
        require!(host, outline(copy) == outline(&real), "made {:?} of {id}", outline(copy));
        if real.description.is_some() {
            view.count(host, Obligation::DescribedCopy);
            require!(host, copy.description == real.description, "lost the codes of {id}");
            require!(host, copy.rest.is_some(), "was not told where {id} rests");
        }
        Ok(())
    }
}

/// What a game sees of a device before it moves.
fn outline(info: &DeviceInfo) -> ([u16; 2], [u8; 3], [bool; 4]) {
    (
        [info.vendor_id, info.product_id],
        [info.axis_count(), info.button_count(), info.hats],
        [info.gyro, info.accel, info.rumble, info.haptic],
    )
}
