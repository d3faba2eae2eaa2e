//! The buses that devices are on.

use padlink_link::wire::device_list::LinkType;

/// How a device on `bus` is connected. Linux and SDL's GUIDs number buses alike.
pub(crate) fn link_type_of(bus: u16) -> LinkType {
    const USB: u16 = 0x03;
    const BLUETOOTH: u16 = 0x05;
    match bus {
        USB => LinkType::Wired,
        BLUETOOTH => LinkType::Bluetooth,
        _ => LinkType::Unstated,
    }
}
