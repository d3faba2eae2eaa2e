//! P6: between padlinks, a press or release is shown if any frame from the next 200 ms arrives
//! in good time, and none is shown twice.
//!
//! A datagram does not say which device it is for, so this follows owners that have only one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use padlink_link::testing::MessageKind;
use padlink_link::wire::BitSet;
use padlink_link::wire::input::InputState;

use super::view::ends_process;
use super::{CheckResult, Checker, WorldView, require};
use crate::plan::DeviceId;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent, UserAction};

/// Inside the promised 250 ms, by a margin for drifting clocks.
const CARRIED_FOR: Duration = millis(200);
const TIMELY_WITHIN: Duration = millis(100);
/// Enough for a frame to arrive and be played back, which never lags by more than 250 ms.
const SHOWN_WITHIN: Duration = millis(600);

/// The documented size of a trailer. A plan's input can exceed it, though no person's can.
const MAX_TRANSITIONS: usize = 128;

type Switches = (BitSet<32>, [Option<u16>; 4]);

#[derive(Default)]
pub(super) struct Presses {
    /// The changes that each consumer has still to show. There is an entry only while the
    /// consumer's state is known to follow the device's.
    pending: BTreeMap<(HostId, DeviceId), VecDeque<Change>>,
    /// When anything last happened to a host that ends or renews its links or devices.
    disturbed: BTreeMap<HostId, Duration>,
    /// Hosts that were cut off during a handshake, which can leave the two ends with different
    /// keys.
    stalled: BTreeSet<HostId>,
    last_played: BTreeMap<DeviceId, Duration>,
}

/// A press or release on a real device.
struct Change {
    to: Switches,
    at: Duration,
    transitions: usize,
    /// A frame that was sent after it has arrived, however late.
    reached: bool,
    /// Such a frame has arrived in time, so the change must be shown.
    carried: bool,
}

fn switches(state: &InputState) -> Switches {
    (state.buttons, state.povs)
}

fn shown_on(view: &WorldView, host: HostId, device: DeviceId) -> Option<Switches> {
    view.process(host).remotes.get(&device).map(|remote| switches(&remote.state))
}

fn is_long_ago(view: &WorldView, moment: Option<&Duration>) -> bool {
    moment.is_none_or(|at| view.now - *at > SHOWN_WITHIN)
}

impl Checker for Presses {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::InputSet { id, state }
                if let Some(device) = view.device(id)
                    && switches(state) != switches(&view.real[device.0]) =>
            {
                self.expect(view, device, switches(state));
            }
            TraceEvent::Arrived { from, kind: MessageKind::INPUT, sent, .. } => {
                let timely = view.now - *sent <= TIMELY_WITHIN;
                let theirs = self.pending.iter_mut().filter(|((consumer, device), _)| {
                    *consumer == host && view.owner(*device) == *from
                });
                for change in theirs.flat_map(|(_, pending)| pending) {
                    change.reached |= change.at <= *sent;
                    change.carried |=
                        timely && change.at < *sent && *sent <= change.at + CARRIED_FOR;
                }
            }
            TraceEvent::Input { id, state, .. } if let Some(device) = view.device(id) => {
                return self.check_shown(view, (host, device), switches(state));
            }
            TraceEvent::Fault(FaultEvent::Partition(_)) if !self.is_stable(view, host) => {
                self.stalled.insert(host);
            }
            TraceEvent::Fault(FaultEvent::Healed) => _ = self.stalled.remove(&host),
            _ if disturbs(event) => {
                self.disturbed.insert(host, view.now);
                self.pending.retain(|&(consumer, device), _| {
                    consumer != host && view.owner(device) != host
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, view: &WorldView) -> CheckResult {
        for (&(host, device), pending) in &self.pending {
            // A release has nothing to show if its press was dropped as too old.
            let is_visible = |change: &Change| Some(change.to) != shown_on(view, host, device);
            if let Some(Change { at, .. }) = pending.iter().find(|it| it.carried && is_visible(it))
            {
                let id = view.id(device);
                require!(host, view.now - *at < SHOWN_WITHIN, "lost what {id} did at {at:?}");
            }
        }
        Ok(())
    }
}

impl Presses {
    /// Whether the host's links and devices have been stable for a while.
    fn is_stable(&self, view: &WorldView, host: HostId) -> bool {
        is_long_ago(view, self.disturbed.get(&host)) && !self.stalled.contains(&host)
    }

    /// Records a change that consumers must show. One that comes after a pause starts the check
    /// for each consumer that is up to date.
    fn expect(&mut self, view: &WorldView, device: DeviceId, to: Switches) {
        let owner = view.owner(device);
        let alone = view.plan.devices.iter().filter(|it| it.owner == owner).count() == 1;
        let was_still = is_long_ago(view, self.last_played.insert(device, view.now).as_ref());
        if alone && was_still && view.is_padlink(owner) && self.is_stable(view, owner) {
            for (host, _) in view.awake() {
                if shown_on(view, host, device) == Some(switches(&view.real[device.0]))
                    && self.is_stable(view, host)
                {
                    self.pending.insert((host, device), VecDeque::new());
                }
            }
        }
        let from = switches(&view.real[device.0]);
        let turned = from.1.iter().zip(to.1).filter(|(from, to)| *from != to).count();
        let transitions = (from.0 ^ to.0).iter().count() + turned;
        self.pending.retain(|key, pending| {
            if key.1 == device {
                let at = view.now;
                pending.push_back(Change { to, at, transitions, reached: false, carried: false });
            }
            pending.iter().map(|change| change.transitions).sum::<usize>() <= MAX_TRANSITIONS
        });
    }

    /// Checks that `shown` is the next pending change.
    fn check_shown(
        &mut self,
        view: &WorldView,
        key: (HostId, DeviceId),
        shown: Switches,
    ) -> CheckResult {
        let (host, device) = key;
        let before = shown_on(view, host, device);
        let Some(pending) = self.pending.get_mut(&key).filter(|_| before != Some(shown)) else {
            return Ok(());
        };
        let next = pending.pop_front();
        let sure =
            next.as_ref().is_none_or(|next| next.carried || view.now - next.at < CARRIED_FOR);
        if sure && next.is_some_and(|next| next.reached && next.to == shown) {
            return Ok(());
        }
        // After an outage or a release, the consumer's position is unknown until the next pause.
        self.pending.remove(&key);
        let excused = !sure || shown == Switches::default();
        require!(host, excused, "skipped or repeated a press of {}", view.id(device));
        Ok(())
    }
}

/// Whether the event ends or renews the host's links or devices.
fn disturbs(event: &TraceEvent) -> bool {
    ends_process(event)
        || matches!(
            event,
            TraceEvent::Fault(FaultEvent::Asleep(_) | FaultEvent::ClockStep(_))
                | TraceEvent::HandshakeArrived { .. }
                | TraceEvent::Unlinked(..)
                | TraceEvent::Plugged { .. }
                | TraceEvent::Unplugged { .. }
                | TraceEvent::DeviceAdded { .. }
                | TraceEvent::DeviceRemoved { .. }
                | TraceEvent::User(UserAction::Withdrew(_))
        )
}
