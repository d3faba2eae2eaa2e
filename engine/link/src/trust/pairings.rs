//! What a node remembers of its peers, and the port through which that is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::SocketAddr;

use async_trait::async_trait;

use super::{Fingerprint, PublicKey, Secret};
use crate::map::PeerMaps;
use crate::names::fold_name;
use crate::player::Player;

/// The fewest digits of a fingerprint that select a peer.
const SHORT_PREFIX_DIGITS: usize = 4;
/// The fewest that outrank a host name. Every fingerprint that padlink prints has this many.
const LONG_PREFIX_DIGITS: usize = 8;

/// Where [`Pairings`] are kept between runs.
#[async_trait]
pub trait TrustStore: Send + Sync {
    /// Replaces what is stored, wholly or not at all. A node never has two saves under way.
    async fn save(&self, pairings: &Pairings) -> io::Result<()>;
}

/// All that a node remembers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pairings {
    /// The computers that it trusts, by the fingerprint of their key.
    pub peers: BTreeMap<Fingerprint, Peer>,
    /// Which player their devices are, longest absent first.
    pub seats: Vec<Seat>,
}

impl Pairings {
    /// Adds `peer`, or replaces the one with its key.
    pub fn insert(&mut self, peer: Peer) {
        self.peers.insert(peer.public_key.fingerprint(), peer);
    }

    /// Forgets a peer and its devices.
    pub fn remove(&mut self, peer: Fingerprint) -> Option<Peer> {
        self.seats.retain(|seat| seat.peer != peer);
        self.peers.remove(&peer)
    }

    /// Each peer's [label](Peer::label), followed by its short fingerprint if another has the same.
    pub fn distinct_labels(&self) -> BTreeMap<Fingerprint, String> {
        let mut uses = BTreeMap::<String, usize>::new();
        for peer in self.peers.values() {
            *uses.entry(fold_name(&peer.label())).or_default() += 1;
        }
        let distinct = |(&fingerprint, peer): (&Fingerprint, &Peer)| match peer.label() {
            label if uses[&fold_name(&label)] == 1 => (fingerprint, label),
            label => (fingerprint, format!("{label} ({})", fingerprint.short())),
        };
        self.peers.iter().map(distinct).collect()
    }

    /// The peers that a person may mean by `text`. If there are several, ask which.
    ///
    /// The user's own name for a peer comes first, and then eight or more leading digits of a
    /// fingerprint. A peer chooses its host name, and can make keys until a few digits suit it. So
    /// a host name and four to seven digits come last, and rank equally. Names are compared by
    /// [`fold_name`](crate::fold_name), and digits may have spaces between them.
    pub fn matching(&self, text: &str) -> Vec<Fingerprint> {
        self.matching_among(text, |_| true)
    }

    /// The same, of those that can be dialled. A browser must not take a computer's name from it.
    pub(crate) fn computers_matching(&self, text: &str) -> Vec<Fingerprint> {
        self.matching_among(text, |peer| !peer.is_browser)
    }

    fn matching_among(&self, text: &str, is_wanted: fn(&Peer) -> bool) -> Vec<Fingerprint> {
        let name = fold_name(text);
        let digits: String = name.split_whitespace().collect();
        let has_name = |candidate: &str| !candidate.is_empty() && fold_name(candidate) == name;
        let rank = |fingerprint: &Fingerprint, peer: &Peer| {
            let has_digits = fingerprint.to_string().starts_with(&digits);
            if has_name(&peer.name) {
                Some(Match::UsersName)
            } else if has_digits && digits.len() >= LONG_PREFIX_DIGITS {
                Some(Match::LongPrefix)
            } else if (has_digits && digits.len() >= SHORT_PREFIX_DIGITS)
                || has_name(&peer.host_name)
            {
                Some(Match::PeersChoice)
            } else {
                None
            }
        };
        let wanted = self.peers.iter().filter(|(_, peer)| is_wanted(peer));
        let ranked: Vec<_> =
            wanted.filter_map(|(key, peer)| Some((rank(key, peer)?, *key))).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, key)| key).collect()
    }
}

/// How some text picks out a peer, the most trustworthy way first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    UsersName,
    LongPrefix,
    PeersChoice,
}

/// A paired computer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peer {
    /// The key that it must prove.
    pub public_key: PublicKey,
    /// The user's name for it, or empty.
    pub name: String,
    /// What it calls itself. This is the peer's text: escape it before showing it.
    pub host_name: String,
    /// When it was paired, in seconds since 1970.
    pub paired_unix_s: u64,
    /// When its latest link began or ended, in seconds since 1970 and to within a minute.
    pub last_linked_unix_s: Option<u64>,
    /// Where it was last reached.
    pub last_address: Option<SocketAddr>,
    /// Whether we dial it unasked.
    pub reconnect: bool,
    /// Whether its keyboards and pointers are kept out.
    pub gamepad_only: bool,
    /// Whether it may choose which player its devices are here.
    pub allow_assignments: bool,
    /// Whether it is looked for, and awaited, across the internet without being asked.
    pub internet: bool,
    /// Which of our devices it gets.
    pub sharing: Sharing,
    /// The secret by which the pair find each other across the internet.
    pub rendezvous: Option<Secret>,
    /// If it is a guest, how many seconds after `paired_unix_s` it is unpaired.
    pub guest_for_s: Option<u64>,
    /// What is changed in its controllers before a game here sees them.
    pub maps: PeerMaps,
    /// Whether it is a browser that plays through the pad page. It is never dialled, and its key is
    /// one that no computer can prove.
    pub is_browser: bool,
}

