//! The model as a consumer: one peer's devices, and the virtual controllers that they feed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use padlink_core::Instant;
use padlink_link::Fingerprint;
use padlink_link::ports::{PadFeedback, Player, VirtualPads};
use padlink_link::testing::{Kind, Opened};
use padlink_link::wire::device_list::{DeviceInfo, DeviceList};
use padlink_link::wire::input::InputState;

use super::Puzzle;
use super::codec::{read_input, read_list};
use super::game::Game;
use super::link::{Wire, is_newer};
use crate::time::seconds;
use crate::trace::Happening;

const STALE_AFTER: Duration = seconds(3);

/// The virtual controllers. Each keeps its source, and stays for as long as the program runs.
pub(super) struct Controllers {
    pub(super) seats: BTreeMap<Player, Seat>,
    pads: Box<dyn VirtualPads>,
    way_back: Box<dyn Fn(Player) -> Arc<dyn PadFeedback> + Send>,
}

pub(super) struct Seat {
    pub(super) peer: Fingerprint,
    pub(super) id: String,
    pub(super) game: Game,
    /// The levels last sent, whether or not they arrived.
    pub(super) motors: [u16; 2],
}

impl Controllers {
    pub(super) fn new(
        pads: Box<dyn VirtualPads>,
        way_back: impl Fn(Player) -> Arc<dyn PadFeedback> + Send + 'static,
    ) -> Self {
        Self { seats: BTreeMap::new(), pads, way_back: Box::new(way_back) }
    }

    fn seat(&mut self, peer: Fingerprint, device: &DeviceInfo) -> Option<Player> {
        let taken = self.seats.iter().find(|(_, seat)| seat.peer == peer && seat.id == device.id);
        taken.map(|(&player, _)| player).or_else(|| {
            let player = Player::all().nth(self.seats.len())?;
            let seat = Seat { peer, id: device.id.clone(), game: Game::default(), motors: [0; 2] };
            self.seats.insert(player, seat);
            self.pads.create(player, device, (self.way_back)(player));
            Some(player)
        })
    }
}

/// The devices that one link offers us.
pub(super) struct Inventory {
    peer: Fingerprint,
    /// By slot.
    devices: BTreeMap<u8, Remote>,
    /// The id that each slot has ever had.
    reserved: BTreeMap<u8, String>,
    last_list: Option<u32>,
}

struct Remote {
    info: DeviceInfo,
    player: Option<Player>,
    state: InputState,
    /// The sequence of the list that brought it, unless that was the handshake's.
    introduced: Option<u32>,
    last_timestamp_us: u64,
    stale_at: Instant,
}

/// A list gave a used slot to another device, which calls for a new link.
pub(super) struct SlotConflict;

/// A list, unless it is unreadable, repeats a slot or an id, or has an empty id.
pub(super) fn valid_list(wire: &Wire, payload: &[u8]) -> Option<DeviceList> {
    let list = wire.read(Kind::DEVICE_LIST, read_list, payload)?;
    let (mut slots, mut ids) = (BTreeSet::new(), BTreeSet::from([""]));
    if !list.devices.iter().all(|it| slots.insert(it.slot) && ids.insert(&it.id)) {
        wire.puzzled(Puzzle::Malformed(Kind::DEVICE_LIST));
        return None;
    }
    Some(list)
}

impl Inventory {
    pub(super) fn new(peer: Fingerprint) -> Self {
        Self { peer, devices: BTreeMap::new(), reserved: BTreeMap::new(), last_list: None }
    }

    pub(super) fn devices(&self) -> impl Iterator<Item = &DeviceInfo> {
        self.devices.values().map(|remote| &remote.info)
    }

    pub(super) fn take_list(
        &mut self,
        wire: &Wire,
        controllers: &mut Controllers,
        Opened { sequence, message }: Opened<'_>,
    ) -> Result<(), SlotConflict> {
        let list = valid_list(wire, message.payload);
        let Some(list) = list.filter(|_| is_newer(sequence, self.last_list)) else { return Ok(()) };
        let reuses = |it: &&DeviceInfo| self.reserved.get(&it.slot).is_some_and(|id| *id != it.id);
        if let Some(device) = list.devices.iter().find(reuses) {
            wire.puzzled(Puzzle::SlotReused(device.slot));
            if wire.generation.has_strict_links() {
                return Err(SlotConflict);
            }
        }
        self.last_list = Some(sequence);
        self.replace(wire, controllers, list.devices);
        Ok(())
    }

    /// Makes `listed` the whole set.
    pub(super) fn replace(
        &mut self,
        wire: &Wire,
        controllers: &mut Controllers,
        listed: Vec<DeviceInfo>,
    ) {
        let peer = self.peer;
        let gone = |slot: &u8, remote: &mut Remote| {
            !listed.iter().any(|it| it.slot == *slot && it.id == remote.info.id)
        };
        for (_, mut remote) in self.devices.extract_if(.., gone) {
            remote.show(wire, controllers, peer, InputState::default());
            wire.recorder.record(Happening::DeviceRemoved { peer, id: remote.info.id });
        }
        for info in listed {
            self.reserved.insert(info.slot, info.id.clone());
            let remote = self.devices.entry(info.slot).or_insert_with(|| {
                wire.recorder.record(Happening::DeviceAdded { peer, id: info.id.clone() });
                Remote {
                    info: info.clone(),
                    player: controllers.seat(peer, &info),
                    state: InputState::default(),
                    introduced: self.last_list,
                    last_timestamp_us: 0,
                    stale_at: Instant::NEVER,
                }
            });
            remote.info = info;
        }
    }

    pub(super) fn take_input(
        &mut self,
        wire: &Wire,
        controllers: &mut Controllers,
        Opened { sequence, message }: Opened<'_>,
    ) -> Option<()> {
        let state = wire.read(Kind::INPUT, read_input, message.payload)?;
        let remote = self.devices.get_mut(&message.slot)?;
        let in_order = message.timestamp_us == 0 || message.timestamp_us > remote.last_timestamp_us;
        (in_order && is_newer(sequence, remote.introduced)).then(|| {
            remote.last_timestamp_us = remote.last_timestamp_us.max(message.timestamp_us);
            remote.stale_at = wire.now + STALE_AFTER;
            remote.show(wire, controllers, self.peer, state);
        })
    }

    pub(super) fn release_stale(&mut self, wire: &Wire, controllers: &mut Controllers) {
        for remote in self.devices.values_mut().filter(|remote| remote.stale_at <= wire.now) {
            remote.stale_at = Instant::NEVER;
            remote.show(wire, controllers, self.peer, InputState::default());
        }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.devices.values().map(|remote| remote.stale_at).min()
    }
}

impl Remote {
    fn show(&mut self, wire: &Wire, to: &mut Controllers, peer: Fingerprint, state: InputState) {
        if self.state == state {
            return;
        }
        self.state = state.clone();
        wire.recorder.record(Happening::Input {
            peer,
            id: self.info.id.clone(),
            state: wire.recorder.keep(&state),
        });
        if let Some(player) = self.player {
            to.pads.update(player, &self.state);
        }
    }
}
