//! What differs between PadForge's releases.

use std::fmt;

use padlink_link::Demand;

/// A run of PadForge releases that write and read the same things. Each adds to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// 3.4 and 3.5.
    V3_4,
    /// 3.6.
    V3_6,
    /// 4.0.
    V4_0,
    /// 4.1 and 4.2.
    V4_1,
    /// 4.3, up to 4.3.2.
    V4_3,
    /// After 4.3.2, up to 5.2.0.
    V5_2,
    /// The development code after 5.2.0.
    After5_2,
    /// 6.0.0, as far as its documents and a few of its files show.
    V6_0,
}

impl Generation {
    /// All of them, oldest first.
    pub const ALL: [Self; 8] = [
        Self::V3_4,
        Self::V3_6,
        Self::V4_0,
        Self::V4_1,
        Self::V4_3,
        Self::V5_2,
        Self::After5_2,
        Self::V6_0,
    ];

    /// How many input blocks it knows, counting the extension's as 16 and up.
    pub(super) fn input_blocks(self) -> usize {
        match self {
            Self::V3_4 => 9,
            Self::V3_6 => 12,
            Self::V4_0 => 14,
            Self::V4_1 | Self::V4_3 => 17,
            Self::V5_2 => 20,
            Self::After5_2 | Self::V6_0 => 22,
        }
    }

    pub(super) fn knows_section(self, marker: u8) -> bool {
        let last = match self {
            Self::V3_4 => return false,
            Self::V3_6 => 0xE2,
            Self::V4_0 => 0xE3,
            Self::V4_1 => 0xE5,
            Self::V4_3 => 0xE8,
            Self::V5_2 => 0xED,
            Self::After5_2 => 0xEE,
            Self::V6_0 => 0xEF,
        };
        marker <= last
    }

    pub(super) fn knows_output(self, kind: u8) -> bool {
        let last = match self {
            Self::V3_4 => 3,
            Self::V3_6 => 4,
            _ => 6,
        };
        (1..=last).contains(&kind)
    }

    /// Whether it asks for this sensor, and keeps its own off until it is asked.
    pub(crate) fn knows_demand(self, demand: Demand) -> bool {
        self >= match demand {
            Demand::Nfc => Self::V4_1,
            Demand::RingCon | Demand::IrCamera => Self::V5_2,
            _ => Self::After5_2,
        }
    }

    pub(super) fn has_assignments(self) -> bool {
        self >= Self::V5_2
    }

    /// Whether a ping for a code starts a second attempt while its own is running with that nonce.
    pub(super) fn answers_pings_in_mid_dial(self) -> bool {
        self < Self::V6_0
    }

    /// Whether it leaves a DualShock 4's three bytes of flags out of an effect, as SDL expects.
    pub(super) fn strips_dualshock_4_flags(self) -> bool {
        self >= Self::V6_0
    }

    pub(super) fn receive_buffer_bytes(self) -> usize {
        if self == Self::V3_4 { 4096 } else { 65_536 }
    }

    /// Whether it never recycles a slot, and settles simultaneous dials by fingerprint.
    ///
    /// Early builds do neither. The release that changed this is not known, so only the
    /// generations in which the rules were seen have them.
    pub(super) fn has_strict_links(self) -> bool {
        self >= Self::V5_2
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::V3_4 => "3.4-3.5",
            Self::V3_6 => "3.6",
            Self::V4_0 => "4.0",
            Self::V4_1 => "4.1-4.2",
            Self::V4_3 => "4.3",
            Self::V5_2 => "up to 5.2",
            Self::After5_2 => "after 5.2",
            Self::V6_0 => "6.0",
        })
    }
}
