//! The adaptive trigger effects that shake, which a plain trigger motor can stand in for.

/// A trigger's travel is divided into this many zones.
const ZONES: u32 = 10;

/// A frequency, a strength out of 255, and the position out of 255 at which it starts.
const SIMPLE_VIBRATION: u8 = 0x06;
/// A mask of zones, and three bits of strength for each zone. Its ninth byte is the frequency.
const VIBRATION: u8 = 0x26;
/// A mask with its first and last zone, two strengths of three bits that alternate, and a frequency.
const MACHINE: u8 = 0x27;

/// The zone that a trigger is in. 0 is a trigger that is hardly pulled.
pub(crate) fn trigger_zone(pull: u16) -> u32 {
    (u32::from(pull) * ZONES) >> u16::BITS
}

/// Whether a trigger with this `effect` shakes anywhere along its travel.
pub(crate) fn is_trigger_vibration(effect: &[u8]) -> bool {
    (0..ZONES).any(|zone| trigger_vibration(effect, zone) > 0)
}

/// How hard a trigger with this `effect` shakes in `zone`. 65535 is full.
pub(crate) fn trigger_vibration(effect: &[u8], zone: u32) -> u16 {
    let of_three_bits = |bits: u32| u16::try_from(((bits & 0b111) + 1) * 0xffff / 8).unwrap_or(0);
    match *effect {
        // No finger feels a trigger that is not being pulled, but it would hear its motor.
        _ if zone == 0 => 0,
        [SIMPLE_VIBRATION, 1..=u8::MAX, strength, start, ..]
            if zone >= trigger_zone(u16::from(start) << 8) =>
        {
            u16::from(strength) * 257
        }
        [VIBRATION, low, high, a, b, c, d, _, _, 1..=u8::MAX, ..]
            if u16::from_le_bytes([low, high]) >> zone & 1 == 1 =>
        {
            of_three_bits(u32::from_le_bytes([a, b, c, d]) >> (3 * zone))
        }
        [MACHINE, low, high, strengths, 1..=u8::MAX, ..] => {
            let ends = u16::from_le_bytes([low, high]);
            let is_inside = zone >= ends.trailing_zeros() && ends >> zone != 0;
            let strengths = u32::from(strengths);
            if is_inside { of_three_bits(strengths).max(of_three_bits(strengths >> 3)) } else { 0 }
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along_the_travel(effect: &[u8]) -> Vec<u16> {
        (0..ZONES).map(|zone| trigger_vibration(effect, zone) >> 8).collect()
    }

    #[test]
    fn each_kind_shakes_in_its_own_zones() {
        let simple = [SIMPLE_VIBRATION, 30, 100, 0x80];
        assert_eq!(along_the_travel(&simple), [0, 0, 0, 0, 0, 100, 100, 100, 100, 100]);
        // Zone 1 at a half, and zone 9 at full strength.
        let zoned = [VIBRATION, 0x02, 0x02, 3 << 3, 0, 0, 7 << 3, 0, 0, 30];
        assert_eq!(along_the_travel(&zoned), [0, 127, 0, 0, 0, 0, 0, 0, 0, 255]);
        let machine = [MACHINE, 0b0010_0100, 0, 1 | 3 << 3, 30];
        assert_eq!(along_the_travel(&machine), [0, 0, 127, 127, 127, 127, 0, 0, 0, 0]);
    }

    #[test]
    fn resistance_and_a_frequency_of_zero_do_not_shake() {
        assert!(!is_trigger_vibration(&[0x01, 0, 200]));
        assert!(!is_trigger_vibration(&[SIMPLE_VIBRATION, 0, 100, 0]));
    }
}
