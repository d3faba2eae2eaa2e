//! The two computers that an experiment runs on.

use std::fmt;
use std::time::Duration;

use padlink_link::Peer;
use padlink_link::ports::RumbleCommand;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::{Serialize, Serializer};

use crate::host::{User, gamepad};
use crate::padforge::Generation;
use crate::time::{millis, seconds};
use crate::topology::HostId;
use crate::trace::TraceEvent;
use crate::world::{PadId, World};

/// The id of the pad that a rig is linked with.
pub(super) const PAD: &str = "pad";
/// Long enough for a tick, and for anything in flight to arrive.
pub(super) const MOMENT: Duration = millis(20);

/// What a computer runs. Later ones can do all that earlier ones can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Software {
    PadForge(Generation),
    Padlink,
}

impl fmt::Display for Software {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PadForge(generation) => generation.fmt(formatter),
            Self::Padlink => formatter.write_str("padlink"),
        }
    }
}

impl Serialize for Software {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(super) struct Rig {
    pub(super) world: World,
    pub(super) owner: HostId,
    pub(super) consumer: HostId,
    oldest: Software,
}

impl Rig {
    pub(super) fn new(owner: Software, consumer: Software) -> Self {
        let mut world = World::new(0);
        let oldest = owner.min(consumer);
        let [owner, consumer] = [("owner", owner), ("consumer", consumer)].map(|(name, runs)| {
            let host = match runs {
                Software::PadForge(generation) => world.add_padforge(name, generation),
                Software::Padlink => world.add_host(name),
            };
            world.set_user(host, User::ApprovesAfter(MOMENT));
            host
        });
        Self { world, owner, consumer, oldest }
    }

    /// Plugs in a gamepad, and has the consumer dial.
    pub(super) fn link(&mut self) -> Option<PadId> {
        self.link_with(gamepad(PAD))
    }

    pub(super) fn link_with(&mut self, device: DeviceInfo) -> Option<PadId> {
        let pad = self.world.plug_device(self.owner, device);
        self.pair(self.consumer, self.owner).then_some(pad)
    }

    pub(super) fn pair(&mut self, caller: HostId, callee: HostId) -> bool {
        self.world.open_pairing(callee);
        self.world.dial(caller, callee);
        let linked = self.wait(seconds(10), |world| world.are_linked(caller, callee));
        self.world.run_for(MOMENT);
        linked.is_some()
    }

    /// Gives the owner a permission at a padlink consumer. A model allows everything.
    pub(super) fn allow_owner(&mut self, allow: impl FnOnce(&mut Peer)) {
        if !self.is_padforge(self.consumer) {
            let node = self.world.node(self.consumer);
            let edit = node.edit_peer(self.world.fingerprint(self.owner), allow);
            self.world.finish(edit).expect("the two are paired");
        }
    }

    pub(super) fn is_padforge(&self, host: HostId) -> bool {
        self.world.generation(host).is_some()
    }

    pub(super) fn has_padforge(&self) -> bool {
        self.oldest != Software::Padlink
    }

    /// Whether either end is older than `generation`.
    pub(super) fn predates(&self, generation: Generation) -> bool {
        self.oldest < Software::PadForge(generation)
    }

    /// How long it takes for `condition` to hold, if it does within `limit`.
    pub(super) fn wait(
        &mut self,
        limit: Duration,
        condition: impl Fn(&World) -> bool,
    ) -> Option<Duration> {
        let end = self.world.now() + limit;
        let waited = self.world.run_until(limit, |world| condition(world) || world.now() >= end);
        condition(&self.world).then_some(waited)
    }

    /// Does something, and returns how long it took until `host` recorded a `reaction`.
    pub(super) fn time_reaction(
        &mut self,
        action: impl FnOnce(&mut Self),
        host: HostId,
        reaction: impl Fn(&TraceEvent) -> bool,
    ) -> Option<Duration> {
        /// Longer than it takes either program to give up on a link.
        const LIMIT_SECONDS: usize = 20;
        let start = self.world.now();
        let earlier = self.world.trace().times(host, &reaction).len();
        action(self);
        (0..LIMIT_SECONDS).find_map(|_| {
            self.world.run_for(seconds(1));
            Some(*self.world.trace().times(host, &reaction).get(earlier)? - start)
        })
    }

    /// Sets the real pad's state, and returns what the consumer has a moment later.
    pub(super) fn send(&mut self, pad: PadId, state: &InputState) -> InputState {
        self.world.set_input(pad, |real| real.clone_from(state));
        self.world.run_for(MOMENT);
        self.received().pop().unwrap_or_default()
    }

    /// Each state that the consumer has had for the pad.
    pub(super) fn received(&self) -> Vec<InputState> {
        let states = self.world.trace().select(self.consumer, |event| match event {
            TraceEvent::Input { id, state, .. } if id == PAD => Some((**state).clone()),
            _ => None,
        });
        states.into_iter().map(|(_, state)| state).collect()
    }

    /// Has the game rumble until further notice, and returns the last effect that the pad played.
    pub(super) fn start_rumble(&mut self, pad: PadId) -> Option<Effect> {
        self.world.virtual_state(self.consumer, 1)?;
        let strong = u16::MAX;
        let weak = 0;
        let delay = Duration::ZERO;
        let upload = RumbleCommand::Upload { id: 0, strong, weak, delay, length: None };
        for command in [upload, RumbleCommand::Play { id: 0, count: 1 }] {
            self.world.rumble(self.consumer, 1, command);
        }
        self.world.run_for(MOMENT);
        self.world.effects(pad).pop().map(|(_, effect)| effect)
    }

    pub(super) fn stop_rumble(&mut self) {
        self.world.rumble(self.consumer, 1, RumbleCommand::Play { id: 0, count: 0 });
    }
}

pub(super) fn pressed() -> InputState {
    let mut state = InputState::default();
    state.buttons.set(0, true);
    state
}
