//! A progress line for work that keeps the user waiting.

use std::io::{self, IsTerminal, Write};
use std::pin::pin;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// Awaits `work`. Once it has taken a second, a terminal is told `what` is going on, and for how
/// long. Scripts get nothing.
pub(crate) async fn with_progress<T>(what: &str, work: impl Future<Output = T>) -> T {
    if !io::stderr().is_terminal() {
        return work.await;
    }
    let mut work = pin!(work);
    let mut line = StatusLine::default();
    let mut seconds = 0_u64;
    loop {
        if let Ok(result) = tokio::time::timeout(SECOND, &mut work).await {
            return result;
        }
        seconds += 1;
        line.show(&format!("{what} ({seconds} s)"));
    }
}

/// A line of standard error that is written over, and blanked at the end.
#[derive(Default)]
struct StatusLine {
    width: usize,
}

impl StatusLine {
    fn show(&mut self, text: &str) {
        write!(io::stderr(), "{text:width$}\r", width = self.width).ok();
        self.width = text.len();
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if self.width > 0 {
            self.show("");
        }
    }
}
