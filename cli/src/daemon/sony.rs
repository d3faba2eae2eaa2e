//! What the program itself has to know of PlayStation pads.

use padlink_link::wire::output::Effect;

/// An output report of zeros, but for `parts` at their offsets.
pub(crate) fn report(length: usize, parts: &[(usize, &[u8])]) -> Effect {
    let mut body = vec![0; length];
    parts.iter().for_each(|(at, bytes)| body[*at..][..bytes.len()].copy_from_slice(bytes));
    Effect::SonyEffect(body)
}
