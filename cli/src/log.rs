//! The log, on standard error.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::outlet::{Outlet, Stream, gap_in_words};

/// Logs warnings from now on, and if `verbose` details too.
pub(crate) fn start(verbose: bool) -> io::Result<()> {
    let outlet = Outlet::open(Stream::Err, gap_in_words)?;
    let level = if verbose { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(move || outlet.clone())
        .with_target(false)
        .without_time()
        .finish()
        // Other crates complain of every server that is away, and quote it unescaped.
        .with(Targets::new().with_target("padlink", level))
        .init();
    Ok(())
}
