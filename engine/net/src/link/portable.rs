//! Datagrams and timers on one thread, with a tokio runtime of its own.

use std::io;

use padlink_link::Node;
use tokio::sync::oneshot;

use super::{DataThread, Worker, spawn};
use crate::Inbox;

/// The thread ends when the first value is dropped.
pub(super) fn start(
    node: &Node,
    _: &Inbox,
    on_start: fn(DataThread),
) -> io::Result<(oneshot::Sender<()>, Vec<Worker>)> {
    let (running, finished) = oneshot::channel();
    let thread = spawn(DataThread::Datagrams, node, on_start, |node| {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            tokio::select! {
                biased;
                error = node.run_data() => Err(error),
                _ = finished => Ok(()),
            }
        })
    })?;
    Ok((running, vec![thread]))
}
