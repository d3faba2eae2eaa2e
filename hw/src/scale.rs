//! From the wire's 16 bits to a virtual pad's 8.

/// Rounds, so that an axis which began as 8 bits comes back unchanged.
pub(crate) fn to_8_bits(axis: u16) -> u8 {
    u8::try_from((u32::from(axis) + 128) / 257).unwrap_or(u8::MAX)
}
