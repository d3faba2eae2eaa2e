//! Runs a plan under the checkers. First its faults and actions happen, and then, with no more
//! faults, the nodes must converge.

mod actions;
mod faults;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use padlink_link::Fingerprint;
use padlink_link::wire::device_list::device_type;

use crate::checkers::{Checkers, Violation};
use crate::host::gamepad;
use crate::plan::{Action, DeviceId, Plan, ScheduledFault};
use crate::time::{millis, seconds};
use crate::topology::HostId;
use crate::trace::{FaultEvent, Record, Trace, TraceEvent};
use crate::world::{PadId, World};

/// How often each node's snapshot is recorded and the checkers read the trace.
const CHECK_INTERVAL: Duration = millis(250);
/// A dead link's timeout, the slowest redial, and a handshake.
const TIME_TO_CONVERGE: Duration = seconds(15 + 30 + 5);
/// A node cannot tell a dead connection from a user who is slow to confirm, and waits this long.
const LONGEST_ADMISSION: Duration = seconds(120 + 180);
/// How long a user waits before trying a pairing again.
const PAIRING_RETRY: Duration = seconds(4);

/// How a plan went.
pub struct Outcome {
    /// All that happened, up to a little after any violation.
    pub trace: Trace,
    /// The first promise that was broken.
    pub violation: Option<Violation>,
    /// The simulated time that it took.
    pub length: Duration,
    /// By host, for putting names to the fingerprints in the trace.
    pub(crate) fingerprints: Vec<Fingerprint>,
}

impl Outcome {
    /// Plays `plan`.
    pub fn of(plan: &Plan) -> Self {
        let mut world = World::new(plan.seed);
        let result = catch_unwind(AssertUnwindSafe(|| {
            let mut run = Run::new(plan, &mut world);
            run.run_faults().and_then(|()| run.run_recovery())
        }));
        let length = world.now();
        let violation = match result {
            Ok(checked) => checked.err(),
            Err(panic) => Some(Violation::panic(length, &*panic)),
        };
        Self { trace: world.trace().clone(), violation, length, fingerprints: world.fingerprints() }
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
    next_check: Duration,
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
        }
        let mut pads = Vec::new();
        for device in &plan.devices {
            let mut info = gamepad(&device.id);
            if !device.gamepad {
                info.device_type = device_type::KEYBOARD;
            }
            pads.push(if device.wheel {
                // Without the mask, a throttle that is held down at a restart would be taken to
                // rest there.
                info.device_type = device_type::DRIVING;
                info.axes = 4;
                info.rest_mask = Some(0b10);
                world.plug_controller(device.owner, info, device.rest())
            } else {
                world.plug_device(device.owner, info)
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
            next_check: Duration::ZERO,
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

    /// Converges twice, so that a link that only looks alive is found out by the second input.
    fn run_recovery(&mut self) -> Result<(), Violation> {
        self.stop_all_rumble();
        self.converge()?;
        for (device, position) in (0..self.pads.len()).map(DeviceId).zip(1..) {
            self.perform(Action::MoveStick { device, to: [position, 0] });
        }
        self.converge()
    }

    fn converge(&mut self) -> Result<(), Violation> {
        let start = self.world.now();
        let mut deadline = start + TIME_TO_CONVERGE;
        let mut next_try = start;
        loop {
            if self.world.now() < start + LONGEST_ADMISSION && self.is_anyone_admitting() {
                deadline = self.world.now() + TIME_TO_CONVERGE;
            }
            if self.world.now() >= next_try {
                self.repair_as_user();
                next_try += PAIRING_RETRY;
            }
            self.advance_to(self.next_check)?;
            match self.checkers.converged(self.world.now()) {
                Err(_) if self.world.now() < deadline => {}
                verdict => return verdict,
            }
        }
    }

    fn advance_to(&mut self, moment: Duration) -> Result<(), Violation> {
        while self.next_check <= moment {
            self.world.run_for(self.next_check.saturating_sub(self.world.now()));
            self.world.record_snapshots();
            self.checkers.read(&self.world.trace().records())?;
            self.next_check += CHECK_INTERVAL;
        }
        self.world.run_for(moment.saturating_sub(self.world.now()));
        Ok(())
    }

    /// Whether a connection may be waiting for approval. A PadForge model does not say, so it
    /// counts.
    fn is_anyone_admitting(&self) -> bool {
        let mut nodes = self.hosts().map(|host| self.world.running_node(host));
        nodes.any(|node| node.is_none_or(|node| node.status().admitting))
    }

    fn hosts(&self) -> impl Iterator<Item = HostId> + use<> {
        (0..self.plan.nodes.len()).map(HostId)
    }
}
