//! What is kept of a peer's devices that have gone, so that one that returns shows nothing twice.
//!
//! There are two ways for that to happen. An owner that missed the end of a link takes the next for
//! the same one, and its trailers still hold presses that have been shown. And the frames of a pad
//! that was replugged can overtake the list that removes it, and so be shown before it is added again.

use std::collections::BTreeMap;

use super::frames::ReadPosition;
use crate::controller::RestTracker;

/// One peer's bookmarks, by the slot that each device had. So there are at most 256.
#[derive(Default)]
pub(super) struct Bookmarks(BTreeMap<u8, Bookmark>);

pub(super) struct Bookmark {
    pub(super) id: String,
    pub(super) slot: u8,
    /// Which run of the owner it was. Another run has another clock.
    pub(super) process: Option<u32>,
    pub(super) position: ReadPosition,
    /// The next link may begin in mid-race, which is a bad time to estimate afresh.
    pub(super) rest_tracker: Option<Box<RestTracker>>,
}

impl Bookmarks {
    pub(super) fn insert(&mut self, bookmark: Bookmark) {
        self.0.retain(|_, earlier| earlier.id != bookmark.id);
        self.0.insert(bookmark.slot, bookmark);
    }

    pub(super) fn take(&mut self, id: &str) -> Option<Bookmark> {
        let (_, bookmark) = self.0.extract_if(.., |_, bookmark| bookmark.id == id).next()?;
        Some(bookmark)
    }

    /// Forgets the sequences, which start over on a new link.
    pub(super) fn handle_new_link(&mut self) {
        for bookmark in self.0.values_mut() {
            if let ReadPosition::Sequence(sequence) = &mut bookmark.position {
                *sequence = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bookmark(id: &str, slot: u8) -> Bookmark {
        let position = ReadPosition::Sequence(Some(7));
        Bookmark { id: id.to_owned(), slot, process: None, position, rest_tracker: None }
    }

    #[test]
    fn a_slot_and_an_id_each_have_only_their_latest_bookmark() {
        let mut bookmarks = Bookmarks::default();
        for (id, slot) in [("pad", 0), ("pad", 1), ("wheel", 2), ("mouse", 2)] {
            bookmarks.insert(bookmark(id, slot));
        }
        let slots = ["pad", "pad", "wheel", "mouse"].map(|id| bookmarks.take(id).map(|it| it.slot));
        assert_eq!(slots, [Some(1), None, None, Some(2)]);
    }

    #[test]
    fn only_the_owner_s_time_outlasts_a_link() {
        let mut bookmarks = Bookmarks::default();
        bookmarks.insert(bookmark("pad", 0));
        let timed = ReadPosition::OwnerTime { seen_us: 9 };
        bookmarks.insert(Bookmark { position: timed, ..bookmark("wheel", 1) });
        bookmarks.handle_new_link();
        let positions = ["pad", "wheel"].map(|id| bookmarks.take(id).unwrap().position);
        assert_eq!(positions, [ReadPosition::Sequence(None), timed]);
    }
}
