//! The codec's error, which names the faulty field and its offset.

use std::fmt::{self, Display};

use padlink_core::DecodeError;

/// Why bytes are not a valid frame, or why a value cannot be written as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodecError(Box<Details>);

/// Boxed, so that a successful read carries none of it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    offset: usize,
    path: String,
    problem: String,
}

impl CodecError {
    #[cold]
    pub(crate) fn new(offset: usize, problem: impl Display) -> Self {
        Self(Box::new(Details { offset, path: String::new(), problem: problem.to_string() }))
    }

    /// Where the faulty field starts, counted from the start of the frame.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// Which field it is, as in `SnapshotResponse.result.Ready.snapshot.objects[3]`.
    pub fn path(&self) -> &str {
        self.0.path.trim_start_matches('.')
    }

    /// Puts the name of an enclosing field in front of the path.
    #[cold]
    pub(crate) fn within(mut self, name: &str) -> Self {
        self.0.path = format!(".{name}{}", self.0.path);
        self
    }

    #[cold]
    pub(crate) fn at_index(mut self, index: usize) -> Self {
        self.0.path = format!("[{index}]{}", self.0.path);
        self
    }
}

impl From<DecodeError> for CodecError {
    #[cold]
    fn from(error: DecodeError) -> Self {
        Self::new(error.offset, error.kind)
    }
}

impl Display for CodecError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path().is_empty() { "frame" } else { self.path() };
        write!(out, "{place} at byte {}: {}", self.offset(), self.0.problem)
    }
}

impl std::error::Error for CodecError {}
