//! P5: a virtual pad outlives a dropout of 60 s but not for ever, goes at once with a goodbye, and
//! keeps its player number. Only the user puts two devices on one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::{Placement, UnlinkReason};

use super::view::ends_process;
use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::plan::DeviceId;
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent, UserAction};

const KEPT_FOR: Duration = seconds(60);
const REMOVED_WITHIN: Duration = seconds(66);
/// A player number that is this old must be on a disk that works.
const SAVED_WITHIN: Duration = seconds(2);

#[derive(Default)]
pub(super) struct Pads {
    sources: BTreeMap<(HostId, Player), PadSource>,
    /// The player number that each consumer must give each device.
    numbers: BTreeMap<(HostId, DeviceId), PlayerNumber>,
    /// Consumers and owners between which a user has ended the sharing, until a device is seated
    /// again.
    unshared: BTreeSet<(HostId, HostId)>,
    /// Those of them whose owner has begun to share again.
    shared_again: BTreeSet<(HostId, HostId)>,
    /// The players that a user has put a device on, and when each host's user last did so.
    assigned: BTreeSet<(HostId, Player)>,
    assigned_at: BTreeMap<HostId, Duration>,
    /// The devices that were assigned, and have not taken their player yet.
    moving: BTreeSet<(HostId, String)>,
    /// Hosts whose disk has been full, and that have not saved since.
    cannot_save: BTreeSet<HostId>,
    /// Hosts that were told to exit. They keep running while they repeat their stops.
    quitting: BTreeSet<HostId>,
}

/// The player that a device was first given.
#[derive(Clone, Copy)]
struct PlayerNumber {
    player: Player,
    /// When, moved later by any time that the consumer has slept since.
    since: Duration,
}

/// What feeds a virtual pad.
struct PadSource {
    present: BTreeSet<DeviceId>,
    /// The device that last came or went.
    device: DeviceId,
    /// When the last of them left.
    left: Option<Duration>,
    /// How far the consumer's clock has jumped since then.
    skipped: Duration,
}

