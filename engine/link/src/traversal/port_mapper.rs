//! Asks the router to forward a port to us, and asks again before the lease runs out.

use std::net::SocketAddr;

use padlink_core::Instant;

use super::candidates::LocalCandidates;
use crate::actions::{Actions, InternetJob, ScheduledJob};
use crate::internet::PortLease;
use crate::limits::{CODE_AWAITS_MAPPING, MAPPING_LEASE, MAPPING_RENEWAL_GAP};

pub(super) struct PortMapper {
    request: ScheduledJob<PortLease>,
    mapped: Option<SocketAddr>,
    mapped_until: Instant,
    /// Until when the answer to the first request is worth waiting for.
    first_answer_by: Option<Instant>,
    /// The prober's count of moves. A mapping does not outlast one.
    moves: u32,
}

impl Default for PortMapper {
    fn default() -> Self {
        Self {
            request: ScheduledJob::Blocked,
            mapped: None,
            mapped_until: Instant::default(),
            first_answer_by: None,
            moves: 0,
        }
    }
}

impl PortMapper {
    /// The public address that the router forwards to us.
    pub(super) fn mapped(&self) -> Option<SocketAddr> {
        self.mapped
    }

    /// Whether the router has only just been asked, and may be about to grant a port.
    pub(super) fn expects_answer(&self) -> bool {
        self.first_answer_by.is_some()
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
        let was_never_asked = matches!(self.request, ScheduledJob::Blocked);
        self.request.start_if_due(now, start);
        if was_never_asked && self.request.is_running() {
            self.first_answer_by = Some(now + CODE_AWAITS_MAPPING);
        }
        if let Some(result) = self.request.poll_result() {
            // Behind a second router, the outside of the first is still not a public address.
            let public_ip = ours.public.map(|public| public.ip());
            let lease = result.ok().filter(|lease| Some(lease.address.ip()) == public_ip);
            match lease {
                Some(lease) => {
                    self.mapped = Some(lease.address);
                    self.mapped_until = now + lease.granted.min(MAPPING_LEASE);
                }
                // One lost answer does not end a mapping, which a code may name.
                None => _ = self.mapped.take_if(|_| now >= self.mapped_until),
            }
            let left = self.mapped.map_or(MAPPING_LEASE, |_| self.mapped_until - now);
            self.request.schedule(now + (left / 2).max(MAPPING_RENEWAL_GAP));
        }
        self.first_answer_by.take_if(|by| now >= *by || !self.request.is_running());
    }

    pub(super) fn deadline(&self) -> Instant {
        self.request.deadline().min(self.first_answer_by.unwrap_or(Instant::NEVER))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::actions::Job;
    use crate::pacing::at_ms;

    #[test]
    fn a_lease_is_renewed_halfway_through_what_was_granted() {
        let public = SocketAddr::from(([203, 0, 113, 1], 9));
        let ours = LocalCandidates { public: Some(public), ..LocalCandidates::default() };
        for (granted_s, renewal_ms) in [(120, 60_000), (0, 5000), (86_400, 600_000)] {
            let mut mapper = PortMapper::default();
            let actions = &mut Actions::default();
            mapper.poll(at_ms(0), true, 0, &ours, actions);
            let Job::Internet(InternetJob::MapPort(_, reply)) = actions.take_jobs().remove(0)
            else {
                panic!("it has no other jobs");
            };
            reply.send(Ok(PortLease::new(public, Duration::from_secs(granted_s))));
            mapper.poll(at_ms(0), true, 0, &ours, actions);
            assert_eq!((mapper.mapped(), mapper.deadline()), (Some(public), at_ms(renewal_ms)));
        }
    }

    #[test]
    fn a_failed_renewal_leaves_the_mapping_until_its_lease_is_over() {
        let public = SocketAddr::from(([203, 0, 113, 1], 9));
        let ours = LocalCandidates { public: Some(public), ..LocalCandidates::default() };
        let mut mapper = PortMapper::default();
        let mut answer = |ms, result| {
            let actions = &mut Actions::default();
            mapper.poll(at_ms(ms), true, 0, &ours, actions);
            let Job::Internet(InternetJob::MapPort(_, reply)) = actions.take_jobs().remove(0)
            else {
                panic!("it has no other jobs");
            };
            reply.send(result);
            mapper.poll(at_ms(ms), true, 0, &ours, actions);
            (mapper.mapped(), mapper.deadline())
        };
        let silence = || Err(std::io::ErrorKind::TimedOut.into());
        answer(0, Ok(PortLease::new(public, Duration::from_secs(120))));
        assert_eq!(answer(60_000, silence()), (Some(public), at_ms(90_000)));
        assert_eq!(answer(120_000, silence()), (None, at_ms(720_000)));
    }
}
