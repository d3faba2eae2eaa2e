//! A running node's record of its paired peers, and when that record is saved.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use padlink_core::Instant;

use crate::actions::{Actions, Job, ScheduledJob};
use crate::event::OwnedProblem;
use crate::limits::{GUEST_CHECK, LAST_LINKED_STEP_S, MAX_PRESENCE_PEERS, SAVE_GAP};
use crate::signalling::Prefix;
use crate::trust::{Fingerprint, Pairings, Peer, Seat, Secret, Sharing};

/// The [`Pairings`] in force. Any change is saved soon, without the caller having to ask.
pub(crate) struct PeerStore {
    /// Shared with snapshots, so that taking one copies nothing under the node's lock.
    pairings: Arc<Pairings>,
    /// Goes up with each change.
    revision: u64,
    saved_revision: u64,
    autosave: ScheduledJob<()>,
    /// The last automatic save failed, and the user has been told.
    is_failing: bool,
    /// What [`PeerStore::recent`] gives. It is asked for often, and there may be thousands of peers.
    recent: Vec<Fingerprint>,
    recent_internet_peers: Vec<Fingerprint>,
    /// The guest whose time is up first, with that time since 1970.
    next_expiry: Option<(Duration, Fingerprint)>,
}

/// Which peers to choose from.
#[derive(Clone, Copy)]
pub(crate) enum Among {
    All,
    /// Those that may use the internet without being asked.
    InternetPeers,
}

/// The pairings at one moment, to be written to the store.
pub(crate) struct UnsavedPairings {
    pub(crate) pairings: Arc<Pairings>,
    revision: u64,
}

impl PeerStore {
    pub(crate) fn new(pairings: Pairings) -> Self {
        let mut store = Self {
            pairings: Arc::new(pairings),
            revision: 0,
            saved_revision: 0,
            autosave: ScheduledJob::due_now(),
            is_failing: false,
            recent: Vec::new(),
            recent_internet_peers: Vec::new(),
            next_expiry: None,
        };
        store.update_indexes();
        store
    }

    pub(crate) fn pairings(&self) -> &Arc<Pairings> {
        &self.pairings
    }

    pub(crate) fn get(&self, peer: Fingerprint) -> Option<&Peer> {
        self.pairings.peers.get(&peer)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Fingerprint, &Peer)> {
        self.pairings.peers.iter().map(|(&peer, record)| (peer, record))
    }

    /// Every computer, the most recently linked first. An earlier version stored no such time, so a
    /// seat counts next, and then the time of pairing.
    pub(crate) fn by_recency(&self) -> Vec<Fingerprint> {
        let seated: BTreeSet<_> = self.seats().iter().map(|seat| seat.peer).collect();
        let mut peers: Vec<_> = self.all().filter(|(_, record)| !record.is_browser).collect();
        peers.sort_by_cached_key(|(peer, record)| {
            Reverse((record.last_linked_unix_s, seated.contains(peer), record.paired_unix_s))
        });
        peers.into_iter().map(|(peer, _)| peer).collect()
    }

    /// The first [`MAX_PRESENCE_PEERS`] of those.
    pub(crate) fn recent(&self, among: Among) -> &[Fingerprint] {
        match among {
            Among::All => &self.recent,
            Among::InternetPeers => &self.recent_internet_peers,
        }
    }

    pub(crate) fn is_paired(&self, peer: Fingerprint) -> bool {
        self.get(peer).is_some()
    }

    pub(crate) fn is_browser(&self, peer: Fingerprint) -> bool {
        self.get(peer).is_some_and(|record| record.is_browser)
    }

    /// The paired peer whose fingerprint starts with `prefix`.
    pub(crate) fn with_prefix(&self, prefix: Prefix) -> Option<Fingerprint> {
        self.all().map(|(peer, _)| peer).find(|&peer| prefix == peer.into())
    }

    /// The name to show for a peer, paired or not.
    pub(crate) fn label(&self, peer: Fingerprint) -> String {
        self.get(peer).map_or_else(|| peer.short(), Peer::label)
    }

