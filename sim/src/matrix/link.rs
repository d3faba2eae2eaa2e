//! Experiments on how a link is made, and how it copes with faults.

use std::net::Ipv4Addr;
use std::time::Duration;

use padlink_link::wire::input::InputState;
use padlink_link::wire::output::{Effect, Vibration};
use padlink_link::{Feedback, Sharing};

use super::rig::{MOMENT, PAD, Rig, pressed};
use super::{Experiment, Observation, Topic};
use crate::host::gamepad;
use crate::padforge::Generation;
use crate::time::{millis, seconds};
use crate::topology::HostId;
use crate::trace::TraceEvent;
use crate::world::{PadId, World};

/// How soon anything must be put right for it to count as working.
const DEADLINE: Duration = millis(500);
const OUTAGE: Duration = millis(60);
const TAPS: usize = 16;
/// One more than a multiple of PadForge's tick, so that the taps fall on every part of it.
const TAP_PERIOD: Duration = millis(401);

type Named = (&'static str, fn(&mut Rig) -> Option<Observation>);

const EXPERIMENTS: &[Named] = &[
    ("Pairing, when the owner dials", |rig| pairing(rig, rig.owner, rig.consumer)),
    ("Pairing, when the consumer dials", |rig| pairing(rig, rig.consumer, rig.owner)),
    ("A pad that is plugged in appears", hot_plug),
    ("An unplugged pad is released", unplug),
    ("A pad that is no longer shared is released", unshare),
    ("A list of 5 KB arrives", large_list),
    ("Taps of 3 ms arrive", short_taps),
    ("Taps during a 60 ms outage arrive", taps_in_outages),
    ("Rumble ends when its stop is lost", lost_stop),
    ("Rumble ends when the consumer exits", rumble_at_exit),
    ("Rumble ends when the consumer falls silent", rumble_in_silence),
    ("Buttons are released when the owner falls silent", buttons_in_silence),
    ("The owner's exit is noticed", |rig| exit(rig, rig.owner, rig.consumer)),
    ("The consumer's exit is noticed", |rig| exit(rig, rig.consumer, rig.owner)),
    ("Play resumes when the owner changes address", |rig| address_change(rig, rig.owner)),
    ("Play resumes when the consumer changes address", |rig| address_change(rig, rig.consumer)),
];

pub(super) fn experiments() -> impl Iterator<Item = Experiment> {
    EXPERIMENTS.iter().map(|&(name, run)| Experiment {
        topic: Topic::Link,
        name,
        run: Box::new(run),
    })
}

fn pairing(rig: &mut Rig, caller: HostId, callee: HostId) -> Option<Observation> {
    let pad = rig.world.plug(rig.owner, PAD);
    if !rig.pair(caller, callee) {
        return None;
    }
    let trusts =
        |host, peer| rig.world.stored(host).peers.contains_key(&rig.world.fingerprint(peer));
    let saved = trusts(caller, callee) && trusts(callee, caller);
    Some(Observation::from_success(saved && rig.send(pad, &pressed()) == pressed()))
}

fn hot_plug(rig: &mut Rig) -> Option<Observation> {
    rig.link()?;
    let second = rig.world.plug(rig.owner, "second");
    let consumer = rig.consumer;
    rig.world.set_input(second, |state| *state = pressed());
    let delay = rig.wait(seconds(5), |world| world.virtual_state(consumer, 2) == Some(pressed()));
    Some(
        Observation::from_delay(delay, DEADLINE)
            .excused_if(delay.is_some() && rig.is_padforge(rig.owner)),
    )
}

fn unplug(rig: &mut Rig) -> Option<Observation> {
    let delay = time_release(rig, |world, pad| world.unplug(pad))?;
    Some(Observation::from_delay(delay, DEADLINE))
}

fn unshare(rig: &mut Rig) -> Option<Observation> {
    let owner = rig.owner;
    let consumer = rig.world.fingerprint(rig.consumer);
    let delay = time_release(rig, |world, pad| {
        // PadForge offers every device that it has.
        if world.generation(owner).is_some() {
            return world.unplug(pad);
        }
        let node = world.node(owner);
        let edit = node.edit_peer(consumer, |peer| peer.sharing = Sharing::Only([].into()));
        world.finish(edit).expect("the two are paired");
    })?;
    Some(Observation::from_delay(delay, DEADLINE))
}

fn buttons_in_silence(rig: &mut Rig) -> Option<Observation> {
    let owner = rig.owner;
    let delay = time_release(rig, |world, _| world.cut_power(owner))?;
    let excused = delay.is_some() && rig.is_padforge(rig.consumer);
    Some(Observation::from_delay(delay, DEADLINE).excused_if(excused))
}

/// How long the game goes on seeing a held button after `disrupt`. The outer `None` means that the
/// press never arrived, and the inner one that it was never released.
fn time_release(
    rig: &mut Rig,
    disrupt: impl FnOnce(&mut World, PadId),
) -> Option<Option<Duration>> {
    let pad = rig.link()?;
    let consumer = rig.consumer;
    if rig.send(pad, &pressed()) != pressed() {
        return None;
    }
    disrupt(&mut rig.world, pad);
    Some(rig.wait(seconds(20), |world| world.virtual_state(consumer, 1) != Some(pressed())))
}

fn large_list(rig: &mut Rig) -> Option<Observation> {
    const MORE_DEVICES: usize = 10;
    let pad = rig.link()?;
    for number in 0..MORE_DEVICES {
        let mut device = gamepad(&number.to_string());
        device.name = "x".repeat(500);
        rig.world.plug_device(rig.owner, device);
    }
    let consumer = rig.consumer;
    let listed = rig.wait(seconds(3), |world| world.remote_devices(consumer).len() > MORE_DEVICES);
    let still_plays = rig.send(pad, &pressed()) == pressed();
    let outcome = Observation::from_success(listed.is_some() && still_plays);
    Some(outcome.excused_if(still_plays && rig.predates(Generation::V3_6)))
}

fn short_taps(rig: &mut Rig) -> Option<Observation> {
    let may_miss = rig.is_padforge(rig.owner);
    count_taps(rig, may_miss, |world, pad| tap(world, pad, millis(3)))
}

fn taps_in_outages(rig: &mut Rig) -> Option<Observation> {
    let owner = rig.owner;
    let consumer = rig.consumer;
    count_taps(rig, rig.has_padforge(), |world, pad| {
        world.cut(owner, consumer);
        tap(world, pad, OUTAGE / 2);
        world.run_for(OUTAGE / 2);
        world.heal();
    })
}

fn tap(world: &mut World, pad: PadId, length: Duration) {
    world.set_input(pad, |state| *state = pressed());
    world.run_for(length);
    world.set_input(pad, |state| *state = InputState::default());
}

/// Even where a tap may be missed, none may be doubled or stick.
fn count_taps(
    rig: &mut Rig,
    may_miss: bool,
    tap: impl Fn(&mut World, PadId),
) -> Option<Observation> {
    let pad = rig.link()?;
    for _ in 0..TAPS {
        let next = rig.world.now() + TAP_PERIOD;
        tap(&mut rig.world, pad);
        rig.world.run_for(next - rig.world.now());
        if rig.world.virtual_state(rig.consumer, 1) == Some(pressed()) {
            return Some(Observation::fails("stuck"));
        }
    }
    let presses = rig.received().into_iter().filter(|state| *state == pressed()).count();
    Some(Observation::from_count(presses, TAPS).excused_if(may_miss && presses < TAPS))
}

fn lost_stop(rig: &mut Rig) -> Option<Observation> {
    let outcome = time_stop(rig, |rig| {
        rig.world.cut(rig.consumer, rig.owner);
        rig.stop_rumble();
        rig.world.run_for(OUTAGE);
        rig.world.heal();
    })?;
    Some(outcome.excused_if(rig.is_padforge(rig.consumer)))
}

fn rumble_at_exit(rig: &mut Rig) -> Option<Observation> {
    time_stop(rig, |rig| rig.world.stop(rig.consumer))
}

fn rumble_in_silence(rig: &mut Rig) -> Option<Observation> {
    let outcome = time_stop(rig, |rig| rig.world.cut_power(rig.consumer))?;
    let ends_with_the_link =
        rig.is_padforge(rig.consumer) && outcome != Observation::from_delay(None, DEADLINE);
    Some(outcome.excused_if(ends_with_the_link || rig.is_padforge(rig.owner)))
}

/// How long the pad goes on rumbling after `disrupt`.
fn time_stop(rig: &mut Rig, disrupt: impl FnOnce(&mut Rig)) -> Option<Observation> {
    let pad = rig.link()?;
    let stop = Effect::Vibration(Vibration::rumble(0, 0));
    rig.start_rumble(pad).filter(|effect| *effect != stop)?;
    let stops = |event: &TraceEvent| match event {
        TraceEvent::Actuated { effect, .. } => **effect == stop,
        _ => false,
    };
    Some(Observation::from_delay(rig.time_reaction(disrupt, rig.owner, stops), DEADLINE))
}

fn exit(rig: &mut Rig, exiting: HostId, remaining: HostId) -> Option<Observation> {
    rig.link()?;
    let unlinks = |event: &TraceEvent| matches!(event, TraceEvent::Unlinked(..));
    let delay = rig.time_reaction(|rig| rig.world.stop(exiting), remaining, unlinks);
    Some(
        Observation::from_delay(delay, DEADLINE)
            .excused_if(delay.is_some() && rig.is_padforge(remaining)),
    )
}

/// Play has resumed once a new input and a new effect both get through.
fn address_change(rig: &mut Rig, mover: HostId) -> Option<Observation> {
    const ROUNDS: u16 = 300;
    let pad = rig.link()?;
    let start = rig.world.now();
    rig.world.move_to(mover, Ipv4Addr::new(10, 0, 0, 200).into());
    let resumed = (1..=ROUNDS).find_map(|round| {
        let began = rig.world.now();
        let effect = Effect::Vibration(Vibration::rumble(round, 0));
        rig.world.set_input(pad, |state| state.axes[0] = round);
        rig.world.run_for(MOMENT);
        rig.world.feed_back(rig.consumer, (rig.owner, PAD), Feedback::Effect(&effect));
        rig.world.run_for(MOMENT * 4);
        let seen = rig.world.virtual_state(rig.consumer, 1) == Some(rig.world.real_state(pad));
        let felt = || rig.world.effects(pad).iter().any(|(_, played)| *played == effect);
        (seen && felt()).then(|| began - start)
    });
    Some(
        Observation::from_delay(resumed, DEADLINE)
            .excused_if(resumed.is_some() && rig.has_padforge()),
    )
}
