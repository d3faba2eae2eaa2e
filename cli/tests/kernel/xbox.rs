//! A stand-in for a real wired Xbox 360 pad, made without any of padlink's code.

use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use evdev::uinput::{FFUploadEvent, VirtualDevice};
use evdev::{AbsInfo, AbsoluteAxisCode as Abs, AttributeSet, BusType, EventSummary, EventType};
use evdev::{FFEffectCode, FFEffectKind, InputEvent, InputId, KeyCode as Key};
use evdev::{UInputCode, UinputAbsSetup};
use parking_lot::Mutex;

use crate::wait;

/// xpad's buttons, with the names that SDL gives them.
pub const BUTTONS: [(Key, &str); 11] = [
    (Key::BTN_SOUTH, "a"),
    (Key::BTN_EAST, "b"),
    (Key::BTN_NORTH, "x"),
    (Key::BTN_WEST, "y"),
    (Key::BTN_TL, "leftshoulder"),
    (Key::BTN_TR, "rightshoulder"),
    (Key::BTN_SELECT, "back"),
    (Key::BTN_START, "start"),
    (Key::BTN_MODE, "guide"),
    (Key::BTN_THUMBL, "leftstick"),
    (Key::BTN_THUMBR, "rightstick"),
];
pub const STICKS: [(Abs, &str); 4] = [
    (Abs::ABS_X, "leftx"),
    (Abs::ABS_Y, "lefty"),
    (Abs::ABS_RX, "rightx"),
    (Abs::ABS_RY, "righty"),
];
pub const TRIGGERS: [(Abs, &str); 2] = [(Abs::ABS_Z, "lefttrigger"), (Abs::ABS_RZ, "righttrigger")];

/// Dropping it unplugs the pad.
pub struct Xbox {
    state: Arc<Mutex<State>>,
    driver: Option<JoinHandle<()>>,
}

struct State {
    device: VirtualDevice,
    uploaded: [u16; 2],
    playing: bool,
    /// Every level that the motors have been at.
    history: Vec<[u16; 2]>,
    stalled: bool,
    blocking_a_writer: bool,
    unplugged: bool,
}

impl Xbox {
    pub fn plug() -> Self {
        Self::plug_product(0x028e)
    }

    pub fn plug_product(product: u16) -> Self {
        let device = build(product).expect("the guest has uinput");
        let fd = device.as_fd().try_clone_to_owned().unwrap();
        let state = Arc::new(Mutex::new(State {
            device,
            uploaded: [0, 0],
            playing: false,
            history: vec![[0, 0]],
            stalled: false,
            blocking_a_writer: false,
            unplugged: false,
        }));
        let shared = Arc::clone(&state);
        let driver = thread::spawn(move || {
            // An upload is answered when it is dropped.
            let mut uploads = Vec::new();
            while !shared.lock().unplugged {
                let readable = wait::readable(&fd);
                let mut state = shared.lock();
                if readable {
                    state.serve(&mut uploads);
                }
                uploads.retain(|_| state.stalled);
                state.blocking_a_writer = !uploads.is_empty();
            }
        });
        Self { state, driver: Some(driver) }
    }

    pub fn press(&self, key: Key, down: bool) {
        let event = InputEvent::new(EventType::KEY.0, key.0, down.into());
        self.state.lock().device.emit(&[event]).unwrap();
    }

    /// Moves all of `axes` in one report.
    pub fn move_axes(&self, axes: &[(Abs, i32)]) {
        let event =
            |&(axis, value): &(Abs, i32)| InputEvent::new(EventType::ABSOLUTE.0, axis.0, value);
        self.state.lock().device.emit(&axes.iter().map(event).collect::<Vec<_>>()).unwrap();
    }

    /// Waits until the strong and weak motors have gone through `levels` and nothing since.
    #[track_caller]
    pub fn expect_rumble(&self, levels: &[[u16; 2]]) {
        wait::until("the real pad's motors", levels.to_vec(), || {
            let history = &self.state.lock().history;
            history[history.len().saturating_sub(levels.len())..].to_vec()
        });
    }

    /// While stalled, the pad leaves an upload unanswered, and whoever sent it stays blocked.
    pub fn stall(&self, stalled: bool) {
        self.state.lock().stalled = stalled;
    }

    pub fn is_blocking_a_writer(&self) -> bool {
        self.state.lock().blocking_a_writer
    }
}

impl Drop for Xbox {
    fn drop(&mut self) {
        self.state.lock().unplugged = true;
        let _ = self.driver.take().map(JoinHandle::join);
    }
}

impl State {
    fn serve(&mut self, uploads: &mut Vec<FFUploadEvent>) {
        let events: Vec<_> = self.device.fetch_events().unwrap().collect();
        for event in events {
            match event.destructure() {
                EventSummary::UInput(request, UInputCode::UI_FF_UPLOAD, _) => {
                    let upload = self.device.process_ff_upload(request).unwrap();
                    if let FFEffectKind::Rumble { strong_magnitude, weak_magnitude } =
                        upload.effect().kind
                    {
                        self.uploaded = [strong_magnitude, weak_magnitude];
                    }
                    uploads.push(upload);
                }
                EventSummary::UInput(request, UInputCode::UI_FF_ERASE, _) => {
                    self.device.process_ff_erase(request).unwrap();
                }
                EventSummary::ForceFeedback(_, _, count) => self.playing = count > 0,
                _ => {}
            }
            self.history.push(if self.playing { self.uploaded } else { [0, 0] });
            self.history.dedup();
        }
    }
}

fn build(product: u16) -> std::io::Result<VirtualDevice> {
    let mut builder = VirtualDevice::builder()?
        .name("Microsoft X-Box 360 pad")
        .input_id(InputId::new(BusType::BUS_USB, 0x045e, product, 0x0114))
        .with_keys(&AttributeSet::from_iter(BUTTONS.map(|(key, _)| key)))?
        .with_ff(&AttributeSet::from_iter([FFEffectCode::FF_RUMBLE]))?
        .with_ff_effects_max(1);
    let sticks = STICKS.map(|(axis, _)| (axis, -32768, 32767));
    let triggers = TRIGGERS.map(|(axis, _)| (axis, 0, 255));
    let dpad = [Abs::ABS_HAT0X, Abs::ABS_HAT0Y].map(|axis| (axis, -1, 1));
    for (axis, min, max) in sticks.into_iter().chain(triggers).chain(dpad) {
        let range = AbsInfo::new(0, min, max, 0, 0, 0);
        builder = builder.with_absolute_axis(&UinputAbsSetup::new(axis, range))?;
    }
    builder.build()
}
