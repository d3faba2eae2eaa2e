//! Sony's pads as the kernel's HID maintainers emulate them, from `share` to two consumers.
//!
//! One consumer prints what it gets. The other makes a virtual DualSense, which a game reads.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::time::{Duration, Instant};

use sdl3_sys::everything::{SDL_PowerState, SDL_SensorType};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::consumer::dualsense::FIRST_ADDRESS;
use crate::consumer::sdl::Game;
use crate::nodes::Nodes;
use crate::python::Program;
use crate::support::Node;
use crate::uhid::hidraw_node;
use crate::{user, wait};

/// A button's name to the emulated pad, its number on the wire, and its name to SDL.
type Button = (&'static str, u64, &'static str);

const BUTTONS: [Button; 11] = [
    ("BTN_SOUTH", 0, "a"),
    ("BTN_EAST", 1, "b"),
    ("BTN_WEST", 2, "x"),
    ("BTN_NORTH", 3, "y"),
    ("BTN_TL", 4, "leftshoulder"),
    ("BTN_TR", 5, "rightshoulder"),
    ("BTN_SELECT", 6, "back"),
    ("BTN_START", 7, "start"),
    ("BTN_THUMBL", 8, "leftstick"),
    ("BTN_THUMBR", 9, "rightstick"),
    ("BTN_MODE", 10, "guide"),
];
const MUTE: Button = ("mute", 11, "misc1");
const CLICK: Button = ("touchpad", 16, "touchpad");

/// What SDL calls each eighth of a turn of the D-pad.
const DIRECTIONS: [&[&str]; 8] = [
    &["dpup"],
    &["dpup", "dpright"],
    &["dpright"],
    &["dpright", "dpdown"],
    &["dpdown"],
    &["dpdown", "dpleft"],
    &["dpleft"],
    &["dpleft", "dpup"],
];

/// In the order of the wire.
const AXES: [&str; 6] = ["leftx", "lefty", "lefttrigger", "rightx", "righty", "righttrigger"];

const GRAVITY: f64 = 9.80665;
const TIMEOUT: Duration = Duration::from_secs(30);

struct Fixture {
    // The game and the nodes go first, while the pad still answers them.
    game: Game,
    printer: Node,
    _nodes: Nodes,
    pad: Program,
    _printer_home: TempDir,
}

impl Fixture {
    fn start(model: &str, pad_type: &str) -> Self {
        let pad = Program::sony_pad(model);
        user::udev_settle();
        let mut nodes = Nodes::link(&["share"], &["use", "--as", pad_type]);
        let home = TempDir::new().unwrap();
        let mut printer = Node::start(home.path(), &["use", "--print", &nodes.owner.address()]);
        nodes.owner.pair_with(&mut printer);
        let game = Game::start_at(&hidraw_node(FIRST_ADDRESS));
        Self { game, printer, _nodes: nodes, pad, _printer_home: home }
    }

    /// Skips to the printed input in which `observe` finds `expected`.
    #[track_caller]
    fn wait_for_printed<T: PartialEq + Debug>(&self, expected: T, observe: impl Fn(&Value) -> T) {
        let start = Instant::now();
        loop {
            let input = &self.printer.next("input")["input"];
            let observed = observe(input);
            if observed == expected {
                return;
            }
            eprintln!("skipped {observed:?} for {expected:?}");
            assert!(start.elapsed() < TIMEOUT, "expected {expected:?}, still {input}");
        }
    }

    #[track_caller]
    fn game_holds(&self, names: &[&str]) {
        let expected: BTreeSet<_> = names.iter().map(|&name| name.to_owned()).collect();
        wait::until("the game's buttons", expected, || {
            self.game.named().into_keys().filter(|name| !AXES.contains(&name.as_str())).collect()
        });
    }

    fn check_buttons(&mut self, extra: &[Button]) {
        for &(key, index, name) in BUTTONS.iter().chain(extra) {
            self.pad.send(&json!({"buttons": [key]}));
            self.wait_for_printed(json!([index]), |input| input["buttons"].clone());
            self.game_holds(&[name]);
        }
        for (eighths, names) in DIRECTIONS.into_iter().enumerate() {
            self.pad.send(&json!({"hat": eighths}));
            self.wait_for_printed(json!({"0": eighths * 4500}), |input| input["povs"].clone());
            self.game_holds(names);
        }
        self.pad.send(&json!({}));
        self.wait_for_printed([true; 2], |input| {
            ["buttons", "povs"].map(|field| input[field].is_null())
        });
        self.game_holds(&[]);
    }

    /// Each axis goes to both ends and between them, and no two are alike throughout. The small
    /// pulls come late, as SDL takes an axis's first small move for noise.
    fn check_axes(&mut self) {
        let poses = [
            [0, 255, 255, 40, 200, 90],
            [255, 0, 100, 0, 255, 255],
            [70, 190, 1, 255, 0, 2],
            [128, 128, 0, 128, 128, 0],
        ];
        for pose in poses {
            // A real pad also presses a button for a trigger that is pulled.
            let pulled = [("BTN_TL2", pose[2]), ("BTN_TR2", pose[5])];
            let keys: Vec<_> =
                pulled.iter().filter(|trigger| trigger.1 > 0).map(|trigger| trigger.0).collect();
            self.pad.send(&json!({"axes": pose, "buttons": keys}));
            self.wait_for_printed(pose, printed_axes);
            wait::until("the game's axes", pose, || game_axes(&self.game));
            self.game_holds(&[]);
        }
    }

