use std::collections::VecDeque;

use super::Nonce;
use crate::limits::{KNOCKS, MAX_KNOCKERS};
use crate::session::Route;

/// Counts pings that we did not ask for. Their source may be forged, so it is answered only once
/// it has sent as many bytes as the answer can come to.
#[derive(Default)]
pub(crate) struct Knocks(VecDeque<((Route, Nonce), u8)>);

impl Knocks {
    /// Says whether this ping completes the price, which is then spent.
    pub(crate) fn count(&mut self, from: Route, nonce: Nonce) -> bool {
        let place = self.0.iter().position(|(knocker, _)| *knocker == (from, nonce));
        let count = place.and_then(|place| self.0.remove(place)).map_or(1, |(_, count)| count + 1);
        if count < KNOCKS {
            self.0.push_front(((from, nonce), count));
            self.0.truncate(MAX_KNOCKERS);
        }
        count == KNOCKS
    }
}
