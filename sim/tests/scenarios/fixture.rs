//! The set-up that most scenarios share, and ways to read its trace.

use std::ops::RangeInclusive;
use std::time::Duration;

use padlink_link::ports::{Player, RumbleCommand};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList, device_type};
use padlink_link::wire::input::{InputState, axis, button};
use padlink_link::{Access, Path, Peer, RemoteDevice};
use padlink_sim::{
    Conditions, Datagram, Generation, HostId, NatKind, PadId, ProblemKind, RawPeer, TraceEvent,
    World, gamepad, millis, seconds,
};

/// A fifth of all packets lost, and the rest late, shuffled and sometimes doubled.
pub const BAD_WIFI: Conditions =
    Conditions { jitter: millis(15), loss: 0.2, duplication: 0.1, ..Conditions::WIRED };

/// Any two places are 50 ms apart, there and back.
pub const INTERNET: Conditions = Conditions { delay: millis(25), ..Conditions::WIRED };

/// How hard [`Fixture::start_rumble`] rumbles.
pub const STRENGTH: u16 = 40_000;

/// A pad in the den is player 1 of a game in the office.
pub struct Fixture {
    pub world: World,
    pub den: HostId,
    pub office: HostId,
    pub pad: PadId,
}

impl Fixture {
    /// Two computers that have never met.
    pub fn unpaired(seed: u64) -> Self {
        let mut world = World::new(seed);
        let den = world.add_host("den");
        let office = world.add_host("office");
        let pad = world.plug(den, "pad");
        Self { world, den, office, pad }
    }

    /// Paired, and long enough ago for the link to be quiet.
    pub fn linked(seed: u64) -> Self {
        let mut fixture = Self::unpaired(seed);
        fixture.world.pair(fixture.office, fixture.den);
        fixture.world.run_for(seconds(30));
        fixture
    }

    /// Just linked. The den or the office runs PadForge if it is given a generation.
    pub fn mixed([den, office]: [Option<Generation>; 2]) -> Self {
        let mut world = World::new(1);
        let [den, office] = [("den", den), ("office", office)]
            .map(|(name, runs)| world.add_host_running(name, runs));
        let pad = world.plug(den, "pad");
        world.pair(office, den);
        Self { world, den, office, pad }
    }

    /// Two unpaired computers behind these routers. The den shows a code, and pairing is open
    /// there.
    pub fn on_internet(routers: [NatKind; 2]) -> Self {
        Self::mixed_on_internet(routers, [None, None])
    }

    pub fn mixed_on_internet(routers: [NatKind; 2], programs: [Option<Generation>; 2]) -> Self {
        Self::seeded_on_internet(1, routers, programs)
    }

    /// The seed decides the keys, and so each computer's side in a handshake.
    pub fn seeded_on_internet(
        seed: u64,
        routers: [NatKind; 2],
        programs: [Option<Generation>; 2],
    ) -> Self {
        let mut world = World::new(seed);
        world.set_conditions(INTERNET);
        let [den, office] = [("den", 0), ("office", 1)].map(|(name, side)| {
            let host = world.add_host_running(name, programs[side]);
            world.put_behind(host, routers[side]);
            world.restart_with(host, |it| it.internet = side == 0 || programs[side].is_some());
            host
        });
        world.open_pairing(den);
        let pad = world.plug(den, "pad");
        world.run_for(seconds(6));
        Self { world, den, office, pad }
    }

    /// Paired by code, and on the path that the routers allow.
    pub fn linked_on_internet(routers: [NatKind; 2]) -> Self {
        let mut fixture = Self::on_internet(routers);
        fixture.enter_code();
        fixture.world.run_for(seconds(15));
        fixture
    }

    /// Has the office call the den's code.
    pub fn enter_code(&mut self) {
        self.world
            .dial_code(self.office, &self.world.code(self.den).expect("the den shows a code"));
    }

    /// Lets time pass until both ends send by `path`, and returns how long that took.
    #[track_caller]
    pub fn wait_for_path(&mut self, path: Path, limit: Duration) -> Duration {
        let den = self.den;
        let office = self.office;
        self.world
            .run_until(limit, |it| [it.path(den, office), it.path(office, den)] == [Some(path); 2])
    }

