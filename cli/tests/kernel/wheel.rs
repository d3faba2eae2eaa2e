//! A stand-in for a real wheel with force feedback, made without any of padlink's code.

use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use evdev::uinput::VirtualDevice;
use evdev::{AbsInfo, AbsoluteAxisCode as Abs, AttributeSet, BusType, EventSummary, EventType};
use evdev::{FFEffectCode as Code, FFEffectData, FFEffectKind, InputEvent, InputId, KeyCode};
use evdev::{UInputCode, UinputAbsSetup};
use parking_lot::Mutex;

use crate::wait;

/// The wheel and three pedals.
const AXES: [Abs; 4] = [Abs::ABS_X, Abs::ABS_Y, Abs::ABS_Z, Abs::ABS_RZ];

/// Dropping it unplugs the wheel.
pub struct Wheel {
    state: Arc<Mutex<State>>,
    driver: Option<JoinHandle<()>>,
}

struct State {
    device: VirtualDevice,
    uploaded: BTreeMap<u16, FFEffectData>,
    playing: BTreeSet<u16>,
    peak_torque: u32,
    auto_center: i32,
    unplugged: bool,
}

impl Wheel {
    pub fn plug() -> Self {
        let forces = [Code::FF_CONSTANT, Code::FF_SPRING, Code::FF_AUTOCENTER, Code::FF_GAIN];
        Self::serve(build("Logitech G29 Driving Force Racing Wheel", [0x046d, 0xc24f], &forces))
    }

    /// A wheel base that is not in padlink's table. It has periodic effects, so the kernel also
    /// reports rumble.
    pub fn plug_direct_drive() -> Self {
        let forces = [Code::FF_CONSTANT, Code::FF_PERIODIC, Code::FF_SINE];
        Self::serve(build("Workshop Base", [0x1d50, 0x0dd0], &forces))
    }

    fn serve(device: std::io::Result<VirtualDevice>) -> Self {
        let device = device.expect("the guest has uinput");
        let fd = device.as_fd().try_clone_to_owned().unwrap();
        let state = Arc::new(Mutex::new(State {
            device,
            uploaded: BTreeMap::new(),
            playing: BTreeSet::new(),
            peak_torque: 0,
            auto_center: 0,
            unplugged: false,
        }));
        let shared = Arc::clone(&state);
        let driver = thread::spawn(move || {
            while !shared.lock().unplugged {
                if wait::readable(&fd) {
                    shared.lock().serve();
                }
            }
        });
        Self { state, driver: Some(driver) }
    }

    /// Moves every axis, and works the first button, in one report.
    pub fn report(&self, axes: [u16; 4], button: bool) {
        let axis = |(axis, value): (Abs, u16)| {
            InputEvent::new(EventType::ABSOLUTE.0, axis.0, value.into())
        };
        let button = InputEvent::new(EventType::KEY.0, KeyCode::BTN_TRIGGER.0, button.into());
        let events: Vec<_> = AXES.into_iter().zip(axes).map(axis).chain([button]).collect();
        self.state.lock().device.emit(&events).unwrap();
    }

    pub fn playing(&self) -> Vec<FFEffectData> {
        let state = self.state.lock();
        state.playing.iter().filter_map(|id| state.uploaded.get(id).copied()).collect()
    }

    /// The sum of the magnitudes that are playing, where 32767 is full torque.
    pub fn torque(&self) -> u32 {
        self.state.lock().torque()
    }

    pub fn peak_torque(&self) -> u32 {
        self.state.lock().peak_torque
    }

    pub fn auto_center(&self) -> i32 {
        self.state.lock().auto_center
    }
}

impl Drop for Wheel {
    fn drop(&mut self) {
        self.state.lock().unplugged = true;
        let _ = self.driver.take().map(JoinHandle::join);
    }
}

impl State {
    fn torque(&self) -> u32 {
        let magnitude = |effect: &FFEffectData| match effect.kind {
            FFEffectKind::Constant { level, .. } => level.unsigned_abs().into(),
            FFEffectKind::Periodic { magnitude, .. } => magnitude.unsigned_abs().into(),
            _ => 0_u32,
        };
        self.playing.iter().filter_map(|id| self.uploaded.get(id)).map(magnitude).sum()
    }

    fn serve(&mut self) {
        let events: Vec<_> = self.device.fetch_events().unwrap().collect();
        for event in events {
            match event.destructure() {
                EventSummary::UInput(request, UInputCode::UI_FF_UPLOAD, _) => {
                    let upload = self.device.process_ff_upload(request).unwrap();
                    self.uploaded.insert(upload.effect_id().cast_unsigned(), upload.effect());
                }
                EventSummary::UInput(request, UInputCode::UI_FF_ERASE, _) => {
                    self.device.process_ff_erase(request).unwrap();
                }
                EventSummary::ForceFeedback(_, Code::FF_AUTOCENTER, level) => {
                    self.auto_center = level
                }
                EventSummary::ForceFeedback(_, Code(id), 0) => _ = self.playing.remove(&id),
                EventSummary::ForceFeedback(_, Code(id), _) => _ = self.playing.insert(id),
                _ => {}
            }
            self.peak_torque = self.peak_torque.max(self.torque());
        }
    }
}

fn build(
    name: &str,
    [vendor, product]: [u16; 2],
    forces: &[Code],
) -> std::io::Result<VirtualDevice> {
    let buttons = (KeyCode::BTN_TRIGGER.0..=KeyCode::BTN_BASE6.0).map(KeyCode);
    let mut builder = VirtualDevice::builder()?
        .name(name)
        .input_id(InputId::new(BusType::BUS_USB, vendor, product, 0x0111))
        .with_keys(&buttons.collect::<AttributeSet<_>>())?
        .with_ff(&AttributeSet::from_iter(forces.iter().copied()))?
        .with_ff_effects_max(4);
    for axis in AXES {
        let range = AbsInfo::new(0, 0, 65535, 0, 0, 0);
        builder = builder.with_absolute_axis(&UinputAbsSetup::new(axis, range))?;
    }
    builder.build()
}
