//! Finds the two Joy-Cons that SDL has joined into one pad.
//!
//! SDL gives the pair no serial, and a path that leads nowhere. It joins the first left and the
//! first right that are free, in the order in which it lists HID devices, and so do we.

use padlink_link::models::Fact;

use super::sdl::HidDevice;

/// The interface of the charging grip that holds the left Joy-Con.
const GRIP_LEFT_INTERFACE: i32 = 1;

/// The left and right halves of the next pair, among devices whose paths are not `taken`.
pub(super) fn next_pair(devices: &[HidDevice], taken: &[String]) -> Option<[HidDevice; 2]> {
    let first_free = |side: Fact| {
        let is_that_side = |device: &&HidDevice| {
            let is = |fact: Fact| fact.holds_for(device.vendor_id, device.product_id);
            let is_left_in_grip = device.interface == GRIP_LEFT_INTERFACE;
            is(side) || (is(Fact::JoyConGrip) && is_left_in_grip == (side == Fact::JoyConLeft))
        };
        devices.iter().filter(is_that_side).find(|device| !taken.contains(&device.path)).cloned()
    };
    Some([first_free(Fact::JoyConLeft)?, first_free(Fact::JoyConRight)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn halves(devices: &[(u16, i32)], taken: &[&str]) -> Option<[String; 2]> {
        let device = |(index, &(product_id, interface)): (usize, &(u16, i32))| {
            let path = index.to_string();
            let serial = String::new();
            HidDevice { path, serial, vendor_id: 0x057e, product_id, interface }
        };
        let devices: Vec<_> = devices.iter().enumerate().map(device).collect();
        let taken: Vec<_> = taken.iter().map(|path| path.to_string()).collect();
        next_pair(&devices, &taken).map(|pair| pair.map(|half| half.path))
    }

    #[test]
    fn each_pair_gets_the_first_halves_that_are_free() {
        let four = [(0x2007, -1), (0x2009, -1), (0x2006, -1), (0x2006, -1), (0x2007, -1)];
        assert_eq!(halves(&four, &[]).unwrap(), ["2", "0"]);
        assert_eq!(halves(&four, &["0", "2"]).unwrap(), ["3", "4"]);
        assert_eq!(halves(&four, &["0", "4"]), None);
    }

    #[test]
    fn the_charging_grip_s_second_interface_is_the_left() {
        assert_eq!(halves(&[(0x200e, 0), (0x200e, 1)], &[]).unwrap(), ["1", "0"]);
    }
}