    pub fn prompts(&self) -> [usize; 2] {
        [self.den, self.office]
            .map(|host| self.count(host, |it| matches!(it, TraceEvent::Confirm(_))))
    }

    /// Linked, with a button held down that the game has seen.
    pub fn holding(seed: u64) -> Self {
        let mut fixture = Self::linked(seed);
        fixture.world.set_input(fixture.pad, press);
        fixture.wait_for_state(millis(1));
        fixture
    }

    /// Lets time pass until the game sees the real pad's state.
    #[track_caller]
    pub fn wait_for_state(&mut self, limit: Duration) {
        let real = Some(self.world.real_state(self.pad));
        self.world.run_until(limit, |world| world.virtual_state(self.office, 1) == real);
    }

    /// Holds a button and moves the stick one step right each millisecond.
    pub fn sweep_stick(&mut self, steps: u16) {
        for _ in 0..steps {
            self.world.set_input(self.pad, |state| {
                press(state);
                state.axes[axis::LEFT_X] += 1;
            });
            self.world.run_for(millis(1));
        }
    }

    pub fn start_rumble(&mut self, length: Option<Duration>) {
        self.rumble_at((self.office, 1), STRENGTH, length);
    }

    /// Has a game on `host` rumble player `number`.
    pub fn rumble_at(
        &mut self,
        (host, number): (HostId, u8),
        strong: u16,
        length: Option<Duration>,
    ) {
        let upload =
            RumbleCommand::Upload { id: 0, strong, weak: 0, delay: Duration::ZERO, length };
        self.world.rumble(host, number, upload);
        self.world.rumble(host, number, RumbleCommand::Play { id: 0, count: 1 });
    }

    /// Every state that the game has seen.
    pub fn shown(&self) -> Vec<InputState> {
        untimed(self.world.trace().select(self.office, |event| match event {
            TraceEvent::PadUpdated(_, state) => Some((**state).clone()),
            _ => None,
        }))
    }

    /// Every datagram that `host` has sent.
    pub fn sent(&self, host: HostId) -> Vec<Datagram> {
        untimed(self.world.trace().select(host, |event| match event {
            TraceEvent::Sent(datagram) => Some(datagram.clone()),
            _ => None,
        }))
    }

    /// Calls `play`, and returns how many datagrams both ends sent in each second of it.
    pub fn datagrams_per_second(&mut self, play: impl FnOnce(&mut Self)) -> f64 {
        let sent = |it: &Self| it.sent(it.den).len() + it.sent(it.office).len();
        let (began, sent_before) = (self.world.now(), sent(self));
        play(self);
        (sent(self) - sent_before) as f64 / (self.world.now() - began).as_secs_f64()
    }

    pub fn count(&self, host: HostId, matches: impl Fn(&TraceEvent) -> bool) -> usize {
        self.world.trace().times(host, matches).len()
    }

    /// How many virtual pads the office has made, and how many it has removed.
    pub fn pads_made_and_removed(&self) -> (usize, usize) {
        let made = self.count(self.office, |it| matches!(it, TraceEvent::PadCreated(_)));
        (made, self.count(self.office, |it| matches!(it, TraceEvent::PadDestroyed(_))))
    }

    /// Every problem that the host has reported.
    pub fn problems(&self, host: HostId) -> Vec<ProblemKind> {
        untimed(self.world.trace().select(host, |event| match event {
            TraceEvent::Problem(problem) => Some(problem.clone()),
            _ => None,
        }))
    }

    /// Each change of access that the host has been told of, for any of its devices.
    pub fn told(&self, host: HostId) -> Vec<Access> {
        untimed(self.world.trace().select(host, |event| match event {
            TraceEvent::Access { access, .. } => Some(*access),
            _ => None,
        }))
    }

    pub fn count_problems(&self, host: HostId, kind: ProblemKind) -> usize {
        self.problems(host).into_iter().filter(|problem| *problem == kind).count()
    }

