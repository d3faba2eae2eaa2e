//! The devices that are present, found without changing anything on them.

use padlink_link::wire::device_list::DeviceInfo;

use super::GamepadOptions;
use super::candidate::Candidate;
use super::os::Scanner;
use super::sdl::Sdl;
use crate::Error;
use crate::identity::Identities;

pub(super) fn list() -> Result<Vec<DeviceInfo>, Error> {
    let sdl = Sdl::start()?;
    let options = GamepadOptions::default();
    sdl.update();
    let mut candidates = Candidate::all_of_sdl(&sdl, &sdl.joysticks(), &options, Vec::new());
    candidates.extend(Scanner::default().scan(&sdl, &options));
    let views = || candidates.iter().map(Candidate::view);
    let displaced: Vec<_> =
        views().map(|view| views().any(|other| other.displaces(view))).collect();

    let mut identities = Identities::default();
    let mut devices = Vec::<DeviceInfo>::new();
    for (mut candidate, displaced) in candidates.into_iter().zip(displaced) {
        let stays_closed = candidate.is_changed_by_opening(&sdl);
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
