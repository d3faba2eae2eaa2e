//! Runs a plan under the checkers. First its faults and actions happen, and then, with no more
//! faults, the nodes must converge.

mod actions;
mod clones;
mod faults;
mod games;
mod restrictions;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use padlink_link::Fingerprint;

use clones::Clones;

use crate::checkers::{Checkers, Judged, Violation};
use crate::plan::{Action, DeviceId, DevicePlan, Plan, ScheduledFault};
use crate::time::{millis, seconds};
use crate::topology::HostId;
use crate::trace::{FaultEvent, Record, Trace, TraceEvent};
use crate::world::{PadId, World};

/// How often each node's snapshot is recorded and the checkers read the trace.
const CHECK_INTERVAL: Duration = millis(250);
/// A dead link's timeout, the slowest redial, and a handshake.
const TIME_TO_CONVERGE: Duration = seconds(15 + 30 + 5);
/// A connection that has been neither admitted nor refused for this long is waiting.
const WAITING_AFTER: Duration = seconds(3);
/// The longest that one waits: for a prompt that nobody answers, and then for a PadForge.
const LONGEST_WAIT: Duration = seconds(120 + 180);
/// How long a user waits before trying a pairing again.
const PAIRING_RETRY: Duration = seconds(4);
/// How long a user waits for a PadForge across the internet before restarting it.
const PADFORGE_PATIENCE: Duration = seconds(40);

/// How a plan went.
pub struct Outcome {
    /// All that happened, up to a little after any violation.
    pub trace: Trace,
    /// The first promise that was broken.
    pub violation: Option<Violation>,
    /// The simulated time that it took.
    pub length: Duration,
    /// What the checkers judged.
    pub judged: Judged,
    /// By host, for putting names to the fingerprints in the trace.
    pub(crate) fingerprints: Vec<Fingerprint>,
}

impl Outcome {
    /// Plays `plan`.
    pub fn of(plan: &Plan) -> Self {
        let mut world = World::new(plan.seed);
        let mut judged = Judged::NONE;
        let result = catch_unwind(AssertUnwindSafe(|| {
            let mut run = Run::new(plan, &mut world);
            let checked = run.run_faults().and_then(|()| run.run_recovery());
            judged = run.checkers.judged();
            checked
        }));
        let length = world.now();
        let violation = match result {
            Ok(checked) => checked.err(),
            Err(panic) => Some(Violation::panic(length, &*panic)),
        };
        let fingerprints = world.fingerprints();
        Self { trace: world.trace().clone(), violation, length, judged, fingerprints }
    }

    /// The numbers of the faults that could not happen.
    pub fn skipped(&self) -> Vec<usize> {
        let number = |record: &Record| match record.event {
            TraceEvent::Fault(FaultEvent::Skipped(number)) => Some(number),
            _ => None,
        };
        self.trace.records().iter().filter_map(number).collect()
    }

    /// The trace as text, after a key to the numbers and fingerprints of `plan`'s nodes.
    pub fn transcript(&self, plan: &Plan) -> String {
        let nodes = plan.nodes.iter().zip(&self.fingerprints).enumerate();
        let key = nodes.map(|(number, (node, key))| format!("# {number} {key:?} {node}\n"));
        key.chain([self.trace.to_string()]).collect()
    }
}

struct Run<'a> {
    plan: &'a Plan,
    world: &'a mut World,
    checkers: Checkers<'a>,
    pads: Vec<PadId>,
    /// The faults that have begun and not ended.
    active: Vec<ScheduledFault>,
    /// Faults that are due to end, but must wait until their host wakes.
    ending_on_waking: Vec<ScheduledFault>,
    clones: Clones,
    next_check: Duration,
    /// What each host's last [`TraceEvent::Slots`] said.
    slots: Vec<BTreeMap<String, u8>>,
}

/// The time that one pair has to converge.
struct Allowance {
    pair: (HostId, HostId),
    deadline: Duration,
    /// When it last had no connection held up.
    last_free: Duration,
}

/// Something that the plan does at a set time.
enum Step {
    Begin(ScheduledFault),
    End(ScheduledFault),
    Action(Action),
}