    pub(crate) fn is_gamepad_only(&self, peer: Fingerprint) -> bool {
        self.get(peer).is_none_or(|record| record.gamepad_only)
    }

    pub(crate) fn may_choose_players(&self, peer: Fingerprint) -> bool {
        self.get(peer).is_some_and(|record| record.allow_assignments)
    }

    /// Which of our devices a peer gets. One that is being paired has the default.
    pub(crate) fn sharing(&self, peer: Fingerprint) -> &Sharing {
        self.get(peer).map_or(&Sharing::All, |record| &record.sharing)
    }

    pub(crate) fn rendezvous_secret(&self, peer: Fingerprint) -> Option<&Secret> {
        self.get(peer)?.rendezvous.as_ref()
    }

    pub(crate) fn seats(&self) -> &[Seat] {
        &self.pairings.seats
    }

    /// A guest whose time is up.
    pub(crate) fn expired_guest(&self, unix_time: Duration) -> Option<Fingerprint> {
        let (expiry, peer) = self.next_expiry?;
        (unix_time >= expiry).then_some(peer)
    }

    /// When to ask [`PeerStore::expired_guest`] again.
    pub(crate) fn guest_deadline(&self, now: Instant, unix_time: Duration) -> Instant {
        let wait = |(expiry, _): (Duration, _)| expiry.saturating_sub(unix_time).min(GUEST_CHECK);
        self.next_expiry.map_or(Instant::NEVER, |next| now + wait(next))
    }

    /// Trusts a new peer, whose record has just been saved.
    pub(crate) fn add_saved(&mut self, record: Peer) {
        Arc::make_mut(&mut self.pairings).insert(record);
        self.update_indexes();
    }

    /// Forgets a peer and its seats.
    pub(crate) fn remove(&mut self, peer: Fingerprint) {
        self.change().remove(peer);
        self.update_indexes();
    }

    /// Notes what a new link has shown of its peer. A rendezvous secret that we have is kept.
    pub(crate) fn record_link(
        &mut self,
        peer: Fingerprint,
        host_name: Option<String>,
        dialled: Option<SocketAddr>,
        secret: &Secret,
        unix_s: u64,
    ) {
        self.note_seen(peer, unix_s);
        self.edit(peer, |record| {
            if let Some(host_name) = host_name {
                record.host_name = host_name;
            }
            record.last_address = dialled.or(record.last_address);
            record.rendezvous.get_or_insert_with(|| secret.clone());
        });
    }

    /// Notes that a browser has come, and what it calls itself now.
    pub(crate) fn record_visit(&mut self, browser: Fingerprint, name: String, unix_s: u64) {
        self.note_seen(browser, unix_s);
        self.edit(browser, |record| record.host_name = name);
    }

    /// Notes that a link has begun or ended.
    pub(crate) fn note_seen(&mut self, peer: Fingerprint, unix_s: u64) {
        // Not to the second, or a link that keeps ending would have the file written each time.
        let is_outdated = |last: u64| last.abs_diff(unix_s) >= LAST_LINKED_STEP_S;
        if self.get(peer).is_some_and(|record| record.last_linked_unix_s.is_none_or(is_outdated)) {
            self.edit(peer, |record| record.last_linked_unix_s = Some(unix_s));
        }
    }

    pub(crate) fn set_last_address(&mut self, peer: Fingerprint, address: SocketAddr) {
        self.edit(peer, |record| record.last_address = Some(address));
    }

    pub(crate) fn set_rendezvous_secret(&mut self, peer: Fingerprint, secret: Option<Secret>) {
        self.edit(peer, |record| record.rendezvous = secret);
    }

    /// Applies what the user changed in a copy of a peer's record.
    pub(crate) fn merge_edits(&mut self, peer: Fingerprint, original: &Peer, edited: Peer) {
        self.edit(peer, |record| record.merge_edits(original, edited));
    }

    pub(crate) fn set_seats(&mut self, seats: Vec<Seat>) {
        if seats != self.pairings.seats {
            self.change().seats = seats;
        }
    }

