//! The calls into the user's code that wait for the node's lock to be released.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use padlink_core::sync::Mutex;

use crate::controller::Rest;
use crate::event::OwnedEvent;
use crate::map::PadModel;
use crate::player::Player;
use crate::ports::{Actuator, DeviceKey};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::Effect;

/// A real device's motors and lights. Queued calls keep it alive after the device is unplugged.
#[derive(Clone)]
pub(crate) struct SharedActuator {
    pub(crate) port: Arc<Mutex<Box<dyn Actuator>>>,
    /// What the port said when it was plugged in, since it is never called under the node's lock.
    pub(crate) uses_own_speaker: bool,
    /// What the port said when it was last called.
    plays_haptics: Arc<AtomicBool>,
}

impl SharedActuator {
    pub(crate) fn new(port: Box<dyn Actuator>) -> Self {
        Self {
            uses_own_speaker: port.uses_own_speaker(),
            plays_haptics: Arc::new(port.plays_haptics().into()),
            port: Arc::new(Mutex::new(port)),
        }
    }

    /// Calls the port. The node's lock must not be held.
    pub(crate) fn call(&self, call: impl FnOnce(&mut dyn Actuator)) {
        let mut port = self.port.lock();
        call(&mut **port);
        self.plays_haptics.store(port.plays_haptics(), Ordering::Relaxed);
    }

    pub(crate) fn plays_haptics(&self) -> bool {
        self.plays_haptics.load(Ordering::Relaxed)
    }
}

/// One virtual pad. A player can have several in turn, and `generation` tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PadId {
    pub(crate) player: Player,
    pub(crate) generation: u64,
}

/// One call to a device port. See [`crate::ports`] for what each does.
pub(crate) enum DeviceCall {
    ChoosePadModel(Player, Option<PadModel>),
    CreatePad(PadId, Arc<DeviceInfo>),
    RemakePad(PadId, Arc<DeviceInfo>),
    UpdatePad(Player, Arc<InputState>),
    SetPadRest(Player, Box<Rest>),
    AllowPointer(Player, bool),
    DestroyPad(Player),
    CreateDesktopDevice(DeviceKey, Arc<DeviceInfo>),
    UpdateDesktopDevice(DeviceKey, Arc<InputState>),
    DestroyDesktopDevice(DeviceKey),
    ApplyEffect(SharedActuator, Effect),
    PlayAudio(SharedActuator, Vec<u8>),
    PlayHaptics(SharedActuator, Vec<u8>),
}

/// An event, and its place among the device calls.
pub(crate) struct QueuedEvent {
    pub(crate) event: OwnedEvent,
    /// Its place among all the events ever queued, from 1.
    pub(crate) number: u64,
    /// How many device calls had ever been queued before it.
    pub(crate) device_calls_before: u64,
}

/// Events and device calls have a queue each, so that a slow observer does not hold up a pad.
#[derive(Default)]
pub(crate) struct Callbacks {
    events: VecDeque<QueuedEvent>,
    device_calls: VecDeque<DeviceCall>,
    events_pushed: u64,
    device_calls_pushed: u64,
    device_calls_popped: u64,
}

impl Callbacks {
    pub(super) fn push_event(&mut self, event: OwnedEvent) {
        self.events_pushed += 1;
        self.events.push_back(QueuedEvent {
            event,
            number: self.events_pushed,
            device_calls_before: self.device_calls_pushed,
        });
    }

    pub(super) fn push_device_call(&mut self, call: DeviceCall) {
        self.device_calls_pushed += 1;
        self.device_calls.push_back(call);
    }

    /// How many callbacks have ever been queued.
    pub(crate) fn total_pushed(&self) -> u64 {
        self.events_pushed + self.device_calls_pushed
    }

    pub(crate) fn events_pushed(&self) -> u64 {
        self.events_pushed
    }

    pub(crate) fn device_calls_pushed(&self) -> u64 {
        self.device_calls_pushed
    }

    /// The limit for the device calls that need not wait for any event.
    pub(crate) fn device_calls_before_next_event(&self) -> u64 {
        self.events.front().map_or(self.device_calls_pushed, |next| next.device_calls_before)
    }

    pub(crate) fn waiting_events(&self) -> usize {
        self.events.len()
    }

    /// The next event, if it is among the first `limit` that were ever queued.
    pub(crate) fn pop_event(&mut self, limit: u64) -> Option<QueuedEvent> {
        self.events.pop_front_if(|next| next.number <= limit)
    }

    /// The next device call, if it is among the first `limit` that were ever queued.
    pub(crate) fn pop_device_call(&mut self, limit: u64) -> Option<DeviceCall> {
        let call = self.device_calls.pop_front_if(|_| self.device_calls_popped < limit)?;
        self.device_calls_popped += 1;
        Some(call)
    }
}