    fn check_battery(&mut self, state: &Value, percent: i32, charging: bool) {
        self.pad.send(state);
        self.wait_for_printed((json!(percent), charging), |input| {
            (input["battery"]["percent"].clone(), input["battery"]["charging"] == true)
        });
        wait::until("the game's battery", (percent, charging), || {
            let (power, percent) = self.game.battery();
            (percent, power != SDL_PowerState::ON_BATTERY)
        });
    }

    fn check_accel(&mut self) {
        let accel_g = [0.5, -1.0, 2.0];
        self.pad.send(&json!({"accel_g": accel_g}));
        self.check_sensor("accel", SDL_SensorType::ACCEL, accel_g.map(|g| g * GRAVITY));
    }

    fn check_gyro(&mut self) {
        let rates = [200.0, -400.0, 600.0];
        self.pad.send(&json!({"gyro_degrees_per_s": rates}));
        self.check_sensor("gyro", SDL_SensorType::GYRO, rates.map(f64::to_radians));
    }

    /// To within 2%: hid-tools and SDL apply a pad's calibration in slightly different ways.
    fn check_sensor(&self, field: &str, sensor: SDL_SensorType, expected: [f64; 3]) {
        let near = |seen: [f64; 3]| {
            let is_near = |axis: usize| (seen[axis] / expected[axis] - 1.0).abs() < 0.02;
            if (0..3).all(is_near) { expected } else { seen }
        };
        self.wait_for_printed(expected, |input| {
            near([0, 1, 2].map(|axis| input[field][axis].as_f64().unwrap_or(0.0)))
        });
        wait::until(field, expected, || near(self.game.sensor(sensor).map(f64::from)));
    }

    fn check_touchpad(&mut self) {
        for fingers in [&[[0.25, 0.75]][..], &[[0.5, 0.1], [0.9, 0.6]], &[]] {
            self.pad.send(&json!({"fingers": fingers}));
            self.wait_for_printed(fingers.to_vec(), printed_fingers);
            wait::until("the game's fingers", fingers.to_vec(), || {
                (0..2).filter_map(|finger| self.game.finger(finger)).collect()
            });
        }
    }

    /// `expected` is the pad's motor levels when a game asks for 200 and 30.
    fn check_rumble(&mut self, expected: [u8; 2]) {
        self.game.rumble([200 * 257, 30 * 257]);
        self.pad.expect("motors", expected);
        self.game.rumble([0, 0]);
        self.pad.expect("motors", [0, 0]);
    }

    /// All that a DualShock 4 and a DualSense have in common.
    fn check_pad_with_touch(&mut self, extra_buttons: &[Button], is_wired: bool) {
        self.check_buttons(extra_buttons);
        self.check_axes();
        self.check_accel();
        self.check_gyro();
        self.check_touchpad();
        self.check_battery(&json!({"battery_percent": 25}), 25, is_wired);
        self.check_battery(&json!({"battery_percent": 55, "cable": true}), 55, true);
        self.check_rumble([200, 30]);
        self.game.set_lightbar([255, 128, 1]);
        self.pad.expect("lightbar", [255, 128, 1]);
    }
}

/// As the pad's own bytes.
fn printed_axes(input: &Value) -> [i64; 6] {
    std::array::from_fn(|index| {
        let at_rest = if AXES[index].ends_with("trigger") { 0 } else { 32768 };
        to_byte(input["axes"][index.to_string()].as_i64().unwrap_or(at_rest))
    })
}

fn game_axes(game: &Game) -> [i64; 6] {
    let controls = game.named();
    AXES.map(|name| {
        let value = i64::from(controls.get(name).copied().unwrap_or(0));
        to_byte(if name.ends_with("trigger") { value * 2 } else { value + 32768 })
    })
}

fn to_byte(sixteen_bits: i64) -> i64 {
    (sixteen_bits + 128) / 257
}

/// The fingers that are down, to two decimal places.
fn printed_fingers(input: &Value) -> Vec<[f32; 2]> {
    let fingers = input["touchpads"][0]["fingers"].as_array().into_iter().flatten();
    let fraction = |value: &Value| {
        let position: u16 = serde_json::from_value(value.clone()).unwrap_or(0);
        (f32::from(position) / 655.35).round() / 100.0
    };
    let down = fingers.filter(|finger| finger["down"] == true);
    down.map(|finger| [fraction(&finger["x"]), fraction(&finger["y"])]).collect()
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_dualshock_3_arrives_whole() {
    let mut fixture = Fixture::start("DualShock3", "dualsense");
    fixture.check_buttons(&[]);
    fixture.check_axes();
    fixture.check_accel();
    // Its small motor is either on or off.
    fixture.check_rumble([200, 1]);
    fixture.check_battery(&json!({"battery_percent": 25}), 25, false);
    // It gives no level while it charges, and the driver then says 100%.
    fixture.check_battery(&json!({"cable": true}), 100, true);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_wired_dualshock_4_arrives_whole() {
    Fixture::start("DualShock4Usb", "dualsense-bluetooth").check_pad_with_touch(&[CLICK], true);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_bluetooth_dualshock_4_arrives_whole() {
    Fixture::start("DualShock4Bluetooth", "dualsense").check_pad_with_touch(&[CLICK], false);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_wired_dualsense_arrives_whole() {
    Fixture::start("DualSenseUsb", "dualsense-bluetooth")
        .check_pad_with_touch(&[CLICK, MUTE], true);
}

#[test]
#[ignore = "needs a guest kernel: run ci/kernel"]
fn a_bluetooth_dualsense_arrives_whole() {
    Fixture::start("DualSenseBluetooth", "dualsense").check_pad_with_touch(&[CLICK, MUTE], false);
}
