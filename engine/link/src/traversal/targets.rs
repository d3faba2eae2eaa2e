//! Where to send probes, given the two routers.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};

use padlink_core::Instant;

use super::candidates::LocalCandidates;
use crate::limits::{MAX_ENDPOINTS, MAX_GUESSES, PREDICTED_RADIUS, PREDICTED_STEPS};
use crate::pacing::TokenBucket;
use crate::side::Side;
use crate::signalling::{CandidateOffer, Nat};

/// Routers leave the ports below this alone.
const FIRST_DYNAMIC_PORT: u16 = 1024;
/// Shares no factor with the number of dynamic ports, so that no guess comes twice.
const SCATTER_STRIDE: u32 = 39_869;

/// The targets of one punch.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct PunchTargets {
    /// What the peer advertised, nearest first. These are probed again and again.
    pub(super) endpoints: Vec<SocketAddr>,
    /// Ports that its router may have opened. Each is probed once.
    pub(super) guesses: Vec<SocketAddr>,
    /// Probe this from many sockets, so that our router opens many ports for the peer to guess.
    pub(super) from_many_ports: Option<SocketAddr>,
}

/// The peer is a padlink, which is choosing its targets from our offer to match ours.
#[derive(Clone, Copy)]
pub(super) struct Coordination {
    pub(super) side: Side,
    /// Picks which ports are guessed.
    pub(super) random: u32,
}

impl PunchTargets {
    pub(super) fn new(
        ours: &LocalCandidates,
        theirs: &CandidateOffer,
        coordination: Option<Coordination>,
    ) -> Self {
        let mut seen = BTreeSet::new();
        let mut is_new =
            |target: &SocketAddr| is_worth_trying(ours, *target) && seen.insert(*target);
        let advertised = theirs.endpoints.iter().copied().take(MAX_ENDPOINTS.into());
        let mut targets =
            Self { endpoints: advertised.filter(&mut is_new).collect(), ..Self::default() };
        targets.endpoints.sort_by_key(|endpoint| !is_private(endpoint.ip()));

        let Some(latest) = theirs.latest.filter(|it| it.port() != 0) else { return targets };
        let ports = match (ours.nat, theirs.nat, coordination) {
            // Each guess uses up a port of ours. Counting at different speeds, the two sides meet
            // however far either router has moved on.
            (Nat::Sequential { .. }, Nat::Sequential { step }, Some(Coordination { side, .. })) => {
                let pace = if side == Side::Initiator { 2 } else { 1 };
                predicted_ports(latest.port(), step * pace, PREDICTED_STEPS, 0)
            }
            (_, Nat::Sequential { step }, _) => {
                predicted_ports(latest.port(), step, PREDICTED_STEPS, PREDICTED_RADIUS)
            }
            (Nat::Cone, Nat::Random, Some(Coordination { random, .. })) => {
                scattered_ports(random).collect()
            }
            (Nat::Random, Nat::Cone, Some(_)) => {
                targets.from_many_ports = Some(latest).filter(|&it| is_worth_trying(ours, it));
                Vec::new()
            }
            _ => Vec::new(),
        };
        let guesses = ports.into_iter().map(|port| SocketAddr::new(latest.ip(), port));
        targets.guesses = guesses.filter(is_new).take(MAX_GUESSES.into()).collect();
        targets
    }

    /// Keeps only the advertised endpoints, unless the rate limit allows one more spray of guesses.
    pub(super) fn limited_by(self, sprays: &mut TokenBucket, now: Instant) -> Self {
        let is_plain = self.guesses.is_empty() && self.from_many_ports.is_none();
        if is_plain || sprays.take(now) {
            self
        } else {
            Self { endpoints: self.endpoints, ..Self::default() }
        }
    }
}

/// Where a computer with the endpoints `own` pings, in order, when it is offered `candidates`.
#[cfg(feature = "testing")]
pub fn first_round(own: Vec<SocketAddr>, candidates: Vec<SocketAddr>) -> Vec<SocketAddr> {
    PunchTargets::new(
        &LocalCandidates { local: own, ..LocalCandidates::default() },
        &candidates.into(),
        None,
    )
    .endpoints
}

/// The next `steps` ports of a sequential router, each followed by its neighbours within `radius`.
pub fn predicted_ports(latest: u16, step: u16, steps: u16, radius: u16) -> Vec<u16> {
    let centres = (1..=steps).map_while(|count| latest.checked_add(count.checked_mul(step)?));
    let around = |centre: u16| {
        (0..=radius).flat_map(move |by| [centre.checked_sub(by), centre.checked_add(by)]).flatten()
    };
    let mut seen = BTreeSet::from([0]);
    centres.flat_map(around).filter(|&port| seen.insert(port)).collect()
}

fn scattered_ports(random: u32) -> impl Iterator<Item = u16> {
    let count = u32::from(u16::MAX - FIRST_DYNAMIC_PORT) + 1;
    let offsets =
        (0..MAX_GUESSES).map(move |n| (random % count + u32::from(n) * SCATTER_STRIDE) % count);
    offsets.filter_map(|offset| u16::try_from(offset).ok()).map(|it| FIRST_DYNAMIC_PORT + it)
}

/// A peer's list must not aim us at ourselves, at a broadcast or multicast group, or at this computer's own services.
fn is_worth_trying(ours: &LocalCandidates, target: SocketAddr) -> bool {
    let ip = target.ip().to_canonical();
    let has = |alike: fn(IpAddr) -> bool| ours.local.iter().any(|local| alike(local.ip()));
    let reachable = match ip {
        _ if ip.is_loopback() => has(|local| local.is_loopback()),
        IpAddr::V4(ip) => !ip.is_broadcast(),
        IpAddr::V6(_) => has(|local| local.is_ipv6()),
    };
    reachable
        && !(ip.is_unspecified()
            || ip.is_multicast()
            || target.port() == 0
            || ours.contains(target))
}

fn is_private(ip: IpAddr) -> bool {
    matches!(ip, IpAddr::V4(ip) if ip.is_private() || ip.is_link_local())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(text: &str) -> Vec<SocketAddr> {
        text.split(' ').map(|it| it.parse().unwrap()).collect()
    }

    #[test]
    fn private_targets_come_first_and_harmful_ones_not_at_all() {
        let ours = LocalCandidates { local: addresses("10.0.0.1:7"), ..LocalCandidates::default() };
        let offered = "203.0.113.7:7 10.0.0.1:7 127.0.0.1:53 [::ffff:127.0.0.1]:53 224.0.0.1:7 \
            255.255.255.255:7 0.0.0.0:7 10.0.0.2:0 [2001:db8::1]:7 10.0.0.2:7 203.0.113.7:7";
        let targets = PunchTargets::new(&ours, &addresses(offered).into(), None);
        assert_eq!(targets.endpoints, addresses("10.0.0.2:7 203.0.113.7:7"));
    }

    #[test]
    fn scattered_guesses_do_not_repeat() {
        assert_eq!(BTreeSet::from_iter(scattered_ports(u32::MAX)).len(), MAX_GUESSES.into());
    }
}
