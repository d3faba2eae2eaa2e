//! Which daRPC version each controller and endpoint agree on, and whether it then works.

use std::ops::RangeInclusive;

use padlink_drpc::model::{CommandKind, Direction, MessageCommand, WalkTarget};
use padlink_drpc::{ClientOptions, EndpointOptions, SessionError, Update, Version};
use serde::Serialize;

use super::Observation;
use crate::drpc::Rig;
use crate::time::seconds;

/// Stands for a version that is yet to come.
const V1_11: Version = Version { major: 1, minor: 11 };
/// Each build of the reference offers one version.
pub(super) const CONTROLLERS: [RangeInclusive<Version>; 5] = [
    Version::V1_7..=Version::V1_7,
    Version::V1_8..=Version::V1_8,
    Version::V1_9..=Version::V1_9,
    Version::V1_10..=Version::V1_10,
    Version::SUPPORTED,
];

/// One endpoint, against each of [`CONTROLLERS`].
#[derive(Debug, Serialize)]
pub(super) struct Negotiation {
    pub(super) endpoint: RangeInclusive<Version>,
    pub(super) outcomes: [Observation; 5],
}

pub(super) fn negotiations() -> Vec<Negotiation> {
    let endpoints = CONTROLLERS.into_iter().chain([Version::V1_10..=V1_11, V1_11..=V1_11]);
    let measure = |endpoint| Negotiation {
        outcomes: CONTROLLERS.map(|controller| negotiate(&endpoint, controller)),
        endpoint,
    };
    endpoints.map(measure).collect()
}

fn negotiate(
    endpoint: &RangeInclusive<Version>,
    controller: RangeInclusive<Version>,
) -> Observation {
    let newest_first = [Version::V1_10, Version::V1_9, Version::V1_8, Version::V1_7];
    let best = newest_first
        .into_iter()
        .find(|version| endpoint.contains(version) && controller.contains(version));
    let mut endpoint_options = EndpointOptions::new(0);
    let mut client_options = ClientOptions::default();
    endpoint_options.versions = endpoint.clone();
    client_options.versions = controller;
    let mut rig = Rig::new(0, endpoint_options);
    rig.follow(client_options);
    rig.world.run_for(seconds(1));

    // A walk, because 1.7 lays out its events differently.
    let commander = rig.commander();
    let before = rig.state().and_then(|it| it.character);
    let walk = CommandKind::Walk { target: WalkTarget::Direction { direction: Direction::North } };
    let sent = rig.world.finish(commander.submit(walk, 1000, 1000)).is_ok();
    // And a line of chat, which 1.10 lays out differently.
    let say = CommandKind::Message { command: MessageCommand::Say { content: "Hello".into() } };
    let sent = sent && rig.world.finish(commander.submit(say, 1000, 1000)).is_ok();
    let followed =
        rig.converge(seconds(1)).is_ok() && rig.state().and_then(|it| it.character) != before;
    match &rig.updates()[..] {
        [Update::Connected(_, version), ..] if Some(*version) == best && sent && followed => {
            Observation::works(version.to_string())
        }
        [Update::Disconnected(SessionError::NoCommonVersion(_))] => {
            Observation::fails("refused").excused_if(best.is_none())
        }
        _ => Observation::fails("no"),
    }
}
