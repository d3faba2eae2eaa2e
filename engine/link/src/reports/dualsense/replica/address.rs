//! A DualSense's Bluetooth address, which is its serial number to games.

use std::fmt;

use crate::player::Player;

/// Locally administered, so no real pad has it. An owner never shares a pad that does.
const PREFIX: [u8; 3] = [0x72, 0x70, 0x6c];

/// A Bluetooth address, with its highest byte first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub [u8; 6]);

impl Address {
    /// The address of a pad that a padlink makes. `rival` tells apart the padlinks on one computer
    /// that have the same player.
    pub fn of_virtual_pad(player: Player, rival: u8) -> Self {
        let [first, second, third] = PREFIX;
        Self([first, second, third, 0, rival, player.number()])
    }

    /// Whether it is that of a pad that a padlink makes.
    pub fn is_virtual(self) -> bool {
        self.0.starts_with(&PREFIX)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.map(|byte| format!("{byte:02x}")).join(":"))
    }
}
