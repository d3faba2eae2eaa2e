//! Standard output and standard error, for threads that must never wait for them.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::Notify;

/// About a minute of a busy pad's events.
const MAX_QUEUED_BYTES: usize = 8 << 20;
/// How long an exit waits for a reader that has stopped reading.
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);

static OPEN: Mutex<[Option<Outlet>; 2]> = Mutex::new([None, None]);

/// Writes at once if that cannot block, and otherwise queues for a thread of its own. If the
/// reader falls far behind, the oldest text is dropped, and the reader is told how much.
#[derive(Clone)]
pub(crate) struct Outlet(Arc<Shared>);

/// Where an outlet writes.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Err,
}

/// What may be dropped first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Worth {
    /// One of a stream, soon outdated by the next.
    Passing,
    Lasting,
}

struct Shared {
    stream: Stream,
    gap_notice: fn(usize) -> String,
    queue: Mutex<Queue>,
    changed: Condvar,
    closed: Notify,
}

#[derive(Default)]
struct Queue {
    pieces: VecDeque<(Vec<u8>, Worth)>,
    bytes: usize,
    dropped: usize,
    /// The thread has taken a piece and not finished writing it.
    writing: bool,
}

impl Outlet {
    /// The process's one outlet for `stream`. The first call's `gap_notice` gives the line that
    /// stands in for a number of dropped ones.
    pub(crate) fn open(stream: Stream, gap_notice: fn(usize) -> String) -> io::Result<Self> {
        let slot = &mut OPEN.lock()[stream as usize];
        if let Some(outlet) = slot {
            return Ok(outlet.clone());
        }
        let (queue, changed, closed) = Default::default();
        let outlet = Self(Arc::new(Shared { stream, gap_notice, queue, changed, closed }));
        let shared = outlet.0.clone();
        std::thread::Builder::new().name("output".into()).spawn(move || shared.drain())?;
        Ok(slot.insert(outlet).clone())
    }

    /// Waits for the queues to empty, for as long as their readers keep reading.
    pub(crate) fn flush_all() {
        let open = OPEN.lock().clone();
        open.iter().flatten().for_each(Self::flush);
    }

    pub(crate) fn line(&self, text: &str) {
        self.send(format!("{text}\n").as_bytes(), Worth::Lasting);
    }

    pub(crate) fn send(&self, bytes: &[u8], worth: Worth) {
        let mut queue = self.0.queue.lock();
        let idle = queue.pieces.is_empty() && !queue.writing;
        let written = if idle { write_without_waiting(self.0.stream, bytes) } else { 0 };
        if written < bytes.len() {
            queue.push(&bytes[written..], if written > 0 { Worth::Lasting } else { worth });
            self.0.changed.notify_all();
        }
    }

    fn flush(&self) {
        let mut queue = self.0.queue.lock();
        while queue.writing || !queue.pieces.is_empty() {
            if self.0.changed.wait_for(&mut queue, FLUSH_PATIENCE).timed_out() {
                return;
            }
        }
    }

    /// Completes when the reader has gone.
    pub(crate) async fn closed(&self) {
        self.0.closed.notified().await;
    }
}

pub(crate) fn gap_in_words(count: usize) -> String {
    format!("({count} lines were dropped because they were not read)")
}

/// For the log, which writes each record in one call.
impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes, Worth::Passing);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Shared {
    fn drain(&self) {
        let mut queue = self.queue.lock();
        loop {
            self.changed.wait_while(&mut queue, |queue| queue.pieces.is_empty());
            let piece = queue.pop(self.gap_notice);
            queue.writing = true;
            let result = MutexGuard::unlocked(&mut queue, || match self.stream {
                Stream::Out => io::stdout().write_all(&piece).and_then(|()| io::stdout().flush()),
                Stream::Err => io::stderr().write_all(&piece),
            });
            if result.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
                self.closed.notify_one();
            }
            queue.writing = false;
            self.changed.notify_all();
        }
    }
}

impl Queue {
    fn push(&mut self, bytes: &[u8], worth: Worth) {
        self.pieces.push_back((bytes.to_vec(), worth));
        self.bytes += bytes.len();
        if self.bytes > MAX_QUEUED_BYTES {
            self.shed(Worth::Passing, MAX_QUEUED_BYTES / 2);
            self.shed(Worth::Lasting, MAX_QUEUED_BYTES / 4 * 3);
        }
    }

    /// Drops the oldest pieces of one worth. The first stays, as it may be the rest of a line.
    fn shed(&mut self, worth: Worth, keep_bytes: usize) {
        let mut first = true;
        self.pieces.retain(|(piece, its_worth)| {
            let keep =
                std::mem::take(&mut first) || *its_worth != worth || self.bytes <= keep_bytes;
            if !keep {
                self.bytes -= piece.len();
                self.dropped += 1;
            }
            keep
        });
    }

    fn pop(&mut self, gap_notice: fn(usize) -> String) -> Vec<u8> {
        let mut piece = self.pieces.pop_front().map(|(piece, _)| piece).unwrap_or_default();
        self.bytes -= piece.len();
        if self.dropped > 0 {
            piece.extend(gap_notice(std::mem::take(&mut self.dropped)).bytes().chain([b'\n']));
        }
        piece
    }
}

/// How many bytes the system took. Pipes and sockets allow this, which saves a thread hop.
#[cfg(target_os = "linux")]
fn write_without_waiting(stream: Stream, bytes: &[u8]) -> usize {
    use rustix::io::{ReadWriteFlags, pwritev2};
    const CURRENT_OFFSET: u64 = u64::MAX;
    let (bytes, flags) = ([io::IoSlice::new(bytes)], ReadWriteFlags::NOWAIT);
    let written = match stream {
        Stream::Out => pwritev2(io::stdout(), &bytes, CURRENT_OFFSET, flags),
        Stream::Err => pwritev2(io::stderr(), &bytes, CURRENT_OFFSET, flags),
    };
    written.unwrap_or(0)
}

#[cfg(not(target_os = "linux"))]
fn write_without_waiting(_: Stream, _: &[u8]) -> usize {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_drops_old_passing_lines_and_says_how_many() {
        let mut queue = Queue::default();
        queue.push(b"first\n", Worth::Passing);
        queue.push(b"linked\n", Worth::Lasting);
        (0..10).for_each(|byte| queue.push(&vec![byte; 1 << 20], Worth::Passing));

        let mut pop = || queue.pop(|count| format!("{count} dropped"));
        assert_eq!(pop(), b"first\n5 dropped\n");
        assert_eq!(pop(), b"linked\n");
        assert_eq!([(); 5].map(|()| pop()[0]), [5, 6, 7, 8, 9]);
    }
}
