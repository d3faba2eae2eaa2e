//! Paired peers find each other through presence records in the DHT. This writes and reads them.

use std::net::SocketAddr;

use padlink_core::Instant;

use super::Time;
use super::connectivity::Connectivity;
use crate::actions::{Actions, DhtPut, InternetJob, ScheduledJob};
use crate::internet::Mailbox;
use crate::limits::{DHT_POLL, DHT_POLL_SLOW, PRESENCE_LIFE_S, PRESENCE_REFRESH};
use crate::pacing::Backoff;
use crate::signalling::{CandidateOffer, PresenceRecord};
use crate::trust::{Fingerprint, PublicKey, Secret};

/// Tells one peer where we are, and again whenever that changes.
pub(super) struct PresencePublisher {
    put: ScheduledJob<()>,
    /// The secret and the addresses of the last record.
    last_attempted: Option<(Secret, Vec<SocketAddr>)>,
    sequence: i64,
}

impl Default for PresencePublisher {
    fn default() -> Self {
        Self { put: ScheduledJob::due_now(), last_attempted: None, sequence: 0 }
    }
}

impl PresencePublisher {
    /// Publishes nothing until our addresses are known, and the pair has a rendezvous `secret`.
    pub(super) fn poll(
        &mut self,
        time: Time,
        peer: Fingerprint,
        secret: Option<&Secret>,
        connectivity: &Connectivity,
        actions: &mut Actions,
    ) {
        if let Some(result) = self.put.poll_result() {
            let wait = if result.is_ok() { PRESENCE_REFRESH } else { DHT_POLL_SLOW };
            self.put.schedule(time.now + wait);
        }
        let current = secret.zip(connectivity.prober.result().map(|ours| ours.offer()));
        if let Some((secret, offer)) = &current
            && !self.put.is_running()
            && self.differs_from_last(secret, offer)
        {
            self.put.schedule(time.now);
        }

        self.put.start_if_due(time.now, || {
            let (secret, offer) = current?;
            let issued_unix_s = time.unix_s();
            self.sequence = issued_unix_s.max(self.sequence) + 1;
            // Each of the pair has an address of its own, chosen by the order of their fingerprints.
            let has_higher_fingerprint = connectivity.fingerprint() > peer;
            let put = DhtPut {
                mailbox: Mailbox::for_presence(
                    secret,
                    connectivity.our_key(),
                    has_higher_fingerprint,
                ),
                signer: None,
                sequence: self.sequence,
                record: PresenceRecord::new(issued_unix_s, issued_unix_s + PRESENCE_LIFE_S, &offer)
                    .encode(),
            };
            self.last_attempted = Some((secret.clone(), offer.endpoints));
            Some(actions.start(|reply| InternetJob::DhtPut(Box::new(put), reply)))
        });
    }

    pub(super) fn deadline(&self) -> Instant {
        self.put.deadline()
    }

    fn differs_from_last(&self, secret: &Secret, offer: &CandidateOffer) -> bool {
        let Some((last_secret, last_endpoints)) = &self.last_attempted else { return true };
        last_secret != secret || *last_endpoints != offer.endpoints
    }
}

/// Follows where one peer says that it is.
pub(super) struct PresenceReader {
    mailbox: Mailbox,
    get: ScheduledJob<Option<Vec<u8>>>,
    poll_backoff: Backoff,
    latest: Option<PresenceRecord>,
}

impl PresenceReader {
    pub(super) fn new(secret: &Secret, peer: PublicKey, ours: Fingerprint) -> Self {
        Self {
            mailbox: Mailbox::for_presence(secret, peer, peer.fingerprint() > ours),
            // It has no deadline until it is first polled, which starts the first read.
            get: ScheduledJob::Blocked,
            poll_backoff: Backoff::new(DHT_POLL),
            latest: None,
        }
    }

    /// The peer's addresses, each time that a new record is found which has not expired.
    pub(super) fn poll(&mut self, time: Time, actions: &mut Actions) -> Option<CandidateOffer> {
        self.get.start_if_due(time.now, || {
            Some(actions.start(|reply| InternetJob::DhtGet(self.mailbox.clone(), reply)))
        });
        let result = self.get.poll_result()?;
        self.get.schedule(time.now + self.poll_backoff.next_wait(DHT_POLL_SLOW));

        // A failed read, an empty address and a malformed record all mean: look again later.
        let Ok(Some(bytes)) = result else { return None };
        let record = PresenceRecord::decode(&bytes).ok()?;
        if record.expiry_unix_s < time.unix_s() || self.latest.as_ref() == Some(&record) {
            return None;
        }
        Some(self.latest.insert(record).offer())
    }

    pub(super) fn deadline(&self) -> Instant {
        self.get.deadline()
    }
}
