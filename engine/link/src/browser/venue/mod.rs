//! Where a browser's pads play: at this computer, or at its peers.

mod at_peers;
mod here;

use padlink_core::Instant;

use super::host::Host;
use super::message::PadNews;
use super::pad::Pad;
use crate::effects::Playing;
use crate::trust::Fingerprint;
use crate::wire::input::InputState;

/// The part of the node that one browser's pads are given to.
pub(super) trait Venue: Send {
    /// Makes `pads` all that the browser has here. Those that are offline keep their places.
    fn list(&mut self, host: &mut Host, pads: &[Pad]);

    /// Says that a pad which is no longer listed will not be back, so that no game keeps it.
    fn withdraw(&mut self, host: &mut Host, id: &str);

    /// Shows a state, and returns the deadline that it creates.
    fn show(&mut self, host: &mut Host, pad: &Pad, state: &InputState) -> Instant;

    /// What the page should know of a pad now.
    fn news_of(&self, host: &Host, pad: &Pad) -> PadNews;

    /// Takes up any change in what the user allows the browser.
    fn follow_access(&mut self, _host: &mut Host, _pads: &[Pad]) {}

    /// Removes every pad. Unless that is `for_good`, games keep theirs for a while.
    fn close(&mut self, host: &mut Host, pads: &[Pad], for_good: bool);
}

pub(super) fn venue_for(host: &Host, browser: Fingerprint) -> Box<dyn Venue> {
    if host.consumes {
        Box::new(here::Here::new(browser))
    } else {
        Box::new(at_peers::AtPeers::new(host, browser))
    }
}

fn rumble_of(playing: Playing) -> [u16; 4] {
    let [strong, weak] = playing.motors;
    let [left_trigger, right_trigger] = playing.trigger_motors;
    [strong, weak, left_trigger, right_trigger]
}
