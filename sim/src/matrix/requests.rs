//! Experiments on what one end asks of the other: its name, its sensors and its players.

use padlink_link::Demand;
use padlink_link::ports::Player;
use padlink_link::wire::input::InputState;

use super::content::parse;
use super::rig::{MOMENT, PAD, Rig, pressed};
use super::{Experiment, Observation, Topic};
use crate::padforge::Generation;
use crate::time::seconds;
use crate::trace::TraceEvent;

const RIGHT_JOY_CON: &str = r#""vendor_id": 1406, "product_id": 8199"#;

/// A name, the sensor, and the JSON fields of a device that has it and of one of its readings.
const SENSORS: [(&str, Demand, &str, &str); 4] = [
    (
        "NFC is asked for",
        Demand::Nfc,
        r#""nfc_reader": true"#,
        r#""nfc": {"span": 1, "buttons": [0]}"#,
    ),
    ("A Ring-Con is asked for", Demand::RingCon, RIGHT_JOY_CON, r#""ring_con": 0.5"#),
    ("A Joy-Con's camera is asked for", Demand::IrCamera, RIGHT_JOY_CON, r#""joycon_ir": 0.5"#),
    ("MIDI is asked for", Demand::Midi, r#""device_type": 27"#, r#""midi": {"notes": [60]}"#),
];

pub(super) fn experiments() -> impl Iterator<Item = Experiment> {
    let link = |name, run| Experiment { topic: Topic::Link, name, run };
    let sensors = SENSORS.map(|(name, demand, device, reading)| Experiment {
        topic: Topic::Input,
        name,
        run: Box::new(move |rig| sensor(rig, demand, device, reading)),
    });
    [
        link("padlink finds the peer by the name in its beacon", Box::new(find_by_name)),
        link("The owner makes its pad a second player too", Box::new(second_player)),
    ]
    .into_iter()
    .chain(sensors)
}

fn find_by_name(rig: &mut Rig) -> Option<Observation> {
    let (caller, callee, name) = if rig.is_padforge(rig.owner) {
        (rig.consumer, rig.owner, "owner")
    } else {
        (rig.owner, rig.consumer, "consumer")
    };
    for host in [caller, callee] {
        rig.world.restart_with(host, |setup| setup.beacons = true);
    }
    rig.world.open_pairing(callee);
    rig.world.node(caller).connect(name.parse().expect("it is a host name"));
    let linked = rig.wait(seconds(3), |world| world.are_linked(caller, callee));
    Some(Observation::from_success(linked.is_some()))
}

fn second_player(rig: &mut Rig) -> Option<Observation> {
    let pad = rig.link()?;
    rig.allow_owner(|peer| peer.allow_assignments = true);
    rig.world.add_assignment((rig.owner, PAD), rig.consumer, Player::from_number(2)?);
    rig.world.run_for(MOMENT);
    rig.send(pad, &pressed());
    let seen = [1, 2].map(|number| rig.world.virtual_state(rig.consumer, number));
    let outcome = Observation::from_success(seen == [Some(pressed()), Some(pressed())]);
    Some(outcome.excused_if(rig.predates(Generation::V5_2)))
}

/// It works if the owner hears the demand, and the reading then arrives.
fn sensor(rig: &mut Rig, demand: Demand, device: &str, reading: &str) -> Option<Observation> {
    let pad = rig.link_with(parse(&format!(r#""id": "{PAD}", "name": "Pad", {device}"#)))?;
    rig.allow_owner(|peer| peer.gamepad_only = false);
    rig.world.use_sensors(rig.consumer);
    rig.world.run_for(seconds(1));
    let is_demand = |event: &TraceEvent| matches!(*event, TraceEvent::Demand { demand: it, .. } if it == demand);
    let is_asked_for = !rig.world.trace().times(rig.owner, is_demand).is_empty();
    let reading: InputState = parse(reading);
    let outcome = Observation::from_success(is_asked_for && rig.send(pad, &reading) == reading);
    let generations = [rig.owner, rig.consumer].map(|host| rig.world.generation(host));
    Some(outcome.excused_if(generations.into_iter().flatten().any(|it| !it.knows_demand(demand))))
}
