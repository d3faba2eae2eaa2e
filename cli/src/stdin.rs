//! Reading standard input from async code, and taking answers from a terminal.

use std::io;

use padlink_hw::priority::{self, Urgency};
use tokio::sync::mpsc;

use crate::lines;

/// Room for several seconds of sound as hex. A longer line is cut, so it fails to parse.
const MAX_LINE_BYTES: usize = 4 << 20;

/// Starts a thread that reads trimmed lines. The receiver ends when standard input does.
pub(crate) fn read_lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    let read = move || {
        for bytes in lines::bounded(io::stdin().lock(), MAX_LINE_BYTES).map_while(Result::ok) {
            // A script's feedback comes this way.
            priority::raise_this_thread(Urgency::Support);
            let line = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
            if sender.blocking_send(line.trim().to_owned()).is_err() {
                return;
            }
        }
    };
    // Without a thread the receiver ends at once, as it does when there is no input.
    if let Err(error) = std::thread::Builder::new().name("stdin".into()).spawn(read) {
        tracing::warn!("cannot read standard input: {error}");
    }
    receiver
}

pub(crate) fn is_yes(line: &str) -> bool {
    line.eq_ignore_ascii_case("y") || line.eq_ignore_ascii_case("yes")
}

/// Discards unread terminal input. What was typed before a pairing code appeared must not count as
/// the answer to it.
pub(crate) fn discard_pending_input() {
    #[cfg(unix)]
    rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush).ok();
    #[cfg(windows)]
    padlink_hw::system::discard_console_input();
}

/// Whether a person can type to us. A job in the background is stopped if it reads its terminal.
#[cfg(unix)]
pub(crate) fn is_in_foreground() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
}

/// Windows has no background jobs.
#[cfg(windows)]
pub(crate) fn is_in_foreground() -> bool {
    true
}
