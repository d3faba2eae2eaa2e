//! The log, on standard error.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use super::history;
use super::writer::{NonBlockingWriter, StdStream, overflow_text};

/// Logs warnings from now on, and if `verbose` details too, each with its time.
pub(crate) fn start(verbose: bool) -> io::Result<()> {
    let writer = NonBlockingWriter::open(StdStream::Stderr, overflow_text)?;
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    let layer = fmt::layer().with_writer(move || writer.clone()).with_target(false);
    let layer = if verbose {
        layer.with_timer(fmt::time::uptime()).boxed()
    } else {
        layer.without_time().boxed()
    };
    // Only our own records: other crates log every unreachable server, and quote it unescaped.
    let ours = Targets::new().with_target("padlink", level);
    tracing_subscriber::registry().with(layer).with(history::Warnings).with(ours).init();
    Ok(())
}
