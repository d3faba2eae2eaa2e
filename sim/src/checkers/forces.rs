//! P4, for forces: they end at exit, with the link, and 500 ms after a padlink consumer falls
//! silent. A stop is repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::testing::Kind;

use super::scene::ends_process;
use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::time::millis;
use crate::trace::{Deed, Fault, Happening};

const LAPSE_WITHIN: Duration = millis(500);
const STOP_COPIES: u32 = 3;
const STOP_COPIES_WITHIN: Duration = millis(200);
/// After this one a link can send nothing, so it is left to the owner to end its forces.
const LAST_SEQUENCE: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Forces {
    playing: BTreeSet<(HostId, Player)>,
    /// By consumer and owner: when a game stopped its rumble, and the effects sent since.
    stops: BTreeMap<(HostId, HostId), (Duration, u32)>,
}

impl Checker for Forces {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        let rumbling = &scene.process(host).rumbling;
        match what {
            Happening::Exited => {
                require!(host, rumbling.is_empty(), "exited with a motor running");
            }
            Happening::Unlinked(peer, _) => {
                let peer = scene.peer(peer);
                let stopped = rumbling.values().all(|&consumer| consumer != peer);
                require!(host, stopped, "rumbles on after unlinking {}", scene.name(peer));
            }
            Happening::PadDestroyed(player) => _ = self.playing.remove(&(host, *player)),
            Happening::Deed(Deed::Rumbled(player, 1..)) => {
                _ = self.playing.insert((host, *player));
            }
            Happening::Deed(Deed::Rumbled(player, 0)) if self.playing.remove(&(host, *player)) => {
                let owner = scene.source(host, *player).map(|device| scene.owner(device));
                self.stops.extend(owner.map(|owner| ((host, owner), (scene.now, 0))));
            }
            Happening::Sent(datagram)
                if let Some((owner, header)) = scene.addressee(datagram)
                    && header.sequence == LAST_SEQUENCE =>
            {
                self.stops.remove(&(host, owner));
            }
            Happening::Sent(datagram)
                if let Some((owner, header)) = scene.addressee(datagram)
                    && header.kind == Kind::OUTPUT =>
            {
                // A stop that did not leave at once had no address to go to, so its repeats are short.
                self.stops.retain(|&key, (since, copies)| {
                    *copies += u32::from(key == (host, owner));
                    key != (host, owner) || *copies > 1 || *since == scene.now
                });
            }
            _ => {}
        }
        if may_interrupt_repeats(what) {
            self.stops.retain(|&(consumer, _), _| consumer != host);
        }
        Ok(())
    }

    fn overdue(&self, scene: &Scene) -> Verdict {
        for (host, process) in scene.awake() {
            for (&device, &consumer) in &process.rumbling {
                let silence = scene.silence(host, consumer, Kind::OUTPUT);
                let timely = silence <= LAPSE_WITHIN || !scene.is_padlink(consumer);
                require!(host, timely, "rumbles {} after {silence:?} of silence", scene.id(device));
            }
        }
        for (&(host, owner), &(since, copies)) in &self.stops {
            // With none at all, the link has no address to send to.
            let enough = !(1..STOP_COPIES).contains(&copies);
            let timely = enough || scene.now - since <= STOP_COPIES_WITHIN;
            require!(host, timely, "sent {} a stop only {copies} times", scene.name(owner));
        }
        Ok(())
    }
}

/// Whether the device or its link may be gone, or the datagrams may now go to an impostor.
fn may_interrupt_repeats(what: &Happening) -> bool {
    ends_process(what)
        || matches!(
            what,
            Happening::DeviceRemoved { .. }
                | Happening::Streamed { .. }
                | Happening::PathChanged(..)
                | Happening::Fault(Fault::Asleep(_))
        )
        || matches!(what, Happening::Sent(datagram) if datagram.to.ip() == crate::World::OUTSIDER)
}
