//! Experiments on what crosses a link intact.

use padlink_link::Feedback;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, button};
use padlink_link::wire::output::Effect;
use serde::de::DeserializeOwned;

use super::rig::{MOMENT, PAD, Rig};
use super::samples::{self, Sample};
use super::{Experiment, Observation, Topic};
use crate::host::gamepad;
use crate::trace::TraceEvent;

const DUALSENSE: (u16, u16) = (0x054C, 0x0CE6);
const G29_WHEEL: (u16, u16) = (0x046D, 0xC24F);
const XBOX_PAD: (u16, u16) = (0x045E, 0x028E);

/// Whether a sample arrived whole. `None` if the link, or the rest of the message, failed with it.
type SampleTest = fn(&mut Rig, &str) -> Option<bool>;

pub(super) fn experiments() -> impl Iterator<Item = Experiment> {
    each_sample(Topic::Input, samples::INPUT, input)
        .chain(each_sample(Topic::DeviceList, samples::DEVICE, description))
        .chain([Experiment { topic: Topic::Output, name: "Audio", run: Box::new(audio) }])
        .chain(each_sample(Topic::Output, samples::OUTPUT, effect))
}

fn each_sample(
    topic: Topic,
    samples: &[Sample],
    test: SampleTest,
) -> impl Iterator<Item = Experiment> {
    samples.iter().map(move |&(name, since, fields)| {
        let run = move |rig: &mut Rig| {
            Some(Observation::from_success(test(rig, fields)?).excused_if(rig.predates(since)))
        };
        Experiment { topic, name, run: Box::new(run) }
    })
}

fn input(rig: &mut Rig, fields: &str) -> Option<bool> {
    let pad = rig.link()?;
    let mut state = parse::<InputState>(fields);
    state.buttons.set(button::START, true);
    let received = rig.send(pad, &state);
    received.buttons.contains(button::START).then(|| received == state)
}

fn description(rig: &mut Rig, fields: &str) -> Option<bool> {
    let common = r#""id": "pad", "name": "Pad", "axes": 6, "buttons": 22, "online": true"#;
    let device: DeviceInfo = parse(&format!("{common}, {fields}"));
    rig.link_with(device.clone())?;
    let mut received = rig.world.remote_devices(rig.consumer).pop()?;
    received.slot = device.slot;
    Some(received == device)
}

fn effect(rig: &mut Rig, fields: &str) -> Option<bool> {
    let effect = parse(fields);
    let pad = rig.link_with(device(match effect {
        Effect::SonyEffect(_) => DUALSENSE,
        Effect::Wheel(_) => G29_WHEEL,
        _ => XBOX_PAD,
    }))?;
    rig.world.feed_back(rig.consumer, (rig.owner, PAD), Feedback::Effect(&effect));
    rig.world.run_for(MOMENT);
    Some(rig.world.effects(pad).iter().any(|(_, played)| *played == effect))
}

fn audio(rig: &mut Rig) -> Option<Observation> {
    rig.link_with(device(DUALSENSE))?;
    // More than the smallest receive buffer holds.
    let sound: Vec<u8> = (0..=250).cycle().take(8000).collect();
    rig.world.feed_back(rig.consumer, (rig.owner, PAD), Feedback::Audio(&sound));
    rig.world.run_for(MOMENT);
    let blocks = rig.world.trace().select(rig.owner, |event| match event {
        TraceEvent::Audio { pcm, .. } => Some(pcm.clone()),
        _ => None,
    });
    Some(Observation::from_success(blocks.into_iter().flat_map(|(_, pcm)| pcm).eq(sound)))
}

fn device(model: (u16, u16)) -> DeviceInfo {
    let mut device = gamepad(PAD);
    (device.vendor_id, device.product_id) = model;
    device
}

pub(super) fn parse<T: DeserializeOwned>(fields: &str) -> T {
    serde_json::from_str(&format!("{{{fields}}}")).expect("a sample is well formed")
}
