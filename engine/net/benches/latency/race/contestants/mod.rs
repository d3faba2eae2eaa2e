//! Ways of getting a pad's buttons across. In each, the caller's thread sends and a sleeping
//! thread wakes to receive.

mod enet;
mod padlink;
mod plain;

use anyhow::Result;

use super::score::Log;
use super::wire::Route;

/// What the others send for a change: about the size of padlink's datagram, but never sealed.
const REPORT_BYTES: usize = 48;

/// Takes each change of the buttons.
pub type Input = Box<dyn FnMut(u8) -> Result<()> + Send>;

#[derive(Clone, Copy, PartialEq)]
pub enum Contestant {
    Padlink,
    Floor,
    Enet,
    Tcp,
    Tick,
}

impl Contestant {
    pub const ALL: [Self; 5] = [Self::Padlink, Self::Floor, Self::Enet, Self::Tcp, Self::Tick];

    pub fn name(self) -> &'static str {
        match self {
            Self::Padlink => "padlink",
            Self::Floor => "Bare UDP (the floor)",
            Self::Enet => "ENet, reliable and ordered",
            Self::Tcp => "TCP with NODELAY",
            Self::Tick => "8 ms tick (a model of PadForge)",
        }
    }

    /// Connects two ends. The receiving one writes to `seen`.
    pub(super) fn connect(self, route: Route, seen: Log) -> Result<Input> {
        match self {
            Self::Padlink => padlink::connect(route, seen),
            Self::Floor => plain::udp(route, seen),
            Self::Enet => enet::connect(route, seen),
            Self::Tcp => plain::tcp(route, seen),
            Self::Tick => plain::tick(route, seen),
        }
    }
}
