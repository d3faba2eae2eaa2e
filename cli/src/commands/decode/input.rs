//! `decode input`: a device's state.

use padlink_link::wire::input::{InputState, Midi, axis, button, hat};

use super::explanation::{Explanation, percent};
use super::{Args, Frame, pasted_hex};

const CAP_SENSE_CHANNELS: [&str; 4] = ["left stick", "right stick", "left grip", "right grip"];

impl Frame for InputState {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        let mut frame = Vec::new();
        self.encode(&mut frame);
        hex::encode(frame)
    }

    fn explain(&self, explanation: &mut Explanation) {
        if *self == Self::default() {
            return explanation.heading("input, all at rest");
        }
        // A frame does not say what kind of device sent it.
        explanation.heading("input, with a gamepad's names");
        explain_buttons(self, explanation);
        explain_axes(self, explanation);
        explain_touch(self, explanation);
        explain_sensors(self, explanation);
        if let Some(midi) = &self.midi {
            explain_midi(midi, explanation);
        }
    }
}

fn explain_buttons(state: &InputState, explanation: &mut Explanation) {
    let named = |index| match button::name(index) {
        Some(name) if index != button::TOUCHPAD || !state.own_button_16 => {
            format!("{name} ({index})")
        }
        _ => index.to_string(),
    };
    explanation.list("buttons", state.buttons.iter().map(named));
    explanation.row_if(state.own_button_16, "button 16", "is not the touchpad's click");
    for (index, angle) in state.povs.iter().enumerate() {
        let Some(angle) = *angle else { continue };
        let label = if index == 0 { "D-pad".into() } else { format!("hat {index}") };
        match hat::name(angle) {
            Some(direction) => explanation.row(label, direction),
            None => explanation.row(label, format!("{}°", f32::from(angle) / 100.0)),
        }
    }
    let keys = state.analog_keys.iter();
    explanation.list(
        "analog keys",
        keys.map(|key| format!("{:#04x} at {}", key.code, percent(key.depth, u16::MAX))),
    );
    explanation.list("NFC tags", state.nfc.buttons.iter());
}

fn explain_axes(state: &InputState, explanation: &mut Explanation) {
    for (label, x, y) in
        [("left stick", axis::LEFT_X, axis::LEFT_Y), ("right stick", axis::RIGHT_X, axis::RIGHT_Y)]
    {
        let deflections =
            [deflection(state.axes[x], "left", "right"), deflection(state.axes[y], "up", "down")];
        explanation.list(label, deflections.into_iter().flatten());
    }
    for (label, index) in
        [("left trigger", axis::LEFT_TRIGGER), ("right trigger", axis::RIGHT_TRIGGER)]
    {
        explanation.row_if(state.axes[index] != 0, label, percent(state.axes[index], u16::MAX));
    }
    explanation.list("other axes", levels(&state.axes, axis::RIGHT_TRIGGER + 1));
    explanation.list("sliders", levels(&state.sliders, 0));
}

fn deflection(value: u16, low: &str, high: &str) -> Option<String> {
    let side = if value < axis::CENTER { low } else { high };
    let distance = value.abs_diff(axis::CENTER);
    (distance != 0).then(|| format!("{} {side}", percent(distance, axis::CENTER)))
}

fn levels(values: &[u16], first: usize) -> impl Iterator<Item = String> {
    let moved = values.iter().enumerate().skip(first).filter(|(_, value)| **value != 0);
    moved.map(|(index, value)| format!("{index} at {}", percent(*value, u16::MAX)))
}

fn explain_touch(state: &InputState, explanation: &mut Explanation) {
    for (index, pad) in state.touchpads.iter().enumerate() {
        let mut facts = Vec::from_iter(pad.clicked.then(|| "clicked".to_owned()));
        facts.extend(pad.fingers.iter().filter(|finger| finger.down).map(|finger| {
            let [x, y] = [finger.x, finger.y].map(|position| percent(position, u16::MAX));
            format!("finger {x} across and {y} down")
        }));
        if facts.is_empty() {
            facts.push("not touched".into());
        }
        explanation.list(&format!("touchpad {index}"), facts);
    }
    explanation
        .list("touching", state.cap_sense.iter().filter_map(|at| CAP_SENSE_CHANNELS.get(at)));
}

fn explain_sensors(state: &InputState, explanation: &mut Explanation) {
    for (label, sample) in [("gyro", state.gyro), ("second gyro", state.gyro_aux)] {
        let words =
            |[pitch, yaw, roll]: [f32; 3]| format!("pitch {pitch}, yaw {yaw}, roll {roll} rad/s");
        explanation.list(label, sample.map(words));
    }
    for (label, sample) in
        [("accelerometer", state.accel), ("second accelerometer", state.accel_aux)]
    {
        explanation.list(label, sample.map(|[x, y, z]| format!("x {x}, y {y}, z {z} m/s²")));
    }
    if let Some(ir) = state.ir {
        let calibrated = if ir.calibrated { ", calibrated" } else { "" };
        explanation.row("pointer", format!("x {}, y {}{calibrated}", ir.x, ir.y));
    }
    explanation.row_if(state.joycon_ir != 0.0, "Joy-Con camera", percent(state.joycon_ir, 1));
    explanation.row_if(state.ring_con != 0.0, "Ring-Con squeeze", percent(state.ring_con, 1));
    for (label, [x, y]) in [
        ("mouse", state.mouse_raw.map(|counts| counts.to_string())),
        ("Joy-Con 2 mouse", state.joycon2_mouse.map(|counts| counts.to_string())),
    ] {
        explanation.row_if(x != "0" || y != "0", label, format!("x {x}, y {y} counts/ms"));
    }
    let [vertical, horizontal] = state.mouse_wheel;
    let wheels = format!("vertical {vertical}, horizontal {horizontal} (120 is a notch)");
    explanation.row_if(state.mouse_wheel != [0; 2], "mouse wheels", wheels);

    let level = state.battery.percent.map(|level| format!("{level}%"));
    let charging = state.battery.charging.then(|| "charging".to_owned());
    explanation.list("battery", level.into_iter().chain(charging));
}

fn explain_midi(midi: &Midi, explanation: &mut Explanation) {
    explanation.list("MIDI notes", midi.notes.iter());
    let controllers = midi.cc.iter().enumerate().filter(|(_, value)| **value != 0);
    explanation
        .list("MIDI controllers", controllers.map(|(index, value)| format!("{index} at {value}")));
    explanation.list("MIDI encoders up", midi.cc_up.iter());
    explanation.list("MIDI encoders down", midi.cc_down.iter());
    explanation.row(
        "MIDI pitch bend",
        deflection(midi.pitch_bend, "down", "up").as_deref().unwrap_or("none"),
    );
}
