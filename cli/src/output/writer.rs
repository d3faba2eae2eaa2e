//! Standard output and standard error, for threads that must never wait for them.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use padlink_core::sync::Mutex;
use padlink_hw::priority::{self, Urgency};
use parking_lot::Condvar;
use tokio::sync::Notify;

use super::queue::{Chunk, Priority, Queue, Subject};

/// How long an exit waits for a reader that has stopped reading.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);
/// How often to try again on a full pipe that another program has made non-blocking.
const WRITE_RETRY_DELAY: Duration = Duration::from_millis(10);

static OPEN: Mutex<[Option<NonBlockingWriter>; 2]> = Mutex::new([None, None]);

/// Writes at once if that cannot block, and otherwise queues for a thread of its own. If the
/// reader falls far behind, the oldest text is dropped, and the reader is told how much.
#[derive(Clone)]
pub(crate) struct NonBlockingWriter(Arc<Shared>);

/// One of the process's two output streams.
#[derive(Clone, Copy)]
pub(crate) enum StdStream {
    Stdout,
    Stderr,
}

struct Shared {
    stream: StdStream,
    overflow_line: fn(usize) -> String,
    queue: Mutex<Queue>,
    /// The output thread, which is parked while the queue is empty.
    thread: OnceLock<Thread>,
    /// Signalled after each of its writes. Only an exit waits for that, so its lock is a plain one.
    has_written: (parking_lot::Mutex<()>, Condvar),
    closed: Notify,
    /// The first write that failed.
    failure: Mutex<Option<io::Error>>,
}

impl NonBlockingWriter {
    /// The process's one writer for `stream`. `overflow_line` formats the line that reports how
    /// many were dropped. Only the first call's is used.
    pub(crate) fn open(stream: StdStream, overflow_line: fn(usize) -> String) -> io::Result<Self> {
        let slot = &mut OPEN.lock()[stream as usize];
        if let Some(writer) = slot {
            return Ok(writer.clone());
        }
        let writer = Self(Arc::new(Shared {
            stream,
            overflow_line,
            queue: Mutex::default(),
            thread: OnceLock::new(),
            has_written: Default::default(),
            closed: Notify::new(),
            failure: Mutex::default(),
        }));
        let shared = writer.0.clone();
        let output = thread::Builder::new().name("output".into()).spawn(move || shared.drain())?;
        writer.0.thread.get_or_init(|| output.thread().clone());
        Ok(slot.insert(writer).clone())
    }

    /// Waits for the queues to empty, for as long as their readers keep reading. Fails if
    /// anything could not be written to standard output.
    pub(crate) fn flush_all() -> io::Result<()> {
        let open = OPEN.lock().clone();
        open.iter().flatten().for_each(Self::flush);
        let stdout = open[StdStream::Stdout as usize].as_ref();
        stdout.and_then(|writer| writer.0.failure.lock().take()).map_or(Ok(()), Err)
    }

    pub(crate) fn write_line(&self, text: &str) {
        self.send(format!("{text}\n").as_bytes(), Priority::High);
    }

    /// Writes a line that is slow to make. `render` runs on the output thread, and the line keeps
    /// its place among the others.
    pub(super) fn write_line_with(&self, render: impl FnOnce() -> String + Send + 'static) {
        let deferred = Some(Box::new(render) as _);
        self.0.queue.lock().push(Chunk { deferred, ..Chunk::new(b"\n", Priority::High, None) });
        self.0.wake();
    }

    pub(super) fn send(&self, bytes: &[u8], priority: Priority) {
        self.send_about(|| None, bytes, priority);
    }

    /// As [`Self::send`], for a line that may give the state of a subject. That is worked out only
    /// if the line has to wait.
    pub(super) fn send_about(
        &self,
        subject: impl FnOnce() -> Option<Subject>,
        bytes: &[u8],
        priority: Priority,
    ) {
        let mut queue = self.0.queue.lock();
        let idle = queue.is_empty() && !queue.writing;
        let written = if idle { write_without_waiting(self.0.stream, bytes) } else { 0 };
        if written < bytes.len() {
            let priority = if written > 0 { Priority::High } else { priority };
            queue.push(Chunk::new(&bytes[written..], priority, subject()));
            self.0.wake();
        }
    }

    /// How many times the reader has fallen so far behind that lines were dropped.
    pub(super) fn overflows(&self) -> u64 {
        self.0.queue.lock().overflows
    }

