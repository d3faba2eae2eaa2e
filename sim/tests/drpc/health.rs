//! The controller's health samples, and the endpoint's diagnostics.

use padlink_drpc::model::DiagnosticsOperation::{Disable, EnableHookTiming, Query, Reset};
use padlink_drpc::model::{CommandKind, DiagnosticsMode, HookStage};
use padlink_drpc::{EndpointOptions, Health, Update};
use padlink_sim::drpc::{GameFaults, Rig};
use padlink_sim::{millis, seconds};

use crate::{Fixture, followed};

/// Lets time pass until there are `N` more.
fn samples<const N: usize>(rig: &mut Rig) -> [Health; N] {
    [(); N].map(|()| {
        let seen = rig.updates().len();
        let limit = rig.world.now() + seconds(3);
        loop {
            rig.world.run_for(millis(1));
            if let Some(Update::Health(health)) =
                rig.updates()[seen..].iter().find(|it| matches!(it, Update::Health(_)))
            {
                return health.clone();
            }
            assert!(rig.world.now() < limit, "no sample came");
        }
    })
}

#[test]
fn the_tick_rate_is_right_while_its_counter_wraps() {
    let mut options = EndpointOptions::new(0);
    options.counters = u32::MAX - 150;
    for health in samples::<3>(&mut followed(options)) {
        assert!((99.0..101.0).contains(&health.ticks_per_second), "{health:?}");
        assert!(health.installed && !health.degraded && health.diagnostics.is_some());
    }
}

#[test]
fn three_slow_samples_are_degraded_and_one_good_one_is_not() {
    let mut rig = followed(EndpointOptions::new(0));
    rig.world.set_clock_drift(rig.game, -500_000);
    assert_eq!(samples(&mut rig).map(|it| it.degraded), [false, false, true, true]);
    rig.world.set_clock_drift(rig.game, 0);
    assert_eq!(samples(&mut rig).map(|it| it.degraded), [false]);
}

#[test]
fn a_lost_hook_shows_as_no_ticks() {
    let mut rig = followed(EndpointOptions::new(0));
    rig.set_game_faults(GameFaults { unhooked: true, ..GameFaults::default() });
    let [_, health] = samples(&mut rig);
    assert_eq!((health.installed, health.ticks_per_second), (false, 0.0));
}

#[test]
fn hooks_are_counted_only_while_timing_is_on() {
    let mut fixture = Fixture::new();
    let commands_after = |operation| {
        fixture.submit(CommandKind::Assail, 1000, 1000);
        let diagnostics = fixture.rig.world.finish(fixture.client.diagnostics(operation)).unwrap();
        let timing = diagnostics.hook_timings.iter().find(|it| it.stage == HookStage::Commands);
        (diagnostics.mode == DiagnosticsMode::HookTiming, timing.unwrap().call_count)
    };
    assert_eq!(
        [EnableHookTiming, Query, Reset, Disable, Query].map(commands_after),
        [(true, 0), (true, 1), (true, 0), (false, 1), (false, 1)]
    );
}
