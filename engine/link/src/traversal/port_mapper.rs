//! Asks the router to forward a port to us, and asks again before the lease runs out.

use std::net::SocketAddr;

use padlink_core::Instant;

use super::candidates::LocalCandidates;
use crate::actions::{Actions, InternetJob, ScheduledJob};
use crate::limits::MAPPING_LEASE;

pub(super) struct PortMapper {
    request: ScheduledJob<SocketAddr>,
    mapped: Option<SocketAddr>,
    /// The prober's count of moves. A mapping does not outlast one.
    moves: u32,
}

impl Default for PortMapper {
    fn default() -> Self {
        Self { request: ScheduledJob::Blocked, mapped: None, moves: 0 }
    }
}

impl PortMapper {
    /// The public address that the router forwards to us.
    pub(super) fn mapped(&self) -> Option<SocketAddr> {
        self.mapped
    }

    pub(super) fn poll(
        &mut self,
        now: Instant,
        is_needed: bool,
        moves: u32,
        ours: &LocalCandidates,
        actions: &mut Actions,
    ) {
        if !is_needed || moves != self.moves {
            *self = Self { moves, ..Self::default() };
        }
        let is_behind_router = ours.public.is_some_and(|public| !ours.local.contains(&public));
        let start = || {
            (is_needed && is_behind_router)
                .then(|| actions.start(|reply| InternetJob::MapPort(MAPPING_LEASE, reply)))
        };
        self.request.start_if_due(now, start);
        if let Some(result) = self.request.poll_result() {
            // Behind a second router, the outside of the first is still not a public address.
            let public_ip = ours.public.map(|public| public.ip());
            self.mapped = result.ok().filter(|mapped| Some(mapped.ip()) == public_ip);
            self.request.schedule(now + MAPPING_LEASE / 2);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        self.request.deadline()
    }
}
