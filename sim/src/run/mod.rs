//! Plays a plan: the storm under the checkers' eyes, and then a calm in which all must converge.

mod acts;
mod mishaps;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use padlink_link::Fingerprint;
use padlink_link::wire::device_list::device_type;

use crate::checkers::{Jury, Violation};
use crate::host::{HostId, gamepad};
use crate::plan::{Act, DeviceId, Episode, Plan};
use crate::time::{millis, seconds};
use crate::trace::{Fault, Happening, Record, Trace};
use crate::world::{PadId, World};

/// How often the nodes are counted and the checkers catch up.
const ROUND: Duration = millis(250);
/// A dead link's timeout, the slowest redial, and a handshake.
const TIME_TO_CONVERGE: Duration = seconds(15 + 30 + 5);
/// A node cannot tell a dead connection from a person who is slow to confirm, and waits this long.
const LONGEST_ADMISSION: Duration = seconds(120 + 180);
/// How long a user waits before trying a pairing again.
const USER_PATIENCE: Duration = seconds(4);

/// How a plan went.
pub struct Outcome {
    /// All that happened, up to a little after any violation.
    pub trace: Trace,
    /// The first promise that was broken.
    pub violation: Option<Violation>,
    /// The simulated time that it took.
    pub length: Duration,
    /// Each host's, for putting names to the trace.
    pub(crate) fingerprints: Vec<Fingerprint>,
}

impl Outcome {
    /// Plays `plan`.
    pub fn of(plan: &Plan) -> Self {
        let mut world = World::new(plan.seed);
        let result = catch_unwind(AssertUnwindSafe(|| {
            let mut run = Run::new(plan, &mut world);
            run.storm().and_then(|()| run.calm())
        }));
        let length = world.now();
        let violation =
            result.map_or_else(|panic| Some(Violation::panic(length, &*panic)), Result::err);
        Self { trace: world.trace().clone(), violation, length, fingerprints: world.fingerprints() }
    }

    /// The numbers of the faults that could not happen.
    pub fn skipped(&self) -> Vec<usize> {
        let number = |record: &Record| match record.what {
            Happening::Fault(Fault::Skipped(number)) => Some(number),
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
    jury: Jury<'a>,
    pads: Vec<PadId>,
    /// The faults that have begun and not ended.
    in_force: Vec<Episode>,
    /// Those whose end would make a sleeping computer act.
    ending_on_waking: Vec<Episode>,
    next_round: Duration,
}

enum Cue {
    Begin(Episode),
    End(Episode),
    Act(Act),
}

impl<'a> Run<'a> {
    fn new(plan: &'a Plan, world: &'a mut World) -> Self {
        for node in &plan.nodes {
            let host = match node.generation {
                Some(generation) => world.add_padforge(node.name, generation),
                None => world.add_host(node.name),
            };
            node.router.into_iter().for_each(|router| world.put_behind(host, router));
            world.restart_with(host, |setup| {
                setup.portable = node.portable;
                setup.internet = node.router.is_some();
                (setup.beacons, setup.config.consume) = (node.beacons, node.consumes);
            });
        }
        let mut pads = Vec::new();
        for device in &plan.devices {
            let mut info = gamepad(&device.id);
            if !device.gamepad {
                info.device_type = device_type::KEYBOARD;
            }
            pads.push(if device.wheel {
                // The mask keeps a throttle that is down at a restart from being taken for up.
                (info.device_type, info.axes, info.rest_mask) =
                    (device_type::DRIVING, 4, Some(0b10));
                world.plug_controller(device.owner, info, device.rest())
            } else {
                world.plug_device(device.owner, info)
            });
        }
        let jury = Jury::new(plan, world);
        Self {
            plan,
            world,
            jury,
            pads,
            in_force: Vec::new(),
            ending_on_waking: Vec::new(),
            next_round: Duration::ZERO,
        }
    }

    fn storm(&mut self) -> Result<(), Violation> {
        let faults = self.plan.faults.iter();
        let mut cues: Vec<_> = faults
            .flat_map(|&fault| [(fault.start, Cue::Begin(fault)), (fault.end, Cue::End(fault))])
            .chain(self.plan.play.iter().map(|&(at, act)| (at, Cue::Act(act))))
            .collect();
        cues.sort_by_key(|&(at, _)| at);
        for (at, cue) in cues {
            self.advance_to(at)?;
            match cue {
                Cue::Begin(fault) => self.begin(fault),
                Cue::End(fault) => self.end(fault),
                Cue::Act(act) => self.act(act),
            }
        }
        self.advance_to(self.plan.calm_at)
    }

    /// Converges twice, so that a link that only looks alive is found out by the second input.
    fn calm(&mut self) -> Result<(), Violation> {
        self.stop_all_rumble();
        self.converge()?;
        for (device, position) in (0..self.pads.len()).map(DeviceId).zip(1..) {
            self.act(Act::Steer { device, to: [position, 0] });
        }
        self.converge()
    }

    fn converge(&mut self) -> Result<(), Violation> {
        let start = self.world.now();
        let (mut deadline, mut next_try) = (start + TIME_TO_CONVERGE, start);
        loop {
            if self.world.now() < start + LONGEST_ADMISSION && self.is_anyone_admitting() {
                deadline = self.world.now() + TIME_TO_CONVERGE;
            }
            if self.world.now() >= next_try {
                self.reintroduce();
                next_try += USER_PATIENCE;
            }
            self.advance_to(self.next_round)?;
            match self.jury.converged(self.world.now()) {
                Err(_) if self.world.now() < deadline => {}
                verdict => return verdict,
            }
        }
    }

    fn advance_to(&mut self, moment: Duration) -> Result<(), Violation> {
        while self.next_round <= moment {
            self.world.run_for(self.next_round.saturating_sub(self.world.now()));
            self.world.take_census();
            self.jury.read(&self.world.trace().records())?;
            self.next_round += ROUND;
        }
        self.world.run_for(moment.saturating_sub(self.world.now()));
        Ok(())
    }

    /// A model of PadForge does not say, so it may be.
    fn is_anyone_admitting(&self) -> bool {
        let mut nodes = self.hosts().map(|host| self.world.host(host).node());
        nodes.any(|node| node.is_none_or(|node| node.status().admitting))
    }

    fn hosts(&self) -> impl Iterator<Item = HostId> + use<> {
        (0..self.plan.nodes.len()).map(HostId)
    }
}
