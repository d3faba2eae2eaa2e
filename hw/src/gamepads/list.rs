//! The devices that are present, found without changing anything on them.

use padlink_link::wire::device_list::DeviceInfo;

use super::candidate::{Candidate, Way};
use super::sdl::{Event, Sdl};
use crate::Error;
use crate::identity::Identities;

pub(super) fn list() -> Result<Vec<DeviceInfo>, Error> {
    let sdl = Sdl::start()?;
    sdl.update();
    let events = std::iter::from_fn(|| sdl.next_event());
    let ids: Vec<_> = events.filter(|it| matches!(it.1, Event::Added)).map(|it| it.0).collect();
    let candidates = Candidate::all(&sdl, &ids);
    let ways = || candidates.iter().map(|it| Way(&it.node, &it.info));
    let displaced: Vec<_> = ways().map(|way| ways().any(|other| other.displaces(way))).collect();

    let (mut identities, mut devices) = (Identities::default(), Vec::<DeviceInfo>::new());
    for (mut candidate, displaced) in candidates.into_iter().zip(displaced) {
        let stays_closed = sdl.drives_directly(candidate.sdl_id);
        if displaced || (!stays_closed && candidate.open(&sdl).is_none()) {
            continue;
        }
        if !stays_closed || candidate.knows_its_serial() {
            let in_use = |id: &str| devices.iter().any(|device| device.id == id);
            candidate.info.id = identities.assign(&candidate.info, candidate.node.port(), in_use);
        }
        devices.push(candidate.info);
    }
    Ok(devices)
}
