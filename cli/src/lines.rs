//! Lines of bounded length, from a file or a pipe.

use std::io::{self, BufRead, Read};

/// The lines of `text` without their endings. One that is longer than `max_bytes` is cut just past
/// that, so that the caller can tell.
pub(crate) fn bounded(
    mut text: impl BufRead,
    max_bytes: usize,
) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || next(&mut text, max_bytes).transpose())
}

fn next(text: &mut impl BufRead, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = text.take(max_bytes as u64 + 1).read_until(b'\n', &mut line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && length > max_bytes {
        text.skip_until(b'\n')?;
    }
    Ok((length > 0).then_some(line))
}