    /// How many links the host has announced, and how many ends of links.
    pub fn links_made_and_ended(&self, host: HostId) -> (usize, usize) {
        let made = self.count(host, |it| matches!(it, TraceEvent::Linked(_)));
        (made, self.count(host, |it| matches!(it, TraceEvent::Unlinked(..))))
    }

    /// The den and the office, the one with the lower fingerprint first.
    pub fn lower_and_higher(&self) -> [HostId; 2] {
        let mut hosts = [self.den, self.office];
        hosts.sort_by_key(|&host| self.world.fingerprint(host));
        hosts
    }

    pub fn other(&self, host: HostId) -> HostId {
        if host == self.den { self.office } else { self.den }
    }

    /// Lets time pass until the den and the office are linked, and returns how long that took.
    #[track_caller]
    pub fn wait_until_linked(&mut self, limit: Duration) -> Duration {
        self.world.run_until(limit, |world| world.are_linked(self.den, self.office))
    }

    /// Adds a computer, and pairs it with `peer`.
    pub fn add_peer_of(&mut self, peer: HostId, name: &str) -> HostId {
        let host = self.world.add_host(name);
        self.world.pair(host, peer);
        self.settle();
        host
    }

    /// Adds a scripted peer of `node` that offers `list`.
    pub fn add_raw_peer_of(&mut self, node: HostId, list: &DeviceList) -> RawPeer {
        let peer = RawPeer::pair(&mut self.world, "raw", node, list);
        self.settle();
        peer
    }

    /// Lets what is in flight on a wired network arrive, and be answered.
    pub fn settle(&mut self) {
        self.world.run_for(millis(5));
    }

    /// Changes what `host` has on record about `peer`.
    pub fn edit_peer(&mut self, host: HostId, peer: HostId, edit: impl FnOnce(&mut Peer)) {
        let node = self.world.node(host);
        let peer = self.world.fingerprint(peer);
        self.world.finish(node.edit_peer(peer, edit)).expect("the two are paired");
        self.settle();
    }

    /// The ids of the peers' devices that `host` knows, with the player that each is, or 0.
    pub fn seats(&self, host: HostId) -> Vec<(String, u8)> {
        let seat = |it: RemoteDevice| (it.info.id, it.placement.player().map_or(0, Player::number));
        let mut seats: Vec<_> =
            self.world.node(host).status().remote.into_iter().map(seat).collect();
        seats.sort();
        seats
    }

    #[track_caller]
    pub fn assert_seats(&self, host: HostId, expected: &[(&str, u8)]) {
        let seats = self.seats(host);
        assert_eq!(seats.iter().map(|(id, at)| (id.as_str(), *at)).collect::<Vec<_>>(), expected);
    }

    /// Whether a game on `host` sees player `number` hold what [`press`] does.
    pub fn sees_press(&self, host: HostId, number: u8) -> bool {
        self.world.virtual_state(host, number) == Some(pressed())
    }

    /// The levels that a pad's strong motor has been set to.
    pub fn levels(&self, pad: PadId) -> Vec<u16> {
        untimed(self.world.motor_levels(pad))
    }
}

/// An extended list of gamepads, each given as its slot and id.
pub fn list_of(pads: &[(u8, &str)]) -> DeviceList {
    let mut list = DeviceList::default();
    list.extended = true;
    for &(slot, id) in pads {
        let mut info = gamepad(id);
        info.slot = slot;
        list.devices.push(info);
    }
    list
}

pub fn keyboard(id: &str) -> DeviceInfo {
    let mut info = gamepad(id);
    info.device_type = device_type::KEYBOARD;
    info
}

pub fn pressed() -> InputState {
    let mut state = InputState::default();
    press(&mut state);
    state
}

pub fn press(state: &mut InputState) {
    state.buttons.set(button::SOUTH, true);
}

pub fn untimed<T>(timed: Vec<(Duration, T)>) -> Vec<T> {
    timed.into_iter().map(|(_, value)| value).collect()
}

#[track_caller]
pub fn assert_millis(span: Duration, expected: RangeInclusive<u128>) {
    assert!(expected.contains(&span.as_millis()), "{span:?} is not in {expected:?} ms");
}