impl Peer {
    /// A peer with the defaults of a new pairing: reconnected, gamepad-only, offered everything.
    pub fn new(public_key: PublicKey) -> Self {
        Self {
            public_key,
            name: String::new(),
            host_name: String::new(),
            paired_unix_s: 0,
            last_linked_unix_s: None,
            last_address: None,
            reconnect: true,
            gamepad_only: true,
            allow_assignments: false,
            internet: false,
            sharing: Sharing::default(),
            rendezvous: None,
            guest_for_s: None,
            maps: PeerMaps::default(),
            is_browser: false,
        }
    }

    /// If it is a guest, when it is unpaired, in seconds since 1970.
    pub fn expiry_unix_s(&self) -> Option<u64> {
        Some(self.paired_unix_s.saturating_add(self.guest_for_s?))
    }

    /// Copies each field of `edited` that differs from `original`, except what the peer is. The other
    /// fields keep any value that they have been given since `original` was read.
    pub(crate) fn merge_edits(&mut self, original: &Self, edited: Self) {
        macro_rules! merge {
            ($($field:ident),*) => {
                // This pattern stops compiling if a new field is not listed below.
                let Self { public_key: _, is_browser: _, $($field),* } = edited;
                $(if $field != original.$field {
                    self.$field = $field;
                })*
            };
        }
        merge!(
            name,
            host_name,
            paired_unix_s,
            last_linked_unix_s,
            last_address,
            reconnect,
            gamepad_only,
            allow_assignments,
            internet,
            sharing,
            rendezvous,
            guest_for_s,
            maps
        );
    }

    /// The name to show: the user's name for it, else its own, else its short fingerprint.
    pub fn label(&self) -> String {
        let name = [&self.name, &self.host_name].into_iter().find(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| self.public_key.fingerprint().short())
    }
}

/// Which of our devices one peer gets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sharing {
    /// Every device that the node shares.
    #[default]
    All,
    /// Only the devices with these ids.
    Only(BTreeSet<String>),
}

impl Sharing {
    pub(crate) fn includes(&self, id: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(id),
        }
    }
}

/// A player that one remote device is. A device that feeds several has a seat for each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seat {
    /// The device's owner.
    pub peer: Fingerprint,
    /// The device's id.
    pub id: String,
    /// `None` if the user took it off its player.
    pub player: Option<Player>,
}

impl Seat {
    /// The seat of `peer`'s device `id`, as a store reads it back.
    pub fn new(peer: Fingerprint, id: String, player: Option<Player>) -> Self {
        Self { peer, id, player }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_cannot_take_over_a_name_that_the_user_gave_another() {
        let mut pairings = Pairings::default();
        let named = PublicKey([1; 32]);
        let impostor = PublicKey([2; 32]);
        pairings.insert(Peer { name: "Den".into(), ..Peer::new(named) });
        pairings.insert(Peer { host_name: "den".into(), ..Peer::new(impostor) });

        assert_eq!(pairings.matching("DEN"), [named.fingerprint()]);
        assert_eq!(pairings.matching(&impostor.fingerprint().short()), [impostor.fingerprint()]);
        assert_eq!(pairings.matching(""), []);
    }

    #[test]
    fn a_host_name_loses_to_a_long_prefix_and_ties_with_a_short_one() {
        let den = PublicKey([1; 32]);
        let guest = PublicKey([2; 32]);
        let digits = den.fingerprint().to_string();
        for (text, matches) in
            [(&digits[..], 1), (&digits[..8], 1), (&digits[..7], 2), (&digits[..4], 2)]
        {
            let mut pairings = Pairings::default();
            pairings.insert(Peer::new(den));
            pairings.insert(Peer { host_name: text.into(), ..Peer::new(guest) });

            let found = pairings.matching(text);
            assert!(found.contains(&den.fingerprint()) && found.len() == matches, "{text}");
        }
    }

    #[test]
    fn an_edit_keeps_the_key_and_what_changed_meanwhile() {
        let original = Peer::new(PublicKey([1; 32]));
        let edited = Peer { name: "den".into(), ..Peer::new(PublicKey([2; 32])) };
        let mut current = Peer { host_name: "deck".into(), ..original.clone() };

        current.merge_edits(&original, edited);

        assert_eq!(current, Peer { name: "den".into(), host_name: "deck".into(), ..original });
    }
}