impl Checker for Pads {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            _ if ends_process(event) => {
                self.quitting.remove(&host);
                self.sources.retain(|&(consumer, _), _| consumer != host);
                let unsaved =
                    |since| self.cannot_save.contains(&host) || view.now < since + SAVED_WITHIN;
                self.numbers.retain(|&(consumer, _), &mut PlayerNumber { since, .. }| {
                    consumer != host || !unsaved(since)
                });
            }
            TraceEvent::Fault(FaultEvent::DiskFull(true)) => _ = self.cannot_save.insert(host),
            TraceEvent::Saved { .. } => _ = self.cannot_save.remove(&host),
            TraceEvent::Consumers { consumers, .. } if !self.quitting.contains(&host) => {
                self.shared_again.extend(consumers.iter().map(|it| (view.peer(it), host)));
            }
            // Nothing is saved during a sleep.
            TraceEvent::Fault(FaultEvent::Asleep(false)) if view.host(host).asleep => {
                let slept = view.now - view.process(host).awake_since;
                for (&(consumer, _), number) in &mut self.numbers {
                    if consumer == host {
                        number.since += slept;
                    }
                }
            }
            TraceEvent::Fault(FaultEvent::ClockStep(jump)) => {
                for (&(consumer, _), source) in &mut self.sources {
                    if consumer == host {
                        source.skipped += *jump;
                    }
                }
            }
            TraceEvent::User(UserAction::Quit) => {
                self.quitting.insert(host);
                (0..view.plan.nodes.len()).for_each(|it| self.unshare(HostId(it), host));
            }
            TraceEvent::User(UserAction::Withdrew(peer)) => self.unshare(*peer, host),
            _ if let Some(peer) = view.unpaired_by(event) => {
                self.unshare(peer, host);
                self.unshare(host, peer);
                self.numbers.retain(|&(consumer, device), _| {
                    (consumer, view.owner(device)) != (host, peer)
                });
            }
            TraceEvent::User(UserAction::Assigned(id, player)) => {
                self.assigned.insert((host, *player));
                self.assigned_at.insert(host, view.now);
                self.moving.insert((host, id.clone()));
                // A device that is away loses the player, so that it does not come back to share it.
                self.numbers.retain(|&(consumer, device), number| {
                    let is_here = view.sources(host, *player).any(|it| it == device);
                    let loses_it = view.id(device) == id || (number.player == *player && !is_here);
                    consumer != host || !loses_it
                });
            }
            TraceEvent::Placed { id, placement, .. } if let Some(device) = view.device(id) => {
                self.leave(view, host, device);
                if *placement == Placement::Failed {
                    let pads = &view.process(host).pads;
                    self.sources.retain(|(at, player), _| *at != host || pads.contains_key(player));
                }
                if let Placement::Seated(player) = *placement {
                    return self.seat(view, host, device, player);
                }
            }
            TraceEvent::DeviceRemoved { id, .. } if let Some(device) = view.device(id) => {
                self.leave(view, host, device);
            }
            TraceEvent::PadDestroyed(player)
                if let Some(source) = self.sources.remove(&(host, *player)) =>
            {
                let absence =
                    source.left.map_or(Duration::ZERO, |left| view.now - left + source.skipped);
                let asked = self.quitting.contains(&host)
                    || view.host(host).is_driver_failing
                    || view.process(host).kicked.contains(&view.owner(source.device))
                    || self.assigned_at.get(&host) == Some(&view.now)
                    || self.unshared.contains(&(host, view.owner(source.device)));
                view.count(host, Obligation::Removal);
                require!(host, asked || absence >= KEPT_FOR, "removed {player} after {absence:?}");
            }
            TraceEvent::Unlinked(peer, UnlinkReason::Goodbye) => {
                let mut here = self.sources.iter().filter(|((consumer, _), _)| *consumer == host);
                let gone = here.all(|(_, source)| {
                    !source.present.is_empty() || view.owner(source.device) != view.peer(peer)
                });
                require!(host, gone, "kept a pad whose owner said goodbye");
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (&(host, player), source) in &self.sources {
            let Some(left) = source.left.filter(|_| !view.host(host).asleep) else { continue };
            let absence = view.now - left.max(view.process(host).awake_since);
            require!(host, absence < REMOVED_WITHIN, "still has {player} after {absence:?}");
        }
        Ok(())
    }
}

impl Pads {
    fn unshare(&mut self, consumer: HostId, owner: HostId) {
        self.unshared.insert((consumer, owner));
        self.shared_again.remove(&(consumer, owner));
    }

    fn seat(
        &mut self,
        view: &WorldView,
        host: HostId,
        device: DeviceId,
        player: Player,
    ) -> CheckResult {
        let id = view.id(device);
        // The pad that is there may have to be replaced by one of the device's own model.
        if self.moving.remove(&(host, id.to_owned())) {
            self.assigned_at.insert(host, view.now);
        }
        let link = (host, view.owner(device));
        if self.shared_again.contains(&link) {
            self.unshared.remove(&link);
        }
        if self.sources.get(&(host, player)).is_some_and(|earlier| earlier.device == device) {
            view.count(host, Obligation::DropoutOutlived);
        }
        let earlier = self.sources.remove(&(host, player));
        let mut present = earlier.map(|source| source.present).unwrap_or_default();
        let may_sit = present.is_empty() || self.assigned.contains(&(host, player));
        present.insert(device);
        let source = PadSource { present, device, left: None, skipped: Duration::ZERO };
        self.sources.insert((host, player), source);
        let crowded = view.plan.is_crowded();
        require!(host, may_sit || crowded, "put {id} on {player}, which is taken");
        if !crowded && self.numbers.contains_key(&(host, device)) {
            view.count(host, Obligation::NumberKept);
        }
        let first = PlayerNumber { player, since: view.now };
        let expected = self.numbers.entry((host, device)).or_insert(first).player;
        require!(host, expected == player || crowded, "moved {id} from {expected} to {player}");
        Ok(())
    }

    fn leave(&mut self, view: &WorldView, host: HostId, device: DeviceId) {
        for ((consumer, _), source) in &mut self.sources {
            if *consumer == host && source.present.remove(&device) && source.present.is_empty() {
                source.device = device;
                source.left = Some(view.now);
                source.skipped = Duration::ZERO;
            }
        }
    }
}