    /// What there is to save, if anything. It stays unsaved until [`PeerStore::mark_saved`].
    pub(crate) fn unsaved(&self) -> Option<UnsavedPairings> {
        let snapshot =
            || UnsavedPairings { pairings: self.pairings.clone(), revision: self.revision };
        (self.revision != self.saved_revision).then(snapshot)
    }

    pub(crate) fn mark_saved(&mut self, saved: &UnsavedPairings) {
        self.saved_revision = saved.revision;
    }

    /// Has any change saved, and keeps trying if that fails.
    pub(crate) fn poll(&mut self, now: Instant, actions: &mut Actions) {
        let is_unsaved = self.revision != self.saved_revision;
        self.autosave.start_if_due(now, || is_unsaved.then(|| actions.start(Job::SaveChanges)));
        let Some(result) = self.autosave.poll_result() else { return };
        self.autosave.schedule(now + SAVE_GAP);

        let was_failing = std::mem::replace(&mut self.is_failing, result.is_err());
        if let Err(error) = result
            && !was_failing
        {
            actions.report(OwnedProblem::SaveFailed { error });
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        match self.autosave {
            ScheduledJob::Blocked if self.revision != self.saved_revision => Instant::default(),
            _ => self.autosave.deadline(),
        }
    }

    fn edit(&mut self, peer: Fingerprint, edit: impl FnOnce(&mut Peer)) {
        let Some(mut record) = self.get(peer).cloned() else { return };
        edit(&mut record);
        if self.get(peer) != Some(&record) {
            self.change().peers.insert(peer, record);
            self.update_indexes();
        }
    }

    fn update_indexes(&mut self) {
        let all = self.by_recency();
        let uses_internet = |peer: &&Fingerprint| self.pairings.peers[peer].internet;
        self.recent_internet_peers =
            all.iter().filter(uses_internet).take(MAX_PRESENCE_PEERS).copied().collect();
        self.recent = all.into_iter().take(MAX_PRESENCE_PEERS).collect();
        let expiries = self.all().filter_map(|(peer, record)| {
            Some((Duration::from_secs(record.expiry_unix_s()?), peer))
        });
        self.next_expiry = expiries.min();
    }

    fn change(&mut self) -> &mut Pairings {
        self.revision += 1;
        Arc::make_mut(&mut self.pairings)
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::event::OwnedEvent;
    use crate::pacing::at_ms;
    use crate::test_support::{address, identity, paired_with};

    #[test]
    fn a_change_made_during_a_save_is_still_unsaved_after_it() {
        let peer = identity(2).fingerprint();
        let mut peers = paired_with(&[&identity(2)]);
        peers.set_seats(Vec::new());
        assert!(peers.unsaved().is_none(), "setting the same value is no change");

        peers.set_last_address(peer, address("10.0.0.1:1"));
        let being_saved = peers.unsaved().unwrap();
        peers.set_last_address(peer, address("10.0.0.2:1"));
        peers.mark_saved(&being_saved);

        assert_eq!(being_saved.pairings.peers[&peer].last_address, Some(address("10.0.0.1:1")));
        assert_eq!(
            peers.unsaved().unwrap().pairings.peers[&peer].last_address,
            Some(address("10.0.0.2:1"))
        );
    }

    #[test]
    fn a_failing_save_is_tried_each_second_and_reported_once() {
        let mut peers = paired_with(&[&identity(2)]);
        let mut actions = Actions::default();
        peers.set_last_address(identity(2).fingerprint(), address("10.0.0.1:1"));

        let mut tried_at_ms = Vec::new();
        for ms in (0..2500).step_by(100) {
            peers.poll(at_ms(ms), &mut actions);
            for job in actions.take_jobs() {
                let Job::SaveChanges(reply) = job else { panic!("it is not a save") };
                reply.send(Err(io::ErrorKind::StorageFull.into()));
                tried_at_ms.push(ms);
            }
            peers.poll(at_ms(ms), &mut actions);
        }

        assert_eq!(tried_at_ms, [0, 1000, 2000]);
        let events = actions.take_events();
        assert!(matches!(events[..], [OwnedEvent::Problem(OwnedProblem::SaveFailed { .. })]));
    }
}
