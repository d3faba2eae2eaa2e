//! Lines of bounded length, from a file or a pipe.

use std::io::{self, BufRead, Read};

/// The lines of `reader`, without their endings. A line that is longer than `max_bytes` is cut to
/// one byte more than that, so that the caller can tell that it was too long.
pub(crate) fn bounded(
    mut reader: impl BufRead,
    max_bytes: usize,
) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || read_line(&mut reader, max_bytes).transpose())
}

fn read_line(reader: &mut impl BufRead, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = reader.take(max_bytes as u64 + 1).read_until(b'\n', &mut line)?;
    if length == 0 {
        return Ok(None);
    }
    if line.ends_with(b"\n") {
        line.pop();
    } else if length > max_bytes {
        reader.skip_until(b'\n')?;
    }
    Ok(Some(line))
}
