//! From a kernel pad to a kernel pad, by the timestamps of their events. It runs in the guest.
//!
//! The guest is emulated, so its times mean something only against each other.

use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use evdev::uinput::VirtualDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode, AttributeSet, BusType, Device, EventType, InputId, KeyCode, KeyEvent, UinputAbsSetup,
};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::delay::Score;
use crate::floor::{self, Ends};
use crate::host;
use crate::process::{self, Hosts, Privilege};

const CHANGES: i32 = 600;
/// The emulator translates each piece of code as it first runs.
const WARM_UP_CHANGES: usize = 100;
const GAP_US: std::ops::Range<u64> = 10_000..30_000;
const BUTTONS: [KeyCode; 4] =
    [KeyCode::BTN_SOUTH, KeyCode::BTN_EAST, KeyCode::BTN_NORTH, KeyCode::BTN_WEST];

#[derive(Serialize, Deserialize)]
pub struct Delays {
    pub padlink: Score,
    /// With the priority that padlink has.
    pub floor: Score,
    pub ordinary_floor: Score,
}

#[derive(Serialize, Deserialize)]
pub struct UsbDelays {
    pub uinput: Score,
    pub usb: Score,
}

/// A pad, and the copy of it that a game would read.
struct Pair {
    pad: VirtualDevice,
    pad_events: Device,
    copy_events: Device,
    delays: Vec<Duration>,
}

pub fn measure() -> Result<Delays> {
    let directory = tempfile::tempdir()?;
    let pad = make_pad("Real pad")?;
    // Opened first, since padlink's copy has the same name.
    let pad_events = open_named("Real pad")?.1;
    let _nodes = process::link(directory.path(), Hosts::LOOPBACK, ["--device Real", ""], Privilege::Kept)?;
    let copy_events = open(|it| it.physical_path() == Some("padlink/player1"))?.1;
    let mut pairs = vec![Pair::new(pad, pad_events, copy_events)];

    let mut floors = Vec::new();
    for [name, copy] in [["First floor", "First copy"], ["Second floor", "Second copy"]] {
        let pad = make_pad(name)?;
        let (path, pad_events) = open_named(name)?;
        floors.push(floor::start(Hosts::LOOPBACK, Ends::Pads { source: &path.to_string_lossy(), copy })?);
        pairs.push(Pair::new(pad, pad_events, open_named(copy)?.1));
    }
    // These are the levels of padlink's own reader and receiver.
    floors[0].iter().zip(2..).for_each(|(process, level)| host::make_real_time(process.id(), level));

    let [padlink, floor, ordinary_floor] = compare(&mut pairs)?;
    Ok(Delays { padlink, floor, ordinary_floor })
}

/// Two links at once, each showing a pad as an Xbox 360 pad: one through uinput, and one through USB.
pub fn measure_usb() -> Result<UsbDelays> {
    ensure!(Command::new("modprobe").arg("xpad").status()?.success(), "xpad did not load");
    let mut links = Vec::new();
    let mut pairs = Vec::new();
    for (name, flags, phys) in [("Plain", "--as xbox", "padlink/"), ("Wired", "--as xbox --usb", "usb-vhci")] {
        let directory = tempfile::tempdir()?;
        let pad = make_pad(name)?;
        let pad_events = open_named(name)?.1;
        let share = format!("--device {name}");
        links.push((process::link(directory.path(), Hosts::LOOPBACK, [&share, flags], Privilege::Kept)?, directory));
        let copy_events = open(|it| it.physical_path().is_some_and(|path| path.starts_with(phys)))?.1;
        pairs.push(Pair::new(pad, pad_events, copy_events));
    }
    let [uinput, usb] = compare(&mut pairs)?;
    Ok(UsbDelays { uinput, usb })
}

/// Times the same changes through each pair, in a shuffled order.
fn compare<const N: usize>(pairs: &mut [Pair]) -> Result<[Score; N]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut order = Vec::from_iter(0..N);
    for change in 1..=CHANGES {
        order.shuffle(&mut random);
        for &index in &order {
            thread::sleep(Duration::from_micros(random.random_range(GAP_US)));
            pairs[index].time(change % 2)?;
        }
    }
    let scores = pairs.iter_mut().map(|pair| Score::of(pair.delays.split_off(WARM_UP_CHANGES), 0));
    scores.collect::<Result<Vec<_>>>()?.try_into().ok().context("a pair is missing")
}

/// A gamepad as the kernel's specification has it, with one stick and four buttons.
pub fn make_pad(name: &str) -> Result<VirtualDevice> {
    // SDL gives pads of one model the same name, by which padlink would share them all.
    let id = InputId::new(BusType::BUS_USB, 0x1234, name.bytes().map(u16::from).sum(), 1);
    let mut pad = VirtualDevice::builder()?.name(name).input_id(id).with_keys(&AttributeSet::from_iter(BUTTONS))?;
    for axis in [AbsoluteAxisCode::ABS_X, AbsoluteAxisCode::ABS_Y] {
        pad = pad.with_absolute_axis(&UinputAbsSetup::new(axis, AbsInfo::new(0, -32_768, 32_767, 0, 0, 0)))?;
    }
    Ok(pad.build()?)
}

fn open_named(name: &str) -> Result<(PathBuf, Device)> {
    open(|device| device.name() == Some(name))
}

fn open(is_wanted: impl Fn(&Device) -> bool) -> Result<(PathBuf, Device)> {
    let find = || evdev::enumerate().find(|(_, device)| is_wanted(device));
    host::wait_for("a pad", || find().is_some())?;
    find().context("a pad has gone")
}

impl Pair {
    fn new(pad: VirtualDevice, pad_events: Device, copy_events: Device) -> Self {
        Self { pad, pad_events, copy_events, delays: Vec::new() }
    }

    fn time(&mut self, value: i32) -> Result<()> {
        self.pad.emit(&[*KeyEvent::new(BUTTONS[0], value)])?;
        let shown_at = next_press_or_release(&mut self.copy_events)?;
        let made_at = next_press_or_release(&mut self.pad_events)?;
        ensure!(shown_at > made_at, "a pad was compared with itself");
        self.delays.push(shown_at.duration_since(made_at)?);
        Ok(())
    }
}

fn next_press_or_release(device: &mut Device) -> Result<SystemTime> {
    loop {
        let keys = device.fetch_events()?.filter(|event| event.event_type() == EventType::KEY);
        if let Some(event) = keys.last() {
            return Ok(event.timestamp());
        }
    }
}