impl<'a> Run<'a> {
    fn new(plan: &'a Plan, world: &'a mut World) -> Self {
        for node in &plan.nodes {
            let host = world.add_host_running(node.name, node.generation);
            if let Some(router) = node.router {
                world.put_behind(host, router);
            }
            world.restart_with(host, |setup| {
                setup.portable = node.portable;
                setup.internet = node.router.is_some();
                setup.beacons = node.beacons;
                setup.config.consume = node.consumes;
            });
            if node.xbox_pads && node.generation.is_none() {
                world.use_xbox_pads(host);
            }
        }
        let mut pads = Vec::new();
        for device in &plan.devices {
            let info = device.info();
            pads.push(match info.description {
                Some(_) => world.plug_controller(device.owner, info, device.rest()),
                None if device.plays_haptics => world.plug_with_haptics(device.owner, info),
                None => world.plug_device(device.owner, info),
            });
        }
        let checkers = Checkers::new(plan, world);
        Self {
            plan,
            world,
            checkers,
            pads,
            active: Vec::new(),
            ending_on_waking: Vec::new(),
            clones: Clones::default(),
            next_check: Duration::ZERO,
            slots: vec![BTreeMap::new(); plan.nodes.len()],
        }
    }

    fn run_faults(&mut self) -> Result<(), Violation> {
        let faults = self.plan.faults.iter();
        let mut steps: Vec<_> = faults
            .flat_map(|&fault| [(fault.start, Step::Begin(fault)), (fault.end, Step::End(fault))])
            .chain(self.plan.actions.iter().map(|&(at, action)| (at, Step::Action(action))))
            .collect();
        steps.sort_by_key(|&(at, _)| at);
        for (at, step) in steps {
            self.advance_to(at)?;
            match step {
                Step::Begin(fault) => self.begin(fault),
                Step::End(fault) => self.end(fault),
                Step::Action(action) => self.perform(action),
            }
        }
        self.advance_to(self.plan.faults_end)
    }

    /// Converges three times: as the faults left things, with every control held, and at rest. So
    /// a link that only looks alive is found out.
    fn run_recovery(&mut self) -> Result<(), Violation> {
        self.hosts().for_each(|host| self.in_game(host, |game| game.stop_every_force()));
        self.lift_restrictions();
        self.converge()?;
        for (device, planned) in (0..).map(DeviceId).zip(&self.plan.devices) {
            self.set_input(device, |state| *state = planned.with_every_control_held());
        }
        self.converge()?;
        self.identify_wheels();
        for (device, planned) in (0..).map(DeviceId).zip(&self.plan.devices) {
            self.set_input(device, |state| *state = planned.rest());
        }
        self.converge()
    }

    fn converge(&mut self) -> Result<(), Violation> {
        let start = self.world.now();
        let deadline = start + TIME_TO_CONVERGE;
        let allowance = |&pair| Allowance { pair, deadline, last_free: start };
        let mut allowances: Vec<_> = self.plan.pairs.iter().map(allowance).collect();
        let mut next_try = start;
        let mut next_restart = start + PADFORGE_PATIENCE;
        loop {
            if self.world.now() >= next_try {
                self.repair_as_user();
                next_try += PAIRING_RETRY;
            }
            if self.world.now() >= next_restart {
                next_restart = Duration::MAX;
                if self.restart_lost_padforge() {
                    let deadline = self.world.now() + 2 * TIME_TO_CONVERGE;
                    allowances.iter_mut().for_each(|allowance| allowance.deadline = deadline);
                }
            }
            self.advance_to(self.next_check)?;
            let now = self.world.now();
            if self.checkers.converged(now, &self.plan.pairs).is_ok() {
                return Ok(());
            }
            for allowance in &mut allowances {
                if !self.is_held_up(allowance.pair) {
                    allowance.last_free = now;
                } else if now >= allowance.last_free + WAITING_AFTER && now < start + LONGEST_WAIT {
                    allowance.deadline = now + TIME_TO_CONVERGE;
                }
            }
            let out_of_time = allowances.iter().filter(|allowance| now >= allowance.deadline);
            let pairs: Vec<_> = out_of_time.map(|allowance| allowance.pair).collect();
            if !pairs.is_empty() {
                self.checkers.converged(now, &pairs)?;
            }
        }
    }

