//! Which daRPC version each controller and endpoint agree on, and whether it then works.

use std::ops::RangeInclusive;

use padlink_drpc::model::{CommandKind, Direction, WalkTarget};
use padlink_drpc::{ClientOptions, EndpointOptions, SessionError, Update, Version};
use serde::Serialize;

use super::Outcome;
use crate::drpc::Rig;
use crate::seconds;

const V1_10: Version = Version { major: 1, minor: 10 };
/// Each build of the reference offers one version.
pub(super) const CONTROLLERS: [RangeInclusive<Version>; 4] = [
    Version::V1_7..=Version::V1_7,
    Version::V1_8..=Version::V1_8,
    Version::V1_9..=Version::V1_9,
    Version::SPOKEN,
];

/// One endpoint, against each of [`CONTROLLERS`].
#[derive(Debug, Serialize)]
pub(super) struct Negotiation {
    pub(super) endpoint: RangeInclusive<Version>,
    pub(super) outcomes: [Outcome; 4],
}

pub(super) fn negotiations() -> Vec<Negotiation> {
    let endpoints = CONTROLLERS.into_iter().chain([Version::V1_9..=V1_10, V1_10..=V1_10]);
    let measure = |endpoint| Negotiation {
        outcomes: CONTROLLERS.map(|controller| meet(&endpoint, controller)),
        endpoint,
    };
    endpoints.map(measure).collect()
}

fn meet(endpoint: &RangeInclusive<Version>, controller: RangeInclusive<Version>) -> Outcome {
    let newest_first = [Version::V1_9, Version::V1_8, Version::V1_7];
    let best = newest_first.into_iter().find(|it| endpoint.contains(it) && controller.contains(it));
    let (mut served, mut asked) = (EndpointOptions::new(0), ClientOptions::default());
    (served.versions, asked.versions) = (endpoint.clone(), controller);
    let mut rig = Rig::new(0, served);
    rig.follow(asked);
    rig.world.run_for(seconds(1));

    // A walk, because 1.7 lays out its events differently.
    let (commander, before) = (rig.commander(), rig.state().and_then(|it| it.character));
    let walk = CommandKind::Walk { target: WalkTarget::Direction { direction: Direction::North } };
    let sent = rig.world.finish(commander.submit(walk, 1000, 1000)).is_ok();
    let followed =
        rig.converge(seconds(1)).is_ok() && rig.state().and_then(|it| it.character) != before;
    match &rig.updates()[..] {
        [Update::Connected(_, version), ..] if Some(*version) == best && sent && followed => {
            Outcome::works(version.to_string())
        }
        [Update::Disconnected(SessionError::NoCommonVersion(_))] => {
            Outcome::fails("refused").excused_if(best.is_none())
        }
        _ => Outcome::fails("no"),
    }
}
