//! The log, on standard error.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::outlet::{Outlet, Stream, gap_in_words};

/// Logs warnings from now on, and if `verbose` details too, each with its time.
pub(crate) fn start(verbose: bool) -> io::Result<()> {
    let outlet = Outlet::open(Stream::Err, gap_in_words)?;
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    let lines = fmt::layer().with_writer(move || outlet.clone()).with_target(false);
    let lines = if verbose {
        lines.with_timer(fmt::time::uptime()).boxed()
    } else {
        lines.without_time().boxed()
    };
    // Other crates complain of every server that is away, and quote it unescaped.
    let ours = Targets::new().with_target("padlink", level);
    tracing_subscriber::registry().with(lines).with(ours).init();
    Ok(())
}