    fn advance_to(&mut self, moment: Duration) -> Result<(), Violation> {
        while self.next_check <= moment {
            self.world.run_for(self.next_check.saturating_sub(self.world.now()));
            self.world.record_snapshots();
            self.record_slots();
            self.checkers.read(&self.world.trace().records())?;
            self.next_check += CHECK_INTERVAL;
        }
        self.world.run_for(moment.saturating_sub(self.world.now()));
        Ok(())
    }

    /// Records the slots that have changed, since no event of a node tells of that. A link in
    /// mid-rekey is left out, because its frames come under two numberings.
    fn record_slots(&mut self) {
        let status_of = |host| self.world.running_node(host).map(|node| node.status());
        let statuses: Vec<_> = self.hosts().map(status_of).collect();
        let is_rekeying = |host: HostId, peer: HostId| {
            let key = self.world.host(peer).identity.public_key();
            let mut peers = statuses[host.0].iter().flat_map(|status| &status.peers);
            let link = peers.find(|it| it.peer.public_key == key).and_then(|it| it.link.as_ref());
            link.is_some_and(|link| !link.heard)
        };
        for (host, status) in self.hosts().zip(&statuses) {
            let Some(status) = status else { continue };
            let slot_of = |device: &DevicePlan| {
                let remote = status.remote.iter().find(|it| it.info.id == device.id)?;
                let is_known = !is_rekeying(host, device.owner) && !is_rekeying(device.owner, host);
                is_known.then(|| (device.id.clone(), remote.info.slot))
            };
            let slots: BTreeMap<_, _> = self.plan.devices.iter().filter_map(slot_of).collect();
            if slots != self.slots[host.0] {
                self.world.trace().push(Some(host), TraceEvent::Slots(slots.clone()));
                self.slots[host.0] = slots;
            }
        }
    }

    /// Whether a connection of the pair's may be waiting for something that padlink cannot hurry: a
    /// user who has left a prompt open, or a PadForge, whose dead connection looks like such a user.
    fn is_held_up(&self, (one, other): (HostId, HostId)) -> bool {
        let is_admitting =
            |host| self.world.running_node(host).is_some_and(|node| node.status().admitting);
        let has_padforge = !self.plan.is_padlink(one) || !self.plan.is_padlink(other);
        let waits = |host| self.checkers.is_occupied(host) || (has_padforge && is_admitting(host));
        waits(one) || waits(other)
    }

    fn hosts(&self) -> impl Iterator<Item = HostId> + use<> {
        (0..self.plan.nodes.len()).map(HostId)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conditions::Conditions;
    use crate::plan::SCENARIOS;

    const SETTLED: Duration = seconds(4);

    /// Plays these steps under the checkers, on a link that has settled. Each has its time in
    /// milliseconds, the buttons that are then held, and the network's conditions from then on.
    fn play(steps: &[(u64, u16, Conditions)]) -> Result<(), Violation> {
        let mut plan = SCENARIOS.iter().find(|it| it.name == "clear-day").unwrap().plan(0);
        plan.actions.retain(|(_, action)| matches!(action, Action::Pair { .. }));
        plan.faults_end = SETTLED;
        let mut world = World::new(plan.seed);
        let mut run = Run::new(&plan, &mut world);
        run.run_faults()?;
        for &(at_ms, buttons, conditions) in steps {
            run.advance_to(SETTLED + millis(at_ms))?;
            run.world.set_conditions(conditions);
            run.perform(Action::Hold { device: DeviceId(1), buttons, hat: None });
        }
        run.advance_to(SETTLED + seconds(3))
    }

    #[test]
    fn a_tap_whose_first_frame_is_both_old_and_slow_is_dropped() {
        let outage = Conditions { loss: 1.0, ..Conditions::WIRED };
        let slow = Conditions { delay: millis(230), ..Conditions::WIRED };
        assert_eq!(play(&[(0, 1, outage), (20, 0, outage), (220, 0, slow)]), Ok(()));
    }

    #[test]
    fn a_button_stays_held_through_a_step_in_delay() {
        let slow = Conditions { delay: millis(380), ..Conditions::WIRED };
        assert_eq!(play(&[(0, 1, Conditions::WIRED), (1000, 1, slow)]), Ok(()));
    }
}
