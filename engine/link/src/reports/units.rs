//! Conversions between the wire's units and those of reports.

/// One g, the unit in which pads and drivers give acceleration.
pub const GRAVITY_M_S2: f32 = 9.806_65;

/// Narrows a 16-bit value. It rounds, so that a value which began as 8 bits comes back unchanged.
pub fn to_8_bits(value: u16) -> u8 {
    u8::try_from((u32::from(value) + 128) / 257).unwrap_or(u8::MAX)
}

/// Widens an 8-bit value, so that 255 becomes 65535.
pub fn from_8_bits(value: u8) -> u16 {
    u16::from(value) * 257
}

/// A word whose bits, from the lowest, are `bits`.
pub(super) fn pack_bits(bits: impl IntoIterator<Item = bool>) -> u16 {
    (0..16).zip(bits).fold(0, |word, (index, bit)| word | u16::from(bit) << index)
}

/// Copies `field` into `report` at `offset`.
pub(super) fn put(report: &mut [u8], offset: usize, field: &[u8]) {
    report[offset..][..field.len()].copy_from_slice(field);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_widening_and_narrowing() {
        assert!((0..=u8::MAX).all(|byte| to_8_bits(from_8_bits(byte)) == byte));
        assert_eq!(from_8_bits(u8::MAX), u16::MAX);
    }
}