    fn flush(&self) {
        let is_busy = |queue: &Queue| queue.writing || !queue.is_empty();
        let (lock, has_written) = &self.0.has_written;
        let mut lock = lock.lock();
        while is_busy(&self.0.queue.lock()) {
            if has_written.wait_for(&mut lock, FLUSH_TIMEOUT).timed_out() {
                return;
            }
        }
    }

    /// Completes when the reader has gone, or a write has failed.
    pub(crate) async fn closed(&self) {
        self.0.closed.notified().await;
    }
}

pub(crate) fn overflow_text(count: usize) -> String {
    format!("({count} lines were dropped because they were not read)")
}

/// For the log, which writes each record in one call.
impl Write for NonBlockingWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes, Priority::Low);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Shared {
    fn write_blocking(&self, bytes: &[u8]) -> io::Result<()> {
        match self.stream {
            StdStream::Stdout => write_and_flush(io::stdout(), bytes),
            StdStream::Stderr => write_and_flush(io::stderr(), bytes),
        }
    }

    /// The body of the output thread.
    fn drain(&self) {
        // A node may outlive its terminal, as after `disown`. SIGHUP decides that.
        let is_terminal = match self.stream {
            StdStream::Stdout => io::stdout().is_terminal(),
            StdStream::Stderr => io::stderr().is_terminal(),
        };
        loop {
            let Some(chunk) = self.start_writing() else {
                thread::park();
                continue;
            };
            // Printed input comes this way whenever it cannot be written at once.
            if matches!(self.stream, StdStream::Stdout) {
                priority::raise_this_thread(Urgency::Support);
            }
            if let Err(error) = self.write_blocking(&chunk.render())
                && !is_terminal
            {
                self.failure.lock().get_or_insert(error);
                self.closed.notify_one();
            }
            self.queue.lock().writing = false;
            let (lock, has_written) = &self.has_written;
            let _lock = lock.lock();
            has_written.notify_all();
        }
    }

    fn start_writing(&self) -> Option<Chunk> {
        let mut queue = self.queue.lock();
        let chunk = queue.pop(self.overflow_line)?;
        queue.writing = true;
        Some(chunk)
    }

    fn wake(&self) {
        self.thread.get().into_iter().for_each(Thread::unpark);
    }
}

fn write_and_flush(mut stream: impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match retry(|| stream.write(bytes))? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    retry(|| stream.flush())
}

/// Repeats a write for as long as it fails only because the reader is slow.
fn retry<T>(mut write: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    use io::ErrorKind::{Interrupted, WouldBlock};
    loop {
        match write() {
            Err(error) if matches!(error.kind(), Interrupted | WouldBlock) => {
                thread::sleep(WRITE_RETRY_DELAY);
            }
            result => return result,
        }
    }
}

/// Returns how many bytes were written. Pipes and sockets allow this, which saves a thread hop.
#[cfg(target_os = "linux")]
fn write_without_waiting(stream: StdStream, bytes: &[u8]) -> usize {
    use rustix::io::{ReadWriteFlags, pwritev2};
    const CURRENT_OFFSET: u64 = u64::MAX;
    let bytes = [io::IoSlice::new(bytes)];
    let flags = ReadWriteFlags::NOWAIT;
    let written = match stream {
        StdStream::Stdout => pwritev2(io::stdout(), &bytes, CURRENT_OFFSET, flags),
        StdStream::Stderr => pwritev2(io::stderr(), &bytes, CURRENT_OFFSET, flags),
    };
    written.unwrap_or(0)
}

#[cfg(not(target_os = "linux"))]
fn write_without_waiting(_: StdStream, _: &[u8]) -> usize {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deferred_line_is_rendered_on_the_output_thread() {
        let writer = NonBlockingWriter::open(StdStream::Stderr, overflow_text).unwrap();
        let (sender, thread_names) = std::sync::mpsc::channel();
        writer.write_line_with(move || {
            sender.send(std::thread::current().name().map(str::to_owned)).unwrap();
            String::new()
        });
        assert_eq!(thread_names.recv().unwrap().as_deref(), Some("output"));
    }

    #[test]
    fn a_full_non_blocking_pipe_is_no_failure() {
        let mut results = [Err(io::ErrorKind::WouldBlock.into()), Ok(7)].into_iter();
        assert_eq!(retry(|| results.next().unwrap()).unwrap(), 7);
    }
}
