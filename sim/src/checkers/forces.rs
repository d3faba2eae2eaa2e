//! P4, for forces: they end at exit, with the link, and 500 ms after a padlink consumer falls
//! silent. A stop is repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use padlink_link::ports::Player;
use padlink_link::testing::MessageKind;

use super::view::ends_process;
use super::{CheckResult, Checker, WorldView, require};
use crate::datagram::Header;
use crate::time::millis;
use crate::topology::{HostId, OUTSIDER};
use crate::trace::{FaultEvent, TraceEvent, UserAction};

const STOPPED_WITHIN: Duration = millis(500);
const STOP_COPIES: u32 = 3;
const STOP_COPIES_WITHIN: Duration = millis(200);

#[derive(Default)]
pub(super) struct Forces {
    playing: BTreeSet<(HostId, Player)>,
    /// By consumer and owner.
    stops: BTreeMap<(HostId, HostId), Stop>,
}

/// A game has stopped its rumble, so the consumer must send that several times.
struct Stop {
    at: Duration,
    /// The effects sent since.
    copies: u32,
}

impl Checker for Forces {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        let rumbling = &view.process(host).rumbling;
        match event {
            TraceEvent::Exited => {
                require!(host, rumbling.is_empty(), "exited with a motor running");
            }
            TraceEvent::Unlinked(peer, _) => {
                let peer = view.peer(peer);
                let stopped = rumbling.values().all(|&consumer| consumer != peer);
                require!(host, stopped, "rumbles on after unlinking {}", view.name(peer));
            }
            TraceEvent::PadDestroyed(player) => _ = self.playing.remove(&(host, *player)),
            TraceEvent::User(UserAction::Rumbled(player, 1..)) => {
                _ = self.playing.insert((host, *player));
            }
            TraceEvent::User(UserAction::Rumbled(player, 0))
                if self.playing.remove(&(host, *player)) =>
            {
                if let Some(device) = view.source(host, *player) {
                    self.stops.insert((host, view.owner(device)), Stop { at: view.now, copies: 0 });
                }
            }
            TraceEvent::Sent(datagram)
                if let Some((owner, header)) = view.addressee(datagram)
                    && header.sequence == Header::LAST_SEQUENCE =>
            {
                // The link can send nothing more, so the owner has to end the force by itself.
                self.stops.remove(&(host, owner));
            }
            TraceEvent::Sent(datagram)
                if let Some((owner, header)) = view.addressee(datagram)
                    && header.kind == MessageKind::OUTPUT =>
            {
                self.count_copy(view.now, (host, owner));
            }
            _ => {}
        }
        if may_interrupt_repeats(event) {
            self.stops.retain(|&(consumer, _), _| consumer != host);
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (host, process) in view.awake() {
            for (&device, &consumer) in &process.rumbling {
                let silence = view.silence(host, consumer, MessageKind::OUTPUT);
                let timely = silence <= STOPPED_WITHIN || !view.is_padlink(consumer);
                require!(host, timely, "rumbles {} after {silence:?} of silence", view.id(device));
            }
        }
        for (&(host, owner), &Stop { at, copies }) in &self.stops {
            // With none at all, the link has no address to send to.
            let enough = !(1..STOP_COPIES).contains(&copies);
            let timely = enough || view.now - at <= STOP_COPIES_WITHIN;
            require!(host, timely, "sent {} a stop only {copies} times", view.name(owner));
        }
        Ok(())
    }
}

impl Forces {
    fn count_copy(&mut self, now: Duration, key: (HostId, HostId)) {
        let Some(stop) = self.stops.get_mut(&key) else { return };
        stop.copies += 1;
        // A first copy that leaves late means that the link had no address at first. The earlier
        // copies were never sent, so there is nothing to count.
        if stop.copies == 1 && stop.at != now {
            self.stops.remove(&key);
        }
    }
}

/// Whether the device or its link may be gone, or the datagrams may now go to an impostor.
fn may_interrupt_repeats(event: &TraceEvent) -> bool {
    ends_process(event)
        || matches!(
            event,
            TraceEvent::DeviceRemoved { .. }
                | TraceEvent::HandshakeArrived { .. }
                | TraceEvent::PathChanged(..)
                | TraceEvent::Fault(FaultEvent::Asleep(_))
        )
        || matches!(event, TraceEvent::Sent(datagram) if datagram.to.ip() == OUTSIDER)
}
