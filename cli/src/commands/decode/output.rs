//! `decode output`: rumble, forces and lights.

use padlink_link::reports::{dualsense, dualshock4};
use padlink_link::wire::output::{Effect, FULL_SCALE, Vibration, Wheel, effect_type};

use super::explanation::{Explanation, percent};
use super::{Args, Frame, pasted_hex};

impl Frame for Effect {
    fn from_line(line: &str, _: &Args) -> anyhow::Result<Self> {
        Ok(Self::decode(&pasted_hex::bytes(line)?)?)
    }

    fn to_line(&self) -> String {
        let mut frame = Vec::new();
        self.encode(&mut frame);
        hex::encode(frame)
    }

    fn explain(&self, explanation: &mut Explanation) {
        match self {
            Self::SonyEffect(body) => explain_sony(body, explanation),
            Self::Vibration(vibration) => explain_vibration(vibration, explanation),
            Self::Wheel(wheel) => explain_wheel(wheel, explanation),
            Self::HapticTone { frequency_hz, amplitude } => {
                explanation
                    .heading(format!("a tone of {frequency_hz} Hz at {}", percent(*amplitude, 1)));
            }
            Self::PlayerIndex(0) => explanation.heading("show no player number"),
            Self::PlayerIndex(player) => explanation.heading(format!("show player {player}")),
            Self::GuideLed(level) => {
                explanation.heading(format!("light the Guide button at {level}%"))
            }
            other => explanation.heading(format!("{other:?}")),
        }
    }
}

fn explain_sony(body: &[u8], explanation: &mut Explanation) {
    explanation.heading(match body.len() {
        dualsense::OUTPUT_BODY_BYTES => "a DualSense output report".to_owned(),
        dualshock4::OUTPUT_BODY_BYTES => "a DualShock 4 output report".to_owned(),
        length => format!("a Sony output report of {length} byte(s)"),
    });
    explanation.row("body", hex::encode(body));
}

fn explain_vibration(vibration: &Vibration, explanation: &mut Explanation) {
    let motors = [
        ("low-frequency motor", vibration.left),
        ("high-frequency motor", vibration.right),
        ("left trigger motor", vibration.left_trigger),
        ("right trigger motor", vibration.right_trigger),
    ];
    let has_force = vibration.directional || vibration.condition;
    let is_stop = !has_force && motors.iter().all(|&(_, level)| level == 0);
    explanation.heading(if is_stop { "stop vibrating" } else { "vibrate" });
    for (label, level) in motors {
        explanation.row_if(level != 0, label, percent(level, u16::MAX));
    }
    explanation.row_if(has_force, "force", force_name(vibration.effect_type));
    explanation.row_if(has_force, "gain", percent(vibration.gain, u8::MAX));
    if vibration.directional {
        let degrees = f64::from(vibration.direction) * 360.0 / f64::from(i16::MAX);
        explanation.row("strength", percent(vibration.magnitude, FULL_SCALE));
        explanation.row("direction", format!("{degrees:.0}° clockwise from north"));
        explanation.row_if(
            vibration.period_ms != 0,
            "period",
            format!("{} ms", vibration.period_ms),
        );
    }
    for (label, axis) in ["along X", "along Y"].iter().zip(&vibration.condition_axes) {
        let coefficients = [axis.positive_coefficient, axis.negative_coefficient];
        let saturations = [axis.positive_saturation, axis.negative_saturation];
        explanation.row(label, condition(coefficients, saturations, axis.offset, axis.dead_band));
    }
    if let Some(falcon) = vibration.falcon {
        let state = if falcon.assigned { "assigned" } else { "released" };
        let newtons = f32::from(falcon.force_cap) / 10.0;
        explanation
            .row("Novint Falcon", format!("{state}, at {}%, up to {newtons} N", falcon.overall));
    }
}

fn explain_wheel(wheel: &Wheel, explanation: &mut Explanation) {
    explanation.heading("drive a wheel");
    let kind = force_name(wheel.effect_type);
    if wheel.condition {
        let coefficients = [wheel.positive_coefficient, wheel.negative_coefficient];
        let saturations = [wheel.positive_saturation, wheel.negative_saturation];
        explanation.row(kind, condition(coefficients, saturations, wheel.offset, wheel.dead_band));
        explanation.row("gain", format!("{}%", wheel.condition_gain));
    } else if wheel.peak != 0 {
        explanation
            .row(kind, format!("{} every {} ms", percent(wheel.peak, i16::MAX), wheel.period_ms));
    } else {
        explanation.row("force", percent(wheel.force, i16::MAX));
    }
    explanation.row_if(wheel.auto_center != 0, "auto-centre", percent(wheel.auto_center, u16::MAX));
    explanation.row_if(!wheel.keep_range, "rotation", format!("{}°", wheel.range_degrees));
    explanation.row_if(
        wheel.leds_valid,
        "rev lights",
        format!("{} lit", wheel.led_mask.count_ones()),
    );

    let centering = &wheel.centering;
    let forces = [
        ("level", i32::from(centering.level)),
        ("spring", centering.spring_coefficient.into()),
        ("damper", centering.damper_coefficient.into()),
        ("friction", centering.friction_saturation.into()),
    ];
    let forces = forces.into_iter().filter(|&(_, force)| force != 0);
    explanation.list(
        "centring",
        forces.map(|(name, force)| format!("{name} {}", percent(force, FULL_SCALE))),
    );
}

fn force_name(kind: u32) -> String {
    effect_type::name(kind).map_or_else(|| format!("type {kind}"), str::to_owned)
}

/// Describes a condition from its positive and negative sides.
fn condition<N: Into<f64>>(
    coefficients: [i16; 2],
    saturations: [N; 2],
    offset: i16,
    dead_band: N,
) -> String {
    format!(
        "strength {}, limit {}, centre {}, dead band {}",
        coefficients.map(|side| percent(side, FULL_SCALE)).join("/"),
        saturations.map(|side| percent(side, FULL_SCALE)).join("/"),
        percent(offset, FULL_SCALE),
        percent(dead_band, FULL_SCALE),
    )
}
