//! P5: a virtual pad outlives a dropout of 60 s but not for ever, goes at once with a goodbye, has
//! one source, and keeps its player number.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::{Placement, UnlinkReason};

use super::scene::ends_process;
use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::plan::DeviceId;
use crate::time::seconds;
use crate::trace::{Deed, Fault, Happening};

const OUTLIVES: Duration = seconds(60);
const GHOST_AFTER: Duration = seconds(66);
/// A player number that is this old must be on a disk that works.
const SAVED_WITHIN: Duration = seconds(2);

#[derive(Default)]
pub(super) struct Pads {
    tenants: BTreeMap<(HostId, Player), Tenant>,
    /// The number that each consumer owes each device, and since when.
    numbers: BTreeMap<(HostId, DeviceId), (Player, Duration)>,
    /// Consumers and owners between which a user has ended the sharing.
    parted: BTreeSet<(HostId, HostId)>,
    cannot_save: BTreeSet<HostId>,
    /// Those told to exit. They play on while their stops are repeated.
    quitting: BTreeSet<HostId>,
}

/// The latest source of a pad.
struct Tenant {
    device: DeviceId,
    left: Option<Duration>,
    /// How far the consumer's clock has jumped since then.
    skipped: Duration,
}

impl Checker for Pads {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            _ if ends_process(what) => {
                self.quitting.remove(&host);
                self.tenants.retain(|&(consumer, _), _| consumer != host);
                let unsaved =
                    |since| self.cannot_save.contains(&host) || scene.now < since + SAVED_WITHIN;
                self.numbers.retain(|&(it, _), &mut (_, since)| it != host || !unsaved(since));
            }
            Happening::Fault(Fault::DiskFull(true)) => _ = self.cannot_save.insert(host),
            // Nothing is saved during a sleep.
            Happening::Fault(Fault::Asleep(false)) if scene.host(host).asleep => {
                let slept = scene.now - scene.process(host).alert_since;
                let here = self.numbers.iter_mut().filter(|((consumer, _), _)| *consumer == host);
                here.for_each(|(_, (_, since))| *since += slept);
            }
            Happening::Fault(Fault::ClockStep(jump)) => {
                let here = self.tenants.iter_mut().filter(|((consumer, _), _)| *consumer == host);
                here.for_each(|(_, tenant)| tenant.skipped += *jump);
            }
            Happening::Deed(Deed::Quit) => {
                self.quitting.insert(host);
                self.parted.extend((0..scene.plan.nodes.len()).map(|it| (HostId(it), host)));
            }
            Happening::Deed(Deed::Withdrew(peer)) => _ = self.parted.insert((*peer, host)),
            Happening::Deed(Deed::Revoked(peer)) => {
                self.parted.extend([(*peer, host), (host, *peer)]);
                self.numbers.retain(|&(it, device), _| (it, scene.owner(device)) != (host, *peer));
            }
            Happening::Placed { id, placement, .. } if let Some(device) = scene.device(id) => {
                self.leave(scene, host, device);
                if let Placement::Seated(player) = *placement {
                    return self.seat(scene, host, device, player);
                }
            }
            Happening::DeviceRemoved { id, .. } if let Some(device) = scene.device(id) => {
                self.leave(scene, host, device);
            }
            Happening::PadDestroyed(player)
                if let Some(it) = self.tenants.remove(&(host, *player)) =>
            {
                let absence = it.left.map_or(Duration::ZERO, |left| scene.now - left + it.skipped);
                let asked = self.quitting.contains(&host)
                    || self.parted.contains(&(host, scene.owner(it.device)));
                require!(host, asked || absence >= OUTLIVES, "removed {player} after {absence:?}");
            }
            Happening::Unlinked(peer, UnlinkReason::Goodbye) => {
                let mut here = self.tenants.iter().filter(|((consumer, _), _)| *consumer == host);
                let gone = here.all(|(_, it)| scene.owner(it.device) != scene.peer(peer));
                require!(host, gone, "kept a pad whose owner said goodbye");
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, scene: &Scene) -> Verdict {
        for (&(host, player), tenant) in &self.tenants {
            let Some(left) = tenant.left.filter(|_| !scene.host(host).asleep) else { continue };
            let absence = scene.now - left.max(scene.process(host).alert_since);
            require!(host, absence < GHOST_AFTER, "still has {player} after {absence:?}");
        }
        Ok(())
    }
}

impl Pads {
    fn seat(&mut self, scene: &Scene, host: HostId, device: DeviceId, player: Player) -> Verdict {
        let (id, tenant) =
            (scene.id(device), Tenant { device, left: None, skipped: Duration::ZERO });
        let vacant = self.tenants.insert((host, player), tenant).is_none_or(|it| it.left.is_some());
        let crowded = scene.plan.devices.len() > Player::COUNT.into();
        require!(host, vacant || crowded, "put {id} on {player}, which is taken");
        let &mut (owed, _) = self.numbers.entry((host, device)).or_insert((player, scene.now));
        require!(host, owed == player || crowded, "moved {id} from {owed} to {player}");
        Ok(())
    }

    fn leave(&mut self, scene: &Scene, host: HostId, device: DeviceId) {
        for ((consumer, _), tenant) in &mut self.tenants {
            if (*consumer, tenant.device, tenant.left) == (host, device, None) {
                (tenant.left, tenant.skipped) = (Some(scene.now), Duration::ZERO);
            }
        }
    }
}
