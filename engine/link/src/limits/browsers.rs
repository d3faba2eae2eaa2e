//! The timers and bounds for browsers that act as pads.

use std::time::Duration;

use super::{millis, seconds};

/// The pads that one browser may have.
pub(crate) const MAX_PADS: u8 = 8;
/// Browsers that play, or wait for the user's answer. It is twice the number of players.
pub(crate) const MAX_BROWSERS: usize = 32;
/// Pages that have yet to say hello. One more ends the oldest, so idle ones keep nobody out.
pub(crate) const MAX_GREETINGS: usize = 32;
/// How long a page has to say hello.
pub(crate) const GREETING_TIMEOUT: Duration = seconds(10);
/// How often a page is pinged. It stops its motors if it hears nothing for 500 ms.
pub(crate) const PING_GAP: Duration = millis(200);
/// A page may send one message in this time: twice what eight pads make at a browser's 250 Hz.
pub(crate) const MESSAGE_GAP: Duration = Duration::from_micros(250);
/// The messages that it may send at once, as it does after an outage.
pub(crate) const MESSAGE_BURST: u32 = 8000;
/// Messages that wait for a page to read them. Beyond this, it is told only the latest news.
pub(crate) const MAX_UNSENT: usize = 32;
/// The random bytes in a link's secret. The user approves each browser too, so it can be short
/// enough to type.
pub(crate) const LINK_SECRET_BYTES: usize = 10;
