//! Makes the queued calls into the user's code, after the node's lock has been released.
//!
//! Calls are made in the order in which they were queued, with one exception. If the observer is
//! busy on another thread, the device calls go ahead of the events, so that a slow observer does
//! not hold up a pad.
//!
//! No thread delivers an event that was queued after its own, or others could keep it from its work
//! for ever. Events that are left over go to the next thread that has one, or else to the driver.
//!
//! A callback may call the node. Whatever that queues is delivered after the callback has returned.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use super::callback_lock::CallbackLock;
use super::config::{CallbackPorts, EventSink};
use super::core::Core;
use super::feedback_handle::FeedbackHandle;
use crate::actions::DeviceCall;
use crate::limits::MAX_WAITING_EVENTS;
use crate::ports::{VirtualDesktop, VirtualPads};

pub(super) struct Delivery {
    events: CallbackLock<EventSink>,
    devices: CallbackLock<DevicePorts>,
    /// How many device calls have returned. It is written under `devices`, and read without a lock,
    /// so that finding nothing to do costs the input path next to nothing.
    calls_made: AtomicU64,
}

struct DevicePorts {
    pads: Option<Box<dyn VirtualPads>>,
    desktop: Option<Box<dyn VirtualDesktop>>,
    core: Weak<Core>,
}

impl Delivery {
    pub(super) fn new(
        CallbackPorts { events, pads, desktop }: CallbackPorts,
        core: Weak<Core>,
    ) -> Self {
        Self {
            events: CallbackLock::new(events),
            devices: CallbackLock::new(DevicePorts { pads, desktop, core }),
            calls_made: AtomicU64::new(0),
        }
    }

    /// Makes every device call, and delivers the first `event_limit` events ever queued.
    pub(super) fn deliver(&self, core: &Core, event_limit: u64) {
        let is_in_callback =
            self.devices.is_held_by_this_thread() || self.events.is_held_by_this_thread();
        if is_in_callback {
            return;
        }
        if let Some(mut sink) = self.events.try_lock() {
            self.deliver_events(core, &mut sink, event_limit);
        }
        let (calls_queued, mut waiting) = core.with_callbacks(|callbacks| {
            (callbacks.device_calls_pushed(), callbacks.waiting_events())
        });
        if !self.has_made_calls(calls_queued) {
            self.call_devices(core, u64::MAX);
            waiting = core.with_callbacks(|callbacks| callbacks.waiting_events());
        }

        if waiting > MAX_WAITING_EVENTS {
            self.deliver_events(core, &mut self.events.lock(), event_limit);
            core.wake_driver();
        } else if waiting > 0 && !self.events.is_locked() {
            // If the observer is busy, the thread that holds it gets here when it has finished.
            core.wake_driver();
        }
    }

    /// Waits until everything has been delivered, and drops the ports for virtual devices.
    pub(super) fn close(&self, core: &Core) {
        self.deliver_events(core, &mut self.events.lock(), u64::MAX);
        self.call_devices(core, u64::MAX);
        let mut devices = self.devices.lock();
        let pads = devices.pads.take();
        let desktop = devices.desktop.take();
        // A port may wait for a thread of its own, which may be calling the node.
        drop(devices);
        drop((pads, desktop));
    }

    fn deliver_events(&self, core: &Core, sink: &mut EventSink, limit: u64) {
        while let Some(queued) = core.with_callbacks(|callbacks| callbacks.pop_event(limit)) {
            self.call_devices(core, queued.device_calls_before);
            match sink {
                EventSink::Observer(observer) => observer.event(queued.event.as_event()),
                EventSink::Stream(stream) => stream.send(queued.event),
            }
            if queued.number == limit {
                break;
            }
        }
    }

    /// Makes those of the first `limit` calls ever queued that have not been made yet.
    pub(super) fn call_devices(&self, core: &Core, limit: u64) {
        // If this thread is inside a device call, the loop that made that call will go on.
        if self.has_made_calls(limit) || self.devices.is_held_by_this_thread() {
            return;
        }
        let mut ports = self.devices.lock();
        while let Some(call) = core.with_callbacks(|callbacks| callbacks.pop_device_call(limit)) {
            ports.call(call);
            let made = self.calls_made.load(Ordering::Relaxed) + 1;
            self.calls_made.store(made, Ordering::Release);
            if made == limit {
                break;
            }
        }
    }

    fn has_made_calls(&self, count: u64) -> bool {
        self.calls_made.load(Ordering::Acquire) >= count
    }
}

impl DevicePorts {
    fn call(&mut self, call: DeviceCall) {
        match (call, &mut self.pads, &mut self.desktop) {
            (DeviceCall::ChoosePadModel(player, model), Some(pads), _) => {
                pads.choose_model(player, model)
            }
            (DeviceCall::CreatePad(pad, device), Some(pads), _) => {
                pads.create(
                    pad.player,
                    &device,
                    Arc::new(FeedbackHandle::new(self.core.clone(), pad)),
                );
            }
            (DeviceCall::RemakePad(pad, device), Some(pads), _) => {
                let feedback = Arc::new(FeedbackHandle::new(self.core.clone(), pad));
                pads.remake(pad.player, &device, feedback);
            }
            (DeviceCall::UpdatePad(player, state), Some(pads), _) => pads.update(player, &state),
            (DeviceCall::SetPadRest(player, rest), Some(pads), _) => pads.set_rest(player, &rest),
            (DeviceCall::AllowPointer(player, allowed), Some(pads), _) => {
                pads.allow_pointer(player, allowed)
            }
            (DeviceCall::DestroyPad(player), Some(pads), _) => pads.destroy(player),
            (DeviceCall::CreateDesktopDevice(key, device), _, Some(desktop)) => {
                let feedback = Arc::new(FeedbackHandle::new(self.core.clone(), key));
                desktop.create_watched(key, &device, feedback)
            }
            (DeviceCall::UpdateDesktopDevice(key, state), _, Some(desktop)) => {
                desktop.update(key, &state)
            }
            (DeviceCall::DestroyDesktopDevice(key), _, Some(desktop)) => desktop.destroy(key),
            (DeviceCall::ApplyEffect(actuator, effect), ..) => {
                actuator.call(|it| it.apply(&effect))
            }
            (DeviceCall::PlayAudio(actuator, pcm), ..) => actuator.call(|it| it.play_audio(&pcm)),
            (DeviceCall::PlayHaptics(actuator, pcm), ..) => {
                actuator.call(|it| it.play_haptics(&pcm))
            }
            // The port has been closed.
            _ => {}
        }
    }
}
