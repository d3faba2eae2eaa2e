//! P6: between padlinks, a press or release is shown if any frame from the next 200 ms arrives
//! in good time, and none is shown twice.
//!
//! A datagram does not say which device it is for, so this follows owners that have only one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use padlink_link::testing::Kind;
use padlink_link::wire::BitSet;
use padlink_link::wire::input::InputState;

use super::scene::ends_process;
use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::plan::DeviceId;
use crate::time::millis;
use crate::trace::{Fault, Happening};

/// Inside the promised 250 ms, by a margin for drifting clocks.
const CARRIED_FOR: Duration = millis(200);
const IN_GOOD_TIME: Duration = millis(100);
/// By then the playback, which is never 250 ms behind, has had its turn.
const SHOWN_WITHIN: Duration = millis(600);

/// The documented size of a trailer. The plans' hands can outdo it, though no person's can.
const MAX_TRANSITIONS: usize = 128;

type Switches = (BitSet<32>, [Option<u16>; 4]);

#[derive(Default)]
pub(super) struct Presses {
    /// What each consumer that is in step with a device has still to show.
    owed: BTreeMap<(HostId, DeviceId), VecDeque<Change>>,
    /// When anything last happened to a host that ends or renews its links or devices.
    disturbed: BTreeMap<HostId, Duration>,
    /// Those cut off during a handshake, which can leave the two ends with different keys.
    stalled: BTreeSet<HostId>,
    last_played: BTreeMap<DeviceId, Duration>,
}

struct Change {
    to: Switches,
    at: Duration,
    transitions: usize,
    /// Some frame that knows of it has arrived, however late.
    reached: bool,
    carried: bool,
}

fn switches(state: &InputState) -> Switches {
    (state.buttons, state.povs)
}

fn shown_on(scene: &Scene, host: HostId, device: DeviceId) -> Option<Switches> {
    scene.process(host).remotes.get(&device).map(|remote| switches(&remote.state))
}

fn is_long_ago(scene: &Scene, moment: Option<&Duration>) -> bool {
    moment.is_none_or(|at| scene.now - *at > SHOWN_WITHIN)
}

impl Checker for Presses {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Played { id, state }
                if let Some(device) = scene.device(id)
                    && switches(state) != switches(&scene.real[device.0]) =>
            {
                self.expect(scene, device, switches(state));
            }
            Happening::Arrived { from, kind: Kind::INPUT, sent } => {
                let timely = scene.now - *sent <= IN_GOOD_TIME;
                let theirs = self
                    .owed
                    .iter_mut()
                    .filter(|(key, _)| key.0 == host && scene.owner(key.1) == *from);
                for change in theirs.flat_map(|(_, owed)| owed) {
                    change.reached |= change.at <= *sent;
                    change.carried |=
                        timely && change.at < *sent && *sent <= change.at + CARRIED_FOR;
                }
            }
            Happening::Input { id, state, .. } if let Some(device) = scene.device(id) => {
                return self.tick_off(scene, (host, device), switches(state));
            }
            Happening::Fault(Fault::CutOffFrom(_)) if !self.is_calm(scene, host) => {
                self.stalled.insert(host);
            }
            Happening::Fault(Fault::Healed) => _ = self.stalled.remove(&host),
            _ if disturbs(what) => {
                self.disturbed.insert(host, scene.now);
                self.owed.retain(|&(consumer, device), _| {
                    consumer != host && scene.owner(device) != host
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn overdue(&self, scene: &Scene) -> Verdict {
        for (&(host, device), owed) in &self.owed {
            // A release has nothing to show if its press was dropped as too old.
            let is_news = |change: &Change| Some(change.to) != shown_on(scene, host, device);
            if let Some(Change { at, .. }) = owed.iter().find(|it| it.carried && is_news(it)) {
                let id = scene.id(device);
                require!(host, scene.now - *at < SHOWN_WITHIN, "lost what {id} did at {at:?}");
            }
        }
        Ok(())
    }
}

impl Presses {
    fn is_calm(&self, scene: &Scene, host: HostId) -> bool {
        is_long_ago(scene, self.disturbed.get(&host)) && !self.stalled.contains(&host)
    }

    fn expect(&mut self, scene: &Scene, device: DeviceId, to: Switches) {
        let owner = scene.owner(device);
        let alone = scene.plan.devices.iter().filter(|it| it.owner == owner).count() == 1;
        let was_still = is_long_ago(scene, self.last_played.insert(device, scene.now).as_ref());
        if alone && was_still && scene.is_padlink(owner) && self.is_calm(scene, owner) {
            for (host, _) in scene.awake() {
                if shown_on(scene, host, device) == Some(switches(&scene.real[device.0]))
                    && self.is_calm(scene, host)
                {
                    self.owed.insert((host, device), VecDeque::new());
                }
            }
        }
        let from = switches(&scene.real[device.0]);
        let turned = from.1.iter().zip(to.1).filter(|(from, to)| *from != to).count();
        let transitions = (from.0 ^ to.0).iter().count() + turned;
        self.owed.retain(|key, owed| {
            if key.1 == device {
                let at = scene.now;
                owed.push_back(Change { to, at, transitions, reached: false, carried: false });
            }
            owed.iter().map(|change| change.transitions).sum::<usize>() <= MAX_TRANSITIONS
        });
    }

    fn tick_off(&mut self, scene: &Scene, key: (HostId, DeviceId), shown: Switches) -> Verdict {
        let (host, device) = key;
        let before = shown_on(scene, host, device);
        let Some(owed) = self.owed.get_mut(&key).filter(|_| before != Some(shown)) else {
            return Ok(());
        };
        let next = owed.pop_front();
        let sure =
            next.as_ref().is_none_or(|next| next.carried || scene.now - next.at < CARRIED_FOR);
        if sure && next.is_some_and(|next| next.reached && next.to == shown) {
            return Ok(());
        }
        // After an outage or a release, where the consumer stands is unknown until all is still.
        self.owed.remove(&key);
        let excused = !sure || shown == Switches::default();
        require!(host, excused, "skipped or repeated a press of {}", scene.id(device));
        Ok(())
    }
}

fn disturbs(what: &Happening) -> bool {
    use Happening::{Deed, DeviceAdded, DeviceRemoved, Plugged, Streamed, Unlinked, Unplugged};
    ends_process(what)
        || matches!(what, Happening::Fault(Fault::Asleep(_) | Fault::ClockStep(_)))
        || matches!(what, Streamed { .. } | Unlinked(..) | Plugged { .. } | Unplugged { .. })
        || matches!(what, DeviceAdded { .. } | DeviceRemoved { .. })
        || matches!(what, Deed(crate::trace::Deed::Withdrew(_)))
}
