//! Text that waits for a slow reader, and what is dropped when there is too much of it.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

/// About a minute of a busy pad's events.
const MAX_QUEUED_BYTES: usize = 8 << 20;

/// Decides what a full queue drops first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Priority {
    /// Soon outdated by the next line, as input is.
    Low,
    High,
}

/// What a line gives the state of, such as one device's input. A full queue keeps the last line
/// about each subject, so that the reader still learns the present.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Subject(u64);

#[derive(Default)]
pub(super) struct Queue {
    chunks: VecDeque<Chunk>,
    bytes: usize,
    /// Lines whose loss has yet to be reported.
    dropped: usize,
    pub(super) overflows: u64,
    /// The output thread has taken a chunk and not finished writing it.
    pub(super) writing: bool,
}

pub(super) struct Chunk {
    /// Text that the output thread renders, and writes before `bytes`.
    pub(super) deferred: Option<Box<dyn FnOnce() -> String + Send>>,
    pub(super) bytes: Vec<u8>,
    pub(super) priority: Priority,
    pub(super) subject: Option<Subject>,
}

impl Subject {
    /// A hash needs no allocation. Its key is random, so that a peer cannot choose ids that collide.
    pub(super) fn of(name: impl Hash) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one(name))
    }
}

impl Chunk {
    pub(super) fn new(bytes: &[u8], priority: Priority, subject: Option<Subject>) -> Self {
        Self { deferred: None, bytes: bytes.to_vec(), priority, subject }
    }

    pub(super) fn render(self) -> Vec<u8> {
        match self.deferred {
            Some(render) => [render().into_bytes(), self.bytes].concat(),
            None => self.bytes,
        }
    }
}

impl Queue {
    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub(super) fn push(&mut self, chunk: Chunk) {
        self.bytes += chunk.bytes.len();
        self.chunks.push_back(chunk);
        if self.bytes > MAX_QUEUED_BYTES {
            self.overflows += 1;
            self.drop_outdated(Priority::Low, MAX_QUEUED_BYTES / 2);
            self.drop_outdated(Priority::High, MAX_QUEUED_BYTES / 4 * 3);
            // The bound must hold even if a peer makes up subjects without end.
            self.drop_oldest(MAX_QUEUED_BYTES / 4 * 3, |_, _| true);
        }
    }

    /// Drops the oldest chunks of one priority, except for the last about each subject.
    fn drop_outdated(&mut self, priority: Priority, keep_bytes: usize) {
        let subjects = self.chunks.iter().map(|chunk| chunk.subject).enumerate();
        let last: HashMap<Subject, usize> =
            subjects.filter_map(|(index, subject)| Some((subject?, index))).collect();
        self.drop_oldest(keep_bytes, |index, chunk| {
            chunk.priority == priority
                && chunk.subject.is_none_or(|subject| last[&subject] != index)
        });
    }

    /// The first chunk stays, as it may be the rest of a line that is partly written.
    fn drop_oldest(&mut self, keep_bytes: usize, may_drop: impl Fn(usize, &Chunk) -> bool) {
        let mut index = 0;
        self.chunks.retain(|chunk| {
            let keep = index == 0 || self.bytes <= keep_bytes || !may_drop(index, chunk);
            index += 1;
            if !keep {
                self.bytes -= chunk.bytes.len();
                self.dropped += 1;
            }
            keep
        });
    }

    pub(super) fn pop(&mut self, overflow_line: fn(usize) -> String) -> Option<Chunk> {
        let mut chunk = self.chunks.pop_front()?;
        self.bytes -= chunk.bytes.len();
        if self.dropped > 0 {
            let line = overflow_line(std::mem::take(&mut self.dropped)) + "\n";
            chunk.bytes.extend(line.bytes());
        }
        Some(chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pop(queue: &mut Queue) -> Vec<u8> {
        queue.pop(|count| format!("{count} dropped")).unwrap().render()
    }

    #[test]
    fn deferred_text_comes_before_the_chunk_s_bytes() {
        let deferred = Some(Box::new(|| "code".to_owned()) as _);
        let chunk = Chunk { deferred, ..Chunk::new(b"\n", Priority::High, None) };
        assert_eq!(chunk.render(), b"code\n");
    }

    #[test]
    fn a_full_queue_drops_old_low_priority_lines_and_says_how_many() {
        let mut queue = Queue::default();
        queue.push(Chunk::new(b"first\n", Priority::Low, None));
        queue.push(Chunk::new(b"linked\n", Priority::High, None));
        (0..10).for_each(|byte| queue.push(Chunk::new(&vec![byte; 1 << 20], Priority::Low, None)));

        assert_eq!(pop(&mut queue), b"first\n5 dropped\n");
        assert_eq!(pop(&mut queue), b"linked\n");
        assert_eq!([(); 5].map(|()| pop(&mut queue)[0]), [5, 6, 7, 8, 9]);
    }

    #[test]
    fn the_last_line_about_a_subject_survives_any_flood() {
        for priority in [Priority::Low, Priority::High] {
            let mut queue = Queue::default();
            for line in ["first", "pressed", "released"] {
                queue.push(Chunk::new(line.as_bytes(), priority, Some(Subject::of("pad"))));
            }
            for _ in 0..30 {
                queue.push(Chunk::new(&vec![0; 1 << 20], priority, Some(Subject::of("busy"))));
            }
            assert!(pop(&mut queue).starts_with(b"first"));
            assert!(pop(&mut queue) == b"released");
        }
    }

    #[test]
    fn endless_subjects_do_not_break_the_bound() {
        let mut queue = Queue::default();
        for id in 0..30 {
            queue.push(Chunk::new(&vec![0; 1 << 20], Priority::Low, Some(Subject::of(id))));
            assert!(queue.bytes <= MAX_QUEUED_BYTES);
        }
    }
}
