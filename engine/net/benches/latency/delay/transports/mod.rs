//! The transports that are compared. In each, the caller's thread sends and a sleeping
//! thread wakes to receive.

mod enet;
mod padlink;
mod sockets;

use anyhow::Result;

use super::emulator::Route;
use super::score::ButtonLog;

/// What the other transports send for a change: about the size of padlink's datagram, unencrypted.
const REPORT_BYTES: usize = 48;

/// Sends a new state of the buttons, one bit for each.
pub type SendButtons = Box<dyn FnMut(u8) -> Result<()> + Send>;

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    Padlink,
    BareUdp,
    Enet,
    Tcp,
    Tick,
}

impl Transport {
    pub const ALL: [Self; 5] = [Self::Padlink, Self::BareUdp, Self::Enet, Self::Tcp, Self::Tick];

    pub fn name(self) -> &'static str {
        match self {
            Self::Padlink => "padlink",
            Self::BareUdp => "Bare UDP",
            Self::Enet => "ENet, reliable and ordered",
            Self::Tcp => "TCP with NODELAY",
            Self::Tick => "8 ms tick (a model of PadForge)",
        }
    }

    /// Connects two ends. The receiving one writes to `seen`.
    pub(super) fn connect(self, route: Route, seen: ButtonLog) -> Result<SendButtons> {
        match self {
            Self::Padlink => padlink::connect(route, seen),
            Self::BareUdp => sockets::udp(route, seen),
            Self::Enet => enet::connect(route, seen),
            Self::Tcp => sockets::tcp(route, seen),
            Self::Tick => sockets::tick(route, seen),
        }
    }
}
